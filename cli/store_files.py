"""Checking the embedded server's files before it opens them, and mending what a power cut leaves.

Left to itself, the server takes a missing manifest for a new store, and then destroys the old one.
"""

import mmap
import os
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fatfish.core import clock, media
from fatfish.core.env import Env
from fatfish.core.errors import CannotStart

_PART = re.compile(r"appendonly\.aof\.(\d+)\.(base|incr)\.(?:rdb|aof)")
_LISTED = re.compile(r"file (\S+) seq \d+ type ([bih])[ -~]*")
_COUNT, _LENGTH = re.compile(rb"\*([1-9]\d{0,9})\r\n"), re.compile(rb"\$(\d{1,10})\r\n")
_SELECT, _MULTI, _EXEC = (
    b"*2\r\n$6\r\nSELECT\r\n",
    b"*1\r\n$5\r\nMULTI\r\n",
    b"*1\r\n$4\r\nEXEC\r\n",
)
_SNAPSHOT = (b"REDIS", b"VALKE")
LAST_BYTES = 1 << 20
MOST_SPOILT_BYTES = 64 << 10
"""More zeros or garbage than this may stand for more than the last second's writes."""


class Repair(NamedTuple):
    zh: str
    en: str


class StoreFiles:
    def __init__(self, env: Env) -> None:
        self.folder, self._backups = env.home / "redis", env.home / "backups"
        self.parts, self._single = self.folder / "appendonlydir", self.folder / "appendonly.aof"
        self._manifest = self.parts / "appendonly.aof.manifest"
        self._note, self._used = self.folder / "written-by", env.home / "has-data"

    def writer(self) -> str:
        """Text that names the server which wrote them. Empty for a new store."""
        if self._note.exists() and (noted := _head(self._note).decode("latin-1")).endswith("\n"):
            return noted
        if self._single.exists():  # Redis 7 and Valkey move this into a folder
            return "Redis 6.2"
        bases = self._on_disk("base")
        return _head(bases[-1]).decode("latin-1") if bases else ""

    def note_writer(self, name: str) -> None:
        if self.writer() != f"{name}\n":
            media.write(self._note, f"{name}\n".encode())

    def note_use(self) -> None:
        with suppress(OSError):  # she must also start on a full disk
            self._used.touch()

    def why_not_empty(self) -> CannotStart | None:
        """What to raise if the store is empty, unless this is a new installation."""
        backup = self._newest_backup()
        found = {self._used: self._used.exists(), self._backups: bool(backup)}
        if not (signs := [str(path) for path in found if found[path]]):
            return None
        return CannotStart(
            "Her store is empty or gone, though she has had data. Put it back, check "
            f"FATFISH_REDIS_URL, or run `fatfish restore {backup or 'BACKUP.zip'}`. To start "
            f"afresh, move {' and '.join(signs)} away."
        )

    def mend(self, *, force: bool = False) -> list[Repair]:
        """Returns what was done. With `force`, cuts at the first damage."""
        if not self.exist():
            if self._note.exists():
                raise self.hopeless("its append-only files are gone")
            return []
        if self._single.exists():
            if self._on_disk("base") or self._on_disk("incr"):
                raise CannotStart(
                    f"Two servers have each left a store: {self._single} (Redis 6) and "
                    f"{self.parts}. Nothing was changed. Move one of them away, and start her."
                )
            return self._cut_tail([self._single], force)
        listed = self._listed()
        files = listed or self._rebuilt()
        if missing := [file.name for file in files if not file.exists()]:
            raise self.hopeless(f"{missing[0]} is missing")
        if files[0].suffix == ".rdb" and not _head(files[0]).startswith(_SNAPSHOT):
            raise self.hopeless(f"{files[0].name} is damaged")
        done = self._cut_tail([one for one in files if _kind(one) == "incr"], force)
        if not listed:
            rows = (f"file {one.name} seq {_seq(one)} type {_kind(one)[0]}\n" for one in files)
            media.write(self._manifest, "".join(rows).encode())
            done.append(
                Repair(
                    "数据文件的清单坏了，我已经重建好了。", "The manifest of her files was rebuilt."
                )
            )
        return done

    def hopeless(self, why: str) -> CannotStart:
        fault = f"Her store cannot be opened: {why}. Nothing was changed."
        if not (backup := self._newest_backup()):
            return CannotStart(
                f"{fault} There is no backup in {self._backups}. If you have one elsewhere, "
                f"move {self.folder} away and give that file to `fatfish restore`."
            )
        aside = f"{self.folder}.damaged-{clock.now():%Y%m%d-%H%M%S}"
        move = shlex.join(["mv", str(self.folder), aside])
        return CannotStart(f"{fault} To go back to a backup:\n  {move} && fatfish restore {backup}")

    def exist(self) -> bool:
        return self._single.exists() or any(self.parts.glob("appendonly.aof.*"))

    def _newest_backup(self) -> str:
        newest = max(self._backups.glob("*.zip"), key=lambda one: one.stat().st_mtime, default=None)
        return shlex.quote(str(newest)) if newest else ""

    def _on_disk(self, kind: str) -> list[Path]:
        return sorted((one for one in self.parts.glob("*") if _kind(one) == kind), key=_seq)

    def _listed(self) -> list[Path]:
        """The files in use, by a manifest that is whole. A cut one may list only the first."""
        text = self._manifest.read_text("latin-1") if self._manifest.exists() else ""
        rows = [_LISTED.fullmatch(row) for row in text.splitlines() if not row.startswith("#")]
        files = [self.parts / row[1] for row in rows if row and row[2] != "h"]
        if not (text.endswith("\n") and all(rows) and files and _kind(files[-1]) == "incr"):
            return []
        later = (one for one in self._on_disk("incr") if _seq(one) > _seq(files[-1]))
        return [] if any(one.stat().st_size for one in later) else files

    def _rebuilt(self) -> list[Path]:
        """Only where the order is certain: a log that the snapshot covers must not run again."""
        bases, logs = self._on_disk("base"), self._on_disk("incr")
        if len(bases) == 1:
            logs = [one for one in logs if _seq(one) >= _seq(bases[0])]
            follows = logs and logs[0].stat().st_mtime >= bases[0].stat().st_mtime
            if len(logs) == 1 or (follows and _seq(logs[-1]) - _seq(logs[0]) == len(logs) - 1):
                return [*bases, *logs]
        raise self.hopeless("its manifest is lost, and the order of its files cannot be told")

    def _cut_tail(self, logs: list[Path], force: bool) -> list[Repair]:
        """A rewrite opens a second log, so the tail may start in the first and take the rest."""
        for file in logs:
            if (end := _damage(file, thorough=force)) is not None:
                break
        else:
            return []
        later = logs[logs.index(file) + 1 :]
        with file.open("rb") as opened:
            has_writes = _EXEC in opened.read(min(end, LAST_BYTES)) or end > LAST_BYTES
            opened.seek(end)
            tail = b"".join([opened.read(), *map(Path.read_bytes, later)])
        text = tail.decode(errors="replace")  # she stores only text
        spoilt = text.count("\0") + text.count("\ufffd")
        takes_all = spoilt and file == logs[0] and not has_writes
        if not force and (takes_all or spoilt > MOST_SPOILT_BYTES or tail.count(_EXEC) > 1):
            where = f"{file.name} is damaged at byte {end} of {file.stat().st_size}"
            raise CannotStart(
                f"{self.hopeless(where)}\n"
                "Or, to keep all that she stored before that point: fatfish repair"
            )
        copy = self.folder / f"cut-{clock.now():%Y%m%d-%H%M%S-%f}.aof"
        media.write(copy, tail)
        for one in later:  # first, so that a kill here leaves no hole in the middle
            os.truncate(one, 0)
        os.truncate(file, end)
        return [
            Repair(
                "数据文件的结尾坏了（多半是断电），我切掉了。最后存的一点可能没了。",
                f"A damaged tail of {len(tail)} bytes was cut off, and is kept in {copy}.",
            )
        ]


def _damage(file: Path, *, thorough: bool) -> int | None:
    """Where a log stops being sound. One that ends well is left for the server to read in full."""
    if not (size := file.stat().st_size):
        return None
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, prot=mmap.PROT_READ) as log:
        start = log.find(_SELECT) if log[:5] in _SNAPSHOT else 0
        recent = log.find(_MULTI, size - LAST_BYTES) if size > LAST_BYTES and not thorough else -1
        if start < 0 or (recent >= 0 and _sound_until(log, recent) == size):
            return None
        return end if (end := _sound_until(log, start)) < size else None


def _sound_until(log: mmap.mmap, at: int) -> int:
    """Where the last whole command ends. A transaction counts whole or not at all."""
    sound, in_transaction = at, False
    while count := _COUNT.match(log, at):
        start, at = at, count.end()
        for _ in range(int(count[1])):
            if not (length := _LENGTH.match(log, at)):
                return sound
            at = length.end() + int(length[1]) + 2
            if log[at - 2 : at] != b"\r\n":
                return sound
        if count[1] == b"1":
            in_transaction = log[start:at].upper() == _MULTI
        if not in_transaction:
            sound = at
    return sound


def _head(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(64)


def _kind(file: Path) -> str:
    found = _PART.fullmatch(file.name)
    return found[2] if found else "base" if file.name == "appendonly.aof" else ""


def _seq(file: Path) -> int:
    found = _PART.fullmatch(file.name)
    return int(found[1]) if found else 1
