import io
import zipfile

import pytest

from fatfish.upkeep.importing import files, history
from tests.importing.samples import DIARY, EVERYTHING, zipped


def left_on_disk(world):
    return [path for path in world.app.env.media_dir.rglob("*") if path.is_file()]


def test_a_preview_writes_nothing_and_promises_what_the_import_does(world, bring):
    before = set(world.app.db.keys())

    preview = bring.preview(EVERYTHING)

    new_keys = set(world.app.db.keys()) - before
    assert {key for key in new_keys if not key.startswith("ff:jobs:")} == {"ff:imports"}
    assert len(preview["formats"]) == 6 and preview["scopes"] == ["person:owner", "group:12345"]
    assert "青花瓷" in str(preview["samples"])
    assert "青花瓷" not in str(world.app.db.hgetall("ff:imports"))
    done = bring(EVERYTHING)
    assert (done["counts"], done["problems"]) == (preview["counts"], preview["problems"])


def test_importing_twice_adds_nothing(world, bring):
    bring(EVERYTHING)
    before = [world.api.get(f"/{what}/export").text for what in ("memories", "journal")]

    assert bring(EVERYTHING).new == {}
    assert [world.api.get(f"/{what}/export").text for what in ("memories", "journal")] == before


def test_an_import_that_crashes_half_way_is_finished_by_the_next_run(world, bring, monkeypatch):
    route = f"/imports/{bring.preview(DIARY)['id']}"
    world.post(f"{route}/run")
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(history.History, "write_page", lambda *_: 1 / 0)
        world.work()

    world.wait(seconds=5)

    assert world.get(route)["state"] == "done"
    assert [day["messages"] for day in world.get("/diary")["items"]] == [5, 2]


@pytest.mark.parametrize("ending", ["done", "cancelled", "forgotten", "refused"])
def test_the_upload_is_not_left_behind(world, bring, ending):
    route = f"/imports/{bring.preview({'a.txt': '私事'} if ending == 'refused' else DIARY)['id']}"
    assert bool(left_on_disk(world)) == (ending != "refused")

    if ending == "done":
        world.post(f"{route}/run")
    elif ending == "cancelled":
        world.api.delete(route)
    world.wait(minutes=61 if ending == "forgotten" else 0)

    assert left_on_disk(world) == []


def test_only_a_finished_preview_can_be_run_and_only_once(world, bring):
    route = f"/imports/{bring.preview(DIARY)['id']}/run"

    assert [world.api.post(route).status_code for _ in range(2)] == [200, 409]


def test_two_imports_do_not_run_at_once(world, bring):
    routes = [f"/imports/{bring.preview(DIARY)['id']}/run" for _ in range(2)]

    assert [world.api.post(route).status_code for route in routes] == [200, 422]


def bomb():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("20260301.jsonl", "{}")
        archive.infolist()[0].file_size = 10 << 30
    return packed.getvalue()


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (zipped(DIARY | {"../../outside.md": "x"}), "unsafe_path"),
        (zipped({"/etc/outside.md": "x"}), "unsafe_path"),
        (zipped({"C:\\outside.md": "x"}), "unsafe_path"),
        (zipped(DIARY)[:-40], "bad_zip"),
        (zipped(DIARY, zipfile.ZIP_BZIP2), "bad_zip"),
        (bomb(), "too_large"),
        (b"PK\3\4" + b"PK\1\2" * (files.MOST_FILES + 1), "too_large"),
    ],
    ids=["up", "root", "drive", "cut", "bzip2", "bomb", "entries"],
)
def test_an_unsafe_zip_is_refused_before_any_worker_reads_it(world, content, code):
    answer = world.api.post("/imports", data=content).json

    assert (answer["state"], answer["error"]["code"]) == ("failed", code)
    assert left_on_disk(world) == []


@pytest.mark.parametrize("content", [b"", b"\0\xff" * 50, "随便写的", '{"name": "left-pad"}'])
def test_an_unknown_file_names_the_formats_that_are_known(bring, content):
    assert "dsh-diary" in bring.preview(content, "something.json")["error"]["en"]


def test_an_upload_past_the_limit_is_refused(world, monkeypatch):
    monkeypatch.setattr(files, "LARGEST", 1000)
    chunked = {"wsgi.input_terminated": True, "CONTENT_LENGTH": ""}

    for environ in ({}, chunked):
        answer = world.api.post("/imports", data=b"x" * 1001, environ_overrides=environ)
        assert answer.status_code == 413

    assert left_on_disk(world) == []
