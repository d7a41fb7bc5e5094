"""The commands `/status` and `/quiet`."""

from fatfish.care import granting
from fatfish.care.tools import status
from fatfish.care.wishes import LONGEST_VALUE, Wish
from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.capability import Command
from fatfish.core.line import Line
from fatfish.core.store import Change


def _quiet(app: App, change: Change, line: Line, words: str) -> str:
    is_off = words.lower() in ("off", "0", "关", "关闭", "关掉", "取消")
    wish = Wish(kind="pause", value=words[:LONGEST_VALUE], undo=is_off)
    return granting.quieten(app, change, line.but(at=clock.now()), wish)


COMMANDS = (
    Command("status", "/status　我现在的状态", lambda app, *_: status(app)),
    Command(
        "quiet", "/quiet　一小时不主动找你；也可以写 /quiet 30分钟、/quiet 今天、/quiet 关", _quiet
    ),
)
