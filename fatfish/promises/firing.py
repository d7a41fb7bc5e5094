"""The job of one promise: fire it when it is due, and follow the message until it has left.

Firing and queueing the message are one write, so a promise fires once however often the job runs.
"""

from datetime import datetime, timedelta

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.channel import Part, owner_chat, reason
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.scope import Chat
from fatfish.core.store import Change
from fatfish.core.text import label
from fatfish.outbox import post
from fatfish.outbox.rows import Row
from fatfish.promises import actions, sentences, store, wording
from fatfish.promises.store import Promise, PromiseState

LATE_AFTER = timedelta(seconds=10)
SHARE, SHARE_SECONDS = 3, 6


def attend(app: App, job: Job) -> datetime | None:
    """The job `delivery.remind`, whose key is a promise's id."""
    promise, now = Promise.load(app.db, job.key), clock.now()
    if promise is None:
        return None
    wake = promise.wakes_at
    if wake and wake <= now and promise.is_open and _has_had_their_share(app, promise, now):
        return now + timedelta(seconds=SHARE_SECONDS)
    with job.change() as change:
        if wake and wake <= now and not promise.is_open:
            store.remove(change, promise)
            return None
        if wake and wake <= now:
            _fire(app, change, promise, wake, now)
        elif promise.reply:
            _follow(app, change, promise, now)
    look = now + LATE_AFTER if promise.unmarked_due else None
    return min(filter(None, [promise.wakes_at, look]), default=None)


def _has_had_their_share(app: App, promise: Promise, now: datetime) -> bool:
    """One person's many reminders ring a few at a time, so that they keep nobody else's waiting."""
    if app.settings.is_owner(promise.asker):
        return False
    key = f"ff:pace:rung:{promise.asker}:{now.timestamp() // SHARE_SECONDS:.0f}"
    change = app.change()
    change.incr(key)
    change.expire(key, SHARE_SECONDS * 2)
    return bool(change.commit()[0] > SHARE)


def destination(app: App, promise: Promise) -> Chat:
    """The chat where it was asked. The owner's go only to a chat that is still theirs."""
    chat = promise.chat
    if not promise.scope.is_owner or app.channel(chat).is_owners(app.settings, chat):
        return chat
    return owner_chat(app)


def _fire(app: App, change: Change, promise: Promise, due: datetime, now: datetime) -> None:
    zone, chat = app.settings.zone, destination(app, promise)
    is_late = now - due >= LATE_AFTER
    text = wording.take(app, promise) + (sentences.apology(due, zone) if is_late else "")
    mention = promise.called.partition(":")[2] if chat.is_group else ""
    name = promise.target_name if promise.target else promise.asker_name
    named = f"@{label(name)} {text}" if mention else text
    kind = "notice" if promise.refused else "reminder"  # a notice stays out of her history
    line = Line.new(
        chat, role="assistant", kind=kind, text=named, preset=app.settings.persona.preset
    )
    # However long its channel is away, a repeat waits there as one message.
    actions.withdraw(app, change, promise, reason("下一次已经到点了", "the next one is due"))
    promise.reply = post.say(
        app,
        change,
        promise.scope,
        line,
        "reminder",
        parts=[Part(text)],
        mention=mention,
        notify=(store.FIRE, promise.id),
    )
    promise.fired_at, promise.unmarked_due = now.timestamp(), 0 if is_late else promise.due_at
    store.note_rung(change, promise)
    if (repeat := promise.repeat) and (following := repeat.next_after(now, zone)):
        promise.due_at, promise.zone = following.timestamp(), app.settings.timezone
        if repeat.days_off:
            to_come = tuple(day for day in repeat.days_off if day >= now.astimezone(zone).date())
            promise.rule = repeat.but(days_off=to_come).dump()
        year = sentences.year_without_calendar(promise, zone)
        if year and year != promise.warned_year:
            promise.warned_year, to = year, Line.new(chat, speaker=promise.called)
            post.notice(app, change, promise.scope, sentences.no_calendar(year), to)
        store.save(app, change, promise)
    else:
        store.save(app, change, promise, state="sending", rule="")


def _follow(app: App, change: Change, promise: Promise, now: datetime) -> None:
    """Bring the promise into line with its outbox row."""
    row = Row.load(app.db, f"{promise.reply}-000")
    if row is None:  # cleared away with the old rows
        store.save(app, change, promise, reply="", unmarked_due=0)
        return
    if row.state in ("queued", "failed") and _is_overdue(promise, now):
        change.require("HGET", row.key(), "state", equals=row.state)
        apology = sentences.apology(clock.from_stamp(promise.unmarked_due), app.settings.zone)
        row.patch(change, text=row.text + apology)
        promise.unmarked_due = 0
    elif row.state in ("queued", "sending") and not promise.error:
        return
    state: PromiseState
    if row.state in ("sent", "dropped"):
        promise.reply, promise.error, promise.unmarked_due = "", "", 0
        state = "sent" if row.state == "sent" else "cancelled"
    elif row.state == "failed" or (row.state == "unknown" and row.repeated):
        promise.error, state = row.error or row.state, "failed"
        if row.state == "unknown":
            promise.unmarked_due = 0
    else:
        promise.error, state = "", "sending"
    store.save(app, change, promise, state="pending" if promise.rule else state)


def _is_overdue(promise: Promise, now: datetime) -> bool:
    return bool(promise.unmarked_due) and now - clock.from_stamp(promise.unmarked_due) >= LATE_AFTER
