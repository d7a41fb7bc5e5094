"""Whose words a message in a work session is: the owner's, a plugin's, or nobody knows."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from fatfish.core import clock, config
from fatfish.core.app import App
from fatfish.core.scope import OWNER
from fatfish.core.settings.memory import Memory as Rules
from fatfish.core.store import Change
from fatfish.memory import store

Trust = Literal["human", "plugin", "unknown"]
LINES, LAST_SEEN = store.key(OWNER, "sources:lines"), store.key(OWNER, "sources:seen")

# What the harness itself adds to carry on work that someone began. None is a new speaker.
HOUSEKEEPING = {
    *("agent-instructions", "agent-message", "goal", "model-selection", "plan-mode", "ptc-mode"),
    *("repeat-tool-reminder", "runtime-context", "session-reference", "skill-catalog"),
    *("subagent-settled", "tool-goal", "tool-jobs", "user-approval", "user-question-reply"),
    "working-directory",
}
_PLUGINS = *HOUSEKEEPING, "cordis-host-runner", "plugin", "schedule"
DEFAULTS: dict[str, Trust] = {"user": "human", **dict.fromkeys(_PLUGINS, "plugin")}
_BRACKETED = r"(?:\([^()]*\)|（[^（）]*）|\[[^\[\]]*\]|［[^［］]*］|【[^【】]*】|\s)++"
_TIMER = (
    r"^\W{0,3}(?:系统(?:消息|提示|通知)|定时|计时器|自动(?:消息|触发|提醒)|心跳|生物钟)"
    r"|^[\[［【](?:身份|系统|提醒|这阵子|看的那晚)|(?:用户|主人)已经?.{0,16}[没未]有?(?:说话|回复|发消息)"
    r"|^现在是?.{0,24}\d[:：点].{0,40}请你?(?:主动|提醒|问候)"
    r"|(?i:^\W{0,3}(?:system|timer|cron|heartbeat|scheduled|reminder)\b[\w ]{0,16}[:\]>])"
)


@dataclass(frozen=True)
class Source:
    name: str
    trust: Trust
    is_default: bool
    lines: int
    last_seen: float | None
    unverified: int


def trust(rules: Rules, source: str) -> Trust:
    return _chosen(rules, source) or DEFAULTS.get(source.casefold(), "unknown")


def classify(rules: Rules, source: str, text: str) -> Trust:
    """Like `trust`, but an unknown source's aside or timer's notice counts as a plugin's."""
    found = trust(rules, source)
    if found == "unknown" and (re.fullmatch(_BRACKETED, text) or re.search(_TIMER, text[:200])):
        return "plugin"
    return found


def note(change: Change, source: str) -> None:
    change.hincrby(LINES, source)
    change.hset(LAST_SEEN, source, clock.now().timestamp())


def listed(app: App) -> list[Source]:
    """Those that have been heard or classified by the owner, the latest first."""
    rules, lines, seen = app.settings.memory, app.db.hgetall(LINES), app.db.hgetall(LAST_SEEN)
    unverified = Counter(memory.source for memory in store.every(app, OWNER, "unverified"))
    names = dict.fromkeys(
        [*lines, *unverified, *rules.human_sources, *rules.plugin_sources, "user"]
    )
    found = [
        Source(
            name,
            trust(rules, name),
            is_default=not _chosen(rules, name),
            lines=int(lines.get(name, 0)),
            last_seen=float(seen[name]) if name in seen else None,
            unverified=unverified[name],
        )
        for name in names
    ]
    return sorted(found, key=lambda source: -(source.last_seen or 0))


def reclassify(app: App, source: str, to: Trust) -> None:
    """`unknown` goes back to the default. What a human source has said becomes verified."""
    rules = app.settings.memory
    lists = {"human": rules.human_sources, "plugin": rules.plugin_sources}
    patch = {
        f"{kind}Sources": [name for name in names if name.casefold() != source.casefold()]
        + ([source] if kind == to else [])
        for kind, names in lists.items()
    }
    config.update(app, {"memory": patch})
    if to == "human":
        _change_unverified(app, source, verified=True)


def retract(app: App, source: str) -> int:
    """Archive the source's unverified memories for good. Returns how many."""
    return _change_unverified(app, source, state="retracted")


def _change_unverified(app: App, source: str, **fields: object) -> int:
    every = store.every(app, OWNER, "unverified")
    found = [memory for memory in every if memory.source.casefold() == source.casefold()]
    with app.change() as change:
        for memory in found:
            store.save(change, memory.but(**fields), memory)
    return len(found)


def _chosen(rules: Rules, source: str) -> Trust | None:
    if source.casefold() in map(str.casefold, rules.human_sources):
        return "human"
    return "plugin" if source.casefold() in map(str.casefold, rules.plugin_sources) else None
