"""Where an upload waits, and its report.

It is people's words, so it lies in the media folder (which web and workers share) and not in Redis,
whose files would keep it. It goes when the import ends, is refused or cancelled, or after an hour.
"""

import re
import shutil
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import IO

from fatfish.core import clock, jobs
from fatfish.core.app import App
from fatfish.core.env import private_folder
from fatfish.core.errors import BadInput, Conflict, NotFound, TooLarge
from fatfish.core.ids import new_id
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.upkeep.backup.snapshot import require_room
from fatfish.upkeep.importing import files
from fatfish.upkeep.importing.labels import Failure, Refused
from fatfish.upkeep.importing.report import NAME_CHARS, Glimpse, Report

JOB, KEY = "background.import", "ff:imports"
KEPT, MOST_KEPT = timedelta(hours=1), 10


def receive(app: App, name: str, stream: IO[bytes]) -> Report:
    """Store the file and ask for a preview. A zip that is not safe is refused on the spot."""
    report = Report(id=new_id(), name=name.replace("\\", "/")[-NAME_CHARS:], at=clock.now())
    for old in every(app)[MOST_KEPT - 1 :]:
        if old.state != "running":
            discard(app, old.id)
    with app.change() as change:  # first, so that not even a crash leaves the file behind
        change.owe(JOB, report.id, report.at + KEPT)
    try:
        _store(stream, path(app, report.id), files.largest_upload(name))
        with files.within(path(app, report.id), report.name):
            pass
    except Refused as refusal:
        report.state, report.error = "failed", refusal.failure
        remove_files(app, report.id)
    except BaseException:
        remove_files(app, report.id)
        raise
    with app.change() as change:
        change.hset(KEY, report.id, report.dump())
        change.owe(JOB, report.id)
    return report


def start(app: App, import_id: str, with_settings: bool, answers: dict[str, Scope]) -> Report:
    report = fetch(app, import_id)
    if report.state != "ready":
        raise Conflict
    if unasked := ", ".join(sorted(answers.keys() - report.questions.keys())):
        raise BadInput(
            f"the preview did not ask about {unasked}", "answers", zh=f"预览里没有问到 {unasked}"
        )
    if any(other.state == "running" for other in every(app)):  # each would miss the other's rows
        raise BadInput(
            "another import is running; wait for it to finish",
            "id",
            zh="还有一个导入没做完，等它结束再来",
        )
    with app.change() as change:
        change.require("HGET", KEY, import_id, equals=report.dump())
        report.state, report.progress, report.with_settings = "running", 0, with_settings
        report.answers = answers
        change.hset(KEY, import_id, report.dump())
        change.owe(JOB, import_id)
    return report


def discard(app: App, import_id: str) -> None:
    """A worker that is on it commits nothing more."""
    with app.change() as change:
        change.hdel(KEY, import_id)
        jobs.restart(change, JOB, import_id)
    remove_files(app, import_id)


def discard_all(app: App) -> None:
    for report in every(app):
        discard(app, report.id)


def save(change: Change, report: Report) -> None:
    change.require("HEXISTS", KEY, report.id, equals=1)
    change.hset(KEY, report.id, report.dump())


def find(app: App, import_id: str) -> Report | None:
    stored = app.db.hget(KEY, import_id) if re.fullmatch("[0-9a-f]{19}", import_id) else None
    return Report.model_validate_json(stored) if stored else None


def fetch(app: App, import_id: str) -> Report:
    if (report := find(app, import_id)) is None:
        raise NotFound(
            "there is no such import; one is kept for an hour",
            "id",
            zh="这次导入已经过期了，请重新选文件",
        )
    return report


def every(app: App) -> list[Report]:
    """Newest first."""
    reports = map(Report.model_validate_json, app.db.hvals(KEY))
    return sorted(reports, key=lambda report: report.id, reverse=True)


def folder(app: App, import_id: str) -> Path:
    return app.env.media_dir / ".uploads" / import_id


def path(app: App, import_id: str) -> Path:
    return folder(app, import_id) / "upload"


def glimpse(app: App, import_id: str) -> Glimpse:
    try:
        return Glimpse.model_validate_json((folder(app, import_id) / "glimpse").read_bytes())
    except FileNotFoundError:
        return Glimpse()


def save_glimpse(app: App, import_id: str, found: Glimpse) -> None:
    with suppress(FileNotFoundError):  # cancelled meanwhile
        (draft := folder(app, import_id) / "draft").write_bytes(found.dump().encode())
        draft.replace(draft.with_name("glimpse"))


def remove_files(app: App, import_id: str) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder(app, import_id))


def _store(stream: IO[bytes], target: Path, largest: int) -> None:
    private_folder(target.parent)
    with target.open("wb") as copy:
        while piece := stream.read(1 << 20):
            if copy.tell() + len(piece) > largest:
                raise TooLarge(Failure.TOO_LARGE.en, zh=Failure.TOO_LARGE.zh)
            require_room(target.parent, len(piece))
            copy.write(piece)
