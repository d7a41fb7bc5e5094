"""QQ through a bridge, as a channel."""

import secrets

from fatfish.channels.onebot import (
    attachments,
    catch_up,
    chats,
    doctor,
    mutes,
    sending,
    status,
    typing_status,
)
from fatfish.core import config
from fatfish.core.app import App
from fatfish.core.channel import Channel, Part
from fatfish.core.scope import Chat, Scope
from fatfish.core.settings import Settings
from fatfish.core.settings.waiting import Debounce
from fatfish.core.store import Change

GAP_SECONDS = 0.5


class OneBot(Channel):
    name, title, faults = "qq", "QQ", "bridge"
    sends_images = sends_voice = True
    jobs = {
        catch_up.WATCH: (catch_up.watch,),
        **attachments.ARRIVALS.jobs,
        typing_status.BETWEEN_BUBBLES: (typing_status.between_bubbles,),
    }
    ticks = {catch_up.WATCH: 20}
    local_keys = ("ff:qq:",)

    shape = staticmethod(sending.shape)
    send = staticmethod(sending.send)
    find = staticmethod(sending.find)
    is_muted = staticmethod(mutes.is_muted)
    check = staticmethod(doctor.check)

    def gap_before(self, settings: Settings, part: Part) -> float:
        """The pacing covers whatever she sends, shaped or not: bursts time out on QQ."""
        return GAP_SECONDS if settings.qq.pacing.enabled else 0

    def show_typing(self, change: Change, chat: Chat) -> None:
        change.owe(typing_status.BETWEEN_BUBBLES, chat)

    def owner_chat(self, app: App) -> Chat | None:
        return chats.owner_chat(app.settings)

    def is_owners(self, settings: Settings, chat: Chat) -> bool:
        return settings.qq.enabled and chat.peer in settings.identity.owner_qq

    def chat_of(self, scope: Scope) -> Chat | None:
        kind, _, peer = scope.rpartition(":")
        return chats.qq_chat(peer, group=scope.is_group) if kind in ("group", "person:qq") else None

    def debounce(self, settings: Settings) -> Debounce:
        return settings.qq.debounce

    def most_images(self, settings: Settings) -> int:
        return settings.qq.max_images

    def prepare(self, app: App) -> None:
        if not app.settings.qq.route_token:
            token = {"routeToken": secrets.token_urlsafe(24)}
            config.rewrite(app, lambda tree: tree | {"qq": token | tree.get("qq", {})})

    def started(self, change: Change) -> None:
        change.owe(catch_up.WATCH, catch_up.AFTER_GAP)

    def restored(self, change: Change) -> None:
        """Catch-up starts afresh: another instance may have answered since the backup."""
        change.hdel(status.KEY, "first_at")
