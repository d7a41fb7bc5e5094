"""Her real processes against a model service that you name. It prints what happened.

    uv run --group dev python -m bench.services URL MODEL [--key KEY] [--fake-port PORT]

With `--fake-port`, a scripted model listens there, for a proxy at URL to stand in front of. It
refuses `max_tokens` and one line, and wants a tool call's signature back.
"""

import argparse
import io
import json
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import PROBES, FakeModel, calls, new_words
from tests.support.net import eventually
from tests.support.settings import aimed_at

SECONDS = 240
REFUSED = "这句话会被拒绝"


def scripted(port):
    def script(request):
        last, words = request["messages"][-1], new_words(request)
        if "max_tokens" in request:
            model.complaint = "Unsupported parameter: 'max_tokens'"
            return 400
        if REFUSED in str(request):
            model.complaint = "Forbidden"
            return 403
        if words in PROBES:
            return None
        if "response_format" in request:
            return "{}"
        if last["role"] == "tool":
            return "给你" if "signature" in json.dumps(request["messages"][-2]) else 400
        if "抱抱" in words:
            [call] = calls("fish_sticker", mood="抱抱")["tool_calls"]
            return {"content": "来啦", "tool_calls": [call | {"extra_content": {"signature": "x"}}]}
        return "看到了" if "image_url" in str(last) else "在呢"

    model = FakeModel()
    model.port, model.script = port, script
    return model


def try_out(instance, bridge, behind):
    def settle(label):
        eventually(lambda: not instance.get("/state")["waiting"], SECONDS)
        hers = [one for one in instance.get("/chat")["items"] if one["role"] == "assistant"]
        print(f"{label}: {hers[-1]['text'][:70]!r}" if hers else f"{label}: no answer")

    verdict = instance.post("/console/test-model")
    print("set-up test:", verdict["cause"] or "answers", [one["en"] for one in verdict["lacks"]])
    Image.new("RGB", (64, 64), "red").save(picture := io.BytesIO(), "JPEG")
    events = {
        "QQ": "我对青霉素过敏",
        "tool": "抱抱",
        "picture": [bridge.picture(picture.getvalue())],
    }
    for label, message in (events | ({"refused line": REFUSED} if behind else {})).items():
        instance.emit(bridge.event(message))
        settle(label)
    instance.post("/chat", text="再抱抱")
    settle("console, streamed")
    if behind:
        print("streams that reached the model:", sum(bool(r.get("stream")) for r in behind.chats))
    instance.post("/jobs/extract")
    eventually(lambda: "extract" in str(instance.get("/usage")), SECONDS)
    print("parked:", [(one["kind"], one["cause"]) for one in instance.get("/jobs/parked")["items"]])
    print("log:", *(one["message"] for one in instance.get("/logs")["items"]), sep="\n  ")
    print("usage:", json.dumps(instance.get("/usage", days=1)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("--key", default="")
    parser.add_argument("--fake-port", type=int)
    asked = parser.parse_args()
    behind = scripted(asked.fake_port) if asked.fake_port else nullcontext()
    with TemporaryDirectory() as folder, FakeBridge() as bridge, behind:
        instance = Instance(Path(folder) / "home")
        llm = {"baseUrl": asked.url, "model": asked.model, "apiKey": asked.key}
        try:
            instance.up()
            instance.post("/config", **aimed_at(bridge, bridge) | {"llm": llm})
            instance.post("/config", memory={"autoIngest": False})  # a small server has one slot
            try_out(instance, bridge, asked.fake_port and behind)
        finally:
            instance.kill()


if __name__ == "__main__":
    main()
