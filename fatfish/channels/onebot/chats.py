"""Naming a QQ chat."""

from fatfish.core.scope import Chat
from fatfish.core.settings import Settings
from fatfish.core.text import plain


def qq_chat(peer: str, *, group: bool = False) -> Chat:
    return Chat(f"qq:{'group' if group else 'private'}:{peer}")


def owner_chat(settings: Settings) -> Chat | None:
    """None unless QQ is on and a number is bound."""
    if not (settings.qq.enabled and settings.identity.owner_qq):
        return None
    return qq_chat(plain(settings.qq.proactive_recipient) or settings.identity.owner_qq[0])
