"""Reading how the owner took her care, and moving the allowance by it."""

import re
from datetime import datetime, timedelta
from typing import Literal

from fatfish.care.reasons import Worded
from fatfish.care.speech import OTHERS, PARTICLES, Speech
from fatfish.care.state import NEVER, STEPS_TO_MOST_GAP, CareState
from fatfish.care.wishes import Wishes
from fatfish.core.settings import Settings

PENDING_LIFE = timedelta(days=7)
DEEP_READ_GAP = timedelta(seconds=300)
ANSWERS_AN_OPENER = timedelta(hours=3)
ANSWERS_A_HINT = timedelta(minutes=10)


class Reading(Worded):
    PRAISE = "praise", "夸她：可以多一点", "Praise: a little more"
    TEASING = "teasing", "嘴上嫌弃，其实喜欢：当作夸她", "Teasing: taken as praise"
    ANNOYANCE = "annoyance", "嫌烦：少一点", "Annoyance: a little less"
    VENTING = "venting", "你心情不好，可能只是发泄：先记着", "Perhaps venting: pending"
    BRAVADO = "bravado", "可能只是嘴硬：先记着", "Perhaps bravado: pending"
    REQUEST = "request", "明说的要求：马上照办", "A plain request: done at once"
    NOTHING = "nothing", "不算反馈", "Not feedback"
    UNCLEAR = "unclear", "看不出态度", "No clear reaction"


WEIGHTS = {
    Reading.PRAISE: 1,
    Reading.TEASING: 1,
    Reading.ANNOYANCE: 1,
    Reading.REQUEST: 1,
    Reading.VENTING: 0.25,
    Reading.BRAVADO: 0.25,
}

_ACKNOWLEDGES = f"(?:[嗯恩哦噢喔额呃啊]+|好的?|行|知道了?|收到|ok|1|在|是的?|对){PARTICLES}?"
_PRAISE = (
    "谢谢|谢[啦了]|多谢|感谢|贴心|暖心|[好真]暖|感动|有你真好|你[真最太]好|还是你"
    "(?:好|懂|疼|关心|惦记)|爱你"
    "|喜欢你|[真好]乖|[真好]棒|[真好]可爱|懂我|喜欢.{0,3}(?:关心|惦记|找我|提醒)|有心了"
    "|[幸多]亏.{0,2}你"
    "|还好有你|么么|亲亲|真懂事|被.{0,3}(?:惦记|关心).{0,4}真好|thank|thx|3q"
)
_AFFECTION = "抱抱|抱我|抱一[下个]|亲亲|亲一[下个口]|么么|贴贴|摸摸|mua|哄我|想你|爱你|陪陪?我|人家"
_MOCK_ANGER = "讨厌|坏蛋|你好?坏|笨蛋|傻瓜"
_ANNOYANCE = (
    "(?<![麻耐])烦(?![恼请])|讨厌(?![^你啊呀死了啦鬼])|不喜欢你这样|不贴心|啰嗦|罗嗦"
    "|唠叨|[好真太]吵|吵死|别吵|闭嘴|^滚|走开"
    "|有完没完|够了$|受不了你"
    "|又来了|别催|催什么|别念了|话[真好太]多|[太好真][粘黏]人|消停|打扰到我|annoying|shutup"
)
_BRUSH_OFF = (
    "(?:不用|不要|不需要|用不着|谁要|谁让|才不要|要)你(?:来)?(?:管|操心|关心)|才不需要你"
    "|[别少]管我|关你[什啥屁]么?事"
    "|管得着|[多少]管闲事|管好你自己|不用管我|管得[真太好][多宽]"
)
_ELSEWHERE = f"{OTHERS}|工作|作业|天气|蚊子|电脑|堵车|地铁|楼[上下]|隔壁|外面|加班|开会|bug"
_NOT_AT_HER = f"[不没](?:会|是|有|觉得|嫌|太|算|怎么|什么好?){{0,2}}你?$|[吃睡喝]$|^{OTHERS}"


def _says(words: str, speech: Speech) -> bool:
    return any(
        (found := re.search(words, clause.text))
        and not re.search(_NOT_AT_HER, clause.text[: found.start()])
        for clause in speech.clauses
    )


def read(speech: Speech, *, feels_low: bool, likes_care: bool) -> Reading:
    """A reply to her care that holds no plain request."""
    if all(re.fullmatch(_ACKNOWLEDGES, clause.text) for clause in speech.clauses):
        return Reading.NOTHING
    brushes_off, annoyed = _says(_BRUSH_OFF, speech), _says(_ANNOYANCE, speech)
    praises = _says(_PRAISE, speech)
    if (brushes_off or annoyed or _says(_MOCK_ANGER, speech)) and _says(_AFFECTION, speech):
        return Reading.TEASING
    if re.fullmatch(
        "(?:哼,)?讨厌(?:了?[啦嘛]|[了呀啊]?(?=~))~?", speech.text + "~" * speech.playful
    ):
        return Reading.TEASING
    if brushes_off and likes_care:
        return Reading.BRAVADO
    if brushes_off or annoyed:
        elsewhere = "你" not in speech.text and re.search(_ELSEWHERE, speech.text)
        if praises or elsewhere or (speech.playful and "你" in speech.text):
            return Reading.UNCLEAR
        return Reading.VENTING if feels_low else Reading.ANNOYANCE
    sarcastic = re.search("我(?:可?真是?)?谢谢你|呵呵", speech.text)
    return Reading.PRAISE if praises and not sarcastic else Reading.UNCLEAR


def answers_her_care(now: datetime, state: CareState) -> bool:
    """Each thing she says draws one reaction at most, however many messages carry it."""
    opened = max((o.at for o in state.openers if o.state == "sent"), default=NEVER)
    hinted = max(state.hinted, default=NEVER)
    still_answering = state.heard_at < opened or now - opened < ANSWERS_A_HINT
    return (state.reacted_at < opened and still_answering and now - opened < ANSWERS_AN_OPENER) or (
        state.reacted_at <= hinted < now < hinted + ANSWERS_A_HINT
    )


def step(direction: Literal["more", "less"], state: CareState, settings: Settings) -> None:
    most = max(settings.schedule.max_pokes_per_day - 1, STEPS_TO_MOST_GAP)
    change = 1 if direction == "less" else -1
    state.held_back = max(0, min(most, state.held_back + change))
    state.pending_at = NEVER


def adapt(reading: Reading, now: datetime, state: CareState, settings: Settings) -> None:
    if reading in WEIGHTS:
        state.reacted_at = now
    if reading in (Reading.PRAISE, Reading.TEASING):
        step("more", state, settings)
    elif reading is Reading.ANNOYANCE:
        step("less", state, settings)
    elif reading in (Reading.VENTING, Reading.BRAVADO):
        if now - state.pending_at <= PENDING_LIFE:
            step("less", state, settings)
        else:
            state.pending_at = now


def obey(asked: Wishes, state: CareState, settings: Settings) -> None:
    state.stopped = asked.stop or (state.stopped and not asked.resume)
    state.muted = (state.muted | asked.mute) - asked.unmute
    if asked.fewer or asked.more:
        step("less" if asked.fewer else "more", state, settings)
    state.undo = None  # so that no second opinion can explain a request away


def wants_deep_read(reading: Reading, now: datetime, state: CareState, settings: Settings) -> bool:
    ambiguous = reading in (Reading.VENTING, Reading.BRAVADO, Reading.UNCLEAR)
    wanted = {"off": False, "ambiguous": ambiguous, "always": reading is not Reading.NOTHING}
    return wanted[settings.care.deep_read] and now - state.deep_read_at >= DEEP_READ_GAP


def reconsider(message_id: str, reading: Reading, state: CareState, settings: Settings) -> bool:
    """Put the deep read in place of the rule's, unless something has happened since."""
    if state.undo is None or state.undo.message_id != message_id:
        return False
    state.held_back, state.pending_at = state.undo.held_back, state.undo.pending_at
    state.undo = None
    adapt(reading, state.deep_read_at, state, settings)
    return True


def reset(state: CareState) -> None:
    state.held_back, state.stopped, state.muted = 0, False, set()
    state.pending_at, state.undo = NEVER, None
