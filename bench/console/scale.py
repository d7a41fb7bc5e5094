"""Each page's time when empty, and with 10,000 memories and a year of diary.

    python -m bench.console.scale [VIEW…]

"server" replays the page's own requests one after another. "browser" runs from the navigation
to the last answer, with the modules already cached. Both are medians.
"""

import random
import shutil
import statistics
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
from fatfish.core.fish import Fish
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, WEB
from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel
from tests.support.net import eventually
from tests.support.settings import aimed_at

VIEWS = "chat today memory memory#stars memory#upkeep diary notebook promises care settings status"
MEMORIES, DAYS, LINES_A_DAY, ROUNDS = 10_000, 365, 40, 7
LAST_ANSWER = """Math.max(...performance.getEntriesByType("resource").map((r) => r.responseEnd))"""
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
    fish = Fish(env, store.connect(env.redis_url), nudge=lambda *_: None)
    for ago in range(DAYS, 0, -1):
        at = clock.now() - timedelta(ago)
        with fish.change() as change:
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


def measure(page: Page, instance: Instance, view: str) -> tuple[float, float]:
    asked, browser, server = set(), [], []

    def note(request) -> None:
        if request.resource_type in ("document", "fetch"):
            asked.add(request.url)

    page.on("request", note)
    for _ in range(3):
        page.goto("about:blank")
        page.goto(f"{instance.url}/home/{view}")
        page.wait_for_timeout(1500)
        browser.append(page.evaluate(LAST_ANSWER))
    page.remove_listener("request", note)
    page.goto("about:blank")
    for _ in range(ROUNDS):
        started = time.perf_counter()
        for url in asked:
            instance.http.get(url).raise_for_status()
        server.append((time.perf_counter() - started) * 1000)
    return statistics.median(server), statistics.median(browser)


def drag_the_stars(page: Page, instance: Instance) -> list[float]:
    page.goto(f"{instance.url}/home/memory#stars")
    page.get_by_text("10,000").wait_for()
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
        instance = Instance(Path(folder) / "home")
        try:
            instance.up()
            instance.post("/config", **aimed_at(model, bridge), memory={"autoIngest": False})
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.emulate_media(reduced_motion="reduce")
            page.goto(login.link(Env.read(instance.environ)))
            empty = {view: measure(page, instance, view) for view in views}
            fill(instance)
            print(f"{'ms':15}{'server: empty':>14}{'full':>7}{'browser: empty':>23}{'full':>7}")
            for view, before in empty.items():
                after = measure(page, instance, view)
                cells = (
                    f"{a:14.0f}{b:7.0f}{b / a:7.1f}x" for a, b in zip(before, after, strict=True)
                )
                print(f"{view:15}", *cells, flush=True)
            gaps = sorted(drag_the_stars(page, instance))
            median, slow = gaps[len(gaps) // 2], gaps[len(gaps) * 95 // 100]
            print(f"star map, frames while dragging: median {median:.1f} ms, p95 {slow:.1f} ms")
        finally:
            instance.kill()


if __name__ == "__main__":
    main(sys.argv[1:] or VIEWS.split())
