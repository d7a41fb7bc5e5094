"""The backup file: a zip of `manifest.json`, `store.jsonl` and `media/`."""

import json
import os
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from more_itertools import constrained_batches
from pydantic import AwareDatetime, Field, ValidationError

from fatfish.core import clock, format
from fatfish.core.app import SETTINGS_KEY, App
from fatfish.core.errors import BadInput
from fatfish.core.record import Data
from fatfish.upkeep.backup import secrets, snapshot
from fatfish.upkeep.backup.snapshot import Entry, require_room

MANIFEST, STORE, MEDIA = "manifest.json", "store.jsonl", "media/"
DRAFT = ".fatfish-draft-"
DAMAGED = "这个文件不完整、损坏了，或者不是她的备份"
LONGEST_LINE = 32 << 20

# The media folder may hold other things of the owner's. These are hers.
_MEDIA_FILE = re.compile(r"(stickers|[0-9-]{10}/(person|group)-[a-z0-9-]+)/\w+\.[a-z]{3,4}")


class Manifest(Data):
    product: Literal["fatfish"]
    format: int = Field(ge=1)
    release: str
    at: AwareDatetime
    secrets: bool


def media_files(folder: Path) -> Iterator[str]:
    for path in (*folder.glob("stickers/*"), *folder.glob("[0-9]*/*/*")):
        if _MEDIA_FILE.fullmatch(name := path.relative_to(folder).as_posix()) and path.is_file():
            yield name


def write(app: App, path: Path, *, with_secrets: bool = False) -> None:
    """A reader finds the whole file or none, and only its user can read it."""
    manifest = Manifest(
        product="fatfish",
        format=format.stored(app),
        release=version("fatfish"),
        at=clock.now(),
        secrets=with_secrets,
    )
    with tempfile.NamedTemporaryFile(prefix=DRAFT, dir=path.parent, delete=False) as draft:
        try:
            with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as zip:
                zip.writestr(MANIFEST, manifest.model_dump_json(indent=2))
                _write_store(app, zip, path.parent, with_secrets)
                _write_media(app, zip, path.parent)
            os.fsync(draft.fileno())
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)


def _write_store(app: App, zip: ZipFile, folder: Path, with_secrets: bool) -> None:
    entries = snapshot.take(app, folder)
    settings = snapshot.settings_tree(next(entries).values[0])
    settings = settings if with_secrets else secrets.without(settings)
    first = Entry.string(SETTINGS_KEY, json.dumps(settings, ensure_ascii=False))
    lines = (f"{entry.dump()}\n".encode() for entry in chain([first], entries))
    with zip.open(STORE, "w", force_zip64=True) as store:
        for some in constrained_batches(lines, 1 << 20, strict=False):
            require_room(folder, len(block := b"".join(some)))
            store.write(block)


def _write_media(app: App, zip: ZipFile, folder: Path) -> None:
    for name in media_files(app.env.media_dir):
        with suppress(FileNotFoundError):  # deleted just now
            require_room(folder, (app.env.media_dir / name).stat().st_size)
            zip.write(app.env.media_dir / name, MEDIA + name, ZIP_STORED)


class Archive:
    """A backup whose every byte has been read and found sound."""

    def __init__(self, zip: ZipFile) -> None:
        self._zip = zip
        self.manifest = self._manifest()
        self.media = self._media()
        if len(found := [one for one in self.entries() if one.key == SETTINGS_KEY]) != 1:
            raise BadInput("it is damaged: the settings are missing", zh=DAMAGED)
        self.settings = snapshot.settings_tree(found[0].values[0])

    def entries(self) -> Iterator[Entry]:
        with self._zip.open(STORE) as store:
            for number, line in enumerate(iter(lambda: store.readline(LONGEST_LINE), b""), 1):
                try:
                    yield Entry.model_validate_json(line)
                except ValidationError:
                    raise BadInput(
                        f"it is damaged at line {number} of {STORE}", zh=DAMAGED
                    ) from None

    def read_media(self, name: str) -> bytes:
        return self._zip.read(self.media[name])

    def _manifest(self) -> Manifest:
        try:
            with self._zip.open(MANIFEST) as file:
                manifest = Manifest.model_validate_json(file.read(1 << 16))
        except (KeyError, ValidationError):
            raise BadInput(
                "it is a zip file, but not one that `fatfish backup` made",
                zh="这个压缩包不是她的备份",
            ) from None
        if manifest.format > format.VERSION:
            raise BadInput(
                f"it is in format {manifest.format}, from a newer release, and this one reads "
                f"format {format.VERSION}. Upgrade Fat Fish first",
                zh="这份备份是更新的版本做的，请先升级大肥鱼",
            )
        if STORE not in self._zip.namelist():
            raise BadInput(f"it is damaged: {STORE} is missing", zh=DAMAGED)
        return manifest

    def _media(self) -> dict[str, ZipInfo]:
        found = {}
        for member in self._zip.infolist():
            name = member.filename.removeprefix(MEDIA)
            if member.filename in (MANIFEST, STORE) or _is_plain_folder(member):
                continue
            is_ours = name != member.filename and _MEDIA_FILE.fullmatch(name)
            if not is_ours or member.file_size > LONGEST_LINE:
                raise BadInput(
                    f"it holds a path that no backup has: {member.filename[:100]!r}",
                    zh="压缩包里有备份里不该有的文件",
                )
            found[name] = member
            self._zip.read(member)  # which checks its checksum
        return found


def _is_plain_folder(member: ZipInfo) -> bool:
    """Some programs add these when a backup is unpacked and packed again."""
    return bool(re.fullmatch(rf"{MEDIA}([\w-]+/)*", member.filename))


@contextmanager
def opened(path: Path, name: str = "") -> Iterator[Archive]:
    """`name` is what a refusal calls the file, if not its path."""
    with path.open("rb") as file:
        try:
            archive = Archive(ZipFile(file))
        except BadInput as fault:
            raise BadInput(
                f"Cannot restore {name or path}: {fault}. Nothing was changed.",
                zh=f"{fault.zh}。什么都没有改。",
            ) from None
        except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
            raise BadInput(
                f"Cannot restore {name or path}: it is cut off, damaged or not a backup. "
                "Nothing was changed.",
                zh=f"{DAMAGED}。什么都没有改。",
            ) from None
        yield archive
