"""Checking a model's plan for tidying memories, and working out what it would leave. Pure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from fatfish.core import clock
from fatfish.core.record import Data
from fatfish.core.text import defused
from fatfish.memory import comparing, dating, phrasing, revising
from fatfish.memory.record import Memory, joined

MOST_OBSERVATIONS = 8
LONGEST_MERGED = 300
# The share of each original's words that a new text must keep, and of its own that they must hold.
MERGE_KEEPS, FOLD_KEEPS, SUPPORTED = 1.0, 0.5, 0.8


class Union(Data):
    ids: list[int]
    text: str


class Plan(Data):
    merge: list[Union] = []
    conflicts: list[list[int]] = []
    fold: list[Union] = []


@dataclass
class Outcome:
    changed: dict[str, Memory] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    """Memories `merged`, `superseded` and `folded`, and steps that were `rejected` by a check."""
    lost: set[str] = field(default_factory=set)
    """The distinct facts that the plan, taken at its word, would not keep."""


class Table:
    """The clusters as the model sees them, numbered. `loose` are the observations to fold."""

    def __init__(self, clusters: Sequence[Sequence[Memory]], loose: Sequence[Memory], excess: int):
        self._groups = [*clusters, *([loose] if loose else [])]
        self._loose, self._excess = loose, excess
        self.memories = dict(enumerate((one for group in self._groups for one in group), 1))

    def shown(self, zone: tzinfo) -> str:
        numbers, rows = {one.id: number for number, one in self.memories.items()}, []
        for count, group in enumerate(self._groups, 1):
            task = f"（零散观察，请减少 {self._excess} 条）" if group is self._loose else ""
            rows.append(f"第 {count} 组{task}")
            for one in group:
                day = clock.from_stamp(one.valid_from).astimezone(zone).date()
                rows.append(f"{numbers[one.id]} [{day}] {phrasing.sentence(one)}")
        return defused("\n".join(rows))

    def outcome(self, plan: Plan, now: datetime) -> Outcome:
        outcome = Outcome()
        for union in plan.merge:
            self._unite(outcome, union, now, folding=False)
        for ids in plan.conflicts:
            self._settle(outcome, ids)
        for union in plan.fold:
            self._unite(outcome, union, now, folding=True)
        return outcome

    def _members(self, outcome: Outcome, ids: list[int]) -> list[Memory]:
        """Empty unless they are two or more of one group, and no earlier step took any."""
        members = [self.memories[id] for id in dict.fromkeys(ids) if id in self.memories]
        named = {member.id for member in members}
        is_one_group = any(named <= {one.id for one in group} for group in self._groups)
        is_sound = len(members) == len(ids) > 1 and is_one_group
        return members if is_sound and named.isdisjoint(outcome.changed) else []

    def _unite(self, outcome: Outcome, union: Union, now: datetime, folding: bool) -> None:
        members, text = self._members(outcome, union.ids), comparing.clean(union.text)
        if folding and not {one.id for one in members} <= {one.id for one in self._loose}:
            members = []
        dropped = [one for one in members if not _keeps(text, one, folding)]
        outcome.lost.update(comparing.canonical(one.text) for one in dropped)
        if not members or dropped or not _may_unite(text, members, folding):
            outcome.counts["rejected"] += 1
            return
        first, *rest = sorted(members, key=lambda one: (one.first_seen, one.id))
        outcome.changed[first.id] = winner = _united(text, first, rest, now)
        outcome.changed |= {one.id: revising.superseded(one, winner, merged=True) for one in rest}
        outcome.counts["folded" if folding else "merged"] += len(rest)

    def _settle(self, outcome: Outcome, ids: list[int]) -> None:
        pair = sorted(self._members(outcome, ids), key=lambda one: one.valid_from)
        if (
            len(pair) != 2
            or pair[0].valid_from == pair[1].valid_from
            or not revising.is_about_the_same(*pair)
            or not revising.may_replace(*pair[::-1])
        ):
            outcome.counts["rejected"] += 1
            return
        old, new = pair
        if not _plainly_conflict(old, new):
            outcome.lost.add(comparing.canonical(old.text))
        outcome.changed[new.id] = new.but(first_seen=min(old.first_seen, new.first_seen))
        outcome.changed[old.id] = revising.superseded(old, new)
        outcome.counts["superseded"] += 1


def _keeps(text: str, member: Memory, folding: bool) -> bool:
    if folding:
        return comparing.coverage(dating.timeless(member.text), text) >= FOLD_KEEPS
    has_numbers = comparing.numbers(member.text) <= comparing.numbers(text)
    return has_numbers and comparing.coverage(member.text, text, things=True) >= MERGE_KEEPS


def _may_unite(text: str, members: list[Memory], folding: bool) -> bool:
    originals = " ".join(one.text for one in members)
    if len(text) > LONGEST_MERGED or comparing.coverage(text, originals) < SUPPORTED:
        return False
    if not comparing.numbers(text) <= comparing.numbers(originals):
        return False
    return all(
        revising.is_about_the_same(one, other)
        and one.verified == other.verified
        and comparing.is_negative(one.text) == comparing.is_negative(text)
        and (folding or comparing.may_be_the_same(one.text, other.text))
        for one in members
        for other in members
    )


def _united(text: str, first: Memory, rest: list[Memory], now: datetime) -> Memory:
    members = [first, *rest]
    freshest = max(members, key=lambda one: one.charged_at)
    return revising.with_wording(first, text, now.timestamp()).but(
        hits=sum(one.hits for one in members),
        importance=max(one.importance for one in members),
        confidence=max(one.confidence for one in members),
        confirmed=all(one.confirmed for one in members),
        valid_from=max(one.valid_from for one in members),
        last_seen=max(one.last_seen for one in members),
        charge=freshest.charge,
        charged_at=freshest.charged_at,
        stored_lines=joined(*(one.stored_lines for one in members)),
        stored_cues=revising.all_cues(*members),
    )


def _plainly_conflict(old: Memory, new: Memory) -> bool:
    """Whether the words alone show that the older one is no longer true."""
    ours, theirs = (comparing.content(comparing.affirmed(one.text)) for one in (old, new))
    return ours == theirs or old.topic == new.topic != ""
