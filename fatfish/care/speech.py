"""The owner's own words in a message, as short clauses that rules can match whole.

The patterns in this package are strings, so that each is compiled only when first needed.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

MOST_READ = 600  # characters: of a longer message, its two ends

OTHERS = (
    "(?:[他她它]们?|别人|有人|大家|对方|我?的?(?:爸爸?|妈妈?|老[爸妈板师公婆大]|[男女]朋友|[男女]友"
    "|对象|朋友|同[事学桌]|室友|舍友|领导|经理|主管|组长|导师|客户|甲方|闺蜜|前任|邻居|房东|医生"
    "|哥哥?|姐姐?|弟弟?|妹妹?|儿子|女儿|孩子|宝宝|娃|爷爷|奶奶|外[公婆]|家人|家?[猫狗])们?"
    "|[小老][王李张刘陈赵])"
)
PARTICLES = "[了啦咯喽啰咧嘞啊呀哇哦噢喔哟呦哈呐捏惹鸟嘛吧呗哒滴耶嗷喵]"

_CODE = r"(?s:```.*?(?:```|$))"
_QUOTED = (
    r"`[^`]*`|“[^”]*”|「[^」]*」|『[^』]*』|‘[^’]*’|《[^》]*》|\"[^\"]*\""
    r"|(?<![a-z])'[^']*'|\[[^\]]*\]|https?://\S+|(?m:^ *>[^\n]*)"
)
_SAYS = "(?:说(?!话)|问|讲|喊|吼|骂|回复?|发消息来?|发来|写)"
_REPORTED = (
    f"(?:(?<![被挨]){OTHERS}[^,.!?。;\n ]{{0,6}}?(?:{_SAYS}(?!家|来|去)|:)"
    f"|[跟对和给][^你我,。 ]{{1,4}}(?:说(?!话)|讲(?!话))"
    "|(?<![你我别再天要用是老总直以能来续])[跟对]我说|(?<![你我])说:|[听据]说|比如|例如"
    "|假如|假设|台词|歌词|翻译)[^!?。;\n]*"
)
_FILLER = "(?:哈哈+|嘿嘿+|嘻嘻+|呜呜+|啊啊+|好啦|好了|好的|好吧|行了|哎呀|[唉哎害嗯哦噢哼呼]+|ok)"
_PLAYFUL = "~|嘻嘻|嘿嘿|哈哈|[😘🥰😜😝😚🤭😊😂❤]"
_PET_NAMES = ("宝贝", "宝宝", "亲爱的", "鱼鱼")
_A_CHILD = "(?<=宝宝)[睡醒起吃]"
_ASKS = "[吗么]$|(?<!完)没有?$|[了的]不$|是不是|有没有|几点|什么时候|啥时候"
_SIMPLIFIED = str.maketrans(
    "飯來覺睏剛還沒準備會開點別動煩討厭謝歡難過慮壓氣說話們這麼嗎對愛貼個時鐘靜擾長簡細從後給發關課試線",
    "饭来觉困刚还没准备会开点别动烦讨厌谢欢难过虑压气说话们这么吗对爱贴个时钟静扰长简细从后给发关课试线",
)


@dataclass(frozen=True)
class Clause:
    text: str
    asks: bool


@dataclass(frozen=True)
class Speech:
    clauses: tuple[Clause, ...]
    length: int  # of the whole message, quotations included
    playful: bool

    @property
    def text(self) -> str:
        return ",".join(clause.text for clause in self.clauses)

    @property
    def statements(self) -> list[str]:
        return [clause.text for clause in self.clauses if not clause.asks]


def own_words(message: str, her_names: Iterable[str] = ()) -> Speech:
    """Leave out what is quoted or reported, her name, emoji and throat-clearing."""
    text = re.sub(_CODE, "\n", message)
    if len(text) > MOST_READ:
        text = f"{text[: MOST_READ // 2]}\n{text[MOST_READ // 2 :][-MOST_READ // 2 :]}"
    text = unicodedata.normalize("NFKC", text).lower().translate(_SIMPLIFIED)
    text = re.sub("[\ufeff\u200b-\u200d]", "", text)
    text = re.sub(_REPORTED, "\n", re.sub(_QUOTED, " ", text))
    for name in sorted((*her_names, *_PET_NAMES), key=len, reverse=True):
        text = re.sub(f"(?<![叫喊]我){re.escape(name.lower())}(?![a-z]|{_A_CHILD})", " ", text)
    text = re.sub("(?<=[a-z])['’](?=[a-z])|(?<=[0-9a-z]) (?=\\w)|(?<=\\w) (?=[0-9a-z])", "", text)
    clauses = []
    for words, mark in re.findall(r"((?:\w|(?<=\d)[:.-](?=\d))+)(\W*)", text):
        if core := re.sub(f"^{_FILLER}(?!$)|(?<=.)(?:哈哈+|嘿嘿+|hh+|233+|qaq|zz+)$", "", words):
            core = re.sub(r"^(\D{2,6}?)\1+$", r"\1", core)  # 睡了睡了
            clauses.append(Clause(core, "?" in mark or bool(re.search(_ASKS, core))))
    return Speech(tuple(clauses), len(message.strip()), bool(re.search(_PLAYFUL, text)))


def about_software(speech: Speech) -> bool:
    """A long message in which 别提醒 or 烦死了 is likelier a requirement or a bug than feedback."""
    terms = (
        "代码|函数|接口|程序|脚本|报错|编译|部署|插件|配置|模块|数据库|服务器|软件|用户"
        "|弹窗|按钮|功能"
        "|需求|逻辑|日志|变量|机器人|提示词|页面|bug|api|app|python|java|sql|error|prompt"
    )
    return speech.length > 40 and bool(re.search(terms, speech.text))
