"""Trying what she needs of a model service. The set-up test and the doctor share it."""

import base64
import io
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace

from redis import RedisError

from fatfish.core import http
from fatfish.core.app import HABITS_KEY, App
from fatfish.core.faults import Finding, finding
from fatfish.core.record import Data
from fatfish.core.scope import OWNER
from fatfish.core.settings.llm import Llm
from fatfish.models import chat, dialect, services, usage
from fatfish.models.asking import Asker, Away
from fatfish.models.causes import Cause
from fatfish.models.openai import Json, Rejected
from fatfish.models.usage import Usage

SECONDS = 20
ASK_FOR_TOOL = "Call the tool clock, then tell me the time."
ASK_FOR_COLOUR = "What colour is this picture? Reply with one word."
_CLOCK = {
    "name": "clock",
    "description": "The time in a city",
    "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": []},
}


@dataclass(frozen=True)
class Verdict:
    model: str
    milliseconds: int
    cause: Cause | None = None
    """Why she cannot chat at all."""
    needs: list[Finding] = field(default_factory=list)
    """How each of her other needs fared."""


def run(app: App, llm: Llm) -> Verdict:
    def count(model: str, spent: Usage) -> None:
        with suppress(RedisError):  # the doctor is also called to a store that is full
            usage.record(app, OWNER, "probe", model, spent)

    def asker(purpose: str, habits: list[str]) -> Asker:
        service = services.for_purpose(llm, app.env, purpose)[0]
        seconds = min(llm.timeout_seconds, SECONDS)
        return Asker(service, seconds, lambda spent, _: count(service.model, spent), habits)

    def attempt(need: str) -> Finding:
        purpose, trial = _NEEDS[need]
        one = asker(purpose, list(talker.habits))
        try:
            code = trial(one)
        except Away as away:
            why = finding("model", "warn", away.cause)
            lack = finding(need, "warn", "refused", model=one.service.model)
            return replace(lack, code=away.cause, fix_zh=why.whole_zh, fix_en=why.whole_en)
        except (Rejected, chat.BadAnswer):
            code = "refused"
        return finding(need, "ok" if code == "ok" else "warn", code, model=one.service.model)

    with suppress(RedisError):  # the service may have changed, and she should find what this finds
        app.db.delete(HABITS_KEY)
    talker, started = asker("chat", []), time.monotonic()
    cause: Cause | None = None
    try:
        talker.probe()
    except Away as away:
        cause = away.cause
    except Rejected:
        cause = "rejected"
    took = round(1000 * (time.monotonic() - started))
    with ThreadPoolExecutor() as pool:
        return Verdict(llm.model, took, cause, list(pool.map(attempt, () if cause else _NEEDS)))


def model_names(app: App, llm: Llm) -> list[str]:
    """The models that the service lists, if it does."""
    service = services.for_purpose(llm, app.env)[0]
    with (
        suppress(http.Unreachable, http.NoAnswer, LookupError, TypeError),
        http.call("GET", f"{service.url}/models", seconds=SECONDS, token=service.key) as answer,
    ):
        return sorted(str(one["id"]) for one in answer.json()["data"])
    return []


def _tool_round(asker: Asker) -> str:
    messages = [{"role": "system", "content": "Be brief."}, _question(ASK_FOR_TOOL)]
    body = {"messages": messages, "tools": [{"type": "function", "function": _CLOCK}]}
    if not (step := asker.ask(body).step):
        return "refused" if dialect.NO_TOOLS in asker.habits else "unused"
    calls = step["tool_calls"]
    results = [{"role": "tool", "tool_call_id": one["id"], "content": "12:00"} for one in calls]
    asker.ask(body | {"messages": [*messages, step, *results]})
    return "ok"


def _json(asker: Asker) -> str:
    messages = [{"role": "system", "content": "Be brief."}, _question(dialect.ASK_FOR_JSON)]
    chat.read_json(asker.ask({"messages": messages} | chat.JSON_OPTIONS), Data)
    return "ok"


def _picture(asker: Asker) -> str:
    from PIL import Image

    Image.new("RGB", (64, 64), "red").save(png := io.BytesIO(), "PNG")
    url = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    parts: list[Json] = [
        {"type": "text", "text": ASK_FOR_COLOUR},
        {"type": "image_url", "image_url": {"url": url}},
    ]
    said = asker.ask({"messages": [_question(parts)]}).text
    return "ok" if re.search(r"(?i)\bred\b|红", said) else "unseen"


def _question(content: str | list[Json]) -> Json:
    return {"role": "user", "content": content}


_NEEDS: dict[str, tuple[str, Callable[[Asker], str]]] = {
    "tools": ("chat", _tool_round),
    "json": ("extract", _json),
    "pictures": ("vision", _picture),
}
