"""Asking a chat model: which one, the fallbacks, the wait when none answers, and the cost."""

import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from fatfish.core import clock, outage
from fatfish.core.app import App
from fatfish.core.parking import Stuck
from fatfish.core.scope import Scope
from fatfish.models import budget, habits, services, usage
from fatfish.models.asking import Asker, Away
from fatfish.models.openai import Completion, Json, Rejected
from fatfish.models.usage import Usage

Shape = TypeVar("Shape", bound=BaseModel)
MODEL = "model"
"""The name under which an outage of the chat model is recorded."""
BLIP = timedelta(seconds=10)
FAILING_KEPT = timedelta(minutes=1)
JSON_OPTIONS: Json = {"response_format": {"type": "json_object"}, "max_tokens": 4096}


class BadAnswer(Stuck):
    """The model answered, but not with what was asked for."""

    def __init__(self) -> None:
        super().__init__("unreadable")


def lacks_key(app: App) -> bool:
    return all(one.lacks_key for one in services.for_purpose(app.settings.llm, app.env))


def complete(
    app: App,
    scope: Scope,
    purpose: str,
    messages: Sequence[Json],
    on_text: Callable[[str], None] | None = None,
    still_wanted: Callable[[], bool] | None = None,
    on_spend: Callable[[Usage], None] | None = None,
    **options: object,
) -> Completion:
    """Ask the first model that answers. `purpose` picks the model and labels the cost.

    Raises `Waiting` while no model answers or the day's budget is spent; a job lets that pass and
    is run again. Raises `Rejected` when this very request is not taken, and `http.Abandoned` once
    `still_wanted` says no. Every request is counted, and told to `on_spend`, finished or not.
    """
    budget.admit(app, scope, purpose)
    llm = app.settings.llm
    candidates = services.for_purpose(llm, app.env, purpose)
    # A wrong name for the background model must not hold up replies.
    name = MODEL if candidates[0].model == llm.model else f"{MODEL}:{candidates[0].model}"
    probing = outage.admit(app, name)
    away = outage.current(app, name) if probing else None
    failures: list[Away | Rejected] = []

    def count(model: str, spent: Usage, is_probe: bool) -> None:
        usage.record(app, scope, "probe" if is_probe else purpose, model, spent)
        if on_spend:
            on_spend(spent)

    for service in candidates:
        asker = Asker(
            service,
            llm.timeout_seconds,
            partial(count, service.model),
            habits.known(app, service),
            partial(habits.keep, app, service),
            partial(_failing_for, app, scope),
            still_wanted,
        )
        try:
            if away and _is_probed_first(away):
                asker.probe()
            completion = asker.ask({"messages": messages, **options}, on_text)
        except (Away, Rejected) as failure:
            failures.append(failure)
            if on_text:
                on_text("")  # what has been shown was no answer
            continue
        if probing:
            outage.end(app, name)
        return completion
    if isinstance(failures[0], Away):
        outage.fail(app, name, failures[0].cause)
    if probing:
        outage.end(app, name)
    raise failures[0]


def _is_probed_first(away: outage.Outage) -> bool:
    """A real request may be paid for in vain. But under a rate limit a probe takes its place."""
    return away.cause == "slow" or (away.cause != "busy" and clock.now() - away.since > BLIP)


def _failing_for(app: App, scope: Scope, anew: bool = False) -> float:
    key, now = f"ff:choking:{scope}", clock.now().timestamp()
    since = now if anew else float(app.db.get(key) or now)
    app.db.set(key, since, ex=FAILING_KEPT)
    return now - since


def ask_json(
    app: App, scope: Scope, purpose: str, instructions: str, material: str, shape: type[Shape]
) -> Shape:
    """A background request for one JSON object. `instructions` must say "json" and show one."""
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
    return read_json(complete(app, scope, purpose, messages, **JSON_OPTIONS), shape)


def read_json(answer: Completion, shape: type[Shape]) -> Shape:
    found = re.match(r"[^{]*(\{.*\})", answer.text.rpartition("</think>")[2], re.DOTALL)
    if not (found and answer.whole):
        raise BadAnswer
    try:
        return shape.model_validate_json(found[1])
    except ValidationError:
        raise BadAnswer from None
