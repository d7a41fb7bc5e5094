"""The rules of mood: how a verdict moves it, how it settles, and when it shows."""

from datetime import date, datetime
from enum import StrEnum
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
    confidence: float = 0

    def levels(self, now: datetime, settings: MoodSettings) -> Levels:
        hours = max(0, now.timestamp() - self.at) / 3600
        left = 2 ** (-hours / settings.decay_half_hours)
        return {
            name: _within(rest + self.offsets.get(name, 0) * left, 0, 100)
            for name, rest in at_rest(settings).items()
        }


class Shown(Data):
    """The mood as one scope last saw it, and how often it has shown there that day."""

    levels: Levels = {}
    day: date | None = None
    times: int = 0

    def after(self, levels: Levels, today: date) -> "Shown":
        return Shown(levels=levels, day=today, times=self.times + 1 if self.day == today else 1)


class Unshown(StrEnum):
    SMALL_CHANGE = "smallChange"
    UNSURE = "unsure"
    OFTEN_ENOUGH = "oftenEnough"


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
    # A stranger's unclear remark must not hide what the owner clearly made her feel.
    confidence = verdict.confidence if by_owner else max(verdict.confidence, mood.confidence)
    return Mood(offsets=offsets, at=now.timestamp(), confidence=confidence)


def why_unshown(
    levels: Levels, confidence: float, shown: Shown, today: date, settings: MoodSettings
) -> Unshown | None:
    before = at_rest(settings) | shown.levels
    if all(
        round(abs(level - before[name]), 1)
        < (settings.sig_mood if name == "value" else settings.sig_dim)
        for name, level in levels.items()
    ):
        return Unshown.SMALL_CHANGE
    if confidence < settings.inject_confidence:
        return Unshown.UNSURE
    if (shown.times if shown.day == today else 0) >= settings.inject_per_day:
        return Unshown.OFTEN_ENOUGH
    return None


def label(value: float) -> str:
    steps = ((85, "特别好"), (73, "不错"), (62, "平静"), (45, "有点低落"), (0, "很低落"))
    return next(word for least, word in steps if round(value) >= least)


def describe(levels: Levels, reason: str) -> str:
    """The line for the context block."""
    stirred = sorted(
        (name for name in FEELINGS if levels.get(name, 0) - RESTING[name] >= 4),
        key=lambda name: RESTING[name] - levels[name],
    )
    line = f"你的心情：{label(levels['value'])}（{levels['value']:.0f}/100）"
    if stirred:
        line += "，心里有些" + "、".join(FEELINGS[name] for name in stirred[:2])
    if reason:
        line += f"，因为：{reason.rstrip('。')}"
    return line + "。只让它影响语气，不报数字，也绝不拿心情让对方内疚或逼对方陪你。"
