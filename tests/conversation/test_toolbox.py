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
    assert in_console - on_qq == {"fish_say"}
    hosted = {tool["name"] for tool in world.get("/tools")["items"]}
    assert hosted - in_console >= {"diary_open", "fish_note", "fish_status"}


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("把这个写进笔记本", "fish_note"),
        ("转到我ＱＱ上", "fish_say"),
        ("群里在聊啥", "fish_group"),
        ("来个表情", "fish_sticker"),
    ],
)
def test_with_everything_on_the_tool_that_is_asked_for_has_room(world, model, words, wanted):
    world.configure(qq={"openGroups": [50005]})
    world.post("/notebook", markdown="## 待办\n- 续费域名")
    world.chat("群里发的表情，笔记里都有")
    world.chat(words)

    assert offered(model) >= EVERYDAY | {wanted}


def test_the_tools_of_a_turn_with_several_speakers_fit_too(world, model, bridge):
    for member in (30003, 30004):
        world.emit(bridge.mention("在吗", member, 50005))
    world.work()

    assert offered(model) >= EVERYDAY
    assert all("message" in str(tool) for tool in model.chats[-1]["tools"])


def test_a_tool_that_was_not_offered_works_where_it_is_allowed(world, model):
    note = calls("fish_note", section="todo", text="续费域名")
    model.answers += [note, "好", note, "好"]

    world.qq("记一下")
    assert "fish_note" not in str(model.chats[0]["tools"])
    assert "已更新" in model.chats[-1]["messages"][-1]["content"]

    world.qq("记一下", user=30003)
    assert "没有这个工具" in model.chats[-1]["messages"][-1]["content"]
