"""The lines that a plan needs: by id, by their words, her replies, and her copies."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime, timedelta

from more_itertools import map_reduce, unique_everseen

from fatfish.conversation import aside
from fatfish.core import clock, inbox, journal
from fatfish.core.app import App
from fatfish.core.erasure import Item
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.text import folded
from fatfish.diary import transcript
from fatfish.forgetting.plan import EVER, OPEN_FOR
from fatfish.forgetting.words import Words, gist, recites, stands_alone

ANSWERED_WITHIN = timedelta(minutes=10), timedelta(days=7)
"""Nearly always the first. The second is for a message that waited through an outage."""
FIXED_WORDS = "command", "notice", "reminder"
"""In these kinds of line, code has put a stored text as it is."""


def turn_of(line: Line) -> str:
    return line.turn or line.id


def items(app: App, scope: Scope, lines: Iterable[Line]) -> list[Item]:
    """In a group, her line belongs to the person whom she answered."""
    settings, every = app.settings, list(unique_everseen(lines, key=lambda line: line.id))
    turns = {line.turn for line in every if line.role == "assistant" and scope.is_group}
    asked_by = {line.id: line.speaker for line in journal.get(app, scope, turns - {""})}
    return [
        Item(
            "line" if line.role == "user" else "reply",
            line.id,
            line.content,
            line.at,
            speaker=line.speaker or asked_by.get(line.turn, ""),
            detail=transcript.who(line, settings) if scope.is_group or not line.verified else "",
            pictures=tuple(one.media for one in line.extras if one.media and one.kind != "quote"),
            is_retold=line.is_retold,
        )
        for line in every
    ]


def unanswered(app: App, scope: Scope, since: datetime = EVER) -> list[Line]:
    """They wait for a turn or were set aside, so they are not in the journal."""
    held = (item for turn in aside.of(app, scope) for item in turn.items)
    every = (*inbox.waiting(app, scope), *held)
    return [item.line for item in every if not item.is_thought and item.arrived >= since]


def get(app: App, scope: Scope, ids: Collection[str]) -> list[Line]:
    waiting = [line for line in unanswered(app, scope) if line.id in ids]
    return sorted([*waiting, *journal.get(app, scope, ids)], key=lambda line: line.at)


def of_turns(app: App, scope: Scope, turns: Collection[str]) -> list[Line]:
    """All that was said in these recent turns."""
    firsts = (line.at for line in journal.get(app, scope, turns))
    recent = journal.between(app, scope, min([clock.now() - 2 * OPEN_FOR, *firsts]))
    return [line for line in recent if line.turn in turns]


def between(app: App, scope: Scope, start: datetime, end: datetime) -> list[Line]:
    waiting = [line for line in unanswered(app, scope) if start <= line.at < end]
    return [*journal.between(app, scope, start, end), *waiting]


def mentioning(app: App, scope: Scope, words: Words) -> list[Line]:
    """Newest first."""
    found = (*unanswered(app, scope), *journal.containing(app, scope, *words.all))
    return [line for line in found if words.count(line.content)]


def since_with(app: App, scope: Scope, since: datetime, texts: Iterable[str]) -> list[Line]:
    """At least those lines since then that hold one of the texts."""
    if clock.now() - since < ANSWERED_WITHIN[-1]:
        return list(journal.between(app, scope, since))
    return [line for line in journal.containing(app, scope, *map(gist, texts)) if line.at >= since]


def replies(app: App, scope: Scope, lines: Iterable[Line]) -> dict[str, list[Line]]:
    """By turn."""
    asked = {line.turn: line.at for line in lines if line.role == "user" and line.turn}
    found: dict[str, list[Line]] = {}
    for within in ANSWERED_WITHIN:
        waiting = {turn: at for turn, at in asked.items() if turn not in found}
        read = _after_each(app, scope, waiting.values(), within)
        hers = (line for line in read if line.role == "assistant" and line.turn in waiting)
        found |= map_reduce(hers, lambda line: line.turn)
    return found


def bursts(app: App, scope: Scope, lines: Iterable[Line]) -> list[list[Line]]:
    """For each message, all that its speaker said in the same turn."""
    asked = {(one.turn, one.speaker): one.at for one in lines if one.role == "user" and one.turn}
    near = _after_each(app, scope, asked.values(), ANSWERED_WITHIN[0])
    theirs = (one for one in near if one.role == "user" and (one.turn, one.speaker) in asked)
    return list(map_reduce(theirs, lambda line: (line.turn, line.speaker)).values())


def copies(texts: Iterable[str], among: Iterable[Line], rivals: Iterable[str] = ()) -> list[Line]:
    """Her lines that repeat one of the texts, and can have had it from nowhere else.

    `rivals` are other stored sentences. She may also be repeating the message that she answers.
    """
    found, said, others = [], list(among), list(map(gist, rivals))
    for text in texts:
        core = gist(text)
        holding = [line for line in said if core and core in folded(line.content)]
        told = {turn_of(one) for one in holding if one.role == "user" and one.kind != "command"}
        longer = [other for other in others if core in other]
        for line in (one for one in holding if one.role == "assistant" and one.turn not in told):
            is_listed = line.kind in FIXED_WORDS and stands_alone(line.text, text)
            is_rivals = any(other in folded(line.content) for other in longer)
            if not is_rivals and (recites(line.content, text) or is_listed):
                found.append(line)
    return found


def _after_each(
    app: App, scope: Scope, times: Iterable[datetime], within: timedelta
) -> Iterator[Line]:
    read_to = None
    for at in sorted(times):
        # A platform's clock may be ahead of ours.
        start = at - ANSWERED_WITHIN[0]
        yield from journal.between(app, scope, max(start, read_to or start), at + within)
        read_to = at + within
