"""Servers on loopback, and waiting for things."""

import json
import socket
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=30):
    """The first true value of `check()`. Patient by default: CI machines stall."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        self.body = self.rfile.read(length)
        if len(self.body) == length:  # else the sender was killed, or lost its lease
            self.server.owner.serve(self)

    do_GET = do_POST

    def json(self):
        return json.loads(self.body or b"{}")

    def answer(self, body, status=200, content_type="application/json", headers=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": content_type, **(headers or {})}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def hang_up(self):
        self.close_connection = True

    def log_message(self, *args):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def get_request(self):
        connection, address = super().get_request()
        self.connections.add(connection)
        return connection, address

    def shutdown_request(self, request):
        self.connections.discard(request)
        super().shutdown_request(request)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class Service:
    """A fake that answers in `serve(exchange)`, and can go down and come back on one port."""

    host, port = "127.0.0.1", 0
    _server = None

    @property
    def url(self):
        return f"http://{self.host}:{self.port}"

    def up(self):
        self._server = server = _Server((self.host, self.port), Exchange)
        server.owner, server.connections, self.port = self, set(), server.server_port
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        return self

    def down(self, *_):
        if server := self._server:
            self._server = None
            server.shutdown()
            server.server_close()
            for connection in list(server.connections):
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)

    __enter__, __exit__ = up, down


class Receiver(Service):
    """Takes Apprise's `json://` posts."""

    def __init__(self):
        self.messages, self.status = [], 200

    def serve(self, exchange):
        if self.status == 200:
            self.messages.append(exchange.json()["message"])
        exchange.answer({}, self.status)

    @property
    def address(self):
        return f"json://127.0.0.1:{self.port}/secret-path"
