import time
from dataclasses import replace

import pytest

from fatfish.core import http
from fatfish.core.scope import OWNER, Scope
from fatfish.core.settings.llm import Llm
from fatfish.models import budget, chat, openai
from fatfish.models.openai import Away, Rejected, Service
from tests.support import net
from tests.support.model import calls, new_words

ASK = {"messages": [{"role": "user", "content": "在吗"}]}


def service(model, **options):
    return Service(model.url, "chat", "key", **options)


class Dripping(net.Service):
    """DeepSeek sends blank lines for as long as a call waits."""

    def serve(self, exchange):
        exchange.send_response(200)
        exchange.end_headers()
        while True:
            exchange.wfile.write(b"\n")
            time.sleep(0.02)


def test_blank_lines_do_not_extend_the_deadline():
    with Dripping() as server, pytest.raises(Away):
        openai.request(service(server), ASK, seconds=0.2)


@pytest.mark.parametrize(
    ("status", "complaint", "outcome"),
    [
        (400, "Content Exists Risk", Rejected),
        (400, "This model's maximum context length is 65536 tokens", Rejected),
        (400, "Model Not Exist", "no_model"),
        (404, 'model "x" not found, try pulling it first', "no_model"),
        (400, "Invalid content type. image_url is only supported by certain models.", Rejected),
        (400, "Function calling is not supported for this model", Rejected),
        (404, "No endpoints found that support image input", Rejected),
        (500, "failed to process inputs: image: unknown format", Rejected),
        (403, "Your input was flagged by moderation", Rejected),
        (422, "cannot parse the input: 我的余额还有多少", Rejected),
        (200, "Content Exists Risk", Rejected),
        (200, "Insufficient Balance", "no_balance"),
        (200, "upstream trouble", "down"),
        (400, "The supported API model names are deepseek-flash, but you passed x", "no_model"),
        (400, "API key not valid. Please pass a valid API key.", "bad_key"),
        (401, "Authentication Fails", "bad_key"),
        (402, "Insufficient Balance", "no_balance"),
        (429, "slow down", "busy"),
        (503, "overloaded", "down"),
    ],
)
def test_failures_are_sorted_and_never_quoted(model, status, complaint, outcome):
    model.failure, model.complaint = status, complaint
    with pytest.raises((Away, Rejected)) as caught:
        openai.request(service(model), ASK, seconds=5)

    assert getattr(caught.value, "cause", Rejected) == outcome
    assert complaint not in str(caught.value)


def test_an_error_in_the_middle_of_a_stream_is_sorted_too():
    class Breaking(net.Service):
        def serve(self, exchange):
            stream = b'data: {"choices": []}\n\ndata: {"error": {"code": "content_filter"}}\n\n'
            exchange.answer(stream, content_type="text/event-stream")

    with Breaking() as server, pytest.raises(Rejected):
        openai.request(service(server), ASK, 5, print)


def test_the_key_is_not_passed_on_even_in_an_answer(model):
    model.script = lambda request: f"bad token: {request['authorization']}"

    answer = openai.request(replace(service(model), key="sk-" + "7" * 32), ASK, 5)
    assert answer.text == "bad token: Bearer [secret]"


def test_a_message_that_breaks_the_model_for_a_minute_is_set_aside(world, model):
    model.script = lambda request: 500 if "坏" in new_words(request) else None
    world.qq("坏", user=30001)
    world.wait(seconds=4)
    assert world.get("/state")["setAside"] == 0

    for _ in range(2):
        world.jump(seconds=30)
        world.work()
    assert world.qq("在吗", user=30001) == ["收到：在吗"]
    assert world.get("/state")["setAside"] == 1


def test_a_streamed_answer_equals_a_whole_one(model):
    model.script = lambda request: {"content": "稍等哦", **calls("look", at="天气")}
    pieces = []

    whole = openai.request(service(model), ASK, 5)

    assert openai.request(service(model), ASK, 5, pieces.append) == whole
    assert (pieces, whole.tool_calls[0].arguments) == (list("稍等哦"), '{"at": "天气"}')


def test_a_model_without_tools_is_asked_without_them(model):
    model.complaint = "registry.ollama.ai/library/tiny does not support tools"
    model.script = lambda request: 400 if "tools" in request else None

    assert openai.request(service(model), ASK | {"tools": []}, 5).text == "收到：在吗"


def test_thinking_is_off_for_deepseek_and_old_history_suits_it_when_on(model):
    history = {"messages": [{"role": "assistant", "content": "早"}, *ASK["messages"]], "tools": []}
    deepseek = replace(service(model), model="deepseek-flash")
    openai.request(deepseek, history, 5)
    openai.request(replace(deepseek, thinking=True, extra_body={"top_p": 0.5}), history, 5)

    off, on = model.requests
    assert (off["thinking"], on["thinking"]) == ({"type": "disabled"}, {"type": "enabled"})
    assert (on["messages"][0]["reasoning_content"], on["top_p"]) == ("", 0.5)


def test_a_key_goes_only_to_the_service_that_it_is_for(app):
    env = replace(app.env, deepseek_key="from-env")

    def keys(**llm):
        return [one.key for one in chat.services(Llm.model_validate(llm), env)]

    elsewhere = "https://api.deepseek.com.example.org"
    assert keys(fallbacks=["same", {"model": "m", "baseUrl": elsewhere}]) == ["from-env"] * 2 + [""]
    assert keys(baseUrl=elsewhere) == [""]


@pytest.mark.parametrize(
    ("owner", "others", "allowed"),
    [
        (0, 0, {"chat", "extract", "digest", "guest chat", "guest extract"}),
        (0, 50, {"chat", "extract", "digest"}),
        (80, 0, {"chat", "extract", "guest chat"}),
        (100, 0, {"chat"}),
    ],
)
def test_the_cap_stops_background_work_first_and_never_the_owners_chat(owner, others, allowed):
    guest = Scope("person:qq:1")
    asks = {name: (OWNER, name) for name in ("chat", "extract", "digest")}
    asks |= {f"guest {name}": (guest, name) for name in ("chat", "extract")}

    assert {
        name for name, ask in asks.items() if budget.allows(100, owner, others, *ask)
    } == allowed


def test_a_request_that_is_no_longer_wanted_is_dropped_and_counted(world, app, model):
    model.running.clear()
    words = [{"role": "user", "content": "鱼" * 1000}]

    with pytest.raises(http.Abandoned):
        chat.complete(app, OWNER, "chat", words, still_wanted=lambda: not model.requests)

    assert 600 <= budget.current(app).spent < 620
