"""What a person can do with a promise, from chat or from the console."""

from datetime import timedelta

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.erasure import Erasure
from fatfish.core.errors import BadInput
from fatfish.core.line import OWNER_SPEAKER, Line
from fatfish.core.scope import WEB, Scope
from fatfish.core.store import Change
from fatfish.language.when import Moment
from fatfish.outbox import post
from fatfish.promises import store
from fatfish.promises.store import Promise, PromiseKind

# Other people must not be able to make her flood a chat.
SHORTEST_GUEST_REPEAT_MINUTES = 10
LONGEST_SNOOZE_MINUTES = 30 * 24 * 60
JUST_FIRED = timedelta(hours=1)


def asker_of(scope: Scope, line: Line) -> str:
    return OWNER_SPEAKER if scope.is_owner else line.speaker


def on_behalf_of(app: App, scope: Scope) -> Line:
    """Stands for the request when a promise is made in the console."""
    if scope.is_owner:
        return Line.new(WEB)
    if not (
        chat := next(filter(None, (one.chat_of(scope) for one in app.channels.values())), None)
    ):
        raise BadInput("scope: she cannot write to this person unasked", "scope")
    speaker = OWNER_SPEAKER if scope.is_group else scope.removeprefix("person:")
    return Line.new(chat, speaker=speaker)


def create(
    app: App,
    change: Change,
    scope: Scope,
    line: Line,
    text: str,
    moment: Moment | None,
    *,
    kind: PromiseKind = "reminder",
    token: str = "",
    turn: str = "",
) -> Promise:
    promise = Promise.new(
        scope,
        token,
        kind=kind,
        text=text,
        chat=line.chat,
        asker=asker_of(scope, line),
        asker_name=line.name,
        created_at=line.at.timestamp(),
        line_id=line.id,
        turn=turn,
    )
    if moment:
        promise.due_at, promise.rule = moment.at.timestamp(), _rule(scope, moment)
    store.save(app, change, promise)
    return promise


def edit(
    app: App, change: Change, promise: Promise, text: str | None, moment: Moment | None
) -> None:
    """A new time opens a closed task again."""
    promise.text = text or promise.text
    if moment is None:
        store.save(app, change, promise)
    else:
        promise.rule = _rule(promise.scope, moment)
        _reschedule(app, change, promise, moment.at.timestamp())


def snooze(app: App, change: Change, promise: Promise, delay: timedelta) -> None:
    """Again after `delay`, or put off by it if still to come. A repeat then goes on as before."""
    now = clock.now().timestamp()
    is_to_come = promise.state == "pending" and now - promise.fired_at > JUST_FIRED.total_seconds()
    start = max(promise.due_at, now) if is_to_come else now
    _reschedule(app, change, promise, start + delay.total_seconds())


def finish(app: App, change: Change, promise: Promise) -> None:
    """Of a repeat, only today's turn is done: if it has not fired yet today, it is skipped."""
    repeat, due, zone = promise.repeat, promise.due, app.settings.zone
    if repeat and due and promise.state == "pending":
        today = clock.now().astimezone(zone).date()
        fired = clock.from_stamp(promise.fired_at).astimezone(zone).date()
        if fired != today == due.astimezone(zone).date():
            due = repeat.next_after(due, zone)
        if due:
            _reschedule(app, change, promise, due.timestamp())
            return
    withdraw(app, change, promise, "done already")
    store.save(app, change, promise, state="done")


def cancel(app: App, change: Change, promise: Promise) -> None:
    withdraw(app, change, promise, "cancelled")
    store.save(app, change, promise, state="cancelled")


def retry(app: App, change: Change, promise: Promise) -> None:
    """Fire the failed reminder afresh. It says that it is late."""
    if not promise.error:
        raise BadInput("这条提醒没有发送失败，不用重试。", "id")
    _reschedule(app, change, promise, promise.fired_at if promise.rule else promise.due_at)


def delete(app: App, change: Change, promise: Promise) -> None:
    withdraw(app, change, promise, "deleted")
    store.remove(change, promise)


def forget(app: App, erasure: Erasure) -> None:
    with app.change() as change:
        for promise in store.listed(app, erasure.scope, "all"):
            if erasure.touches(promise.text, [promise.line_id, promise.turn]):
                delete(app, change, promise)


def withdraw(app: App, change: Change, promise: Promise, reason: str) -> None:
    """Take back the promise's last firing if it has not left. The caller saves the promise."""
    if promise.reply:
        post.withdraw(app, change, promise.reply, reason)
    promise.reply, promise.error, promise.unmarked_due = "", "", 0


def check_pace(scope: Scope, moment: Moment) -> None:
    repeat, shortest = moment.repeat, SHORTEST_GUEST_REPEAT_MINUTES
    if repeat and repeat.unit == "second" and repeat.step < shortest * 60 and not scope.is_owner:
        raise BadInput(f"重复的提醒至少要隔 {shortest} 分钟。", "when")


def _rule(scope: Scope, moment: Moment) -> str:
    check_pace(scope, moment)
    return moment.repeat.model_dump_json(exclude_defaults=True) if moment.repeat else ""


def _reschedule(app: App, change: Change, promise: Promise, due_at: float) -> None:
    withdraw(app, change, promise, "rescheduled")
    store.save(app, change, promise, state="pending", due_at=due_at)
