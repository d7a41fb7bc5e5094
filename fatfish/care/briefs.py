"""What the model is told when she speaks first."""

from collections.abc import Sequence

from fatfish.care.state import OccasionKind
from fatfish.core.text import clipped

_PASSING = "你忽然想起了对方，想随口说句话：接着最近聊过的事，或者说一点此刻的小心思。别问“在吗”。"
OCCASIONS = {
    OccasionKind.DATES: "今天日子特别。是对方的就祝福，是别人的就提一句，是伤心的日子就轻轻陪着。",
    OccasionKind.BEDTIME: "到对方平时睡觉的时候了。轻轻道声晚安，别催，也别抛新话题。",
    OccasionKind.COMFORT: "对方之前很不好受，你还惦记着。问问现在好些没有，别追问细节，别讲道理。",
    OccasionKind.LONG_SILENCE: (
        "对方有一阵子没说话了。轻松地问候一声，不问为什么不理你，不诉苦，不催着回。"
    ),
    OccasionKind.MORNING: "新的一天，你起来了，想道声早。",
    OccasionKind.BEFORE_WORK: "对方差不多要上班了，想给对方打打气。",
    OccasionKind.LUNCH: "到对方平时吃午饭的时候了，想关心一句。",
    OccasionKind.OFF_WORK: "到对方平时下班的时候了，想说声辛苦。对方也可能还没走。",
    OccasionKind.DINNER: "到对方平时吃晚饭的时候了，想关心一句。",
    OccasionKind.THOUGHT: _PASSING,
    OccasionKind.ON_REQUEST: _PASSING,
}
MANNER = "一两句就好。不编造你们之间没发生过的事，不让对方觉得欠你一个回复。"


def brief(kind: OccasionKind, topic: str, said_before: Sequence[str]) -> str:
    lines = [OCCASIONS[kind]]
    if topic and kind is OccasionKind.DATES:
        lines.append(f"你记得：{clipped(topic, 200)}")
    elif topic:
        lines.append(
            f"你想到的是：{clipped(topic, 200)}（已经发生的就问问怎么样了，还没到的别当成过去的事）"
        )
    if said_before:
        earlier = " / ".join(" ".join(clipped(text, 60).split()) for text in said_before)
        lines.append(f"你前几次主动说的是这些，这次换个说法：{earlier}")
    return "\n".join([*lines, MANNER])
