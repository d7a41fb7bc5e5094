"""A short, capped stream of what just happened, for the console and `fatfish chat` to follow."""

from fatfish.core.app import App
from fatfish.core.store import Change

KEY = "ff:events"


def emit(change: Change, kind: str, **fields: str) -> None:
    change.xadd(KEY, {"kind": kind, **fields}, maxlen=200, approximate=False)


def latest(app: App) -> str:
    newest = app.db.xrevrange(KEY, count=1)
    return str(newest[0][0]) if newest else "0"


def after(app: App, position: str, wait_ms: int) -> list[tuple[str, dict[str, str]]]:
    found = app.db.xread({KEY: position}, block=wait_ms)
    return list(found[0][1]) if found else []
