from fatfish.core.scope import Scope
from tests.support.model import calls

READERS = {
    "string": lambda db, key: db.get(key),
    "hash": lambda db, key: db.hgetall(key),
    "list": lambda db, key: db.lrange(key, 0, -1),
    "set": lambda db, key: db.smembers(key),
    "zset": lambda db, key: db.zrange(key, 0, -1),
    "stream": lambda db, key: db.xrange(key),
}


def keys_holding(world, text):
    db = world.app.db
    return [key for key in db.keys() if text in str(READERS[db.type(key)](db, key))]  # noqa: SIM118


def test_a_deleted_memory_leaves_digests_notes_and_notebooks_which_are_rebuilt(world, scribe):
    scribe.retell()
    scribe.notes = lambda said: {"keywords": ["周宁的事" if "周宁" in said else "做饭"]}
    world.model.answers += [calls("fish_note", section="facts", text="有个姓周的旧识"), "好"]
    world.chat("记住我前任叫周宁")
    world.chat("晚上做了红烧肉")
    scribe.beat("2026-03-11 09:00")
    [memory] = world.get("/memories")["items"]

    plan = world.post("/deletions/plans", memory=memory["id"])
    [note] = (offer["item"] for offer in plan["offered"])
    world.post("/deletions", plan=plan["id"], ticked=[note["id"]])
    world.work()
    assert keys_holding(world, "周宁") == keys_holding(world, "姓周的") == []

    scribe.beat("2026-03-11 09:01")
    page = world.get("/diary/2026-03-10")
    assert (page["sealed"], page["keywords"]) == (True, ["做饭"])
    assert "红烧肉" in page["digests"][0]["text"]
    assert keys_holding(world, "周宁") == []


def test_a_digest_under_way_cannot_bring_deleted_words_back(world, scribe):
    [secret, *_] = scribe.said("前任叫周宁", *"二三四五")

    def deleted_meanwhile(material):
        if "周宁" not in material:
            return {"digest": "数数"}
        world.post("/deletions", plan=world.post("/deletions/plans", line=secret.id)["id"])
        return {"digest": "说起周宁"}

    scribe.digest = deleted_meanwhile
    scribe.beat()
    scribe.said("六")
    scribe.beat()
    world.wait(minutes=5)

    assert "周宁" in scribe.digested[0] and keys_holding(world, "周宁") == []


def test_only_the_days_that_lost_lines_are_written_again_and_slowly(world, scribe):
    for day in range(10, 16):
        world.jump(f"2026-03-{day} 15:00")
        scribe.said("今天喝了咖啡" if day > 10 else "今天喝了茶", "晚上散步")
    scribe.beat("2026-03-16 09:00")

    def noted():
        return sum(bool(day["keywords"]) for day in world.get("/diary")["items"])

    assert noted() == 6
    plan = world.post("/deletions/plans", query="咖啡")
    world.post("/deletions", plan=plan["id"], ticked=[one["item"]["id"] for one in plan["offered"]])
    for minutes, days in ((10, 2), (100, 6)):
        for _ in range(0, minutes, 5):
            world.wait(minutes=5)
            scribe.beat()
        assert (noted(), world.get("/diary")["total"]) == (days, 6)


def test_clearing_a_day_leaves_the_other_days(world, scribe):
    scribe.retell()
    world.qq("十号的秘密")
    world.jump("2026-03-11 10:00")
    world.qq("十一号的话")
    scribe.beat("2026-03-12 09:00")

    assert world.api.delete("/diary/2026-03-10").status_code == 200
    scribe.beat()

    assert keys_holding(world, "十号的秘密") == []
    assert [day["date"] for day in world.get("/diary")["items"]] == ["2026-03-11"]


def test_clearing_a_scope_leaves_the_other_scopes_and_it_can_start_again(world, scribe):
    scribe.retell()
    friend = Scope("person:qq:30003")
    world.qq("朋友的秘密", user=30003)
    world.qq("主人的话")
    world.post("/notebook", markdown="朋友的笔记", scope=friend)
    scribe.beat("2026-03-11 09:00")

    assert world.api.delete("/diary").status_code == 422
    assert world.api.delete(f"/diary?scope={friend}").status_code == 200
    scribe.beat()
    assert keys_holding(world, "朋友的") == []
    assert world.get("/diary", scope=friend)["items"] == []
    assert world.get("/diary/2026-03-10")["messages"] == 2

    world.qq("重新认识一下", user=30003)
    scribe.beat("2026-03-12 09:00")
    assert world.get("/diary/2026-03-11", scope=friend)["digests"]


def test_old_words_go_only_once_they_are_extracted_and_digested(world, scribe):
    world.configure(journal={"keepDays": 2})
    world.model.failure = 500
    scribe.said("很久以前的原话")
    scribe.beat("2026-03-20 09:00")
    world.tick("background.diary-upkeep")
    assert world.get("/diary/2026-03-10")["lines"]

    world.model.failure = None
    world.wait(minutes=1)
    world.tick("background.diary-upkeep")
    assert world.get("/diary/2026-03-10")["lines"]

    world.post("/jobs/extract")
    scribe.said("今天的原话")
    scribe.beat()
    world.wait(minutes=61)
    page = world.get("/diary/2026-03-10")
    assert (page["lines"], page["messages"], page["keywords"]) == ([], 1, ["面试", "火锅"])
    assert page["digests"]
    assert keys_holding(world, "很久以前") == []
    assert keys_holding(world, "今天的原话")
