"""Plain statements that need no model: 记住…, 我叫…, 我对…过敏, 我搬到…了.

A rule that fires wrongly plants a false fact, while one that does not fire leaves the line to the
model. So each takes a whole clause and nothing doubtful.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from fatfish.memory import comparing

MemoryKind = Literal["profile", "promise", "preference", "fact", "event", "emotion"]
LASTING = 0.9
LONGEST_SENTENCE = 200
MOST_STATEMENTS = 5

_WORTH_A_LOOK = r"[记記][住下好着一]|叫|名字|过敏|住|搬|定居|生日|(?i:remember|my name|allergic)"
_UNREAL = (
    r"如果|假如|假设|(?<![主只重需])要是|万一|假装|就当|开玩笑|骗你|逗你|才怪|梦[到见]|扮演"
    r"|翻译[:：成一]"
    r"|(?i:\b(?:if|suppose|pretend|kidding|lol|jk)\b)"
)
_ASKING = (
    r"[?？](?![A-Za-z0-9])|[吗么没]$|什么|啥|谁|哪|几[月号岁点]|多[少久长难]|怎么|是不是|有没有"
)
_TAKING_BACK = (
    r"(?<![别要能会])忘掉|(?:^|[你请，,。])忘[记了]|把.{1,30}[忘删][掉记了]|删[掉除]|别记|不[要用]记"
    r"|(?i:(?:^|please )/?forget\b)"
)
_HEARSAY = r"[“「『\"]|[说问讲道][:：，,]|比如|例如|台词"
_PLEASE = "(?:[请請]|麻烦|你要|你|一定要|[帮幫]我|给我)"
_NOTE = "(?>[记記]住|记下来?|记一下|记好|记着)"
_KEEP = (
    # A bare 记住了 answers her, and 记住单词的方法 only speaks of remembering.
    rf"(?:{_PLEASE}{{1,3}}|(?!记..?了(?![，,:：]我)|[^我]*(?:[方办]法|技巧|诀窍|容易))){_NOTE}"
    r"(?:(?:[了啊哦哈]|这个|这件事|一件事)(?=[，,:：]))?"
    r"[，,:：\s]*+(?![了啦啊哦吧的]|.*[好太很真]难)(.{3,})"
    rf"|(我.{{2,}})[，, ]{_PLEASE}{{0,3}}{_NOTE}[哦啊呀哈]?"
    r"|(?i:(?:please )?remember(?: that|:) )(.{3,})"
)
_POINTS_ELSEWHERE = "提醒我|[叫喊]我起|这[个些件句点种]|刚才|上面|[我你]所?说[过的]"
_KIN = "妈妈?|爸爸?|老婆|老公|[男女]朋友|对象|前任|前[男女]友|儿子|女儿|奶奶|爷爷|外婆|外公"
_NOT_A_NAME = (
    "我你他她它您了的个过着得不来去起醒吃喝做点车卖人好啥声上下到一这那别先再就也都滴餐破停"
)
SURNAMES = "王李张刘陈杨黄赵吴周徐孙朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蔡蒋杜苏魏沈"
_NAME = (
    rf" ?([^\W\d_a-zA-Z{_NOT_A_NAME}]{{2,4}}|[{SURNAMES}][^\W\d_a-zA-Z我你他她了来去]{{1,2}}"
    r"|[A-Za-z]{2,20}(?: [A-Za-z]{2,20})?)"
)
_CITIES = (
    "北京|上海|天津|重庆|广州|深圳|杭州|南京|苏州|成都|武汉|西安|长沙|郑州|济南|青岛|合肥|福州|厦门|南昌|昆明|贵阳"
    "|南宁|海口|三亚|沈阳|大连|长春|哈尔滨|石家庄|太原|呼和浩特|兰州|西宁|银川|乌鲁木齐|拉萨|香港|澳门|台北|宁波"
    "|无锡|常州|南通|徐州|扬州|温州|绍兴|嘉兴|金华|台州|佛山|东莞|珠海|惠州|中山|汕头|泉州|烟台|潍坊|洛阳|唐山"
    "|保定|桂林|大理|绵阳|宜昌|东京|大阪|首尔|新加坡|伦敦|巴黎|柏林|纽约|旧金山|洛杉矶|悉尼|墨尔本|多伦多|温哥华"
)
_HOME = (
    rf"(?P<who>{_KIN})?(?:现在|目前|已经|最近|刚|还|一直|终于|上周|上个?月|[今昨][天年])*"
    rf"(?:住在?|搬家?[到去来]|定居在?)了?"
    rf"(?P<place>(?:{_CITIES})市?(?:\w{{2,3}}区)?|\w{{2,3}}(?<![城超夜闹])[市县省])了?"
)
_FIGURES = r"[\d年一二三四五六七八九十正冬腊闰初廿]{1,8}"
_BIRTHDAY = rf"(?P<who>{_KIN})?的?生日[是在:：]?(?:农历|阴历)?{_FIGURES}月{_FIGURES}[日号]?"
_ALLERGY = (
    r"(?:对|(?=青霉素|头孢|花生|海鲜|芒果|酒精|花粉|牛奶|鸡蛋|坚果|[猫狗]毛|尘螨))"
    r"(?!上[班学课]|工作|学习|加班|早起|社交|数学|爱情|浪漫)"
    r"(?P<what>[^\W你他她这那]{1,12}?)(?:并?不再?|没有?|有点|严重|也)?过敏了?"
)
# A person has one of each at a time.
_DETAIL = (
    r"我的?(\w{0,6}?(?:手机号|电话|车位|车牌|工号|学号|门牌|密码|暗号|地址|邮箱|血型|身高|体重|鞋码))"
    r"(?:号码?)?(?:现在)?(?:是|[改换][成为到]).+"
)
_STANCE = r"^我(?:现在|已经|其实)*(不?)再?(喜欢|爱?[吃喝]|爱|怕|想|会|能)(.+?)了?$"


@dataclass(frozen=True)
class Statement:
    text: str
    kind: MemoryKind = "fact"
    importance: float = LASTING
    asked: bool = False
    """The person asked her to keep it."""


def is_unreal(sentence: str) -> bool:
    """A joke, a dream or a supposition."""
    return bool(re.search(_UNREAL, sentence))


def asks_to_forget(text: str) -> bool:
    return bool(re.search(_TAKING_BACK, text))


def sentences(text: str) -> list[str]:
    return re.findall(r"(?:[^。！!？?\n]|[!?](?=[A-Za-z0-9]))+[。！!？?]?", text)


def caught(message: str, names: Sequence[str] = ()) -> list[Statement]:
    """What `message` states outright. `names` are hers, since it may open with one."""
    if len(message) > 10 * LONGEST_SENTENCE or not re.search(_WORTH_A_LOOK, message):
        return []
    if asks_to_forget(message) or "```" in message:
        return []
    found: list[Statement] = []
    for number, sentence in enumerate(map(comparing.clean, sentences(message))):
        sentence = sentence.rstrip("。！!~～ ")
        for name in names:
            sentence = sentence.removeprefix("@").removeprefix(name).lstrip("，,:： ")
        if len(sentence) > LONGEST_SENTENCE:
            continue
        if kept := re.fullmatch(_KEEP, sentence):
            found += _asked_to_keep(kept[kept.lastindex or 0])
        elif not (is_unreal(message) or re.search(_HEARSAY, sentence)):
            # A message that opens with 搬到成都了 leaves out the 我.
            opens_with_a_move = not number and re.match("(?:终于|已经|刚)?搬家?到", sentence)
            found += _plain("我" * bool(opens_with_a_move) + sentence)
    return found[:MOST_STATEMENTS]


def topic(text: str) -> str:
    """A thing that has one value at a time, if the whole text is about it. Else empty."""
    if len(text) > 40:
        return ""
    said = comparing.bare(comparing.folded(text))
    for name, pattern in _topics().items():
        if found := pattern.fullmatch(said):
            parts = found.groupdict()
            whose = comparing.relatives(parts.get("who") or "")
            return ":".join([name, *whose, *filter(None, [parts.get("what")])])
    return ""


def detail(text: str) -> str:
    """The topic of 我的车位是B2. Only what is said gets one: an imported list may hold many."""
    found = re.fullmatch(_DETAIL, text)
    return f"detail:{found[1].replace('的', '')}" if found else ""


def opposite(text: str) -> str:
    """我喜欢榴莲 for 我不喜欢榴莲了, and the other way round. Else empty."""
    found = re.match(_STANCE, text)
    return f"我{'' if found[1] else '不'}{found[2]}{found[3]}" if found else ""


@cache
def _topics() -> dict[str, re.Pattern[str]]:
    patterns = {
        "name": rf"(?:名字[叫是]|名?叫做?){_NAME}",
        "home": _HOME,
        "birthday": _BIRTHDAY,
        "allergy": _ALLERGY,
    }
    return {name: re.compile(pattern) for name, pattern in patterns.items()}


def _asked_to_keep(text: str) -> list[Statement]:
    if re.search(_ASKING, text) or re.search(_POINTS_ELSEWHERE, text):
        return []
    plain = list(_plain(text))
    if len(plain) == len(comparing.clauses(text)):
        return [Statement(one.text, one.kind, asked=True) for one in plain]
    return [Statement(text, asked=True)]


def _plain(sentence: str) -> Iterator[Statement]:
    parts = comparing.clauses(sentence)
    if sentence.endswith(("?", "？")):
        del parts[-1:]
    for clause in parts:
        if re.search(_ASKING, clause):
            continue
        if re.fullmatch(
            r"(?i)my name is [a-z]+( [a-z]+)?\.?|i(?:'m| am) allergic to [a-z ]+\.?", clause
        ):
            yield Statement(clause)
        clause = re.sub(
            r"^(?:其实|对了|不对|不过|现在|别忘了|你?要记得)|[啊呀哦啦哈]+$", "", clause
        )
        said = comparing.bare(clause).removeprefix("其实")
        if not clause.startswith("我") or clause.startswith("我们"):
            continue
        about = topic(said).partition(":")[0]
        if about == "name":
            yield Statement(clause, "profile")
        elif about == "home" and (home := _topics()["home"].fullmatch(said)):
            yield Statement(f"我{home['who'] or ''}住在{home['place']}", importance=0.8)
        elif about or re.fullmatch(rf"(?:{_KIN}|家?的?[猫狗])(?:的?名字[叫是]|叫){_NAME}", said):
            yield Statement(clause)
