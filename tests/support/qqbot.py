"""Tencent's side of an official QQ bot: the scan, tokens, the gateway and sends, on one port."""

import json
import os
import socket
import threading
from base64 import b64decode, b64encode
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from simple_websocket import ConnectionClosed, Server

from tests.support.net import Service

APP_ID, SECRET = "102000001", "secret-of-the-test-bot"
OWNER, FRIEND, GROUP = "A1" * 16, "B2" * 16, "C3" * 16


class FakeTencent(Service):
    heartbeat_ms = 30_000
    scanner = OWNER

    def __init__(self):
        self.secret, self.tokens, self.tasks = SECRET, set(), {}
        self.events, self.session, self.socket, self.greetings = [], "", None, []
        self.sent, self.typing, self.files, self.pictures = [], [], {}, {}
        self.mishaps = []
        """For the next sends: a code to refuse with, or "lost" or "unconfirmed"."""
        self.calls, self.agents, self.is_deaf = Counter(), set(), False
        self._seats, self._ids, self._lock = set(), count(1), threading.RLock()

    def settings(self, **more):
        link = {"enabled": True, "account": APP_ID, "secret": SECRET, "owner": OWNER}
        quick = {"debounce": {"enabled": False}, "pacing": {"enabled": False}}
        return {"apiBase": self.url, **link, **quick, **more}

    def texts(self, peer=OWNER):
        return [one.get("content", "[media]") for one in self.sent if one["to"] == peer]

    def scan(self, status=2):
        self.tasks[list(self.tasks)[-1]]["status"] = status

    def revoke(self):
        self.secret = "another"
        self.tokens.clear()

    def message(self, text, person=OWNER, group=None, **more):
        """The kind and the data of an event."""
        data = {
            "id": f"ROBOT1.0_{next(self._ids)}!",
            "content": f" {text}" if group else text,
            "timestamp": datetime.now(UTC).isoformat(timespec="seconds"),
            "author": {"id": person, "member_openid" if group else "user_openid": person},
            **({"group_openid": group} if group else {}),
            **more,
        }
        return "GROUP_AT_MESSAGE_CREATE" if group else "C2C_MESSAGE_CREATE", data

    def push(self, kind, data):
        """The session keeps it, whether or not anyone is connected."""
        with self._lock:
            self.events.append({"op": 0, "s": len(self.events) + 1, "t": kind, "d": data})
            self.tell(self.events[-1])

    def tell(self, frame):
        if self.socket and not self.is_deaf:
            with suppress(ConnectionClosed, OSError):
                self.socket.send(json.dumps(frame))

    def hang_up(self, code=None):
        """With no code, the connection just breaks."""
        with self._lock:
            ws, self.socket = self.socket, None
        if code:
            ws.close(code)
        else:
            ws.sock.shutdown(socket.SHUT_RDWR)

    def serve(self, exchange):
        path, agent = exchange.path, exchange.headers.get("User-Agent")
        self.calls[path.rpartition("/")[2]] += 1
        self.agents.add(agent)
        if path == "/websocket":
            return self._gateway(exchange)
        if path in self.pictures:
            return exchange.answer(self.pictures[path], content_type="image/png")
        if path.startswith("/lite/"):
            return exchange.answer(self._portal(path, exchange.json()))
        if path == "/app/getAppAccessToken":
            return exchange.answer(self._token(exchange.json()))
        if exchange.headers.get("Authorization") not in self.tokens:
            return exchange.answer({"code": 11244, "message": "token not exist or expire"}, 401)
        if path == "/gateway":
            return exchange.answer({"url": f"ws://{self.host}:{self.port}/websocket"})
        if path.endswith("/files"):
            info, file = f"file-{next(self._ids)}", exchange.json()
            self.files[info] = file["file_type"], b64decode(file["file_data"])
            return exchange.answer({"file_uuid": info, "file_info": info, "ttl": 3600})
        if path.endswith("/messages"):
            return self._send(exchange, exchange.json() | {"to": path.split("/")[3]})
        return exchange.answer({}, 404)

    def _portal(self, path, body):
        if path.endswith("create_bind_task"):
            self.tasks[task := f"task-{next(self._ids)}"] = {"key": body["key"], "status": 1}
            return {"retcode": 0, "data": {"task_id": task}}
        if not (task := self.tasks.get(body["task_id"])):
            return {"retcode": 30001, "msg": "no such task"}
        data = {"status": task["status"]}
        if task["status"] == 2:
            nonce = os.urandom(12)
            sealed = AESGCM(b64decode(task["key"])).encrypt(nonce, self.secret.encode(), None)
            secret = b64encode(nonce + sealed).decode()
            data |= {"bot_appid": APP_ID, "bot_encrypt_secret": secret, "user_openid": self.scanner}
        return {"retcode": 0, "data": data}

    def _token(self, body):
        if body != {"appId": APP_ID, "clientSecret": self.secret}:
            return {"code": 100016, "message": "invalid appid or secret"}
        token = f"token-{next(self._ids)}"
        self.tokens.add(f"QQBot {token}")
        return {"access_token": token, "expires_in": "7200"}

    def _send(self, exchange, body):
        is_typing = body["msg_type"] == 6
        mishap = self.mishaps.pop(0) if self.mishaps and not is_typing else None
        seat = body.get("msg_id"), body.get("msg_seq", 1)
        most = 5 if "/groups/" in exchange.path else 4
        if mishap == "lost":
            return exchange.hang_up()
        if seat in self._seats:
            mishap = mishap or 40054005
        elif seat[0] and sum(message == seat[0] for message, _ in self._seats) >= most:
            mishap = 40034128
        if isinstance(mishap, int):
            return exchange.answer({"code": mishap, "message": "refused"}, 400)
        if seat[0]:
            self._seats.add(seat)
        (self.typing if is_typing else self.sent).append(body)
        if mishap == "unconfirmed":
            return exchange.hang_up()
        return exchange.answer({"id": f"sent-{next(self._ids)}", "timestamp": 0})

    def _gateway(self, exchange):
        exchange.hang_up()
        headers = {f"HTTP_{k.upper().replace('-', '_')}": v for k, v in exchange.headers.items()}
        ws = Server({"werkzeug.socket": exchange.connection, **headers})
        with suppress(ConnectionClosed):
            ws.send(json.dumps({"op": 10, "d": {"heartbeat_interval": self.heartbeat_ms}}))
            while True:
                frame = json.loads(ws.receive())
                if frame["op"] == 1:
                    self.tell({"op": 11})
                else:
                    self._greet(ws, frame["op"], frame["d"])

    def _greet(self, ws, op, data):
        with self._lock:
            if data["token"] not in self.tokens:
                ws.close(4004)
            elif op == 6 and data["session_id"] != self.session:
                ws.send(json.dumps({"op": 9, "d": False}))
            elif op == 6:
                self.socket, self.is_deaf = ws, False
                for event in self.events[data["seq"] :]:
                    self.tell(event)
                self.push("RESUMED", "")
            elif data["intents"] & 1 << 25:
                self.socket, self.events, self.session = ws, [], f"session-{next(self._ids)}"
                user = {"id": "1", "username": "大肥鱼", "bot": True}
                self.push("READY", {"version": 1, "session_id": self.session, "user": user})
            self.greetings.append(op)
