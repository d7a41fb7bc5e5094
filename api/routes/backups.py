"""Her data as a whole: its backups, exporting and restoring it, and clearing it."""

from pathlib import Path
from shutil import copyfileobj
from typing import Literal

from flask import Response, request, send_file

from api.context import get_app
from api.resource import Resource
from api.routes.deletions import ItemView
from api.routes.doctor import Reason
from api.schema import Done, Moment, Page, Paged, Schema
from fatfish.core import clock, journal
from fatfish.core.scope import OWNER
from fatfish.diary import days
from fatfish.forgetting import disk, planning
from fatfish.memory import store as memories
from fatfish.promises import store
from fatfish.upkeep.backup import archive, restore, snapshot, stored

LARGEST_UPLOAD = 16 << 30
routes = Resource(__name__)


class BackupView(Schema):
    name: str
    kind: stored.BackupKind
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


class Restoring(Schema):
    force: bool = False
    """Replace the data that she has, after backing it up."""


class Restored(Done):
    made_at: Moment
    earlier: str | None
    """The backup of what she had before."""
    missed: list[str]
    """Reminders that came due since the backup. They are marked as failed, and were not sent."""


class Holdings(Schema):
    scopes: int
    messages: int
    memories: int
    diary_days: int
    open_tasks: int
    backups: int
    also_goes: list[ItemView]
    """Each reminder, note and request, such as not to speak first."""


class Clearing(Schema):
    confirm: Literal["clear"]
    backup: bool = True


class Cleared(Done):
    backup: str | None


@routes.get("/backups")
def list_backups(query: Paged) -> Backups:
    """Newest first. None holds a secret."""
    is_busy, erased_at = stored.is_busy(get_app()), disk.status(get_app()).erased_at
    items = [
        BackupView(
            name=one.path.name,
            kind=one.kind,
            at=one.at,
            bytes=one.bytes,
            may_hold_deleted=erased_at is not None and one.at <= erased_at,
        )
        for one in stored.every(get_app())
    ]
    page = Backups.cut(items, query)
    page.running, page.folder = is_busy, str(stored.folder(get_app()))
    page.error = Reason.of("backups", stored.failure(get_app()))
    return page


@routes.post("/backups")
def make_backup(body: NewBackup) -> Done:
    """Start a backup. `GET /backups` shows when it is done."""
    with get_app().change() as change:
        stored.request(change, replace=body.replace)
    return Done()


@routes.get("/backups/<name>")
def download_backup(name: str) -> Response:
    """The zip file, for `fatfish restore`."""
    return send_file(stored.find(get_app(), name), as_attachment=True, conditional=False)


@routes.delete("/backups/<name>")
def delete_backup(name: str) -> Done:
    """Remove one backup."""
    stored.find(get_app(), name).unlink(missing_ok=True)
    return Done()


@routes.post("/backups/<name>/restore")
def restore_backup(name: str, query: Restoring) -> Restored:
    """Put this backup in the place of all her data. Secrets that are set now stay."""
    return _restore(stored.find(get_app(), name), name, query.force)


@routes.get("/everything/export")
def export_everything() -> Response:
    """A backup of this moment, which is not kept here: every scope, file and setting. No secret."""
    app = get_app()
    name = f"fatfish-{clock.now().astimezone(app.settings.zone):%Y%m%d-%H%M}.zip"
    with stored.scratch(app) as path:
        archive.write(app, path)
        return send_file(path, as_attachment=True, download_name=name, conditional=False)


@routes.post("/restore")
def restore_upload(query: Restoring) -> Restored:
    """Restore the backup or whole export that is the raw body. The file is not kept."""
    request.max_content_length = LARGEST_UPLOAD
    with stored.scratch(get_app()) as path:
        snapshot.require_room(path.parent, request.content_length or 0)
        with path.open("wb") as file:
            copyfileobj(request.stream, file)
        return _restore(path, "this file", query.force)


def _restore(path: Path, name: str, force: bool) -> Restored:
    with archive.opened(path, name) as source:
        done = restore.restore(get_app(), source, force=force)
    return Restored(
        made_at=done.made_at,
        earlier=done.earlier.name if done.earlier else None,
        missed=[promise.text for promise in done.missed],
    )


@routes.get("/clear")
def count_holdings() -> Holdings:
    """What `POST /clear` would delete, and how many backups would still hold it."""
    app = get_app()
    scopes = {*journal.scopes(app), *memories.scopes(app)}
    counts = [memories.counts(app, scope) for scope in scopes]
    return Holdings(
        scopes=len(scopes),
        messages=sum(journal.count(app, scope) for scope in scopes),
        memories=sum(count.active + count.archived for count in counts),
        diary_days=sum(len(days.with_talk(app, scope)) for scope in scopes),
        open_tasks=sum(store.count(app, scope, "open") for scope in scopes),
        backups=len(stored.every(app)),
        also_goes=[
            ItemView.model_validate(item)
            for scope in sorted({OWNER, *scopes})
            for item in planning.lasting(app, scope)
        ],
    )


@routes.post("/clear")
def clear_everything(body: Clearing) -> Cleared:
    """Delete all that was said, learned and promised. Settings, presets and stickers stay."""
    earlier = restore.clear(get_app(), back_up=body.backup)
    return Cleared(backup=earlier.name if earlier else None)
