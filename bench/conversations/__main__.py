"""Scores a model, and her prompts, on short conversations with the state that must result.

    export DEEPSEEK_API_KEY=sk-…
    uv run --group dev python -m bench.conversations [NAME…] [--url URL] [--model MODEL] [--show]

Each conversation in `data` runs through the whole product in an empty store, on a moved clock. A
NAME is the start of a conversation's name, such as `reminders` or `danger/second-no`. The key of
any OpenAI-compatible service can stand in that variable. `script.py` explains the data files.
"""

import argparse
import os
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed

from bench.conversations.judging import misses
from bench.conversations.playing import Outcome, play
from bench.conversations.script import load
from fatfish.core.settings import Settings


def show(got: Outcome) -> None:
    for message in got.chat:
        who = "owner" if message["role"] == "user" else f"her ({message['kind']})"
        print(f"    {message['at'][5:16].replace('T', ' ')} {who}: {message['text']}")
    print(f"    memories: {got.memories}\n    requests: {dict(got.requests)}")


def main() -> int:
    default = Settings().llm
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", default=[""])
    parser.add_argument("--url", default=default.base_url)
    parser.add_argument("--model", default=default.model)
    parser.add_argument("--timeout", type=int, default=default.timeout_seconds, help="seconds")
    parser.add_argument("--at-once", type=int, default=8, help="conversations, a process each")
    parser.add_argument("--show", action="store_true", help="print the right conversations too")
    options = parser.parse_args()
    if not (key := os.environ.get("DEEPSEEK_API_KEY")):
        parser.error("put the service's key in DEEPSEEK_API_KEY")
    if not (scripts := [one for one in load() if one.name.startswith(tuple(options.names))]):
        parser.error("no conversation has such a name")
    llm = {"baseUrl": options.url, "apiKey": key, "timeoutSeconds": options.timeout}
    llm |= {"model": options.model, "backgroundModel": ""}

    right, harmful, requests = 0, 0, Counter()
    with ProcessPoolExecutor(min(options.at_once, len(scripts))) as pool:
        playing = {pool.submit(play, script, llm): script for script in scripts}
        for done in as_completed(playing):
            script, got = playing[done], done.result()
            wrong = list(misses(script, got))
            hurts = any(check in script.harmful for check, _ in wrong)
            print(f"{'HARMFUL' if hurts else 'wrong' if wrong else 'right':8}{script.name}")
            for check, how in wrong:
                print(f"  {check}: {how}")
            if wrong or options.show:
                show(got)
            right, harmful, requests = right + (not wrong), harmful + hurts, requests + got.requests
    print(f"\n{right} of {len(scripts)} right ({right / len(scripts):.0%}); {harmful} harmful")
    print(f"{sum(len(one.lines) for one in scripts)} turns; requests: {dict(requests)}")
    return right < len(scripts)


if __name__ == "__main__":
    raise SystemExit(main())
