"""A stand-in for the few parts of Bilibili that she uses."""

from collections import deque
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from fatfish.core import clock
from tests.support.net import Service

COOKIE = "SESSDATA=abc%2C123%2Cdef*41; bili_jct=0123abcd"
OWN_MID, STRANGER = 10001, 20002
PAGE = 10
SILENCE = object()


class FakeSite(Service):
    """`faults` holds answers for the next requests: a code, a whole body, a status or SILENCE."""

    def __init__(self):
        self.cookie = COOKIE
        self.feeds = {"at": [], "reply": []}
        self.requests, self.replies, self.posts = [], [], []
        self.faults = deque()
        self._ids = count(2**53 + 1)

    def comment(self, text, mid=STRANGER, feeds=("at",), ago=0, **fields):
        number = next(self._ids)
        item = {"type": "reply", "business_id": 17, "subject_id": 5550001, "root_id": 0}
        item |= {"source_id": number, "source_content": text, **fields}
        for feed in feeds:
            at = {f"{feed}_time": int(clock.now().timestamp()) - ago}
            notice = {"id": number, "user": {"mid": mid, "nickname": "阿青"}, "item": item, **at}
            self.feeds[feed].insert(0, notice)
        return str(number)

    @property
    def texts(self):
        return [reply["message"] for reply in self.replies]

    def serve(self, exchange):
        url = urlsplit(exchange.path)
        self.requests.append(url.path)
        match self.faults.popleft() if self.faults else None:
            case fault if fault is SILENCE:
                exchange.hang_up()
            case ("status", status):
                exchange.answer(b"<html>no</html>", status, "text/html")
            case int(code):
                exchange.answer({"code": code, "message": "出错啦"})
            case dict(body):
                exchange.answer(body)
            case _ if exchange.headers["Cookie"] != self.cookie:
                exchange.answer({"code": -101, "data": {"isLogin": False}})
            case _:
                exchange.answer(self._answer(exchange, url.path, dict(parse_qsl(url.query))))

    def _answer(self, exchange, path, query):
        if path == "/x/web-interface/nav":
            return {"code": 0, "data": {"isLogin": True, "mid": OWN_MID, "uname": "养鱼人"}}
        if path.startswith("/x/msgfeed/"):
            return {"code": 0, "data": self._page(path.rpartition("/")[2], query)}
        is_form = exchange.headers["Content-Type"] == "application/x-www-form-urlencoded"
        fields = dict(parse_qsl(exchange.body.decode())) if is_form else query
        if f"bili_jct={fields.pop('csrf')}" not in self.cookie:
            return {"code": -111}
        if path == "/x/v2/reply/add":
            self.replies.append(fields | {"at": clock.now()})
            return {"code": 0, "data": {"reply": {"rpid": next(self._ids)}}}
        assert path == "/x/dynamic/feed/create/dyn"
        self.posts.append(exchange.json()["dyn_req"]["content"]["contents"][0]["raw_text"])
        return {"code": 0, "data": {"dyn_id": next(self._ids)}}

    def _page(self, feed, query):
        left = [one for one in self.feeds[feed] if one["id"] < int(query.get("id", 2**63))]
        page, last = left[:PAGE], (left[:PAGE] or [{}])[-1]
        cursor = {
            "is_end": len(left) <= PAGE,
            "id": last.get("id"),
            "time": last.get(f"{feed}_time"),
        }
        return {"cursor": cursor, "items": page or None}
