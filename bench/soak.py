"""Steady light load on `fatfish up`, watching for anything that grows.

    uv run --group dev python -m bench.soak [--minutes 30] [--rate 2]

It ends with what a turn costs Redis, and with what grew there over the second half.
"""

import argparse
import itertools
import time
from collections import Counter

import psutil

from bench.keys import census
from bench.load import staged, start_fatfish
from fatfish.core import store
from fatfish.core.env import Env
from fatfish.core.scope import OWNER
from tests.support.bridge import OWNER_QQ

PEOPLE = [OWNER_QQ, *range(40001, 40020)]
BOOKKEEPING = ("ff:jobs:", "ff:inbox:", "ff:outbox:queue:", "ff:outages", "_kombu")
QUEUES = ("chat", "delivery", "background", "clock")
SAMPLES = 10
TURNS_A_REMINDER = 41


def report(stage, db, minute, turns):
    root = psutil.Process(stage.instance.processes[0].pid)
    ours = [one for one in [root, *root.children(True)] if "-server" not in one.name()]
    # Not PSS, which moves when an unrelated process maps the same libraries.
    mib = " + ".join(f"{one.memory_info().rss / 2**20:.1f}" for one in ours)
    families = census(db)
    books = sum(
        family.entries
        for name, family in families.items()
        if name.startswith(BOOKKEEPING) or name in QUEUES
    )
    print(
        f"minute {minute:4.1f}  turns {turns:5}  RSS MiB {mib}  "
        f"threads {sum(one.num_threads() for one in ours)}  "
        f"files {sum(one.num_fds() for one in ours)}  bookkeeping entries {books}",
        flush=True,
    )
    return families


def redis_work(db):
    info = db.info()
    return Counter(
        {
            "round trips": info["total_reads_processed"],
            "commands, those in scripts too": info["total_commands_processed"],
            "bytes in and out": info["total_net_input_bytes"] + info["total_net_output_bytes"],
            "ms of CPU": 1000 * (info["used_cpu_sys"] + info["used_cpu_user"]),
        }
    )


def soak(stage, minutes, rate):
    db = store.connect(Env.read(stage.instance.environ).redis_url)
    began, turns, samples = time.monotonic(), itertools.count(1), []
    work = Counter()
    for sample in range(1, SAMPLES + 1):
        minute, work_before = minutes * sample / SAMPLES, redis_work(db)
        while time.monotonic() < began + minute * 60:
            turn = next(turns)
            person = PEOPLE[turn % len(PEOPLE)]
            stage.ask(person)
            if not turn % TURNS_A_REMINDER:
                scope = OWNER if person == OWNER_QQ else f"person:qq:{person}"
                stage.instance.post("/tasks", text="关火", when="30秒后", scope=scope)
            time.sleep(max(0, began + turn / rate - time.monotonic()))
        work += redis_work(db) - work_before
        samples.append((turn, report(stage, db, minute, turn)))
    print("Redis, a turn:", ", ".join(f"{total / turn:.1f} {name}" for name, total in work.items()))
    (halfway, before), (end, after) = samples[SAMPLES // 2 - 1], samples[-1]
    for name, family in sorted(after.items()):
        if family.entries > before[name].entries:
            print(
                f"{name:<36}{before[name].entries:7} → {family.entries:<7}"
                f"{(family.size - before[name].size) / (end - halfway):7.0f} bytes a turn"
                f"{', expires' if family.expires else ''}"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--rate", type=float, default=2, help="messages a second")
    parser.set_defaults(lean=False, socket=False)
    options = parser.parse_args()
    with staged(start_fatfish, options) as stage:
        soak(stage, options.minutes, options.rate)
        print(f"{stage.instance.log.read_text().count(' ERROR ')} errors in the log")


if __name__ == "__main__":
    main()
