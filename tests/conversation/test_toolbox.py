import json

import pytest

from tests.support.model import calls

EVERYDAY = {"fish_remind", "fish_remember", "fish_forget", "diary"}


def offered(model):
    tools = model.chats[-1]["tools"]
    assert len(json.dumps(tools, ensure_ascii=False)) <= 2500
    return {tool["function"]["name"] for tool in tools}


def test_a_chat_is_offered_what_fits_it_and_a_host_gets_everything(world, model):
    world.qq("在吗")
    on_qq = offered(model)
    world.chat("在吗")
    in_console = offered(model)

    assert on_qq >= EVERYDAY | {"fish_sticker"}
    assert ["fish_say" in str(one["tools"]) for one in model.chats] == [False, True]
    hosted = {tool["name"] for tool in world.get("/tools")["items"]}
    assert hosted - in_console >= {"diary_open", "fish_status"}


@pytest.fixture
def everything_on(world):
    there = {"baseUrl": world.model.url}
    world.configure(qq={"openGroups": [50005]}, web=there, voice=there)


def test_with_everything_on_every_tool_is_named_whatever_is_said(world, model, everything_on):
    for words in ("嗯", "把群里的表情写进笔记本再发到 QQ https://a.example"):
        world.chat(words)

    assert model.chats[0]["tools"] == model.chats[1]["tools"]
    assert offered(model) >= EVERYDAY | {"fish_search", "fish_read"}
    for name in ("fish_note", "fish_say", "fish_group", "fish_sticker", "fish_wish", "fish_speak"):
        assert name in str(model.chats[-1]["tools"])


def test_choices_and_needed_arguments_are_in_the_schema(world, model, everything_on):
    world.chat("嗯")
    schemas = {one["function"]["name"]: one["function"] for one in model.chats[-1]["tools"]}

    assert "snooze" in schemas["fish_tasks"]["parameters"]["properties"]["action"]["enum"]
    assert schemas["fish_remind"]["parameters"]["required"] == ["text"]
    assert "section=goals/" in schemas["fish_more"]["description"]


NOTE = {"section": "todo", "text": "续费域名"}


@pytest.mark.parametrize(
    ("given", "told"),
    [
        ({"tool": "fish_note", "args": NOTE}, "已更新"),
        ({"tool": "fish_note", "args": json.dumps(NOTE)}, "已更新"),
        ({"tool": "fish_note", **NOTE}, "已更新"),
        ({"tool": "fish_note", "args": {}}, "section"),
        ({"tool": "写笔记 本"}, "要写 tool 和 args"),
        ({}, "要写 tool 和 args"),
    ],
)
def test_a_folded_tool_is_called_through_the_one_that_stands_for_it(world, model, given, told):
    model.answers += [calls("fish_more", **given), "好"]
    world.chat("记一下")

    assert told in model.chats[-1]["messages"][-1]["content"]


def test_the_tools_of_a_turn_with_several_speakers_fit_too(world, model, bridge, everything_on):
    for member in (30003, 30004):
        world.emit(bridge.mention("在吗", member, 50005))
    world.work()

    assert offered(model) >= {"fish_remind", "fish_remember", "fish_search"}
    assert all("message" in str(tool) for tool in model.chats[-1]["tools"])


def test_a_tool_that_was_not_offered_works_where_it_is_allowed(world, model):
    model.answers += [calls("fish_status"), "好"] * 2

    world.qq("记一下")
    assert "fish_status" not in str(model.chats[0]["tools"])
    assert "没办成" not in model.chats[-1]["messages"][-1]["content"]

    world.qq("记一下", user=30003)
    assert "没有这个工具" in model.chats[-1]["messages"][-1]["content"]
