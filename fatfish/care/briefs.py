"""What the model is told when she speaks first."""

from collections.abc import Sequence
from datetime import timedelta

from fatfish.care import concern, memories
from fatfish.care.state import CareState, OccasionKind, Opener
from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.scope import OWNER
from fatfish.core.text import clipped
from fatfish.language.replies import SEND, SILENCE
from fatfish.promises import store as promises

FOLLOW_UP_NEAR = timedelta(days=2)
_NEAR_DAYS = {-2: "，前天", -1: "，昨天", 0: "，今天", 1: "，明天"}
_PASSING = "你忽然想起了对方，想随口说句话：接着最近聊过的事，或者说一点此刻的小心思。别问“在吗”。"
OCCASIONS = {
    OccasionKind.CHECK_IN: (
        "对方之前的话让你担心其安危，你一直放不下。问一句现在还好吗、是不是安全，让对方知道你在。"
        "不责备，不讲道理，不逼对方解释。"
        "对方当时就算说了别管、别来找，这一次也要问，并告诉对方你只问这一次。"
    ),
    OccasionKind.DATES: "今天日子特别。是对方的就祝福，是别人的就提一句，是伤心的日子就轻轻陪着。",
    OccasionKind.BEFORE_EVENT: (
        "对方生活里有件事快到了，想在事前说一句：打打气，或者让对方知道你记着。"
        "刚聊过这件事、它已经取消或者不值一提，就不用发。"
    ),
    OccasionKind.AFTER_EVENT: (
        "对方生活里有件事该有下文了，想问问怎么样。不知道结果就别猜。"
        "对方已经讲过结果、你已经问过或者不值一提，就不用发。"
    ),
    OccasionKind.BEDTIME: "到对方平时睡觉的时候了。轻轻道声晚安，别催，也别抛新话题。",
    OccasionKind.COMFORT: "对方之前不好受，你还惦记着。问问好些没有，别追问细节，别讲道理。",
    OccasionKind.LONG_SILENCE: (
        "对方有一阵子没说话了。问候一声，不问为什么不理你，不诉苦，不催着回。"
    ),
    OccasionKind.MORNING: "新的一天，你起来了，想道声早。",
    OccasionKind.BEFORE_WORK: "对方差不多要上班了，想给对方打打气。",
    OccasionKind.LUNCH: "到对方平时吃午饭的时候了，想关心一句。",
    OccasionKind.OFF_WORK: "到对方平时下班的时候了，想说声辛苦。对方也可能还没走。",
    OccasionKind.DINNER: "到对方平时吃晚饭的时候了，想关心一句。",
    OccasionKind.THOUGHT: _PASSING,
    OccasionKind.ON_REQUEST: _PASSING,
}
CONCERNED = "你还在担心对方，想温和地问候一声，让对方知道你在。不打趣，不追问，不催着回。"
MANNER = "不编造你们之间没发生过的事，不让对方觉得欠你一个回复。"
MUST_SPEAK = f"这条一定要发：先写 {SEND}，后面只写给对方看的话。"
MAY_SPEAK = f"想说就先写 {SEND}，后面只写给对方看的话；觉得现在不该打扰，就只写 {SILENCE}。"
_HAVE_A_SUBJECT = (
    OccasionKind.CHECK_IN,
    OccasionKind.DATES,
    OccasionKind.BEFORE_EVENT,
    OccasionKind.AFTER_EVENT,
)


def brief(app: App, opener: Opener, state: CareState) -> str:
    kind, concerned = opener.kind, concern.stands(state, opener.at)
    if concerned and kind not in _HAVE_A_SUBJECT:
        lines = [CONCERNED]
    else:
        lines = [OCCASIONS[kind], *_subject(app, opener, state)]
    if kind is OccasionKind.AFTER_EVENT and (near := _follow_ups(app, opener)):
        lines.append(f"这些你已另外约好回访，是同一件事就不用发：{_listed(near)}")
    if said_before := _said_before(app, opener, state):
        lines.append(f"你前几次主动说的是这些，这次换个说法：{_listed(said_before)}")
    lines.append(MANNER if concerned else f"一两句就好。{MANNER}")
    return "\n".join([*lines, MUST_SPEAK if kind is OccasionKind.CHECK_IN else MAY_SPEAK])


def _subject(app: App, opener: Opener, state: CareState) -> list[str]:
    """A passing thought takes its subject here: news that she has not yet asked about."""
    if opener.kind is OccasionKind.COMFORT:
        said = journal.get(app, OWNER, [state.hurt_line])
        return [f"对方当时的原话：「{_listed([line.content], 200)}」" for line in said]
    if opener.kind in (OccasionKind.THOUGHT, OccasionKind.ON_REQUEST):
        asked = {earlier.about for earlier in state.spoken()}
        news = memories.news(app, opener.at, state.texts("topic"))
        opener.about = next((memory.id for memory in news if memory.id not in asked), "")
    if not (text := memories.text_of(app, opener.about)):
        return []
    if event := state.remembered.events.get(opener.about):
        day = event.last if opener.kind is OccasionKind.AFTER_EVENT else event.first
        away = (day - opener.at.astimezone(app.settings.zone).date()).days
        text += f"（日子是{day.month}月{day.day}日{_NEAR_DAYS.get(away, '')}）"
    return [f"你记得（其中的“我”是对方）：{_listed([text], 200)}"]


def _follow_ups(app: App, opener: Opener) -> list[str]:
    """Those near enough in time to be about the event that she would ask after."""
    held = (one for one in promises.listed(app, OWNER, "all") if one.kind != "reminder")
    return [
        one.text
        for one in held
        if (at := one.due if one.is_open else clock.from_stamp(one.fired_at))
        and abs(at - opener.at) <= FOLLOW_UP_NEAR
    ]


def _said_before(app: App, opener: Opener, state: CareState) -> list[str]:
    """The last thing she said first, and the last few on this occasion."""
    sent = [earlier for earlier in state.openers if earlier.state == "sent"]
    alike = [earlier for earlier in sent if earlier.kind is opener.kind]
    ids = dict.fromkeys(earlier.line for earlier in (*alike[-3:], *sent[-1:]))
    return [line.text for line in journal.get(app, OWNER, ids)]


def _listed(texts: Sequence[str], most: int = 60) -> str:
    return " / ".join(" ".join(clipped(text, most).split()) for text in texts)
