"""The rules of mood: how a verdict moves it, how it settles, and when it shows."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from fatfish.core.record import Data
from fatfish.core.settings.care import Mood as MoodSettings

FEELINGS = {
    "joy": "开心",
    "ease": "踏实",
    "sweetness": "甜",
    "tenderness": "心疼",
    "worry": "担心",
    "jealousy": "吃醋",
}
RESTING = {"joy": 50, "ease": 50, "sweetness": 30, "tenderness": 10, "worry": 10, "jealousy": 0}
LARGEST_STEP = 10
OTHERS_WEIGHT = 0.2
OTHERS_REACH = 10  # how far from rest all other people together can take her
QUESTION = """\
"change":6,"feelings":{"joy":9,"ease":3,"sweetness":0,"tenderness":0,"worry":-3,"jealousy":0},\
"reason":"对方说面试过了","confidence":0.8　这四项总要写，是这段对话让你的心情怎么变：\
change 是整体，feelings 依次是开心、踏实、甜、心疼、担心、吃醋，都在 -30 到 30 之间，\
平常的闲聊和办事接近 0；对方忙、回得短或者想安静，不算伤你的心。\
reason 不超过 30 字，confidence 是 0 到 1 的把握。"""

Levels = dict[str, float]  # "value" and the six feelings, each 0-100


def _by_english_name(changes: Any) -> Any:
    if not isinstance(changes, dict):
        return changes
    english = {chinese: name for name, chinese in FEELINGS.items()}
    return {english.get(name, name): change for name, change in changes.items()}


Change = Annotated[float, Field(ge=-100, le=100, strict=True)]


class Verdict(Data):
    """The model's judgement of some turns. One that does not validate changes nothing."""

    model_config = ConfigDict(allow_inf_nan=False)

    change: Change
    feelings: Annotated[dict[str, Change], BeforeValidator(_by_english_name)]
    reason: str
    confidence: float = Field(ge=0, le=1, strict=True)


class Mood(Data):
    """Kept as distances from rest, so that a new baseline takes effect at once."""

    offsets: Levels = {}
    at: float = 0

    def levels(self, now: datetime, settings: MoodSettings) -> Levels:
        hours = max(0, now.timestamp() - self.at) / 3600
        left = 2 ** (-hours / settings.decay_half_hours)
        return {
            name: _within(rest + self.offsets.get(name, 0) * left, 0, 100)
            for name, rest in at_rest(settings).items()
        }


def at_rest(settings: MoodSettings) -> Levels:
    return {"value": settings.baseline, **RESTING}


def _within(value: float, low: float, high: float) -> float:
    return max(low, min(high, value))


def moved(
    mood: Mood, verdict: Verdict, now: datetime, settings: MoodSettings, *, by_owner: bool
) -> Mood:
    rest = at_rest(settings)
    changes = {**verdict.feelings, "value": verdict.change}
    offsets = {}
    for name, level in mood.levels(now, settings).items():
        step = _within(changes.get(name, 0) / 3, -LARGEST_STEP, LARGEST_STEP)
        low, high = 0.0, 100.0
        if not by_owner:
            step *= OTHERS_WEIGHT
            low = max(low, min(level, rest[name] - OTHERS_REACH))
            high = min(high, max(level, rest[name] + OTHERS_REACH))
        offsets[name] = _within(level + step, low, high) - rest[name]
    return Mood(offsets=offsets, at=now.timestamp())


def _stirred(levels: Levels, settings: MoodSettings) -> list[str]:
    """The feelings that are clearly above rest, the strongest first."""
    above = {name: round(levels[name] - RESTING[name], 1) for name in FEELINGS if name in levels}
    clear = (name for name, rise in above.items() if rise > 0 and rise >= settings.sig_dim)
    return sorted(clear, key=lambda name: -above[name])


def label(value: float) -> str:
    steps = ((85, "特别好"), (73, "不错"), (62, "平静"), (45, "有点低落"), (0, "很低落"))
    return next(word for least, word in steps if round(value) >= least)


def describe(levels: Levels, reason: str, settings: MoodSettings) -> str:
    """The line for the context block. There is none while she is at rest."""
    stirred, away = _stirred(levels, settings), round(levels["value"] - settings.baseline, 1)
    has_moved = away != 0 and abs(away) >= settings.sig_mood
    if not (stirred or has_moved):
        return ""
    line = f"你的心情：{label(levels['value'])}"
    if has_moved:
        line += f"，比平时{'好' if away > 0 else '差'}{'不少' if abs(away) >= 8 else '一点'}"
    if stirred:
        line += "，心里有些" + "、".join(FEELINGS[name] for name in stirred[:2])
    if reason:
        line += f"，因为：{reason.rstrip('。')}"
    return line + "。只让它影响语气，绝不拿心情让对方内疚或逼对方陪你。"
