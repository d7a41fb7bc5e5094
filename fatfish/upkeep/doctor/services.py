"""The outside services that she depends on, each asked the smallest real question."""

from collections.abc import Iterator
from contextlib import suppress

from redis import ResponseError

from fatfish.channels.bili import stop
from fatfish.channels.channel import Unreachable
from fatfish.channels.qq import status
from fatfish.core import clock
from fatfish.core.fish import Fish
from fatfish.intake import qq_watch
from fatfish.models import budget, chat, embeddings, openai
from fatfish.upkeep import push
from fatfish.upkeep.faults import Finding, finding

SECONDS = 15
RECENT_SECONDS = 120


def model(fish: Fish) -> Iterator[Finding]:
    question = {"messages": [{"role": "user", "content": "你好"}], "max_tokens": 1}
    firsts = (chat.services(fish.settings.llm, fish.env, use)[0] for use in ("chat", "extract"))
    services = {service.model: service for service in firsts}
    try:
        for service in services.values():
            openai.request(service, question, SECONDS)
    except openai.Away as away:
        yield finding("model", "fail", away.cause)
    except openai.Rejected:
        yield finding("model", "fail", "rejected")
    else:
        yield finding("model", "ok", model=fish.settings.llm.model)


def spending(fish: Fish) -> Iterator[Finding]:
    state = budget.current(fish).state
    yield finding("budget", "ok" if state == "ok" else "warn", state)


def embedder(fish: Fish) -> Iterator[Finding]:
    settings = fish.settings.embeddings
    if not settings.enabled:
        yield finding("embedder", "off", "off")
        return
    try:
        embeddings.embed(settings, ["你好"], seconds=SECONDS)
    except embeddings.Failed as failure:
        yield finding("embedder", "warn", failure.cause, model=settings.model)
    else:
        yield finding("embedder", "ok", model=settings.model)


def bridge(fish: Fish) -> Iterator[Finding]:
    if not fish.settings.qq.enabled:
        yield finding("bridge", "off", "off")
        return
    problem = ""
    try:
        with suppress(ResponseError):  # a full store cannot note the answer
            qq_watch.check(fish)
    except Unreachable as cause:
        problem = str(cause)
    known = status.read(fish)
    lately = max(known.last_event, clock.now().timestamp() - RECENT_SECONDS)
    if known.turned_away_at > lately and problem in ("", "not_connected"):
        problem = "wrong_route_token"
    if problem:
        yield finding("bridge", "fail", problem)
    elif not fish.settings.identity.owner_qq:
        yield finding("bridge", "warn", "no_owner")
    elif not known.last_event:
        yield finding("bridge", "warn", "no_events")
    else:
        yield finding("bridge", "ok", account=known.account)


def bilibili(fish: Fish) -> Iterator[Finding]:
    """It is not asked: every needless request puts the account at risk."""
    if fish.settings.bili.enabled and (stopped := stop.current(fish)):
        yield finding("bilibili", "warn", "stopped", why=stopped.message, cause=stopped.cause)


def alerts(fish: Fish) -> Iterator[Finding]:
    urls = fish.settings.alerts.urls
    if fault := next(filter(None, (push.check(url).fault for url in urls)), ""):
        yield finding("alerts", "fail", fault)
    else:
        yield (
            finding("alerts", "ok", count=len(urls))
            if urls
            else finding("alerts", "off", "no_urls")
        )
