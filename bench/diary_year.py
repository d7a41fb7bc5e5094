"""A turn with a year of journal against a turn with a day of it, on real processes.

uv run --group dev python -m bench.diary_year [--messages 100000] [--turns 150]
"""

import argparse
import random
import statistics
import threading
import time
from collections import Counter
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from more_itertools import chunked

from bench import small_talk
from fatfish.channels.onebot.chats import qq_chat
from fatfish.core import clock, journal, store
from fatfish.core.env import Env
from fatfish.core.ids import new_id
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.diary import days, digests, following, keys
from fatfish.wiring import assemble
from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel, calls
from tests.support.net import eventually
from tests.support.settings import aimed_at

DAY_USER, YEAR_USER = 30001, 30365
NEEDLE = "在景德镇烧的那只青花瓷杯子放在书架第三层"


class TimingBridge(FakeBridge):
    def __init__(self):
        super().__init__()
        self.replied = threading.Event()

    def act(self, action, *more):
        if action == "send_private_msg":
            self.replied.set()
        return super().act(action, *more)


def fill(app, user, day_count, a_day, rng):
    """Days of talk with their digests and notes, as they would stand after sealing."""
    scope, chat = Scope(f"person:qq:{user}"), qq_chat(str(user))
    for back in range(day_count, 0, -1):
        date = keys.today(app) - timedelta(days=back)
        morning = clock.day_bounds(date, app.settings.zone)[0] + timedelta(hours=6)
        lines = [
            Line.new(chat, at=morning + timedelta(hours=6) * n / a_day, preset="fish").but(
                role="assistant" if n % 2 else "user",
                text=small_talk.reply(rng) if n % 2 else small_talk.message(rng),
            )
            for n in range(a_day)
        ]
        if back == 304:
            lines[0] = lines[0].but(text=NEEDLE)
        with app.change() as change:
            for line in lines:
                journal.append(change, scope, line)
            for some in chunked(lines, 5):
                times = {"start": some[0].at, "end": some[-1].at, "made": some[-1].at}
                ids, text = tuple(line.id for line in some), small_talk.digest(rng)
                digest = digests.Digest(id=new_id(), chat=chat, text=text, line_ids=ids, **times)
                digests.put(change, scope, digest)
            span = {"start": lines[0].at, "end": lines[-1].at, "messages": a_day}
            days.put(change, scope, days.Day(date=date, keywords=("排骨", "开会"), **span))
    return scope


def turn(instance, bridge, user, text):
    bridge.replied.clear()
    began = time.perf_counter()
    instance.emit(bridge.event(text, user))
    assert bridge.replied.wait(120)
    return 1000 * (time.perf_counter() - began)


def measure(instance, model, bridge, messages, turns):
    env, rng = Env.read(instance.environ), random.Random(1)
    app = assemble(env, store.connect(env.redis_url), nudge=lambda kind, key, delay: None)
    app.refresh()
    fill(app, DAY_USER, 1, messages // 365 + 1, rng)
    year = fill(app, YEAR_USER, 365, messages // 365 + 1, rng)
    instance.post("/jobs/seal")
    eventually(lambda: following.cursor(app, year) >= messages, 900)
    eventually(lambda: not app.db.exists(*(keys.key(year, p) for p in ("open", "tail"))), 900)
    print(f"Redis holds {app.db.info('memory')['used_memory'] / 2**20:.0f} MiB")

    for attempt in ("first", "second"):
        model.answers.append(calls("diary", query="青花瓷杯子"))
        before = cpu_ms(instance)
        took = turn(instance, bridge, YEAR_USER, "帮我翻翻")
        found = NEEDLE in model.chats[-1]["messages"][-1]["content"]
        spent = cpu_ms(instance) - before
        print(f"`diary`, {attempt} use: {took:.0f} ms, CPU {spent:.0f} ms, line found: {found}")

    times, cpu = {DAY_USER: [], YEAR_USER: []}, Counter()
    for texts in chunked((small_talk.message(rng) for _ in range(turns)), 15):
        for user, taken in times.items():
            before = cpu_ms(instance)
            for text in texts:
                model.answers.append(small_talk.reply(rng))
                taken.append(turn(instance, bridge, user, text))
            cpu[user] += (cpu_ms(instance) - before) / turns
    medians = map(statistics.median, times.values())
    for name, (short, long) in {"median turn": medians, "CPU a turn": cpu.values()}.items():
        print(f"{name}: a day {short:.1f} ms, a year {long:.1f} ms, ratio {long / short:.2f}")


def cpu_ms(instance):
    launcher = psutil.Process(instance.processes[0].pid)
    return 1000 * sum(sum(one.cpu_times()[:2]) for one in launcher.children(recursive=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--turns", type=int, default=150)
    options = parser.parse_args()
    with TemporaryDirectory() as folder, FakeModel() as model, TimingBridge() as bridge:
        instance = Instance(Path(folder) / "home")
        try:
            instance.up()
            instance.post("/config", **aimed_at(model, bridge))
            measure(instance, model, bridge, options.messages, options.turns)
        finally:
            instance.kill()


if __name__ == "__main__":
    main()
