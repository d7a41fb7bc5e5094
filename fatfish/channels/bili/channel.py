"""Bilibili as a channel."""

from collections.abc import Iterator

from fatfish.channels.bili import drafts, polling, sending, stop
from fatfish.core.app import App
from fatfish.core.channel import Channel
from fatfish.core.faults import Finding, finding


class Bilibili(Channel):
    name, title = "bili", "B 站评论区（公开）"
    jobs = {polling.POLL: (polling.poll,)}
    ticks = {polling.POLL: 60}
    local_keys = (polling.WATCH,)
    lasting_keys = (stop.KEY,)

    shape = staticmethod(sending.shape)
    send = staticmethod(sending.send)
    kept = staticmethod(drafts.kept)
    forget = staticmethod(drafts.forget)

    def check(self, app: App) -> Iterator[Finding]:
        """The site is not asked: every needless request puts the account at risk."""
        if app.settings.bili.enabled and (stopped := stop.current(app)):
            yield finding("bilibili", "warn", "stopped", why=stopped.message, cause=stopped.cause)
