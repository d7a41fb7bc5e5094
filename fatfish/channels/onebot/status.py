"""What is known of the connection to the bridge. Times are in epoch seconds, and 0 is never."""

from typing import Literal

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.record import Data
from fatfish.core.store import Change

KEY = "ff:qq:status"
WATCH = "chat.qq-watch"
"""The job that keeps it up to date."""
RIVAL_SHOWN_SECONDS = 600
Transport = Literal["", "http", "ws"]

PROBLEMS = {
    "off": "QQ 还没有开启，请在「设置」里打开「连接 QQ」",
    "not_connected": "连不上 QQ，请看看 NapCat 是不是还开着、已经登录，地址有没有填对",
    "bad_token": "NapCat 不认这个 HTTP 令牌，请到「设置」里核对",
    "logged_out": "QQ 掉线了，需要到 NapCat 里重新登录",
    "not_a_bridge": "这个地址上不是 NapCat 的 HTTP 接口，请核对端口；只用 WebSocket 的话把它留空",
    "no_answer": "NapCat 连得上，但一直不回话，可以试试重启它",
    "wrong_route_token": "NapCat 连过来了，但带的令牌不对，请重新复制接入令牌",
    "no_events": "NapCat 能发消息，但还没有消息传过来：给她发一句试试，收不到就检查上报地址",
}


class Status(Data):
    first_at: float = 0
    """The first connection. Catch-up answers nothing older."""
    last_event: float = 0
    transport: Transport = ""
    """How the last event came."""
    turned_away_at: float = 0
    """When something last knocked with the wrong token."""
    checked_at: float = 0
    """When the bridge was last found logged in, with nothing left to catch up on."""
    caught_up_at: float = 0
    look_again_at: float = 0
    account: str = ""
    nickname: str = ""
    rival: str = ""
    """Another account, whose bridge was turned away at `rival_at`."""
    rival_at: float = 0
    away_since: float = 0
    """Since when the rival has found her own account away."""

    @property
    def other_account(self) -> str:
        """The rival, while it keeps calling."""
        return self.rival if clock.now().timestamp() - self.rival_at < RIVAL_SHOWN_SECONDS else ""


def read(app: App) -> Status:
    return Status.model_validate(app.db.hgetall(KEY))


def write(change: Change, **fields: str | float) -> None:
    change.execute_command("HSET", KEY, *(word for pair in fields.items() for word in pair))


def note_event(change: Change, transport: Transport) -> None:
    now = clock.now().timestamp()
    write(change, last_event=now, transport=transport)
    change.hsetnx(KEY, "first_at", int(now))
