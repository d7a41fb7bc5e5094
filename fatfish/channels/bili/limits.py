"""Whether a text may be sent to Bilibili at all."""

from fatfish.core.errors import BadInput, TooLarge
from fatfish.core.settings.bili import Bili

LONGEST_TEXT = 1000


def checked(settings: Bili, text: str) -> str:
    """The text of a post or a typed reply, if there is any point in queueing it."""
    if switch := switched_off(settings):
        raise BadInput(switch[0], en=switch[1])
    if not (text := text.strip()):
        raise BadInput("text: 没有要发的内容", "text", en="there is nothing to send")
    if len(text) > LONGEST_TEXT:
        raise TooLarge(
            f"text: 最多 {LONGEST_TEXT} 个字",
            "text",
            en=f"it has at most {LONGEST_TEXT} characters",
        )
    return text


def switched_off(settings: Bili) -> tuple[str, str] | None:
    if not settings.enabled:
        return "没有连接 B 站（bili.enabled）", "Bilibili is off (bili.enabled)"
    if not settings.post_enabled:
        return "没有允许在 B 站发言（bili.postEnabled）", "posting is off (bili.postEnabled)"
    return None
