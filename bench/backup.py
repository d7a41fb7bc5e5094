"""What a backup and a restore of a big store cost, and whether every key comes back equal.

    uv run --group dev python -m bench.backup [--lines 100000] [--memories 10000] [--into redis://…]

`--into` names an empty Redis of any version to restore into. By default it is an embedded one.
"""

import argparse
import os
import random
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from more_itertools import chunked

from cli import embedded
from fatfish.core import format, journal, store
from fatfish.core.env import Env
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, WEB
from fatfish.memory import store as memories
from fatfish.memory.record import Memory
from fatfish.upkeep.backup import snapshot
from fatfish.wiring import assemble
from tests.support.instance import Instance


def fill(app, lines, facts):
    rng, letters = random.Random(1), [chr(code) for code in range(0x4E00, 0x5600)]

    def text():
        return "".join(rng.choices(letters, k=30))

    format.open_store(app)
    for some in chunked(range(lines), 200):
        with app.change() as change:
            for _ in some:
                journal.append(change, OWNER, Line.new(WEB, text=text(), speaker="owner"))
    for some in chunked(range(facts), 200):
        with app.change() as change:
            memories.add(change, [Memory.stated(OWNER, text()) for _ in some])


def contents(app):
    found = defaultdict(list)
    for entry in snapshot.take(app).entries():
        values = entry.values
        if entry.type in ("hash", "zset"):
            read = float if entry.type == "zset" else str
            values = zip(values[::2], map(read, values[1::2]), strict=True)
        found[entry.key, entry.type] += values
    return {
        key: values if kind == "list" else sorted(values)
        for (key, kind), values in found.items()
        if not key.startswith("ff:jobs:")
    }


def timed(instance, *arguments):
    _, status, used = os.wait4(instance.start(*arguments).pid, 0)
    assert status == 0, instance.log.read_text()
    print(f"{arguments[0]}: {used.ru_utime + used.ru_stime:.1f} s of CPU")


def reach(instance):
    env = Env.read(instance.environ)
    return assemble(env, store.connect(env.redis_url), lambda *_: None)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=100_000)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--into", default="")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        old, new = (
            Instance(folder / "old"),
            Instance(folder / "new", FATFISH_REDIS_URL=options.into),
        )
        source, target, file = reach(old), reach(new), folder / "backup.zip"
        with embedded.borrowed(source.env), embedded.borrowed(target.env):
            fill(source, options.lines, options.memories)
            before = source.db.info()
            timed(old, "backup", str(file))
            after = source.db.info()
            held = sum(after[n] - before[n] for n in ("used_cpu_user", "used_cpu_sys"))
            print(f"Redis: {before['used_memory_human']} of data, held for {held:.2f} s of CPU")
            print(f"       {after['used_memory_rss_human']} resident after the backup")
            print(f"file: {file.stat().st_size / 1e6:.1f} MB")
            timed(new, "restore", str(file))
            print(f"restored into {target.db.info()['redis_version']}")
            had = contents(source)
            print(f"{len(had)} keys, all equal: {had == contents(target)}")


if __name__ == "__main__":
    main()
