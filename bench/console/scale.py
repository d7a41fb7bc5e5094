"""Each page's time when empty, and with 10,000 memories and a year of diary.

    python -m bench.console.scale [VIEW…]

"server" replays the page's own requests one after another. "browser" runs from the navigation
to the last answer, with the modules already cached. Each is the best of its rounds.
"""

import random
import shutil
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from more_itertools import chunked
from playwright.sync_api import Page, sync_playwright

from bench.console.month import STORY, TURNS
from fatfish.core import clock, journal, login, store
from fatfish.core.env import Env
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, WEB
from fatfish.wiring import assemble
from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel
from tests.support.net import eventually
from tests.support.settings import aimed_at

VIEWS = "chat today memory memory#stars memory#upkeep diary notebook promises care settings status"
MEMORIES, DAYS, LINES_A_DAY, ROUNDS = 10_000, 365, 40, 15
ANSWERED = "performance.getEntries().filter((one) => one.responseEnd).map((one) => one.toJSON())"
COUNT_FRAMES = """() => {
    let last = performance.now();
    window.gaps = [];
    const frame = (now) => (gaps.push(now - last), (last = now), requestAnimationFrame(frame));
    requestAnimationFrame(frame);
}"""


def fill(instance: Instance) -> None:
    rng, env = random.Random(1), Env.read(instance.environ)
    known = [(kind, text) for kind, texts in STORY["known"].items() for text in texts]
    memories = (
        {"kind": kind, "text": f"{text}，{rng.choice(known)[1][1:]}", "importance": rng.random()}
        for kind, text in rng.choices(known, k=MEMORIES)
    )
    for some in chunked(memories, 1000):
        instance.post("/memories", items=some)
    app = assemble(env, store.connect(env.redis_url), nudge=lambda *_: None)
    for ago in range(DAYS, 0, -1):
        at = clock.now() - timedelta(ago)
        with app.change() as change:
            for turn in rng.choices(list(TURNS.values()), k=LINES_A_DAY // 2):
                said = Line.new(WEB, at=(at := at + timedelta(minutes=1)), text=turn[0])
                reply = Line.new(WEB, at=at + timedelta(seconds=2), role="assistant", text=turn[1])
                for line in (said, reply):
                    journal.append(change, OWNER, line.but(turn=said.id, preset="fish"))
    instance.post("/jobs/seal")

    def is_settled() -> bool:
        time.sleep(2)
        is_sealed = sum(day["sealed"] for day in instance.get("/diary", limit=400)["items"]) >= DAYS
        is_idle = not any(instance.get("/state")["queues"].values())
        return is_sealed and is_idle and not instance.get("/memories/map")["pending"]

    eventually(is_settled, 900)


def load(page: Page, instance: Instance, view: str) -> tuple[float, set[str]]:
    """Milliseconds to the page's last answer, and what it asked for."""
    page.goto("about:blank")
    page.goto(f"{instance.url}/home/{view}")
    page.wait_for_timeout(1500)
    entries = page.evaluate(ANSWERED)
    asked = {one["name"] for one in entries if one["initiatorType"] in ("navigation", "fetch")}
    return max(one["responseEnd"] for one in entries), asked


def replay(instance: Instance, asked: set[str]) -> float:
    started = time.perf_counter()
    for url in asked:
        instance.http.get(url).raise_for_status()
    return (time.perf_counter() - started) * 1000


def compare(page: Page, instances: list[Instance], view: str) -> str:
    """The two take turns, so that a busy machine slows both alike."""
    loads = [[load(page, one, view) for one in instances] for _ in range(2)]
    page.goto("about:blank")
    pairs = [(one, asked) for one, (_, asked) in zip(instances, loads[-1], strict=True)]
    server = [[replay(*pair) for pair in pairs] for _ in range(ROUNDS)]
    browser = [[took for took, _ in both] for both in loads]
    best = (map(min, zip(*rounds, strict=True)) for rounds in (server, browser))
    return "".join(f"{empty:15.0f}{full:7.0f}{full / empty:6.1f}x" for empty, full in best)


def drag_the_stars(page: Page, instance: Instance) -> list[float]:
    page.goto(f"{instance.url}/home/memory#stars")
    page.get_by_text("最要紧").wait_for(timeout=120_000)
    page.wait_for_timeout(1000)
    page.mouse.move(500, 450)
    page.mouse.down()
    page.evaluate(COUNT_FRAMES)
    page.mouse.move(900, 500, steps=120)
    return page.evaluate("gaps.slice(1)")


def main(views: list[str]) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        FakeModel() as model,
        FakeBridge() as bridge,
        sync_playwright() as playwright,
    ):
        instances = [Instance(Path(folder) / name) for name in ("empty", "full")]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.emulate_media(reduced_motion="reduce")
        try:
            for one in instances:
                one.up()
                one.post("/config", **aimed_at(model, bridge), memory={"autoIngest": False})
                page.goto(login.link(Env.read(one.environ)))
            fill(instances[1])
            print(f"{'ms':15}{'server: empty':>15}{'full':>7}{'browser: empty':>22}{'full':>7}")
            for view in views:
                print(f"{view:15}{compare(page, instances, view)}", flush=True)
            gaps = sorted(drag_the_stars(page, instances[1]))
            median, slow = gaps[len(gaps) // 2], gaps[len(gaps) * 95 // 100]
            print(f"star map, frames while dragging: median {median:.1f} ms, p95 {slow:.1f} ms")
        finally:
            for one in instances:
                one.kill()


if __name__ == "__main__":
    main(sys.argv[1:] or VIEWS.split())
