"""Her stickers: the eight in `drawn/`, and the owner's own, which go before them."""

import re
from pathlib import Path

from fatfish.core import journal, media
from fatfish.core.app import App
from fatfish.core.errors import BadInput, NotFound
from fatfish.core.scope import OWNER, Scope
from fatfish.core.text import plain

BUILT_IN = {
    "开心": "happy",
    "委屈": "hurt",
    "困": "sleepy",
    "加油": "cheer",
    "无语": "speechless",
    "抱抱": "hug",
    "吃瓜": "melon",
    "得意": "smug",
}
DRAWN = Path(__file__).with_name("drawn")
PREFIX = "sticker:"
"""Before a name, it makes the id by which a sticker stands wherever an image can."""
MOST_OWN = 100
KEPT_PIXELS = 480 * 480


def names(app: App) -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *own(app)]))


def own(app: App) -> dict[str, Path]:
    return {path.stem: path for path in sorted(_folder(app).glob("[!.]*.*"))}


def find(app: App, name: str) -> Path | None:
    drawn = DRAWN / f"{BUILT_IN[name]}.png" if name in BUILT_IN else None
    return own(app).get(name, drawn)


def file_of(app: App, image: str, scope: Scope | None = None) -> Path | None:
    """The file behind the id of a sticker or of a stored image."""
    if image.startswith(PREFIX):
        return find(app, image.removeprefix(PREFIX))
    return media.find(app, image, scope)


def put(app: App, typed: str, data: bytes) -> str:
    """Add or replace a sticker. Returns its name as it is kept."""
    name, before = plain(typed).lower(), own(app)
    if not re.fullmatch(r"\w{1,12}", name):
        raise BadInput(
            "name: 1 to 12 characters, letters or digits, such as 生气",
            "name",
            zh="名字要是 1 到 12 个汉字、字母或数字，比如：生气",
        )
    if name not in before and len(before) >= MOST_OWN:
        raise BadInput(
            f"there are {MOST_OWN} stickers of your own already",
            "name",
            zh=f"自己加的表情已经有 {MOST_OWN} 个了，先删掉一个",
        )
    packed, suffix = media.compress(data, KEPT_PIXELS)
    if data.startswith(b"GIF8"):  # it may move
        packed, suffix = data, "gif"
    path = _folder(app) / f"{name}.{suffix}"
    media.write(path, packed)
    if before.get(name, path) != path:
        before[name].unlink(missing_ok=True)
    with app.change() as change:  # so that the owner's next prompt names it
        journal.revise(change, OWNER)
    return name


def remove(app: App, name: str) -> None:
    if not (path := own(app).get(name)):
        raise NotFound(
            "name: you have added no sticker of this name", "name", zh="你没有加过这个名字的表情"
        )
    path.unlink(missing_ok=True)


def _folder(app: App) -> Path:
    return app.env.media_dir / "stickers"
