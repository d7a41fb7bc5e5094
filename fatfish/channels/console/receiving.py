"""What the owner writes in the console or the terminal."""

from collections.abc import Sequence
from hashlib import sha256

from fatfish.conversation.receive import accept, once
from fatfish.core import media
from fatfish.core.app import App
from fatfish.core.errors import BadInput
from fatfish.core.line import OWNER_SPEAKER, Extra, Line
from fatfish.core.scope import OWNER, WEB


def take(app: App, text: str, images: Sequence[str] = (), key: str = "") -> Line:
    """With a `key`, sending twice is harmless."""
    if not app.settings.enabled:
        raise BadInput(
            "she is switched off: turn on the setting `enabled`",
            "enabled",
            zh="总开关关着，先到「设置」里打开",
        )
    if not (text.strip() or images):
        raise BadInput("text: there is nothing to send", "text", zh="还什么都没写")
    if not all(media.find(app, image, OWNER) for image in images):
        raise BadInput(
            "images: give ids that `POST /media` returned",
            "images",
            zh="有一张图片已经不在了，去掉它再发",
        )
    extras = [Extra(kind="image", media=image) for image in images]
    line = Line.new(WEB, text=text.strip(), extras=extras, speaker=OWNER_SPEAKER)
    if key:
        line = line.but(id=sha256(key.encode()).hexdigest()[:19])
    once(app, line.id, lambda change: accept(app, change, OWNER, line))
    return line
