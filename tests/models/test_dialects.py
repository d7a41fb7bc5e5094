"""Services that each have a habit of their own, through chat, a tool round, learning and a picture.

Each row imitates what its source on GitHub describes. None was run against the service itself.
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
    """Gives the complaint, if the service has one: its message, or its whole body."""
    status: int = 400
    model: str = "chat"
    step: dict = field(default_factory=dict)
    """Added to a message that calls a tool."""
    call: dict = field(default_factory=dict)
    edit: Callable = lambda request, choice: None
    streams: bool = False
    thinking: bool = False
    extra_body: dict = field(default_factory=dict)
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
        return (
            "Unsupported value: 'reasoning_effort' does not support 'none' with this model. "
            "Supported values are: 'minimal', 'low', 'medium', and 'high'."
        )
    return "max_tokens" in request and (
        "Unsupported parameter: 'max_tokens' is not supported with this model. "
        "Use 'max_completion_tokens' instead."
    )


def from_google(message):
    return [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}]


def ends_with(reason):
    return lambda request, choice: choice.update(finish_reason=reason)


def in_parts(request, choice):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "想想"}]}
    choice["message"]["content"] = [thought, {"type": "text", "text": choice["message"]["content"]}]


def thinks(unless=None):
    def edit(request, choice):
        is_off = unless and request.get("thinking") == unless
        if not is_off and request.get("max_tokens", 999) < 999:
            message = {"content": "", "reasoning_content": "想想"}
            choice.update(message=message, finish_reason="length")

    return edit


HABITS = {
    "GPT-5": Habit(
        "griptape-ai/ComfyUI-Griptape#312, Kilo-Org/cloud#3807", gpt_5, model="gpt-5-mini"
    ),
    "GPT-5.4, thinking": Habit(
        "pipecat-ai/pipecat#4043",
        lambda r: (
            "tools" in r
            and r.get("reasoning_effort", "none") != "none"
            and "Function tools with reasoning_effort are not supported for gpt-5.4"
        ),
        model="gpt-5.4",
        thinking=True,
    ),
    "LM Studio": Habit(
        "LoadShine/tada#16",
        sent(
            "response_format", {"error": "'response_format.type' must be 'json_schema' or 'text'"}
        ),
    ),
    "Ark": Habit(
        "anomalyco/models.dev#5772",
        sent(
            "response_format",
            "The parameter `response_format.type` specified in the request are not valid: "
            "`json_object` is not supported by this model",
        ),
        model="doubao-seed-2-0-code-preview-260215",
    ),
    "SiliconFlow": Habit(
        "CherryHQ/cherry-studio#6642",
        sent(
            "enable_thinking",
            {
                "code": 20015,
                "message": "Value error, current model does not support parameter "
                "`enable_thinking`.",
                "data": None,
            },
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
        "openclaw/openclaw#77925, openclaw/openclaw#58235",
        in_step(
            lambda step: step["tool_calls"][0].get("extra_content") != SIGNED,
            from_google("function call `exec` is missing a `thought_signature`."),
        ),
        call={"extra_content": SIGNED},
    ),
    "Gemini 3, which names no field": Habit(
        "HKUDS/DeepTutor#734",
        lambda r: (
            r.get("reasoning_effort") == "none"
            and from_google("Request contains an invalid argument.")
        ),
        extra_body={"reasoning_effort": "none"},
    ),
    "Gemini through one-api, with no finish reason": Habit(
        "songquanpeng/one-api, relay/adaptor/gemini/main.go", edit=ends_with(None)
    ),
    "Gemma, no system message": Habit(
        "CherryHQ/cherry-studio#3242",
        lambda r: (
            r["messages"][0]["role"] == "system"
            and from_google("Developer instruction is not enabled for models/gemma-3-27b-it")
        ),
    ),
    "OpenRouter": Habit(
        "karthink/gptel#1190",
        in_step(lambda step: step.get("reasoning_details") != DETAILS, "Provider returned error"),
        step={"reasoning_details": DETAILS},
    ),
    "OpenRouter, no tools": Habit(
        "evalstate/fast-agent#122",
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
    "Claude behind a relay": Habit(
        "NousResearch/hermes-agent#31583",
        in_step(lambda s: s["content"] == "", "messages: text content blocks must be non-empty"),
    ),
    "Zhipu, which thinks by default": Habit(
        "No-Compromise-AI/glm-mcp#60", model="glm-4.6", edit=thinks(unless={"type": "disabled"})
    ),
    "GLM-5.3, which thinks whatever it is told": Habit(
        "No-Compromise-AI/glm-mcp#60, antirez/ds4#898", model="glm-5.3-flash", edit=thinks()
    ),
    "Ollama": Habit(
        "ollama/ollama#13578",
        sent("tools", "registry.ollama.ai/library/smollm2:360m does not support tools"),
        lacks=("tools",),
    ),
    "llama.cpp": Habit(
        "defilantech/LLMKube#126",
        sent("tools", "tools param requires --jinja flag"),
        status=500,
        lacks=("tools",),
    ),
    "Mistral": Habit("microsoft/agent-framework#6978", edit=in_parts),
    "Together": Habit("openai/openai-dotnet#267", edit=ends_with("eos")),
    "Unsloth, which streams unasked": Habit("unslothai/unsloth#6570", streams=True),
    "one-api, a web page without /v1": Habit(
        "songquanpeng/one-api, router/web.go", path="/v1/chat/completions"
    ),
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
            body = {"error": {"message": complaint}} if isinstance(complaint, str) else complaint
            return exchange.answer(body, habit.status)
        message = self._says(request)
        message = {"content": message} if isinstance(message, str) else {"content": None} | message
        for call in message.get("tool_calls", ()):
            message |= habit.step | {"tool_calls": [call | habit.call]}
        choice = {"message": message, "finish_reason": "stop"}
        habit.edit(request, choice)
        # Every answer has the wrong label, which must not matter.
        if not (request["stream"] or habit.streams):
            return exchange.answer({"choices": [choice]}, content_type="text/plain")
        chunks = [{"choices": [{"delta": one}]} for one in _pieces(choice["message"])]
        lines = [*map(json.dumps, chunks), "[DONE]"]
        stream = "".join(f"data: {line}\r\n\r\n" for line in lines).encode()
        return exchange.answer(stream, content_type="application/json")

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
        llm = {"baseUrl": service.url, "apiKey": "", "model": habit.model, "backgroundModel": ""}
        world.configure(llm=llm | {"thinking": habit.thinking, "extraBody": habit.extra_body})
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
