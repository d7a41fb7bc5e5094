"""Reading another program's SQLite file, by way of a copy that lies beside the upload."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from fatfish.upkeep.backup.snapshot import require_room
from fatfish.upkeep.importing.labels import Failure, Fault, Refused, Unreadable
from fatfish.upkeep.importing.reading import Reading
from fatfish.upkeep.importing.rows import Row


@contextmanager
def opened(reading: Reading, needed: str) -> Iterator[sqlite3.Connection]:
    if len(reading.files) == 1:
        reading.skip(Fault.DATABASE_ALONE)
    with TemporaryDirectory(dir=reading.scratch) as folder:
        for suffix in ("", "-wal"):
            if file := reading.files.get(reading.file.name + suffix):
                try:
                    require_room(Path(folder), file.size)
                except OSError:
                    raise Refused(Failure.NO_DISK) from None
                with file.open() as stream, Path(folder, f"db{suffix}").open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
        try:
            with closing(sqlite3.connect(Path(folder, "db"))) as db:
                db.row_factory, db.text_factory = sqlite3.Row, partial(str, errors="replace")
                if not _has(db, needed):
                    raise Unreadable(Fault.BAD_DATABASE, needed)
                yield db
        except sqlite3.DatabaseError:
            raise Unreadable(Fault.BAD_DATABASE) from None


def rows(db: sqlite3.Connection, table: str, columns: str = "*") -> Iterator[Row]:
    """A row's `line` is its place in the table."""
    found = db.execute(f"SELECT {columns} FROM {table}") if _has(db, table) else ()
    return (Row(dict(fields), number) for number, fields in enumerate(found, 1))


def _has(db: sqlite3.Connection, table: str) -> bool:
    listed = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?"
    return bool(db.execute(listed, [table]).fetchone())
