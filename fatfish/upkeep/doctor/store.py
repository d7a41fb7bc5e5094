"""Redis: whether it answers, keeps what it is given, and holds data that this release reads."""

from collections.abc import Mapping
from typing import Any

import redis

from fatfish.core import format
from fatfish.core.app import App
from fatfish.core.errors import CannotStart
from fatfish.core.faults import Finding, finding
from fatfish.core.store import is_too_old


def server(app: App) -> list[Finding]:
    """From INFO alone, since a hosted server often has no CONFIG."""
    app.db.exists(format.KEY)  # which, unlike INFO, fails while the server is loading
    info = app.db.info()
    return [_version(info), _persistence(info), _memory(info)]


def failed(app: App, error: redis.RedisError) -> Finding:
    if isinstance(error, redis.AuthenticationError | redis.exceptions.NoPermissionError):
        return finding("redis", "fail", "refused")
    if isinstance(error, redis.BusyLoadingError):
        return finding("redis", "fail", "loading")
    code = "unreachable" if app.env.external_redis else "not_running"
    return finding("redis", "fail", code, home=app.env.home)


def data(app: App) -> Finding:
    try:
        if (found := format.stored(app)) != format.VERSION:
            code = "newer" if found > format.VERSION else "older"
            return finding("format", "fail", code, found=found)
        app.refresh()
    except (CannotStart, ValueError):
        return finding("format", "fail", "unreadable")
    return finding("format", "ok", found=found)


def _version(info: Mapping[str, Any]) -> Finding:
    version = str(info["redis_version"])
    if is_too_old(version):
        return finding("redis", "fail", "too_old", version=version)
    if info.get("role") == "slave":
        return finding("redis", "fail", "replica")
    valkey = info.get("valkey_version")
    return finding("redis", "ok", version=f"(Valkey {valkey})" if valkey else version)


def _persistence(info: Mapping[str, Any]) -> Finding:
    if not info.get("aof_enabled"):
        return finding("persistence", "fail", "no_aof")
    if info.get("aof_last_write_status", "ok") != "ok":
        return finding("persistence", "fail", "write_failed")
    return finding("persistence", "ok")


def _memory(info: Mapping[str, Any]) -> Finding:
    used, most = info.get("used_memory", 0), info.get("maxmemory", 0)
    sizes = {"used": round(used / 2**20), "most": round(most / 2**20)}
    if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
        return finding("memory", "fail" if most else "warn", "evicts", policy=policy)
    if most and used >= most * 0.98:
        return finding("memory", "fail", "full", **sizes)
    if most and used >= most * 0.8:
        return finding("memory", "warn", "nearly_full", **sizes)
    return finding("memory", "ok", **sizes)
