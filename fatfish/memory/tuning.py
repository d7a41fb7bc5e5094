"""Self-tuning: proposals from what happened to memories. They wait for the owner's yes."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal

from fatfish.core import clock, config
from fatfish.core.app import App
from fatfish.core.errors import BadInput, NotFound
from fatfish.core.record import Data
from fatfish.core.settings.memory import Memory as Rules
from fatfish.core.store import Change
from fatfish.memory import store
from fatfish.memory.record import KINDS, Memory

PROPOSALS, VERSIONS = "ff:memories:tuning:proposals", "ff:memories:tuning:versions"
EVIDENCE = "ff:memories:evidence"
HALF_LIFE_REACH, THRESHOLD_REACH = 0.4, 0.3
ENOUGH_REVIVED, ENOUGH_FADED, ENOUGH_CORRECTED = 3, 30, 5
USUAL_SHARE = 0.1
"""Up to this share of revivals or corrections is no sign that anything is set wrong."""
TUNED = *(f"halfLifeDays.{kind}" for kind in KINDS), "archiveThreshold", "hintEnergy"
Values = dict[str, float]
Cause = Literal["revived", "unused", "corrected"]


class Proposal(Data):
    setting: str
    current: float
    proposed: float
    cause: Cause
    reason: str


class Version(Data):
    version: int
    at: datetime
    values: Values


def save_counted(change: Change, after: Memory, before: Memory) -> Memory:
    """Store a changed memory, and count what happened to it as evidence."""
    store.save(change, after, before)
    if (before.state, after.state) == ("active", "faded"):
        change.hincrby(EVIDENCE, f"faded:{before.kind}")
    elif (before.state, after.state) == ("faded", "active"):
        change.hincrby(EVIDENCE, f"revived:{before.kind}")
    if before.text != after.text:
        change.hincrby(EVIDENCE, "corrected")
    return after


def count_mentions(change: Change, count: int) -> None:
    if count:
        change.hincrby(EVIDENCE, "mentioned", count)


def proposed(rules: Rules, seen: Counter[str]) -> list[Proposal]:
    current, fields = _values(rules), dict(config.fields(Rules))
    found = []
    for setting, step, cause, reason in _steps(seen):
        low, high = (
            getattr(rule, name)
            for rule, name in zip(fields[setting].metadata, ("ge", "le"), strict=True)
        )
        value = min(high, max(low, round(current[setting] * (1 + step), 4)))
        if value != current[setting]:
            found.append(
                Proposal(
                    setting=setting,
                    current=current[setting],
                    proposed=value,
                    cause=cause,
                    reason=reason,
                )
            )
    return found


def propose(app: App, change: Change) -> None:
    change.delete(PROPOSALS)
    seen = Counter({name: int(count) for name, count in app.db.hgetall(EVIDENCE).items()})
    for proposal in proposed(app.settings.memory, seen):
        change.rpush(PROPOSALS, proposal.dump())


def proposals(app: App) -> list[Proposal]:
    """One whose setting has been changed by hand since no longer stands."""
    stored = map(Proposal.model_validate_json, app.db.lrange(PROPOSALS, 0, -1))
    current = _values(app.settings.memory)
    return [one for one in stored if current[one.setting] == one.current]


def versions(app: App) -> list[Version]:
    """Newest first."""
    return [Version.model_validate_json(one) for one in app.db.lrange(VERSIONS, 0, -1)]


def accept(app: App) -> None:
    if not (standing := proposals(app)):
        raise BadInput("there is no proposal to accept", zh="现在没有可以采纳的建议")
    _adopt(app, {one.setting: one.proposed for one in standing})


def revert(app: App, number: int) -> None:
    if not (version := next((one for one in versions(app) if one.version == number), None)):
        raise NotFound("version: there is no such version", "version", zh="没有这一版参数")
    _adopt(app, version.values)


def _steps(seen: Counter[str]) -> Iterator[tuple[str, float, Cause, str]]:
    """A setting, the share by which to move it, and why."""
    for kind in KINDS:
        faded, revived = seen[f"faded:{kind}"], seen[f"revived:{kind}"]
        if share := _excess(revived, faded, ENOUGH_REVIVED):
            reason = f"这一类淡忘了 {faded} 条，有 {revived} 条又被找了回来，忘得太快了"
            yield f"halfLifeDays.{kind}", min(share, HALF_LIFE_REACH), "revived", reason
        elif faded >= ENOUGH_FADED and not revived:
            reason = f"这一类淡忘了 {faded} 条，没有一条再被问起"
            yield f"halfLifeDays.{kind}", -0.1, "unused", reason
    faded, revived = (
        sum(seen[f"{what}:{kind}"] for kind in KINDS) for what in ("faded", "revived")
    )
    if share := _excess(revived, faded, 2 * ENOUGH_REVIVED):
        reason = f"一共淡忘了 {faded} 条，有 {revived} 条又被找了回来，可以晚些归档"
        yield "archiveThreshold", -min(share, THRESHOLD_REACH), "revived", reason
    if share := _excess(seen["corrected"], seen["mentioned"], ENOUGH_CORRECTED):
        reason = (
            f"肯定地提起过 {seen['mentioned']} 次，被更正了 {seen['corrected']} 次，该多说“好像”"
        )
        yield "hintEnergy", min(share, THRESHOLD_REACH), "corrected", reason


def _excess(part: int, whole: int, enough: int) -> float:
    """`part`'s share of `whole`, if there is enough of it and it is more than usual."""
    share = part / whole if whole else 0
    return round(share, 2) if part >= enough and share > USUAL_SHARE else 0


def _values(rules: Rules) -> Values:
    flat = rules.model_dump(by_alias=True)
    flat |= {f"halfLifeDays.{kind}": days for kind, days in flat["halfLifeDays"].items()}
    return {setting: flat[setting] for setting in TUNED}


def _adopt(app: App, values: Values) -> None:
    """The values before it become a version too, unless the latest version has them."""
    before, known = _values(app.settings.memory), versions(app)
    patch: dict[str, Any] = {"halfLifeDays": {}}
    for setting, value in values.items():
        section, _, name = setting.rpartition(".")
        (patch[section] if section else patch)[name] = value
    config.update(app, {"memory": patch})
    kept = [before | values] if known and known[0].values == before else [before, before | values]
    with app.change() as change:
        for number, one in enumerate(kept, len(known) + 1):
            change.lpush(VERSIONS, Version(version=number, at=clock.now(), values=one).dump())
        change.delete(PROPOSALS, EVIDENCE)  # it was evidence about the old values
