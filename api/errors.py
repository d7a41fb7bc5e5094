"""Every error leaves as `{"error": {"code", "message", "field", "zh", "en"}}`."""

import errno
import logging

from flask import Flask
from redis import RedisError
from werkzeug.exceptions import HTTPException

from api.schema import Error, Problem
from fatfish.core.errors import BadInput, Conflict, NotFound, TooLarge, TryAgain
from fatfish.core.jobs import Waiting

HTTP_IN_CHINESE = {
    401: "登录过期了，请重新登录。",
    403: "这个请求来自不被允许的地址。",
    404: "没有这个页面。",
    413: "发来的东西太大了。",
    429: "同时开着的页面太多了，关掉几个再试。",
}
DISK_FULL = "磁盘满了，什么都没有写入。"

log = logging.getLogger("fatfish.api")
Answer = tuple[dict[str, object], int, dict[str, str]]


def explain_in_json(flask: Flask) -> None:
    flask.register_error_handler(Exception, _answer)


def _answer(error: Exception) -> Answer:
    status, code, message, zh = _sorted(error)
    field, en = (error.field, error.en) if isinstance(error, BadInput) else ("", message)
    problem = Problem(code=code, message=message, field=field or None, zh=zh, en=en)
    headers = dict(error.get_headers()) if isinstance(error, HTTPException) else {}
    headers.pop("Content-Type", None)
    return Error(error=problem).model_dump(exclude_none=True), status, headers


def _sorted(error: Exception) -> tuple[int, str, str, str]:
    """The status, the code, the message, and the message in Chinese."""
    match error:
        case NotFound():
            return 404, "not_found", str(error), error.zh
        case TooLarge():
            return 413, "too_large", str(error), error.zh
        case BadInput():
            return 422, "bad_input", str(error), error.zh
        case Conflict():
            message = "something changed meanwhile and nothing was written; try again"
            return 409, "conflict", message, "它刚在别处被改过，这次没有写入。刷新后再试。"
        case HTTPException():
            status, code = error.code or 500, error.name.lower().replace(" ", "_")
            zh = HTTP_IN_CHINESE.get(status, "这个请求不对，刷新页面再试。")
            return status, code, str(error.description), zh
        case RedisError() if "maxmemory" in str(error):
            message = "Redis is out of memory; nothing was stored"
            return 503, "store_full", message, "Redis 的内存满了，什么都没有写入。"
        case RedisError() if "MISCONF" in str(error):
            return 503, "disk_full", "Redis cannot write to its disk; nothing was stored", DISK_FULL
        case RedisError():
            log.warning("Redis failed a request: %s", type(error).__name__)
            return (
                503,
                "store_away",
                "Redis is not answering; try again",
                "Redis 没有回应，稍后再试。",
            )
        case TryAgain() | Waiting():
            return 503, "try_again", f"not possible just now: {error}", "现在还不行，稍后再试。"
        case OSError(errno=errno.ENOSPC):
            return 507, "disk_full", "the disk is full; nothing was stored", DISK_FULL
    log.error("A request failed", exc_info=error)
    message = "something went wrong on our side; see /logs"
    return 500, "internal", message, "出了点故障，详情在「状态」的日志里。"
