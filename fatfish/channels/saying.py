"""The tool `fish_say`: speaking on another channel than the one she was asked on."""

from typing import Literal

from pydantic import Field

from fatfish.channels.bili import drafts
from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.errors import BadInput
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Chat
from fatfish.core.tools import Arguments, Call, Tool
from fatfish.core.turn import Turn
from fatfish.outbox import post


class Say(Arguments):
    text: str = Field(min_length=1, max_length=2000)
    channel: Literal["qq", "bili"] = Field("qq", description="qq发给对方本人；bili起草公开动态")


def _say(call: Call, asked: Say) -> str:
    settings, text = call.app.settings, asked.text.strip()
    if not text:
        raise BadInput("text: 没有要发的话", "text")
    call.sent.append(f"{asked.channel} {text}")
    if asked.channel == "bili":
        return drafts.propose(call.app, call.change, text)
    if (chat := _on_qq(call.app)) is None:
        raise BadInput("channel: QQ 没有开启，或者没填 identity.ownerQQ", "channel")
    line = Line.new(
        chat, role="assistant", text=text, turn=call.turn, preset=settings.persona.preset
    )
    post.say(call.app, call.change, OWNER, line)
    if chat == call.chat:
        call.said.append(text)
    return "那边现在没连上，连上就会发出去。" if chat.channel in call.app.away else "已经排队发送。"


def _on_qq(app: App) -> Chat | None:
    """Through a bridge or the official bot."""
    chats = (one.owner_chat(app) for one in app.channels.values() if one.title == "QQ")
    return next(filter(None, chats), None)


def _has_elsewhere(app: App, turn: Turn) -> bool:
    return app.settings.bili.enabled or _on_qq(app) not in (None, turn.chat)


class Saying(Capability):
    tools = (
        Tool(
            "fish_say",
            "对方要你到别的渠道发话时用",
            Say,
            _say,
            owner_only=True,
            offered=_has_elsewhere,
            chat_description="应对方要求发到别处",
        ),
    )
