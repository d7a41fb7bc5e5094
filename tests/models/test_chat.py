"""Whose fault a failure is, what it costs, and which key goes where."""

import json
import random
import time
from dataclasses import replace

import pytest

from fatfish.core import clock, http
from fatfish.core.app import App
from fatfish.core.scope import OWNER, Scope
from fatfish.core.settings.llm import Llm
from fatfish.models import budget, chat, services
from fatfish.models.asking import Asker, Away
from fatfish.models.openai import Rejected
from fatfish.models.services import Service
from tests.support.model import PROBES, FakeModel, calls, new_words
from tests.support.net import free_port

ASK = {"messages": [{"role": "user", "content": "在吗"}]}
FRIEND = 30001


def asker(model, seconds=5, spent=None, **service):
    used = replace(Service(model.url, "chat", "key"), **service)
    return Asker(used, seconds, lambda usage, _: None if spent is None else spent.append(usage))


@pytest.mark.parametrize(
    ("status", "complaint", "cause"),
    [
        (400, "Model Not Exist", "no_model"),
        (404, 'model "x" not found, try pulling it first', "no_model"),
        (400, "The supported API model names are deepseek-flash, but you passed x", "no_model"),
        (400, "API key not valid. Please pass a valid API key.", "bad_key"),
        (401, "Authentication Fails", "bad_key"),
        (401, "该令牌额度已用尽", "no_balance"),
        (402, "Pay up", "no_balance"),
        (403, "Sorry, your account balance is insufficient", "no_balance"),
        (403, "No", "forbidden"),
        (200, "Insufficient Balance", "no_balance"),
        (200, "upstream trouble", "down"),
        (400, "Content Exists Risk", "rejected"),
        (429, "slow down", "busy"),
        (503, "overloaded", "down"),
    ],
)
def test_a_service_that_fails_everyone_is_away_and_never_quoted(model, status, complaint, cause):
    model.failure, model.complaint = status, complaint
    with pytest.raises(Away) as caught:
        asker(model).ask(ASK)

    assert str(caught.value) == cause


@pytest.mark.parametrize("status", [200, 400, 401, 402, 403, 404, 429, 451, 500, 502])
@pytest.mark.parametrize("complaint", ["no", "cannot parse: 我的余额不足，invalid api key, tools"])
def test_one_refused_line_is_set_aside_whatever_the_status_or_words(
    world, model, status, complaint
):
    model.complaint = complaint
    model.script = lambda request: status if "坏" in str(request) else None
    world.qq("坏", user=FRIEND)
    for _ in range({502: 5, 402: 3, 429: 3}.get(status, 1)):
        world.jump(seconds=30)
        world.wait(seconds=2)

    assert world.qq("在吗", user=FRIEND) == ["收到：在吗"]
    assert "tools" in model.chats[-1]
    state = world.get("/state")
    assert (state["setAside"], state["troubles"]) == (1, [])


def test_a_connection_that_cannot_be_trusted_is_named(model):
    with pytest.raises(Away, match="untrusted"):
        asker(model, url=model.url.replace("http", "https")).ask(ASK)


@pytest.mark.parametrize("is_up", [True, False])
def test_a_proxy_that_lets_nothing_through_is_named(model, monkeypatch, is_up):
    model.failure = 407
    monkeypatch.setenv("http_proxy", model.url if is_up else f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "localhost")

    with pytest.raises(Away, match="proxy"):
        asker(model, url=f"http://model.example:{model.port}/{is_up}").ask(ASK)


def weight(request):
    return len(str(request["messages"]))


def pass_minutes(world, minutes):
    for _ in range(minutes * 3):
        world.jump(seconds=18)
        world.wait(seconds=2)


@pytest.mark.parametrize(
    ("status", "cause"), [(402, "no_balance"), (403, "forbidden"), (429, "busy")]
)
def test_a_line_waits_while_only_tiny_requests_are_affordable(world, model, bridge, status, cause):
    model.complaint = "no"
    model.script = lambda request: status if weight(request) > 500 else None
    world.qq("在吗", user=FRIEND)
    pass_minutes(world, 4)
    state = world.get("/state")
    assert state["setAside"] == 0 and cause in str(state["troubles"])

    model.script = lambda request: None
    world.wait(seconds=3)
    assert bridge.texts(FRIEND)[-1] == "收到：在吗"


def test_no_probe_takes_the_place_that_a_rate_limit_frees(world, model, bridge):
    def one_a_while(request):
        if (clock.now() - served[-1]).total_seconds() < 100:
            return 429
        served.append(clock.now())
        return None

    served, model.script = [clock.now()], one_a_while
    world.qq("在吗", user=FRIEND)
    pass_minutes(world, 2)

    assert bridge.texts(FRIEND) == ["收到：在吗"]


def test_a_limit_that_strikes_at_random_rejects_nothing(model):
    dice = random.Random(1)
    model.script = lambda request: 429 if dice.random() < 0.5 else None
    for _ in range(100):
        try:
            assert asker(model).ask(ASK).text == "收到：在吗"
        except Away as away:
            assert away.cause == "busy"


class Excusing(FakeModel):
    """Puts `excuse(request)`, if there is one, where the model's words belong."""

    excuse, usage = staticmethod(lambda request: None), None

    def serve(self, exchange):
        if not (text := self.excuse(request := exchange.json())):
            return super().serve(exchange)
        self.requests.append(request)
        message = {"content": text.replace("{id}", f"2027{len(self.requests)}x")}
        choices = [{"message": message, "finish_reason": "stop"}]
        return exchange.answer({"choices": choices, "usage": self.usage})


@pytest.fixture
def relay(world):
    with Excusing() as relay:
        world.configure(llm={"baseUrl": relay.url, "apiKey": ""})
        world.qq("早", user=FRIEND)
        yield relay


FREE, ESTIMATED = {"prompt_tokens": 0, "completion_tokens": 0}, {"prompt_tokens": 9}


@pytest.mark.parametrize(
    ("text", "usage", "cause"),
    [
        # pollinations/pollinations, text-balance-notice.ts, counts no tokens for its notice.
        ("Your balance is too low for this request.", FREE, "no_balance"),
        ("上游负载已饱和，请稍后再试 (request id: {id})", None, "down"),
        # QuantumNous/new-api, relay-openai.go, makes up a count for an answer that has none.
        ("[Error] upstream closed the connection, {id}", ESTIMATED, "down"),
    ],
)
def test_an_error_in_place_of_every_answer_is_an_outage(world, relay, bridge, text, usage, cause):
    relay.excuse, relay.usage = lambda request: text, usage
    world.qq("在吗", user=FRIEND)
    world.wait(seconds=14)
    assert cause in str(world.get("/state")["troubles"])

    relay.excuse = lambda request: None
    world.wait(seconds=3)
    assert bridge.texts(FRIEND) == ["收到：早", "收到：在吗"]


def test_an_error_in_place_of_one_answer_is_not_sent(world, relay, bridge):
    relay.excuse, relay.usage = lambda request: "坏" in str(request) and "内容不合规", FREE
    world.qq("坏", user=FRIEND)
    world.wait(seconds=14)

    assert "内容不合规" not in bridge.texts(FRIEND) and world.get("/state")["setAside"] == 1


def test_the_set_up_test_is_not_passed_by_an_error(world, relay):
    relay.excuse = lambda request: "账户余额不足"

    assert world.post("/console/test-model")["cause"] == "no_balance"


def test_she_may_speak_of_errors_herself(world, relay):
    assert world.qq("error 是余额不足的意思", user=FRIEND) == ["收到：error 是余额不足的意思"]


@pytest.mark.parametrize("usage", [None, FREE])
def test_a_service_that_stops_counting_is_probed_once(world, relay, usage):
    relay.excuse, relay.usage = lambda request: f"收到：{new_words(request)}", usage

    assert [world.qq(text, user=FRIEND) for text in "一二"] == [["收到：一"], ["收到：二"]]
    assert len(relay.probes) == 1


def test_what_one_process_learns_another_knows_days_later(world, app, model):
    def refusals_met_by_a_new_process():
        other = App(app.env, app.db, app.nudge)
        other.refresh()
        model.requests.clear()
        chat.complete(other, OWNER, "chat", ASK["messages"], max_tokens=9)
        return len(model.requests) - 1

    model.complaint = "Unsupported parameter: 'max_tokens'"
    model.script = lambda request: 400 if "max_tokens" in request else None
    assert refusals_met_by_a_new_process() == 1
    world.jump(days=3)
    assert refusals_met_by_a_new_process() == 0
    world.post("/console/test-model")
    assert refusals_met_by_a_new_process() == 1


def test_tools_that_were_refused_are_offered_again_within_the_hour(world, model):
    model.script = lambda request: 400 if "tools" in request else None
    world.qq("在吗")
    model.script = lambda request: None
    world.jump(minutes=61)
    world.qq("还在吗")

    assert "tools" in model.chats[-1]


def test_a_picture_that_breaks_the_model_is_no_outage(app, model):
    model.script = lambda request: 500 if "image_url" in str(request) else None
    parts = [{"type": "text", "text": "看"}, {"type": "image_url", "image_url": {"url": ""}}]

    with pytest.raises(Rejected):
        chat.complete(app, OWNER, "vision", [{"role": "user", "content": parts}])


def test_a_service_that_fails_every_other_request_sets_nothing_aside(world, model, bridge):
    model.script = lambda request: 500 if len(model.requests) % 2 else None
    for number in range(12):
        world.qq(f"第{number}句", user=FRIEND)
        world.wait(seconds=3)

    assert (len(bridge.texts(FRIEND)), world.get("/state")["setAside"]) == (12, 0)


def test_a_long_outage_is_probed_with_nobodys_words(world, model):
    model.failure = 403
    world.qq("在吗")
    world.wait(seconds=12)
    model.requests.clear()
    world.wait(seconds=20)

    assert model.chats == [] and 5 < len(model.probes) <= 11


class Streaming(FakeModel):
    """Answers a probe at once, and anything else with `events`, `gap` seconds apart."""

    gap, events = 0.0, ()

    def serve(self, exchange):
        if new_words(request := exchange.json()) in PROBES:
            return super().serve(exchange)
        self.requests.append(request)
        exchange.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        for event in self.events:
            time.sleep(self.gap)
            is_sent = request["stream"] and event
            exchange.wfile.write(f"data: {event}\n\n".encode() if is_sent else b"\n")
        return exchange.hang_up()


def delta(**fields):
    return json.dumps({"choices": [{"delta": fields}]})


def test_a_slow_answer_is_streamed_and_waited_for_while_it_makes_progress():
    spent = []
    with Streaming() as model:
        model.gap, model.events = 0.03, [*[delta(content="鱼")] * 40, "[DONE]"]
        answer = asker(model, 0.25, spent).ask(ASK)

    assert (answer.text, answer.whole) == ("鱼" * 40, True)
    assert [request["stream"] for request in model.chats] == [False, True]
    assert len(spent) == len(model.requests) and all(usage.weight for usage in spent)


def test_an_answer_that_never_comes_is_asked_for_twice_and_counted():
    spent = []
    with Streaming() as model, pytest.raises(Rejected, match="slow"):
        model.gap, model.events = 0.02, [None] * 500
        asker(model, 0.2, spent).ask(ASK)

    assert len(model.chats) == 2 and len(spent) == len(model.requests)


@pytest.mark.parametrize("end", [[], ['{"choices": [{"del']])
def test_a_stream_that_just_stops_is_not_a_whole_answer(end):
    with Streaming() as model:
        model.events = [delta(content="先吃半"), *end]
        answer = asker(model).ask(ASK, lambda piece: None)

    assert (answer.text, answer.whole) == ("先吃半", False)


def test_an_emoji_split_between_two_pieces_is_whole():
    with Streaming() as model:
        model.events = [delta(content="\ud83d"), delta(content="\ude00\ud83d"), "[DONE]"]
        assert asker(model).ask(ASK, lambda piece: None).text == "😀"


def test_a_streamed_answer_equals_a_whole_one(model):
    model.script = lambda request: {"content": "稍等哦", **calls("look", at="天气")}
    pieces = []

    assert asker(model).ask(ASK, pieces.append) == asker(model).ask(ASK)
    assert pieces == ["", *"稍等哦"]


def test_the_key_is_not_passed_on_even_in_an_answer(model):
    model.script = lambda request: f"bad token: {request['authorization']}"

    assert asker(model, key="sk-" + "7" * 32).ask(ASK).text == "bad token: Bearer [secret]"


def test_a_key_pasted_in_quotes_is_sent_without_them(world, model):
    world.configure(llm={"apiKey": ' "Bearer sk-quoted" '})
    world.qq("在吗")

    assert model.chats[0]["authorization"] == "Bearer sk-quoted"


@pytest.mark.parametrize("vendor", services.vendors().values(), ids=services.vendors())
def test_each_service_on_offer_has_its_thinking_turned_off(vendor):
    assert Service(vendor.url, "any", "").thinking_switch == vendor.off != {}


def test_old_history_suits_a_thinking_model_and_null_removes_a_field(model):
    history = {"messages": [{"role": "assistant", "content": "早"}, *ASK["messages"]], "tools": []}
    deepseek = Service(model.url, "deepseek-flash", "key")
    for changes in ({}, {"thinking": True}, {"extra_body": {"thinking": None, "top_p": 0.5}}):
        Asker(replace(deepseek, **changes), 5, print).ask(history)

    off, on, bare = model.requests
    assert (off["thinking"], on["thinking"]) == ({"type": "disabled"}, {"type": "enabled"})
    assert "reasoning_content" in on["messages"][0]
    assert "thinking" not in bare and bare["top_p"] == 0.5


def test_a_key_goes_only_to_the_service_that_it_is_for(app):
    env = replace(app.env, deepseek_key="from-env")

    def keys(**llm):
        return [one.key for one in services.for_purpose(Llm.model_validate(llm), env)]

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
