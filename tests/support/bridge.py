"""A fake OneBot 11 bridge that answers as NapCat does."""

import hmac
import itertools
import json
import time
from collections import deque

from tests.support.net import Service

SELF_QQ, OWNER_QQ = 20002, 10001
ROUTE_TOKEN, ACCESS_TOKEN = "route-token-for-tests", "access-token-for-tests"


def segment(kind, /, **data):
    return {"type": kind, "data": data}


def signed(event):
    """The body and the headers with which NapCat posts an event."""
    body = json.dumps(event).encode()
    digest = hmac.new(ROUTE_TOKEN.encode(), body, "sha1").hexdigest()
    return body, {"X-Signature": f"sha1={digest}", "Content-Type": "application/json"}


class FakeBridge(Service):
    def __init__(self):
        self.history = []
        self.calls = []
        self.faults = deque()
        """Next sends: `refuse`, `lose_answer` (it arrives), `lose_message` (it does not)."""
        self.has_history = True
        self._ids = itertools.count(1000)

    def event(self, content, user=OWNER_QQ, group=None, nickname="阿青"):
        """A message event, filed in the history but not delivered."""
        place = {"group_id": group} if group else {"target_id": user}
        self.history.append(
            {
                "post_type": "message",
                "message_type": "group" if group else "private",
                "self_id": SELF_QQ,
                "user_id": user,
                "time": int(time.time()),
                "message_id": next(self._ids),
                "sender": {"user_id": user, "nickname": nickname, "card": ""},
                "message": [segment("text", text=content)] if isinstance(content, str) else content,
                **place,
            }
        )
        return self.history[-1]

    def mention(self, text, user, group, nickname="阿青"):
        content = [segment("at", qq=str(SELF_QQ)), segment("text", text=f" {text}")]
        return self.event(content, user, group, nickname)

    @property
    def sent(self):
        return [message for message in self.history if message["post_type"] == "message_sent"]

    def texts(self, to=OWNER_QQ):
        """What she has sent to a person or a group."""
        return [
            "".join(part["data"].get("text", "") for part in message["message"])
            for message in self.sent
            if to in (message.get("target_id"), message.get("group_id"))
        ]

    def serve(self, exchange):
        if exchange.headers.get("Authorization") != f"Bearer {ACCESS_TOKEN}":
            return exchange.answer({"message": "token verify failed!"}, 403)
        result = self.act(exchange.path.lstrip("/"), exchange.json())
        return exchange.answer(result) if result else exchange.hang_up()

    def act(self, action, params):
        self.calls.append((action, params))
        peer = params.get("group_id") or params.get("user_id")
        if action in ("send_private_msg", "send_group_msg"):
            return self._send(peer, params)
        if action.endswith("_msg_history") and self.has_history:
            chat = [m for m in self.history if peer in (m.get("target_id"), m.get("group_id"))]
            return _ok({"messages": chat[-params["count"] :]})
        if action == "get_status":
            return _ok({"online": True, "good": True})
        return _failed(f"不支持的Api {action}")

    def _send(self, peer, params):
        fault = self.faults.popleft() if self.faults else None
        if fault == "refuse":
            return _failed("EventChecker Failed")
        if fault == "lose_message":
            return None
        own = self.event(params["message"], peer, params.get("group_id"))
        own.update(post_type="message_sent", user_id=SELF_QQ)
        return None if fault else _ok({"message_id": own["message_id"]})


def _ok(data):
    return {"status": "ok", "retcode": 0, "data": data, "message": "", "wording": ""}


def _failed(message):
    return {"status": "failed", "retcode": 200, "data": None, "message": message}
