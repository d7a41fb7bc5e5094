"""Telling whether a group line calls her by name, or only holds it: 小鱼，在吗 and not 小鱼干."""

import re
from collections.abc import Iterable
from functools import lru_cache

_BEFORE = "喂|嘿|哎|诶|嗨|那|所以|请问|问问|问下|呼叫|召唤|亲爱的|hi|hey|hello"
# What is said to someone right after their name.
_OPENERS = (
    "[你您我咱]|在(?![水河海缸池锅])|帮|替|给|请|快|来|过来|出来|别|不要|说|讲|告诉|回答|提醒|记[得住一下]|查"
    "|看[看一下这]|听|唱|陪|教|介绍|推荐|翻译|解释|算|写|发[个一张]|救|醒|起床|睡|早|午安|中午|下午|晚|好呀|好啊"
    "|[今明昨后]天|今晚|现在|最近|刚才|知道|觉得|喜欢|会不会|能不能|可不可以|要不要|有没有|是不是|为什么|干[嘛啥吗什]"
    "|怎么(?:[看说了办不]|样)|谢|拜拜|再见|生日|新年|加油|抱抱|[呀啊呢哎诶酱]|同学|宝|姐|老师"
)
_CLOSERS = (
    "[吗呢吧啊呀嘛啦哦]|你好?|早安?|[早晚]上好|[午晚]安|谢谢|谢了|多谢|拜拜|再见|加油|辛苦了|快乐"
)
# With one of these after it, the name is part of another word or is being talked about.
_COMPOUND = "干儿苗缸塘池汤丸片肉头尾刺子仔群们的和跟与游"
_AS_A_FISH = "好吃|好养|多少钱|怎么[做养卖烧吃]|能吃|刺多"
_QUESTION = r"[^。！!\n]{0,40}(?:[吗么?？]|几点|多少|了没|啥)"


def calls(text: str, names: Iterable[str]) -> bool:
    return bool(_pattern(tuple(names)).search(text))


@lru_cache(maxsize=2)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    name = f"(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))}){{1,3}}"
    start, end = r"(?<![\w“「《\"])", r"(?![\w”」》\"])"
    return re.compile(
        rf"@{name}(?![{_COMPOUND}a-z0-9])|(?:{_CLOSERS}){name}{end}"
        rf"|{start}(?:{_BEFORE})?{name}(?!{_AS_A_FISH})"
        rf"(?:{end}|{_OPENERS}|(?![{_COMPOUND}a-z0-9]){_QUESTION})",
        re.IGNORECASE,
    )
