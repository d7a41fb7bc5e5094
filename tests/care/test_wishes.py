import json

import pytest

from fatfish.care.capability import Care
from fatfish.care.tools import TOOLS
from fatfish.core import tools
from fatfish.core.erasure import Erasure
from fatfish.core.scope import OWNER
from tests.care.conftest import context, reads
from tests.support.model import calls
from tests.support.world import beijing

WISHES = [
    ("stop", ""),
    ("pause", "3天"),
    ("pause", "到周五"),
    ("hours", "周末"),
    ("fewer", ""),
    ("topic", "午饭"),
    ("topic", "考研"),
    ("call", "阿青"),
    ("style", "短一点"),
]


def asks(world, kind, value="", undo=False, **who):
    """Returns what the tool told the model."""
    world.model.answers += [calls("fish_wish", kind=kind, value=value, undo=undo), "好"]
    world.qq("有个要求", **who)
    world.jump(seconds=2)
    return world.model.chats[-1]["messages"][-1]["content"]


def kept(world):
    return [(one["kind"], one["value"]) for one in world.get("/care/wishes")["items"]]


@pytest.mark.parametrize("failure", [None, 503])
@pytest.mark.parametrize(
    "text",
    [
        "单曲循环一下午了 别再找我了…这歌词太上头",
        "这推销电话真烦，别再打扰我了",
        "媳妇说以后别找我了",
    ],
)
def test_no_wish_is_guessed_from_words(day, text, failure):
    day.model.failure = failure
    day.qq(text)

    assert (kept(day), day.get("/care")["allowance"]) == ([], 6)


@pytest.mark.parametrize("in_chat", [True, False])
@pytest.mark.parametrize(("kind", "value"), WISHES)
def test_a_wish_is_kept_shown_and_undone(day, kind, value, in_chat):
    assert "办好了" in asks(day, kind, value)
    ((shown_kind, shown),) = kept(day)
    assert shown_kind == kind

    if in_chat:
        asks(day, kind, value, undo=True)
    else:
        day.post("/care/wishes", kind=kind, value=shown, undo=True)
    assert kept(day) == []


@pytest.mark.parametrize(
    ("kind", "value"), [("hours", "心情不好时"), ("hours", ""), ("pause", "一阵子"), ("call", "")]
)
def test_a_wish_that_cannot_be_read_is_refused_and_nothing_changes(day, kind, value):
    assert "没办成" in asks(day, kind, value)
    assert kept(day) == []


@pytest.mark.parametrize(
    ("value", "end"),
    [
        ("到周四", "13T04:00"),
        ("明天", "12T04:00"),
        ("到周四下午", "12T15:00"),
        ("到16:00", "10T16:00"),
    ],
)
def test_a_pause_takes_in_the_whole_of_a_day_that_it_names(day, value, end):
    day.post("/care/wishes", kind="pause", value=value)

    assert day.get("/care")["quietUntil"].startswith(f"2026-03-{end}")


def test_the_console_says_which_occasions_a_wish_keeps_away(day):
    day.post("/care/wishes", kind="hours", value="17:00-21:00")

    reasons = {one["kind"]: one["reason"] for one in day.get("/care")["occasions"]}
    assert (reasons["dinner"]["code"], reasons["bedtime"]) == ("offHours", None)


def test_the_model_is_told_what_stands_and_the_gate_keeps_it(day):
    asks(day, "hours", "18:00-20:00")
    day.qq("嗯")
    assert "这个时段不主动找对方：18:00-20:00" in context(day)

    day.jump("2026-03-10 18:30")
    day.beat()
    assert day.get("/care")["whyNot"]["code"] == "offHours"


@pytest.mark.parametrize(
    "lift",
    [
        lambda world: world.qq("/quiet 关"),
        lambda world: world.post("/quiet", mode="off"),
        lambda world: asks(world, "resume"),
        lambda world: (
            world.model.answers.extend([calls("fish_quiet", mode="off"), "好"]),
            world.qq("可以找我了"),
        ),
    ],
)
def test_ending_quiet_lifts_a_stop_too(day, lift):
    asks(day, "stop")
    asks(day, "pause", "今天")
    lift(day)
    day.jump("2026-03-10 18:30")
    day.model.answers.append("吃饭啦")
    day.beat()

    assert day.bridge.texts()[-1] == "吃饭啦"


def test_ending_quiet_says_what_still_holds(day):
    asks(day, "hours", "周末")
    assert "周六、周日 除外" in "".join(day.qq("/quiet off"))

    day.configure(schedule={"enabled": False})
    assert "不会主动找你" in "".join(day.qq("/quiet off"))


def test_the_address_is_stated_once_and_the_latest_wish_wins(day):
    day.qq("在吗")
    assert day.model.last_prompt.count("称呼对方“主人”") == 1

    asks(day, "call", "老板")
    asks(day, "call", "阿青")
    day.qq("在吗")
    assert day.model.last_prompt.count("称呼对方“") == 1
    assert "称呼对方“阿青”" in day.model.last_prompt


@pytest.mark.parametrize("place", [{}, {"group": 555}])
def test_anyone_can_say_how_to_be_addressed_and_only_they_are(day, place):
    asks(day, "call", "老周", user=30001, **place)

    day.qq("在吗", user=30001, **place)
    assert day.model.last_prompt.count("称呼对方“老周”") == 1
    for other in ({"user": 30002, **place}, {}):
        day.qq("在吗", **other)
        assert "老周" not in day.model.last_prompt

    (wish,) = day.get("/care/wishes")["items"]
    day.post("/care/wishes", scope=wish["scope"], speaker=wish["speaker"], kind="call", undo=True)
    assert kept(day) == []


@pytest.mark.parametrize("who", [{"user": 30001}, {"user": 30001, "group": 555}])
def test_only_the_owner_steers_her_speaking_first(day, who):
    assert "没办成" in asks(day, "stop", **who)
    assert day.get("/care")["allowance"] == 6


def test_a_wish_that_the_turn_missed_is_read_before_she_speaks_first(day):
    day.jump("2026-03-10 18:00")
    reads(day, wishes=[{"line": 1, "kind": "topic", "value": "吃饭"}])
    day.qq("别老问我吃没吃")
    day.jump("2026-03-10 18:30")
    day.beat()

    assert len(day.model.chats) == 1
    assert day.get("/care")["muted"] == ["dinner", "lunch"]


def test_the_background_pass_repeats_no_wish_and_revives_none(day):
    found = [(1, "fewer"), (2, "stop"), (9, "pause")]
    reads(day, wishes=[{"line": line, "kind": kind} for line, kind in found])
    asks(day, "fewer")
    asks(day, "stop")
    day.post("/care/wishes", kind="stop", undo=True)
    day.wait(hours=2)

    assert kept(day) == [("fewer", "一天最多5次")]


def test_a_wish_in_words_is_listed_for_a_delete_and_goes_by_its_id(day):
    asks(day, "topic", "前任小美")
    asks(day, "call", "阿青")
    since = beijing("2026-03-10")
    chosen = frozenset(i.id for i in Care().kept(day.app, OWNER, since) if "小美" in i.text)

    Care().forget(day.app, Erasure(OWNER, frozenset(), since, item_ids=chosen))

    assert kept(day) == [("call", "阿青")]


def test_her_tools_fit_their_share_of_a_chat_request():
    offered = [tool for tool in TOOLS if tool.offered is not tools.never]

    assert (
        sum(len(json.dumps(tools.chat_definition(t), ensure_ascii=False)) for t in offered) <= 480
    )
