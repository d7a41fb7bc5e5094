"""Festivals by name. Each says where it falls; the calendars in `days` find the date."""

from fatfish.language.when.phrase import Phrase, Rule


def _solar(month: int, day: int) -> Phrase:
    return {"month": month, "monthdays": (day,)}


def _lunar(month: int, day: int) -> Phrase:
    return {"month": month, "monthdays": (day,), "lunar": True}


def _nth(month: int, nth: int, weekday: int) -> Phrase:
    return {"month": month, "nth": nth, "weekdays": (weekday,)}


# Terms that are also everyday words or names (小雪, 雨水) count only when called a 节气.
_TERMS = (
    "立春|惊蛰|春分|清明|谷雨|立夏|芒种|夏至|小暑|大暑|立秋|处暑|秋分|寒露|霜降|立冬|冬至|小寒|大寒"
    "|(?:雨水|小满|白露|小雪|大雪)(?=节气|那天|当天|$)"
)

RULES: list[Rule] = [
    ("除夕夜?|大?年三十儿?|大年夜", _lunar(12, -1)),
    ("春节|农历新年|(?<![不超])过年", _lunar(1, 1)),
    ("元宵节|上元节|元宵(?=那天|当天|晚|$)", _lunar(1, 15)),
    ("龙抬头", _lunar(2, 2)),
    ("端午节?|端阳节", _lunar(5, 5)),
    ("七夕(?:情人节|节)?", _lunar(7, 7)),
    ("中元节", _lunar(7, 15)),
    ("中秋节?|(?<![阳公]历)八月十五(?![号日])", _lunar(8, 15)),
    ("重阳节?", _lunar(9, 9)),
    ("腊八节?(?![粥蒜])", _lunar(12, 8)),
    ("南方小年", _lunar(12, 24)),
    ("(?:北方)?小年夜?(?!轻)", _lunar(12, 23)),
    ("元旦节?|新年(?![快好])", _solar(1, 1)),
    ("白色情人节", _solar(3, 14)),
    ("情人节", _solar(2, 14)),
    ("女生节", _solar(3, 7)),
    ("(?:三八)?(?:妇女|女神)节|三八节", _solar(3, 8)),
    ("植树节", _solar(3, 12)),
    ("消费者权益日", _solar(3, 15)),
    ("愚人节", _solar(4, 1)),
    ("(?:五一)?(?:国际)?劳动节|五一节?(?![点路广大])", _solar(5, 1)),
    ("(?:五四)?青年节", _solar(5, 4)),
    ("护士节", _solar(5, 12)),
    ("(?:六一)?(?:国际)?儿童节|六一节?(?![点路])", _solar(6, 1)),
    ("(?:七一)?建党节", _solar(7, 1)),
    ("(?:八一)?建军节", _solar(8, 1)),
    ("教师节", _solar(9, 10)),
    ("(?:十一)?国庆节?|十一(?=假期|长假|那天|当天|$)", _solar(10, 1)),
    ("程序员节", _solar(10, 24)),
    ("万圣(?:节前夜|节|夜)", _solar(10, 31)),
    ("双(?:十一|11)|光棍节", _solar(11, 11)),
    ("双(?:十二|12)", _solar(12, 12)),
    ("平安夜|圣诞(?:节?前)?夜", _solar(12, 24)),
    ("圣诞节?(?![树老])", _solar(12, 25)),
    ("跨年夜?", _solar(12, 31)),
    ("母亲节", _nth(5, 2, 6)),
    ("父亲节", _nth(6, 3, 6)),
    ("感恩节", _nth(11, 4, 3)),
    (f"({_TERMS})(?:节气?)?", lambda term: {"term": term}),
    (r"\bchristmas eve\b", _solar(12, 24)),
    (r"\bchristmas(?: day)?\b", _solar(12, 25)),
    (r"\bnew year'?s eve\b", _solar(12, 31)),
    (r"\bnew year'?s(?: day)?\b", _solar(1, 1)),
]
