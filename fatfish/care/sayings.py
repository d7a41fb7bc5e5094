"""What the owner says about their day: 起床了, 吃过了, 今天请假.

A routine time is learned only from a clause that says the thing and nothing else, so negations,
plans, other days and other people fall out without a list of their own.
"""

import re
from datetime import time

from fatfish.care.routine import Event, believable
from fatfish.care.speech import OTHERS, PARTICLES, Speech

SHORT = 30  # characters
MEAL = "meal"  # eaten, without saying which meal
DAY_OFF = "dayOff"

_LEAD = (
    "(?:我们?|俺|人家|本人|那|终于|总算|可算|刚刚?|才|已经?|现在|这就|正在|正?在|先|也|又"
    "|真的?|去|出去|开始|来|今天){0,5}"
)
_TAIL = (
    f"{PARTICLES}{{0,4}}"
    "(?:[好真太有][点]?[累困饿冷热晚早爽香烦]|[累困饿]死|开心|好开心|好耶|开始搬砖|回家"
    f"|明天见|(?<=[了啦])(?:今天|明天|准备).{{1,5}}|好梦|拜拜|88|晚安|早安|你呢)?{PARTICLES}{{0,3}}"
)
_NOW = "[了啦咯喽啰咧嘞惹鸟]"
_EAT = f"(?:[吃干恰]饭(?:去|中|呢|{_NOW})|(?<=[在去])[吃干恰]饭|干饭|开饭|开吃|吃上饭{_NOW})"
_GREETINGS = "早安|早上好|早晨好|早+|(?:good)?morning|晚安+|安安|好梦|goodnight|gn"
_SAID = {
    Event.WAKE: (
        f"起床|(?:起来?|爬起来|睡?醒来?){_NOW}|(?<=[刚才])(?:起来?|睡?醒)|早安"
        "|早上好|早晨好|早+"
        "|(?:good)?morning"
    ),
    Event.WORK: (
        f"(?:上班|开工|上工|搬砖)(?:去|{_NOW})|(?<=[去始])(?:上班|工作|搬砖)|开工|打完?卡|"
        "(?:上班打卡|打卡上班)"
        "|到(?:公司|单位|工位|办公室|岗|实验室)"
    ),
    Event.LUNCH: f"吃(?:午饭|午餐|中饭|中午饭)(?:去|中|呢)?|午饭时间到?|{_EAT}",
    Event.OFF_WORK: f"(?:打卡)?下班(?:打卡|回家)?|收工(?:回家)?|放工|回家(?:去|{_NOW})",
    Event.DINNER: (
        f"吃(?:晚饭|晚餐)(?:去|中|呢)?|(?:吃个?|点了?个?)?(?:夜宵|宵夜)(?:时间)?|晚饭时间到?|{_EAT}"
    ),
    Event.BED: (
        f"(?:上床)?(?:洗洗)?睡觉?去?{_NOW}|(?<=[去先])睡觉?|睡觉觉?去?|睡觉觉|碎觉|"
        f"困{_NOW}|晚安+|安安|好梦"
        "|goodnight|gn"
    ),
}
_DENIED = {
    Event.WAKE: "[没不]想?起|再睡|继续睡|接着睡|回笼觉|还没睡|睡不着",
    Event.WORK: "[没不]用?上班|没到",
    Event.LUNCH: "没吃",
    Event.OFF_WORK: "[没不]能?下班|下不了班|还[要得在]加班",
    Event.DINNER: "没吃",
    Event.BED: "睡不着|[不没]想?能?睡|不困|困.*还[要得]",
}
_ELSEWHEN = (
    f"(?:{OTHERS}|你|[昨前明后][天晚早]|上周|下周|平时|一般|每天|如果|要是|等会儿?|待会儿?|一会儿?"
    "|马上|准备|快|才怪|骗你的|开玩笑的?|想得美|做梦)"
)

# Looser: enough to know that she need not ask, though it says nothing of the usual time.
_ATE = "(?:吃[过完饱好]|吃了|不吃|不想吃|在吃|吃着|吃的)"
_COVERS = {
    Event.WAKE: "早就[起醒]|起来了|起床了",
    Event.WORK: "出门[了啦]|在上班|在公司|上班路上|到公司",
    Event.LUNCH: f"{_ATE}.{{0,2}}[午中][饭餐]|(?:[午中][饭餐]|中午).{{0,3}}{_ATE}",
    Event.OFF_WORK: (
        "到家|[没不]能?下班|下不了班|[在要得]加班|下班(?:了(?![叫喊提再就])|路上)|回家路上"
    ),
    Event.DINNER: f"{_ATE}.{{0,2}}晚[饭餐]|(?:晚[饭餐]|晚上).{{0,3}}{_ATE}",
    Event.BED: "(?:准备|[要去先就该]|马上)睡|晚安|躺下了|上床了|今晚(?:通宵|不睡)",
    MEAL: (
        f"^{_LEAD}(?:早就|都)?"
        f"(?:{_ATE}(?:饭|东西|外卖|一?[碗份顿].{{1,4}})?|点了外卖|点外卖了|饱了){_TAIL}$"
    ),
    DAY_OFF: "^我?今天我?(?:不用?上班|休息|放假|请了?假|调休|休假|休年假)|^我?请假了",
}
_NOT_NOW = f"^(?:{OTHERS}|你)|[昨前明后][天晚早]|[上下]周|如果|要是|[等待一]会|[没不]有?$|等$|还没"


def routine_events(speech: Speech, at: time) -> list[Event]:
    """The events that a message says are happening now, at an hour when that can be believed."""
    if speech.length > SHORT or any(
        re.fullmatch(f"{_ELSEWHEN}{PARTICLES}?", clause.text) for clause in speech.clauses
    ):
        return []
    return [
        event
        for event, said in _SAID.items()
        if believable(event, at)
        and any(re.fullmatch(f"{_LEAD}(?:{said}){_TAIL}", clause) for clause in speech.statements)
        and not re.search(_DENIED[event], speech.text)
    ]


def is_greeting(speech: Speech) -> bool:
    return all(re.fullmatch(f"(?:{_GREETINGS}){_TAIL}", clause) for clause in speech.statements)


def covered(speech: Speech) -> list[str]:
    """The topics that she need not bring up after this message."""
    return [
        topic
        for topic, words in _COVERS.items()
        for clause in speech.statements
        if (found := re.search(words, clause))
        and not re.search(_NOT_NOW, clause[: found.start()].removesuffix("还"))
    ]
