import pytest

from fatfish.channels.bili import drafts
from tests.bili.fake_site import SILENCE
from tests.support.model import calls


def rows(world):
    return [row for row in world.get("/outbox")["items"] if row["chat"].startswith("bili:")]


@pytest.mark.parametrize("switch", ["dryRun", "postEnabled"])
def test_a_reply_that_may_not_leave_is_recorded_and_stays_unsent(world, site, look, switch):
    world.configure(bili={switch: switch == "dryRun"})
    look()
    site.comment("在吗")
    look()
    world.configure(bili={switch: switch != "dryRun"})
    look(minutes=30)

    [row] = rows(world)
    assert (row["text"], row["state"], switch in row["error"]) == ("收到：在吗", "dropped", True)
    assert site.replies == []


def test_a_dry_run_sends_no_post(world, site):
    world.configure(bili={"dryRun": True})
    world.post("/bili/posts", text="今天也在吐泡泡")
    world.wait(minutes=1)

    assert [row["state"] for row in rows(world)] == ["dropped"]
    assert site.requests == []


def test_her_post_waits_for_approval_and_leaves_once(world, site, model):
    model.answers.append(calls("fish_say", text="今天也在吐泡泡", channel="bili"))
    world.qq("去发条动态")
    world.wait(minutes=5)
    assert site.posts == []

    [draft] = world.get("/bili/drafts")["items"]
    world.post(f"/bili/drafts/{draft['id']}/approve")
    assert world.api.post(f"/bili/drafts/{draft['id']}/approve").status_code == 404
    world.wait(minutes=5)
    assert site.posts == ["今天也在吐泡泡"]


def test_a_draft_can_be_reworded_thrown_away_or_forgotten(world, site, app):
    for text in ("改一改", "不要了", "周宁生日快乐"):
        with app.change() as change:
            drafts.propose(app, change, text)
    ids = {draft["text"]: draft["id"] for draft in world.get("/bili/drafts")["items"]}

    world.post(f"/bili/drafts/{ids['改一改']}/approve", text="改好了")
    world.api.delete(f"/bili/drafts/{ids['不要了']}")
    assert "周宁生日快乐" in world.chat("/forget 周宁")
    world.chat("确认")
    world.wait(minutes=5)

    assert (site.posts, world.get("/bili/drafts")["items"]) == (["改好了"], [])


def test_the_owner_can_type_a_reply_to_a_listed_comment_only(world, site, look):
    look()
    number = site.comment("在吗")
    look()
    [mention] = world.get("/bili/mentions")["items"]

    world.post("/bili/replies", chat=mention["chat"], text="a&csrf=1 本人在此")
    elsewhere = world.api.post("/bili/replies", json={"chat": "qq:private:1", "text": "喂"})
    world.wait(minutes=1)

    assert (site.texts[-1], site.replies[-1]["parent"]) == ("a&csrf=1 本人在此", number)
    assert elsewhere.status_code == 404


@pytest.mark.parametrize(
    ("fault", "state"),
    [
        (12002, "dropped"),
        (12016, "dropped"),
        (99999, "failed"),
        (-352, "failed"),
        (SILENCE, "unknown"),
        (("status", 502), "unknown"),
    ],
)
def test_a_write_is_never_tried_a_second_time(world, site, fault, state):
    site.faults.append(fault)
    world.post("/bili/posts", text="今天也在吐泡泡")
    world.wait(hours=2)

    assert [row["state"] for row in rows(world)] == [state]
    assert len(site.requests) == 1


def test_a_send_that_never_left_is_tried_again(world, site):
    site.down()
    world.post("/bili/posts", text="今天也在吐泡泡")
    world.wait(seconds=30)
    site.up()
    world.wait(minutes=5)

    assert site.posts == ["今天也在吐泡泡"]


def test_her_reply_is_one_plain_comment_within_the_limit(site, look, model):
    look()
    model.answers.append("**好**" + "泡" * 2000)
    site.comment("在吗")
    look()

    assert [(text[:2], len(text)) for text in site.texts] == [("好泡", 1000)]


@pytest.mark.parametrize(
    ("text", "status"), [(" ", 422), ("泡" * 1001, 413)], ids=["empty", "long"]
)
def test_a_post_that_cannot_go_is_refused_at_once(world, site, text, status):
    assert world.api.post("/bili/posts", json={"text": text}).status_code == status


def test_a_draft_comes_back_with_a_backup(world, site):
    with world.app.change() as change:
        drafts.propose(world.app, change, "今天也在吐泡泡")

    exported = world.api.get("/everything/export").data
    assert world.api.post("/restore?force=true", data=exported).status_code == 200

    assert [one["text"] for one in world.get("/bili/drafts")["items"]] == ["今天也在吐泡泡"]
