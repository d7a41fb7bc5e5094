"""Reads a message that is wholly a plain request for a reminder, so that keeping it needs no model.

This is an allow-list. Every clause must be a request, a courtesy, a time, or one short word of the
speaker's own situation; anything else leaves the whole message to the model. So mend a wrong
reading by allowing less.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo

from fatfish.language.when import exclusions
from fatfish.language.when.phrase import (
    DAY_SLOTS,
    HOUR_SLOTS,
    OFFSETS,
    Phrase,
    Reason,
    Unclear,
    has,
    is_delay,
)
from fatfish.language.when.scan import LETTERS, Span, blank, blanked, fold, mentions, words_of
from fatfish.language.when.sentence import (
    ASKING,
    Moment,
    is_past,
    moment_for,
    time_spans,
)

MAX_REQUESTS, MAX_CHARS = 5, 600
WAKE = "起床"
A_NIGHT, DAWN_HOUR = timedelta(hours=8), 6
FURTHEST = timedelta(days=3 * 366)  # 十年以后提醒我… is a figure of speech

# The patterns read the message's shape, in which a time is ◷, a shift (提前十分钟) is ◶, her name
# is 你, and a link or a quotation is □. Positions are those of the message.
_VERBATIM = re.compile(r'https?://[!-~]+|“[^“”]*”|「[^「」]*」|"[^"\n]*"')
_CLAUSE = re.compile(r"[^,。;!?~…\n]+")
_LEAD = (
    r"(?:[◷◶ ]|[你请再在从于那]|快?到(?=◷)|的?时候|到时候?|左右|[之以]?[前后]|开始|起|都|[和跟、]"
    r"|麻烦|拜托|记得|别忘[了记]|不要忘[了记]|一定要?|千万|务必|准时|帮忙|[帮给]我"
    r"|能不能|可不可以|能|可以|please|hey|(?:can|could|would) you|from)"
)
_OPENER = r"(?:好的?|[嗯哦行嘿喂]|ok|在吗|对了|还有|另外|晚安|宝[贝宝]?|亲爱的|帮我记一?下|那就)"
_THANKS = r"(?:谢谢你?|谢[啦了]|多谢|[拜辛][托苦]你?[了啦]?|爱你|晚安|please|thanks|thank you)"
_WILL_YOU = r"(?:好不好|行不行|(?:好|行|可以)[吗嘛么不])"
_BEFORE_VERB = re.compile(rf"{_OPENER}?{_LEAD}*")
# Possessive, as its alternatives overlap: a run of spaces could be read in 2ⁿ ways.
_COURTESY = re.compile(rf"(?:{_WILL_YOU}|{_THANKS}|{_OPENER}|{_LEAD}|[哦啊呀哈吧啦]|[^\w□])*+")
_ANSWER_LETTERS = LETTERS | {*_COURTESY.pattern, *"就除外不用直到为止持续"}
_SCENE = re.compile(r"(?:我(?=[◷要去先在再得想睡眯有]|准备)|(?=◷))[^说问:叫喊催□]{2,24}?")
_STATE = re.compile(r"[^说问:叫喊催□]{2,8}[了着]")  # 水烧上了
_SCENE_ENDS = re.compile(r" |(?=记得|别忘|到时|◶)")
_REASON = re.compile(r" ?(?:(?:要?不然|免得|我?怕).{1,12}|(?:我?[◷要得]|我有)[^了]{2,12})")
_ALSO = re.compile(r" ?(?:然后|还有|顺便).+")
_LIST, _ITEM = re.compile(r"[买带拿]|.*、"), re.compile(r"[^了不我]{1,8}")
_ALARM = re.compile(r"[◷ 的]*(?:闹钟|提醒我?|倒?计时)(?:[◷ ]*(?:提醒|叫|喊)我)?")
_ADDRESSED = re.compile(r"(?<!谢)你|请|麻烦|记得|忘|帮|能|可以|一定|please|you")
_MODAL = re.compile(rf"能|可以|you|{_WILL_YOU}")
# 吧, 呗 and 嘛 also end nouns (酒吧, 花呗), so they go only where no word can be cut.
_AFTER_DEED = re.compile(
    rf"(?:{_THANKS}|{_WILL_YOU}|^一[次遍]|(?<!哈)哈|[哦噢喔呀啊啦哟吗 .~]"
    r"|(?:^|(?<=[◷床来醒]))[吧呗嘛])$"
)
# A deed is a bare verb phrase. These function words make a statement of it, or a question.
_STATEMENT = re.compile(
    r"[是真很呢吗嘛么啥谁你]|^[◷ ]*(?:了(?!解)|[的@]|自己|of\b)|的(?:[那这人话]|提醒|闹钟|\w{5})"
    r"|(.)不\1"
    r"|^(?![◷ ]*(?:[把该别]|不要)).*了[吧呗]?$"
)
_FINDING_OUT = re.compile(r"(?:问|查|确认|看[看一下])[^,]*(?:是否|是不是|什么|怎么|谁|了没)")
_BARE_DEED = re.compile(r"[^\W了的着过就也都还才又不我他她]{1,10}")
_CALLS = re.compile("[叫喊催]|计时")
_GETTING_UP = re.compile(r"起床|起来|醒|wake")


@dataclass(frozen=True)
class Request:
    what: str  # in the person's own words; empty when they only asked to be called
    when: Moment | Unclear
    is_again: bool  # 十分钟后再叫我
    span: Span  # its share of the message


@dataclass
class _Ask:
    """One request, by its places in the message."""

    verb: re.Match[str]
    start: int
    deed: Span
    end: int
    scene: Span | None = None
    has_reason: bool = False

    @property
    def only_reminds(self) -> bool:
        """提醒 has one meaning. 叫, 喊 and 催 are also what other people do to the speaker."""
        return "提醒" in self.verb[0] or self.verb[0].startswith("remind")


def find_requests(
    text: str, now: datetime, zone: tzinfo, names: Sequence[str] = ()
) -> list[Request]:
    """The reminders that `text` asks for, if it does nothing else. `names` are hers."""
    if len(text) > MAX_CHARS or not ASKING.search(folded := blank(_VERBATIM, fold(text))):
        return []
    shape = _shape(folded, names)
    asks = _asks(folded, shape)
    if len(asks) > MAX_REQUESTS or ("?" in shape and not _MODAL.search(shape)):
        return []
    requests: list[Request] = []
    for ask in asks:
        when: Moment | Unclear
        try:
            when = moment_for(folded[: ask.end], ask.verb, now.astimezone(zone))
        except Unclear as unclear:
            when = unclear
            if unclear.reason is Reason.TWO_SCHEDULES and len(asks) > 1:
                return []  # or one of the two would be stored as if it were all
        if not _is_plain(ask, folded, shape, when, now):
            return []
        if is_again := "再" in folded[ask.start : ask.verb.start()]:
            ask.scene = None  # 知道了 is no deed
        what = _what(text, folded, ask, when)
        if requests and not (ask.scene or re.search("[◷◶]", shape[ask.start : ask.end])):
            # 七点叫我，提醒我带伞 names one time, and so rings once.
            both = "，".join(filter(None, (requests[-1].what, what)))
            requests[-1] = replace(requests[-1], what=both)
        else:
            span = ask.start if requests else 0, len(text) if ask is asks[-1] else ask.end
            requests.append(Request(what, when, is_again, span))
    return requests


def is_only_a_time(text: str) -> bool:
    """As an answer to "when?" is: 五点吧. Nearly all chat is told apart by its letters alone."""
    folded = fold(text)
    if len(text) > 40 or any(map(str.isalpha, set(folded) - _ANSWER_LETTERS)):
        return False
    shape = _shape(folded, ())
    return "◷" in shape and bool(_COURTESY.fullmatch(shape.removeprefix("就")))


def without_time(text: str, spans: Sequence[Span]) -> str:
    """The text, less the words at `spans` and what only joined them to it."""
    rest = re.sub(r"(?:^[在从])?\0+(?:左右|的时候|[之以]前)?", "", blanked(text, spans, "\0"))
    return rest.strip(" ,，、:：\n")


def _shape(folded: str, names: Sequence[str]) -> str:
    shifts = [one.span for one in mentions(folded) if set(one.phrase) == {"shift"}]
    shape = blanked(blanked(folded, time_spans(folded), "◷"), shifts, "◶")
    shape = "".join(" " if char == " " else mark for char, mark in zip(folded, shape, strict=True))
    for name in sorted(filter(None, map(fold, names)), key=len, reverse=True):
        shape = re.sub(rf"@?{re.escape(name)}", lambda found: "你" * len(found[0]), shape, count=2)
    return shape


def _asks(folded: str, shape: str) -> list[_Ask]:
    """Every clause accounted for, or nothing."""
    asks: list[_Ask] = []
    scene = None
    for clause in _CLAUSE.finditer(shape):
        (start, end), last = clause.span(), asks[-1] if asks else None
        if last and last.end > start:
            continue
        verb = ASKING.search(folded, start, end + 1)
        if verb and verb.end() <= end and ("计时" in verb[0] or shape[verb.start()] != "◷"):
            if not (ask := _ask(shape, start, end, verb)):
                return []
            ask.scene, scene = ask.scene or scene, None
            is_bare = not shape[slice(*ask.deed)].strip("◷ ")
            if last and is_bare and "◷" not in clause[0]:  # 明天8点叫我，一定要叫我
                continue
            if last and "◷" not in shape[: last.end] and last.deed[0] == last.deed[1]:
                asks.pop()  # 定个闹钟，明早七点叫我
            asks.append(ask)
        elif _COURTESY.fullmatch(clause[0]):
            if last:
                last.end = end
        elif last is None:
            if scene or not (_is_scene(clause[0]) or _STATE.fullmatch(clause[0])):
                return []
            scene = start, end
        elif not _goes_on(last, shape, clause):
            return []
    return asks


def _is_scene(words: str) -> bool:
    """我在煮面, 明天三点开会"""
    return bool(_SCENE.fullmatch(words.strip())) and not _STATEMENT.search(words.strip("◷的是了 "))


def _ask(shape: str, start: int, end: int, verb: re.Match[str]) -> _Ask | None:
    scene = None
    if not _BEFORE_VERB.fullmatch(shape, start, verb.start()):
        cuts = (cut.start() for cut in _SCENE_ENDS.finditer(shape, start, verb.start()))
        at = next((at for at in cuts if _BEFORE_VERB.fullmatch(shape, at, verb.start())), start)
        if not _is_scene(shape[start:at]):
            return None
        scene = start, at
    begins = verb.end()
    if verb.lastgroup == "set":
        if not (alarm := _ALARM.match(shape, begins, end)):
            return None
        begins = alarm.end()
    if ":" in shape[begins:end] and "提醒" in shape[start:end]:  # all that follows is the deed
        end = len(shape.rstrip("。! \n"))
    return _Ask(verb, start, _trimmed(shape, begins, end), end, scene)


def _trimmed(shape: str, start: int, end: int) -> Span:
    while tail := _AFTER_DEED.search(shape[start:end][-12:]):
        end -= len(tail[0])
    return start, end


def _goes_on(ask: _Ask, shape: str, clause: re.Match[str]) -> bool:
    """Whether a clause after the request is its deed, more of its deed, or the reason for it."""
    deed = shape[slice(*ask.deed)].strip("◷ ")
    takes_deed = "提醒" in shape[ask.start : ask.end] or "闹钟" in shape[ask.start : ask.end]
    if takes_deed and not deed and ("◷" in clause[0] or ask.verb.lastgroup == "set"):
        ask.deed, ask.end = _trimmed(shape, *clause.span()), clause.end()
    elif _REASON.fullmatch(clause[0]) or (
        not deed and clause[0][0] == "我" and _is_scene(clause[0])
    ):
        ask.has_reason = True
    elif takes_deed and (
        _ALSO.match(clause[0]) or (_LIST.match(deed) and _ITEM.fullmatch(clause[0]))
    ):
        ask.deed, ask.end = _trimmed(shape, ask.deed[0], clause.end()), clause.end()
    else:
        return False
    return True


def _is_plain(ask: _Ask, folded: str, shape: str, when: Moment | Unclear, now: datetime) -> bool:
    """Whether the words can only be a request, and no story with its subject left out."""
    deed = re.sub("[◷◶]", "", shape[slice(*ask.deed)]).strip(" :")
    is_timeless = isinstance(when, Unclear) and when.reason is Reason.NO_TIME
    repeats = isinstance(when, Moment) and when.repeat is not None
    is_addressed = bool(_ADDRESSED.search(shape, 0, ask.verb.start()))
    is_question = "吗" in shape[ask.start :] and not _MODAL.search(shape)
    if is_question or (_STATEMENT.search(deed) and not _FINDING_OUT.match(deed)):
        return False
    if (inner := ASKING.search(folded, *ask.deed)) and "◷" in shape[ask.deed[0] : inner.start()]:
        return False  # the deed holds a second request, with a time of its own
    if isinstance(when, Moment) and when.at - now > FURTHEST:
        return False
    if repeats and ask.scene and not is_addressed:  # 我有个朋友，每天提醒我吃药
        return False
    is_bare = ask.only_reminds and not (deed or is_timeless)
    if ask.scene and not (is_bare or _is_scene(shape[slice(*ask.scene)])):  # a mere `_STATE`
        return False
    if isinstance(when, Moment) and "◷" in blanked(shape, when.spans)[ask.deed[1] : ask.end]:
        return False  # a time was said that the reading does not hold
    before = [one.phrase for one in mentions(folded[ask.start : ask.verb.start()])]
    if any(map(is_past, before)) or "几" in folded[: ask.verb.start()]:
        return False
    if isinstance(when, Moment) and not repeats and exclusions.find(folded, mentions(folded)):
        return False  # 八点叫我，八点不用了
    if not (before or is_addressed) and ask.verb[0] == "提醒一下":
        return False  # this is how people give notice
    if ask.verb[0].isascii():
        return not is_timeless and bool(re.fullmatch(r"((to|about|that|for|at|on)\b.*)?", deed))
    if not is_addressed and isinstance(when, Moment) and _tells_of_a_habit(ask, when, before, deed):
        return False
    if ask.only_reminds:
        return bool(deed or not is_timeless)
    if is_timeless or (repeats and ask.has_reason):
        return False
    if not (is_addressed or ask.verb.lastgroup == "set") and _tells_of_last_night(
        when, before, now
    ):
        return False
    return _is_a_call(ask, when, before, deed, is_addressed)


def _tells_of_last_night(when: Moment | Unclear, before: list[Phrase], now: datetime) -> bool:
    """早上五点叫我起床 is a complaint by day. Read wrongly, it would cost a night's sleep."""
    if isinstance(when, Unclear):
        return when.reason is Reason.PAST
    names_its_day = any(has(one, DAY_SLOTS) for one in before)
    return when.at.hour < DAWN_HOUR and not names_its_day and when.at - now > A_NIGHT


def _tells_of_a_habit(ask: _Ask, when: Moment, before: list[Phrase], deed: str) -> bool:
    """Nearly every complaint is of a repeat, so one that is not put to her has to be exact."""
    if not when.repeat:
        return False
    if not ask.only_reminds:  # 每周五催我交周报
        is_to_wake = not deed or _GETTING_UP.fullmatch(deed)
        return not (is_to_wake and any("clock" in one for one in before))
    said = [one.phrase for one in mentions(ask.verb.string[: ask.end])]
    if when.repeat.unit == "day" and not any(has(one, HOUR_SLOTS) for one in said):
        return True  # 天天提醒我还房贷
    return bool(re.search("[的我他她]|了.", deed)) and deed[0] not in "给把"


def _is_a_call(
    ask: _Ask, when: Moment | Unclear, before: list[Phrase], deed: str, is_addressed: bool
) -> bool:
    """For the verbs that also tell what other people do: 明天两点叫我去面试 may be news."""
    if deed and ask.verb[0].endswith("们") and not is_addressed:  # 三点喊我们集合
        return False
    is_soon = any(map(is_delay, before))
    is_exact = any("clock" in one or "second" in one.get("every", ()) for one in before)
    is_coming, is_set = any(has(one, OFFSETS) for one in before), ask.verb.lastgroup == "set"
    # What follows 告诉我 or 通知我 is what someone said.
    if not (is_addressed or is_set or _CALLS.search(ask.verb[0]) or (is_soon and not deed)):
        return False
    if not deed or _GETTING_UP.fullmatch(deed):
        return is_soon or is_exact or is_coming or is_addressed or not before
    is_meant = is_addressed or (is_coming and _GETTING_UP.match(deed))
    is_timed = is_soon or is_set or bool(is_exact and is_meant and not ask.scene)
    return is_timed and isinstance(when, Moment) and bool(_BARE_DEED.fullmatch(deed))


def _what(text: str, folded: str, ask: _Ask, when: Moment | Unclear) -> str:
    """The deed whole, or failing that the scene. Only the words that set the time are taken out."""
    spans = list(when.spans) if isinstance(when, Moment) else time_spans(folded)

    def words(start: int, end: int) -> str:
        inside = [
            (max(a, start) - start, min(b, end) - start) for a, b in spans if a < end and b > start
        ]
        return without_time(text[start:end], inside)

    deed = re.sub(r"(?i)^(?:to|about|that|for) | (?:at|on)$", "", words(*ask.deed))
    if len(deed) > 1 or (deed and not ask.scene):  # a lone 查 has its object in the scene
        return deed
    scene = folded[slice(*ask.scene)] if ask.scene else ""
    if _GETTING_UP.search(ask.verb[0].replace("提醒", "")) or re.search("[睡眯]", scene):
        return deed or WAKE
    # By the time it rings, the 明天 of 明天九点面试 is no longer true.
    said = words_of(mentions(folded))
    spans += [word.span for word in said if not has(word.phrase, HOUR_SLOTS | {"loose"})]
    about = re.sub("^(?:我[要在得]?|[的是])", "", words(*ask.scene)) if ask.scene else ""
    return "，".join(filter(None, (about, deed)))
