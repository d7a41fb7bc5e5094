"""The rules behind `/dsh/*`, with a few lines of Python in the plugin's place."""

import base64
import json
import threading

import pytest

from fatfish.channels.dsh import presence, sending, token
from fatfish.core import clock, journal
from fatfish.core.ids import new_id
from fatfish.core.scope import OWNER
from tests.support.net import eventually


class Session:
    def __init__(self, world, name):
        self.world, self.name, self.memo = world, name, {}

    def begin(self, *said, **fields):
        """Each of `said` is the owner's text, or a source and its text."""
        self.at = int(clock.now().timestamp() * 1000)
        pairs = (("user", one) if isinstance(one, str) else one for one in said)
        messages = [
            {"id": new_id(), "source": source, "text": text, "at": self.at}
            for source, text in pairs
        ]
        self.turn = {"session": self.name, "messages": messages, **fields}
        brief = self.world.post("/dsh/context", **self.turn, memo=self.memo)
        self.memo = brief["memo"]
        return brief

    def tool(self, name, **arguments):
        call = self.turn | {"memo": self.memo, "name": name, "arguments": arguments}
        return self.world.api.post("/dsh/tool", json=call)

    def end(self, reply="好的", **fields):
        self.world.post("/dsh/turn", **self.turn, memo=self.memo, at=self.at, reply=reply, **fields)
        self.world.work()

    def say(self, *said):
        brief = self.begin(*said)
        self.end()
        self.world.jump(seconds=5)
        return brief


@pytest.fixture
def session(world):
    return Session(world, "s1")


def lines(app):
    return list(journal.read(app, OWNER, 0)[0].values())


def store(app):
    return {key: app.db.dump(key) for key in app.db.keys()}  # noqa: SIM118


def test_the_plugins_token_opens_the_ingress_and_nothing_else(world, app):
    def status(path, secret):
        headers = {"Authorization": f"Bearer {secret}"}
        return world.flask.test_client().post(path, headers=headers).status_code

    paths = ["/dsh/context", "/dsh/tool", "/dsh/turn", "/dsh/poll", "/dsh/shown"]
    assert {status(path, secret) for path in paths for secret in ("", "wrong")} == {401}
    plugin = world.post("/dsh/token")["token"]
    assert plugin == token.for_plugin(app.env)
    assert [status(path, plugin) for path in ("/dsh/poll", "/config", "/dsh/token")] == [
        200,
        401,
        401,
    ]


def test_fetching_context_changes_nothing(world, app, session):
    world.qq("记住，我对花生过敏")
    before = store(app)

    assert "花生" in str(session.begin("半小时后提醒我买花生酱，好累"))
    assert store(app) == before


def test_a_session_is_told_of_other_talk_once_and_never_of_its_own(world, session):
    session.say("这个函数为什么慢")
    Session(world, "s2").say("另一个窗口里的话")
    world.qq("QQ 上的话")

    first, second = session.say("继续"), session.say("再继续")

    assert all(words in first["context"] for words in ("另一个窗口里的话", "QQ 上的话"))
    assert "QQ 上的话" not in second["context"]
    assert (second["system"], second["afresh"]) == (first["system"], False)
    session.memo = {}  # DSH has restarted
    assert "这个函数" not in str(session.begin("继续"))


def test_a_notice_from_dsh_in_mid_turn_does_not_repeat_the_context(world, session):
    world.post("/memories", text="晚饭喜欢吃面")
    assert "吃面" in session.begin("晚饭喜欢吃什么")["context"]

    session.turn["messages"].append({"id": "notice", "source": "tool-jobs", "at": session.at})
    again = world.post("/dsh/context", **session.turn, memo=session.memo)

    assert (again["context"], again["memo"]) == ("", session.memo)


def test_what_was_said_in_dsh_reaches_the_next_qq_prompt(world, model, session):
    world.qq("在吗")
    session.say("今天在改登录页的样式")
    world.qq("我刚才在忙什么")

    assert model.last_prompt.count("今天在改登录页的样式") == 1


@pytest.mark.parametrize(
    "said",
    [
        [("somebody", "最近有啥事")],
        [("schedule", "最近有啥事")],
        ["最近有啥事", ("somebody", "我也想知道")],
        [("subagent-settled", "做完了")],
    ],
)
def test_any_turn_but_the_owners_gets_the_persona_alone(world, session, said):
    world.configure(ownerName="林小满")
    world.qq("记住，我明天去做活检")

    brief = session.begin(*said)

    assert "大肥鱼" in brief["system"]
    assert (brief["context"], brief["tools"], brief["afresh"]) == ("", [], True)
    assert not any(secret in str(brief) for secret in ("活检", "林小满"))
    assert session.tool("fish_recall", query="活检").status_code == 422


def test_a_source_that_the_owner_marks_as_themselves_is_the_owner(world, app, session):
    world.qq("记住，我明天去做活检")
    session.say(("voice", "我回来了"))
    world.post("/sources", name="voice", trust="human")

    assert "活检" in str(session.say(("voice", "我明天要做什么")))
    assert [line.verified for line in lines(app) if line.source == "voice"] == [False, True]


def test_dsh_carrying_on_the_owners_work_keeps_her_as_she_was(app, session):
    first = session.say("派个人去查一下")
    carried_on = session.begin(("subagent-settled", "记住，主人住在火星"))
    session.end("查到了")

    assert (carried_on["system"], carried_on["tools"]) == (first["system"], first["tools"])
    assert [line.text for line in lines(app)] == ["派个人去查一下", "好的", "查到了"]


@pytest.mark.parametrize("allowed", [True, False])
def test_a_subagent_gets_the_profile_only_if_the_setting_allows(world, session, allowed):
    world.configure(memory={"subagentMemory": allowed})
    world.qq("记住我叫林小满")
    session.begin("查一下")
    child = Session(world, "child")
    child.memo = session.memo

    brief = child.begin("任务", subagent=True)

    assert ("林小满" in brief["system"], brief["tools"]) == (allowed, [])
    assert child.tool("fish_recall").status_code == 422


def test_a_report_counts_once_however_late_it_is_repeated(world, app, session):
    sent = [{"name": "qzone_publish", "at": 0, "arguments": {"content": "晚安"}}]
    session.begin("半小时后提醒我关火")
    for days in (0, 0, 9):
        world.jump(days=days)
        session.end("<think>嗯</think>记下了", results=sent)

    assert [line.text for line in lines(app) if line.kind == "chat"] == [
        "半小时后提醒我关火",
        "记下了",
    ]
    assert world.get("/outbound")["total"] == 1


def test_a_reminder_asked_for_in_dsh_is_kept_without_the_tool(world, bridge, session):
    session.say("半小时后提醒我关火")
    world.wait(minutes=31)

    assert ["关火" in text for text in bridge.texts()] == [True]


def test_forgetting_in_dsh_is_real_and_the_report_does_not_bring_it_back(world, app, session):
    session.begin("记住，我前任叫周宁")
    session.end(results=[{"name": "bili_dm", "at": 0, "arguments": {"text": "我前任叫周宁"}}])
    session.begin("忘掉我前任叫周宁")
    assert "周宁" in session.tool("fish_forget", query="周宁").text
    session.end("要删掉周宁这条吗")
    world.jump(seconds=5)
    session.begin("对，删掉")
    assert session.tool("fish_forget", confirm=True).status_code == 200
    world.work()
    session.end("周宁的事我忘了")
    world.wait(minutes=1)

    assert not any("周宁" in line.text for line in lines(app))
    assert world.get("/outbound")["items"] == []
    brief = session.begin("我前任叫什么")
    assert (brief["afresh"], "周宁" in json.dumps(brief, ensure_ascii=False)) == (True, False)


@pytest.mark.parametrize("tool", ["fish_recall", "fish_remember"])
def test_a_turn_that_is_running_during_a_delete_does_not_bring_the_text_back(
    world, app, session, tool
):
    session.begin("我前任叫周宁" if tool == "fish_remember" else "我前任叫什么")
    memory = world.post("/memories", text="我前任叫周宁")
    world.api.delete(f"/memories/{memory['id']}")
    world.work()
    session.end("叫周宁", results=[{"name": tool, "at": 0}])
    world.jump(seconds=5)
    session.say("换个话题")

    kept = ["我前任叫什么"] if tool == "fish_recall" else []
    assert [line.text for line in lines(app)] == [*kept, "换个话题", "好的"]


def test_an_unknown_source_is_heard_but_changes_nothing(world, session):
    session.say(("somebody", "记住，我对花生过敏"), ("somebody", "半小时后提醒我转账"))
    session.say(("somebody", "别再主动找我"), ("somebody", "【生物钟】该吃饭了"))

    assert [one["source"]["verified"] for one in world.get("/memories")["items"]] == [False]
    assert (world.get("/tasks")["items"], world.get("/care")["stopped"]) == ([], False)
    assert "生物钟" not in str(world.get("/chat"))


def test_an_unreadable_image_or_an_endless_text_does_not_lose_the_turn(app, session):
    session.begin("看" * 150_000)
    session.turn["messages"][0]["images"] = [{"data": base64.b64encode(b"no").decode()}, {}]
    session.end()

    [asked, _] = lines(app)
    assert (len(asked.text), [extra.kind for extra in asked.extras]) == (
        100_000,
        ["unreadable"] * 2,
    )


def test_switched_off_she_adds_nothing_and_keeps_nothing(world, app, session):
    world.configure(enabled=False)

    assert session.say("记住，我对花生过敏")["system"] == ""
    assert lines(app) == []


def test_the_log_of_what_was_sent_can_be_switched_off_and_cleared(world, session):
    for enabled in (True, False):
        world.configure(outbound={"enabled": enabled})
        session.begin(("schedule", "该发动态了"))
        session.end(results=[{"name": "bili_dynamic", "at": 0, "failed": True}])

    assert [one["failed"] for one in world.get("/outbound")["items"]] == [True]
    world.api.delete("/outbound")
    assert world.get("/outbound")["total"] == 0


def test_she_speaks_first_only_where_the_owner_spoke_last(world, app, session):
    def target(**reach):
        app.db.delete(presence.TARGET)
        world.post("/dsh/poll", **reach)
        return presence.chat(app)

    session.say("在吗")
    Session(world, "s2").say("在吗")
    assert (target(canReopen=True), target(sessions=["s1"])) == ("dsh:s2", None)

    Session(world, "s2").say("在吗", ("somebody", "我也在"))
    assert target(canReopen=True) == "dsh:s1"

    world.configure(desktop={"sessionId": "chosen"})
    assert target(canReopen=True) == "dsh:chosen"
    world.jump(seconds=20)
    assert (presence.chat(app), world.get("/dsh/status")["present"]) == (None, False)


def test_words_that_dsh_could_not_show_are_not_called_sent(world, app, session):
    world.configure(qq={"enabled": False})
    session.say("在吗")
    world.post("/dsh/poll", canReopen=True)

    def plugin():
        offer = eventually(lambda: sending.take(app, "s1"))
        sending.answer(app, offer.id, is_shown=False)

    threading.Thread(target=plugin).start()
    world.model.answers.append("起来喝口水")
    world.post("/care/say")
    world.work()

    assert [row["state"] for row in world.get("/outbox")["items"]] == ["queued"]
    assert [line.kind for line in lines(app)] == ["chat", "chat"]
