"""A sample of her voice, and her day."""

import base64
from typing import Any

from api.context import get_app
from api.resource import Resource
from api.schema import Schema
from fatfish.core import clock, config
from fatfish.core.errors import BadInput
from fatfish.core.scope import OWNER
from fatfish.doings import planning
from fatfish.models import metered
from fatfish.voice import speech

routes = Resource(__name__)


class VoiceTest(Schema):
    voice: dict[str, Any] = {}
    """Changes to the `voice` settings. They are tried, not saved."""


class Sample(Schema):
    audio: str
    """A `data:` address that holds a WAV file."""


class DoingView(Schema):
    at: str
    text: str
    done: bool


class DayView(Schema):
    enabled: bool
    items: list[DoingView]


@routes.post("/voice/sample")
def hear_sample(body: VoiceTest) -> Sample:
    """One sentence in her voice."""
    app = get_app()
    settings = config.preview(app, {"voice": body.voice})
    if not metered.is_set_up(settings, settings.voice):
        raise BadInput(
            "voice.apiKey: this is not the chat service, so it needs its own key or address",
            "voice.apiKey",
            zh="这不是聊天用的那个服务，要填它自己的密钥或地址",
        )
    service, words = metered.service(app, settings.voice), f"你好呀，我是{settings.self_name}。"
    sound = speech.spoken(app, OWNER, service, settings.voice, words)
    return Sample(audio=f"data:audio/wav;base64,{base64.b64encode(sound).decode()}")


@routes.get("/day")
def read_day() -> DayView:
    """The small things that she does today. They are made up, and the same for everyone."""
    app = get_app()
    now, enabled = clock.now().astimezone(app.settings.zone), app.settings.day.enabled
    items = [
        DoingView(at=f"{one.at:%H:%M}", text=one.text, done=one.at <= now.time())
        for one in (planning.of(app, now.date())[0] if enabled else ())
    ]
    return DayView(enabled=enabled, items=items)
