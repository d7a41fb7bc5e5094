"""Stand-ins for the search and speech services, in the shapes that their docs give."""

import struct
import threading
from urllib.parse import parse_qs, urlsplit

from tests.support.net import Service

DATE = "2026-03-10T08:00:00+08:00"


def wav(seconds=0.5, rate=24000, *, streamed=False):
    """A service that streams does not know the sizes when it writes the header."""
    samples = b"\x10\x00\xf0\xff" * int(rate * seconds / 2)
    sizes = (0xFFFFFFFF, 0xFFFFFFFF) if streamed else (36 + len(samples), len(samples))
    form = struct.pack("<IHHIIHH", 16, 1, 1, rate, rate * 2, 2, 16)
    riff, data = (struct.pack("<I", size) for size in sizes)
    return b"RIFF" + riff + b"WAVEfmt " + form + b"data" + data + samples


class FakeOutside(Service):
    def __init__(self):
        self.asked = []
        """The path, the JSON or else the bytes, and the Authorization of each request."""
        self.results = [
            ("杭州天气预报", "https://weather.example/hangzhou", "明天小雨，8 到 12 度")
        ]
        self.pages = {}
        self.audio, self.transcript = wav(streamed=True), "明天几点出发"
        self.failure = None
        """An HTTP status, a body to give with 200, `silence`, or `cut` for an early end."""
        self._over = threading.Event()

    def __exit__(self, *_):
        self._over.set()
        self.down()

    def serve(self, exchange):
        address = urlsplit(exchange.path)
        is_json = exchange.headers.get("Content-Type") == "application/json"
        body = exchange.json() if is_json else exchange.body or parse_qs(address.query)
        self.asked.append((address.path, body, exchange.headers.get("Authorization")))
        if self.failure == "silence":
            return self._over.wait()
        if self.failure == "cut":
            exchange.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
            exchange.wfile.write(b"%x\r\n%b\r\n" % (len(self.audio), self.audio))
            return exchange.hang_up()
        if isinstance(self.failure, dict):
            return exchange.answer(self.failure)
        if self.failure:
            return exchange.answer({"error": {"message": "Insufficient Balance"}}, self.failure)
        answer = self._answer(exchange.command, address.path, body)
        return exchange.answer(answer or {"error": {}}, 200 if answer else 404)

    def _answer(self, method, path, body):
        def listed(title, text, **rest):
            return [{title: one[0], "url": one[1], text: one[2], **rest} for one in self.results]

        match method, path, body:
            case "POST", "/v1/tools/search", {"query": query} if 1 <= len(query) <= 128:
                return {"results": listed("title", "summary", date=DATE, snippet="…", content="")}
            case "POST", "/v1/tools/fetch", {"url": url} if url in self.pages:
                return {"title": "一篇文章", "content": self.pages[url]}
            case "POST", "/v1/web-search", {"query": _}:
                pages = {"value": listed("name", "summary", datePublished=DATE, snippet="…")}
                return {"code": 200, "msg": None, "data": {"webPages": pages}}
            case "POST", "/search", {"query": _, "max_results": int()}:
                return {"results": listed("title", "content", raw_content=None)}
            case "GET", "/search", {"q": [_], "format": ["json"]}:
                found = listed("title", "content", publishedDate=None)
                return {"results": found, "unresponsive_engines": []}
            case "POST", "/v1/tools/tts", {"text": _, "voice_id": "stella" | "tide"}:
                return self.audio
            case "POST", "/v1/audio/speech", {"input": _, "model": _, "voice": _}:
                return self.audio if body.get("response_format") == "wav" else b"ID3"
            case "POST", "/v1/tools/asr" | "/v1/audio/transcriptions", bytes() if b"WAVE" in body:
                return {"text": self.transcript}
        return None
