"""The long poll on which WeChat hands over messages.

The cursor is stored only after the messages before it are. So whichever process polls next is sent
again all that may not have been stored, and drops what it has seen.
"""

import logging
import time
from contextlib import suppress
from datetime import timedelta

from fatfish.channels import calling, listening
from fatfish.channels.arrivals import Arrivals
from fatfish.channels.calling import Declined, Json
from fatfish.channels.wechat import client, events, pictures, sending, window
from fatfish.channels.wechat.client import NAME
from fatfish.core import http, outage
from fatfish.core.app import App
from fatfish.core.channel import Unknown, Unreachable
from fatfish.core.jobs import Job
from fatfish.core.scope import OWNER, Chat

log = logging.getLogger(__name__)

ARRIVALS = Arrivals.of_pictures(NAME, pictures.load, sending.show_typing)
CURSOR = "ff:wechat:cursor:"
LOOK_SECONDS, HELD_SECONDS, POLL_SECONDS, SPARE_SECONDS = 1, 3, 35, 5
SURELY_KEPT = timedelta(minutes=10)
"""Our guess at how long WeChat keeps a message that nobody polls for. Tencent does not say."""


def listen(app: App, job: Job) -> None:
    _Polls(app, job).run()


def take_message(app: App, message: Json) -> None:
    """Returns once it is stored, or is known to be of no interest."""
    owner = app.settings.wechat.owner
    try:
        is_private = message.get("message_type") != events.FROM_BOT and not message.get("group_id")
        if not (app.settings.enabled and is_private and message["from_user_id"] == owner):
            return
        line = events.to_line(app, Chat(f"{NAME}:private:{owner}"), message)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        log.warning("A message from WeChat cannot be read: %s", type(error).__name__)
        return
    token = str(message.get("context_token") or "")
    ARRIVALS.take(app, OWNER, line, lambda change: window.open_with(app, change, line, token))


class _Polls:
    def __init__(self, app: App, job: Job) -> None:
        self._app, self._job, self._link = app, job, app.settings.wechat
        self._key, self._seconds = CURSOR + self._link.account, float(POLL_SECONDS)
        self._began = self._looked = time.monotonic()
        self._is_connected = False

    def run(self) -> None:
        self._notify("start")
        try:
            while listening.goes_on(self._app, self._job, self._link):
                with suppress(http.Abandoned):
                    self._poll()
        except (Declined, Unknown):
            if not self._is_connected:  # one break is no outage
                raise Unreachable("down") from None
        else:
            self._notify("stop")

    def _notify(self, what: str) -> None:
        with suppress(Declined, Unknown, Unreachable):
            client.call(self._link, f"msg/notify{what}", {}, SPARE_SECONDS)

    def _poll(self) -> None:
        self._began = time.monotonic()
        body = {"get_updates_buf": self._app.db.get(self._key) or ""}
        seconds = self._seconds + SPARE_SECONDS
        found: Json = {}
        with suppress(calling.Silent):
            found = client.call(self._link, "getupdates", body, seconds, self._is_wanted)
        self._connected()
        self._seconds = int(found.get("longpolling_timeout_ms") or 0) / 1000 or self._seconds
        for message in found.get("msgs") or ():
            take_message(self._app, message)
        if cursor := found.get("get_updates_buf"):
            with self._job.change() as change:
                change.set(self._key, cursor)
        if not found.get("msgs"):  # a server that never holds a poll must not be flooded
            listening.stopping.wait(self._began + LOOK_SECONDS - time.monotonic())

    def _is_wanted(self) -> bool:
        if (now := time.monotonic()) - self._looked < LOOK_SECONDS:
            return True
        self._looked = now
        if not self._is_connected and now - self._began >= HELD_SECONDS:
            self._connected()  # a refusal would have come by now
        return listening.goes_on(self._app, self._job, self._link)

    def _connected(self) -> None:
        if not self._is_connected or NAME in self._app.away:
            outage.end(self._app, NAME)
        listening.note_contact(self._app, self._job, SURELY_KEPT)
        self._is_connected = True
