"""What follows a message on a linked channel: its pictures are fetched, and she is shown typing."""

import logging
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from fatfish.channels import composing
from fatfish.conversation import receive
from fatfish.core import clock, download, inbox, media
from fatfish.core.app import App
from fatfish.core.errors import BadInput, Conflict, TooLarge
from fatfish.core.inbox import InboxItem
from fatfish.core.jobs import Job, Work
from fatfish.core.line import Extra, Line
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change
from fatfish.core.text import clipped
from fatfish.pictures import captions

log = logging.getLogger(__name__)

MOST_IMAGES = 4
# The job lifts the hold. It is long so that it also outlasts a restart.
HOLD = timedelta(hours=1)
TRANSCRIBED = Extra(kind="voice", text="这句是语音转的文字，可能有错字")
LONGEST_QUOTE = 500


def quote(words: str, line_id: str = "") -> Extra:
    return Extra(kind="quote", text=f"「{clipped(words, LONGEST_QUOTE)}」", quoted=line_id)


class Arrivals:
    """`load` turns an extra's `ref` into a picture's bytes, or raises `download.Unavailable`."""

    def __init__(
        self, name: str, load: Callable[[App, str], bytes], show_typing: Callable[[App, Chat], None]
    ) -> None:
        self._load = load
        self._fetching, self._typing = f"chat.{name}-pictures", f"delivery.{name}-typing"
        self.jobs: dict[str, tuple[Work, ...]] = {
            # If fetching keeps crashing, the turn goes on without.
            self._fetching: (self._fetch, partial(self._fetch, most=0)),
            self._typing: (partial(composing.before_reply, show=show_typing),),
        }

    def take(self, app: App, scope: Scope, line: Line, allow: Callable[[Change], None]) -> None:
        """Store it unless it is a repeat. `allow` notes the replies that it lets her make."""
        hold = clock.now() + HOLD if any(extra.ref for extra in line.extras) else None

        def store(change: Change) -> None:
            allow(change)
            receive.accept(app, change, scope, line, hold)
            if hold:
                change.owe(self._fetching, f"{scope} {line.id}")
            self._owe_typing(app, change, scope, line.chat)

        receive.once(app, f"{line.chat}:{line.ref}", store, line_id=line.id)

    def _owe_typing(self, app: App, change: Change, scope: Scope, chat: Chat) -> None:
        if app.settings.links[chat.channel].pacing.enabled and not chat.is_group:
            change.owe(self._typing, f"{scope} {chat}")

    def _fetch(self, app: App, job: Job, most: int = MOST_IMAGES) -> None:
        name, _, line_id = job.key.partition(" ")
        scope = Scope(name)
        if not (item := inbox.get(app, scope, line_id)):
            return
        wanted = [one for one in item.line.extras if one.ref][:most]
        found = {one.ref: self._picture(app, scope, one.ref) for one in wanted}
        unseen = Extra(kind="unreadable", text="这张图片没看")
        extras = (found.get(one.ref, unseen) if one.ref else one for one in item.line.extras)
        line = item.line.but(extras=tuple(extras))
        try:
            with job.change() as change:
                inbox.take_out(change, scope, [line.id])
                inbox.put(change, scope, InboxItem(line=line, arrived=item.arrived))
                self._owe_typing(app, change, scope, line.chat)
        except Conflict:  # it was deleted meanwhile
            captions.remove(app, scope, [line])
            raise

    def _picture(self, app: App, scope: Scope, ref: str) -> Extra:
        try:
            return Extra(kind="image", media=media.store(app, scope, self._load(app, ref)))
        except (download.Unavailable, BadInput, OSError) as error:
            log.info("An image in %s cannot be read: %s", scope, error)
            why = "图片太大了" if isinstance(error, TooLarge) else "图片打不开"
            return Extra(kind="unreadable", text=why)
