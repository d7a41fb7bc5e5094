"""Settings for DeepSeek Harness."""

from fatfish.core.settings.fields import Section, setting


class Desktop(Section):
    session_id: str = setting(
        "",
        "主动消息发到哪个会话：留空就是最近的",
        "Session she speaks first in: empty is the latest",
    )


class Outbound(Section):
    enabled: bool = setting(True, "记下替你说过的话", "Log what was said on your behalf")
