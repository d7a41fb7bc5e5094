"""Making an upload of a folder. Only the known files are sent: DSH keeps its keys there too."""

import io
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from fatfish.upkeep.importing import files, formats
from fatfish.upkeep.importing.files import File
from fatfish.upkeep.importing.labels import Failure, Refused

MAY_BE_KNOWN = r"(?i)\.(jsonl?|md|png)$"
OUR_ZIPS = r"(?i)\.charx$|^diary.*\.zip$"


def pack(folder: Path) -> tuple[bytes, list[str]]:
    """A zip, and the files that might have been known but were not."""
    packed, size, passed_over = io.BytesIO(), 0, []
    with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for file in _walk(folder.resolve()):
            if not re.search(MAY_BE_KNOWN, file.name):
                continue
            if not formats.recognise(file, is_alone=False):
                passed_over.append(file.name)
                continue
            if (size := size + file.size) > files.LARGEST:
                raise Refused(Failure.TOO_LARGE)
            with file.open() as stream:
                archive.writestr(os.fsencode(file.name).decode(errors="replace"), stream.read())
        if not archive.namelist():
            raise Refused(Failure.UNRECOGNISED)
    return packed.getvalue(), passed_over


def _walk(folder: Path) -> Iterator[File]:
    for parent, inner, names in os.walk(folder):
        inner[:] = sorted(set(inner) - files.NOT_DATA)
        for path in filter(Path.is_file, (Path(parent, name) for name in sorted(names))):
            name = path.relative_to(folder.parent).as_posix()
            if re.search(OUR_ZIPS, path.name):
                with files.within(path, path.name) as members:
                    yield from (replace(one, name=f"{name}/{one.name}") for one in members)
            else:
                yield File.on_disk(path, name)
