"""A scripted OpenAI-compatible model."""

import json
import threading
from collections import deque

from fatfish.conversation import self_talk
from fatfish.models import dialect, trial
from tests.support.net import Service


def calls(name, /, **arguments):
    """An answer that calls one tool."""
    function = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
    return {"tool_calls": [{"id": f"call_{name}", "type": "function", "function": function}]}


PROBES = {
    dialect.ASK_FOR_WORD: "ok",
    dialect.ASK_FOR_JSON: '{"ok": true}',
    trial.ASK_FOR_TOOL: calls("clock"),
    trial.ASK_FOR_COLOUR: "Red.",
}


def new_words(request):
    """What the person said in this request, without the context block."""
    content = next(m for m in reversed(request["messages"]) if m["role"] == "user")["content"]
    text = content if isinstance(content, str) else content[0]["text"]
    return text.rpartition("</context>")[2].strip()


class FakeModel(Service):
    """By default `chat` repeats the new words and `background` says `{}`.

    An answer is a text, a message (which may hold a `finish_reason`), or an HTTP status. It comes
    from `script(request)` if that returns one, else from the queue for that model. Probes take
    nothing from the queues, and are listed apart. Nor does the check of an opener.
    """

    def __init__(self):
        self.requests = []
        self.answers = deque()
        self.background_answers = deque()
        self.script = lambda request: None
        self.failure, self.opener_verdict = None, "{}"
        self.complaint = "upstream trouble with key sk-echoed-secret"
        self.running = threading.Event()
        """Clear it to hold every request."""
        self.running.set()

    @property
    def chats(self):
        return self._real("chat")

    @property
    def background(self):
        return self._real("background")

    @property
    def probes(self):
        return [request for request in self.requests if new_words(request) in PROBES]

    @property
    def last_prompt(self):
        return "\n".join(str(message["content"]) for message in self.chats[-1]["messages"])

    def saw(self, text):
        return text in json.dumps(self.requests, ensure_ascii=False)

    def serve(self, exchange):
        request = exchange.json() | {"authorization": exchange.headers.get("Authorization")}
        self.requests.append(request)
        self.running.wait()
        answer = self.failure or self._answer(request)
        if isinstance(answer, int):
            return exchange.answer({"error": {"message": self.complaint}}, answer)
        message = {"content": answer} if isinstance(answer, str) else dict(answer)
        reason = message.pop("finish_reason", "tool_calls" if "tool_calls" in message else "stop")
        usage = {"prompt_tokens": 100, "prompt_cache_hit_tokens": 60, "completion_tokens": 10}
        head = {"id": "chatcmpl-1", "created": 1, "model": request["model"]}
        end = {"index": 0, "finish_reason": reason}
        if not request.get("stream"):
            whole = {"choices": [end | {"message": {"role": "assistant", **message}}]}
            return exchange.answer(head | whole | {"object": "chat.completion", "usage": usage})
        deltas = [{"content": letter} for letter in message.pop("content", None) or ""]
        if some := message.get("tool_calls"):
            message["tool_calls"] = [call | {"index": at} for at, call in enumerate(some)]
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in [*deltas, message]]
        chunks.append({"choices": [end | {"delta": {}}], "usage": usage})
        head["object"] = "chat.completion.chunk"
        lines = [*(json.dumps(head | chunk, ensure_ascii=False) for chunk in chunks), "[DONE]"]
        stream = "".join(f"data: {line}\n\n" for line in lines).encode()
        return exchange.answer(stream, content_type="text/event-stream")

    def _real(self, model):
        asked = (request for request in self.requests if request["model"] == model)
        return [request for request in asked if new_words(request) not in PROBES]

    def _answer(self, request):
        if (answer := self.script(request)) is not None:
            return answer
        if answer := PROBES.get(new_words(request)):
            can_call = "tools" in request and request["messages"][-1]["role"] != "tool"
            return answer if can_call or isinstance(answer, str) else "12:00"
        if request["messages"][0]["content"] == self_talk.QUESTION:
            return self.opener_verdict
        if request["model"] == "background":
            return self.background_answers.popleft() if self.background_answers else "{}"
        return self.answers.popleft() if self.answers else f"收到：{new_words(request)}"
