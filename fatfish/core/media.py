"""Images and sounds, filed as `<date>/<scope>/<name>` in the media folder. An id is that path."""

import io
import math
import re
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from fatfish.core.app import App
from fatfish.core.errors import BadInput, TooLarge
from fatfish.core.ids import new_id
from fatfish.core.scope import Scope

if TYPE_CHECKING:
    from PIL.Image import Image

LARGEST = 5 << 20
MOST_PIXELS = 40_000_000
# A limit on the area, unlike one on the sides, leaves a long screenshot readable.
KEPT_PIXELS, KEPT_SIDE = 2_500_000, 8192
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP")

_ID = re.compile(
    rf"(?P<scope>{Scope.pattern.pattern}):(?P<day>\d{{4}}-\d\d-\d\d)-(?P<name>[0-9a-f]{{19}}\.(jpg|png|wav))",
    re.ASCII,
)
_decoding = threading.Lock()  # the largest image takes 160 MB


def store(app: App, scope: Scope, data: bytes) -> str:
    """Returns the id."""
    packed, suffix = compress(data)
    return _filed(app, scope, f"{new_id()}.{suffix}", packed)


def store_sound(app: App, scope: Scope, line_id: str, wav: bytes) -> str:
    return _filed(app, scope, f"{line_id}.wav", wav)


def sounds(app: App, scope: Scope) -> dict[str, Path]:
    """By the id of the line that each is the sound of."""
    pattern = _folder(app, "[0-9]*", scope).relative_to(app.env.media_dir) / "*.wav"
    return {path.stem: path for path in app.env.media_dir.glob(str(pattern))}


def _filed(app: App, scope: Scope, name: str, data: bytes) -> str:
    day = app.today
    write(_folder(app, str(day), scope) / name, data)
    return f"{scope}:{day}-{name}"


def find(
    app: App, media_id: str, scope: Scope | None = None, *, sound: bool = False
) -> Path | None:
    """The file, unless it is gone or belongs to another scope than the one given."""
    parts = _ID.fullmatch(media_id)
    if not parts or media_id.endswith(".wav") != sound or scope not in (None, parts["scope"]):
        return None
    path = _folder(app, parts["day"], parts["scope"]) / parts["name"]
    return path if path.is_file() else None


def remove(app: App, scope: Scope, ids: Iterable[str]) -> None:
    for media_id in ids:
        if path := find(app, media_id, scope):
            path.unlink(missing_ok=True)


def prune(app: App) -> None:
    """Remove the days that are older than `diary.mediaKeepDays`."""
    oldest = str(app.today - timedelta(days=app.settings.diary.media_keep_days))
    # The media folder may be one that the owner uses for other things too.
    for day in app.env.media_dir.glob("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"):
        if day.name < oldest and day.is_dir():
            for folder in (*day.glob("person-*/"), *day.glob("group-*/")):
                shutil.rmtree(folder)
            if not any(day.iterdir()):
                day.rmdir()


def compress(data: bytes, pixels: int = KEPT_PIXELS) -> tuple[bytes, str]:
    """The first frame, upright and without its metadata, in a format that every model takes."""
    from PIL import Image, ImageOps

    with opened(data) as image:
        width, height = image.size
        scale = min(1, math.sqrt(pixels / (width * height)), KEPT_SIDE / max(width, height))
        size = max(1, round(width * scale)), max(1, round(height * scale))
        image.draft("RGB", size)
        mode = "RGBA" if image.has_transparency_data else "RGB"
        small = (image if image.mode == mode else image.convert(mode)).resize(
            size, Image.Resampling.LANCZOS, reducing_gap=2
        )
        ImageOps.exif_transpose(small, in_place=True)
        small.info.clear()
        packed = io.BytesIO()
        if mode == "RGBA" and small.getchannel("A").getextrema() != (255, 255):
            small.quantize().save(packed, "PNG")
            return packed.getvalue(), "png"
        small.convert("RGB").save(packed, "JPEG", quality=85)
        return packed.getvalue(), "jpg"


@contextmanager
def opened(data: bytes) -> Iterator["Image"]:
    """The image, judged by its content and checked against the limits before it is decoded."""
    from PIL import Image

    too_many = TooLarge(
        f"an image has at most {MOST_PIXELS // 1_000_000} megapixels",
        "image",
        zh=f"图片的像素太多了，最多 {MOST_PIXELS // 10_000} 万",
    )
    if len(data) > LARGEST:
        raise TooLarge(
            f"an image has at most {LARGEST >> 20} MB", "image", zh=f"图片最大 {LARGEST >> 20} MB"
        )
    try:
        with _decoding, Image.open(io.BytesIO(data), formats=FORMATS) as image:
            if image.width * image.height > MOST_PIXELS:
                raise too_many
            yield image
    except Image.DecompressionBombError:
        raise too_many from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise BadInput(
            "this is not a whole JPEG, PNG, GIF, WebP or BMP image",
            "image",
            zh="这不是一张完整的图片，支持 JPEG、PNG、GIF、WebP 和 BMP",
        ) from None


def write(path: Path, data: bytes) -> None:
    """A reader finds the whole file or none."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f".{new_id()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _folder(app: App, day: str, scope: str) -> Path:
    return app.env.media_dir / day / scope.replace(":", "-")
