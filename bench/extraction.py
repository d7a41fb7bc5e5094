"""Scores a model's extraction on the model-labelled conversations in `data/extraction.json`.

    DEEPSEEK_API_KEY=… uv run --group dev python bench/extraction.py [--base-url URL] [--model NAME]
    uv run --group dev python bench/extraction.py --labels

The key goes to whichever service is named. With `--labels` no model is asked: the labels stand in
for its answers, which shows how many good answers our own checks would turn away.

A case has `lines` (hers start with 她：), maybe `known` memories, and the `items` of a good answer.
An item is found when one stored memory holds every word of its `must`.
"""

import argparse
import json
import os
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

import fakeredis

from fatfish.core import config
from fatfish.core.app import App
from fatfish.core.env import Env
from fatfish.core.jobs import Waiting
from fatfish.core.line import Line
from fatfish.core.scope import WEB, Scope
from fatfish.memory import extraction, store
from fatfish.memory.claims import Answer, Material
from fatfish.memory.record import Memory
from fatfish.models.chat import BadAnswer
from fatfish.models.openai import Rejected
from fatfish.wiring import assemble

CASES = Path(__file__).with_name("data") / "extraction.json"
SAID_AT = datetime.fromisoformat("2026-03-10T14:00+08:00")
HERS = "她："


def score(app: App, scope: Scope, case: dict, use_labels: bool) -> Counter[str]:
    lines = [
        Line.new(
            WEB,
            at=SAID_AT + timedelta(seconds=number),
            role="assistant" if text.startswith(HERS) else "user",
            text=text.removeprefix(HERS),
        )
        for number, text in enumerate(case["lines"])
    ]
    earlier = SAID_AT - timedelta(days=30)
    known = [Memory.stated(scope, text, at=earlier) for text in case.get("known", ())]
    with app.change() as change:
        store.add(change, known)
    if use_labels:
        material = Material(scope, lines, known, app.settings.zone)
        findings = list(material.findings(Answer(items=case["items"])))
    else:
        findings = extraction.ask(app, scope, lines, known)
    with app.change() as change:
        extraction.learn(app, change, scope, findings)
    return compare(case, [memory.text for memory in store.every(app, scope, "active")])


def compare(case: dict, stored: list[str]) -> Counter[str]:
    known, items = case.get("known", []), case["items"]
    new = [text for text in stored if text not in known]
    outdated = {known[int(item["replaces"][1:]) - 1] for item in items if "replaces" in item}

    def holds(text: str, item: dict) -> bool:
        return all(word in text for word in item["must"])

    faults = {
        "missed": [item["text"] for item in items if not any(holds(text, item) for text in new)],
        "unwanted": [text for text in new if not any(holds(text, item) for item in items)],
        "stale": [text for text in outdated if text in stored],
        "lost": [text for text in known if text not in outdated and text not in stored],
    }
    for fault, texts in faults.items():
        for text in texts:
            print(f"  {fault}: {text}  ({case['lines'][-1]})")
    counts = {fault: len(texts) for fault, texts in faults.items()}
    return Counter(facts=len(items), stored=len(new), corrections=len(outdated), **counts)


def main() -> None:
    parser = argparse.ArgumentParser(description="Score extraction.")
    parser.add_argument("--base-url", help="an OpenAI-compatible service; DeepSeek by default")
    parser.add_argument("--model")
    parser.add_argument("--labels", action="store_true", help="use the labels as the answers")
    given = parser.parse_args()
    key = os.environ.get("DEEPSEEK_API_KEY", "").strip()
    if not (key or given.base_url or given.labels):
        parser.error("set DEEPSEEK_API_KEY, or give --base-url or --labels")
    app = assemble(Env.read({}), fakeredis.FakeRedis(decode_responses=True), lambda *nudge: None)
    llm = {"apiKey": key, "baseUrl": given.base_url, "model": given.model}
    llm = {name: value for name, value in llm.items() if value}
    config.update(app, {"llm": llm, "embeddings": {"enabled": False}})
    total = Counter[str]()
    for number, case in enumerate(json.loads(CASES.read_text("utf-8")), 1):
        try:
            total += score(app, Scope(f"person:qq:{number}"), case, given.labels)
        except (BadAnswer, Rejected):
            total += compare(case, case.get("known", [])) + Counter(unusable=1)
        except Waiting:
            raise SystemExit("The model does not answer; the line above says why.") from None
    print(
        f"found {total['facts'] - total['missed']}/{total['facts']} facts; "
        f"{total['unwanted']} unwanted of {total['stored']} stored; "
        f"{total['corrections'] - total['stale']}/{total['corrections']} corrections; "
        f"{total['lost']} good memories lost; {total['unusable']} unusable answers"
    )


if __name__ == "__main__":
    main()
