"""Stickers in a turn."""

from collections.abc import Iterable

from pydantic import Field

from fatfish.channels.channel import channel_of
from fatfish.conversation.faculty import Faculty
from fatfish.conversation.scene import Block, Keep, Scene
from fatfish.conversation.tools import Arguments, Call, Tool
from fatfish.core import stickers
from fatfish.core.errors import BadInput
from fatfish.core.fish import Fish
from fatfish.core.line import Extra, Line
from fatfish.core.scope import WEB
from fatfish.core.settings.fields import plain
from fatfish.outbox import post


class Mood(Arguments):
    mood: str = Field(description="、".join(stickers.BUILT_IN))


def send(call: Call, arguments: Mood) -> str:
    fish, mood = call.fish, plain(arguments.mood).lower()
    if not stickers.find(fish, mood):
        raise BadInput(f"没有这个表情，只有：{'、'.join(stickers.names(fish))}", "mood")
    sticker = Extra(kind="sticker", text=mood, media=stickers.PREFIX + mood)
    on_qq = call.chat.channel == "qq"
    chat = call.chat if on_qq else WEB
    # Not history: it leaves before the turn's messages are journaled, and would stand before them.
    line = Line.new(chat, role="assistant", kind="notice", extras=[sticker], turn=call.turn)
    shaped = (
        channel_of(chat).shape(fish, call.scope, chat, f"![]({sticker.media})") if on_qq else None
    )
    post.say(fish, call.change, call.scope, line, parts=shaped)
    call.said.append(str(sticker))
    return "表情已发出。还有话就接着说，不用提表情"


class Stickers(Faculty):
    tools = (Tool("fish_sticker", "发一个表情包，闲聊时偶尔用", Mood, send),)

    def standing(self, fish: Fish, scene: Scene) -> Iterable[Block]:
        added = [name for name in stickers.own(fish) if name not in stickers.BUILT_IN]
        if added and not scene.scope.is_commenter:
            yield Block("另外能发的表情", ["、".join(added)], Keep.ROLLING)
