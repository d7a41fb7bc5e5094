"""The one object that everything is handed: the store, the settings, and what she is made of."""

import json
import zlib
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from fatfish.core import clock
from fatfish.core.env import Env
from fatfish.core.scope import Chat
from fatfish.core.settings import Settings
from fatfish.core.store import Change, Db, Nudge, Script

if TYPE_CHECKING:
    from fatfish.core.capability import Capability
    from fatfish.core.channel import Channel

SETTINGS_KEY, OUTAGES_KEY, HABITS_KEY = "ff:settings", "ff:outages", "ff:outages:habits"
READ_LIVE = f"""{{redis.call('GET', '{SETTINGS_KEY}'), redis.call('HKEYS', '{OUTAGES_KEY}'),
  redis.call('HGETALL', '{HABITS_KEY}')}}"""
"""Lua for the arguments of `adopt`."""
_REFRESH = Script(f"return {READ_LIVE}")


class App:
    def __init__(
        self,
        env: Env,
        db: Db,
        nudge: Nudge,
        channels: Sequence["Channel"] = (),
        capabilities: Sequence["Capability"] = (),
    ) -> None:
        self.channels = {channel.name: channel for channel in channels}
        self.capabilities = capabilities
        self.env, self.db, self.nudge = env, db, nudge
        self._read: tuple[str | None, Settings] = None, Settings()
        self.away: list[str] = []
        """The outside services that were away at the last `refresh`."""
        self.habits: dict[str, str] = {}
        """What had been learned of each model service by then; see `models.habits`."""

    @property
    def settings(self) -> Settings:
        """As of the last `refresh`, which every request and every job starts with."""
        return self._read[1]

    @property
    def settings_version(self) -> int:
        """Differs whenever the settings do."""
        return zlib.crc32((self._read[0] or "").encode())

    @property
    def today(self) -> date:
        return clock.now().astimezone(self.settings.zone).date()

    def refresh(self) -> None:
        self.adopt(*_REFRESH(self.db))

    def adopt(self, stored: str | None, away: list[str], habits: list[str]) -> None:
        """`refresh`, for a caller that has read this along with something else."""
        self.away, self.habits = away, dict(zip(habits[::2], habits[1::2], strict=True))
        if stored != self._read[0]:
            self._read = stored, Settings.model_validate(json.loads(stored or "{}"))

    def channel(self, chat: Chat) -> "Channel":
        return self.channels[chat.channel]

    def change(self) -> Change:
        return Change(self.db, self.nudge)
