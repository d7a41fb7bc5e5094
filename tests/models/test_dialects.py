"""Services that each have a habit of their own, through chat, a tool round, learning and a picture.

Each row imitates what its source describes. None was run against the service itself.
"""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass, field

import pytest
from PIL import Image

from tests.support.model import PROBES, FakeModel, calls, new_words

SIGNED = {"google": {"thought_signature": "c2ln"}}
DETAILS = [{"type": "reasoning.text", "text": "想想", "signature": "c2ln", "index": 0}]


@dataclass
class Habit:
    source: str
    refuses: Callable = lambda request: None
    """Gives the complaint, if the service has one."""
    status: int = 400
    model: str = "chat"
    step: dict = field(default_factory=dict)
    """Added to a message that calls a tool."""
    call: dict = field(default_factory=dict)
    edit: Callable = lambda request, choice: None
    streams: bool = False
    label: str = ""
    path: str = "/chat/completions"
    lacks: tuple = ()


def sent(name, complaint):
    return lambda request: name in request and complaint


def steps(request):
    return [message for message in request["messages"] if message.get("tool_calls")]


def in_step(is_wrong, complaint):
    return lambda request: any(map(is_wrong, steps(request))) and complaint


def gpt_5(request):
    if request.get("reasoning_effort") == "none":
        return "Unsupported value: 'reasoning_effort' does not support 'none' with this model."
    return "max_tokens" in request and (
        "Unsupported parameter: 'max_tokens' is not supported with this model. "
        "Use 'max_completion_tokens' instead."
    )


def ends_with(reason):
    return lambda request, choice: choice.update(finish_reason=reason)


def in_parts(request, choice):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "想想"}]}
    choice["message"]["content"] = [thought, {"type": "text", "text": choice["message"]["content"]}]


def thinks_unless_told(request, choice):
    if request.get("thinking") != {"type": "disabled"} and request.get("max_tokens", 999) < 999:
        choice.update(message={"content": "", "reasoning_content": "想想"}, finish_reason="length")


HABITS = {
    "GPT-5": Habit("OpenAI API reference: max_tokens, reasoning_effort", gpt_5, model="gpt-5"),
    "LM Studio": Habit(
        "mem0ai/mem0#2502",
        sent("response_format", "'response_format.type' must be 'json_schema'"),
    ),
    "Ark": Habit(
        "models.dev#5772",
        sent("response_format", "`json_object` is not supported by this model"),
        model="doubao-seed",
    ),
    "SiliconFlow": Habit(
        "its error code 20015",
        sent(
            "enable_thinking",
            "Value error, current model does not support parameter `enable_thinking`.",
        ),
        model="qwen2.5",
    ),
    "DashScope, unstreamed": Habit(
        "tencentmusic/supersonic#2355",
        lambda r: (
            not r["stream"]
            and r.get("enable_thinking", True)
            and "parameter.enable_thinking must be set to false for non-streaming calls"
        ),
    ),
    "ModelScope, streams only": Habit(
        "musistudio/claude-code-router#948",
        lambda r: not r["stream"] and "enable thinking can not be support when `stream=False`.",
    ),
    "Gemini": Habit(
        "openclaw/openclaw#77925",
        in_step(
            lambda step: step["tool_calls"][0].get("extra_content") != SIGNED,
            "Function call is missing a thought_signature in functionCall parts.",
        ),
        call={"extra_content": SIGNED},
        edit=ends_with("stop"),
    ),
    "OpenRouter": Habit(
        "openrouter.ai/docs/guides/best-practices/reasoning-tokens",
        in_step(lambda step: step.get("reasoning_details") != DETAILS, "Provider returned error"),
        step={"reasoning_details": DETAILS},
    ),
    "OpenRouter, no tools": Habit(
        "its 404 for a model without tools",
        sent("tools", "No endpoints found that support tool use."),
        status=404,
        lacks=("tools",),
    ),
    "Groq": Habit(
        "janhq/jan#8136",
        lambda r: "reasoning_content" in str(r) and "property 'reasoning_content' is unsupported",
        step={"reasoning_content": "想想"},
    ),
    "Kimi behind a relay": Habit(
        "QuantumNous/new-api#3121",
        in_step(
            lambda step: not step.get("reasoning_content"),
            "thinking is enabled but reasoning_content is missing in assistant tool call message",
        ),
    ),
    "Zhipu": Habit("LiteLLM, llms/zai/chat", model="glm-5", edit=thinks_unless_told),
    "Ollama": Habit(
        "ollama/ollama, server/routes.go",
        sent("tools", "registry.ollama.ai/library/tiny does not support tools"),
        lacks=("tools",),
    ),
    "llama.cpp": Habit(
        "ggml-org/llama.cpp, tools/server",
        sent("tools", "tools param requires --jinja flag"),
        status=500,
        lacks=("tools",),
    ),
    "Mistral": Habit("docs.mistral.ai, reasoning: content as chunks", edit=in_parts),
    # Kinds of habit, which no one source describes.
    "names no field": Habit("", lambda r: {"max_tokens", "stream_options"} & {*r} and "参数有误"),
    "names no switch": Habit("", sent("thinking", "参数有误"), model="kimi-k2"),
    "no system message": Habit("", lambda r: r["messages"][0]["role"] == "system" and "Bad role"),
    "no empty content": Habit("", in_step(lambda step: step["content"] == "", "Empty text block")),
    "thinks whatever it is told": Habit("", edit=thinks_unless_told),
    "no finish reason": Habit("", edit=ends_with(None)),
    "its own finish reason": Habit("", edit=ends_with("eos")),
    "streams unasked, as JSON": Habit("", streams=True, label="application/json"),
    "a web page without /v1": Habit("", path="/v1/chat/completions"),
}


class Speaker(FakeModel):
    def __init__(self, habit):
        super().__init__()
        self.habit, self.refusals, self.extracted = habit, 0, []

    def serve(self, exchange):
        habit, request = self.habit, exchange.json()
        if exchange.path != habit.path:
            return exchange.answer(b"<!doctype html><title>New API</title>", 200, "text/html")
        if complaint := habit.refuses(request):
            self.refusals += 1
            return exchange.answer({"error": {"message": complaint}}, habit.status)
        message = self._says(request)
        message = {"content": message} if isinstance(message, str) else {"content": None} | message
        for call in message.get("tool_calls", ()):
            message |= habit.step | {"tool_calls": [call | habit.call]}
        choice = {"message": message, "finish_reason": "stop"}
        habit.edit(request, choice)
        if not (request["stream"] or habit.streams):
            return exchange.answer({"choices": [choice]}, content_type=habit.label or "text/plain")
        chunks = [{"choices": [{"delta": one}]} for one in _pieces(choice["message"])]
        lines = [*map(json.dumps, chunks), "[DONE]"]
        stream = "".join(f"data: {line}\r\n\r\n" for line in lines).encode()
        return exchange.answer(stream, content_type=habit.label or "text/event-stream")

    def _says(self, request):
        first, words = str(request["messages"][0]["content"]), new_words(request)
        if words in PROBES:
            return self._answer(request)
        if "image_url" in json.dumps(request):
            return "一碗面" if len(request["messages"]) == 1 else "看着真香"
        if "json" in first:
            self.extracted.append(words)
            return "{}"
        if request["messages"][-1]["role"] == "tool":
            return "给你"
        return (
            calls("fish_sticker", mood="抱抱") if "tools" in request and "抱" in words else "在呢"
        )


def _pieces(message):
    """Every text in two halves, as a stream would bring it."""
    for name, value in message.items():
        if name == "tool_calls":
            [call] = value
            arguments = call["function"]["arguments"]
            start = call | {"index": 0, "function": call["function"] | {"arguments": arguments[:3]}}
            yield {name: [start]}
            yield {name: [{"index": 0, "function": {"arguments": arguments[3:]}}]}
        elif name == "reasoning_details":
            yield {name: [value[0] | {"text": "想", "signature": None}]}
            yield {name: [value[0] | {"text": "想"}]}
        else:
            yield from ({name: half} for half in ((value or "")[:1], (value or "")[1:]))


@pytest.mark.parametrize("habit", HABITS.values(), ids=HABITS)
def test_she_chats_uses_tools_learns_and_sees(world, bridge, habit):
    def asks(text):
        world.qq(text)
        world.wait(seconds=12)
        return bridge.texts()[-1]

    Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "JPEG")
    hugged = "在呢" if habit.lacks else "给你"
    with Speaker(habit) as service:
        world.configure(
            llm={"baseUrl": service.url, "apiKey": "", "model": habit.model, "backgroundModel": ""}
        )
        assert asks("我对青霉素过敏") == "在呢"
        assert (asks("抱抱"), world.chat("再抱抱") in (hugged, "")) == (hugged, True)
        assert world.get("/chat")["items"][-1]["text"] == hugged
        world.emit(bridge.event([bridge.picture(picture.getvalue())]))
        world.post("/jobs/extract")
        world.work()

        assert bridge.texts()[-1] == "看着真香" and "一碗面" in str(world.get("/chat"))
        assert any("青霉素" in material for material in service.extracted)
        assert world.get("/state")["setAside"] == 0
        refusals = service.refusals
        assert (asks("还要抱抱"), service.refusals) == (hugged, refusals)

        verdict = world.post("/console/test-model")
        assert (verdict["cause"], *(one["check"] for one in verdict["lacks"])) == ("", *habit.lacks)


def test_a_web_page_at_the_address_is_called_that(world):
    with Speaker(Habit("", path="/elsewhere")) as site:
        verdict = world.post("/console/test-model", llm={"baseUrl": site.url, "apiKey": ""})

    assert verdict["cause"] == "not_api"


def test_the_test_says_what_will_not_work(world, model):
    model.script = lambda request: "你好呀"

    lacks = world.post("/console/test-model")["lacks"]

    assert [(one["check"], one["code"]) for one in lacks] == [
        ("tools", "unused"),
        ("json", "refused"),
        ("pictures", "unseen"),
    ]
