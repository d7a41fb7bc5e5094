import os
import shutil
import zipfile
from types import SimpleNamespace

from fatfish.core import clock
from fatfish.upkeep.backup import archive, stored
from fatfish.upkeep.housekeeping import HOUSEKEEPING
from tests.ops.life import FRIEND, live


def test_one_backup_a_night_and_seven_are_kept(world):
    world.tick(HOUSEKEEPING)
    assert world.get("/backups")["items"] == []
    world.qq("你好")
    world.post("/backups")
    assert world.get("/backups")["running"]

    for _ in range(20):
        world.tick(HOUSEKEEPING)
        world.jump(hours=12)

    page = world.get("/backups")
    assert not page["running"]
    assert [one["kind"] for one in page["items"]] == ["nightly"] * 7 + ["manual"]
    assert [one["at"][5:10] for one in page["items"][:7]] == [f"03-{d}" for d in range(19, 12, -1)]


def test_no_backup_made_by_hand_is_removed_to_make_room(world):
    for _ in range(stored.KEPT + 2):
        world.post("/backups")
        world.wait(minutes=1)

    assert world.get("/backups")["total"] == stored.KEPT + 2


def test_a_backup_can_be_downloaded_and_deleted_and_nothing_else_can(world, app):
    path = stored.make(app, "manual")
    (path.parent / "notes.zip").write_text("mine")

    assert world.api.get(f"/backups/{path.name}").data == path.read_bytes()
    assert world.api.get("/backups/notes.zip").status_code == 404
    assert world.api.delete(f"/backups/{path.name}").status_code == 200
    assert [one.name for one in path.parent.iterdir()] == ["notes.zip"]


def test_replacing_the_backups_gets_deleted_text_out_of_them(world, app):
    memory = world.post("/memories", text="主人的前任叫周宁")["id"]
    stored.make(app, "nightly")
    world.api.delete(f"/memories/{memory}")
    world.work()
    assert [one["mayHoldDeleted"] for one in world.get("/backups")["items"]] == [True]

    world.post("/backups", replace=True)
    world.wait(seconds=5)

    assert [one["mayHoldDeleted"] for one in world.get("/backups")["items"]] == [False]
    with zipfile.ZipFile(stored.every(app)[0].path) as zip:
        assert "周宁" not in zip.read("store.jsonl").decode()


def test_on_a_full_disk_the_old_backups_stay_and_the_console_says_so(world, app, monkeypatch):
    world.qq("你好")
    old = stored.make(app, "nightly")
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
        world.post("/backups", replace=True)
        world.tick(HOUSEKEEPING)

    assert list(old.parent.iterdir()) == [old]
    assert world.get("/backups")["error"]["code"] == "disk_full"
    assert [one["service"] for one in world.get("/state")["troubles"]] == ["backup"]
    world.tick(HOUSEKEEPING)
    assert world.get("/backups")["total"] == 2 and world.get("/backups")["error"] is None


def test_the_log_is_rotated_and_a_dead_draft_is_removed(world, app):
    log, draft = app.env.home / "redis/server.log", stored.folder(app) / f"{archive.DRAFT}x"
    for path in (log, draft):
        path.parent.mkdir(parents=True)
        path.write_bytes(b"x" * (2 << 20))
    os.utime(draft, (0, clock.now().timestamp() - 7200))

    world.tick(HOUSEKEEPING)

    assert [path.name for path in log.parent.iterdir()] == ["server.log.1"]
    assert not draft.exists()


def test_in_the_end_only_her_journal_diary_and_memories_are_left(world, app, model, bridge):
    """A key that shows up here needs an expiry, a cap or a place in the housekeeping."""
    image = live(world)
    for task in world.get("/tasks")["items"]:
        world.post(f"/tasks/{task['id']}/cancel")
    model.script = lambda request: 400 if "这条会被搁置" in str(request) else None
    world.qq("这条会被搁置", user=FRIEND)
    model.failure = 503
    world.qq("这条要等模型", user=FRIEND)
    model.failure = None
    bridge.faults.extend(["refuse"] * 6)
    world.wait(hours=2)
    state = world.get("/state")
    assert (state["setAside"], state["unsent"]) == (1, 1)
    app.db.sadd("ff:jobs:waiting:budget", "chat.turn person:qq:1")

    world.jump(days=401)
    world.work()
    world.jump(days=401)
    world.tick(HOUSEKEEPING)

    hers = ("journal", "scopes", "diary", "notebook", "memory", "memories", "search")
    capped = ("settings", "format", "backups", "events", "care", "mood", "qq:status")
    single = ("jobs:counter", "jobs:due:", "outbox:last:")
    allowed = tuple(f"ff:{name}" for name in (*hers, *capped, *single))
    assert [key for key in app.db.scan_iter() if not key.startswith(allowed)] == []
    assert world.api.get(f"/media/{image}").status_code == 404
