"""Stickers in a turn."""

from collections.abc import Iterable

from pydantic import Field

from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.errors import BadInput
from fatfish.core.line import Extra, Line
from fatfish.core.scope import WEB
from fatfish.core.text import plain
from fatfish.core.tools import Arguments, Call, Tool
from fatfish.core.turn import Block, Keep, Turn
from fatfish.outbox import post
from fatfish.stickers import library as stickers


class Mood(Arguments):
    mood: str = Field(description="、".join(stickers.BUILT_IN))


def send(call: Call, arguments: Mood) -> str:
    app, mood = call.app, plain(arguments.mood).lower()
    if not stickers.find(app, mood):
        raise BadInput(f"没有这个表情，只有：{'、'.join(stickers.names(app))}", "mood")
    sticker = Extra(kind="sticker", text=mood, media=stickers.PREFIX + mood)
    chat = call.chat if app.channel(call.chat).sends_images else WEB
    line = Line.new(chat, role="assistant", extras=[sticker], turn=call.turn)
    shaped = app.channel(chat).shape(app, call.scope, chat, f"![]({sticker.media})")
    post.say(app, call.change, call.scope, line, parts=shaped)
    call.said.append(str(sticker))
    return "表情已发出。还有话就接着说，不用提表情"


class Stickers(Capability):
    tools = (Tool("fish_sticker", "闲聊偶尔发个表情", Mood, send),)

    def standing(self, app: App, turn: Turn) -> Iterable[Block]:
        added = [name for name in stickers.own(app) if name not in stickers.BUILT_IN]
        if added and not turn.scope.is_public:
            yield Block("另外能发的表情", ["、".join(added)], Keep.FIXED)
