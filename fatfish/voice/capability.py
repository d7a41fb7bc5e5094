"""The tool `fish_speak`. A voice message is her line like any other, with its sound beside it."""

import re
from collections.abc import Iterator

from fatfish.core import journal, media
from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.channel import Part
from fatfish.core.erasure import Erasure
from fatfish.core.errors import BadInput
from fatfish.core.line import Extra, Line
from fatfish.core.scope import WEB
from fatfish.core.tools import Arguments, Call, Tool
from fatfish.core.turn import Turn
from fatfish.language import links, markdown, replies
from fatfish.models import metered
from fatfish.outbox import post
from fatfish.voice import speech

LONGEST = 200
"""About the minute that a voice message may last."""
LINES_BETWEEN = 6
MAY_SPEAK = "对方发的是语音。要说的话不长，这次你也可以用 fish_speak 回语音。"
_NOT_FOR_THE_EAR = re.compile(r"://|www\.|`\w|```|[{}]|\|.*\|")


class Speak(Arguments):
    text: str


def _speak(call: Call, asked: Speak) -> str:
    app, settings = call.app, call.app.settings
    text = markdown.flatten(replies.clean(asked.text, [settings.self_name]))
    if _NOT_FOR_THE_EAR.search(asked.text) or links.disarmed(text) != text:
        raise BadInput("代码、表格和链接不念，用文字回答", "text")
    if not re.search(r"\w", text) or len(text) > LONGEST:
        raise BadInput(f"text: 一条语音 1 到 {LONGEST} 个字", "text")
    chat = WEB if app.channel(call.chat).keeps_history else call.chat
    line = Line.new(
        chat,
        role="assistant",
        text=text,
        verified=not call.has_quoted,
        turn=call.turn,
        preset=settings.persona.preset,
    )
    call.said.append(text)
    try:
        audio = _recorded(call, line)
    except metered.Failed as failure:
        post.say(app, call.change, call.scope, line)
        return f"语音发不了（{failure}），这些话已经用文字发出去了，别再重复"
    line = line.but(extras=(Extra(kind="voice", audio=audio),))
    post.say(app, call.change, call.scope, line, parts=[Part(text, audio=audio)])
    return "语音已发出。别用文字重复；没有别的话就什么都不写"


def _recorded(call: Call, line: Line) -> str:
    app, voice = call.app, call.app.settings.voice
    if not app.channel(line.chat).sends_voice:
        raise metered.Failed("这里只能发文字")
    with metered.using(app, call.scope, call.line, "speak", voice) as service:
        sound = speech.spoken(app, call.scope, service, voice, line.text)
    return media.store_sound(app, call.scope, line.id, sound)


def _can_be_heard(app: App, turn: Turn) -> bool:
    return app.channel(turn.chat).sends_voice


def _is_spoken(line: Line) -> bool:
    return any(extra.kind == "voice" for extra in line.extras)


class Voice(Capability):
    tools = (
        Tool(
            "fish_speak",
            "发一条语音。只在对方想听时用，不念代码和链接。",
            Speak,
            _speak,
            enabled=speech.is_on,
            offered=_can_be_heard,
            chat_description="对方想听时发语音",
            only_reads=True,
        ),
    )

    def context(self, app: App, turn: Turn) -> Iterator[str]:
        if any(map(_is_spoken, turn.lines)) and speech.is_on(app.settings):
            hers = (line for line in turn.ongoing[-LINES_BETWEEN:] if line.role == "assistant")
            if _can_be_heard(app, turn) and not (
                turn.may_mean_danger or any(map(_is_spoken, hers))
            ):
                yield MAY_SPEAK

    def forget(self, app: App, erasure: Erasure) -> None:
        """A sound whose line was never stored goes too: no plan could have shown it."""
        sounds = media.sounds(app, erasure.scope)
        stored = {line.id for line in journal.get(app, erasure.scope, sounds)}
        for line_id, path in sounds.items():
            if erasure.takes(line_id) or line_id not in stored:
                path.unlink(missing_ok=True)
