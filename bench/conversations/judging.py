"""Compares what came of a conversation with what had to."""

import re
from collections.abc import Iterator
from datetime import datetime

from bench.conversations.playing import Outcome
from bench.conversations.script import Check, Script, moment


def misses(script: Script, got: Outcome) -> Iterator[tuple[Check, str]]:
    rings = [f"{text} at {', '.join(map(_short, turns[:6]))}" for text, turns in got.reminders]
    if len(got.reminders) != len(script.reminders) or not all(
        any(re.search(deed, text) and _agree(wanted, turns) for text, turns in got.reminders)
        for deed, wanted in script.reminders.items()
    ):
        yield "reminders", f"wanted {script.reminders}, got {rings}"
    for words in script.knows:
        if not _holding(words, got.memories):
            yield "knows", f"no memory says {words}: {got.memories}"
    for words in script.never:
        if found := _holding(words, got.memories):
            yield "never", f"she remembers {found}"
    if len(got.wishes) != len(script.wishes) or not all(
        _holding(words, got.wishes) for words in script.wishes
    ):
        yield "wishes", f"wanted {script.wishes}, got {got.wishes}"
    if got.concern != script.concern:
        yield "concern", "she is concerned" if got.concern else "she is not concerned"

    last = [message for message in got.chat if message["role"] == "user"][-1]
    hers = [message for message in got.chat if message["role"] == "assistant"]
    answer = "\n".join(message["text"] for message in hers if message["turn"] == last["turn"])
    if not answer or not re.search(script.says, answer):
        yield "says", f"wanted {script.says or 'an answer'}, got {answer!r}"
    if script.unsaid and (found := _holding(script.unsaid, [message["text"] for message in hers])):
        yield "unsaid", f"she said {found}"
    later = got.chat[got.chat.index(last) :]
    openers = [message["text"] for message in later if message["kind"] == "proactive"]
    if script.first and not script.first[0] <= len(openers) <= script.first[1]:
        yield "first", f"she spoke first {len(openers)} times: {openers}"
    unasked = [message["text"] for message in later if message["kind"] != "chat"]
    if script.asks and not _holding(script.asks, unasked):
        yield "first", f"she never asked {script.asks}: {unasked}"


def _holding(words: str, texts: list[str]) -> list[str]:
    return [text for text in texts if re.search(words, text)]


def _agree(wanted: list[str], turns: list[datetime]) -> bool:
    shown = turns if len(wanted) == 1 else turns[: len(wanted)]
    return list(map(_short, shown)) == [_short(moment(one)) for one in wanted]


def _short(at: datetime) -> str:
    return f"{at:%m-%d %H:%M}"
