"""Tidying a scope's memories. The model sees only small clusters that hold something new."""

from datetime import datetime, timedelta
from typing import Literal

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.errors import TryAgain
from fatfish.core.jobs import Job
from fatfish.core.record import Data, Log
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.memory import comparing, health, phrasing, prompts, store
from fatfish.memory.merging import MOST_OBSERVATIONS, Outcome, Plan, Table
from fatfish.memory.record import Memory
from fatfish.models import budget, chat
from fatfish.models.openai import Rejected
from fatfish.search.find import neighbours

CROWDED, EVERY_EXTRACTIONS, GAP = 240, 20, timedelta(minutes=10)
MOST_SEEDS, MOST_CLUSTERS, CLUSTER_SIZE, MOST_LOOSE = 200, 30, 5, 16
ALIKE, ON_ONE_TOPIC = 0.4, 0.3
WORTH_A_RUN, FEW_WAIT = 5, timedelta(days=3)
MOST_TRIES, RUNS_KEPT = 3, 50


class Run(Data):
    at: datetime
    outcome: Literal["done", "nothing", "refused", "failed"]
    shown: int = 0
    merged: int = 0
    superseded: int = 0
    folded: int = 0
    rejected: int = 0


def request(change: Change, scope: Scope, *, at_once: bool = False) -> None:
    """`at_once`: even if the last run was under `GAP` ago."""
    change.hincrby(_key(scope), "urgent" if at_once else "requested")
    change.owe(store.CONSOLIDATE, scope)


def has_work(app: App, scope: Scope, *, however_little: bool) -> bool:
    """A few new memories wait some nights for company: extraction has compared them already."""
    changed = store.ranked(app, scope, "changed", WORTH_A_RUN)
    long_ago = (clock.now() - FEW_WAIT).timestamp()
    return len(changed) == WORTH_A_RUN or any(
        however_little or memory.last_seen <= long_ago for memory in changed
    )


def note(change: Change, scope: Scope, cause: Literal["extractions", "requested"]) -> None:
    """Count a reason for a run. The wait lets a few of them share one."""
    change.hincrby(_key(scope), cause)
    change.owe(store.CONSOLIDATE, scope, clock.now() + store.CONSOLIDATION_CHECK)


def runs(scope: Scope) -> Log[Run]:
    return Log(store.key(scope, "consolidation:runs"), Run, RUNS_KEPT)


def consolidate_all(app: App, job: Job) -> None:
    """The job `background.consolidate-all`."""
    with job.change() as change:
        for scope in store.scopes(app):
            request(change, scope, at_once=True)


def consolidate(app: App, job: Job) -> datetime | None:
    """The job `background.consolidate`. Its key is a scope."""
    scope, now = Scope(job.key), clock.now()
    state, size = app.db.hgetall(_key(scope)), app.db.zcard(store.key(scope, "active"))
    owed = {name: int(state.get(name, 0)) for name in ("urgent", "requested", "extractions")}
    is_due = (
        owed["urgent"]
        or owed["requested"]
        or owed["extractions"] >= EVERY_EXTRACTIONS
        or int(state.get("size", 0)) <= CROWDED < size
    )
    is_on = app.settings.enabled and app.settings.memory.enabled
    if not (is_due and is_on) or chat.lacks_key(app):
        return None
    allowed = clock.from_stamp(float(state.get("at", 0))) + GAP
    if allowed > now and not owed["urgent"]:
        return allowed
    budget.admit(app, scope, "consolidate")
    table, seeds = _table(app, scope)
    with job.change() as change:
        run = _run(app, job, change, table, size)
        if seeds and run.outcome != "failed":
            change.zrem(store.key(scope, "changed"), *seeds)
        for name, count in owed.items():  # what was asked for meanwhile is still owed
            change.hincrby(_key(scope), name, -count)
        left = size - run.merged - run.superseded - run.folded
        change.hset(_key(scope), mapping={"size": left, "at": now.timestamp() if run.shown else 0})
        runs(scope).add(change, run)
    return None


def _key(scope: Scope) -> str:
    return store.key(scope, "consolidation")


def _run(app: App, job: Job, change: Change, table: Table, size: int) -> Run:
    scope, now, shown = Scope(job.key), clock.now(), len(table.memories)
    if not shown:
        return Run(at=now, outcome="nothing")
    material = table.shown(app.settings.zone)
    try:
        plan = chat.ask_json(app, scope, "consolidate", prompts.CONSOLIDATE, material, Plan)
    except (chat.BadAnswer, Rejected) as error:
        if isinstance(error, chat.BadAnswer) and job.tries + 1 < MOST_TRIES:
            raise TryAgain(f"consolidation: {error}") from None
        health.fail(change, scope, "consolidate")
        return Run(at=now, outcome="failed", shown=shown)
    outcome = table.outcome(plan, now)
    if _kept_share(table, outcome, size) < app.settings.memory.consolidate_keep_ratio:
        health.fail(change, scope, "consolidate-refused")
        return Run(at=now, outcome="refused", shown=shown, rejected=outcome.counts["rejected"])
    for before in table.memories.values():
        if after := outcome.changed.get(before.id):
            store.save(change, after, before)
            change.zrem(store.key(scope, "changed"), after.token)
    return Run(
        at=now, outcome="done" if outcome.changed else "nothing", shown=shown, **outcome.counts
    )


def _kept_share(table: Table, outcome: Outcome, size: int) -> float:
    texts = [comparing.canonical(memory.text) for memory in table.memories.values()]
    distinct = max(1, size - len(texts) + len(set(texts)))
    return 1 - len(outcome.lost) / distinct


def _table(app: App, scope: Scope) -> tuple[Table, list[str]]:
    """What the model is to see, and the changed memories that have now been looked at."""
    changed = store.ranked(app, scope, "changed", MOST_SEEDS)
    loose, excess = _loose(app, scope, {memory.id for memory in changed})
    clusters, taken, seen = list[list[Memory]](), {memory.id for memory in loose}, []
    for seed in changed:
        if len(clusters) == MOST_CLUSTERS:
            break
        seen.append(seed.token)
        if seed.id in taken or not _may_change(seed):
            continue
        near = neighbours(app, store.corpus(scope), seed.text)
        # No model has compared one that was typed in with what she knew.
        least = ALIKE if seed.line_ids else ON_ONE_TOPIC
        alike = store.load(app, scope, (one.id for one in near if one.likeness >= least))
        others = [
            one
            for one in alike
            if one.id not in (seed.id, *taken) and one.speaker == seed.speaker and _may_change(one)
        ]
        if others:
            clusters.append([seed, *others][:CLUSTER_SIZE])
            taken.update(memory.id for memory in clusters[-1])
            seen += [memory.token for memory in clusters[-1][1:]]
    return Table(clusters, loose, excess), seen


def _loose(app: App, scope: Scope, changed: set[str]) -> tuple[list[Memory], int]:
    """The oldest of what she noticed without being told, if there is too much and some is new."""
    events = store.ranked(app, scope, "active:event", MOST_SEEDS)
    loose = [one for one in reversed(events) if not one.confirmed and _may_change(one)]
    if len(loose) <= MOST_OBSERVATIONS or changed.isdisjoint(one.id for one in loose):
        return [], 0
    return loose[:MOST_LOOSE], min(len(loose), MOST_LOOSE) - MOST_OBSERVATIONS


def _may_change(memory: Memory) -> bool:
    """A long one is shown cut, so the model could not keep all of it."""
    is_whole = len(memory.text) <= phrasing.LONGEST_LINE
    return memory.state == "active" and is_whole and not (memory.pinned or memory.shared)
