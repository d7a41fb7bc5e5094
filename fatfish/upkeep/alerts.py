"""Telling the owner, once, that something she depends on is away: in chat, by banner, by alert."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256

from fatfish.channels.alerts import push
from fatfish.core import clock, inbox, outage
from fatfish.core.app import App
from fatfish.core.faults import Finding, finding
from fatfish.core.jobs import Job
from fatfish.core.outage import Outage
from fatfish.core.scope import OWNER
from fatfish.models import budget, chat
from fatfish.models.chat import MODEL
from fatfish.outbox import post
from fatfish.upkeep.backup import stored
from fatfish.wiring import CHANNELS

log = logging.getLogger(__name__)

ALERTED = {MODEL: MODEL} | {one.name: one.faults for one in CHANNELS if one.faults}
"""The services whose outages the owner hears of, and where their words are in `faults.toml`."""
PATIENCE = timedelta(minutes=2)
PUSH_AGAIN = timedelta(minutes=5)
PUSHED_KEPT = timedelta(days=30)


@dataclass(frozen=True)
class Trouble:
    service: str
    cause: str
    message: str
    message_en: str
    since: datetime | None = None


def troubles(app: App) -> list[Trouble]:
    """What the console's banner shows."""
    found = {away.service: (_words(away), away.since) for away in outage.every(app)}
    others = {}
    if chat.lacks_key(app):
        others[MODEL] = finding(MODEL, "fail", "no_key")
    if (state := budget.current(app).state) != "ok":
        others["budget"] = finding("budget", "warn", state)
    if failure := stored.failure(app):
        others["backup"] = finding("backups", "fail", failure)
    every = found | {service: (words, None) for service, words in others.items()}
    return [
        Trouble(service, words.code, words.whole_zh, words.whole_en, since)
        for service, (words, since) in every.items()
    ]


def tell(app: App, job: Job) -> datetime | None:
    """The job `delivery.alert`. Its key is the service."""
    away = outage.current(app, job.key)
    if away is None or away.service not in ALERTED:
        return None
    again = [_tell_in_chat(app, job, away), _push(app, away)]
    return min(filter(None, again), default=None)


def tell_of_budget(app: App, job: Job) -> None:
    """The job `delivery.budget-notice`. Its key is one who has had their share, or `owner`."""
    day, now, used = budget.key(app), budget.current(app), budget.spenders(app)
    with job.change() as change:
        if job.key != "owner":
            words = f"{_spender(job.key)}今天用了 {used.get(job.key, 0):,} token，用完了自己那份"
            post.tell_owner(app, change, f"{words.strip()}，我先不回了，剩下的留给别人。明天恢复。")
        elif now.others_wait and not app.db.hexists(day, "told"):
            words = finding("budget", "warn", now.state).whole_zh
            most = "".join(f"别人里用得最多的是{_spender(name)}。" for name in list(used)[:1])
            change.hset(day, "told", 1)
            post.tell_owner(app, change, f"{words}。{most}和你聊天、给你的提醒都照常。")


def _spender(name: str) -> str:
    """`group:1`, a person's scope, or a speaker `in` a group."""
    ids = [part.rpartition(":")[2] for part in name.split(" in ")]
    if len(ids) > 1:
        return f"群 {ids[1]} 里的 {ids[0]} "
    return f"群 {ids[0]} " if name.startswith("group:") else f" {ids[0]} "


def _words(away: Outage) -> Finding:
    return finding(ALERTED.get(away.service, MODEL), "fail", away.cause)


def _tell_in_chat(app: App, job: Job, away: Outage) -> datetime | None:
    if away.service != MODEL:
        return None
    if away.cause != "no_key" and (due := away.since + PATIENCE) > clock.now():
        return due
    waiting = [item.line.chat for item in inbox.waiting(app, OWNER) if not item.is_thought]
    notice = f"我暂时回不了消息：{_words(away).whole_zh}。消息都留着，恢复后我会接着回。"
    told = f"ff:outages:told:{away.service}"
    if app.db.get(told) != away.since.isoformat():
        with job.change() as change:
            change.set(told, away.since.isoformat())
            post.tell_owner(app, change, notice, waiting[-1] if waiting else None)
    return None


def _push(app: App, away: Outage) -> datetime | None:
    """Each address hears of an outage once. One that could not be reached is tried again."""
    if not away.needs_owner and (due := away.since + PATIENCE) > clock.now():
        return due
    again = None
    for number, url in enumerate(app.settings.alerts.urls, 1):
        told = f"ff:outages:pushed:{away.service}:{sha256(url.encode()).hexdigest()[:16]}"
        if app.db.get(told) == away.since.isoformat():
            continue
        outcome = push.send(url, f"{app.settings.self_name}需要你", _words(away).whole_zh)
        if outcome.fault:
            log.warning("The alert to address %d failed: %s", number, outcome.fault)
        if outcome.fault == "not_delivered":
            again = clock.now() + PUSH_AGAIN
        elif not outcome.fault:
            app.db.set(told, away.since.isoformat(), ex=PUSHED_KEPT)
    return again
