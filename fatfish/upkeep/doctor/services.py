"""The outside services that she depends on, each asked for what she really needs."""

import time
from collections.abc import Iterator
from dataclasses import replace

from fatfish.channels.alerts import push
from fatfish.core.app import App
from fatfish.core.faults import Finding, Level, finding
from fatfish.models import budget, embeddings, trial
from fatfish.search import sync

SECONDS = 30


def model(app: App) -> Iterator[Finding]:
    verdict = trial.run(app, app.settings.llm)
    yield finding(
        "model", "fail" if verdict.cause else "ok", verdict.cause or "ok", model=verdict.model
    )
    # Without JSON she chats, and learns nothing.
    for need in verdict.needs:
        yield replace(need, level="fail") if (need.check, need.level) == ("json", "warn") else need


def spending(app: App) -> Iterator[Finding]:
    state = budget.current(app).state
    yield finding("budget", "ok" if state == "ok" else "warn", state)


def embedder(app: App) -> Iterator[Finding]:
    settings = app.settings.embeddings
    if not settings.enabled:
        yield finding("embedder", "off", "off")
        return
    from fatfish.search.query_vectors import SLOW_BUDGET_SECONDS, SPARE_BUDGET_SECONDS

    try:
        embeddings.embed(
            settings, [f"第{n}句" for n in range(settings.batch_size)], seconds=SECONDS
        )
        started = time.monotonic()  # only now is its model surely loaded
        embeddings.embed(settings, ["你好"], seconds=SECONDS, queries=True)
    except embeddings.Failed as failure:
        if sync.is_on(app):
            yield finding("embedder", "warn", failure.cause, model=settings.model)
        else:
            yield finding("embedder", "off", "off")
        return
    took = time.monotonic() - started
    code = "ok" if took < SLOW_BUDGET_SECONDS else "late" if took < SPARE_BUDGET_SECONDS else "slow"
    level: Level = "ok" if code == "ok" else "warn"
    yield finding("embedder", level, code, model=settings.model, ms=round(1000 * took))


def alerts(app: App) -> Iterator[Finding]:
    urls = app.settings.alerts.urls
    if fault := next(filter(None, (push.check(url).fault for url in urls)), ""):
        yield finding("alerts", "fail", fault)
    else:
        yield (
            finding("alerts", "ok", count=len(urls))
            if urls
            else finding("alerts", "off", "no_urls")
        )
