"""Her tools and commands: a wish, quiet time, and how she is doing."""

from typing import Literal

from pydantic import Field

from fatfish.care import hours, rhythm, store, wishes
from fatfish.care.wishes import Wish
from fatfish.core import clock, danger, journal
from fatfish.core.app import App
from fatfish.core.capability import Command
from fatfish.core.line import Line
from fatfish.core.scope import OWNER
from fatfish.core.store import Change
from fatfish.core.tools import Arguments, Call, Tool, never
from fatfish.memory import store as memories
from fatfish.mood import feelings
from fatfish.mood import store as moods
from fatfish.outbox import rows
from fatfish.promises import store as promises
from fatfish.search import sync

QuietMode = Literal["minutes", "today", "off"]
MOST_QUIET_MINUTES = hours.LONGEST_PAUSE.days * 24 * 60
INDEX_STATES = {
    "off": "关着，只按字面找",
    "ready": "正常",
    "syncing": "还有 {} 条在建索引",
    "failing": "连不上，暂时只按字面找",
}
STILL_CHECKS_IN = "但对方若真有危险，你之后仍会问一次平安，所以别答应再也不找。"


class Quiet(Arguments):
    mode: QuietMode = "minutes"
    minutes: int = Field(60, ge=1, le=MOST_QUIET_MINUTES)

    @property
    def wish(self) -> Wish:
        value = "today" if self.mode == "today" else str(self.minutes)
        return Wish(kind="pause", value=value, undo=self.mode == "off")


def _quieten(app: App, change: Change, line: Line, wish: Wish) -> str:
    """Start or end quiet mode, and say truly how things stand."""
    settings, schedule = app.settings, app.settings.schedule
    with store.editing(app, change) as state:
        wishes.grant(app, change, OWNER, line.but(text=""), wish)
    if end := state.quiet_end():
        return f"安静到{clock.spoken(end, settings.zone)}：不主动找你，消息照回，提醒照常。"
    if not (schedule.enabled and schedule.max_pokes_per_day and schedule.poke_chance):
        return "安静模式关了。不过设置里没开“主动找你说话”，所以还是不会主动找你。"
    but = f"（{'；'.join(state.hours)} 除外）" if state.hours else ""
    return f"安静模式关了，之后还会主动找你{but}。"


def _quiet(app: App, change: Change, line: Line, words: str) -> str:
    is_off = words.lower() in ("off", "0", "关", "关闭", "关掉", "取消")
    wish = Wish(kind="pause", value=words[: wishes.LONGEST_VALUE], undo=is_off)
    return _quieten(app, change, line.but(at=clock.now()), wish)


def _wish(call: Call, wish: Wish) -> str:
    person = wishes.grant(call.app, call.change, call.scope, call.line, wish)
    in_force = wishes.summary(person, call.app.settings)
    done = f"办好了。对方现在有效的要求：{in_force}。约好的提醒不受影响。"
    return done + STILL_CHECKS_IN * (wish.is_a_no and danger.may_be_in(call.line.content))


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
    if end := state.quiet_end():
        lines.append(f"安静到{clock.spoken(end, settings.zone)}")
    if state.stopped:
        lines.append("你说过别再主动找你。/quiet 关 可以恢复")
    if unsent := app.db.zcard(rows.TROUBLE):
        lines.append(f"有 {unsent} 条消息可能没发出去")
    if app.away:
        lines.append(f"现在连不上：{'、'.join(app.away)}")
    return "\n".join(lines)


TOOLS = (
    Tool("fish_wish", f"记下对方认真提的要求，undo撤销。{wishes.KINDS}", Wish, _wish),
    Tool(
        "fish_quiet",
        "一段时间内不主动找对方。off 恢复，连“别再找我”一起解除。提醒照常",
        Quiet,
        lambda call, asked: _quieten(call.app, call.change, call.line, asked.wish),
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
COMMANDS = (
    Command("status", "/status　我现在的状态", lambda app, *_: status(app)),
    Command(
        "quiet", "/quiet　一小时不主动找你；也可以写 /quiet 30分钟、/quiet 今天、/quiet 关", _quiet
    ),
)
