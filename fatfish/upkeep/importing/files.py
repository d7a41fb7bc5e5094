"""The files in an upload. A zip is read where it lies: nothing is ever unpacked to the disk."""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from fatfish.upkeep.backup.archive import MANIFEST, STORE
from fatfish.upkeep.importing import astrbot_files
from fatfish.upkeep.importing.labels import Failure, Refused

LARGEST, LARGEST_WITH_DATABASES, MOST_FILES = 200 << 20, 64 << 30, 20_000
DAMAGE = BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError
"""What reading a member of a damaged zip raises."""
NOT_DATA = frozenset({"__MACOSX", "node_modules", "profiles", "sessions", "cache", ".git"})
"""Folders that are never looked into."""


@dataclass(frozen=True)
class File:
    name: str
    """Its path within the upload, with forward slashes."""
    size: int
    open: Callable[[], IO[bytes]]

    @classmethod
    def on_disk(cls, path: Path, name: str) -> Self:
        return cls(name, path.stat().st_size, lambda: path.open("rb"))

    @property
    def base(self) -> str:
        return self.name.rpartition("/")[2]


@contextmanager
def within(path: Path, name: str) -> Iterator[list[File]]:
    """The members of a zip, or else the file itself. Raises `Refused` before reading any."""
    with path.open("rb") as stream:
        if stream.read(4) not in (b"PK\3\4", b"PK\5\6"):
            yield limited([File.on_disk(path, name)])
            return
        _limit_entries(stream)
        try:
            archive = ZipFile(stream)
        except (BadZipFile, NotImplementedError, ValueError, OSError):
            raise Refused(Failure.BAD_ZIP) from None
        if {MANIFEST, STORE} <= set(archive.namelist()):
            raise Refused(Failure.BACKUP)
        members = without_astrbots_rest([_member(archive, info) for info in archive.infolist()])
        yield [member for member in limited(members) if _may_be_data(member)]


def limited(found: list[File]) -> list[File]:
    counted = (file for file in found if not re.search(astrbot_files.DATABASES, file.name))
    if sum(file.size for file in counted) > LARGEST:
        raise Refused(Failure.TOO_LARGE)
    return found


def largest_upload(name: str) -> int:
    return LARGEST_WITH_DATABASES if name.lower().endswith((".zip", ".db")) else LARGEST


def without_astrbots_rest(found: list[File]) -> list[File]:
    is_wanted = astrbot_files.wanted([file.name for file in found])
    return [file for file in found if is_wanted(file.name)]


def _limit_entries(stream: IO[bytes]) -> None:
    """Before `ZipFile` builds an object for each of what may be millions."""
    pieces = iter(partial(stream.read, 1 << 20), b"")
    if sum(piece.count(b"PK\1\2") for piece in pieces) > MOST_FILES:
        raise Refused(Failure.TOO_LARGE)


def _member(archive: ZipFile, info: ZipInfo) -> File:
    name = info.filename.replace("\\", "/")
    if re.match("/|[A-Za-z]:", name) or ".." in name.split("/"):
        raise Refused(Failure.UNSAFE_PATH)
    # Only these two methods stop at the size that the entry declares.
    if info.flag_bits & 1 or info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Refused(Failure.BAD_ZIP)
    return File(name, info.file_size, partial(archive.open, info))


def _may_be_data(file: File) -> bool:
    is_hidden = file.base.startswith(".")
    return bool(file.size) and not is_hidden and NOT_DATA.isdisjoint(PurePosixPath(file.name).parts)
