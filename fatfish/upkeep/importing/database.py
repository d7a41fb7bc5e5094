"""Reading another program's SQLite file, by way of a copy that lies beside the upload."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from fatfish.upkeep.importing.labels import Fault, Unreadable
from fatfish.upkeep.importing.reading import Reading
from fatfish.upkeep.importing.rows import Row


@contextmanager
def tables(reading: Reading, needed: str) -> Iterator[Callable[[str], Iterator[Row]]]:
    """Gives a table's rows by its name. A row's `line` is its place in the table."""
    if len(reading.files) == 1:
        reading.skip(Fault.DATABASE_ALONE)
    with TemporaryDirectory(dir=reading.scratch) as folder:
        for suffix in ("", "-wal"):
            if file := reading.files.get(reading.file.name + suffix):
                with file.open() as stream, Path(folder, f"db{suffix}").open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
        try:
            with closing(sqlite3.connect(Path(folder, "db"))) as db:
                db.row_factory, db.text_factory = sqlite3.Row, partial(str, errors="replace")
                listed = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
                if needed not in (names := {name for (name,) in listed}):
                    raise Unreadable(Fault.BAD_DATABASE, needed)

                def rows(table: str) -> Iterator[Row]:
                    found = db.execute(f"SELECT * FROM {table}") if table in names else ()
                    for number, fields in enumerate(found, 1):
                        row = Row(dict(fields))
                        row.line = number
                        yield row

                yield rows
        except sqlite3.DatabaseError:
            raise Unreadable(Fault.BAD_DATABASE) from None
