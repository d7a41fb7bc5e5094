import json
import socket
import threading

import pytest

from fatfish.core import download
from fatfish.core.settings import Settings
from fatfish.models import metered
from tests.support.model import calls
from tests.support.net import Service
from tests.support.outside import FakeOutside

LINK, GUEST = "https://blog.example/post?id=7", 30003
SEARCH, READ = calls("fish_search", query="杭州 明天 天气"), calls("fish_read", url=LINK)


@pytest.fixture
def outside(world):
    with FakeOutside() as fake:
        fake.pages[LINK] = "鲸鱼用肺呼吸。更多见 https://blog.example/more"
        world.configure(web={"baseUrl": fake.url, "apiKey": "sk-web"})
        yield fake


def results(model):
    return [step["content"] for step in model.chats[-1]["messages"] if step["role"] == "tool"]


def offered(model):
    assert len(json.dumps(model.chats[-1]["tools"], ensure_ascii=False)) <= 2500
    return {tool["function"]["name"] for tool in model.chats[-1]["tools"]}


@pytest.mark.parametrize("provider", ["deepseek", "bocha", "tavily", "searxng"])
def test_she_searches_and_why_this_shows_the_source(world, model, outside, provider):
    world.configure(web={"provider": provider})
    model.answers += [SEARCH, "天气网说明天小雨"]

    assert world.chat("明天下雨吗") == "天气网说明天小雨"
    assert "明天小雨，8 到 12 度" in results(model)[0]
    assert outside.asked[0][2] == "Bearer sk-web"
    turn = world.get("/chat")["items"][-1]["turn"]
    source = {"url": "https://weather.example/hangzhou", "title": "杭州天气预报", "read": False}
    assert world.get(f"/turns/{turn}")["notes"]["web"] == [source]


def test_it_is_on_by_itself_with_deepseek_and_the_key_goes_nowhere_else(world, model):
    def lent(**web):
        world.configure(web=web)
        return metered.service(world.app, world.app.settings.web).key

    assert metered.is_set_up(Settings(), Settings().web)
    world.chat(f"看看 {LINK}")
    assert not offered(model) & {"fish_search", "fish_read"}
    assert lent() == lent(baseUrl="http://127.0.0.1:9") == ""
    assert lent(baseUrl=f"{model.url}/v1") == "sk-key-for-tests"


def test_she_reads_a_link(world, model, outside):
    model.answers += [READ, "说的是鲸鱼"]

    assert world.qq(f"看看{LINK}这篇讲啥") == ["说的是鲸鱼"]
    assert "fish_read" in offered(model)
    assert "鲸鱼用肺呼吸" in results(model)[0]


def test_a_result_can_be_opened_later_but_not_from_another_chat(world, model, outside):
    outside.results = [("鲸鱼", LINK, "摘要")]
    model.answers += [SEARCH, "搜到了", READ, "好", READ, "好"]
    world.qq("搜一下鲸鱼")

    world.qq("打开第一个")
    assert "鲸鱼用肺呼吸" in results(model)[0]
    world.qq("打开第一个", user=GUEST)
    assert "只能打开" in results(model)[0]


def test_the_slow_services_of_one_message_share_one_wait(world, model, outside, monkeypatch):
    monkeypatch.setattr(metered, "SECONDS", 0.2)
    monkeypatch.setattr(metered, "MOST_LOST_SECONDS", 0.39)
    world.configure(voice={"provider": "openai", "baseUrl": outside.url})
    outside.failure = "silence"
    model.answers += [SEARCH, calls("fish_speak", text="没查成"), SEARCH, READ, ""]

    assert world.qq(f"用语音报下天气 {LINK}") == ["没查成"]
    assert len(outside.asked) <= 2
    assert all("等太久了" in text for text in results(model))


def test_a_slow_search_leaves_time_for_her_voice(world, model, bridge, outside, monkeypatch):
    monkeypatch.setattr(metered, "SECONDS", 0.5)
    outside.failure = "silence"
    model.answers += [SEARCH, calls("fish_speak", text="没查成"), ""]
    with FakeOutside() as speech:
        world.configure(voice={"baseUrl": speech.url})
        world.qq("用语音报下天气")

    assert [one["message"][0]["type"] for one in bridge.sent] == ["record"]


def test_a_name_that_is_slow_to_look_up_is_not_waited_for(world, model, monkeypatch):
    monkeypatch.setattr(metered, "SECONDS", 0.2)
    world.configure(web={"provider": "searxng"})
    over, resolve = threading.Event(), socket.getaddrinfo

    def stuck(host, *rest, **options):
        if host != "blog.example":
            return resolve(host, *rest, **options)
        over.wait()
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", stuck)
    model.answers += [READ, "没打开"]
    world.qq(f"看看 {LINK}")
    over.set()

    assert "等太久了" in results(model)[0]


@pytest.mark.parametrize(
    ("provider", "call", "failure", "cause"),
    [
        ("deepseek", SEARCH, {"results": ["长" * 2000]}, "太大"),
        ("deepseek", SEARCH, "cut", "断了"),
        ("deepseek", READ, 404, "网页打不开"),
        ("bocha", SEARCH, 403, "余额"),
        ("bocha", SEARCH, {"code": "401", "message": "Invalid API KEY"}, "密钥"),
        ("tavily", SEARCH, 432, "额度"),
        ("searxng", SEARCH, 403, "search.formats"),
        ("searxng", SEARCH, {"results": [], "unresponsive_engines": [["a", "x"]]}, "没有回应"),
    ],
)
def test_a_failure_is_named_and_takes_none_of_a_guests_share(
    world, model, outside, monkeypatch, provider, call, failure, cause
):
    monkeypatch.setattr(metered, "LARGEST", 5000 if cause == "太大" else metered.LARGEST)
    world.configure(web={"provider": provider, "guestShare": 1})
    model.answers += [call, "没查成", SEARCH, "好"]
    outside.failure = failure
    world.qq(f"看看 {LINK}", user=GUEST)
    assert cause in results(model)[0]

    outside.failure = None
    world.qq("天气", user=GUEST)
    assert "明天小雨" in results(model)[0]


@pytest.mark.parametrize("failure", [402, 503, "cut", "silence"])
def test_a_failing_service_costs_only_the_search(world, model, outside, failure, monkeypatch):
    monkeypatch.setattr(metered, "SECONDS", 0.2)
    outside.failure = failure
    remind = calls("fish_remind", text="带伞", when="明天八点")
    model.answers += [SEARCH, SEARCH, remind, "没查成，明天八点提醒你带伞"]

    world.qq("查下天气，明早叫我带伞")

    assert all("没查成" in text and "Balance" not in text for text in results(model)[:2])
    assert [task["text"] for task in world.get("/tasks")["items"]] == ["带伞"]
    assert "search" not in str(world.get("/usage"))


def test_searches_are_in_the_spend_and_under_the_cap(world, model, outside):
    model.answers += [SEARCH, "好", SEARCH, "好"]
    world.qq("天气")
    spend = world.get("/usage")
    (row,) = [one for one in spend["items"][0]["purposes"] if one["purpose"] == "search"]
    assert (row["requests"], row["cost"]) == (1, 0.005)
    assert spend["budget"]["owner"] > 2500

    world.configure(limits={"dailyTokens": 2500})
    world.qq("天气")
    assert "上限" in results(model)[0]


def test_a_guest_has_one_share_a_day_wherever_they_ask(world, model, outside):
    world.configure(web={"guestShare": 1})
    model.answers += [SEARCH, "好"] * 3
    world.qq("天气", user=GUEST)
    world.qq("天气", user=GUEST, group=50005)
    assert "次数用完" in results(model)[0]

    world.jump(days=1)
    world.qq("天气", user=GUEST)
    assert len(outside.asked) == 2


class Site(Service):
    page = b"", "text/html"

    def serve(self, exchange):
        exchange.answer(self.page[0], content_type=self.page[1])


ARTICLE = "<html><title>鲸</title><nav>首页</nav><article>{}</article></html>"
PARAGRAPH = "<p>鲸鱼是哺乳动物，用肺呼吸，每隔一段时间就要浮上水面换气。</p>"


@pytest.mark.parametrize(
    ("page", "told"),
    [
        ((ARTICLE.format(PARAGRAPH * 9).encode(), "text/html"), "用肺呼吸"),
        ((ARTICLE.format(PARAGRAPH * 9).encode("gbk"), "text/html"), "用肺呼吸"),
        (
            (ARTICLE.format(f"{PARAGRAPH}<!--{'x' * 9_000_000}-->").encode(), "text/html"),
            "用肺呼吸",
        ),
        ((b"", "text/html"), "读不到文字"),
        ((b"%PDF-1.7", "application/pdf"), "不是网页"),
    ],
    ids=["utf-8", "gbk", "huge", "empty", "file"],
)
def test_without_deepseeks_reader_she_fetches_the_page(world, model, monkeypatch, page, told):
    world.configure(web={"provider": "searxng"})
    with Site() as site:
        site.page = page
        model.answers += [calls("fish_read", url=f"{site.url}/a"), "好"] * 2
        world.qq(f"看看 {site.url}/a")
        assert "打不开" in results(model)[0]  # it is not a public address

        monkeypatch.setattr(download, "is_public", lambda address: address == site.host)
        world.qq("再试试")
        assert told in results(model)[0]
