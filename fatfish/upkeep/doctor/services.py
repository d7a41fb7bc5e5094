"""The outside services that she depends on, each asked for what she really needs."""

from collections.abc import Iterator
from dataclasses import replace

from fatfish.core.app import App
from fatfish.core.faults import Finding, finding
from fatfish.models import budget, embeddings, trial
from fatfish.upkeep import push

SECONDS = 15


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
    try:
        embeddings.embed(settings, ["你好"], seconds=SECONDS)
    except embeddings.Failed as failure:
        yield finding("embedder", "warn", failure.cause, model=settings.model)
    else:
        yield finding("embedder", "ok", model=settings.model)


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
