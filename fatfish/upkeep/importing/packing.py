"""Making an upload of a folder. Only the known files are sent: DSH keeps its keys there too."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, is_zipfile

from more_itertools import partition

from fatfish.upkeep.importing import astrbot_files, files, formats
from fatfish.upkeep.importing.files import File
from fatfish.upkeep.importing.labels import Failure, Refused

MAY_BE_KNOWN = r"(?i)\.(jsonl?|md|png)$|(data_v4|livingmemory)\.db(-wal)?$"
OUR_ZIPS = r"(?i)\.charx$|^diary.*\.zip$"


def is_astrbot_zip(path: Path) -> bool:
    """It is packed again like a folder, since it holds keys and may be far too large."""
    if not (path.is_file() and is_zipfile(path)):
        return False
    with ZipFile(path) as archive:
        return any(re.search(rf"(^|/){astrbot_files.MAIN}$", name) for name in archive.namelist())


def pack(folder: Path, target: IO[bytes]) -> list[str]:
    """Write a zip. Returns the files that might have been known but were not."""
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as archive, ExitStack() as zips:
        found = files.without_astrbots_rest(list(_walk(folder.resolve(), zips)))
        found = [file for file in found if re.search(MAY_BE_KNOWN, file.name)]
        unknown, known = map(list, partition(lambda one: formats.recognise(one, False), found))
        if not known:
            raise Refused(Failure.UNRECOGNISED)
        for file in files.limited(known):
            name = os.fsencode(file.name).decode(errors="replace")
            with file.open() as stream, archive.open(name, "w", force_zip64=True) as copy:
                if re.fullmatch(astrbot_files.CONFIG, file.base):
                    copy.write(json.dumps(astrbot_files.without_secrets(stream.read())).encode())
                else:
                    shutil.copyfileobj(stream, copy)
    return [file.name for file in unknown]


def _walk(folder: Path, zips: ExitStack) -> Iterator[File]:
    if folder.is_file():
        yield from zips.enter_context(files.within(folder, folder.name))
    for parent, inner, names in os.walk(folder):
        inner[:] = sorted(set(inner) - files.NOT_DATA)
        for path in filter(Path.is_file, (Path(parent, name) for name in sorted(names))):
            name = path.relative_to(folder.parent).as_posix()
            if re.search(OUR_ZIPS, path.name):
                members = zips.enter_context(files.within(path, path.name))
                yield from (replace(one, name=f"{name}/{one.name}") for one in members)
            else:
                yield File.on_disk(path, name)
