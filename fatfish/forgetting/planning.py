"""Making a plan. Nothing here changes anything.

A plan takes only what is surely part of the thing asked for. What merely matches is offered.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, datetime

from more_itertools import map_reduce, unique_everseen

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.channel import Channel
from fatfish.core.erasure import Item
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.text import folded
from fatfish.diary import lookup
from fatfish.diary.keys import day_of
from fatfish.forgetting import lines, memories
from fatfish.forgetting.plan import LINES, Choice, Plan
from fatfish.forgetting.words import Words, codes, gist, giving_away
from fatfish.memory import recall, store
from fatfish.memory.comparing import coverage
from fatfish.memory.record import Memory

EVER = clock.from_stamp(0)
MOST_BY_MEANING, CLOSE_TO_THE_BEST = 10, 0.8
FEW = 3
"""More memories than this share a name or a subject, and their other words are beside the point."""
NEWEST_OF_ALL = 1000
BY_CHOICE_ONLY = "reminder", "wish"
"""She would be breaking her word without these, so no plan takes or ticks one."""


def for_memory(app: App, memory: Memory) -> Plan:
    scope = memory.scope
    replaced = list(memories.replaced_by(app, scope, [memory.id]))
    itself = [memory, *(one for one in replaced if one.merged)]
    texts = [version.text for one in itself for version in memories.versions(one)]
    words = Words(word for text in texts for word in giving_away(text))
    said, stored = _search(app, scope, words)
    taken = [item for one in _with_their_lines(app, scope, itself, said, stored) for item in one]
    alike = (one.memory for one in recall.deliberate(app, scope, memory.text, MOST_BY_MEANING))
    own = (one for one in alike if not scope.is_group or one.speaker == memory.speaker)
    found = [*stored, *lines.items(app, scope, said), *map(memories.item, (*replaced, *own))]
    found += _made_of(app, scope, taken)
    plan = Plan(scope, _distinct(taken), words=words.all)
    return _offering(app, plan, map(Choice, _ranked(found, words)))


def for_words(
    app: App, scope: Scope, query: str, speaker: str = "", going: Collection[str] = ()
) -> Plan:
    """What says the words themselves is ticked, but for reminders.

    In a group, `speaker` is whose memory is meant. `going` is the request, which goes anyway.
    """
    asked = Words([gist(query) or query])
    own, alike = _named_and_alike(app, scope, query, asked, speaker)
    meant = own or alike
    tells = giving_away if len(meant) <= FEW else codes
    words = Words([*asked.all, *(word for one in meant for word in tells(one.text))])
    said, stored = _search(app, scope, words)
    if not (meant or stored) and all(line.id in going for line in said):
        found = lookup.search(app, scope, query, MOST_BY_MEANING, in_a_day=0, most_days=0)
        said = journal.get(app, scope, (one.id for one in found if one.who))
    whole = _with_their_lines(app, scope, meant, said, stored)
    whole = [[item for item in one if item.id not in going] for one in whole]
    loose = [*stored, *lines.items(app, scope, said), *map(memories.item, alike)]
    # A memory that only means the same is taken for the one meant if nothing has the words.
    is_guess = not own and any(asked.count(one.text) for one in loose if one.id not in going)
    choices = [
        Choice(first, tuple(rest), not is_guess or coverage(query, first.text, things=True) == 1)
        for first, *rest in whole
    ]
    loose += _made_of(app, scope, [item for one in whole for item in one])
    for item in _ranked(loose, words):
        is_named = item.kind not in BY_CHOICE_ONLY and asked.count(item.text) > 0
        choices.append(Choice(item, ticked=is_named))
    plan = _offering(app, Plan(scope, words=words.all), choices, going)
    plan.offered.sort(key=lambda choice: not choice.ticked)
    return plan


def for_mentions(app: App, scope: Scope, words: Iterable[str], going: Collection[str] = ()) -> Plan:
    """What still mentions the words, once the items that are `going` have gone.

    The plan is stored, so it keeps only the words that are found: the others are the secret.
    """
    sought = Words(words)
    said, stored = _search(app, scope, sought)
    found = _ranked([*stored, *lines.items(app, scope, said)], sought)
    plan = _offering(app, Plan(scope), map(Choice, found), going)
    plan.words = sought.found_in("\n".join(choice.item.text for choice in plan.offered))
    return plan


def for_line(app: App, scope: Scope, line: Line) -> Plan:
    """Only the line is taken. What came of it is ticked, but for reminders."""
    plan = Plan(scope, lines.items(app, scope, [line]), unsays=True)
    came = came_of(app, scope, {line.id}, line.at)
    choices = (Choice(one, ticked=one.kind not in BY_CHOICE_ONLY) for one in came)
    return _offering(app, plan, choices)


def for_day(app: App, scope: Scope, day: date) -> Plan:
    start, end = clock.day_bounds(day, app.settings.zone)
    said = lines.items(app, scope, lines.between(app, scope, start, end))
    ids, written = frozenset(item.id for item in said), _kept(app, scope, start)
    pages = (one for one in written if one.kind in ("digest", "day") and start <= _at(one) < end)
    plan = Plan(scope, [*memories.learned_from(app, scope, ids, start), *said, *pages], unsays=True)
    return _offering(app, plan, map(Choice, _made_of(app, scope, said)))


def for_scope(app: App, scope: Scope) -> Plan:
    said = [*journal.latest(app, scope, NEWEST_OF_ALL), *lines.unanswered(app, scope)]
    kept = map_reduce(_kept(app, scope), lambda item: item.kind in BY_CHOICE_ONLY)
    taken = [*map(memories.item, store.every(app, scope)), *lines.items(app, scope, said)]
    offered = list(map(Choice, kept.get(True, ())))
    return Plan(scope, [*taken, *kept.get(False, ())], offered, everything=True)


def lasting(app: App, scope: Scope) -> list[Item]:
    """What a person may not think of as part of the talk: reminders, notes and requests."""
    return [item for item in _kept(app, scope) if not item.is_derived]


def came_of(app: App, scope: Scope, ids: Collection[str], since: datetime) -> list[Item]:
    """Her replies to these messages, what she kept of them, and her later copies of that."""
    gone, said = frozenset(ids), lines.get(app, scope, ids)
    answers = [line for some in lines.replies(app, scope, said).values() for line in some]
    kept = [one for one in _kept(app, scope, since) if not one.is_derived]
    bursts = lines.bursts(app, scope, said) if kept else []
    made = [one for one in kept if _came_of(one, gone, bursts)]
    made += memories.learned_from(app, scope, gone, since)
    texts, rivals = [one.text for one in made], (one.text for one in kept if one not in made)
    later = lines.since_with(app, scope, since, texts) if made else []
    copied = lines.items(app, scope, lines.copies(texts, later, rivals))
    speakers = {one.speaker for one in made}
    theirs = (one for one in copied if not scope.is_group or one.speaker in speakers)
    return [*made, *_distinct([*lines.items(app, scope, answers), *theirs])]


def keepers(app: App) -> list[Capability | Channel]:
    return [*app.capabilities, *app.channels.values()]


def _came_of(item: Item, gone: frozenset[str], bursts: Iterable[list[Line]]) -> bool:
    """A tool files its work under the last of the messages that were answered together.

    The one that asked for it is the one with its words. If none has them, it stays while any does.
    """
    for burst in bursts:
        turn, filed = burst[0].turn, [line for line in burst if line.id in item.lines]
        # That last one may be gone already. Ids sort by time, and a turn has its first line's.
        if filed or (item.changed_in == turn and max(item.lines, default="") >= turn):
            shares = {line.id: coverage(item.text, line.content) for line in (*filed, *burst)}
            best = max(shares, key=shares.__getitem__)
            return gone.issuperset([best] if shares[best] else shares)
    return not gone.isdisjoint(item.lines)


def _named_and_alike(
    app: App, scope: Scope, query: str, asked: Words, speaker: str
) -> tuple[list[Memory], list[Memory]]:
    """The memories that have the words, and those that are nearest in meaning."""
    named = {one.id for one in memories.mentioning(app, scope, asked) if one.kind == "memory"}
    hits = recall.deliberate(app, scope, query, MOST_BY_MEANING)
    best = max((hit.relevance for hit in hits), default=0)
    alike = [hit.memory for hit in hits if hit.relevance >= best * CLOSE_TO_THE_BEST]
    if speaker:  # a search shows one of two memories that say the same, and it may be another's
        same = memories.mentioning(app, scope, Words(gist(one.text) for one in alike))
        alike = memories.load(app, [one.id for one in same if one.speaker == speaker])
    own = [one for one in memories.load(app, sorted(named)) if speaker in ("", one.speaker)]
    return own, alike


def _with_their_lines(
    app: App, scope: Scope, some: Sequence[Memory], said: list[Line], stored: list[Item]
) -> list[list[Item]]:
    """Each memory, then the lines that it cites, her replies to them, and her copies of it."""
    heads = [memories.item(memory) for memory in some]
    cited = {one.id: one for one in lines.get(app, scope, {id for i in heads for id in i.lines})}
    answers, ids = lines.replies(app, scope, cited.values()), {head.id for head in heads}
    rivals = [one.text for one in stored if not one.is_derived and one.id not in ids]
    searched, whole = [(folded(line.content), line) for line in said], []
    for memory, head in zip(some, heads, strict=True):
        own = sorted((cited[id] for id in head.lines if id in cited), key=lambda line: line.at)
        talk = [one for line in own for one in (line, *answers.get(line.turn, ()))]
        hers: list[Line] = []
        for text in {version.text for version in memories.versions(memory)}:
            core = gist(text)
            holding = [line for content, line in searched if core in content]
            hers += lines.copies([text], holding, rivals) if holding else ()
        copied = (
            one
            for one in lines.items(app, scope, hers)
            if _at(one) >= _at(head) and (not scope.is_group or one.speaker == head.speaker)
        )
        whole.append(_distinct([head, *lines.items(app, scope, talk), *copied]))
    return whole


def _search(app: App, scope: Scope, words: Words) -> tuple[list[Line], list[Item]]:
    """The whole scope: its lines, and all else."""
    kept = (item for item in _kept(app, scope) if words.count(item.text))
    return lines.mentioning(app, scope, words), [*memories.mentioning(app, scope, words), *kept]


def _kept(app: App, scope: Scope, since: datetime = EVER) -> Iterator[Item]:
    for keeper in keepers(app):
        yield from keeper.kept(app, scope, since)


def _made_of(app: App, scope: Scope, items: Sequence[Item]) -> list[Item]:
    """The reminders, notes and the like that came of these items, whatever their words."""
    ids, since = {item.id for item in items}, min(map(_at, items), default=clock.now())
    kept = _kept(app, scope, since)
    return [one for one in kept if not (one.is_derived or ids.isdisjoint(one.lines))]


def _offering(app: App, plan: Plan, choices: Iterable[Choice], going: Collection[str] = ()) -> Plan:
    """Each thing is listed once, and what is derived only if none of its lines is."""
    listed = {*going, *(item.id for item in plan.taken)}
    for choice in choices:
        if choice.item.id not in listed and choice.item.id.partition("~")[0] not in listed:
            plan.offered.append(choice)
            listed.update(item.id for item in choice.items)
    said = [*plan.taken, *(item for choice in plan.offered for item in choice.items)]
    times = [_at(item) for item in said if item.kind in LINES]
    times += (line.at for line in journal.get(app, plan.scope, going))
    days = {day_of(at, app.settings.zone) for at in times}

    def follows(item: Item) -> bool:
        if item.kind == "day":
            return day_of(_at(item), app.settings.zone) in days
        return item.is_derived and not listed.isdisjoint(item.lines)

    plan.offered = [choice for choice in plan.offered if not follows(choice.item)]
    return plan


def _ranked(items: Iterable[Item], words: Words) -> list[Item]:
    """Lines come last, as there may be thousands, and those with most of the words first."""
    return sorted(items, key=lambda item: (item.kind in LINES, -words.count(item.text)))


def _distinct(items: Iterable[Item]) -> list[Item]:
    return list(unique_everseen(items, key=lambda item: item.id))


def _at(item: Item) -> datetime:
    return item.at or EVER
