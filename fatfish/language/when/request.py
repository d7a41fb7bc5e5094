"""Recognises a plain request for a reminder, so that keeping it needs no model.

The rule is strict: what it passes over still reaches the model and its tools, while a false
reminder would be a promise nobody asked for.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import islice

from fatfish.language.when.phrase import Reason, Unclear
from fatfish.language.when.scan import Mention, blank, fold, mentions
from fatfish.language.when.sentence import ASKING, CLAUSE_END, MAX_CHARS, Moment, moment_for

MAX_REQUESTS = 5

# Checked before anything else, since nearly every message fails it.
_HINT = re.compile(
    r"提醒|[叫喊催戳]|通知|告[诉訴]|艾特|[说說]一|[闹鬧][钟鐘]|[计計][时時]|call|remind|wake|ping|alarm"
    r"|timer",
    re.I,
)
_QUOTED = re.compile(r'“[^“”]*”|「[^「」]*」|『[^『』]*』|"[^"\n]*"|`[^`]*`|(?m:^>.*)')
_KEEP_IN_MIND = re.compile(
    r"(?:别|不要|不许|不准|不能)忘[了记]?|能不能|可不可以|要不然?|don'?t forget"
)
_SOMEONE = (
    r"(?:(?<!其)[他她它]们?|妈妈?|爸爸?|老[板师婆公妈爸大]|领导|同[事学]|[朋室舍]友|医生|护士|经理"
    r"|客户|教练"
    r"|[哥姐弟妹叔]|[小老阿][^点心时午来]|.总|奶奶|爷爷|阿姨|对象|有人|别人|闹钟|手机|系统|日历"
    r"|软件|app|siri|(?<![去到在回])(?:公司|学校|银行)|快递员?|房东|\bs?he|\bthey)"
)
# Looked for in the words of the clause that come before the verb.
_NOT_ASKING = re.compile(
    r"不用|不要|不必|不需|无需|不想|不准|不许|不会|不再|[不没少]$|(?<![特分告区个])别|甭|没有?$"
    r"|取消|删|停止|撤销|关掉"
    r"|改[成到为]|换[成到]|为什么|为啥|怎么|干嘛|几点|什么时候|啥时候|是不是|有没有|会不会|要不要"
    r"|是否|谁|哪(?!怕)|每次"
    r"|谢谢|多谢|感谢|多亏|幸好|幸亏|已经|刚才|刚刚|本来|居然|竟然|总是|老是|一直|经常|[让叫要]你"
    r"|说[过好了]|不是|答应"
    rf"|{_SOMEONE}(?:[都会就还又也要在再来刚 □]|will|would|'ll)*$"
    rf"|{_SOMEONE}(?:[跟和对]我)?说"
    r"|\b(?:don'?t|do not|never|stop|no need|cancel|did(?:n'?t)?|why|when|how|thanks?|said)\b",
    re.ASCII,
)
# Looked for anywhere before the verb in its sentence.
_NOT_PLAIN = re.compile(
    rf"如果|假如|假设|要是|万一|比如|例如|翻译|造句|写一?[个段].{{0,8}}(?:脚本|程序|代码)"
    rf"|{_SOMEONE}(?:[跟和对]我)?说[:,]|\bif\b",
    re.ASCII,
)
# Looked for after the verb.
_TAKEN_BACK = re.compile(
    r"^(?: of\b|了(?!解)|过(?![去来]|[一几\d])|的)|^[^看问查认]{0,12}(?:了[吗么嘛没]|了没有)\W*$"
    r"|(?:的|那个|这个)(?:提醒|闹钟|事)?(?:取消|删|不用|不要(?!忘)|改)"
    r"|[,?](?:算了|不用了|取消)[吧了啦]?(?:,?不用了)?\W*$|是什么意思|怎么说|这句话|这种话|开玩笑|真好"
    r"|的(?:脚本|程序|代码|功能)"
)
# After 叫我 or 催我 these tell of what somebody else did.
_COMPLAINT = re.compile(r"去[^,]{1,12}了\W*$|[^,]*(?:[真好]烦|烦死|气死|无语)")
_WILL_YOU = re.compile(r"(?:(?<![开个的晚早例周年约聚待等过一])会|还记得|(?<![就还于])是)")
_LEAD = (
    r"(?:[ □]|你|请|麻烦|记得|帮忙|帮我|给我|一定|务必|千万|要|再|就|来|也|都|能|可以|准时|到时候?"
    r"|的时候|左右|[之以]?[前后])"
)
_ADDRESSED = re.compile(rf"(?:^|□|记得|麻烦你?|请){_LEAD}*$")
_FILLER_BEFORE = re.compile(
    r"^(?:[\s,，、:：]|一[下次]|记得|到时候|帮我记一?下|给我(?=$)|(?:to|about|that|for|at|on) )+",
    re.I,
)
_FILLER_AFTER = re.compile(
    r"(?:[\s,，。.!！?？~～、]|好[吗嘛么不]|好不好|可以[吗嘛么]|行[吗不]|行不行|谢谢你?|谢啦"
    r"|拜托了?|[哦噢喔呀啊吧啦哈呗嘛吗哟]"
    r"|一下|再|请你?|麻烦你?|记得|帮我|到时候|别忘了|不要忘了|能不能|可以|的时候|的?闹钟|的?倒计时"
    r"|的提醒|\b(?:please|thanks|at|on))$",
    re.I,
)


@dataclass(frozen=True)
class Request:
    what: str  # in the person's own words; empty when they only asked to be called
    when: Moment | Unclear


def find_requests(
    text: str, now: datetime, zone: tzinfo, names: Sequence[str] = ()
) -> list[Request]:
    """The reminders that `text` plainly asks for: nearly always none or one. `names` are hers."""
    if len(text) > MAX_CHARS or not _HINT.search(text):
        return []
    folded = blank(_QUOTED, fold(text))
    found = mentions(folded)
    bare = _mask(folded, [(m.start, m.end) for m in found], "□")
    for name in sorted(filter(None, names), key=len, reverse=True):
        bare = bare.replace(fold(name), "你" * len(name))
    verbs = _verbs(folded, bare, found)
    starts = [0, *(_clause_start(folded, verb.start()) for verb in verbs[1:]), len(text)]
    requests = []
    for verb, start, end in zip(verbs, starts, starts[1:], strict=False):
        when: Moment | Unclear
        try:
            within = [m for m in found if m.start < end]
            when = moment_for(folded[:end], within, verb, now.astimezone(zone))
        except Unclear as unclear:
            when = unclear
        if _is_wanted(verb, when, bare):
            spans = when.spans if isinstance(when, Moment) else ()
            requests.append(Request(_what(_mask(text, spans, "\0"), verb, start, end), when))
    return requests


def _mask(text: str, spans: Sequence[tuple[int, int]], char: str) -> str:
    for start, end in spans:
        text = text[:start] + char * (end - start) + text[end:]
    return text


def _clause_start(text: str, position: int) -> int:
    return max((mark.end() for mark in CLAUSE_END.finditer(text, 0, position)), default=0)


def _verbs(text: str, bare: str, found: list[Mention]) -> list[re.Match[str]]:
    """The verbs that ask. A later one is a new request only with a clause and time of its own."""
    verbs: list[re.Match[str]] = []
    for verb in islice(ASKING.finditer(text), 4 * MAX_REQUESTS):
        start = _clause_start(text, verb.start())
        if verbs:
            clause_end = CLAUSE_END.search(text, verb.end())
            end = clause_end.start() if clause_end else len(text)
            timed = any(start <= m.start < end and "weak" not in m.phrase for m in found)
            if start <= verbs[-1].start() or not timed:
                continue
        if _asks(text, bare, start, verb):
            verbs.append(verb)
    return verbs[:MAX_REQUESTS]


def _asks(text: str, bare: str, clause_start: int, verb: re.Match[str]) -> bool:
    before = _KEEP_IN_MIND.sub("记得", bare[clause_start : verb.start()])
    after = text[verb.end() :]
    sentence = re.split(r"[。!?\n]", bare[: verb.start()])[-1]
    if _NOT_ASKING.search(before) or _NOT_PLAIN.search(sentence) or _TAKEN_BACK.search(after):
        return False
    if re.search("几点|哪天|几号|昨|前天|(?<![早晚])上[周次个]", text[clause_start : verb.start()]):
        return False
    return not (_WILL_YOU.search(before) and re.search(r"[吗么嘛吧?]\W*$", after))


def _is_wanted(verb: re.Match[str], when: Moment | Unclear, bare: str) -> bool:
    """提醒我 is a request even with no time. 叫我 and 告诉我 mean other things too."""
    timeless = isinstance(when, Unclear) and when.reason is Reason.NO_TIME
    before = _KEEP_IN_MIND.sub("记得", bare[_clause_start(bare, verb.start()) : verb.start()])
    if "提醒" in verb[0] or verb[0].startswith(("remind", "set")):
        able = re.fullmatch(r"[吗么嘛]\W*", bare[verb.end() :])  # 你能提醒我吗
        return not timeless or bool(_ADDRESSED.search(before) and not able)
    if timeless or not (verb[0].isascii() or _ADDRESSED.search(before)):
        return False
    if re.match("告诉|通知|[跟和]", verb[0]):
        return bool(re.search("[点:分秒后]", verb.string[: verb.start()])) and "□" in before
    after = bare[verb.end() :]
    is_a_name = re.match("[妈爸哥姐弟妹]|[小老阿].[吧就]?\\W*$|主人|宝", after)
    return not (is_a_name or _COMPLAINT.match(after))


def _what(text: str, verb: re.Match[str], start: int, end: int) -> str:
    """The words after the verb, or failing that the words before it. Times are NULs by now."""
    after = re.sub(r"^[\0的 ]*(?:闹钟|倒计时|提醒我?)", "", text[verb.end() : end])
    after = re.sub(r"[,，][^,，]{0,6}(?:提醒|叫|喊)我\W*$", "", after)
    after = re.split(r"(?<=\w)(?:[。！？!?\n]|[,，](?=谢|对了|顺便|另外))", after, maxsplit=1)[0]
    before = text[start : verb.start()]
    if "提醒" not in verb[0] and ("睡" in before or len(before.strip("\0,， ")) <= 3):
        before = "起床" if "睡" in before else ""  # the rest is only a pet name
    for words in (after, before):
        words = _FILLER_BEFORE.sub(
            "", re.sub(r"[在从]?\0+(?:左右|的时候|[之以]?前(?![往台]))?", "", words)
        )
        while filler := _FILLER_AFTER.search(words, max(len(words) - 8, 0)):
            words = words[: filler.start()]
        if len(words) > 1 or (words and words not in "你能再就给"):
            return " ".join(re.sub('^[“"「]([^“"「]+)[”"」]$', r"\1", words).split())
    return (
        "起床" if re.search("醒$|起|wake", verb[0].replace("提醒", "")) or "叫醒" in verb[0] else ""
    )
