"""Reading one file as lines, JSON Lines or JSON. A bad row is noted, and reading goes on."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from fatfish.core.errors import explain
from fatfish.core.scope import Scope
from fatfish.core.settings import Settings
from fatfish.upkeep.importing.files import File
from fatfish.upkeep.importing.labels import Doubt, Fault, Unreadable
from fatfish.upkeep.importing.report import Report
from fatfish.upkeep.importing.rows import Row

LONGEST_LINE, MOST_LINES = 2 << 20, 2_000_000
LARGEST_DOCUMENT = 20 << 20
"""For JSON and Markdown, which are held whole."""

Made = TypeVar("Made")


@dataclass
class Reading:
    file: File
    settings: Settings
    report: Report
    files: Mapping[str, File]
    """All files in the upload, by name."""
    scratch: Path
    """A folder that goes when the upload does."""
    ask: Callable[[str, Doubt, Scope | None, str], Scope | None]
    """See `Tally.ask`."""
    line: int | None = None
    """Where the item that was last yielded comes from."""
    bytes_read: int = 0

    def skip(self, fault: Fault, detail: str = "", line: int | None = None) -> None:
        self.report.leave_out(self.file.name, line or self.line, fault, detail)

    @contextmanager
    def row(self, line: int | None) -> Iterator[None]:
        """If this row is `Unreadable` or not valid, it is listed and the block ends."""
        self.line = line
        try:
            yield
        except Unreadable as error:
            self.skip(error.fault, error.detail, error.line)
        except ValidationError as error:
            self.skip(Fault.BAD_VALUE, explain(error).field)

    def lines(self) -> Iterator[tuple[int, str]]:
        with self.file.open() as stream:
            text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")
            for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE), ""), 1):
                self.bytes_read = stream.tell()
                if number > MOST_LINES:
                    raise Unreadable(Fault.TOO_LONG, line=number)
                if len(line) == LONGEST_LINE:
                    self.skip(Fault.TOO_LONG, line=number)
                    while line and not line.endswith("\n"):
                        line = text.readline(LONGEST_LINE)
                elif re.search("[\udc80-\udcff]", line):
                    self.skip(Fault.NOT_UTF8, line=number)
                else:
                    yield number, line.rstrip("\n").lstrip("\ufeff")

    def records(self) -> Iterator[Row]:
        """The rows of JSON Lines."""
        for number, line in self.lines():
            if line := line.strip().removesuffix(","):
                with self.row(number):
                    if not isinstance(row := _parsed(line, number, partial(Row, line=number)), Row):
                        raise Unreadable(Fault.NOT_UNDERSTOOD)
                    yield row

    def each(self, rows: Iterable[Row], make: Callable[[Row], Iterable[Made]]) -> Iterator[Made]:
        for row in rows:
            with self.row(row.line):
                yield from make(row)

    def whole(self, largest: int = LARGEST_DOCUMENT) -> bytes:
        if self.file.size > largest:
            raise Unreadable(Fault.TOO_LONG)
        with self.file.open() as stream:
            return stream.read(largest)

    def document(self, content: bytes = b"") -> Any:
        """The file, or else `content`, as JSON. Each object is a `Row` that knows its line."""
        try:
            text = (content or self.whole()).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise Unreadable(Fault.NOT_UTF8) from None
        starts = _object_lines(text)
        return _parsed(text, None, lambda fields: Row(fields, next(starts)))

    def as_object(self, content: bytes = b"") -> Row:
        if not isinstance(found := self.document(content), Row):
            raise Unreadable(Fault.NOT_UNDERSTOOD)
        return found

    def rows_in(self, value: Any, name: str = "") -> Iterator[Row]:
        """The entries of a list, or of an object by id. A bare string is a row's text."""
        if isinstance(value, Row) and value.first(*TEXT) and not _holds_rows(value):
            yield value
        elif isinstance(value, Row):
            for key, inner in value.items():
                if isinstance(inner, Row | list):
                    yield from self.rows_in(inner, key)
            if value and not any(isinstance(inner, Row | list) for inner in value.values()):
                self.skip(Fault.NO_TEXT, name, value.line)
        elif isinstance(value, list):
            for index, entry in enumerate(value):
                if isinstance(entry, Row | str):
                    yield Row({"text": entry}) if isinstance(entry, str) else entry
                else:
                    self.report.leave_out(
                        self.file.name, None, Fault.NOT_UNDERSTOOD, f"{name}[{index}]"
                    )
        elif value is not None:
            self.report.leave_out(self.file.name, None, Fault.NOT_UNDERSTOOD, name)


TEXT = "text", "content", "summary", "fact", "title", "value", "message", "note", "what"
"""Where a format that is known only by some of its field names may keep its words."""


def _holds_rows(row: Row) -> bool:
    """A wrapper may have a title or a summary of its own."""
    lists = (inner for key, inner in row.items() if isinstance(inner, list) and key != "history")
    return any(isinstance(one, Row) and one.first(*TEXT) for inner in lists for one in inner)


def _parsed(text: str, line: int | None, as_row: Callable[[dict[str, Any]], Row]) -> Any:
    try:
        return json.loads(text, object_hook=as_row, strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable(Fault.NOT_JSON, line=line or getattr(error, "lineno", None)) from None


def _object_lines(text: str) -> Iterator[int]:
    """The line that each object starts on, in the order that they end, as `json` builds them."""
    line, opened = 1, []
    for token in re.finditer(r'"(?:[^"\\]++|\\.)*+"|[{}\n]', text):
        if token[0] == "{":
            opened.append(line)
        elif token[0] == "}":
            yield opened.pop()
        else:
            line += token[0].count("\n")
