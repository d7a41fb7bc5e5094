import os
import socket
import threading
import time

import pytest

from fatfish.core import http, routing
from tests.support.net import Exchange, Service, free_port

FAR = "http://model.example/v1"


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    routing.route.cache_clear()
    yield
    routing.route.cache_clear()


class Serving(Service):
    def __init__(self, serve):
        self.serve = serve


def post(url, seconds=20, **options):
    with http.call("POST", url, seconds=seconds, body={}, **options) as answer:
        return answer.json()


@pytest.mark.parametrize(
    "url",
    [
        "http://napcat:3000",
        "http://127.0.0.1:3000",
        "http://[::1]:3000",
        "http://192.168.1.7:11434",
        "http://host.docker.internal:11434",
        "https://listed.example",
    ],
)
def test_a_neighbour_is_never_called_through_the_proxy(monkeypatch, url):
    monkeypatch.setenv("all_proxy", "127.0.0.1:7890")
    monkeypatch.setenv("no_proxy", "listed.example")

    assert (routing.proxy_for(url), routing.proxy_for(FAR)) == ("", "http://127.0.0.1:7890")


def test_a_proxy_gets_the_whole_address_and_its_password(monkeypatch):
    def serve(exchange):
        exchange.answer([exchange.path, exchange.headers["Proxy-Authorization"]])

    with Serving(serve) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//me:p%40ss@"))
        assert post(FAR) == [FAR, "Basic bWU6cEBzcw=="]


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_is_used_and_looks_the_name_up(monkeypatch, scheme):
    def relay():
        client, _ = listener.accept()
        with client:
            client.recv(16)
            client.sendall(b"\5\0")
            name = client.recv(256)[5:-2].decode()
            client.sendall(b"\5\0\0\1" + bytes(6))
            client.recv(1024, socket.MSG_PEEK)
            client.sendall(f'HTTP/1.0 200 OK\r\nContent-Length: 15\r\n\r\n"{name}"'.encode())
            while client.recv(1024):
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        monkeypatch.setenv("all_proxy", f"{scheme}://127.0.0.1:{listener.getsockname()[1]}")
        assert post(FAR) == "model.example"


def test_a_request_that_left_through_a_proxy_is_never_called_unsent(monkeypatch):
    with Serving(Exchange.hang_up) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        with pytest.raises(http.NoAnswer):
            post(FAR)
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(http.Unreachable):
        post(f"{FAR}/other")


@pytest.mark.parametrize("start", [b"", b"HTTP/1.1 200 OK\r\n\r\n{"])
def test_we_hang_up_on_an_answer_that_is_no_longer_wanted(start):
    asked, hung_up = threading.Event(), threading.Event()

    def serve(exchange):
        exchange.wfile.write(start)
        asked.set()
        exchange.rfile.read()
        hung_up.set()

    with Serving(serve) as server:
        with pytest.raises(http.Abandoned):
            post(server.url, still_wanted=lambda: not asked.is_set())
        assert hung_up.wait(20)


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_dripping_bytes_do_not_extend_the_deadline(start):
    def serve(exchange):
        exchange.wfile.write(start)
        while exchange.wfile.write(b" "):
            time.sleep(0.02)

    with Serving(serve) as server, pytest.raises(http.TooSlow):
        post(server.url, seconds=0.2)


def test_a_connection_is_used_again():
    with Serving(lambda exchange: exchange.answer(exchange.client_address)) as server:
        assert post(server.url) == post(server.url, still_wanted=lambda: True)
