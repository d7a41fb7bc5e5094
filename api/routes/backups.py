"""The backups in the data folder, and clearing everything."""

from typing import Literal

from flask import Response, send_file

from api.context import fish
from api.resource import Resource
from api.routes.doctor import Reason
from api.schema import Done, Moment, Page, Paged, Schema
from fatfish.core import journal
from fatfish.diary import days
from fatfish.memory import store as memories
from fatfish.promises import tasks
from fatfish.upkeep import erase_files
from fatfish.upkeep.backup import restore, shelf

routes = Resource(__name__)


class BackupView(Schema):
    name: str
    kind: shelf.Kind
    at: Moment
    bytes: int
    may_hold_deleted: bool


class Backups(Page[BackupView]):
    running: bool = False
    error: Reason | None = None
    """Why the last one was not made."""
    folder: str = ""


class NewBackup(Schema):
    replace: bool = False
    """Remove all the others once it is made, so that what was deleted is in none."""


class Holdings(Schema):
    scopes: int
    messages: int
    memories: int
    diary_days: int
    open_tasks: int
    backups: int


class Clearing(Schema):
    confirm: Literal["clear"]
    backup: bool = True


class Cleared(Done):
    backup: str | None


@routes.get("/backups")
def list_backups(query: Paged) -> Backups:
    """Newest first. None holds a secret."""
    is_busy, erased_at = shelf.is_busy(fish()), erase_files.status(fish()).erased_at
    items = [
        BackupView(
            name=one.path.name,
            kind=one.kind,
            at=one.at,
            bytes=one.bytes,
            may_hold_deleted=erased_at is not None and one.at <= erased_at,
        )
        for one in shelf.every(fish())
    ]
    page = Backups.cut(items, query)
    page.running, page.folder = is_busy, str(shelf.folder(fish()))
    page.error = Reason.of("backups", shelf.failure(fish()))
    return page


@routes.post("/backups")
def make_backup(body: NewBackup) -> Done:
    """Start a backup. `GET /backups` shows when it is done."""
    with fish().change() as change:
        shelf.request(change, replace=body.replace)
    return Done()


@routes.get("/backups/<name>")
def download_backup(name: str) -> Response:
    """The zip file, for `fatfish restore`."""
    return send_file(shelf.find(fish(), name), as_attachment=True, conditional=False)


@routes.delete("/backups/<name>")
def delete_backup(name: str) -> Done:
    """Remove one backup."""
    shelf.find(fish(), name).unlink(missing_ok=True)
    return Done()


@routes.get("/clear")
def count_holdings() -> Holdings:
    """What `POST /clear` would delete, and how many backups would still hold it."""
    her = fish()
    scopes = {*journal.scopes(her), *memories.scopes(her)}
    counts = [memories.counts(her, scope) for scope in scopes]
    return Holdings(
        scopes=len(scopes),
        messages=sum(journal.count(her, scope) for scope in scopes),
        memories=sum(count.active + count.archived for count in counts),
        diary_days=sum(len(days.with_talk(her, scope)) for scope in scopes),
        open_tasks=sum(tasks.count(her, scope, "open") for scope in scopes),
        backups=len(shelf.every(her)),
    )


@routes.post("/clear")
def clear_everything(body: Clearing) -> Cleared:
    """Delete all that was said, learned and promised. Settings, presets and stickers stay."""
    earlier = restore.clear(fish(), back_up=body.backup)
    return Cleared(backup=earlier.name if earlier else None)
