"""One request to one OpenAI-compatible service, with its failures sorted."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal
from urllib.parse import urlsplit

from fatfish.core import http
from fatfish.core.ids import new_id
from fatfish.models.usage import Usage

Json = dict[str, Any]
Cause = Literal["no_key", "bad_key", "no_balance", "no_model", "busy", "down"]
SHORTEST_REAL_KEY = 16  # local servers take a placeholder, such as "ollama"

# Services disagree on statuses, so their words count too. Taking one bad request for an outage
# would hold up everyone, and taking an outage for a bad request would set every message aside.
_NO_MODEL = re.compile(
    r"model\b[^,;]{0,80}(not[ _]exist|not[ _]found)|model_not_found|模型不存在"
    r"|(invalid|unknown|unsupported|supported api) model"
)
_NO_BALANCE = re.compile(
    r"insufficient[ _](balance|quota)|balance is (insufficient|too low)|arrearage|余额不足|欠费"
)
_NO_TOOLS = re.compile("not support tools|support tool use|requires --(jinja|enable-auto-tool)")
_BAD_KEY = re.compile(r"api[ _]key (is )?(not valid|invalid)|(invalid|incorrect)[ _]api[ _]key")
_THIS_REQUEST = re.compile(
    r"image[ _](input|url)|(decode|load|process|invalid) image|image: unknown format"
    r"|context[ _](length|size|window)|request too large"
    r"|content[ _](exists risk|filter|policy)|flagged|data_inspection_failed"
)


class Away(Exception):
    """The service cannot answer anyone just now. The same request may work later."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause


class Choked(Away):
    """HTTP 500. Local servers answer so to one request that they cannot handle."""


class Rejected(Exception):
    """The service will never take this request: too long, a bad image, a content filter."""


@dataclass(frozen=True)
class Service:
    url: str
    model: str
    key: str = field(repr=False)
    thinking: bool = False
    extra_body: Json = field(default_factory=dict)

    @property
    def is_deepseek(self) -> bool:
        return urlsplit(self.url).hostname == "api.deepseek.com"

    @property
    def thinking_switch(self) -> Json:
        """Vendors differ, and some refuse a field that they do not know."""
        address = urlsplit(self.url)
        if (address.hostname or "").startswith("api.siliconflow."):
            return {"enable_thinking": self.thinking}
        if self.is_deepseek or (self.model.startswith("deepseek-") and address.port != 11434):
            return {"thinking": {"type": "enabled" if self.thinking else "disabled"}}
        if address.port == 11434 and not self.thinking:  # Ollama
            return {"reasoning_effort": "none"}
        return {}


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Completion:
    model: str
    text: str
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    whole: bool = True
    usage: Usage = field(default_factory=Usage)

    def as_message(self) -> Json:
        """The assistant message to replay before the tools' results."""
        calls = [
            {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
            for c in self.tool_calls
        ]
        thought = {"reasoning_content": self.reasoning} if self.reasoning else {}
        return {"role": "assistant", "content": self.text, "tool_calls": calls, **thought}


def request(
    service: Service,
    body: Json,
    seconds: float,
    on_text: Callable[[str], None] | None = None,
    still_wanted: Callable[[], bool] | None = None,
) -> Completion:
    """With `on_text`, the answer is streamed and each new piece of it is passed on."""
    if service.is_deepseek and not service.key:
        raise Away("no_key")
    body = {**body, **service.thinking_switch, **service.extra_body}
    body |= {"model": service.model, "stream": bool(on_text)}
    if on_text:
        body["stream_options"] = {"include_usage": True}
    if service.thinking and "tools" in body:
        body["messages"] = [_with_reasoning(message) for message in body["messages"]]
    url = f"{service.url}/chat/completions"
    try:
        with http.call(
            "POST", url, seconds=seconds, body=body, token=service.key, still_wanted=still_wanted
        ) as answer:
            streamed = "event-stream" in answer.headers.get("Content-Type", "")
            said = _gather(answer.chunks, on_text) if streamed else answer.json()
            if answer.status == 200 and not said.get("error"):  # a gateway may fail with a 200
                return _completion(service, said)
            complaint = json.dumps(said, ensure_ascii=False)[:2000].lower()
    except (http.Unreachable, http.NoAnswer):
        raise Away("down") from None
    except (ValueError, LookupError, TypeError, AttributeError):  # a 200 that is no completion
        raise Away("down") from None
    if "tools" in body and _NO_TOOLS.search(complaint):
        without = {name: value for name, value in body.items() if not name.startswith("tool")}
        return request(service, without, seconds, on_text)
    raise _sorted(answer.status, complaint, bool(service.key))


def _with_reasoning(message: Json) -> Json:
    """DeepSeek wants the field on every earlier answer, though history keeps no reasoning."""
    return {"reasoning_content": "", **message} if message["role"] == "assistant" else message


def _sorted(status: int, complaint: str, has_key: bool) -> Exception:
    if status == 402 or _NO_BALANCE.search(complaint):
        return Away("no_balance")
    if status != 401 and _THIS_REQUEST.search(complaint):
        return Rejected(f"HTTP {status}")
    if status in (401, 403) or _BAD_KEY.search(complaint):
        return Away("bad_key" if has_key else "no_key")
    if status in (404, 405) or 300 <= status < 400 or _NO_MODEL.search(complaint):
        return Away("no_model")
    if status in (400, 413, 415, 422, 451):
        return Rejected(f"HTTP {status}")
    return Choked("down") if status == 500 else Away("busy" if status == 429 else "down")


def _completion(service: Service, response: Json) -> Completion:
    choice = response["choices"][0]
    message, reason = choice["message"], choice.get("finish_reason")
    if reason in ("content_filter", "sensitive"):
        raise Rejected("content filter")
    if reason in ("insufficient_system_resource", "aborted"):
        raise Away("busy")
    calls = tuple(
        ToolCall(
            _text(call.get("id")) or f"call_{new_id()}",
            _text(call["function"]["name"]),
            _text(call["function"].get("arguments")) or "{}",
        )
        for call in message.get("tool_calls") or ()
    )
    text = _text(message.get("content"))
    if len(service.key) >= SHORTEST_REAL_KEY and service.key in text:
        text = text.replace(service.key, "[secret]")  # some gateways answer with their complaint
    return Completion(
        service.model,
        text=text,
        reasoning=_text(message.get("reasoning_content") or message.get("reasoning")),
        tool_calls=calls,
        whole=reason in ("stop", "tool_calls"),
        usage=Usage.reported(response.get("usage")),
    )


def _text(value: Any) -> str:
    if isinstance(value, list):
        value = "".join(part.get("text", "") for part in value)
    elif isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False)
    return str(value or "").encode(errors="ignore").decode()  # JSON can carry half an emoji


def _gather(chunks: Iterator[bytes], on_text: Callable[[str], None] | None) -> Json:
    """Add a stream up to the response that it stands for."""
    text, reasoning = [], []
    calls: dict[int, Json] = {}
    reason = usage = None
    for event in _events(chunks):
        if event.get("error"):
            return event
        usage = event.get("usage") or usage
        for choice in event.get("choices") or ():
            reason, delta = choice.get("finish_reason") or reason, choice.get("delta") or {}
            reasoning.append(delta.get("reasoning_content") or delta.get("reasoning") or "")
            text.append(delta.get("content") or "")
            if on_text and text[-1]:
                on_text(_text(text[-1]))
            for part in delta.get("tool_calls") or ():
                blank = {"id": part.get("id"), "function": {"name": "", "arguments": ""}}
                function = calls.setdefault(part.get("index", len(calls)), blank)["function"]
                for name in function:
                    function[name] += _text(part.get("function", {}).get(name))
    if reason is None:
        raise Away("down")
    message = {"content": "".join(text), "reasoning": "".join(reasoning)}
    choice = {"message": message | {"tool_calls": calls.values()}, "finish_reason": reason}
    return {"choices": [choice], "usage": usage}


def _events(chunks: Iterator[bytes]) -> Iterator[Json]:
    rest = b""
    for chunk in chain(chunks, [b"\n"]):
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and (data := line[5:].strip()) not in (b"", b"[DONE]"):
                yield json.loads(data)
