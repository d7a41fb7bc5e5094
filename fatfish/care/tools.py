"""The owner's tools: quiet time, and how she is doing."""

from pydantic import Field

from fatfish.care import quiet, rhythm, store
from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.scope import OWNER
from fatfish.core.tools import Arguments, Call, Tool
from fatfish.memory import store as memories
from fatfish.mood import feelings
from fatfish.mood import store as moods
from fatfish.outbox import rows
from fatfish.promises import store as promises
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


def _quiet(call: Call, asked: Quiet) -> str:
    return quiet.spoken(call.app, quiet.switch(call.app, call.change, asked.mode, asked.minutes))


def status(app: App) -> str:
    settings, now = app.settings, clock.now()
    state, at = store.load(app), now.astimezone(settings.zone).time()
    value = moods.levels(app, now)["value"]
    kept, index = memories.counts(app, OWNER), sync.status(app)
    spoken = len(state.spoken_today(now, settings))
    lines = [
        f"{'在睡觉' if rhythm.asleep(at, settings.schedule) else '醒着'}，"
        f"精力 {rhythm.energy(at, settings.schedule)}，心情{feelings.label(value)}（{value:.0f}）",
        f"今天主动说了 {spoken} 次，最多 {state.allowance(settings)} 次",
        f"记忆 {kept.active} 条，归档 {kept.archived} 条",
        f"待办 {promises.count(app, OWNER, 'open')} 件，聊天记录 {journal.count(app, OWNER)} 条",
        "按意思找记忆：" + INDEX_STATES[index.state].format(index.pending),
    ]
    if end := quiet.until(state):
        lines.append(f"安静到{clock.spoken(end, settings.zone)}")
    if unsent := app.db.zcard(rows.TROUBLE):
        lines.append(f"有 {unsent} 条消息可能没发出去")
    if app.away:
        lines.append(f"现在连不上：{'、'.join(app.away)}")
    return "\n".join(lines)


TOOLS = (
    Tool("fish_quiet", "一段时间内不主动找对方，或取消。提醒照常", Quiet, _quiet, owner_only=True),
    Tool(
        "fish_status",
        "查你的状态、记忆和待办数量、索引情况",
        Arguments,
        lambda call, _: status(call.app),
        owner_only=True,
    ),
)
