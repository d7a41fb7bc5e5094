"""Settings for QQ."""

from typing import Literal

from fatfish.core.settings.fields import AllowList, QQNumbers, Section, Token, Url, setting
from fatfish.core.settings.waiting import Debounce

USUAL_API_BASE = "http://127.0.0.1:3000"


class Identity(Section):
    owner_qq: QQNumbers = setting(
        list,
        "你的 QQ 号：她只认号码，不认昵称",
        "Your QQ number: she knows you by number, never by nickname",
        common=True,
        alias="ownerQQ",
    )


class Pacing(Section):
    enabled: bool = setting(
        True,
        "像人一样打字：分几条发，中间停一停",
        "Text like a person: a few bubbles, with typing and pauses",
        common=True,
    )


class QQ(Section):
    enabled: bool = setting(False, "连接 QQ", "Connect to QQ", common=True)
    api_base: Url = setting(
        USUAL_API_BASE,
        "NapCat 的 HTTP 地址：只用反向 WebSocket 时可以留空",
        "The bridge's HTTP address: empty means WebSocket only",
    )
    access_token: Token = setting("", "NapCat 的 HTTP 令牌", "The bridge's HTTP token", secret=True)
    route_token: Token = setting(
        "",
        "接入令牌：NapCat 连过来时要带上，首次启动时自动生成",
        "Ingress token: the bridge must present it; generated at first start",
        secret=True,
        min_length=1,
    )
    allowed_users: AllowList = setting(
        list, "还能和她私聊的人：* 表示所有人", "Who else may write to her: * is all", common=True
    )
    allowed_groups: AllowList = setting(
        list, "她会说话的群：* 表示所有群", "Groups she talks in: * is all", common=True
    )
    group_mode: Literal["mention", "all", "off"] = setting(
        "mention", "在群里什么时候说话", "When she answers in a group", common=True
    )
    open_groups: QQNumbers = setting(
        list,
        "可以私下问起的群：你私聊时能问她这些群里聊了什么；你私下说的不会带进群",
        "Groups you may ask about in private: nothing you say in private goes to them",
    )
    proactive_recipient: str = setting(
        "",
        "主动找你时发到哪个号：留空就是你的第一个 QQ 号",
        "Where she speaks first: one of your numbers; empty is the first",
        coerce_numbers_to_str=True,
    )
    receive_images: bool = setting(True, "看图片", "Look at images")
    max_images: int = setting(4, "一次最多看几张图", "Images in one turn", ge=1, le=16)
    debounce: Debounce = setting(Debounce, "合并消息", "Merging")
    pacing: Pacing = setting(Pacing, "发送节奏", "Pacing")
