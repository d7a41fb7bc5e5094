"""The console as a channel. It reads the journal, so the outbox has nothing to send."""

from fatfish.core.app import App
from fatfish.core.channel import Channel
from fatfish.core.scope import WEB, Chat


class Console(Channel):
    name, title = "web", "网页"
    sends_images = sends_voice = True

    def owner_chat(self, app: App) -> Chat:
        return WEB
