"""Whose an AstrBot session is. Where its name does not settle that, the owner is asked."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from fatfish.core.scope import OWNER, PLATFORM_ID, WEB, Chat, Scope
from fatfish.upkeep.importing import astrbot_files
from fatfish.upkeep.importing.labels import Doubt
from fatfish.upkeep.importing.readers.foreign import token_for
from fatfish.upkeep.importing.reading import LARGEST_DOCUMENT, Reading

NO_SESSION = "livingmemory:global"
_CHANNELS = {
    "aiocqhttp": "qq",
    "qq_official": "qqbot",
    "qq_official_webhook": "qqbot",
    "weixin_oc": "wechat",
}
_ELSEWHERE = Chat("astrbot")
_STOCK_ADMIN = "astrbot"


@dataclass(frozen=True)
class Place:
    source: str
    """What the owner's answer names."""
    chat: Chat = _ELSEWHERE
    scope: Scope | None = None
    """Where it goes if he does not answer."""
    doubt: Doubt | None = None
    member: str = ""
    """Who speaks, where each member of a group had a session of their own."""


class Sessions:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._settings = reading, reading.settings
        config = astrbot_files.without_secrets(_config_beside(reading))
        self._types = {one["id"]: one["type"] for one in config["platform"]}
        self._admins = config["admins_id"]
        self.zone: tzinfo = reading.settings.zone
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            self.zone = ZoneInfo(config["timezone"])

    def scope(self, place: Place, sample: str) -> Scope | None:
        """For one message or memory. None if it is left out for want of an answer."""
        if place.doubt:
            return self._reading.ask(place.source, place.doubt, place.scope, sample)
        return place.scope

    def place(self, session: str) -> Place:
        if found := re.fullmatch("livingmemory:user:([^:]+):(.+)", session):
            # The plugin writes ids in lower case, and an alias in place of one: only digits hold.
            if found[2].isdecimal():
                return self._on(found[1], found[2], False, session)
            return Place(session, doubt=Doubt.UNKNOWN)
        if not (found := re.fullmatch("(.+?):(Friend|Group)Message:(.+)", session)):
            is_mixed = session in ("", NO_SESSION)
            return Place(session or NO_SESSION, doubt=Doubt.MIXED if is_mixed else Doubt.UNKNOWN)
        platform, kind, peer = found.groups()
        if platform == "webchat":  # webchat!<account>!<one of its many chats>
            return Place(peer.rpartition("!")[0] or peer, WEB, doubt=Doubt.WEB_CHAT)
        return self._on(self._types.get(platform, ""), peer, kind == "Group", session)

    def _on(self, platform: str, peer: str, is_group: bool, session: str) -> Place:
        channel, member = _CHANNELS.get(platform) or re.sub("[^a-z]", "", platform)[:16], ""
        if is_group and channel in ("qq", "qqbot"):
            member, _, peer = peer.rpartition("_")
        name = peer if re.fullmatch(PLATFORM_ID, peer) else token_for(peer)
        scope = f"{'group' if is_group else 'person'}:{channel}:{name}"
        if not Scope.pattern.fullmatch(scope := scope.replace("group:qq:", "group:")):
            # A bare number may be anybody's on another platform, the owner's QQ number too.
            return Place(session, doubt=Doubt.MIXED if is_group else Doubt.UNKNOWN)
        chat = Chat(f"{channel}:{'group' if is_group else 'private'}:{name}")
        if is_group:
            return Place(session, chat, Scope(scope), member=member)
        if self._settings.is_owner(f"{channel}:{peer}"):
            return Place(session, chat, OWNER)
        return Place(session, chat, Scope(scope), self._doubt(channel, peer))

    def _doubt(self, channel: str, peer: str) -> Doubt | None:
        """Whether a person whom we do not know as the owner may yet be he."""
        if peer in self._admins or channel == "wechat":
            return Doubt.MAY_BE_YOU
        # Each official bot knows him by another id.
        has_no_id = channel == "qqbot" or (channel == "qq" and not self._settings.identity.owner_qq)
        return Doubt.NO_OWNER if has_no_id and set(self._admins) <= {_STOCK_ADMIN} else None


def _config_beside(reading: Reading) -> bytes:
    for folder in PurePosixPath(reading.file.name).parents:
        for name in ("cmd_config.json", "config/cmd_config.json"):
            if file := reading.files.get(str(folder / name)):
                with file.open() as stream:
                    return stream.read(LARGEST_DOCUMENT)
    return b""
