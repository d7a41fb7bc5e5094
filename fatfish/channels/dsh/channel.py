"""DeepSeek Harness as a channel."""

from fatfish.channels.dsh import forgetting, outbound, presence, sending
from fatfish.core import clock
from fatfish.core.channel import Channel
from fatfish.core.store import Change


class Dsh(Channel):
    name, title = "dsh", "DeepSeek Harness"
    keeps_history = True
    takes_notices = False  # it is closed for most of the day
    local_keys = ("ff:dsh:answer:", "ff:dsh:offer:", presence.CONTACT, presence.TARGET)

    send = staticmethod(sending.send)
    owner_chat = staticmethod(presence.chat)
    kept = staticmethod(outbound.kept)
    forget = staticmethod(forgetting.forget)

    def cleared(self, change: Change) -> None:
        change.set(forgetting.LAST_ERASURE, clock.now().timestamp())
