"""The alert addresses as a channel. Only a reminder that has no other way is sent here."""

from datetime import datetime

from fatfish.channels.alerts import push
from fatfish.core.app import App
from fatfish.core.channel import Channel, Part, Refused
from fatfish.core.scope import Chat, Scope


class Alerts(Channel):
    name, title = "alert", "通知"
    is_chat = False

    def last_resort(self, app: App) -> Chat | None:
        return Chat(self.name) if app.settings.alerts.urls else None

    def reaches(self, app: App, chat: Chat, at: datetime) -> bool:
        """Not without Apprise, nor at an address that it does not understand."""
        return not all(push.check(url).fault for url in app.settings.alerts.urls)

    def send(self, app: App, scope: Scope, chat: Chat, part: Part) -> str:
        """The first address that takes it is the only one."""
        title = f"{app.settings.self_name}的提醒"
        if all(push.send(url, title, part.text).fault for url in app.settings.alerts.urls):
            raise Refused("通知地址也没有送到", "no alert address took it")
        return part.row
