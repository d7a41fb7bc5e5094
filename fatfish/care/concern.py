"""Someone who may be at risk: what her prompts say of it, and what she says with no model."""

from datetime import datetime, timedelta

from fatfish.care import store
from fatfish.care.state import Person
from fatfish.core import clock, danger, inbox, journal
from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Scope
from fatfish.core.store import Change
from fatfish.core.text import clipped
from fatfish.core.turn import Turn
from fatfish.outbox import post
from fatfish.promises import plain_requests

LASTS = timedelta(days=5)
CHECK_IN_WITHIN = timedelta(hours=12)
SAME_BREATH = timedelta(minutes=30)
MOST_LINES = 100
HELP_AGAIN_AFTER = timedelta(minutes=10)
WAITS, EXCUSE_AGAIN_SECONDS = timedelta(minutes=3), 6 * 3600  # a short outage passes unremarked

HOTLINE = "12356"
HELP_LINES = f"心理援助热线 {HOTLINE}，急救 120，报警 110（中国大陆）"
WITHOUT_MODEL = (
    "我现在出了点故障，没法好好回你，但这句话我看到了，很在意你。"
    "如果你正难受得撑不住，或者有危险，请别一个人扛：马上找身边信得过的人，"
    f"或者打电话：{HELP_LINES}。"
)
EXCUSE = (
    "我这会儿没法好好回消息，不是不理你。"
    f"要是有急事，或者心里很难受，别等我：找身边信得过的人，或者打电话：{HELP_LINES}。"
)
CHECK_IN = "我还惦记着你。现在还好吗？不想说也没关系，难受的时候别一个人扛着。"


def raise_for(app: App, change: Change, scope: Scope, line: Line) -> None:
    """What the owner says in a group earns the check-in too. Only its time and id go along."""
    for place in {scope, OWNER} if app.settings.is_owner(line.speaker) else {scope}:
        with store.editing_person(app, change, place, line) as person:
            earlier = person.concerns if stands(person, line.at) else {}
            ordered = sorted({**earlier, line.id: line.at}.items(), key=lambda pair: pair[1])
            person.concerns = dict(ordered[-MOST_LINES:])


def stands(person: Person, now: datetime) -> bool:
    return any(now - at < LASTS for at in person.concerns.values())


def check_in_from(person: Person) -> datetime | None:
    """When the latest crisis began. What is said within 12 hours of that shares its check-in."""
    began = None
    for at in person.concerns.values():
        if began is None or at - began > CHECK_IN_WITHIN:
            began = at
    return began


def was_declined(person: Person) -> bool:
    """One "leave me alone" in the same breath does not keep the check-in away. Any other does."""
    times = person.concerns.values()
    noes = [at for at in person.noes.values() if times and at >= min(times) - SAME_BREATH]
    return len(noes) > 1 or any(at > max(times) + SAME_BREATH for at in noes)


def note(app: App, turn: Turn, person: Person) -> str:
    """In a group it quotes nothing, and tells her to keep it to herself."""
    line_id, at = list(person.concerns.items())[-1]
    said = [] if turn.scope.is_group else journal.get(app, turn.scope, [line_id])
    words = "".join(f"（原话：「{' '.join(clipped(line.content, 80).split())}」）" for line in said)
    return (
        f"对方{clock.spoken_span(turn.now - at)}前说过让你担心其安危的话{words}。这几天多留心："
        "语气温和，不开刺人的玩笑，不装作没发生过，也不必每句都提。"
        + ("这里别人看得见，对方不提你就别提。" if turn.scope.is_group else "")
        + f"再有迹象就直接问对方是否安全，请对方找身边的人，并给出{HELP_LINES}。"
    )


def offer_help(app: App, change: Change, turn: Turn) -> None:
    """No model answers, so nobody knows what was meant, and whoever waits gets the help lines.

    A listed word brings them at once. In private, so does a long wait or a refusal.
    """
    scope = turn.scope
    waiting = [item for item in inbox.waiting(app, scope) if not item.is_thought]
    grave = {one.line.speaker: one.line for one in waiting if danger.may_be_in(one.line.content)}
    for speaker, line in grave.items():
        key = f"ff:care:{scope}:helped:{speaker}"
        last = app.db.get(key)
        if not last or line.at - clock.from_stamp(float(last)) >= HELP_AGAIN_AFTER:
            change.require("GET", key, equals=last)
            change.set(key, line.at.timestamp(), ex=LASTS)
            post.notice(app, change, scope, WITHOUT_MODEL, line)
    late = (one.line for one in waiting if turn.was_refused or turn.now - one.arrived >= WAITS)
    unread = [line for line in late if not plain_requests.may_ask(app, scope, line)]
    key = f"ff:care:{scope}:excused"
    if unread and not (grave or scope.is_public or scope.is_group or app.db.exists(key)):
        change.claim(key, EXCUSE_AGAIN_SECONDS)
        post.notice(app, change, scope, EXCUSE, unread[-1])
