"""Getting deleted text out of Redis's own files, which keep it until they are rewritten.

Only a rewrite that starts after the delete will do: one that is already running has the old data.
"""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from redis import ResponseError

from fatfish.core import clock, events
from fatfish.core.app import App
from fatfish.core.jobs import Job
from fatfish.core.store import Change
from fatfish.forgetting import orders

log = logging.getLogger(__name__)

REWRITE = "delivery.rewrite"
KEY = "ff:erase:files"
POLL = timedelta(milliseconds=300)
GAP = timedelta(seconds=10)
"""Between two rounds, so that a run of deletes does not keep the server forking."""
LATER = timedelta(hours=1)
"""What other people withdraw shares one rewrite in this time."""
AFTER_FAILURE = timedelta(minutes=5)
BUSY = "aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress"
OUTCOMES = {"BGREWRITEAOF": "aof_last_bgrewrite_status", "BGSAVE": "rdb_last_bgsave_status"}


@dataclass(frozen=True)
class Status:
    state: Literal["clean", "erasing", "refused"]
    reason: str
    erased_at: datetime | None
    """When something was last deleted. An older backup may still hold it."""
    removing: bool = False
    """Some of it is still in the store itself, and not only in its files."""


def owe(change: Change, when: orders.Rewrite = "now") -> None:
    if when != "never":
        change.hset(KEY, "erased_at", clock.now().timestamp())
    if when == "now":
        _want(change)
    elif when == "later":
        change.owe(REWRITE, "later", clock.now() + LATER)


def _want(change: Change) -> None:
    change.hincrby(KEY, "wanted")
    change.hdel(KEY, "refused")
    change.owe(REWRITE, "files")


def retry(change: Change) -> None:
    change.hdel(KEY, "refused", "done")
    change.owe(REWRITE, "files")


def status(app: App) -> Status:
    # In this order, since an erase that ends between the two reads then shows in the second.
    is_erasing, state = app.db.scard(orders.ERASING), app.db.hgetall(KEY)
    at = clock.from_stamp(float(state["erased_at"])) if "erased_at" in state else None
    if reason := state.get("refused"):
        return Status("refused", reason, at, bool(is_erasing))
    is_clean = not is_erasing and state.get("wanted") == state.get("done")
    return Status("clean" if is_clean else "erasing", "", at, bool(is_erasing))


def rewrite(app: App, job: Job) -> datetime | None:
    """The job `delivery.rewrite`: one step of starting each rewrite and seeing it end."""
    if job.key == "later":
        with job.change() as change:
            _want(change)
        return None
    state = app.db.hgetall(KEY)
    if state.get("wanted") == state.get("done"):
        return None
    try:
        return _step(app, job, state)
    except ResponseError as error:
        if "in progress" in str(error) or "child process" in str(error):
            return clock.now() + POLL
        _refused(job, str(error))
        return None


def _step(app: App, job: Job, state: dict[str, str]) -> datetime | None:
    """A round covers the deletes before its start. Later ones wait for the next."""
    now, info = clock.now(), app.db.info("persistence")
    if "round" not in state:
        if (allowed := clock.from_stamp(float(state.get("round_at", 0))) + GAP) > now:
            return allowed
        with job.change() as change:
            change.hset(KEY, mapping={"round": state["wanted"], "round_at": now.timestamp()})
            change.hdel(KEY, *OUTCOMES)
        return now
    if any(info.get(flag) for flag in BUSY):
        return now + POLL
    # A server that restarted has killed its rewrite, and yet reports no failure.
    server = str(app.db.info("server").get("run_id"))
    for command in _commands(app, info):
        if state.get(command) != server:
            _remove_leftovers(app)
            app.db.execute_command(command)
            with job.change() as change:
                change.hset(KEY, command, server)
            return now + POLL
        if info.get(OUTCOMES[command]) != "ok":
            _refused(job, f"{command} failed; Redis's log says why (often a full disk)")
            return now + AFTER_FAILURE
    if _setting(app, "aof-disable-auto-gc") == "yes":
        _refused(job, "aof-disable-auto-gc is on, so Redis keeps its old append-only files")
        return None
    with job.change() as change:
        change.hset(KEY, "done", state["round"])
        change.hdel(KEY, "round", "refused")
        events.emit(change, "state")
    return now


def _commands(app: App, info: Mapping[str, Any]) -> list[str]:
    """One for each kind of file that the server keeps. A snapshot is not made where none was."""
    has_snapshot = info.get("rdb_saves", 1) or _setting(app, "save") != ""
    is_kept = info.get("aof_enabled"), has_snapshot or (app.env.home / "redis/dump.rdb").exists()
    return [command for command, kept in zip(OUTCOMES, is_kept, strict=True) if kept]


def _setting(app: App, name: str) -> str | None:
    with suppress(ResponseError):  # a hosted server often has no CONFIG
        return str(app.db.config_get(name).get(name))
    return None


def _remove_leftovers(app: App) -> None:
    """The half-written files of an embedded server that was killed, and tails cut from its log."""
    if not app.env.external_redis:
        for pattern in ("temp-*.aof", "temp-*.rdb", "cut-*.aof"):
            for file in (app.env.home / "redis").rglob(pattern):
                file.unlink(missing_ok=True)


def _refused(job: Job, reason: str) -> None:
    log.warning("Redis's files may still hold deleted text: %s", reason)
    with job.change() as change:
        change.hset(KEY, "refused", reason)
        change.hdel(KEY, "round")
        events.emit(change, "state")
