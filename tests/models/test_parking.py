"""Background work that the service refuses is parked, shown, and redone."""

import io

import pytest
from PIL import Image

from fatfish.core import journal
from fatfish.core.scope import OWNER
from fatfish.diary import digesting, digests, reflection
from fatfish.memory import health, prompts, store
from tests.support.model import PROBES, new_words

ANSWERS = {
    digesting.INSTRUCTIONS: '{"digest": "聊了过敏的事"}',
    reflection.INSTRUCTIONS: '{"feelings": "很安心", "keywords": ["过敏"]}',
}


def parked(world):
    return {
        one["kind"].removeprefix("background."): one for one in world.get("/jobs/parked")["items"]
    }


def extracted(model):
    asked = (one for one in model.background if one["messages"][0]["content"] == prompts.EXTRACT)
    return "\n".join(map(new_words, asked))


def works(request):
    first = request["messages"][0]
    return "一盒药" if isinstance(first["content"], list) else ANSWERS.get(first["content"])


@pytest.mark.parametrize(("answer", "cause"), [(403, "rejected"), ("", "unreadable")])
@pytest.mark.parametrize("mended_by", ["settings", "time", "hand"])
def test_each_kind_is_parked_and_redone(world, app, model, bridge, answer, cause, mended_by):
    def fails(request):
        is_talk = request["model"] == "chat" and request["messages"][0]["role"] == "system"
        return None if is_talk or new_words(request) in PROBES else answer

    world.configure(diary={"digestChunk": 4}, mood={"enabled": False}, care={"adapt": False})
    model.script = fails
    Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "JPEG")
    world.emit(bridge.event([bridge.picture(picture.getvalue())]))
    for text in ("我对青霉素过敏", "头孢也不行", "你可记好了"):
        world.qq(text)
    world.wait(hours=11)
    world.tick("background.seal-all")

    kinds = {"caption", "digest-again", "extract-again", "notes-again"}
    assert {kind: parked(world)[kind]["cause"] for kind in kinds} == dict.fromkeys(kinds, cause)
    assert world.get("/state")["setAside"] >= 4

    model.script = works
    model.requests.clear()
    if mended_by == "settings":
        world.configure(llm={"timeoutSeconds": 60})
    elif mended_by == "hand":
        for kind in parked(world):
            world.post(f"/jobs/parked/background.{kind}/retry")
    world.wait(hours=25 if mended_by == "time" else 0)

    assert parked(world) == {}
    assert "青霉素" in extracted(model) and "一盒药" in str(world.get("/chat"))
    assert {one.text for one in digests.every(app, OWNER)} == {"聊了过敏的事"}
    assert reflection.missing(app) == []


def test_a_refused_line_parks_only_itself_and_is_not_tried_for_ever(world, model):
    def refuses(request):
        return (
            400 if request["model"] == "background" and "敏感" in str(request) else works(request)
        )

    model.script = refuses
    for text in ("我对青霉素过敏", "一句敏感的话", "我住在成都啦"):
        world.qq(text)
    world.wait(days=9)
    assert (parked(world)["extract-again"]["count"], parked(world)["extract-again"]["again"]) == (
        1,
        None,
    )

    model.requests.clear()
    world.wait(days=30)
    assert "敏感" not in extracted(model)

    world.api.delete("/jobs/parked/background.extract-again")
    assert "extract-again" not in parked(world)


def test_lines_that_the_first_release_skipped_are_offered_and_extracted(world, app, model):
    def as_released(*texts):
        for text in texts:
            world.qq(text)
        with app.change() as change:
            change.hset(
                store.key(OWNER, "extraction"),
                mapping={"cursor": journal.read(app, OWNER, 0, 999)[1]},
            )

    world.configure(memory={"autoIngest": False})
    as_released("很久以前学过的话", *["早就说过的闲话"] * 12)
    world.jump(days=5)
    as_released("我对青霉素过敏", *(f"第{n}句闲话" for n in range(25)), "我住在成都啦")
    with app.change() as change:
        health.fail(change, OWNER, "extract-rejected")
    world.configure(memory={"autoIngest": True})
    world.qq("在吗")
    world.wait(hours=2)
    assert parked(world)["extract-again"]["cause"] == "skipped" and "青霉素" not in extracted(model)

    world.post("/jobs/parked/background.extract-again/retry")
    world.work()

    assert "青霉素" in extracted(model) and "成都" in extracted(model)
    assert "很久以前" not in extracted(model) and "extract-again" not in parked(world)
