"""Linking a channel: the console shows a code, and whoever scans it is the owner there."""

import json
from datetime import timedelta

from fatfish.channels.linked import LinkedChannel, Scan, ScanState
from fatfish.core import config, events, outage
from fatfish.core.app import App
from fatfish.core.settings.link import SCANNED

LASTS = timedelta(minutes=10)


def begin(app: App, channel: LinkedChannel) -> str:
    """Returns what the code holds. It replaces any earlier code."""
    scan = channel.new_code(app)
    app.db.set(_key(channel), json.dumps(scan.ticket), ex=LASTS)
    return scan.url


def poll(app: App, channel: LinkedChannel, digits: str = "") -> ScanState:
    key = _key(channel)
    ticket = app.db.get(key)
    scan = channel.poll_code(app, json.loads(ticket), digits) if ticket else Scan("expired")
    if scan.state == "done":
        _store(app, channel, {"enabled": True, **scan.link})
    elif app.db.get(key) != ticket:  # a new code was shown while this poll was held
        return "expired"
    if scan.state in ("done", "expired", "refused"):
        app.db.delete(key)
    elif scan.ticket:
        app.db.set(key, json.dumps(scan.ticket), xx=True, keepttl=True)
    return scan.state


def unlink(app: App, channel: LinkedChannel) -> None:
    _store(app, channel, {"enabled": False, **dict.fromkeys(("secret", *SCANNED), "")})


def _store(app: App, channel: LinkedChannel, link: config.Tree) -> None:
    config.update(app, {channel.name: link})
    outage.end(app, channel.name)
    with app.change() as change:
        channel.started(change)
        events.emit(change, "state")


def _key(channel: LinkedChannel) -> str:
    return f"ff:scan:{channel.name}"
