"""Learning from the journal in the background. A cursor means no line is skipped or taken twice."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from more_itertools import divide

from fatfish.core import clock, journal, parking
from fatfish.core.app import App
from fatfish.core.erasure import orders_key
from fatfish.core.errors import TryAgain
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.settings import Settings
from fatfish.core.store import Change
from fatfish.memory import claims, consolidation, health, profile, prompts, skipped, sources, store
from fatfish.memory.claims import Answer, Finding, Material
from fatfish.memory.learning import Lesson
from fatfish.memory.record import Memory
from fatfish.models import budget, chat
from fatfish.models.openai import Rejected
from fatfish.search.find import neighbours

EXTRACT, AGAIN = "background.extract", "background.extract-again"
QUIET, GAP = timedelta(seconds=45), timedelta(seconds=60)
AFTER_ERASING = timedelta(seconds=5)
# A request is earned by so many turns, and a few can be saved up or owed.
TURNS_A_REQUEST, MOST_CREDIT = 8, 3.0
NIGHT = time(3)
CURT_LETTERS, CURT_WAIT = 3, timedelta(days=2)
MOST_LINES, MOST_CHARS = 48, 5000
# Runs are often hours apart, when the service's cache is cold, so they see less than she does.
KNOWN_CHARS, MOST_ALIKE, MOST_LATEST = 2000, 16, 8
MOST_TRIES = 3


def owe(change: Change, scope: Scope) -> None:
    change.owe(EXTRACT, scope, clock.now() + QUIET)


def cursor(app: App, scope: Scope) -> int:
    """The journal position before which every line has been extracted."""
    return int(app.db.hget(_key(scope), "cursor") or 0)


def skip(change: Change, scope: Scope, position: int) -> None:
    change.hset(_key(scope), "cursor", position)


def due_at(lines: Sequence[Line], credit: float, settings: Settings) -> datetime:
    """When these new lines of people are to be extracted, if no more come.

    Only counts decide. What is not worth a request now waits for company, or else for the night.
    """
    first, last = min(line.at for line in lines), max(line.at for line in lines)
    if all(sum(map(str.isalnum, line.text)) <= CURT_LETTERS for line in lines):
        return first + CURT_WAIT
    if _turns(lines) >= settings.memory.auto_extract_every_turns:
        return first
    if _credit_after(lines, credit) >= 0:
        return last + QUIET
    tonight = datetime.combine(first.astimezone(settings.zone).date(), NIGHT, settings.zone)
    return max(tonight + timedelta(days=tonight <= first), last + QUIET)


def extract_all(app: App, job: Job) -> None:
    """The job `background.extract-all`: do not wait for quiet, and retry what is parked."""
    parking.redo(app, [AGAIN])
    with job.change() as change:
        for scope in journal.scopes(app):
            change.hincrby(_key(scope), "urgent")
            change.owe(EXTRACT, scope)


def extract(app: App, job: Job) -> datetime | None:
    """The job `background.extract`: one batch of a scope's journal."""
    scope, rules, now = Scope(job.key), app.settings.memory, clock.now()
    state, revision = app.db.hgetall(_key(scope)), journal.revision(app, scope)
    # A count, so that a request made while this run waits for the model is not taken as served.
    urgent = int(state.get("urgent", 0))
    if not (app.settings.enabled and rules.enabled and (rules.auto_ingest or urgent)):
        return None
    if app.db.exists(orders_key(scope)):
        return now + AFTER_ERASING
    start = int(state.get("cursor", 0))
    if "parks" not in state:
        with job.change() as change:
            change.hset(_key(scope), "parks", 1)
            for stretch in skipped.take(app, change, scope, start) if start else ():
                parking.park(app, change, AGAIN, f"{scope} {stretch}", "skipped", timed=False)
    lines, end, is_full = _batch(app, scope, start, MOST_LINES)
    said = [line for line in lines.values() if line.role == "user"]
    credit = float(state.get("credit", MOST_CREDIT))
    # A bridge's clock may be ahead of ours, and must not put this off for ever.
    if said and not (urgent or is_full) and all(line.at <= now + QUIET for line in said):
        rested = clock.from_stamp(float(state.get("at", 0))) + GAP
        if now < (due := max(due_at(said, credit, app.settings), rested)):
            return due
    if said:
        budget.admit(app, scope, "extract")
    with job.change() as change:
        journal.require_revision(change, scope, revision)
        try:
            learn(app, change, scope, _read(app, change, scope, lines))
        except parking.Stuck as stuck:
            if isinstance(stuck, chat.BadAnswer) and job.tries + 1 < MOST_TRIES:
                raise TryAgain(f"extraction: {stuck}") from None
            _park(app, change, scope, start, end, stuck.cause)
        if not is_full:
            change.hincrby(_key(scope), "urgent", -urgent)
        skip(change, scope, end)
        if said:
            left = credit if urgent else _credit_after(said, credit)
            change.hset(_key(scope), mapping={"at": now.timestamp(), "credit": left})
            consolidation.note(change, scope, "extractions")
    return now if is_full else None


def extract_again(app: App, job: Job) -> datetime | None:
    """The job `background.extract-again`. Its key is a scope, and a stretch of its journal."""
    name, first, last = job.key.split()
    scope, start, stop = Scope(name), int(first), int(last)
    if not (app.settings.enabled and app.settings.memory.enabled):
        raise parking.Stuck("off")
    revision = journal.revision(app, scope)
    if app.db.exists(orders_key(scope)):
        return clock.now() + AFTER_ERASING
    lines, end, _ = _batch(app, scope, start, min(stop - start, MOST_LINES))
    with job.change() as change:
        journal.require_revision(change, scope, revision)
        try:
            learn(app, change, scope, _read(app, change, scope, lines))
        except parking.Stuck as stuck:
            if end >= stop:
                raise
            _park(app, change, scope, start, end, stuck.cause)
        if start < end < stop:
            change.owe(AGAIN, f"{scope} {end} {stop}")
    return None


def ask(app: App, scope: Scope, lines: Sequence[Line], known: Sequence[Memory]) -> list[Finding]:
    material = Material(scope, lines, known, app.settings.zone)
    answer = chat.ask_json(app, scope, "extract", prompts.EXTRACT, str(material), Answer)
    return sorted(material.findings(answer), key=lambda finding: finding.memory.valid_from)


def learn(app: App, change: Change, scope: Scope, findings: list[Finding]) -> None:
    lesson = Lesson(app, scope)
    for finding in findings:
        lesson.learn(finding.memory, repeats=finding.repeats, replaces=finding.replaces)
    lesson.save(change)


def _key(scope: Scope) -> str:
    return store.key(scope, "extraction")


def _park(app: App, change: Change, scope: Scope, start: int, end: int, cause: str) -> None:
    health.fail(change, scope, "extract-rejected" if cause == "rejected" else "extract")
    parking.park(app, change, AGAIN, f"{scope} {start} {end}", cause)


def _turns(lines: Sequence[Line]) -> int:
    return len({line.turn or line.id for line in lines})


def _credit_after(lines: Sequence[Line], credit: float) -> float:
    return max(-1, min(MOST_CREDIT, credit + _turns(lines) / TURNS_A_REQUEST) - 1)


def _batch(app: App, scope: Scope, start: int, most: int) -> tuple[dict[int, Line], int, bool]:
    """One request's lines by position, the position after them, and whether more may wait."""
    read, end = journal.read(app, scope, start, most)
    lines, room = dict[int, Line](), MOST_CHARS
    for position, line in read.items():
        if line.role == "user":
            # The owner may have classified its source since the line was heard.
            trust = (
                sources.classify(app.settings.memory, line.source, line.text) if line.source else ""
            )
            if trust == "plugin" or not (words := claims.own_words(line)):
                continue
            if (room := room - len(words)) < 0:
                return lines, position, True
            line = line.but(verified=line.verified or trust == "human")
        elif not line.verified:  # she retold someone else's words
            continue
        lines[position] = line
    return lines, end, end - start >= MOST_LINES


def _read(app: App, change: Change, scope: Scope, lines: dict[int, Line]) -> list[Finding]:
    """If the service rejects the request, halve it, so that one bad line parks only itself."""
    said = {position: line for position, line in lines.items() if line.role == "user"}
    if not said:
        return []
    known = _known(app, scope, list(said.values()))
    try:
        return ask(app, scope, list(lines.values()), known)
    except Rejected as rejected:
        if rejected.cause == "slow" or (len(lines) == 1 and not known):
            raise
    if len(said) == 1:  # the fault may lie in her answer, or in a memory
        return ask(app, scope, list(said.values()), [])
    findings = []
    for half in map(dict, divide(2, said.items())):
        try:
            findings += _read(app, change, scope, half)
        except Rejected as rejected:
            _park(app, change, scope, min(half), max(half) + 1, rejected.cause)
    return findings


def _known(app: App, scope: Scope, said: list[Line]) -> list[Memory]:
    """What these lines might repeat or correct: the weightiest, the most alike and the latest."""
    alike = [
        one
        for line in said
        for one in neighbours(
            app, store.corpus(scope), claims.own_words(line), limit=3, include_faded=True
        )
    ]
    tokens = dict.fromkeys(one.id for one in sorted(alike, key=lambda one: -one.likeness))
    room = min(KNOWN_CHARS, profile.room(app.settings))
    found = [memory for memory, _ in profile.in_view(app, scope, room)]
    found += store.load(app, scope, list(tokens)[:MOST_ALIKE])
    found += store.ranked(app, scope, "active", MOST_LATEST)
    speakers = {line.speaker for line in said}
    theirs = {one.id: one for one in found if not scope.is_group or one.speaker in speakers}
    return list(theirs.values())
