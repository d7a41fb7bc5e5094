"""What the settings of every scanned channel hold. Its section is named as the channel is."""

from fatfish.core.scope import PLATFORM_ID
from fatfish.core.settings.fields import Section, Token, Url, setting
from fatfish.core.settings.qq import Pacing
from fatfish.core.settings.waiting import Debounce

LISTEN = "delivery.listen"
"""The job that holds a channel's connection. Its key is the channel."""
SCANNED = ("account", "owner")
"""These came with the secret, and mean nothing beside another."""


class Link(Section):
    enabled: bool = setting(False, "开启：扫码后自动打开", "On: a scan switches it on", common=True)
    account: Token = setting(
        "", "机器人的 ID：扫码时自动填好", "The bot's id: a scan fills it in", max_length=80
    )
    secret: Token = setting(
        "", "机器人的密钥：扫码时自动填好", "The bot's secret: a scan fills it in", secret=True
    )
    owner: Token = setting(
        "",
        "你在那边的 ID：就是扫码的人",
        "Your id there: whoever scanned the code",
        pattern=f"^({PLATFORM_ID})?$",
    )
    api_base: Url = setting(
        "", "接口地址：留空就用官方的", "API address: empty means the platform's own"
    )
    debounce: Debounce = setting(Debounce, "合并消息", "Merging")
    pacing: Pacing = setting(Pacing, "发送节奏", "Pacing")

    @property
    def is_on(self) -> bool:
        return self.enabled and bool(self.secret)
