"""The frames of the star map while 10,000 memories are dragged about.

python -m bench.console.stars
"""

import random
import shutil
import tempfile
import time
from pathlib import Path

from more_itertools import chunked
from playwright.sync_api import Page, sync_playwright

from bench.console.month import STORY
from fatfish.core import login
from fatfish.core.env import Env
from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel
from tests.support.net import eventually
from tests.support.settings import aimed_at

MEMORIES = 10_000
COUNT_FRAMES = """() => {
    let last = performance.now();
    window.gaps = [];
    const frame = (now) => (gaps.push(now - last), (last = now), requestAnimationFrame(frame));
    requestAnimationFrame(frame);
}"""


def fill(instance: Instance) -> None:
    rng = random.Random(1)
    known = [(kind, text) for kind, texts in STORY["known"].items() for text in texts]
    memories = (
        {"kind": kind, "text": f"{text}，{rng.choice(known)[1][1:]}", "importance": rng.random()}
        for kind, text in rng.choices(known, k=MEMORIES)
    )
    for some in chunked(memories, 1000):
        instance.post("/memories", items=some)
    eventually(lambda: time.sleep(2) or not instance.get("/memories/map")["pending"], 900)


def drag_the_stars(page: Page, instance: Instance) -> list[float]:
    page.goto(f"{instance.url}/home/memory#stars")
    page.get_by_text("最要紧").wait_for(timeout=120_000)
    page.wait_for_timeout(1000)
    page.mouse.move(500, 450)
    page.mouse.down()
    page.evaluate(COUNT_FRAMES)
    page.mouse.move(900, 500, steps=120)
    return page.evaluate("gaps.slice(1)")


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        FakeModel() as model,
        FakeBridge() as bridge,
        sync_playwright() as playwright,
    ):
        instance = Instance(Path(folder) / "home")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.emulate_media(reduced_motion="reduce")
        try:
            instance.up()
            instance.post("/config", **aimed_at(model, bridge), memory={"autoIngest": False})
            page.goto(login.link(Env.read(instance.environ)))
            fill(instance)
            gaps = sorted(drag_the_stars(page, instance))
            median, slow = gaps[len(gaps) // 2], gaps[len(gaps) * 95 // 100]
            print(f"star map, frames while dragging: median {median:.1f} ms, p95 {slow:.1f} ms")
        finally:
            instance.kill()


if __name__ == "__main__":
    main()
