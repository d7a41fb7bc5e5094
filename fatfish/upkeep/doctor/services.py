"""The outside services that she depends on, each asked the smallest real question."""

from collections.abc import Iterator

from fatfish.core.app import App
from fatfish.core.faults import Finding, finding
from fatfish.models import budget, chat, embeddings, openai
from fatfish.upkeep import push

SECONDS = 15


def model(app: App) -> Iterator[Finding]:
    question = {"messages": [{"role": "user", "content": "你好"}], "max_tokens": 1}
    firsts = (chat.services(app.settings.llm, app.env, use)[0] for use in ("chat", "extract"))
    services = {service.model: service for service in firsts}
    try:
        for service in services.values():
            openai.request(service, question, SECONDS)
    except openai.Away as away:
        yield finding("model", "fail", away.cause)
    except openai.Rejected:
        yield finding("model", "fail", "rejected")
    else:
        yield finding("model", "ok", model=app.settings.llm.model)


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
