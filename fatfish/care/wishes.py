"""Plain requests about her care and her way of talking. They are meant, whatever the mood."""

import re
from dataclasses import dataclass, field

from fatfish.care.spans import CLOCK, ENGAGED
from fatfish.care.speech import OTHERS, PARTICLES, Speech
from fatfish.care.state import OccasionKind
from fatfish.memory.statements import SURNAMES

_DONT = (
    "(?:别|不要|不用|不必|不许|不准|不需要|无需|请勿|甭|停止|取消|关掉|关闭|不想让?你"
    "|不希望你|不喜欢你)"
)
_OFTEN = "(?:老是?|总是?|一直|天天|每天|整天|动不动就?|那么频繁地?|这么频繁地?|频繁地?)"
_AGAIN = f"(?:你|再|来|在|没事就?|{_OFTEN}){{0,3}}"
_CONTACT = (
    "(?:主动(?:来|给我|跟我|和我)?(?:找我|联系我?|发消息|发信息|说话|聊天?|搭话|关心我?"
    "|打扰我?|消息|发)"
    "|(?:找|联系|打扰|骚扰|吵|烦)我|给我发(?:消息|信息)|发(?:消息|信息)给我|打扰)"
)
_PROMPT = "(?:提醒|催|问|叫|喊|管|劝|唠叨|念叨|[跟和对给]我[说发道]|说|发)"
_TOPICS = {
    "早安|早上好|起床|早上": {OccasionKind.MORNING},
    "(?<!下)上班": {OccasionKind.BEFORE_WORK},
    "下班": {OccasionKind.OFF_WORK},
    "午饭|午餐|中饭|中午": {OccasionKind.LUNCH},
    "晚饭|晚餐": {OccasionKind.DINNER},
    "(?<!中午)(?:吃饭|吃没吃|吃了[没吗]|吃什么|吃啥|三餐|饭点)": {
        OccasionKind.LUNCH,
        OccasionKind.DINNER,
    },
    "睡|晚安|熬夜": {OccasionKind.BEDTIME},
    "生日|纪念日": {OccasionKind.DATES},
}
_STYLES = {
    ("length", "说话简短一点，少铺垫"): (
        "(?:简?短|简洁|精简|简单)一?[点些]|少说一?点|[话字]少一?点|别"
        "(?:说|写|发|回)?[那这]么(?:长|多|啰嗦)"
        "|(?:别|不要)太?(?:啰嗦|罗嗦|废话|长篇大论|太长)|长话短说|(?<=[话复答息])太长|少一?点?废话|"
        "(?:be|keepit)(?:brief|short)"
    ),
    ("length", "说得详细一点"): "(?:详细|长|具体)一?[点些]|多说一?点",
    (
        "emoji",
        "不要用表情和颜文字",
    ): f"(?:{_DONT}{_AGAIN}|少)[用发加带](?:那么多|一?点)?(?:表情包?|emoji|颜文字)",
    ("emoji", "多用一点表情"): "多[用发加]一?点?(?:表情包?|emoji|颜文字)",
    (
        "questions",
        "不要总是反问或追问",
    ): f"{_DONT}{_AGAIN}(?:反问|追问|问我?(?:那么多)?问题)我?|少问一?点",
    ("tone", "说话正经一点，不撒娇不卖萌"): (
        f"(?:{_DONT}{_AGAIN}|少)(?:[那这]么)?(?:撒娇|卖萌|肉麻|油腻)|(?:正经|正常|严肃)一?点"
    ),
    ("tone", "说话温柔一点"): f"温柔一?[点些]|{_DONT}(?:[那这]么|太)凶",
    ("advice", "不要说教"): f"(?:{_DONT}{_AGAIN}|少)(?:说教|讲大?道理)",
    ("plainness", "说大白话，不要书面腔"): "说人话|口语化?一?点|别[那这]么(?:官方|书面|正式)",
    ("directness", "有话直说"): f"直接一?点|有话直说|{_DONT}(?:绕弯子|拐弯抹角)",
}
_POLITE = (
    "(?:请|麻烦|拜托|求求?你|你|以后|今后|下次|能不能|可不可以|可以|能|还是|尽量|给我"
    "|[跟和]我){0,4}"
)
_TALKING = (
    "(?:说话|讲话|回复|回答|消息|说|讲|回|语气)?(?:的时候|得)?"
    "(?:可以|能不能|能|尽量|再|稍微|都|要){0,2}"
)
_PLEASE = f"(?:就[好行]|好不好|行不行|可以|[好行])?[吗么]?{PARTICLES}{{0,2}}"
# Turns a request inside out (我没说别找我) or hands it to someone else (让他别找我).
_NOT_MEANT = f"没有?[说让叫]|谁[说让叫]|怎么|为什么|为啥|如果|要是|{OTHERS}|[特区分告个性识级]$"
_LEAVE_ME = (
    f"(?:{_DONT}{_AGAIN}{_CONTACT}(?:聊天|说话|消息)?|^你?(?:别|不要)再发(?=了)"
    f"|不想再?收到你?的?.{{0,2}}消息)"
    f"了?{_PLEASE}$|dont(?:message|text)me|stop(?:messag|text)ing"
)
_PEACE = (
    "^(?:请|你|先|让我|给我|今天|我想){0,3}"
    "(?:安静|静一?静|一个人[待呆]|免打扰|(?:闭嘴|消停)(?=.*[时钟会]))"
    f"(?:一?[点些下]|一?会儿?|.{{1,5}}(?:小时|分钟|天)|到.{{1,8}})?{_PLEASE}$"
)
_FOR_A_WHILE = "[今明][天晚]|现在|暂时|先|一?会儿?|小时|分钟|前|[这两三几0-9]天|这周|这个?星期"
_FOR_GOOD = "(?<![点半])(?:以后|今后)|永远|再也|从.{1,3}(?:起|开始)"
_AT_TIMES = f"{_OFTEN}|[上下]午|周末|期间|时间|[班课会]时?[别不]|{CLOCK}[之以]?后"
_ON_CONDITION = "(?:的时候|的话|[不没][回理]你?),?你?就?[别不]|^(?:如果|要是)"
_A_PASSING_REASON = f"今[天晚]|现在|[上下]午|{ENGAGED}|我[去先]|睡|小时|分钟|这[两几]天"
_TAKEN_BACK = f"(?:我?开个?玩笑|[骗逗]你玩?|才怪|说着玩)的?{PARTICLES}?"
_A_NAME = (
    "(?:主人|宝[贝宝]|亲爱的|老[公婆板大师]|[哥姐]{2}|大[哥姐叔佬]|笨蛋|傻瓜|先生|小姐|同学|全名|大名"
    "|[小老阿](?![心来是去])\\w|\\w(?:[总哥姐]|老师)|[a-z]{2,12}"
    f"|[{SURNAMES}]\\w\\w??(?=吧|就[好行]))"
)
_PARTS_OF_DAY = {
    "早上|早晨|一大早": {OccasionKind.MORNING, OccasionKind.BEFORE_WORK},
    "中午|午休": {OccasionKind.LUNCH},
    "晚上": {OccasionKind.DINNER, OccasionKind.BEDTIME},
    "半夜|夜里|深夜": {OccasionKind.BEDTIME},
}
_FEWER = (
    "少(?:主动|来)?(?:找我|发一?点?消息|打扰我?|联系我?)|(?:消息|找我|主动).{0,3}少一?[点些]"
    "|(?:^你.{0,4}|^消息|找我)太(?:频繁|勤)|^(?:你发得?|消息)太多|(?:别|不要)[这那]么(?:频繁|勤)"
    "|^别发了$"
)
_MORE = "(?<!不)多(?:多|来|主动){0,2}(?:找|关心|联系){1,2}我|^你?(?:可以|要)?再?主动一?[点些]"
_AS_BEFORE = "(?<![不别])(?:可以|继续|恢复|还是|随时|欢迎|重新)(?:再|来|继续|要)?"


@dataclass
class Wishes:
    stop: bool = False
    resume: bool = False
    fewer: bool = False
    more: bool = False
    quiet: str = ""  # the clause that asks for it, which may say for how long
    mute: set[OccasionKind] = field(default_factory=set)
    unmute: set[OccasionKind] = field(default_factory=set)
    styles: dict[str, str] = field(default_factory=dict)  # a wish for each aspect

    def __bool__(self) -> bool:
        return any(vars(self).values())


def _meant(pattern: str, clause: str) -> bool:
    if not (found := re.search(pattern, clause)):
        return False
    before = clause[: found.start()]
    # 不是让你别找我 denies it; 不是让你别找我吗 insists on it.
    denied = re.search("不是[说让叫]", before) and not re.search("[吗么嘛]$", clause)
    return not (denied or re.search(_NOT_MEANT, before))


def _named(table: dict[str, set[OccasionKind]], clause: str) -> set[OccasionKind]:
    return {kind for words, kinds in table.items() if re.search(words, clause) for kind in kinds}


def _read_leave_me(clause: str, message: str, asked: Wishes) -> None:
    """A stop lasts until it is lifted, so a sign of a shorter meaning wins over it."""
    for_good = re.search(_FOR_GOOD, message)
    if re.search(_FOR_A_WHILE, re.sub(f"以前|{_FOR_GOOD}", "", clause)):
        asked.quiet = clause
    elif kinds := _named(_PARTS_OF_DAY, clause):
        asked.mute |= kinds
    elif re.search(_AT_TIMES, clause) or re.search(_ON_CONDITION, message):
        asked.fewer = True
    elif re.search("[吵烦]我", clause) and not for_good:
        return  # annoyance, to be read in its context
    elif for_good or "再" in clause:
        asked.stop = True
    elif re.search(_A_PASSING_REASON, message) or re.search("(?<!主动)打扰", clause):
        asked.quiet = message
    else:
        asked.stop = True


def _read_contact(clause: str, message: str, asked: Wishes) -> None:
    topics = _named(_TOPICS, clause)
    reminder = "(?:[吃午晚]饭|[上下]班|睡[觉前]|起床|生日)的?提醒"
    if topics and _meant(f"{_DONT}{_AGAIN}(?:主动)?(?:{_PROMPT}|[早晚]安|{reminder})", clause):
        if not re.search("[今明][天晚早]|这次|现在|^别说(?![早晚]安)", clause):
            asked.mute |= topics
    elif topics and _meant(f"{_AS_BEFORE}{_PROMPT}", clause):
        asked.unmute |= topics
    elif _meant(_LEAVE_ME, clause):
        _read_leave_me(clause, message, asked)
    elif re.search(_PEACE, clause):
        asked.quiet = clause
    elif _meant(_FEWER, clause):
        asked.fewer = True
    elif _meant(_MORE, clause):
        asked.more = asked.resume = True
    elif _meant(f"{_AS_BEFORE}(?!打扰|骚扰|吵|烦){_CONTACT}", clause):
        asked.resume = True


def _read_address(clause: str, asked: Wishes) -> None:
    """Each name is an aspect of its own, so that 别叫我宝贝 leaves 叫我老王 standing."""
    calls = f"(?:{_DONT}{_AGAIN}|就|直接|改)?(?:叫|喊|称呼)我({_A_NAME})了?"
    if found := re.fullmatch(f"{_POLITE}{calls}{_PLEASE}", clause):
        verb = "不要叫我" if re.search(_DONT, clause[: found.start(1)]) else "叫我"
        asked.styles[f"address:{found[1]}"] = f"{verb}“{found[1]}”"


def wishes_in(speech: Speech, muted: set[OccasionKind]) -> Wishes:
    asked = Wishes()
    clauses = [clause.text for clause in speech.clauses]
    if any(re.fullmatch(_TAKEN_BACK, clause) for clause in clauses[1:]):
        return asked
    for clause in clauses:
        _read_contact(clause, speech.text, asked)
        _read_address(clause, asked)
        for (aspect, wish), words in _STYLES.items():
            if re.fullmatch(f"{_POLITE}{_TALKING}(?:{words}){_PLEASE}", clause):
                asked.styles[aspect] = wish
    asked.unmute &= muted  # or 可以提醒我吃饭吗, which asks for a reminder, would count
    return asked
