"""The reverse WebSocket: its relay alone, and then through real processes."""

import json

import pytest
import websocket

from api.ingress.qq_socket import MOST_SOCKETS
from fatfish.channels.onebot import relay
from fatfish.core.channel import Unknown, Unreachable
from tests.support.bridge import ROUTE_TOKEN
from tests.support.net import eventually


def test_a_call_that_was_never_taken_is_withdrawn_and_one_taken_is_unknown(app):
    with pytest.raises(Unreachable):
        relay.call(app, "gone", "send_private_msg", {}, seconds=5)
    assert app.db.keys("ff:qq:calls:*") == []

    with relay.Outlet(app, write=lambda frame: True), pytest.raises(Unknown):
        relay.call(app, relay.socket(app), "send_private_msg", {}, seconds=0)


def test_the_newest_socket_takes_the_calls_and_no_answer_is_stored(app):
    def reply(frame):
        relay.answer(app, json.loads(frame)["echo"], '"a secret"')
        return True

    with relay.Outlet(app, write=lambda frame: False), relay.Outlet(app, reply):
        before = app.db.keys()
        assert relay.call(app, relay.socket(app), "get_msg", {}, seconds=5) == "a secret"
        assert app.db.keys() == before


def test_a_chat_goes_on_through_a_lost_answer_a_gap_and_a_crash(running, bridge):
    url = f"ws://127.0.0.1:{running.port}/qq/ws"
    running.post("/config", qq={"apiBase": ""})
    with pytest.raises(websocket.WebSocketBadStatusException, match="401"):
        websocket.create_connection(f"{url}?token=wrong", http_no_proxy=["*"])

    bridge.dial(url)
    bridge.socket.send("not json")
    bridge.push(bridge.event("太长" * 200_000, 30003))
    bridge.push(bridge.event("一"))
    eventually(lambda: bridge.texts() == ["收到：一"])
    assert running.get("/qq/status")["transport"] == "ws"

    with pytest.raises(websocket.WebSocketBadStatusException, match="one account at a time"):
        second = {"X-Self-ID": "20003"}
        websocket.create_connection(
            f"{url}?token={ROUTE_TOKEN}", header=second, http_no_proxy=["*"]
        )

    bridge.faults.append("lose_answer")  # which also drops the socket
    bridge.push(bridge.event("二"))
    eventually(lambda: not running.get("/qq/status")["connected"])
    running.kill()
    bridge.event("三")
    running.up()
    bridge.dial(url)
    eventually(lambda: [row["state"] for row in running.get("/outbox")["items"]] == ["sent"] * 3)
    assert bridge.texts() == ["收到：一", "收到：二", "收到：三"]

    def listen():
        headers = {"X-Client-Role": "Event"}
        return websocket.create_connection(
            f"{url}?token={ROUTE_TOKEN}", header=headers, http_no_proxy=["*"]
        )

    others = [listen() for _ in range(MOST_SOCKETS - 1)]
    with pytest.raises(websocket.WebSocketBadStatusException, match="429"):
        listen()
    others[0].send(json.dumps(bridge.event("四")))
    eventually(lambda: bridge.texts()[-1] == "收到：四")

    running.post("/config", qq={"routeToken": "a-new-token"})
    eventually(lambda: not running.get("/qq/status")["connected"])
    assert "Traceback" not in running.log.read_text()
