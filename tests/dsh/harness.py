"""The real DeepSeek Harness, aimed at a fake model, with its telemetry and uploads off."""

import json
from pathlib import Path

from cli.dsh_profile import PLUGIN
from tests.support.model import FakeModel
from tests.support.net import Service

SWITCHED_OFF = (
    *("session-log-deepseek", "plugin-package-inventory-deepseek", "session-telemetry-otel"),
    *("session-title-llm", "web-search-deepseek"),
)
OTHER_PLUGIN = {"id": "other", "name": str(Path(__file__).with_name("other_plugin.mjs"))}
# Like DSH's `minimal` preset, it sets the whole system text.
WHOLE_PROMPT = {"id": "whole", "name": str(Path(__file__).with_name("whole_prompt.mjs"))}


class DshModel(FakeModel):
    def __init__(self):
        super().__init__()
        self.script = lambda request: None if self.answers else "好的"

    def prompt(self, number=-1):
        return json.dumps(self.requests[number], ensure_ascii=False)

    def serve(self, exchange):
        """DSH's default provider speaks Anthropic's protocol, and gets a fixed answer."""
        if not exchange.path.endswith("/messages"):
            return super().serve(exchange) if exchange.body else exchange.answer({}, 404)
        self.requests.append(exchange.json())
        usage = {"input_tokens": 1, "output_tokens": 1}
        events = {
            "message_start": {"message": {"id": "m", "role": "assistant", "usage": usage}},
            "content_block_start": {"index": 0, "content_block": {"type": "text", "text": ""}},
            "content_block_delta": {"index": 0, "delta": {"type": "text_delta", "text": "好的"}},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": "end_turn"}, "usage": usage},
            "message_stop": {},
        }
        frames = (
            f"event: {k}\ndata: {json.dumps({'type': k, **v})}\n\n" for k, v in events.items()
        )
        return exchange.answer("".join(frames).encode(), content_type="text/event-stream")


class Front(Service):
    """A world's API on a real port."""

    def __init__(self, world):
        self._app = world.flask
        self.loses_next_receipt = False

    def serve(self, exchange):
        headers = {"Authorization": exchange.headers["Authorization"]}
        answer = self._app.test_client().post(exchange.path, data=exchange.body, headers=headers)
        if exchange.path == "/dsh/turn" and self.loses_next_receipt:
            self.loses_next_receipt = False
            return exchange.hang_up()
        return exchange.answer(answer.data, answer.status_code)


def our_plugin(url, token):
    # A test machine may stall for longer than a user is asked to wait.
    config = {"url": url, "token": token, "contextTimeoutMs": 20_000}
    return {"id": "dsh-fat-fish", "name": str(PLUGIN / "lib" / "index.js"), "config": config}


def environ(folder, model):
    return {
        "HOME": str(folder),
        "DSH_HOME": str(folder / "dsh"),
        "DSH_TELEMETRY_DISABLED": "1",
        "DEEPSEEK_BASE_URL": model.url,
        "DEEPSEEK_API_KEY": "x",
        "MOCK_KEY": "x",
    }


def write_patch(folder, model, *rows):
    models = [
        {"id": "dsh", "contextWindow": 200_000, "maxTokens": 1024, "input": ["text", "image"]}
    ]
    provider = {"api": "openai-completions", "baseURL": f"{model.url}/v1", "apiKeyEnv": "MOCK_KEY"}
    patch = [
        {"id": "llm-pi-ai", "config": {"providers": {"mock": provider | {"models": models}}}},
        {"id": "agent-default-model", "config": {"provider": "mock", "model": "dsh"}},
        *({"id": row, "disabled": True} for row in SWITCHED_OFF),
        *rows,
    ]
    path = folder / "patch.yml"
    path.write_text(json.dumps(patch))
    return str(path)


def launch(folder, model, *rows, route=("mock", "dsh")):
    from deepseek_harness import DeepSeekHarness

    (folder / "work").mkdir(exist_ok=True)
    return DeepSeekHarness(
        dsh_home=str(folder / "dsh"),
        cwd=str(folder / "work"),
        provider=route[0],
        model=route[1],
        patches=(write_patch(folder, model, *rows),),
        env=environ(folder, model),
        initialize_timeout_seconds=120,
        request_timeout_seconds=120,
    )
