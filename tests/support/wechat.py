"""Tencent's side of a WeChat bot: the scan, the long poll, sends and the CDN, on one port."""

import time
from base64 import b64decode
from collections import Counter
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tests.support.net import Service

BOT, TOKEN, OWNER = "a1b2c3@im.bot", "token-of-the-test-bot", "o9cq-Test_owner@im.wechat"
KEY = bytes(range(16))


class FakeWeChat(Service):
    hold_seconds = 30

    def __init__(self):
        self.token, self.status, self.digits = TOKEN, "wait", ""
        self.messages, self.cursors, self.sent, self.files = [], [], [], {}
        self.context, self.left, self.drops = "", 0, 0
        self.mishaps = []
        """For the next sends: a code to refuse with, or "unconfirmed"."""
        self.calls, self.agents, self._ids = Counter(), set(), count(2**63 + 1)

    def settings(self, **more):
        link = {"enabled": True, "account": BOT, "secret": TOKEN, "owner": OWNER}
        quick = {"debounce": {"enabled": False}, "pacing": {"enabled": False}}
        return {"apiBase": self.url, **link, **quick, **more}

    def texts(self):
        items = (one["item_list"][0] for one in self.sent)
        return [item.get("text_item", {"text": "[image]"})["text"] for item in items]

    def message(self, *items, person=OWNER):
        """It opens the window. An item may be plain text."""
        number = next(self._ids)
        if person == OWNER:
            self.context, self.left = f"context-{number}", 10
        return {
            "message_id": number,
            "from_user_id": person,
            "to_user_id": BOT,
            "create_time_ms": int(time.time() * 1000),
            "message_type": 1,
            "context_token": self.context,
            "item_list": [
                {"type": 1, "text_item": {"text": one}} if isinstance(one, str) else one
                for one in items
            ],
        }

    def picture(self, data):
        padding = 16 - len(data) % 16
        cipher = Cipher(algorithms.AES(KEY), modes.ECB()).encryptor()
        self.files["in"] = cipher.update(data + bytes([padding]) * padding)
        media = {"full_url": f"{self.url}/download?encrypted_query_param=in"}
        return {"type": 2, "image_item": {"aeskey": KEY.hex(), "media": media}}

    def sent_picture(self):
        media = self.sent[-1]["item_list"][0]["image_item"]["media"]
        key = bytes.fromhex(b64decode(media["aes_key"]).decode())
        cipher = Cipher(algorithms.AES(key), modes.ECB()).decryptor()
        padded = cipher.update(self.files[media["encrypt_query_param"]])
        return padded[: -padded[-1]]

    def serve(self, exchange):
        address = urlsplit(exchange.path)
        action, query = address.path.rpartition("/")[2], dict(parse_qsl(address.query))
        self.calls[action] += 1
        if action == "download":
            return exchange.answer(self.files[query["encrypted_query_param"]])
        if action == "upload":
            self.files["out"] = exchange.body
            return exchange.answer(b"", headers={"x-encrypted-param": "out"})
        assert exchange.headers["iLink-App-Id"] == "bot"
        if action == "get_bot_qrcode":
            return exchange.answer({"qrcode": "c+1", "qrcode_img_content": f"{self.url}/q/c1"})
        if action == "get_qrcode_status":
            return exchange.answer(self._scan(query))
        assert exchange.headers["AuthorizationType"] == "ilink_bot_token"
        assert b64decode(exchange.headers["X-WECHAT-UIN"]).isdigit()
        body = exchange.json()
        self.agents.add(body["base_info"]["bot_agent"].partition("/")[0])
        if exchange.headers["Authorization"] != f"Bearer {self.token}":
            return exchange.answer({"errcode": -14, "errmsg": "session timeout"})
        answer = self._act(action, body)
        return exchange.hang_up() if answer is None else exchange.answer(answer)

    def _scan(self, query):
        assert query["qrcode"] == "c+1"
        if self.digits != query.get("verify_code", ""):
            return {"status": "need_verifycode"}
        link = {"bot_token": self.token, "ilink_bot_id": BOT, "ilink_user_id": OWNER}
        more = {**link, "baseurl": self.url} if self.status == "confirmed" else {}
        return {"status": self.status, **more}

    def _act(self, action, body):
        if action == "getupdates":
            return self._updates(int(body["get_updates_buf"] or 0))
        if action == "sendmessage":
            return self._send(body["msg"])
        return {
            "getconfig": {"ret": 0, "typing_ticket": "ticket"},
            "getuploadurl": {"upload_full_url": f"{self.url}/upload"},
        }.get(action, {})

    def _updates(self, cursor):
        self.cursors.append(cursor)
        until = time.monotonic() + self.hold_seconds
        while len(self.messages) <= cursor and self._server and time.monotonic() < until:
            time.sleep(0.01)
        if self.drops:
            self.drops -= 1
            return None
        found = self.messages[cursor:]
        return {"msgs": found, "get_updates_buf": str(cursor + len(found))}

    def _send(self, message):
        mishap = self.mishaps.pop(0) if self.mishaps else None
        if isinstance(mishap, int):
            return {"ret": mishap}  # 0 is a success with no id, which never arrives
        if not self.left or (message["context_token"], message["to_user_id"]) != (
            self.context,
            OWNER,
        ):
            return {"ret": -2}
        assert (message["message_type"], message["message_state"]) == (2, 2)
        self.left -= 1
        self.sent.append({**message, "message_id": next(self._ids)})
        return None if mishap else {"message_id": self.sent[-1]["message_id"]}
