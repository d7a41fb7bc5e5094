"""The Chinese and numeric words for time. At each position the first rule that fits is taken."""

import re
from datetime import datetime

from fatfish.language.when import festivals
from fatfish.language.when.numbers import LENGTH, NUMBER, length, number, year_number
from fatfish.language.when.phrase import (
    DAY,
    HOUR,
    MINUTE,
    Clock,
    Length,
    Phrase,
    Reason,
    Rule,
    Unclear,
)

_SMALL = (
    r"(?:(?<!\d)\d{1,2}|[一二三四五六七八九]?十[一二三四五六七八九]?|廿[一二三四五六七八九]?"
    r"|[一二三四五六七八九])"
)
_MONTH = r"(?:(?<!\d)\d{1,2}|十[一二三]?|[一二三四五六七八九元])"
_YEAR = r"(?<!\d)\d{4}"
# After a space, 10:00-12:00 is a range and not an offset.
_OFFSET = r"(?:z|(?:\+|(?<! \d\d:\d\d)-)\d\d:?\d\d)"
_AND = r"(?:[、,和跟与及]|还有|以及)"
_WEEK = r"(?:周|星期|礼拜)"
# 下周一起吃饭 and 每周三次 name no weekday, and the 3 of 下周3点 is an hour.
_WEEKDAY = (
    r"(?:一(?!起(?![床来]|[, ]?每)|[定直般样共块些])|[二三四五六日]|天(?![气天])|[1-7](?![\d:]))"
    r"(?![点次遍趟个号月]|小时)"
)
_A_WEEKDAY = rf"{_WEEK}(?:{_WEEKDAY}|末)"
_NEXT = r"((?<!一)下{1,3}|(?<![马加赶线网])上{1,3}|这|本)(?:一?个|一(?=[周星礼]))?"
_NOT_A_DATE = (
    r"(?![线楼门床房厅馆车机位桌院店窗口柜球字码]|电池|出口|选手|病房|教室|会议室|航站|站台)"
)
# After a bare number these show that it counts something else: 八点二十个人.
COUNTED = r"(?![\d个位块元斤本件次条张片粒颗杯瓶份号月楼路折%人名岁度]|公里|小时)"
_AFTER_A_FESTIVAL = r"(?:(?<=节)|(?<=国庆|中秋|端午|元旦|五一|清明|过年))"
_LUNAR_DAY = r"(?:初[一二三四五六七八九十1-9]|廿[一二三四五六七八九])"


def _steps(word: str) -> int:
    return word.count("下") - word.count("上")


def _weekday(char: str) -> int:
    return int(char) - 1 if char.isdecimal() else min("一二三四五六日天".index(char), 6)


def _weekdays(text: str) -> Phrase:
    days = {_weekday(char) for char in re.findall("[一二三四五六日天1-7]", text)}
    return {"weekdays": tuple(sorted(days))}


def _weekday_range(first: str, last: str) -> Phrase:
    start, count = _weekday(first), (_weekday(last) - _weekday(first)) % 7 + 1
    return {"weekdays": tuple(sorted((start + n) % 7 for n in range(count)))}


def _month(name: str) -> int:
    return {"元": 1, "正": 1, "冬": 11, "腊": 12}.get(name) or number(name)


def _monthdays(text: str) -> Phrase:
    return {"monthdays": tuple(number(day) for day in re.findall(_SMALL, text))}


def _date(year: str | None, month: str, day: str) -> Phrase:
    phrase: Phrase = {"month": _month(month), "monthdays": (number(day),)}
    return phrase | {"year": int(year)} if year else phrase


def _lunar_date(leap: str | None, month: str, day: str) -> Phrase:
    return _date(None, month, day.removeprefix("初")) | {"lunar": True, "leap": bool(leap)}


def _instant(text: str) -> Phrase:
    try:
        return {"instant": datetime.fromisoformat(text.upper())}
    except ValueError:
        raise Unclear(Reason.IMPOSSIBLE) from None


def clock(hour: str, minute: str | None = None, second: str | None = None) -> Phrase:
    hours, minutes, seconds = number(hour), _minutes(minute or "0"), number(second or "0")
    if hours > 24 or minutes > 59 or seconds > 59:
        raise Unclear(Reason.IMPOSSIBLE)
    exact = hour.startswith("0") or not 1 <= hours <= 12
    return {"clock": Clock(hours, minutes * MINUTE + seconds, exact)}


def _minutes(text: str) -> int:
    if text == "半":
        return 30
    return 15 * number(text[:-1]) if text.endswith("刻") else number(text.rstrip("分"))


def _clock_before(minute: str, hour: str) -> Phrase:
    return {"clock": clock(hour)["clock"]._replace(seconds=-_minutes(minute) * MINUTE)}


def every(step: Length, *, skipping: bool = False) -> Phrase:
    """`skipping`: 每隔一天 is every other day, though 每隔三天 is said for every third."""
    if step.seconds or not any(step):
        return {"every": (step.days * DAY + step.seconds, "second")}
    if step.months and not step.days:
        years, months = divmod(step.months, 12)
        return {"every": (step.months, "month") if months else (years, "year")}
    days = (step.months * 30 + step.days) * (2 if skipping and step.days in (1, 7) else 1)
    return {"every": (days, "day") if days % 7 else (days // 7, "week")}


def _nth(last: str | None, count: str | None) -> int:
    return number(count or "1") * (-1 if last else 1)


_WRITTEN: list[Rule] = [
    (rf"({_YEAR}-\d\d-\d\d[t ]\d\d:\d\d(?::\d\d(?:\.\d{{1,9}})?)?{_OFFSET})", _instant),
    (rf"({_YEAR})[-/.](\d\d?)[-/.](\d\d?)(?!\d)(?:[号日]|t(?=\d))?", _date),
    (r"(?<!\d)(20\d\d)(0[1-9]|1[0-2])([0-3]\d)(?!\d)", _date),
    (
        rf"({_YEAR}|(?<!\d)[2-9]\d(?=年{_MONTH}月)"
        rf"|[一二][零九][零一二三四五六七八九]{{2}}) ?年(?![之以]?[前后])",
        lambda year: {"year": year_number(year)},
    ),
    (r"(?<![\d./-])()(\d\d?)[-/.](\d\d?)[号日]", _date),
    (r"(?<![\d./-])()(0?[1-9]|1[0-2])[-/]([0-3]?\d)(?= \d| at |$| ?提醒)", _date),
    (
        r"(?<![\d./-])()(\d\d?)[-/.](\d\d?)(?= ?(?:[早晚]|[上中下]午|凌晨|[那当]天"
        r"|\d\d?[:点]))(?!\d)",
        _date,
    ),
    (r"(?<![\d:])(\d\d?) ?: ?(\d\d)(?::(\d\d)(?:\.\d{1,9})?)?(?![\d:])分?", clock),
    (r"(?<=[午早晚上晨])(\d\d?)\.(\d\d)(?!\d)", clock),
]

_REPEATS: list[Rule] = [
    (rf"每(隔|过)? ?({LENGTH})", lambda gap, text: every(length(text), skipping=gap == "隔")),
    (r"每隔?个?(?:小时|钟头)", every(Length(seconds=HOUR))),
    (r"(?:每|下一?)?个?整点", {"doubt": Reason.NO_HOUR, "weak": True}),
    (r"白天(?=每)", {"doubt": Reason.NO_SPAN}),
    (r"每分钟", every(Length(seconds=MINUTE))),
    (r"每秒钟?", every(Length(seconds=1))),
    (r"每天早中?晚", {"every": (1, "day"), "loose": True}),
    (r"每天|每日(?!优鲜|一)|天天(?!向上|气)|每个?(?=早|晚|夜|[上中下]午)", {"every": (1, "day")}),
    (rf"每逢?个?(?={_A_WEEKDAY})|每个?{_WEEK}", {"every": (1, "week")}),
    (rf"[隔双](?={_A_WEEKDAY})|隔周|每?双周", {"every": (2, "week")}),
    (
        r"每个?(?=月[底末中]|月初(?![一二三四五六七八九十](?!点)))|每个?月|每逢?(?=初|农历)",
        {"every": (1, "month")},
    ),
    (r"每个?季度", {"doubt": Reason.NO_DAY}),
    (r"每(?=年[底末初])|每年|年年", {"every": (1, "year")}),
    (r"下一?个工作日", {"working": True, "day_offset": 1, "onward": True}),
    (r"每?逢?个?(?:法定)?(?:非工作日|休息日|节假日)", {"working": False}),
    (r"每?逢?个?(?:法定)?(?:工作日|上班日)", {"working": True}),
    (
        rf"(?:连续|连着|接下来的?|未来)({NUMBER})天",
        lambda days: {"lasting_days": length(f"{days}天").days},
    ),
]

_LENGTHS: list[Rule] = [
    (rf"提[前早] ?[了个]?({LENGTH}|{NUMBER}分)", lambda text: {"shift": length(text).backwards()}),
    (
        rf"(?:[推延][迟后]|顺延|往后[推挪延])[了个]?({LENGTH}|{NUMBER}分)",
        lambda text: {"shift": length(text)},
    ),
    (rf"(?:之?前|头)({LENGTH})(?![之以]?后)", lambda text: {"shift": length(text).backwards()}),
    (rf"(?<![然以最今稍])之?后({LENGTH})(?![之以]?后)", lambda text: {"shift": length(text)}),
    (rf"{NUMBER}[到至~-]{LENGTH}", {"doubt": Reason.VAGUE, "weak": True}),
    (
        rf"({LENGTH}) ?(?:左右)?(?:[之以过]?后|[之以]?内|later\b|from now\b)",
        lambda text: {"ahead": length(text)},
    ),
    (rf"({LENGTH}) ?(?:[之以]?前|ago\b)", lambda text: {"ahead": length(text).backwards()}),
    (
        rf"(?:再?(?<![不超难])[过等隔]个?|等我|倒?计时|定时|\bin |\bafter ) ?({LENGTH}"
        rf"|{NUMBER}分)(?:[之以]?后)?",
        lambda text: {"ahead": length(text)},
    ),
    (rf"(?<!第)({LENGTH})", lambda text: {"ahead": length(text), "weak": True}),
]

_DAYS: list[Rule] = [
    (r"(?<![如至当])今(?:天|日(?!头条)|儿个?|(?=[早晚夜晨]))", {"day_offset": 0}),
    (r"(?<![说证聪文表发透])明(?:天|日(?!方舟)|儿个?|个|(?=[早晚夜晨]))", {"day_offset": 1}),
    (r"明后两?天|这两天|[过等这]?些天|改天|哪天|回头|有空|以后再|尽快", {"loose": True}),
    (r"(大{0,3})(?<![然以之最])后(?:天|日|儿个?)", lambda far: {"day_offset": 2 + len(far)}),
    (r"昨(?:天|日|儿个?|(?=[早晚夜]))", {"day_offset": -1}),
    (r"(大{0,3})(?<![以之目提从])前(?:天|日|(?=晚))", lambda far: {"day_offset": -2 - len(far)}),
    (r"(?<![如至])今(?=年[底末初])|(?<![如至])今年", {"year_offset": 0}),
    (r"明(?=年[底末初])|(?<![说证])明年|来年", {"year_offset": 1}),
    (r"(大?)(?<![然以之最])后年", lambda far: {"year_offset": 2 + len(far)}),
    (r"去(?=年[底末初])|(?<![过失])去年", {"year_offset": -1}),
    (r"(大?)(?<![以之目提从])前年", lambda far: {"year_offset": -2 - len(far)}),
    (rf"{_NEXT}(?:(?={_A_WEEKDAY})|{_WEEK}(?![围边]))", lambda word: {"week_offset": _steps(word)}),
    (rf"{_NEXT}(?:(?=月[底末初中])|月)", lambda word: {"month_offset": _steps(word)}),
    (rf"{_WEEK}({_WEEKDAY})[到至~-]{_WEEK}?({_WEEKDAY})", _weekday_range),
    (
        rf"{_WEEK}({_WEEKDAY}(?:{_AND}?{_WEEK}{_WEEKDAY}"
        r"|[、和跟与及]?(?!一[早大下])(?![1-7]\D?$"
        rf"|天){_WEEKDAY}(?!十[一二三四五六七八九]?[号日])){{0,6}})",
        _weekdays,
    ),
    (rf"{_WEEK}末|双休日", {"weekdays": (5, 6)}),
    (
        rf"(?:(最后|倒数)第?|第)({_SMALL})?个(?={_WEEK}|工作日)",
        lambda last, n: {"nth": _nth(last, n)},
    ),
    (
        rf"(?:(最后|倒数)第?|(?<=[月的])第)({_SMALL})[天日]",
        lambda last, n: {"monthdays": (_nth(last, n),)},
    ),
    (r"次日|翌日|隔天|第二天", {"doubt": Reason.NO_DAY}),
    (r"(?:[那当]天|生日|纪念日)(?=的?(?:[早晚凌]|[上中下]午|.{1,2}点))", {"that_day": True}),
    (rf"{_AFTER_A_FESTIVAL}之?后(?![\d一两三四五六七八九十])", {"doubt": Reason.NO_DAY}),
    (rf"{_AFTER_A_FESTIVAL}(?:假期|长假)(?=最后|结束|第|[之以]?后)", {"doubt": Reason.NO_DAY}),
    (rf"(?<=[月的])(?:第{_SMALL}|最后一)周", {"doubt": Reason.NO_DAY}),
    *festivals.RULES,
    (r"[农阴旧]历", {"lunar": True}),
    (r"[公阳]历", {"lunar": False}),
    (rf"(闰)?({_MONTH}|[正冬腊])月({_LUNAR_DAY})(?!点)[号日]?", _lunar_date),
    (rf"(闰(?={_MONTH})|(?=[正冬腊]))({_MONTH}|[正冬腊])月({_SMALL})[号日]?", _lunar_date),
    (rf"大年({_LUNAR_DAY}|十五)", lambda day: _lunar_date(None, "正", day)),
    (
        rf"(?<![最当起年])({_LUNAR_DAY}(?:{_AND}?(?:{_LUNAR_DAY}|十五))?)(?![点的]|学生|年级)",
        lambda days: _monthdays(days.replace("十五", "、15")) | {"lunar": True, "weak": True},
    ),
    (rf"()({_MONTH}) ?月 ?({_SMALL})(?![\d一二三四五六七八九十点时:号日个、和]| [号日])", _date),
    (rf"({_MONTH}) ?(?:(?=月[底末初中])|月份?)", lambda month: {"month": _month(month)}),
    (r"月[底末]", {"monthdays": (-1,)}),
    (r"月初", {"monthdays": (1,)}),
    (r"月?[上中下]旬", {"doubt": Reason.NO_DAY}),
    (r"月中", {"monthdays": (15,)}),
    (r"年[底末]", {"month": 12, "monthdays": (-1,)}),
    (r"年初", {"month": 1, "monthdays": (1,)}),
    (rf"((?:{_SMALL}[号日]?[、和跟与及]){{0,5}}{_SMALL}) ?[号日]{_NOT_A_DATE}", _monthdays),
    (r"(?<=农历)十五", {"monthdays": (15,)}),
]

_THEN_ASKS = r"(?=$|[,。!]|提醒|[叫喊]我)"
_MINUTE = (
    rf"(?:半(?!个?小时)|[一三13]刻|{NUMBER} ?分|(?:\d\d|零[一二三四五六七八九1-9]"
    rf"|[一二三四五六七八九]?十[一二三四五六七八九]?){COUNTED}|[二三四五六七八九1-9]{_THEN_ASKS})"
)
_HOUR_FOLLOWS = rf" ?{NUMBER}(?:[点:.时]|{_THEN_ASKS})"
_EVENT = r"(?:[上下]班|[上下]课|放学|起床|睡觉?|睡醒|出门|到家|回家|吃?[早午晚中]?饭)"
_NOT_AN_HOUR = r"(?!点|建议|要求|意见|原因|问题|东西|小事|心得|水(?!电))"
_NOT_A_LITTLE = rf"{_NOT_AN_HOUR}(?![儿都也心])"

_HOURS: list[Rule] = [
    (rf"差 ?({NUMBER}[分刻])钟?到?({NUMBER})点钟?", _clock_before),
    (rf"({NUMBER})点差({NUMBER}[分刻]?)钟?", lambda hour, minute: _clock_before(minute, hour)),
    (rf"{NUMBER}点钟?[多几来](?![喝吃穿带买])", {"doubt": Reason.NO_HOUR}),
    (rf"({NUMBER}) ?(?:[到至~-]{NUMBER})?[点时] ?过?({_MINUTE})钟?(?:({NUMBER})秒)?", clock),
    (
        rf"(?<![早晚快慢多少好有差这那第吃喝买带大小])一点(?![钟整]){_NOT_A_LITTLE}",
        clock("1") | {"weak": True},
    ),
    (r"一点[钟整]", clock("1")),
    (rf"(?<!第)(?!一点)({NUMBER})(?:[到至~-]{NUMBER})? ?点{_NOT_AN_HOUR}[儿钟]?整?", clock),
    (
        rf"((?<!\d)\d\d?|(?<=[午晨上晚日号天]){_SMALL}|[二]?十[一二三四五六七八九]?"
        r"|[零两二三五六七八九])时(?![间候代期尚刻])整?",
        clock,
    ),
    (rf"(?<=[早晚午上晨])({_SMALL}){_THEN_ASKS}", clock),
    (
        r"(?<![今明昨每])(?:[早晚迟]一?[点些]儿?|稍[后晚等])|[等过待呆]?一?会儿|[等过待呆]一?会"
        r"|一会|等一?下(?![午周个月班])|马上",
        {"loose": "soon"},
    ),
    (rf"{_EVENT}(?=[前后]{LENGTH})|{_EVENT}(?:[之以]?[前后]|的?时候?|路上)", {"loose": True}),
    (r"下班|放学|饭点|吃完饭", {"loose": True}),
    (r"提前(?=提醒|叫|喊|告诉|通知)", {"doubt": Reason.VAGUE}),
    (r"(?:这个?|同一个?)(?:时候|时间|点儿?)|此时", {"same_time": True, "weak": True}),
    (r"(?:晚上?|夜[里间晚]?)(?:凌晨|半夜)|[半午深]夜", {"period": "night"}),
    (r"凌晨", {"period": "small_hours"}),
    (
        rf"一?大清?早上?|一早上?(?!就)|清[晨早]|早[上晨间]|早起(?={NUMBER})|(?<=[今明昨每])[早晨]"
        rf"|早(?={_HOUR_FOLLOWS})|(?<=[天日号一二三四五六])早(?![饭餐起睡退就点会])",
        {"period": "early"},
    ),
    (r"上午", {"period": "morning"}),
    (r"[中正晌]午", {"period": "noon"}),
    (r"下午|午后", {"period": "afternoon"}),
    (r"傍晚|黄昏", {"period": "dusk"}),
    (
        rf"晚[上间]|夜[里间晚]|(?<=[今明昨前每])[晚夜]上?|晚(?={_HOUR_FOLLOWS})"
        r"|(?<=[天日号一二三四五六])晚(?![饭餐安会点自])",
        {"period": "evening"},
    ),
    (r"北京时间", {"zone": "Asia/Shanghai", "weak": True}),
    (
        r"(?:纽约|伦敦|东京|巴黎|悉尼|美国|美东|美西|英国|日本|太平洋|洛杉矶|当地)时间"
        r"|\b(?:utc|gmt|[ep][sd]t)\b",
        {"doubt": Reason.OTHER_ZONE, "weak": True},
    ),
    (
        rf"(?:开始|起)(?=[, ]?(?:每|天天|工作日|连[续着])|(?:到|{NUMBER}天).*(?:每|天天))",
        {"onward": True, "weak": True},
    ),
]

RULES = [*_WRITTEN, *_REPEATS, *_LENGTHS, *_DAYS, *_HOURS]
