"""The other ways in which a request can be put, for a service that refuses the usual one.

An adjustment has a name. `-x` leaves out the field x, and `-step.x` leaves it out of the model's
own earlier messages. A name that is not known here changes nothing in the request.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from fatfish.models.services import Json

NO_TOOLS, UNDER_V1, SLOW = "-tools", "v1", "slow"
ASK_FOR_WORD, ASK_FOR_JSON = "Reply with one word: ok", 'Reply with this json: {"ok": true}'
PLAIN = {"messages": [{"role": "user", "content": ASK_FOR_WORD}], "stream": False}
USUAL_CHARS = 2000
"""What an ordinary turn holds beside its system message."""
_NEEDED = ("model", "messages", "stream", "tools")
_STANDARD = ("role", "content", "tool_calls", "id", "type", "function")


def adjusted(body: Json, adjustments: Iterable[str]) -> Json:
    # What is left out goes last, so that no other adjustment puts it back.
    for name in sorted(adjustments, key=lambda one: bool(re.match("unstreamed|-(?!step)", one))):
        if name.startswith("-step."):
            body = _answers(body, _without(name.removeprefix("-step.")))
        elif name.startswith("-"):
            body = _without(name[1:])(body)
        elif name in _OTHER_WAYS:
            body = _OTHER_WAYS[name](body)
    return body


def named_by(complaint: str, body: Json) -> Iterator[str]:
    """The adjustments to what a complaint names, mildest first. Tools go only on a probe's word."""
    words = set(re.findall(r"[a-z_]+", complaint))
    if "enable_thinking" in words and "enable_thinking" not in body:
        yield "enable_thinking"
    if "reasoning_content" in words:
        yield "reasoning_content"
    if words & {"stream", "streaming"}:
        yield "unstreamed" if body["stream"] else "streamed"
    if "max_tokens" in words:
        yield from ("max_completion_tokens", "-max_completion_tokens")
    if "reasoning_effort" in words:
        yield "minimal_effort"
    yield from (name for name in _omissions(body) if name[1:].removeprefix("step.") in words)


def every_retreat(body: Json) -> list[str]:
    """All that could be taken out of this request, what would be missed most first."""
    names = [NO_TOOLS, "no_system", "unstreamed", "null_content", *_omissions(body)]
    return [name for name in names if adjusted(body, [name]) != body]


def harmless(body: Json) -> Json:
    """A short request of the same form, with nobody's words and no picture in it."""
    messages = body["messages"]
    last = max(at for at, message in enumerate(messages) if message["role"] == "user")
    system = [{"role": "system", "content": "Be brief."}] * (messages[0]["role"] == "system")
    question = {"role": "user", "content": ASK_FOR_JSON}
    return body | {"messages": [*system, question, *map(_blanked, messages[last + 1 :])]}


def harmless_but_heavy(body: Json) -> Json:
    """As costly as the request, or as an ordinary turn if the request is longer than that."""
    sizes = [len(str(message["content"])) for message in body["messages"]]
    size = min(sum(sizes), USUAL_CHARS + sizes[0] * (len(sizes) > 1))
    filler = {"role": "system", "content": "请简短回答。" * (size // 6)}
    form = harmless(body)
    return form | {"messages": [filler, *(m for m in form["messages"] if m["role"] != "system")]}


def _blanked(step: Json) -> Json:
    step = step | {n: "ok" for n in ("content", "reasoning", "reasoning_content") if step.get(n)}
    if calls := step.get("tool_calls"):
        step["tool_calls"] = [c | {"function": c["function"] | {"arguments": "{}"}} for c in calls]
    return step


def _omissions(body: Json) -> list[str]:
    parts = (part for one in body["messages"] for part in (one, *one.get("tool_calls", ())))
    replayed = {name for part in parts if part.get("role") != "tool" for name in part}
    return [
        *(f"-step.{name}" for name in sorted(replayed.difference(_STANDARD))),
        *(f"-{name}" for name in body if name not in _NEEDED),
    ]


def _without(field: str) -> Callable[[Json], Json]:
    def strip(part: Json) -> Json:
        kept = {name: value for name, value in part.items() if name != field}
        if "tool_calls" in kept:
            kept["tool_calls"] = list(map(strip, kept["tool_calls"]))
        return kept

    return strip


def _answers(body: Json, edit: Callable[[Json], Json]) -> Json:
    edited = [edit(one) if one["role"] == "assistant" else one for one in body["messages"]]
    return body | {"messages": edited}


def _renamed(body: Json) -> Json:
    if "max_tokens" not in body:
        return body
    return {"max_completion_tokens": body["max_tokens"]} | _without("max_tokens")(body)


def _streamed(body: Json) -> Json:
    return body | {"stream": True, "stream_options": {"include_usage": True}}


def _no_system(body: Json) -> Json:
    first, *rest = body["messages"]
    if first["role"] != "system":
        return body
    told = [first | {"role": "user"}, {"role": "assistant", "content": "好。"}]
    return body | {"messages": told + rest}


_OTHER_WAYS: dict[str, Callable[[Json], Json]] = {
    "max_completion_tokens": _renamed,
    "minimal_effort": lambda body: (
        body | {"reasoning_effort": "minimal"} if body.get("reasoning_effort") == "none" else body
    ),
    "enable_thinking": lambda body: {"enable_thinking": False} | body,
    # A thinking model wants the field on every earlier answer, though history keeps no reasoning.
    "reasoning_content": lambda body: _answers(body, lambda one: {"reasoning_content": " "} | one),
    "null_content": lambda body: _answers(body, lambda m: m | {"content": m["content"] or None}),
    "no_system": _no_system,
    "streamed": _streamed,
    "unstreamed": lambda body: _without("stream_options")(body) | {"stream": False},
}
