"""One request to an OpenAI-compatible service, and its answer read in whatever form it comes."""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from fatfish.core import http
from fatfish.core.ids import new_id
from fatfish.core.parking import Stuck
from fatfish.models.services import Json as Json
from fatfish.models.usage import Usage

SHORTEST_REAL_KEY = 16  # local servers take a placeholder, such as "ollama"
LONGEST_STREAM_SECONDS = 900  # a model that repeats itself makes progress for ever
_CUT_OFF = ("length", "max_tokens", "model_length", "model_context_window_exceeded")
_FILTERED = ("content_filter", "sensitive", "safety", "prohibited_content")
_BROKEN = ("insufficient_system_resource", "aborted", "error", "network_error")
_IN_PIECES = ("content", "reasoning", "reasoning_content", "arguments", "text", "summary")


class Rejected(Stuck):
    """The service works, but not for this request: it is too long, filtered, or too slow."""


class Failed(Exception):
    """The service's answer was no completion. Its words may quote a key, and go no further."""

    def __init__(self, status: int, said: Any = None, *, is_api: bool = True) -> None:
        super().__init__(status)
        said = said[0] if isinstance(said, list) and said else said
        error = said.get("error", said) if isinstance(said, dict) else None
        code = error.get("code") if isinstance(error, dict) else None
        # A gateway may put the real status inside a 200.
        is_inside = status == 200 and isinstance(code, int) and 400 <= code < 600
        self.status = int(str(code)) if is_inside else status
        self.is_limit = self.status in (402, 429) or "quota" in str(code).lower()
        """Of rate or of money: a small request may pass where a large one does not."""
        self.may_pass = self.status >= 500 or self.status in (200, 408, 409)
        self.words = json.dumps(said, ensure_ascii=False)[:2000].lower()
        self.is_api = is_api and not (status == 200 and isinstance(error, str))


@dataclass(frozen=True)
class Completion:
    model: str
    text: str
    step: Json | None = None
    """If it calls tools, the message as it came: a service may need back what we do not know."""
    whole: bool = True
    usage: Usage = field(default_factory=Usage)
    counted: bool | None = None
    """Whether the service says that it took any tokens. None if it does not say."""


@dataclass
class Exchange:
    """One request. Whatever becomes of it, `usage` says afterwards what it cost."""

    url: str
    key: str = field(repr=False)
    body: Json
    caches: bool = False
    """Whether the service is known to cache prompts, for an estimate of the cost."""
    usage: Usage | None = None
    """None if the request never left."""
    _message: Json = field(default_factory=dict)

    def run(
        self,
        seconds: float,
        on_text: Callable[[str], None] | None = None,
        still_wanted: Callable[[], bool] | None = None,
    ) -> Completion:
        """`on_text` is given each new piece of a streamed answer, after "" for a fresh start."""
        if on_text:
            on_text("")
        try:
            with http.call(
                "POST",
                f"{self.url}/chat/completions",
                seconds=seconds,
                body=self.body,
                token=self.key,
                still_wanted=still_wanted,
            ) as answer:
                self.usage = Usage()
                said = self._read(answer, on_text)
        except (http.NoAnswer, http.Abandoned):
            self.usage = self._estimate()
            raise
        try:
            return self._completion(said)
        except (LookupError, TypeError, AttributeError):
            raise Failed(200, said) from None

    def _read(self, answer: http.Answer, on_text: Callable[[str], None] | None) -> Any:
        """Services stream unasked and mislabel what they send, so the first byte decides."""
        first = next(filter(None, map(bytes.lstrip, answer.chunks)), b"")
        chunks = chain([first.removeprefix(b"\xef\xbb\xbf")], answer.chunks)
        try:
            if answer.status == 200 and first.startswith((b"data:", b"event:", b"id:", b":")):
                return self._gather(_events(chunks), answer.patience, on_text)
            said = json.loads(b"".join(chunks))
        except (ValueError, RecursionError, TypeError, AttributeError):
            is_blank = answer.status == 200 and first[:1] in b"{d"
            raise Failed(answer.status, first.decode(errors="ignore"), is_api=is_blank) from None
        if answer.status != 200 or not isinstance(said, dict) or said.get("error"):
            raise Failed(answer.status, said)
        return said

    def _gather(
        self,
        events: Iterator[Json | None],
        patience: http.Patience,
        on_text: Callable[[str], None] | None,
    ) -> Json:
        """Add a stream up to the response that it stands for."""
        reason = usage = None
        renew_until = time.monotonic() + LONGEST_STREAM_SECONDS
        try:
            for event in events:
                if event is None:
                    reason = reason or "stop"
                    continue
                if event.get("error"):
                    self.usage = self._estimate() if self._message else Usage()
                    raise Failed(200, event)
                usage = event.get("usage") or usage
                for choice in (event.get("choices") or ())[:1]:
                    reason = choice.get("finish_reason") or reason
                    delta = choice.get("delta") or choice.get("message") or {}
                    delta["content"] = _text(delta.get("content"), whole=False)
                    _merge(self._message, delta)
                    is_progress = any(value for name, value in delta.items() if name != "role")
                    if is_progress and time.monotonic() < renew_until:
                        patience.renew()
                    if on_text and (piece := _text(delta["content"])):
                        on_text(piece)
        except (http.NoAnswer, json.JSONDecodeError) as error:
            if not reason and (isinstance(error, http.TooSlow) or not self._message.get("content")):
                raise
        if not (reason or any(self._message.values())):
            raise Failed(200)
        choice = {"message": self._message, "finish_reason": reason or "length"}
        return {"choices": [choice], "usage": usage}

    def _completion(self, said: Json) -> Completion:
        choice = said["choices"][0]
        reason = str(choice.get("finish_reason")).lower()
        self._message = choice.get("message") or {}
        reported = Usage.reported(said.get("usage"))
        self.usage = usage = reported if reported.weight else self._estimate()
        if reason.startswith(_FILTERED):
            raise Rejected("rejected")
        if reason in _BROKEN:
            raise Failed(503)
        text = _text(self._message.get("content"))
        if len(self.key) >= SHORTEST_REAL_KEY:  # some gateways answer with their complaint
            text = text.replace(self.key, "[secret]")
        step = None
        if calls := self._message.get("tool_calls"):
            step = {name: value for name, value in self._message.items() if value is not None}
            step |= {"role": "assistant", "content": text, "tool_calls": list(map(_call, calls))}
            step = json.loads(_text(json.dumps(step, ensure_ascii=False)))
        counted = bool(reported.weight) if said.get("usage") else None
        return Completion(self.body["model"], text, step, reason not in _CUT_OFF, usage, counted)

    def _estimate(self) -> Usage:
        return Usage.estimated(self.body, list(self._message.values()), caches=self.caches)


def _call(call: Json) -> Json:
    arguments = call["function"].get("arguments") or "{}"
    function = call["function"] | {
        "name": str(call["function"]["name"]),
        "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments),
    }
    kept = {name: value for name, value in call.items() if name != "index" and value is not None}
    named = str(call.get("id") or f"call_{new_id()}")
    return kept | {"id": named, "type": "function", "function": function}


def _text(value: Any, *, whole: bool = True) -> str:
    """JSON can carry half an emoji, whose other half may be in a stream's next piece."""
    if isinstance(value, list):
        value = "".join(map(_part, value))
    elif isinstance(value, dict):
        value = _part(value) if "type" in value else json.dumps(value, ensure_ascii=False)
    text = str(value or "")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore") if whole else text


def _part(part: Json | str) -> str:
    if isinstance(part, str):
        return part
    return part.get("text") or "" if part.get("type", "text").endswith("text") else ""


def _merge(whole: Json, piece: Json) -> None:
    for name, value in piece.items():
        known = whole.get(name)
        if isinstance(value, list):
            items = whole[name] = known or []
            for item in value:
                if (earlier := _continued(items, item)) is None:
                    items.append(item)
                else:
                    _merge(earlier, item)
        elif isinstance(value, dict) and isinstance(known, dict):
            _merge(known, value)
        elif known and value and (name in _IN_PIECES or (name == "name" and value != known)):
            whole[name] = known + value
        elif value or name not in whole:
            whole[name] = value


def _continued(items: list[Any], item: Any) -> Json | None:
    """The earlier item that this is a piece of. Some services give all calls one index."""
    if not isinstance(item, dict):
        return None
    same = (one for one in reversed(items) if one.get("index") == item.get("index"))
    earlier: Json = next(same, {})
    is_other = any(item.get(n) and earlier.get(n) not in (None, item[n]) for n in ("id", "type"))
    is_anew = not item.get("id") and "index" not in item and item.get("function", {}).get("name")
    return None if is_other or is_anew else earlier or None


def _events(chunks: Iterator[bytes]) -> Iterator[Json | None]:
    """None stands for the mark at a stream's end."""
    rest = b""
    for chunk in chain(chunks, [b"\n"]):
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and (data := line[5:].strip()):
                yield None if data == b"[DONE]" else json.loads(data.decode(errors="ignore"))
