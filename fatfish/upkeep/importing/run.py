"""The job `background.import`: one pass over an upload, as a preview or for real.

Both passes take the same way through the same code. One that is cut short starts over, and finds
that what it had written is there already.
"""

import time
from datetime import datetime

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.jobs import Job
from fatfish.upkeep.importing import files, formats, settings, uploads
from fatfish.upkeep.importing.files import File
from fatfish.upkeep.importing.formats import Reader
from fatfish.upkeep.importing.history import History
from fatfish.upkeep.importing.items import DayNotes, Item, NewSettings, Said, Summary
from fatfish.upkeep.importing.labels import Failure, Fault, Refused, Unreadable
from fatfish.upkeep.importing.reading import Reading
from fatfish.upkeep.importing.records import Records
from fatfish.upkeep.importing.report import Report, Tally

SHOW_EVERY_SECONDS = 0.25
FILES_SHARE = 0.85
"""Of the progress. The rest is for the diary's pages."""
MOST_TRIES = 10


def work(app: App, job: Job) -> datetime | None:
    report = uploads.find(app, job.key)
    if report and report.state in ("reading", "running"):
        if job.tries >= MOST_TRIES:  # Redis may be full, and the upload must not wait for ever
            return give_up(app, job)
        given = {"id", "name", "at", "state", "with_settings", "answers"}
        report = Report(**report.model_dump(include=given))
        try:
            _Pass(app, job, report).go()
        except Refused as refusal:
            report.state, report.error = "failed", refusal.failure
        else:
            report.state, report.progress = "ready" if report.state == "reading" else "done", 1
        return _end(app, job, report)
    if report and clock.now() < report.at + uploads.KEPT:
        return report.at + uploads.KEPT
    uploads.remove_files(app, job.key)
    with job.change() as change:
        change.hdel(uploads.KEY, job.key)
    return None


def give_up(app: App, job: Job) -> datetime | None:
    if (report := uploads.find(app, job.key)) is None:
        return None
    report.state, report.error = "failed", Failure.CRASHED
    return _end(app, job, report)


def _end(app: App, job: Job, report: Report) -> datetime:
    if report.state != "ready":
        uploads.remove_files(app, report.id)
    with job.change() as change:
        uploads.save(change, report)
    return max(report.at + uploads.KEPT, clock.now() + uploads.KEPT / 6)


class _Pass:
    def __init__(self, app: App, job: Job, report: Report) -> None:
        self._app, self._job, self._report = app, job, report
        self._tally = Tally(report, for_real=report.state == "running")
        self._history, self._records = History(app, self._tally), Records(app, self._tally)
        self._settings, self._shown_at = app.settings, time.monotonic()
        self._settings_given: set[str] = set()

    def go(self) -> None:
        path = uploads.path(self._app, self._report.id)
        if not path.is_file():
            raise Refused(Failure.GONE)
        with files.within(path, self._report.name) as found:
            chosen = self._choose(found)
            done, total = 0, sum(file.size for _, file in chosen) or 1
            upload = {file.name: file for file in found}, path.parent, self._tally.ask
            for reader, file in chosen:
                reading = Reading(file, self._settings, self._report, *upload)
                self._read(reader, reading, done, total)
                done += file.size
        self._write_lines()
        pages = self._history.dates()
        for number, (scope, day) in enumerate(pages):
            with self._job.change() as change:
                self._history.write_page(change, scope, day)
            self._show(FILES_SHARE + (1 - FILES_SHARE) * number / len(pages))
        if not self._tally.for_real:
            uploads.save_glimpse(self._app, self._report.id, self._tally.glimpse)
        elif any(count.new for count in self._report.counts.values()):
            with self._job.change() as change:
                for scope in self._report.scopes:
                    journal.revise(change, scope)

    def _choose(self, found: list[File]) -> list[tuple[Reader, File]]:
        chosen = []
        for file in found:
            try:
                if reader := formats.recognise(file, is_alone=len(found) == 1):
                    chosen.append((reader, file))
                else:
                    self._report.leave_out(file.name, None, Fault.UNKNOWN_FILE)
            except files.DAMAGE:
                raise Refused(Failure.BAD_ZIP) from None
        if not chosen:
            raise Refused(Failure.UNRECOGNISED)
        chosen.sort(key=lambda pair: (formats.READERS.index(pair[0]), pair[1].name))
        self._report.formats = list(dict.fromkeys(reader.format for reader, _ in chosen))
        return chosen

    def _read(self, reader: Reader, reading: Reading, done: int, total: int) -> None:
        self._history.next_file()
        try:
            for item in reader.read(reading):
                with reading.row(reading.line):
                    self._take(item, reading)
                self._show(FILES_SHARE * (done + reading.bytes_read) / total)
        except Unreadable as error:
            self._report.leave_out(reading.file.name, error.line, error.fault, error.detail)
        except RecursionError:
            self._report.leave_out(reading.file.name, None, Fault.NOT_UNDERSTOOD)
        except files.DAMAGE:
            self._report.leave_out(reading.file.name, None, Fault.DAMAGED)

    def _take(self, item: Item, reading: Reading) -> None:
        if isinstance(item, Said | Summary | DayNotes):
            self._history.take(item)
            if self._history.is_full:
                self._write_lines()
        elif not isinstance(item, NewSettings):
            with self._job.change() as change:
                self._records.take(change, item)
        elif self._report.with_settings:
            # If two programs give the same setting, the first one read has it.
            values = {k: v for k, v in item.values.items() if k not in self._settings_given}
            self._settings_given.update(values)
            self._settings = settings.take(self._app, self._tally, values, reading.skip)

    def _write_lines(self) -> None:
        with self._job.change() as change:
            self._history.write_lines(change)

    def _show(self, progress: float) -> None:
        """This is also where a pass that was cancelled finds out, if it has nothing to write."""
        if time.monotonic() - self._shown_at >= SHOW_EVERY_SECONDS:
            self._report.progress, self._shown_at = round(progress, 3), time.monotonic()
            with self._job.change() as change:
                uploads.save(change, self._report)
