"""Images, stickers and her voice messages."""

from typing import Self
from urllib.parse import quote

from flask import Response, request, send_file

from api.context import get_app
from api.resource import Resource, raw_body
from api.schema import Done, Page, Paged, Schema
from fatfish.core import media
from fatfish.core.errors import BadInput, NotFound
from fatfish.core.scope import OWNER
from fatfish.stickers import library as stickers

routes = Resource(__name__)


class Stored(Schema):
    id: str
    url: str


class Sticker(Schema):
    name: str
    url: str
    built_in: bool
    custom: bool
    """The owner added or replaced it."""

    @classmethod
    def of(cls, name: str, *, custom: bool) -> Self:
        url = _url(stickers.PREFIX + name)
        return cls(name=name, url=url, built_in=name in stickers.BUILT_IN, custom=custom)


@routes.post("/media")
def store_image() -> Stored:
    """Keep an image for `POST /chat`. Send its bytes as the body, or as the form field `file`."""
    media_id = media.store(get_app(), OWNER, _upload())
    return Stored(id=media_id, url=_url(media_id))


@routes.get("/media/<id>")
def read_image(id: str) -> Response:
    """An image or a sticker, by the `media` of a message, or her voice, by its `audio`."""
    if path := media.find(get_app(), id, sound=True):
        return send_file(path, "audio/wav", download_name="voice.wav")
    if not (path := stickers.file_of(get_app(), id)):
        raise NotFound("there is no such image; old ones go after diary.mediaKeepDays", "id")
    return send_file(path, download_name=f"image{path.suffix}")


@routes.get("/stickers")
def list_stickers(query: Paged) -> Page[Sticker]:
    """The stickers that she can send."""
    own = stickers.own(get_app())
    return Page.cut(
        [Sticker.of(one, custom=one in own) for one in stickers.names(get_app())], query
    )


@routes.put("/stickers/<name>")
def put_sticker(name: str) -> Sticker:
    """Add or replace the sticker for a mood. The image is sent as for `POST /media`."""
    return Sticker.of(stickers.put(get_app(), name, _upload()), custom=True)


@routes.delete("/stickers/<name>")
def remove_sticker(name: str) -> Done:
    """Remove a sticker of your own. If it replaced one of hers, hers comes back."""
    stickers.remove(get_app(), name)
    return Done()


def _upload() -> bytes:
    if request.mimetype != "multipart/form-data":
        return raw_body(media.LARGEST)
    if "file" not in request.files:
        raise BadInput("file: the form has no file of this name", "file")
    return request.files["file"].stream.read()


def _url(media_id: str) -> str:
    return f"/media/{quote(media_id, safe=':')}"
