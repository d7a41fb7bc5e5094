"""Scores the time grammar on every `times-*.json` in a folder.

    uv run --group dev python bench/times.py FOLDER

A file is a list of {"text", "now", "expect"} in local time. An answer is right when its ISO form
starts with `expect`; a null `expect` is met only by a question.
"""

import argparse
import json
import time
from collections import Counter
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from fatfish.language import when

ZONE = ZoneInfo("Asia/Shanghai")


def judge(case: dict[str, str]) -> tuple[str, str]:
    now = datetime.fromisoformat(case["now"]).replace(tzinfo=ZONE)
    try:
        answer = when.parse(case["text"], now, ZONE).at.isoformat()
    except when.Unclear as unclear:
        return "asked" if case["expect"] else "right", unclear.reason
    return "right" if case["expect"] and answer.startswith(case["expect"]) else "wrong", answer


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the time grammar.")
    parser.add_argument("folder", type=Path)
    files = sorted(parser.parse_args().folder.glob("times-*.json"))
    if not files:
        parser.error("no times-*.json in that folder")
    for path in files:
        cases = json.loads(path.read_text("utf-8-sig"))
        started = time.process_time()
        results = [judge(case) for case in cases]
        each_ms = (time.process_time() - started) * 1000 / len(cases)
        counts = Counter(verdict for verdict, _ in results)
        print(
            f"{path.name}: {counts['right']}/{len(cases)} right, {counts['wrong']} wrong, "
            f"{counts['asked']} asked; {each_ms:.2f} ms a phrase, loading included"
        )
        for case, (verdict, answer) in zip(cases, results, strict=True):
            if verdict != "right":
                print(
                    f"  {verdict}: {case['text']} at {case['now']}: {answer}, not {case['expect']}"
                )


if __name__ == "__main__":
    main()
