"""How a setting is declared, and the types that accept values as people really type them."""

import re
from datetime import time
from typing import Annotated, Any, Literal, get_args, get_origin
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
)
from pydantic.alias_generators import to_camel

from fatfish.core.errors import BadValue
from fatfish.core.text import plain, printable

# "Fat Fish" is one name, and "肥鱼 小鱼" is two.
_BETWEEN_NAMES = r"[\r\n\t,;，；、]+|(?<=[一-鿿])\s+(?=[一-鿿])"
_PERIODS = {"凌晨": 3, "早上": 7, "上午": 9, "中午": 12, "下午": 15, "晚上": 22, "半夜": 0}
_NUMBER = "(?:[0-9]{1,2}|[一二三四五]?十[一二三四五六七八九]?|零?[零一二两三四五六七八九])"
_TIME = (
    f"(?P<period>{'|'.join(_PERIODS)})?(?P<hour>{_NUMBER})"
    f"(?:[:.](?P<digits>[0-9]{{2}})(?::00)?|[点时]钟?(?P<spoken>半|[一三]刻|整|{_NUMBER}分?|))"
)


def setting(
    default: Any, zh: str, en: str, *, common: bool = False, secret: bool = False, **limits: Any
) -> Any:
    """Declare a setting. Each text is a label, then optionally a colon and a line of help.

    Forms show `common` settings first and fold the rest. A `secret` is never read back.
    """
    extra: dict[str, Any] = {"zh": zh, "en": en, "common": common, "secret": secret}
    if callable(default):
        return Field(default_factory=default, json_schema_extra=extra, **limits)
    return Field(default, json_schema_extra=extra, **limits)


class Section(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[info.field_name or ""].annotation
        if kind in (int, float) and isinstance(value, bool):
            raise BadValue("expected a number", zh="要填一个数字")
        if not isinstance(value, str):
            return value
        if kind in (int, float, bool):
            text = plain(value)
            return (
                text.replace(",", "")
                if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text) and kind is int
                else text
            )
        if get_origin(kind) is Literal:
            return {option.lower(): option for option in get_args(kind)}.get(
                plain(value).lower(), value
            )
        return printable("\n".join(value.lstrip("\ufeff").splitlines())).strip()


def split_words(value: Any, separators: str = r"[\s,;，；、]+") -> Any:
    typed = value if isinstance(value, list) else [value]
    if not all(type(item) in (str, int) for item in typed):
        raise BadValue(
            "expected a list, or text with commas, spaces or new lines between items",
            zh="几项之间用逗号、空格或换行隔开",
        )
    items = (plain(part) for item in typed for part in re.split(separators, str(item)))
    return list(dict.fromkeys(filter(None, items)))


def _qq_numbers(items: list[str]) -> list[str]:
    for item in items:
        if not re.fullmatch("[1-9][0-9]{0,19}", item):
            raise BadValue(f"{item!r} is not a QQ number", zh=f"{item} 不是 QQ 号")
    return items


def _qq_numbers_or_all(items: list[str]) -> list[str]:
    _qq_numbers([item for item in items if item != "*"])
    return items


def _url(value: str) -> str:
    value = plain(value).rstrip("/")
    if not value:
        return value
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"\s", value):
        raise BadValue(
            "expected an address that starts with http:// or https://",
            zh="地址要以 http:// 或 https:// 开头",
        )
    if parts.port == 0 or parts.username or parts.query or parts.fragment:
        raise BadValue(
            "expected only a host, a port and a path; a key has its own setting",
            zh="只填主机、端口和路径，密钥填在它自己那一栏",
        )
    return parts.geturl()


def _token(value: str) -> str:
    quoted = re.fullmatch(r"[\"'`“‘「](.*)[\"'`”’」]", plain(value))
    value = (quoted[1].strip() if quoted else plain(value)).removeprefix("Bearer ")
    if not re.fullmatch("[ -~]{0,4096}", value):
        raise BadValue(
            "a key is one line of English letters, digits and punctuation",
            zh="密钥只有英文字母、数字和符号，看看是不是多复制了什么",
        )
    return value


def time_of_day(value: Any, near: float | None = None) -> time:
    """`07:30`, `7点半` or `晚上十一点`. A bare `7点` is the one `near` this hour."""
    if isinstance(value, time):
        return value
    found = re.fullmatch(_TIME, re.sub(r"\s", "", plain(value))) if isinstance(value, str) else None
    if found:
        period, hour, is_spoken = (
            found["period"],
            _number(found["hour"]),
            found["spoken"] is not None,
        )
        past = found["digits"] or found["spoken"] or "0"
        minute = {"半": 30, "一刻": 15, "三刻": 45, "整": 0}.get(past)
        minute = _number(past.removesuffix("分")) if minute is None else minute
        near = _PERIODS[period] if period else near if is_spoken else None
        if near is not None and 1 <= hour <= 12:
            readings = hour % 12, hour % 12 + 12
            hour = min(readings, key=lambda one: abs((one - near + 12) % 24 - 12))
        if minute < 60 and (hour < 24 or (hour, minute) == (24, 0)):
            return time(hour % 24, minute)
    raise BadValue("expected a time of day, such as 07:30", zh="要填一个时刻，比如 07:30")


def _number(written: str) -> int:
    digits = written.translate(str.maketrans("零一二两三四五六七八九", "01223456789"))
    tens, ten, ones = digits.partition("十")
    return int(tens or 1) * 10 + int(ones or 0) if ten else int(digits)


def _zone(value: str) -> str:
    if value == "Asia/Shanghai":  # the usual case need not list the zone database
        return value
    name = {zone.lower(): zone for zone in available_timezones()}.get(plain(value).lower())
    if name is None:
        raise BadValue(
            "expected a time zone, such as Asia/Shanghai", zh="要填一个时区，比如 Asia/Shanghai"
        )
    return name


Name = Annotated[str, AfterValidator(lambda name: " ".join(name.split()))]
Words = Annotated[list[str], BeforeValidator(split_words)]
Names = Annotated[list[str], BeforeValidator(lambda value: split_words(value, _BETWEEN_NAMES))]
Addresses = Annotated[list[str], BeforeValidator(lambda value: split_words(value, r"\s+"))]
QQNumbers = Annotated[Words, AfterValidator(_qq_numbers)]
AllowList = Annotated[Words, AfterValidator(_qq_numbers_or_all)]
Url = Annotated[str, AfterValidator(_url)]
Token = Annotated[str, AfterValidator(_token)]
ZoneName = Annotated[str, AfterValidator(_zone)]
TimeOfDay = Annotated[
    time,
    BeforeValidator(lambda value: time_of_day(value)),
    PlainSerializer(lambda at: f"{at:%H:%M}", when_used="json"),
    WithJsonSchema({"type": "string", "pattern": r"^\d\d:\d\d$"}),
]
