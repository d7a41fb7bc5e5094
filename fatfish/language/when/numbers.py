"""Numbers and lengths of time, in digits or in Chinese."""

import re

from fatfish.language.when.phrase import DAY, HOUR, MINUTE, Length, Reason, Unclear

_DIGITS = dict(zip("零一二三四五六七八九两俩仨", [*range(10), 2, 2, 3], strict=True))
_PLACES = {"十": 10, "百": 100, "千": 1000}

NUMBER = r"(?:(?<!\d)\d{1,6}|[零一二三四五六七八九十百千两俩仨廿卅几]{1,7})"
_AMOUNT = (
    rf"(?:(?<!\d)\d{{1,4}}[.点]\d{{1,2}}(?=个?(?:小时|钟头|天|h))|(?<!\d)\d{{1,4}}\.\d\d?"
    rf"|[一二两三]点五(?=个?小时)|{NUMBER})"
)
_LETTER_UNITS = r"(?:hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s|days?|d|weeks?|months?|years?)"
_UNIT = (
    r"(?:小时|钟头|(?<=个)钟|分钟|秒钟?|刻钟|天|周|星期|礼拜|年|(?<=[个半俩仨多])月"
    rf"|{_LETTER_UNITS}(?![a-z]))"
)
_PIECE = rf"(?:{_AMOUNT} ?[多来]?个?[半多]?|半个?) ?{_UNIT}(?:半(?!个?(?:小时|夜)))?"
# 分 and 日 are lengths only in company: alone, 十分 is "very" and 3日 is a date.
_SHORT_PIECE = rf"{NUMBER}(?:分半钟|分半?|刻|日(?=[之以]后))"
LENGTH = (
    rf"(?:(?:{_PIECE}|{NUMBER}分(?={NUMBER}秒))(?: ?[零又]?(?:{_PIECE}|{_SHORT_PIECE})){{0,3}}"
    rf"|{_SHORT_PIECE}(?=钟?[之以]?后))"
)

_UNITS = {
    Length(seconds=1): "秒 s sec second",
    Length(seconds=MINUTE): "分 m min minute",
    Length(seconds=15 * MINUTE): "刻",
    Length(seconds=HOUR): "小时 钟头 钟 h hr hour",
    Length(days=1): "天 日 d day",
    Length(days=7): "周 星期 礼拜 week",
    Length(months=1): "月 month",
    Length(months=12): "年 year",
}
_UNIT_BY_NAME = {name: unit for unit, names in _UNITS.items() for name in names.split()}


def number(text: str) -> int:
    """`23`, `二十三`, `廿三`, `零五`, `一百二`. A rough one (三四, 十几) is unclear."""
    if text.isdecimal():
        return int(text)
    total, digit, place = 0, 0, 1
    for char in text.replace("廿", "二十").replace("卅", "三十"):
        if char in _PLACES and (not total or _PLACES[char] < place or place == 1):
            place = _PLACES[char]
            total, digit = total + (digit or 1) * place, 0
        elif char == "零":
            place = 1
        elif digit or char not in _DIGITS:
            raise Unclear(Reason.VAGUE)
        else:
            digit = _DIGITS[char]
    return total + digit * max(place // 10, 1)


def year_number(text: str) -> int:
    """`2027`, `27`, `二零二七`"""
    year = int("".join(str(_DIGITS.get(char, char)) for char in text))
    return year + 2000 if year < 100 else year


def length(text: str) -> Length:
    """The value of text that matched `LENGTH`."""
    if "多" in text or "来" in text:
        raise Unclear(Reason.VAGUE)
    units = "|".join(sorted(_UNIT_BY_NAME, key=len, reverse=True))
    months = days = seconds = 0.0
    for amount, half, name, half_after in re.findall(
        rf"({_AMOUNT})? ?个?(半)?个? ?({units})(?:钟|s)?(半)?", text
    ):
        count = _amount(amount) + (0.5 if half or half_after else 0)
        unit = _UNIT_BY_NAME[name]
        months += count * unit.months
        days += count * unit.days
        seconds += count * unit.seconds
    if months * 30 + days + seconds / DAY > 100 * 365:
        raise Unclear(Reason.IMPOSSIBLE)
    days += round(months % 1 * 30)
    return Length(int(months), int(days), round(seconds + days % 1 * DAY))


def _amount(text: str) -> float:
    whole, _, fraction = text.replace("点", ".").partition(".")
    return number(whole) + (number(fraction) / 10 ** len(fraction) if fraction else 0)
