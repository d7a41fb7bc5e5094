"""What follows a message: whatever it only points to is fetched, and she is shown typing.

Fetching starts at once, since links expire, and the turn is held meanwhile. Whatever cannot be had
becomes a note, so that she can say so.
"""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Self

from fatfish.conversation import merging, receive
from fatfish.conversation.drafting import Pending
from fatfish.core import clock, download, inbox, media
from fatfish.core.app import App
from fatfish.core.errors import BadInput, Conflict, TooLarge
from fatfish.core.inbox import InboxItem
from fatfish.core.jobs import Job, Work
from fatfish.core.line import Extra, Line
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change
from fatfish.core.text import clipped
from fatfish.models.chat import MODEL
from fatfish.pictures import captions

log = logging.getLogger(__name__)

MOST_IMAGES = 4
# The job lifts the hold. It is long so that it also outlasts a restart.
HOLD = timedelta(hours=1)
TRANSCRIBED = Extra(kind="voice", text="这句是语音转的文字，可能有错字")
LONGEST_QUOTE = 500
NAMES = {"quote": "引用的消息", "forward": "转发的聊天记录", "voice": "语音"}

Load = Callable[[App, str], bytes]
"""Turns an extra's `ref` into a picture's bytes, or raises `download.Unavailable`."""
Unfold = Callable[[App, Job, Scope, Line], Line]
"""Gives the line with all that could be fetched for it."""


def quote(words: str, line_id: str = "") -> Extra:
    return Extra(kind="quote", text=f"「{clipped(words, LONGEST_QUOTE)}」", quoted=line_id)


def picture(load: Load, app: App, scope: Scope, extra: Extra) -> Extra:
    try:
        return Extra(kind=extra.kind, media=media.store(app, scope, load(app, extra.ref)))
    except (download.Unavailable, BadInput, OSError) as error:
        log.info("An image in %s cannot be read: %s", scope, error)
        return Extra.unreadable("图片太大了" if isinstance(error, TooLarge) else "图片打不开")


class Arrivals:
    """One channel's two jobs, by their kinds: `fetching` and `typing`."""

    def __init__(
        self, fetching: str, unfold: Unfold, typing: str, show_typing: Callable[[App, Chat], None]
    ) -> None:
        self._fetching, self._typing, self._show_typing = fetching, typing, show_typing
        self.jobs: dict[str, tuple[Work, ...]] = {
            # If fetching keeps crashing, the turn goes on without.
            fetching: (partial(self._fetch, unfold), partial(self._fetch, None)),
            typing: (self._type,),
        }

    @classmethod
    def of_pictures(cls, name: str, load: Load, show_typing: Callable[[App, Chat], None]) -> Self:
        """For a channel whose messages point to nothing else."""

        def unfold(app: App, job: Job, scope: Scope, line: Line) -> Line:
            wanted = [one for one in line.extras if one.ref][:MOST_IMAGES]
            found = {one.ref: picture(load, app, scope, one) for one in wanted}
            unseen = Extra.unreadable("这张图片没看")
            extras = (found.get(one.ref, unseen) if one.ref else one for one in line.extras)
            return line.but(extras=tuple(extras))

        return cls(f"chat.{name}-pictures", unfold, f"delivery.{name}-typing", show_typing)

    def take(self, app: App, scope: Scope, line: Line, allow: Callable[[Change], None]) -> None:
        """Store it unless it is a repeat. `allow` notes the replies that it lets her make."""

        def store(change: Change) -> None:
            allow(change)
            self.accept(app, change, scope, line)

        receive.once(app, f"{line.chat}:{line.ref}", store, line_id=line.id)

    def accept(
        self,
        app: App,
        change: Change,
        scope: Scope,
        line: Line,
        hold: datetime | None = None,
        *,
        lacks_names: bool = False,
    ) -> None:
        """It waits until `hold` anyway."""
        if lacks_names or any(extra.ref for extra in line.extras):
            change.owe(self._fetching, f"{scope} {line.id}", hold)
            hold = clock.now() + HOLD
        receive.accept(app, change, scope, line, hold, is_whole=_is_whole(line))
        self._owe_typing(app, change, scope, line.chat)

    def _fetch(self, unfold: Unfold | None, app: App, job: Job) -> None:
        name, _, line_id = job.key.partition(" ")
        scope = Scope(name)
        if not (item := inbox.get(app, scope, line_id)):
            return
        line = unfold(app, job, scope, item.line) if unfold else item.line
        extras = (Extra.unreadable(NAMES.get(e.kind, "图片")) if e.ref else e for e in line.extras)
        line = line.but(extras=tuple(extras))
        try:
            with job.change() as change:
                inbox.take_out(change, scope, [line.id])
                inbox.put(change, scope, InboxItem(line=line, arrived=item.arrived))
                self._owe_typing(app, change, scope, line.chat)
                if item.hold and not _is_whole(item.line):
                    receive.hear(app, change, scope, line)
        except Conflict:  # it was deleted meanwhile
            captions.remove(app, scope, [line])
            raise

    def _owe_typing(self, app: App, change: Change, scope: Scope, chat: Chat) -> None:
        if getattr(app.settings, chat.channel).pacing.enabled and not chat.is_group:
            change.owe(self._typing, f"{scope} {chat}")

    def _type(self, app: App, job: Job) -> datetime | None:
        """Not during the merging wait: that would stop the other person from finishing."""
        scope, _, chat = job.key.partition(" ")
        pending = Pending.read(app, Scope(scope))
        if not (items := pending.messages(Chat(chat))) or MODEL in app.away:
            return None
        ready = merging.batch_of(app, pending.scope, items, pending.notices).ready
        if ready > clock.now():
            return ready
        if not pending.draft:  # or her reply is about to leave, and this would trail it
            self._show_typing(app, Chat(chat))
        return None


def _is_whole(line: Line) -> bool:
    """Whether its text is final: a transcript or a name may still have to go into it."""
    is_spoken = any(one.kind == "voice" and one.ref for one in line.extras)
    return not is_spoken and all(one.name for one in line.mentions)
