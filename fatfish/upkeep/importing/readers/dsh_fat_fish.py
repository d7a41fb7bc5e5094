"""The older dsh-fat-fish plugin, known only by the names that its README mentions."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from fatfish.channels.dsh.presence import chat_of
from fatfish.channels.onebot.channel import OneBot
from fatfish.core import clock, config
from fatfish.core.line import OWNER_SPEAKER
from fatfish.core.scope import OWNER, WEB
from fatfish.core.settings import Settings
from fatfish.language import when
from fatfish.memory import comparing
from fatfish.promises.store import LONGEST_TEXT, Promise
from fatfish.upkeep.importing.items import NewSettings, Remembered, Said
from fatfish.upkeep.importing.labels import Fault, Unreadable
from fatfish.upkeep.importing.readers import foreign
from fatfish.upkeep.importing.readers.foreign import Role, Talk
from fatfish.upkeep.importing.reading import TEXT, Reading
from fatfish.upkeep.importing.rows import Row, folded

RENAMED = {
    "memory.baseHalfLifeDays": "memory.halfLifeDays.fact",
    "memory.emotionHalfLifeDays": "memory.halfLifeDays.emotion",
}
DUE = "dueAt", "due", "nextAt", "fireAt", "remindAt", "runAt", "when", "at", "time"
CLOSED = "done", "sent", "fired", "completed", "closed", "cancelled", "canceled", "deleted"
TOPIC_LASTS = timedelta(days=30)
_REPEATS = {
    "daily": "每天",
    "weekdays": "每个工作日",
    "workdays": "每个工作日",
    "weekly": "每周{weekday}",
    "monthly": "每月{at.day}号",
    "yearly": "每年{at.month}月{at.day}号",
}


def settings(reading: Reading) -> Iterator[NewSettings]:
    ours = {folded(name): name for name, _ in config.fields()}
    ours |= {folded(old): new for old, new in RENAMED.items()}

    def flat(row: Row, path: str) -> Iterator[tuple[str, Any]]:
        for key, value in row.items():
            if isinstance(value, Row) and folded(path + key) not in ours:
                yield from flat(value, f"{path}{key}.")
            elif value is not None:
                yield ours.get(folded(path + key), path + key), value

    yield NewSettings(dict(flat(reading.as_object(), "")))


def memories(reading: Reading) -> Iterator[Remembered]:
    return foreign.memories(reading, reading.rows_in(reading.document()))


def archive(reading: Reading) -> Iterator[Remembered]:
    return foreign.memories(reading, reading.records(), state="faded")


def chats(reading: Reading) -> Iterator[Said]:
    maker = Talk()

    def exchange(row: Row) -> Iterator[Said]:
        at, session = row.said_at(reading.settings.zone, "at"), row.text("session")[:100]
        scope = foreign.scope_of(row, reading.settings)
        if not (chat := chat_of(session) if scope.is_owner else OneBot().chat_of(scope)):
            raise Unreadable(Fault.WHOSE, "chat")
        words: dict[Role, str] = {"user": row.text("user"), "assistant": row.text("assistant")}
        if not any(words.values()):
            raise Unreadable(Fault.NO_TEXT)
        for role, text in words.items():
            if text:
                yield maker.said(chat, role, at, scope, text=text, session=session)

    return reading.each(reading.records(), exchange)


def tasks(reading: Reading) -> Iterator[Promise]:
    rows = reading.rows_in(reading.document())
    return reading.each(rows, lambda row: [_task(row, reading.settings)])


def _task(row: Row, settings: Settings) -> Promise:
    """Only what is still to come: an old reminder must not be sent the moment that it is here."""
    now, text = clock.now(), row.text(*TEXT)
    if not text or len(text) > LONGEST_TEXT:
        raise Unreadable(Fault.TOO_LONG if text else Fault.NO_TEXT)
    if row.word("state", "status") in CLOSED or row.flag("done") or row.flag("cancelled"):
        raise Unreadable(Fault.CLOSED)
    if not foreign.scope_of(row, settings).is_owner:
        raise Unreadable(Fault.WHOSE, "scope")
    is_followup = folded(row.word("kind", "type")) == "followup"
    made = row.moment(settings.zone, "createdAt") or now
    due, repeat = row.moment(settings.zone, *DUE), _repeat(row, settings)
    if repeat:
        due = due if due and due > now else repeat.next_after(now, settings.zone)
    if not (due or is_followup):
        raise Unreadable(Fault.BAD_TIME, DUE[0])
    if (due or made + TOPIC_LASTS) <= now:
        raise Unreadable(Fault.OVERDUE)
    timing = due and f"{due.astimezone(settings.zone):{'%H%M' if repeat else '%Y%m%d%H%M'}}"
    return Promise.new(
        OWNER,
        foreign.token_for(comparing.canonical(text), timing, repeat and repeat.spoken()),
        kind="followup" if is_followup else "reminder",
        text=text,
        chat=WEB,
        asker=OWNER_SPEAKER,
        created_at=min(made, now).timestamp(),
        due_at=due.timestamp() if due else 0,
        rule=repeat.model_dump_json(exclude_defaults=True) if repeat else "",
    )


def _repeat(row: Row, settings: Settings) -> when.Repeat | None:
    names = "repeat", "recurrence", "every", "cron"
    if not row.first(*names) or (word := row.word(*names)) in ("none", "once"):
        return None
    at = row.moment(settings.zone, *DUE)
    phrases = [word]
    if at:
        at = at.astimezone(settings.zone)
        named = _REPEATS.get(word, "").format(at=at, weekday=clock.WEEKDAYS[at.weekday()])
        period = "凌晨" if at.hour < 6 else "上午" if at.hour < 12 else ""
        phrases.insert(0, f"{named or word} {period}{at:%H:%M}")
    for phrase in phrases:
        try:
            if repeat := when.parse(phrase, clock.now(), settings.zone).repeat:
                return repeat
        except when.Unclear:
            continue
    raise Unreadable(Fault.BAD_VALUE, "repeat")
