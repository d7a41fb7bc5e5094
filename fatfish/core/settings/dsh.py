"""Settings for DeepSeek Harness."""

from typing import Annotated

from pydantic import AfterValidator

from fatfish.core.errors import BadValue
from fatfish.core.settings.fields import Names, Section, Words, setting


def _pairs(items: list[str]) -> list[str]:
    pairs = [[side.strip() for side in item.replace(":", "=", 1).split("=", 1)] for item in items]
    for item, pair in zip(items, pairs, strict=True):
        if len(pair) != 2 or not all(pair):
            raise BadValue(
                f"{item!r} is not a prefix and a name, such as weibo=微博",
                zh=f"{item} 不对，要写成“前缀=名字”，比如 weibo=微博",
            )
    return ["=".join(pair) for pair in pairs]


class Desktop(Section):
    session_id: str = setting(
        "",
        "主动消息发到哪个会话：留空就是最近的",
        "Session she speaks first in: empty is the latest",
        max_length=200,
    )


class Outbound(Section):
    enabled: bool = setting(True, "记下替你说过的话", "Log what was said on your behalf")
    tools: Words = setting(
        list, "也算对外发送的工具：写完整的工具名", "More tools that send: whole names"
    )
    verbs: Words = setting(
        list,
        "也表示发送的动词：工具名里有这个词就记",
        "More sending verbs: a tool counts if its name holds one",
    )
    channels: Annotated[Names, AfterValidator(_pairs)] = setting(
        list,
        "工具名前缀对应的渠道：写成 weibo=微博",
        "Channels by the prefix of a tool's name: like weibo=Weibo",
    )
