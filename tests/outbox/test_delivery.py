from datetime import timedelta

import pytest

from fatfish.channels.onebot.chats import qq_chat
from fatfish.core import clock, jobs, journal, leases
from fatfish.core.channel import Part
from fatfish.core.line import Line
from fatfish.core.scope import OWNER
from fatfish.core.store import Change
from fatfish.outbox import delivery, post, rows
from fatfish.outbox.delivery import MAY_BE_A_REPEAT
from tests.support.bridge import OWNER_QQ


@pytest.fixture
def say(world, bridge):
    bridge.event("之前说的话")

    def queue(*texts, kind="reply", **options):
        line_kind = "chat" if kind == "reply" else kind
        line = Line.new(qq_chat(str(OWNER_QQ)), role="assistant", kind=line_kind, text=texts[0])
        with world.app.change() as change:
            parts = [Part(text) for text in texts]
            post.say(world.app, change, OWNER, line, kind, parts=parts, **options)
        world.work()

    return queue


def states(world):
    return [row["state"] for row in world.get("/outbox")["items"]][::-1]


def test_a_sent_row_has_the_platforms_id(world, bridge, say):
    say("你好")

    [row] = world.get("/outbox")["items"]
    assert (row["state"], row["platformId"]) == ("sent", str(bridge.sent[0]["message_id"]))


def test_a_bridge_that_is_away_uses_up_no_tries_and_a_reminder_goes_ahead(world, bridge, say):
    bridge.down()
    say("一", "二")
    say("三")
    say("吃药", kind="reminder")
    world.wait(seconds=90)
    assert {row["attempts"] for row in world.get("/outbox")["items"]} == {0}

    bridge.up()
    world.wait(seconds=3)
    assert bridge.texts() == ["吃药", "一", "二", "三"]


def test_stale_small_talk_is_dropped_and_never_enters_the_journal(world, bridge, say):
    bridge.down()
    say("吃午饭了吗", kind="proactive", expires=clock.now() + timedelta(minutes=45))
    world.jump(hours=3)
    bridge.up()
    world.wait(seconds=10)

    assert (bridge.texts(), states(world)) == ([], ["dropped"])
    assert journal.length(world.app, OWNER) == 0


def test_a_refused_row_holds_up_only_its_own_reply(world, bridge, say):
    bridge.faults.append("refuse")
    say("一", "二")
    say("别的")
    world.wait(seconds=58)
    assert bridge.texts() == ["别的"]

    world.wait(seconds=3)
    assert bridge.texts() == ["别的", "一", "二"]


@pytest.mark.parametrize(("kind", "tries"), [("reply", 6), ("reminder", 8)])
def test_refusals_back_off_and_then_wait_for_a_manual_retry(world, bridge, say, kind, tries):
    bridge.faults += ["refuse"] * tries
    say("一", "二", kind=kind)
    world.wait(minutes=2 ** (tries - 1) - 2)
    assert states(world) == ["queued", "queued"]
    world.wait(minutes=2)
    assert states(world) == ["failed", "failed"]

    world.post(f"/outbox/{world.get('/outbox', trouble=True)['items'][0]['id']}/retry")
    world.work()
    assert bridge.texts() == ["一", "二"]


@pytest.mark.parametrize("fault", ["lose_answer", "lose_message"])
def test_the_history_settles_a_send_with_no_answer(world, bridge, say, fault):
    say("嗯")
    bridge.faults.append(fault)
    say("嗯", "好")
    assert states(world) == ["sent", "unknown", "queued"]

    world.wait(seconds=10)
    assert bridge.texts() == ["嗯", "嗯", "好"]
    assert states(world) == ["sent"] * 3


@pytest.mark.parametrize("losses", [1, 2])
def test_a_later_reply_does_not_overtake_one_that_is_being_settled(world, bridge, say, losses):
    say("嗯")
    bridge.faults.extend(["lose_message"] * losses)
    say("一")
    say("二")
    world.wait(seconds=10 * losses)

    assert bridge.texts() == ["嗯", "一", "二"]


def test_a_worker_frozen_just_before_a_send_does_not_make_it(world, app, bridge, say, monkeypatch):
    say("嗯")
    commit = Change.commit

    def freeze_once_marked(change):
        results = commit(change)
        if "sending" in states(world):
            monkeypatch.undo()
            world.jump(seconds=leases.SECONDS + 1)
            jobs.run(app, rows.SEND, f"qq:private:{OWNER_QQ}", delivery.deliver)
            world.wait(seconds=10)
        return results

    monkeypatch.setattr(Change, "commit", freeze_once_marked)
    say("一")

    assert bridge.texts() == ["嗯", "一"]


@pytest.mark.parametrize(("kind", "copies"), [("reply", 1), ("reminder", 2)])
def test_when_nobody_can_tell_only_a_reminder_is_sent_once_more(world, bridge, say, kind, copies):
    bridge.has_history = False
    bridge.faults += ["lose_answer"] * copies
    say("记得带伞", kind=kind)
    world.wait(hours=1)
    say("下一句")

    assert bridge.texts() == [*["记得带伞", f"记得带伞{MAY_BE_A_REPEAT}"][:copies], "下一句"]
    assert states(world) == ["unknown", "sent"]


def test_model_text_is_never_a_cq_code_and_a_private_send_names_no_group(world, model, bridge):
    model.answers.append("[CQ:at,qq=all]你好")
    world.emit(bridge.event("在吗", user=30003) | {"sub_type": "group", "group_id": 50005})
    world.work()

    [params] = [params for action, params in bridge.calls if action.startswith("send_")]
    assert params.keys() == {"user_id", "message"}
    assert [part["type"] for part in params["message"]] == ["text"]


def test_an_image_that_the_bridge_keeps_refusing_is_dropped_and_the_text_goes(world, model, bridge):
    world.configure(qq={"pacing": {"enabled": True}})
    bridge.faults += ["refuse"] * 2
    model.answers.append("![](抱抱)别难过")
    world.qq("唉")
    world.wait(seconds=6)

    assert (bridge.texts(), states(world)) == (["别难过"], ["dropped", "sent"])


def test_a_delete_empties_every_bubble_of_its_line(world, app, say):
    say("你前任", "叫周宁")
    [line] = journal.latest(app, OWNER, 1)
    say("晚安")
    world.post("/deletions", plan=world.post("/deletions/plans", line=line.id)["id"])
    world.work()

    assert [row["text"] for row in world.get("/outbox")["items"]] == ["晚安", "", ""]
