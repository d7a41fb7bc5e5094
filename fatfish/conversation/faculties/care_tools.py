"""The owner's tools: quiet time, speaking on another channel, and how she is doing."""

from typing import Literal

from pydantic import Field

from fatfish.care import quiet, rhythm, store
from fatfish.channels.bili import drafts
from fatfish.conversation.tools import Arguments, Call, Tool
from fatfish.core import clock, journal
from fatfish.core.errors import BadInput
from fatfish.core.line import Line
from fatfish.core.scope import OWNER
from fatfish.memory import store as memories
from fatfish.mood import feelings
from fatfish.mood import store as moods
from fatfish.outbox import post, rows
from fatfish.promises import tasks
from fatfish.search import sync

INDEX_STATES = {
    "off": "关着，只按字面找",
    "ready": "正常",
    "syncing": "还有 {} 条在建索引",
    "failing": "连不上，暂时只按字面找",
}


class Quiet(Arguments):
    mode: quiet.Mode = "minutes"
    minutes: int = Field(60, ge=1, le=quiet.MOST_MINUTES)


class Say(Arguments):
    text: str = Field(min_length=1, max_length=2000)
    channel: Literal["qq", "bili"] = Field(
        "qq", description="qq 发到对方的 QQ；bili 起草一条公开动态"
    )


class Status(Arguments):
    pass


def _quiet(call: Call, asked: Quiet) -> str:
    return quiet.spoken(call.fish, quiet.switch(call.fish, call.change, asked.mode, asked.minutes))


def _say(call: Call, asked: Say) -> str:
    settings, text = call.fish.settings, asked.text.strip()
    if not text:
        raise BadInput("text: 没有要发的话", "text")
    if asked.channel == "bili":
        return drafts.propose(call.fish, call.change, text)
    if (chat := settings.owner_qq_chat) is None:
        raise BadInput("channel: QQ 没有开启，或者没填 identity.ownerQQ", "channel")
    line = Line.new(chat, role="assistant", text=text, preset=settings.persona.preset)
    post.say(call.fish, call.change, OWNER, line)
    if chat == call.chat:
        call.said.append(text)
    return (
        "那边现在没连上，连上就会发出去。" if chat.channel in call.fish.away else "已经排队发送。"
    )


def _status(call: Call, _: Status) -> str:
    fish, settings, now = call.fish, call.fish.settings, clock.now()
    state, at = store.load(fish), now.astimezone(settings.zone).time()
    value = moods.levels(fish, now)["value"]
    kept, index = memories.counts(fish, OWNER), sync.status(fish)
    spoken = len(state.spoken_today(now, settings))
    lines = [
        f"{'在睡觉' if rhythm.asleep(at, settings.schedule) else '醒着'}，"
        f"精力 {rhythm.energy(at, settings.schedule)}，心情{feelings.label(value)}（{value:.0f}）",
        f"今天主动说了 {spoken} 次，最多 {state.allowance(settings)} 次",
        f"记忆 {kept.active} 条，归档 {kept.archived} 条",
        f"待办 {tasks.count(fish, OWNER, 'open')} 件，聊天记录 {journal.count(fish, OWNER)} 条",
        "按意思找记忆：" + INDEX_STATES[index.state].format(index.pending),
    ]
    if end := quiet.until(state):
        lines.append(f"安静到{clock.spoken(end, settings.zone)}")
    if unsent := fish.db.zcard(rows.TROUBLE):
        lines.append(f"有 {unsent} 条消息可能没发出去")
    if fish.away:
        lines.append(f"现在连不上：{'、'.join(fish.away)}")
    return "\n".join(lines)


TOOLS = (
    Tool("fish_quiet", "一段时间内不主动找对方，或取消。提醒照常", Quiet, _quiet, owner_only=True),
    Tool("fish_say", "对方要你到别的渠道发话时用", Say, _say, owner_only=True),
    Tool("fish_status", "查你的状态、记忆和待办数量、索引情况", Status, _status, owner_only=True),
)
