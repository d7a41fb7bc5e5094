"""The one background pass over what was said: concern, missed wishes, feelings and her mood."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from fatfish.care import concern, findings, openers, presence, reactions, store, wishes
from fatfish.care.findings import Findings
from fatfish.care.state import NEVER
from fatfish.core import clock, danger, journal, parking
from fatfish.core.app import App
from fatfish.core.errors import BadInput
from fatfish.core.jobs import Job
from fatfish.core.line import CONVERSATION, Line
from fatfish.core.scope import OWNER, Scope
from fatfish.core.store import Change
from fatfish.core.text import clipped, indented
from fatfish.core.turn import Turn
from fatfish.models import chat
from fatfish.models.openai import Rejected
from fatfish.mood import store as moods

READ, READ_AGAIN = "background.mood", "background.mood-again"
LONGEST_WAIT = timedelta(hours=1)  # a short exchange waits, to share a request with the next
PAUSE, LINES_OF_A_TALK = timedelta(minutes=10), 6
IN_DANGER = timedelta(minutes=1)
HOLDS_HER_FOR = timedelta(minutes=5)
MOOD_STALE_AFTER = timedelta(hours=6)
MOST_WAITING, MOST_LINES, MOST_CHARS, HER_CHARS = 400, 40, 6000, 100
_HURRY = "hurry"  # waits among the lines' ids, as if it had come long enough ago


def _key(scope: Scope) -> str:
    return f"ff:mood:{scope}:unjudged"


def after_turn(app: App, change: Change, turn: Turn, reply: Line | None) -> None:
    # A line from an unknown source may be a stranger's, though it is in the owner's scope.
    if not all(line.verified for line in turn.lines):
        return
    is_grave = _is_grave([*turn.lines, reply] if reply else turn.lines)
    read = (presence.read_by_rule(line.content, line.at, app.settings) for line in turn.lines)
    if None not in read and not (is_grave or turn.may_mean_danger):
        return
    now, key = clock.now(), _key(turn.scope)
    lines = [*turn.lines, reply] if reply and reply.verified else turn.lines
    change.zadd(key, {line.id: now.timestamp() + n / 1e5 for n, line in enumerate(lines)})
    change.zremrangebyrank(key, 0, -MOST_WAITING - 1)
    change.owe(READ, turn.scope, now + PAUSE)
    if is_grave:
        _hurry(change, turn.scope, now + IN_DANGER)


def _is_grave(lines: Sequence[Line]) -> bool:
    """They used a listed word, or she saw cause to give the help line."""
    return any(
        danger.may_be_in(line.content) if line.role == "user" else concern.HOTLINE in line.text
        for line in lines
    )


def _hurry(change: Change, scope: Scope, due: datetime) -> None:
    change.zadd(_key(scope), {_HURRY: (due - LONGEST_WAIT).timestamp()}, lt=True)
    change.owe(READ, scope, due)


def holds_her_back(app: App, change: Change) -> bool:
    """She reads what the owner last said before she speaks first, unless that is taking long."""
    now, oldest = clock.now(), app.db.zrange(_key(OWNER), 0, 0, withscores=True)
    hurried = app.db.zscore(_key(OWNER), _HURRY)
    if not oldest or (hurried and now - clock.from_stamp(hurried) > LONGEST_WAIT + HOLDS_HER_FOR):
        return False
    _hurry(change, OWNER, now)
    return True


def _due(waiting: list[tuple[str, float]]) -> datetime:
    due = clock.from_stamp(waiting[0][1]) + LONGEST_WAIT
    if len(waiting) >= MOST_LINES:
        return clock.now()
    if len(waiting) >= LINES_OF_A_TALK:
        return min(due, clock.from_stamp(waiting[-1][1]) + PAUSE)
    return due


def read(app: App, job: Job) -> datetime | None:
    """The job's key is a scope."""
    scope = Scope(job.key)
    if not (waiting := app.db.zrange(_key(scope), 0, -1, withscores=True)):
        return None
    if (due := _due(waiting)) > clock.now():
        return due
    ids = [line_id for line_id, _ in waiting if line_id != _HURRY]
    ids, has_more = ids[:MOST_LINES], len(ids) > MOST_LINES
    with job.change() as change:
        try:
            _read(app, change, scope, ids)
        except parking.Stuck as stuck:  # the talk that follows must not wait behind it
            parking.park(app, change, READ_AGAIN, " ".join([scope, *ids]), stuck.cause)
        change.zrem(_key(scope), *ids, *([] if has_more else [_HURRY]))
        if scope.is_owner and len(waiting) > len(ids):  # she may be waiting to speak
            change.owe(openers.HEARTBEAT, "read")
    return clock.now()


def read_again(app: App, job: Job) -> None:
    """The job's key is a scope and the ids of the lines that could not be read."""
    scope, *ids = job.key.split()
    with job.change() as change:
        _read(app, change, Scope(scope), ids)


def _read(app: App, change: Change, scope: Scope, ids: list[str]) -> None:
    revision, lines = journal.revision(app, scope), journal.get(app, scope, ids)
    if not (theirs := _theirs(lines)):
        return
    before = _lead_up(app, scope, lines)
    try:
        found = ask(app, scope, lines, before)
    except Rejected as refusal:
        # A service's filter refuses just such talk, and that must not hide it.
        grave = [n for n, line in enumerate(theirs, 1) if danger.may_be_in(line.content)]
        if not grave or refusal.cause == "slow":
            raise
        found = Findings(concern=grave)
    journal.require_revision(change, scope, revision)
    _apply(app, change, scope, found, lines, before)


def _theirs(lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if line.role == "user"]


def _lead_up(app: App, scope: Scope, lines: list[Line]) -> list[Line]:
    """What the first line answers, such as her opener."""
    if scope.is_group:
        return []
    earlier = journal.between(app, scope, lines[0].at - reactions.ANSWERS_AN_OPENER, lines[0].at)
    return [line for line in earlier if line.kind in CONVERSATION and line.verified][-2:]


def ask(app: App, scope: Scope, lines: list[Line], before: Sequence[Line] = ()) -> Findings:
    settings, theirs = app.settings, _theirs(lines)
    share = min(600, MOST_CHARS // len(theirs))
    speakers = list(dict.fromkeys(line.speaker for line in theirs))

    def shown(line: Line) -> str:
        if line.role == "assistant":
            who = "你（主动）" if line.kind == "proactive" else "你"
            return f"{who}：{indented(clipped(line.content, HER_CHARS))}"
        who = f"群友{speakers.index(line.speaker) + 1}" if scope.is_group else "对方"
        number = f"[{theirs.index(line) + 1}] " if line in theirs else "（更早）"
        at = line.at.astimezone(settings.zone)
        return f"{number}{at:%H:%M} {who}：{indented(clipped(line.content, share))}"

    them = "你最在乎的人" if scope.is_owner else "几位群友" if scope.is_group else "普通朋友"
    heading = f"对方是{them}。对话始于{clock.spoken(lines[0].at, settings.zone)}。"
    if not scope.is_group:
        heading += f"已记下的要求：{wishes.summary(store.alone_with(app, scope), settings)}。"
    material = "\n".join([heading, *map(shown, [*before, *lines])])
    purpose = "concern" if _is_grave(lines) else "mood"  # a concern is read past the cap
    return chat.ask_json(
        app, scope, purpose, findings.instructions(scope, settings), material, Findings
    )


def _apply(
    app: App, change: Change, scope: Scope, found: Findings, lines: list[Line], before: list[Line]
) -> None:
    now = clock.now()
    theirs = [line.but(at=min(line.at, now)) for line in _theirs(lines)]
    said = dict(enumerate(theirs, 1))
    for line in found.concerning(theirs):
        concern.raise_for(app, change, scope, line)
    _grant_missed(app, change, scope, found, said)
    if scope.is_owner:
        with store.editing(app, change) as state:
            findings.note_day(found, said, state, app.settings)
            findings.note_feeling(found, said, state)
            if reacted := findings.reaction(found, said, state, app.settings):
                reading, line = reacted
                reactions.adapt(reading, line.at, state, app.settings)
                store.note(app, change, state, "reaction", reading=reading, line=line.id)
    if found.verdict and now - lines[-1].at < MOOD_STALE_AFTER:
        moods.move(app, change, scope, found.verdict, [line.id for line in (*before, *lines)])


def _grant_missed(
    app: App, change: Change, scope: Scope, found: Findings, said: dict[int, Line]
) -> None:
    missed = []
    for wish in sorted(found.wishes, key=lambda wish: wish.line):
        if line := said.get(wish.line):
            with store.editing_person(app, change, scope, line) as person:
                if line.at <= person.settled.get(wish.matter, NEVER):  # dealt with since
                    wishes.note(wish, line, person)
                else:
                    missed.append((wish, line))
    for wish, line in missed:
        try:
            wishes.grant(app, change, scope, line, wish)
        except BadInput:
            if scope.is_owner and not wish.undo:
                with store.editing(app, change) as state:
                    store.note(app, change, state, "unread", line=line.id)
