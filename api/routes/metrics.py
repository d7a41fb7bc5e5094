"""Figures for Prometheus. No label holds a scope, so the series stay few."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from flask import Response
from redis import ResponseError

from api.context import get_app
from api.resource import Resource
from fatfish.conversation import aside
from fatfish.core import clock, jobs, journal, leases, pulse
from fatfish.core.app import App
from fatfish.core.store import due_key
from fatfish.models import budget, usage
from fatfish.models.chat import MODEL
from fatfish.outbox import rows
from fatfish.search import sync
from fatfish.upkeep.backup import stored

HELP = {
    "ready": "1 if a worker has finished one of beat's ticks in the last 10 s",
    "service_away": "1 while this outside service does not answer",
    "jobs_due": "Jobs that are due and not yet taken",
    "jobs_lag_seconds": "How long the oldest of those has waited",
    "jobs_running": "Jobs that a worker holds",
    "set_aside": "Turns and jobs that were given up on",
    "outbox_unsent": "Messages that failed or may not have arrived",
    "scopes": "People and groups that she has talked with",
    "embeddings_pending": "Texts that have no vector yet",
    "model_requests_today": "Model requests since midnight",
    "model_tokens_today": "Tokens since midnight",
    "budget_spent_tokens": "Today's tokens, with cached input counted as a tenth",
    "budget_cap_tokens": "limits.dailyTokens",
    "last_backup_timestamp_seconds": "When the newest backup in the data folder was made",
    "redis_memory_bytes": "Memory that Redis uses",
}
CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})
Sample = tuple[str, dict[str, str], float]
routes = Resource(__name__)


@routes.get("/metrics")
def read_metrics() -> Response:
    """Prometheus text."""
    totals: dict[str, dict[str, float]] = {name: defaultdict(int) for name in HELP}
    for name, labels, value in _samples(get_app()):
        pairs = ",".join(f'{label}="{text.translate(_ESCAPES)}"' for label, text in labels.items())
        totals[name][f"{{{pairs}}}" if pairs else ""] += value
    lines = []
    for name, series in totals.items():
        lines += [f"# HELP fatfish_{name} {HELP[name]}", f"# TYPE fatfish_{name} gauge"]
        lines += [f"fatfish_{name}{labels} {value}" for labels, value in series.items()]
    return Response("\n".join([*lines, ""]), content_type=CONTENT_TYPE)


def _samples(app: App) -> Iterator[Sample]:
    now, spent = clock.now().timestamp(), budget.current(app)
    yield "ready", {}, int(pulse.is_alive(app))
    for service in sorted({MODEL, "qq", *app.away}):
        yield "service_away", {"service": service}, int(service in app.away)
    for queue, due in jobs.backlog(app).items():
        oldest = app.db.zrangebyscore(due_key(queue), "-inf", now, 0, 1, withscores=True)
        yield "jobs_due", {"queue": queue}, due
        yield "jobs_lag_seconds", {"queue": queue}, round(now - oldest[0][1], 3) if oldest else 0
    yield "jobs_running", {}, app.db.hlen(leases.FENCES)
    yield "set_aside", {}, app.db.zcard(aside.INDEX) + app.db.hlen(jobs.ASIDE)
    yield "outbox_unsent", {}, app.db.zcard(rows.TROUBLE)
    yield "scopes", {}, app.db.scard(journal.SCOPES)
    yield "embeddings_pending", {}, sync.status(app).pending
    for entry in usage.entries(app, [app.today]):
        labels = {"purpose": entry.purpose, "model": entry.model}
        yield "model_requests_today", labels, entry.requests
        for kind, count in vars(entry.usage).items():
            yield "model_tokens_today", labels | {"kind": kind}, count
    yield "budget_spent_tokens", {}, spent.spent
    yield "budget_cap_tokens", {}, spent.cap
    for newest in stored.every(app)[:1]:
        yield "last_backup_timestamp_seconds", {}, int(newest.at.timestamp())
    with suppress(ResponseError):  # a hosted server may have no INFO
        yield "redis_memory_bytes", {}, app.db.info("memory").get("used_memory", 0)
