"""Learning from the journal in the background. A cursor means no line is skipped or taken twice."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.erasure import orders_key
from fatfish.core.errors import TryAgain
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.memory import claims, consolidation, health, prompts, sources, store
from fatfish.memory.claims import Answer, Finding, Material
from fatfish.memory.learning import Lesson
from fatfish.memory.record import Memory
from fatfish.models import budget, chat
from fatfish.models.openai import Rejected
from fatfish.search.find import neighbours

EXTRACT = "background.extract"
QUIET, GAP, LONG_QUIET = timedelta(seconds=45), timedelta(seconds=60), timedelta(minutes=10)
AFTER_ERASING = timedelta(seconds=5)
WORTH_CHARS = 40
MOST_LINES, MOST_CHARS, MOST_KNOWN = 48, 5000, 24
MOST_TRIES = 3
_ABOUT_LIFE = (
    r"开心|高兴|难过|伤心|生气|焦虑|紧张|害怕|担心|委屈|郁闷|失眠|压力|[累烦慌哭]|喜欢|讨厌"
    r"|爱[吃喝看玩]|每[天周晚年]|习惯|经常|总是|一直|最近|这几天|这周|[今明昨后]天|打算|决定|搬|辞职"
    r"|面试|考试|加班|生病|医院|不对|记错|其实"
    r"|(?i:\b(?:i feel|i (?:like|love|hate)|usually|always|lately|recently|actually)\b)"
)


def owe(change: Change, scope: Scope) -> None:
    change.owe(EXTRACT, scope, clock.now() + QUIET)


def cursor(app: App, scope: Scope) -> int:
    """The journal position before which every line has been extracted."""
    return int(app.db.hget(_key(scope), "cursor") or 0)


def skip(change: Change, scope: Scope, position: int) -> None:
    change.hset(_key(scope), "cursor", position)


def due_at(lines: Sequence[Line], last_run: datetime, every_turns: int) -> datetime:
    """When these new lines of people are to be extracted, if no more come."""
    last, text = max(line.at for line in lines), "".join(line.text for line in lines)
    if len({line.turn or line.id for line in lines}) >= every_turns:
        return last_run + GAP
    is_worth_it = len(text) >= WORTH_CHARS or re.search(_ABOUT_LIFE, text)
    return max(last + (QUIET if is_worth_it else LONG_QUIET), last_run + GAP)


def extract_all(app: App, job: Job) -> None:
    """The job `background.extract-all`: do not wait for quiet, and retry what was given up on."""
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
    parked = app.db.lindex(_parked(scope), 0) if urgent else None
    start, stop = map(int, parked.split()) if parked else (int(state.get("cursor", 0)), 0)
    lines, end, is_full = _batch(app, scope, start, stop - start if parked else MOST_LINES)
    said = [line for line in lines if line.role == "user"]
    if said and not (urgent or is_full):
        last_run = clock.from_stamp(float(state.get("at", 0)))
        # A bridge's clock may be ahead of ours, and must not put this off for ever.
        if (
            now
            < (due := due_at(said, last_run, rules.auto_extract_every_turns))
            <= now + LONG_QUIET
        ):
            return due
    if said:
        budget.admit(app, scope, "extract")
    with job.change() as change:
        journal.require_revision(change, scope, revision)
        try:
            findings = _read(app, change, scope, lines)
        except chat.BadAnswer as error:
            if job.tries + 1 < MOST_TRIES:
                raise TryAgain(f"extraction: {error}") from None
            health.fail(change, scope, "extract")
            change.rpush(_parked(scope), f"{start} {end}")
            change.hincrby(_key(scope), "urgent", -urgent)
        else:
            learn(app, change, scope, findings)
            if not (parked or is_full):
                change.hincrby(_key(scope), "urgent", -urgent)
        if parked:
            change.lpop(_parked(scope))
        else:
            skip(change, scope, end)
        if said:
            change.hset(_key(scope), "at", now.timestamp())
            consolidation.count_extraction(change, scope)
    return now if parked or is_full else None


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


def _parked(scope: Scope) -> str:
    """Stretches of the journal for which the model gave no usable answer."""
    return store.key(scope, "extraction:parked")


def _batch(app: App, scope: Scope, start: int, most: int) -> tuple[list[Line], int, bool]:
    """The lines of one request, the position after them, and whether more may be waiting."""
    read, end = journal.read(app, scope, start, most)
    lines, room = list[Line](), MOST_CHARS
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
        lines.append(line)
    return lines, end, end - start >= MOST_LINES


def _read(app: App, change: Change, scope: Scope, lines: list[Line]) -> list[Finding]:
    """If the service rejects the request, halve it, so that one bad line costs only itself."""
    said = [line for line in lines if line.role == "user"]
    try:
        return ask(app, scope, lines, _known(app, scope, said)) if said else []
    except Rejected:
        if len(said) == 1:
            health.fail(change, scope, "extract-rejected")
            return []
    half = len(said) // 2
    return [one for part in (said[:half], said[half:]) for one in _read(app, change, scope, part)]


def _known(app: App, scope: Scope, said: list[Line]) -> list[Memory]:
    """What these lines might repeat or correct: the most alike, then the weightiest and latest."""
    alike = [
        one
        for line in said
        for one in neighbours(
            app, store.corpus(scope), claims.own_words(line), limit=3, include_faded=True
        )
    ]
    tokens = dict.fromkeys(one.id for one in sorted(alike, key=lambda one: -one.likeness))
    found = store.load(app, scope, list(tokens)[: MOST_KNOWN * 2 // 3])
    found += [*store.portrait(app, scope, 8), *store.ranked(app, scope, "active", MOST_KNOWN)]
    speakers = {line.speaker for line in said}
    theirs = {one.id: one for one in found if not scope.is_group or one.speaker in speakers}
    return list(theirs.values())[:MOST_KNOWN]
