"""The commands `/status` and `/quiet`."""

import re
from datetime import timedelta

from fatfish.care import quiet
from fatfish.care.tools import status
from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.capability import Command
from fatfish.core.errors import BadInput
from fatfish.core.line import Line
from fatfish.core.store import Change
from fatfish.language import when


def _quiet(app: App, change: Change, line: Line, words: str) -> str:
    if words.lower() in ("off", "0", "关", "关闭", "关掉", "取消"):
        return quiet.spoken(app, quiet.switch(app, change, "off"))
    if words.lower() in ("today", "今天"):
        return quiet.spoken(app, quiet.switch(app, change, "today"))
    minutes = _minutes(app, words) if words else 60
    if not 1 <= minutes <= quiet.MOST_MINUTES:
        raise BadInput("安静的时间要在 1 分钟到 30 天之间。")
    return quiet.spoken(app, quiet.switch(app, change, "minutes", minutes))


def _minutes(app: App, words: str) -> int:
    if short := re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?(m|min|h|)", words.lower()):
        return round(float(short[1]) * (60 if short[2] == "h" else 1))
    now = clock.now()
    try:
        phrase = words.removeprefix("到") if words.startswith("到") else f"{words}后"
        return round((when.parse(phrase, now, app.settings.zone).at - now) / timedelta(minutes=1))
    except when.Unclear:
        raise BadInput(
            "没看懂要安静多久。可以写 /quiet 30分钟、/quiet 到下午4点、/quiet 今天、/quiet 关"
        ) from None


COMMANDS = (
    Command("status", "/status　我现在的状态", lambda app, *_: status(app)),
    Command(
        "quiet", "/quiet　一小时不主动找你；也可以写 /quiet 30分钟、/quiet 今天、/quiet 关", _quiet
    ),
)
