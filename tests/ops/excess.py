"""A request past each stated limit, for a running instance."""

import io
import json
import zlib

import psutil
from PIL import Image

from tests.support.bridge import signed


def chunked(megabytes):
    """A body that gives no length."""
    return (b" " * (1 << 20) for _ in range(megabytes))


class Declared:
    """A body that gives its length, and is never held in memory."""

    def __init__(self, megabytes):
        self.megabytes = megabytes

    def __len__(self):
        return self.megabytes << 20

    def __iter__(self):
        return chunked(self.megabytes)


def png_of(side):
    """A small file that says it is huge."""
    packed = io.BytesIO()
    Image.new("1", (1, 1)).save(packed, "PNG")
    data = bytearray(packed.getvalue())
    data[16:24] = side.to_bytes(4, "big") * 2
    data[29:33] = zlib.crc32(data[12:29]).to_bytes(4, "big")
    return bytes(data)


def requests_past_limits(bridge):
    """By name: the path, the options of the POST, and words that its refusal must hold."""

    def event(length):
        body, headers = signed(bridge.event("a" * length))
        bridge.history.clear()
        return {"data": body, "headers": headers}

    long_text = json.dumps({"text": "鱼" * 100_001})
    return {
        "event over 1 MB": ("/qq/event", event(1 << 20), "1 MB"),
        "event of 500 MB, chunked": ("/qq/event", {"data": chunked(500)}, "1 MB"),
        "QQ message of 100,001 characters": ("/qq/event", event(100_001), "100,000"),
        "console message of 100,001 characters": ("/chat", {"data": long_text}, "100"),
        "JSON body of 500 MB, chunked": ("/chat", {"data": chunked(500)}, "8 MB"),
        "image of 6 MB": ("/media", {"data": Declared(6)}, "5 MB"),
        "image of 41 megapixels": ("/media", {"data": png_of(6400)}, "40 megapixels"),
        "image of 10,000 megapixels": ("/media", {"data": png_of(100_000)}, "40 megapixels"),
        "card of 201 MB": ("/presets/import", {"data": Declared(201)}, "200 MB"),
        "card of 500 MB, chunked": ("/presets/import", {"data": chunked(500)}, "200 MB"),
        "import of 201 MB": ("/imports?name=a.jsonl", {"data": Declared(201)}, "200 MB"),
        "import of 500 MB, chunked": ("/imports?name=a.jsonl", {"data": chunked(500)}, "200 MB"),
        "task 201": ("/tasks", {"json": {"text": "多一件", "when": "明天9点"}}, "200"),
    }


def post(instance, path, options):
    """The server hangs up on a body that it has not read, so each gets a connection of its own."""
    instance.http.close()
    try:
        return instance.http.post(instance.url + path, timeout=60, **options)
    finally:
        instance.http.close()


def fill_tasks(instance):
    for number in range(200):
        instance.post("/tasks", text=f"第{number}件", when="明天9点")


def cap_memory(process, spare_megabytes):
    """Let each of her processes grow by only this much. Linux only."""
    for part in psutil.Process(process.pid).children(recursive=True):
        most = part.memory_info().data + (spare_megabytes << 20)
        part.rlimit(psutil.RLIMIT_DATA, (most, most))
