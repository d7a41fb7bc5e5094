"""What a person can do with a promise, from chat or from the console."""

from datetime import datetime, timedelta

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.channel import reason
from fatfish.core.errors import BadInput
from fatfish.core.line import OWNER_SPEAKER, Line, Mention
from fatfish.core.scope import WEB, Scope
from fatfish.core.store import Change
from fatfish.language import when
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
        raise BadInput(
            "scope: she cannot write to this person unasked", "scope", zh="她没法主动给这个人发消息"
        )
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
    turn: str = "",
    target: Mention | None = None,
) -> Promise:
    promise = Promise.new(
        scope,
        kind=kind,
        text=text,
        chat=line.chat,
        asker=asker_of(scope, line),
        asker_name=line.name,
        created_at=line.at.timestamp(),
        line_id=line.id,
        turn=turn,
    )
    if target:
        promise.target, promise.target_name = target.speaker, target.name
    if moment:
        promise.due_at, promise.rule = moment.at.timestamp(), _rule(scope, moment)
    store.save(app, change, promise)
    return promise


def new_time(app: App, promise: Promise, phrase: str, said_at: datetime) -> Moment:
    """An open promise keeps what the phrase leaves unsaid: its day, its hour or its repeat."""
    zone = app.settings.zone
    if promise.is_open and (due := promise.due):
        return when.revise(phrase, Moment(due, promise.repeat), said_at, zone, promise.text)
    return when.parse(phrase, said_at, zone, promise.text)


def edit(
    app: App, change: Change, promise: Promise, text: str | None, moment: Moment | None
) -> None:
    """A new time opens a closed promise again."""
    text = text or promise.text
    is_reworded = text != promise.text
    if moment or is_reworded:
        promise.words = promise.worded_as = ""
    if is_reworded:
        promise.text, promise.refused = text, False
    if moment is None:
        store.save(app, change, promise)
    else:
        promise.rule, promise.zone = _rule(promise.scope, moment), app.settings.timezone
        ring_again(app, change, promise, moment.at)


def snooze(app: App, change: Change, promise: Promise, delay: timedelta) -> None:
    """Again after `delay`, or put off by it if still to come. A repeat then goes on as before."""
    ring_again(app, change, promise, snoozed_from(promise, clock.now()) + delay)


def snoozed_from(promise: Promise, now: datetime) -> datetime:
    return max(promise.due, now) if promise.due and _is_to_come(promise) else now


def ring_again(app: App, change: Change, promise: Promise, at: datetime) -> None:
    withdraw(app, change, promise, reason("提醒改了时间", "rescheduled"))
    store.save(app, change, promise, state="pending", due_at=at.timestamp())


def finish(app: App, change: Change, promise: Promise) -> None:
    """Of a repeat, one turn is done: the one that has rung, or else today's that is to come."""
    repeat, due, zone = promise.repeat, promise.due, app.settings.zone
    if repeat and due and promise.state == "pending":
        now, fired = clock.now(), clock.from_stamp(promise.fired_at)
        today = now.astimezone(zone).date()
        # With pills at 8 and at 20, 吃过了 in the afternoon must not silence the evening.
        is_meant = fired.astimezone(zone).date() != today or due - now <= JUST_FIRED
        if _is_to_come(promise) and is_meant and due.astimezone(zone).date() == today:
            return skip(app, change, promise)
        is_snoozed = not (_is_to_come(promise) or repeat.falls_on(due, zone))
        if due := repeat.next_after(now, zone) if is_snoozed else due:
            return ring_again(app, change, promise, due)
    return _close_done(app, change, promise)


def skip(app: App, change: Change, promise: Promise) -> None:
    """Leave out the next turn. With no turn after it, the promise is done."""
    repeat, due = promise.repeat, promise.due
    if repeat and due and promise.is_open and (rest := repeat.after(due, app.settings.zone)):
        promise.rule = rest.dump()
        ring_again(app, change, promise, rest.start)
    else:
        _close_done(app, change, promise)


def cancel(app: App, change: Change, promise: Promise) -> None:
    withdraw(app, change, promise, reason("提醒取消了", "cancelled"))
    store.save(app, change, promise, state="cancelled")


def retry(app: App, change: Change, promise: Promise) -> None:
    """Fire the failed reminder afresh. It says that it is late."""
    if not promise.error:
        raise BadInput(
            "这条提醒没有发送失败，不用重试。",
            "id",
            en="this reminder did not fail, so there is nothing to retry",
        )
    missed = promise.fired_at if promise.rule else promise.due_at
    ring_again(app, change, promise, clock.from_stamp(missed))


def delete(app: App, change: Change, promise: Promise) -> None:
    withdraw(app, change, promise, post.DELETED)
    store.remove(change, promise)


def withdraw(app: App, change: Change, promise: Promise, why: str) -> None:
    """Take back the promise's last firing if it has not left. The caller saves the promise."""
    if promise.reply:
        post.withdraw(app, change, promise.reply, why)
    promise.reply, promise.error, promise.unmarked_due = "", "", 0


def _close_done(app: App, change: Change, promise: Promise) -> None:
    withdraw(app, change, promise, reason("已经做完了", "done already"))
    store.save(app, change, promise, state="done")


def _is_to_come(promise: Promise) -> bool:
    """Whether "it" means the turn to come, rather than the one that has rung."""
    wait = timedelta(seconds=promise.due_at - clock.now().timestamp())
    return promise.state == "pending" and not store.has_rung(promise, max(JUST_FIRED, wait))


def _rule(scope: Scope, moment: Moment) -> str:
    repeat, shortest = moment.repeat, SHORTEST_GUEST_REPEAT_MINUTES
    if repeat and repeat.shortest_gap < shortest * 60 and not scope.is_owner:
        raise BadInput(
            f"重复的提醒至少要隔 {shortest} 分钟。",
            "when",
            en=f"a reminder repeats at most every {shortest} minutes",
        )
    return repeat.dump() if repeat else ""
