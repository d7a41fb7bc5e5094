"""Settings for the official QQ bot."""

from typing import Literal

from fatfish.core.settings.fields import setting
from fatfish.core.settings.link import Link


class QQBot(Link):
    others: bool = setting(
        False, "别人也能和她私聊", "Other people may write to her in private", common=True
    )
    groups: Literal["mine", "all", "off"] = setting(
        "mine", "在哪些群里应 @", "Groups in which she answers an @", common=True
    )
