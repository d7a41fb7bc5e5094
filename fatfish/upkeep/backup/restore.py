"""Replacing all her data: with a backup's, or with nothing."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import chain
from pathlib import Path

from pydantic import ValidationError

from fatfish.core import clock, events, format, media
from fatfish.core.app import SETTINGS_KEY, App
from fatfish.core.errors import BadInput, explain
from fatfish.core.settings import Settings
from fatfish.core.store import Change
from fatfish.forgetting import disk
from fatfish.persona import library
from fatfish.promises.store import Promise
from fatfish.search.corpus import PACK
from fatfish.upkeep import packing
from fatfish.upkeep.backup import archive, keys, secrets, snapshot, staging, stale, stored
from fatfish.upkeep.backup.archive import Archive
from fatfish.upkeep.backup.snapshot import Entry
from fatfish.upkeep.importing import uploads

KEPT_BY_CLEAR = (SETTINGS_KEY, format.KEY, library.KEY, "ff:usage:", "ff:budget:")


@dataclass(frozen=True)
class Restored:
    made_at: datetime
    earlier: Path | None
    """The backup of what the store held before."""
    missed: list[Promise]


def restore(app: App, source: Archive, *, force: bool = False) -> Restored:
    """Works whatever state the store is in, since that is when it is needed."""
    version, has_data = format.stored(app), stored.has_data(app)
    if has_data and not force:
        raise BadInput(
            "She has data already, and nothing was changed. "
            "With `fatfish restore --force` it is backed up and then replaced.",
            "force",
            zh="她已经有数据了，什么都没有改。",
        )
    settings = _settings(app, source)
    earlier = stored.make(app, "before-restore") if has_data else None
    before = set(archive.media_files(app.env.media_dir))
    uploads.discard_all(app)
    # Files come first, so that no line is ever without its image. Adding one harms nothing.
    _add_media(app, source, source.media.keys() - before)
    added = [settings, Entry.string(format.KEY, format.VERSION), stale.owed()]
    if source.manifest.format == 1:
        added.append(Entry.string(packing.UNPACKED, 1))
    entries = chain(_entries(source), added)
    staging.replace(app, entries, (*keys.LOCAL, keys.SEEN), version)
    with app.change() as change:
        for channel in app.channels.values():
            channel.restored(change)
        change.owe(PACK, "all")
    format.open_store(app)
    missed = stale.settle(app)
    _remove_media(app, before - source.media.keys())
    _add_media(app, source, {name for name in before & source.media.keys() if _is_sticker(name)})
    with app.change() as change:
        _announce(change)
    return Restored(source.manifest.at, earlier, missed)


def clear(app: App, *, back_up: bool) -> Path | None:
    """Everything that was said, learned or promised goes. Returns the backup made first."""
    earlier = stored.make(app, "before-clear") if back_up else None
    files = {name for name in archive.media_files(app.env.media_dir) if not _is_sticker(name)}
    uploads.discard_all(app)
    lasting = (key for channel in app.channels.values() for key in channel.lasting_keys)
    staging.replace(app, (), (*keys.LOCAL, keys.SEEN, *KEPT_BY_CLEAR, *lasting), format.VERSION)
    _remove_media(app, files)
    with app.change() as change:
        for channel in app.channels.values():
            channel.cleared(change)
        disk.owe(change)
        _announce(change)
    return earlier


def _announce(change: Change) -> None:
    """Open console pages load everything again."""
    for kind in ("revised", "tasks", "state"):
        events.emit(change, kind)


def _settings(app: App, source: Archive) -> Entry:
    current = snapshot.settings_tree(app.db.get(SETTINGS_KEY))
    try:
        Settings.model_validate(source.settings)
        Settings.model_validate(tree := secrets.carried_over(current, source.settings))
    except ValidationError as error:
        raise BadInput(
            f"This release cannot read the backup's settings ({explain(error)}). "
            "Nothing was changed.",
            zh=f"这个版本读不懂备份里的设置（{explain(error).zh}）。什么都没有改。",
        ) from None
    return Entry.string(SETTINGS_KEY, json.dumps(tree, ensure_ascii=False))


def _entries(source: Archive) -> Iterator[Entry]:
    age = max(clock.now() - source.manifest.at, timedelta(0)) // timedelta(milliseconds=1)
    for entry in source.entries():
        is_expired = 0 <= entry.ttl <= age
        is_left_out = entry.key.startswith((SETTINGS_KEY, format.KEY, *keys.LOCAL, *keys.VOID))
        if not (is_expired or is_left_out):
            entry.ttl -= age if entry.ttl > 0 else 0
            yield from stale.held(entry)


def _add_media(app: App, source: Archive, names: set[str]) -> None:
    app.env.media_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    snapshot.require_room(app.env.media_dir, sum(source.media[name].file_size for name in names))
    for name in names:
        media.write(app.env.media_dir / name, source.read_media(name))


def _remove_media(app: App, names: set[str]) -> None:
    for name in names:
        (app.env.media_dir / name).unlink(missing_ok=True)


def _is_sticker(name: str) -> bool:
    """The only files that can change under the same name."""
    return name.startswith("stickers/")
