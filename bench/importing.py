"""`fatfish import` of a dsh-diary folder at two sizes, on real processes.

uv run --group dev python -m bench.importing [--lines 10000 100000]
"""

import argparse
import json
import random
import time
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from bench import small_talk
from fatfish.core import clock
from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel
from tests.support.settings import aimed_at

LINES_A_DAY, LINES_A_DIGEST = 250, 25


def write_diary(folder, lines):
    rng, today = random.Random(1), clock.now().replace(hour=0, minute=0, second=0, microsecond=0)
    folder.mkdir(parents=True)
    for back in range(1, lines // LINES_A_DAY + 1):
        day, rows, digests = today - timedelta(days=back + 1), [], []
        for number in range(LINES_A_DAY):
            at, text = day + timedelta(minutes=3 * number), small_talk.message(rng)
            role = ("user", "assistant")[number % 2]
            row = {"sessionId": f"s{back}", "ts": at.isoformat(), "role": role, "text": text}
            rows.append(json.dumps(row, ensure_ascii=False))
            if number % LINES_A_DIGEST == 0:
                start = at + timedelta(hours=8)
                span = f"{start:%H:%M}–{start + timedelta(minutes=72):%H:%M}"
                digests.append(f"## [{span}]\n{small_talk.digest(rng)}")
        (folder / f"{day:%Y%m%d}.jsonl").write_text("\n".join(rows), "utf-8")
        (folder / f"{day:%Y%m%d}.digest.md").write_text("\n".join(digests), "utf-8")


def measure(root, lines):
    write_diary(root / "diary/tmp", lines)
    instance = Instance(root / "home")
    with FakeModel() as model, FakeBridge() as bridge:
        try:
            launcher = psutil.Process(instance.up().pid)
            parts = [launcher, *launcher.children(recursive=True)]
            instance.post("/config", **aimed_at(model, bridge))

            def cpu():
                return sum(sum(part.cpu_times()[:2]) for part in parts)

            def imported():
                began, used = time.monotonic(), cpu()
                said = instance.run("import", str(root / "diary"), "--yes", check=True)
                return time.monotonic() - began, cpu() - used, said

            seconds, used, said = imported()
            assert f"Imported messages: {lines:,}" in said.stdout, said.stdout
            again, _, repeated = imported()
            assert "Nothing new" in repeated.stdout, repeated.stdout
            for job in ("seal", "extract"):
                instance.post(f"/jobs/{job}")
            time.sleep(3)
            memory = sum(part.memory_full_info().pss for part in parts) >> 20
        finally:
            instance.kill()
    print(
        f"{lines:>7,} lines: {seconds:.1f} s ({used:.1f} s of the service's CPU), "
        f"{said.stderr.count('%')} progress lines; again {again:.1f} s; "
        f"{memory} MiB with Redis; {len(model.requests)} model requests"
    )
    return seconds, used


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs=2, default=[10_000, 100_000])
    results = []
    for lines in parser.parse_args().lines:
        with TemporaryDirectory() as root:
            results.append(measure(Path(root), lines))
    (small, small_cpu), (large, large_cpu) = results
    print(f"ratio: {large / small:.1f}x in time, {large_cpu / small_cpu:.1f}x in CPU")


if __name__ == "__main__":
    main()
