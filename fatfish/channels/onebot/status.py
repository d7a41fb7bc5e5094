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
