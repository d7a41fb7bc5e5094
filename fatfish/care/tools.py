"""Her tools: a wish, quiet time, and how she is doing."""

from pydantic import Field

from fatfish.care import granting, rhythm, store, wishes
from fatfish.core import clock, danger, journal
from fatfish.core.app import App
from fatfish.core.scope import OWNER
from fatfish.core.tools import Arguments, Call, Tool, never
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
STILL_CHECKS_IN = "但对方若真有危险，你之后仍会问一次平安，所以别答应再也不找。"


class Quiet(Arguments):
    mode: granting.QuietMode = "minutes"
    minutes: int = Field(60, ge=1, le=granting.MOST_QUIET_MINUTES)


def _quiet(call: Call, asked: Quiet) -> str:
    wish = granting.quiet_wish(asked.mode, asked.minutes)
    return granting.quieten(call.app, call.change, call.line, wish)


def _wish(call: Call, wish: wishes.Wish) -> str:
    in_force = granting.grant(call.app, call.change, call.scope, call.line, wish)
    done = f"办好了。对方现在有效的要求：{in_force}。约好的提醒不受影响。"
    is_a_no = wish.kind in ("stop", "pause") and not wish.undo and call.scope.is_owner
    is_grave = call.line is not None and danger.may_be_in(call.line.content)
    return done + STILL_CHECKS_IN if is_a_no and is_grave else done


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
    if end := granting.quiet_until(state):
        lines.append(f"安静到{clock.spoken(end, settings.zone)}")
    if state.stopped:
        lines.append("你说过别再主动找你。/quiet 关 可以恢复")
    if unsent := app.db.zcard(rows.TROUBLE):
        lines.append(f"有 {unsent} 条消息可能没发出去")
    if app.away:
        lines.append(f"现在连不上：{'、'.join(app.away)}")
    return "\n".join(lines)


TOOLS = (
    Tool("fish_wish", f"记下对方认真提的要求，undo撤销。{wishes.KINDS}", wishes.Wish, _wish),
    Tool(
        "fish_quiet",
        "一段时间内不主动找对方。off 恢复，连“别再找我”一起解除。提醒照常",
        Quiet,
        _quiet,
        owner_only=True,
        offered=never,
    ),
    Tool(
        "fish_status",
        "查你的状态、记忆和待办数量、索引情况",
        Arguments,
        lambda call, _: status(call.app),
        owner_only=True,
        offered=never,
        only_reads=True,
    ),
)
