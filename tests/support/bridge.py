"""A fake OneBot 11 bridge that answers as NapCat does, or as LLOneBot or SnowLuma."""

import base64
import hmac
import itertools
import json
import threading
import time
from collections import deque
from contextlib import suppress
from typing import NamedTuple

import websocket

from tests.support.net import Service

SELF_QQ, OWNER_QQ = 20002, 10001
ROUTE_TOKEN, ACCESS_TOKEN = "route-token-for-tests", "access-token-for-tests"


class Flavour(NamedTuple):
    app: str
    bad_token: int = 403
    unknown_action: int = 200
    id_sign: int = 1
    speech_action: str = "fetch_ptt_text"
    forwarded_field: str = "message"
    has_recent_contacts: bool = True


NAPCAT = Flavour("NapCat.Onebot")
LLONEBOT = Flavour("LLOneBot", 403, 404, -1, "voice_msg_to_text", "content", False)
SNOWLUMA = Flavour("SnowLuma", 401, 1404, -1)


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
        """Next sends: `refuse`; `lose_answer` or `time_out` (it arrives); `lose_message`."""
        self.flavour, self.account, self.online = NAPCAT, SELF_QQ, True
        self.files, self.fetched = {}, []
        """By path: bytes, or the address to redirect to."""
        self.forwards, self.speech, self.recordings = {}, {}, {}
        self.has_history = True
        self.members = {}
        """By number: what the bridge knows of a member, such as `card` or `shut_up_timestamp`."""
        self.all_muted = False
        self._ids = itertools.count(1000)

    def event(self, content, user=OWNER_QQ, group=None, nickname="阿青"):
        """A message event, filed in the history but not delivered."""
        place = {"group_id": group} if group else {"target_id": user}
        self.history.append(
            {
                "post_type": "message",
                "message_type": "group" if group else "private",
                "self_id": self.account,
                "user_id": user,
                "time": int(time.time()),
                "message_id": next(self._ids) * self.flavour.id_sign,
                "sender": {"user_id": user, "nickname": nickname, "card": ""},
                "message": [segment("text", text=content)] if isinstance(content, str) else content,
                **place,
            }
        )
        return self.history[-1]

    def mention(self, text, user, group, nickname="阿青"):
        content = [segment("at", qq=str(self.account)), segment("text", text=f" {text}")]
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

    def notice(self, kind, user=OWNER_QQ, group=None, **fields):
        base = {"post_type": "notice", "notice_type": kind, "time": int(time.time())}
        place = {"group_id": group} if group else {}
        return base | {"self_id": self.account, "user_id": user} | place | fields

    def typing(self, state, user=OWNER_QQ):
        """The notice that typing `starts`, `goes on` or `stops`."""
        fields = {"sub_type": "input_status", "group_id": 0, "event_type": 1 + (state != "starts")}
        text = "" if state == "stops" else "对方正在输入..."
        return self.notice("notify", user, status_text=text, **fields)

    def recall(self, message):
        group = message.get("group_id")
        message["message"] = []
        kind = "group_recall" if group else "friend_recall"
        return self.notice(kind, message["user_id"], group, message_id=message["message_id"])

    def picture(self, data, name="photo.jpg", **fields):
        """An image segment whose link leads to this server."""
        self.files[f"/files/{name}"] = data
        return segment("image", file=name, url=f"{self.url}/files/{name}", **fields)

    def dial(self, url):
        """Connect the reverse WebSocket, and answer calls on it until it closes."""
        headers = {"Authorization": f"Bearer {ROUTE_TOKEN}", "X-Client-Role": "Universal"}
        headers["X-Self-ID"] = str(self.account)
        self.socket = websocket.create_connection(url, header=headers, http_no_proxy=["*"])
        threading.Thread(target=self._answer_calls, args=[self.socket], daemon=True).start()

    def push(self, event):
        self.socket.send(json.dumps(event))

    def _answer_calls(self, socket):
        with suppress(websocket.WebSocketException, OSError):
            while frame := socket.recv():
                call = json.loads(frame)
                if not (result := self.act(call["action"], call["params"], unknown=1404)):
                    break
                socket.send(json.dumps(result | {"echo": call["echo"]}))
        socket.shutdown()

    def serve(self, exchange):
        if exchange.command == "GET":
            self.fetched.append(exchange.path)
            file = self.files.get(exchange.path)
            if isinstance(file, str):
                return exchange.answer(b"", 302, headers={"Location": file})
            return exchange.answer(file or {"retcode": -5503007}, 200 if file else 400)
        if exchange.headers.get("Authorization") != f"Bearer {ACCESS_TOKEN}":
            return exchange.answer({"message": "token verify failed!"}, self.flavour.bad_token)
        result = self.act(exchange.path.lstrip("/"), exchange.json(), self.flavour.unknown_action)
        if not result:
            return exchange.hang_up()
        return exchange.answer(result, 404 if result["retcode"] == 404 else 200)

    def act(self, action, params, unknown):
        self.calls.append((action, params))
        peer = params.get("group_id") or params.get("user_id")
        match action:
            case "send_private_msg" | "send_group_msg":
                return self._send(peer, params)
            case "get_friend_msg_history" | "get_group_msg_history" if self.has_history:
                chat = [_fetched(m) for m in self.history if _peer(m) == peer][-params["count"] :]
                return _found(chat and {"messages": chat})
            case "get_recent_contact" if self.flavour.has_recent_contacts:
                return _ok([_contact(m) for m in {_peer(m): m for m in self.history}.values()])
            case "get_msg":
                found = (m for m in self.history if m["message_id"] == params["message_id"])
                return _found(next(map(_fetched, found), None))
            case "get_forward_msg":
                nodes = [
                    {"sender": {"nickname": name}, self.flavour.forwarded_field: message}
                    for name, message in self.forwards.get(params["id"], ())
                ]
                return _found(nodes and {"messages": nodes})
            case self.flavour.speech_action:
                text = self.speech.get(params["message_id"])
                return _found(text and {"text": text})
            case "get_record" if params["out_format"] == "wav":
                sound = self.recordings.get(params["file"])
                return _found(sound and {"base64": base64.b64encode(sound).decode()})
            case "get_image":
                return _ok(
                    {"file": "/app/.config/QQ/x.jpg", "url": f"{self.url}/fresh/{params['file']}"}
                )
            case "get_group_member_info" | "get_stranger_info":
                return _found(self.members.get(params["user_id"]))
            case "get_group_info":
                return _ok({"group_all_shut": -self.all_muted})
            case "get_status":
                return _ok({"online": self.online, "good": True})
            case "get_login_info":
                return _ok({"user_id": self.account, "nickname": "大肥鱼"})
            case "get_version_info":
                return _ok({"app_name": self.flavour.app})
            case "set_input_status":
                return _ok(None)
        return _failed(f"不支持的Api {action}" if unknown == 200 else "unknown action", unknown)

    def _send(self, peer, params):
        fault = self.faults.popleft() if self.faults else None
        if fault == "refuse" or not self.online:
            return _failed("EventChecker Failed")
        if fault == "lose_message":
            return None
        own = self.event(params["message"], peer, params.get("group_id"))
        own.update(post_type="message_sent", user_id=self.account, sender={"nickname": "大肥鱼"})
        if fault == "time_out":
            return _failed("Timeout: NTEvent serviceAndMethod:NodeIKernelMsgService/sendMsg", 1200)
        return None if fault else _ok({"message_id": own["message_id"]})


def _peer(message):
    return message.get("group_id") or message["target_id"]


def _fetched(message):
    """Only a pushed event says whom a private message was for."""
    return {name: value for name, value in message.items() if name != "target_id"}


def _contact(last):
    when = str(last["time"])
    return {"peerUin": str(_peer(last)), "msgTime": when, "chatType": 1 + ("group_id" in last)}


def _found(data):
    return _ok(data) if data else _failed("消息不存在")


def _ok(data):
    return {"status": "ok", "retcode": 0, "data": data, "message": "", "wording": ""}


def _failed(message, retcode=200):
    return {"status": "failed", "retcode": retcode, "data": None, "message": message}
