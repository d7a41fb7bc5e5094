"""Every error leaves as `{"error": {"code", "message"}}`."""

import errno
import logging

from flask import Flask
from redis import RedisError
from werkzeug.exceptions import HTTPException

from api.schema import Error, Problem
from fatfish.core.errors import BadInput, Conflict, NotFound, TooLarge, TryAgain
from fatfish.core.jobs import Waiting

log = logging.getLogger("fatfish.api")
Answer = tuple[dict[str, object], int, dict[str, str]]


def explain_in_json(flask: Flask) -> None:
    flask.register_error_handler(Exception, _answer)


def _answer(error: Exception) -> Answer:
    status, code, message = _sorted(error)
    problem = Problem(code=code, message=message, field=getattr(error, "field", "") or None)
    headers = dict(error.get_headers()) if isinstance(error, HTTPException) else {}
    headers.pop("Content-Type", None)
    return Error(error=problem).model_dump(exclude_none=True), status, headers


def _sorted(error: Exception) -> tuple[int, str, str]:
    match error:
        case NotFound():
            return 404, "not_found", str(error)
        case TooLarge():
            return 413, "too_large", str(error)
        case BadInput():
            return 422, "bad_input", str(error)
        case Conflict():
            return 409, "conflict", "something changed meanwhile and nothing was written; try again"
        case HTTPException():
            return error.code or 500, error.name.lower().replace(" ", "_"), str(error.description)
        case RedisError() if "maxmemory" in str(error):
            return 503, "store_full", "Redis is out of memory; nothing was stored"
        case RedisError() if "MISCONF" in str(error):
            return 503, "disk_full", "Redis cannot write to its disk; nothing was stored"
        case RedisError():
            log.warning("Redis failed a request: %s", type(error).__name__)
            return 503, "store_away", "Redis is not answering; try again"
        case TryAgain() | Waiting():
            return 503, "try_again", f"not possible just now: {error}"
        case OSError(errno=errno.ENOSPC):
            return 507, "disk_full", "the disk is full; nothing was stored"
    log.error("A request failed", exc_info=error)
    return 500, "internal", "something went wrong on our side; see /logs"
