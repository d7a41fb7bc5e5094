"""Asking a chat model: which one, the fallbacks, the wait when none answers, and the cost."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from fatfish.core import clock, http, outage, routing
from fatfish.core.app import App
from fatfish.core.env import Env
from fatfish.core.scope import Scope
from fatfish.core.settings.llm import DEEPSEEK, Llm
from fatfish.models import budget, openai, usage
from fatfish.models.openai import Away, Choked, Completion, Json, Rejected, Service

Shape = TypeVar("Shape", bound=BaseModel)
MODEL = "model"
"""The name under which an outage of the chat model is recorded."""
IN_CHARACTER = ("chat", "proactive")
CHOKING_SECONDS, MOST_CHOKES = 60, 3
PLAIN_REQUEST = {"messages": [{"role": "user", "content": "hi"}], "max_tokens": 1}


class BadAnswer(Exception):
    """The model answered, but not with the JSON that was asked for."""


def services(llm: Llm, env: Env, purpose: str = "chat") -> list[Service]:
    """The models to try for this purpose, in order."""
    # DeepSeek's key from the environment is not handed to another company's service.
    trusted = f"{llm.base_url}/".startswith(f"{DEEPSEEK}/") or routing.is_loopback(llm.base_url)
    key = llm.api_key or (env.deepseek_key if trusted else "")
    special = llm.vision_model if purpose == "vision" else llm.background_model
    model = llm.model if purpose in IN_CHARACTER else special or llm.model
    thinking = llm.thinking and purpose in IN_CHARACTER
    return [Service(llm.base_url, model, key, thinking, llm.extra_body)] + [
        Service(other.base_url, other.model, other.api_key, thinking, other.extra_body)
        if other.base_url
        else Service(llm.base_url, other.model, other.api_key or key, thinking, other.extra_body)
        for other in llm.fallbacks
    ]


def lacks_key(app: App) -> bool:
    return all(one.is_deepseek and not one.key for one in services(app.settings.llm, app.env))


def complete(
    app: App,
    scope: Scope,
    purpose: str,
    messages: Sequence[Json],
    on_text: Callable[[str], None] | None = None,
    still_wanted: Callable[[], bool] | None = None,
    **options: object,
) -> Completion:
    """Ask the first model that answers. `purpose` picks the model and labels the cost.

    Raises `Waiting` while no model answers or the day's budget is spent; a job lets that pass and
    is run again. Raises `Rejected` when this very request will never be taken, and
    `http.Abandoned` once `still_wanted` says no; what was sent by then is counted as spent.
    """
    budget.admit(app, scope, purpose)
    llm = app.settings.llm
    candidates = services(llm, app.env, purpose)
    # A wrong name for the background model must not hold up replies.
    name = MODEL if candidates[0].model == llm.model else f"{MODEL}:{candidates[0].model}"
    probing = outage.admit(app, name)
    failures: list[Away | Rejected] = []
    for service in candidates:
        try:
            body = {"messages": messages, **options}
            completion = _request(app, scope, service, body, on_text, still_wanted)
        except http.Abandoned:
            usage.record(app, scope, purpose, service.model, usage.Usage.estimated(body))
            raise
        except (Away, Rejected) as failure:
            failures.append(failure)
            continue
        usage.record(app, scope, purpose, service.model, completion.usage)
        if probing:
            outage.end(app, name)
        return completion
    if isinstance(failures[0], Away):
        outage.fail(app, name, failures[0].cause)
    if probing:
        outage.end(app, name)
    raise failures[0]


def _request(
    app: App,
    scope: Scope,
    service: Service,
    body: Json,
    on_text: Callable[[str], None] | None,
    still_wanted: Callable[[], bool] | None,
) -> Completion:
    """A request that has long been breaking a service which answers a plain one is `Rejected`."""
    ask = partial(openai.request, service, seconds=app.settings.llm.timeout_seconds)
    for _ in range(MOST_CHOKES):
        try:
            return ask(body, on_text=on_text, still_wanted=still_wanted)
        except Choked:
            if not _has_choked_for_long(app, scope):
                raise
            with suppress(Rejected):
                ask(PLAIN_REQUEST)
                continue
            raise
    raise Rejected("HTTP 500")


def _has_choked_for_long(app: App, scope: Scope) -> bool:
    key, now = f"ff:choking:{scope}", clock.now().timestamp()
    since = float(app.db.get(key) or now)
    app.db.set(key, since, ex=CHOKING_SECONDS)
    return now - since >= CHOKING_SECONDS


def ask_json(
    app: App, scope: Scope, purpose: str, instructions: str, material: str, shape: type[Shape]
) -> Shape:
    """A background request for one JSON object. `instructions` must say "json" and show one."""
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
    answer = complete(
        app, scope, purpose, messages, response_format={"type": "json_object"}, max_tokens=4096
    )
    found = re.match(r"[^{]*(\{.*\})", answer.text.rpartition("</think>")[2], re.DOTALL)
    if not (found and answer.whole):
        raise BadAnswer("no whole JSON object")
    try:
        return shape.model_validate_json(found[1])
    except ValidationError:
        raise BadAnswer(f"not a {shape.__name__}") from None
