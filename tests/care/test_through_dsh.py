"""Her care and her promises for an owner who has no QQ, only DeepSeek Harness."""

import threading

import pytest

from fatfish.channels.dsh import sending
from tests.care.conftest import is_reading
from tests.dsh.test_ingress import Session
from tests.support.net import eventually


@pytest.fixture
def session(day):
    day.configure(qq={"enabled": False})
    return Session(day, "s1")


def test_she_speaks_first_in_the_session_and_it_counts_once(day, session):
    session.say("在吗")
    day.jump("2026-03-10 18:30")
    day.post("/dsh/poll", canReopen=True)
    shown = []

    def plugin():
        offer = eventually(lambda: sending.take(day.app, "s1"))
        shown.append(offer.text)
        sending.answer(day.app, offer.id, is_shown=True)

    day.model.answers.append("晚饭吃什么呀")
    thread = threading.Thread(target=plugin)
    thread.start()
    day.beat()
    thread.join()
    day.beat()

    assert shown == ["晚饭吃什么呀"]
    assert day.get("/care")["spokenToday"] == 1
    assert day.get("/chat")["items"][-1]["text"] == "晚饭吃什么呀"


def test_the_rule_and_the_tool_make_one_reminder_which_shows_in_the_console(day, session):
    session.begin("半小时后提醒我关火")
    assert session.tool("fish_remind", text="把火关了", when="半小时后").status_code == 200
    session.end()
    day.wait(minutes=31)

    assert [task["state"] for task in day.get("/tasks")["items"]] == ["sent"]
    assert day.get("/chat")["items"][-1]["text"] == "⏰ 到点啦：把火关了"


@pytest.mark.parametrize(("source", "judged"), [("user", 1), ("somebody", 0)])
def test_only_the_owners_own_words_move_her_mood(day, session, source, judged):
    session.say((source, "我再也不想理你了"))
    day.wait(minutes=61)

    assert sum(map(is_reading, day.model.background)) == judged
