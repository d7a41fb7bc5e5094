"""How the owner says they are, by the words they use."""

import re
from enum import StrEnum

from fatfish.care.speech import OTHERS, Speech


class Feeling(StrEnum):
    SAD = "sad"
    UNWELL = "unwell"
    ANXIOUS = "anxious"
    ANGRY = "angry"
    TIRED = "tired"
    HUNGRY = "hungry"
    BETTER = "better"
    GLAD = "glad"


LOW = {Feeling.SAD, Feeling.UNWELL, Feeling.ANXIOUS, Feeling.ANGRY, Feeling.TIRED}
HURT = LOW - {Feeling.TIRED}  # worth coming back to later

# The first that fits is the one that counts.
_WORDS = {
    Feeling.BETTER: (
        "好多了|好[点些]了|没事了|缓过来了|想开了|退烧了|不(?:难过|难受|疼|生气|焦虑)了"
    ),
    Feeling.SAD: (
        "难过|伤心|想哭|(?<!笑)哭了|在哭|委屈|崩溃|沮丧|失落|低落|郁闷|抑郁|绝望"
        "|孤[独单]|心[累碎酸塞]"
        "|心里难受|不开心|不高兴|心情(?:[很好太有点]{0,2}[差糟]|不太?好)|emo(?![a-z])"
        "|破防|撑不[住下]"
        "|分手了|失恋|被(?:.{0,3}[骂批]|裁|甩|拒|开除|辞退)|挨骂|挂科|考砸|搞砸"
        "|面试[挂黄]|去世|吵架"
        "|不想活|活着没意思|sosad|depressed"
    ),
    Feeling.UNWELL: (
        "不舒服|难受|生病|发烧(?!友)|感冒|咳嗽|拉肚子|想吐|头晕|痛经|住院|受伤"
        "|(?:头|胃|肚子|牙|腰|嗓子|喉咙|背|腿|脖子)[好很有点又太特别]{0,2}[疼痛]"
    ),
    Feeling.ANXIOUS: (
        "焦虑|紧张|害怕|心慌|好慌|不安(?![全装排静])|忐忑"
        "|压力[好很太特别有点山真]{0,2}大|失眠|睡不着"
        "|[好很]担心|愁死|发愁|anxious|stressed"
    ),
    Feeling.ANGRY: "生气|气死|气炸|好气(?![色氛质])|火大|恼火|愤怒|窝火|气得",
    Feeling.TIRED: (
        "(?<![积拖连劳日])累(?![计积加赘])|疲[惫劳倦]|精疲力[尽竭]|没力气|没精神|好困"
        "(?![难惑扰])|困死"
        "|熬夜|通宵|没睡好|tired|exhausted"
    ),
    Feeling.HUNGRY: "[好很真点]饿|饿[了死]|(?<!吃)没吃[早午晚]?饭|没顾上吃",
    Feeling.GLAD: (
        "好消息|[好很太超真]开心|[好很太超真]高兴|开心死|"
        "(?:面试|考试|答辩|审核|科目.|[四六]级)通?过[了啦]"
        "|通过[了啦]|考[上过][了啦]|上岸|录取|升职|加薪|涨[薪工]|转正|中奖|[得获拿]奖"
        "|脱单|毕业[了啦]"
        "|发[年奖]|(?:拿|收)到.{0,6}offer|成功[了啦]|搞定[了啦]"
    ),
}
_NOT_THEIRS = (
    f"(?:[不没别]|没有|不用|不要|不会|不再)(?:太|是很|怎么|那么|觉得|算)?$|^(?:如果|要是|万一)"
    f"|^(?:今天|最近|刚才)?(?:你|{OTHERS})(?!.*我)"
)
_PRESSING = (
    "加班|上线|发版|考试|考研|考公|期末|答辩|面试|论文|截稿|赶[工稿]|述职|汇报|比赛|手术"
    "|搬家|deadline|ddl"
)


def feeling_in(speech: Speech) -> Feeling | None:
    """Denials (不累), questions (你累吗) and other people's feelings are passed over."""
    for feeling, words in _WORDS.items():
        for clause in speech.statements:
            found = re.search(words, clause)
            if found and (
                found[0] == "去世" or not re.search(_NOT_THEIRS, clause[: found.start()])
            ):
                return feeling
    return None


def pressing_matter(text: str) -> str:
    """The word for what is weighing on them, such as 加班, or nothing."""
    found = re.search(f"(?<![不没])(?<!不用)(?:{_PRESSING})(?!.{{0,2}}(?:完|结束|过了))", text)
    return found[0] if found else ""


def likes_care(memory: str) -> bool:
    cared_for = "(?:被|有人|别人|她|你).{0,4}(?:关心|惦记|照顾|在乎|哄|管着|念叨)"
    return bool(
        re.search(f"(?<!不)(?<!不太)(?:喜欢|希望|享受|渴望){cared_for}|嘴硬|口是心非", memory)
    )
