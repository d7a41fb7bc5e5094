"""Making a plan. Nothing here changes anything.

A plan takes only what is surely part of the thing asked for. What merely matches is offered.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, datetime

from more_itertools import map_reduce

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.erasure import Item
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.text import folded
from fatfish.diary import lookup
from fatfish.diary.keys import day_of
from fatfish.forgetting import lines, memories
from fatfish.forgetting.outcomes import came_of, kept
from fatfish.forgetting.plan import EVER, LINES, Choice, Plan, distinct
from fatfish.forgetting.words import Words, codes, gist, giving_away
from fatfish.memory import recall, store
from fatfish.memory.comparing import coverage
from fatfish.memory.record import Memory

MOST_BY_MEANING, CLOSE_TO_THE_BEST = 10, 0.8
FEW = 3
"""More memories than this share a name or a subject, and their other words are beside the point."""
NEWEST_OF_ALL = 1000
BY_CHOICE_ONLY = "reminder", "change", "wish"
"""She would be breaking her word without these, so no plan takes or ticks one."""


def for_memory(app: App, memory: Memory) -> Plan:
    scope = memory.scope
    replaced = list(memories.replaced_by(app, scope, [memory.id]))
    itself = [memory, *(one for one in replaced if one.merged)]
    words = Words(_giving_away(itself))
    said, stored = _search(app, scope, words)
    taken = [item for one in _with_their_lines(app, scope, itself, said, stored) for item in one]
    alike = (one.memory for one in recall.deliberate(app, scope, memory.text, MOST_BY_MEANING))
    own = (one for one in alike if not scope.is_group or one.speaker == memory.speaker)
    found = [*stored, *map(memories.item, (*replaced, *own)), *_made_of(app, scope, taken)]
    plan = Plan(scope=scope, taken=distinct(taken), words=words.all)
    return _offering(app, plan, _matches(app, plan, said, found))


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
    stored += map(memories.item, alike)
    # A memory that only means the same is taken for the one meant if nothing has the words.
    texts = (*(one.text for one in stored), *(one.content for one in said if one.id not in going))
    is_guess = not own and any(map(asked.count, texts))
    choices = [
        Choice(first, tuple(rest), not is_guess or coverage(query, first.text, things=True) == 1)
        for first, *rest in whole
    ]
    stored += _made_of(app, scope, [item for one in whole for item in one if item.id not in going])
    plan = Plan(scope=scope, words=words.all)
    _offering(app, plan, [*choices, *_matches(app, plan, said, stored, asked)], going)
    plan.offered.sort(key=lambda choice: not choice.ticked)
    return plan


def for_mentions(
    app: App, scope: Scope, words: list[str], is_shared: bool, going: Collection[str] = ()
) -> Plan:
    """What still mentions the words, once the items that are `going` have gone.

    The plan is stored, so it keeps only the words that are found: the others are the secret.
    """
    plan, sought = Plan(scope=scope, words=words, is_shared=is_shared), Words(words)
    said, stored = _search(app, scope, sought)
    staying = [line for line in said if line.id not in going]
    _offering(app, plan, _matches(app, plan, staying, stored), going)
    plan.words = sought.found_in("\n".join(i.text for one in plan.offered for i in one.items))
    return plan


def for_line(app: App, scope: Scope, line: Line) -> Plan:
    """Only the line is taken. What came of it is ticked, but for reminders."""
    plan = Plan(scope=scope, taken=lines.items(app, scope, [line]), unsays=True)
    came = came_of(app, scope, {line.id}, line.at)
    choices = (Choice(one, ticked=one.kind not in BY_CHOICE_ONLY) for one in came)
    return _offering(app, plan, choices)


def for_undo(app: App, scope: Scope, said: list[Line], going: Collection[str] = ()) -> Plan:
    """The messages and all that came of them, ticked."""
    came = came_of(app, scope, {line.id for line in said}, min(line.at for line in said))
    choices = (Choice(one, ticked=True) for one in (*lines.items(app, scope, said), *came))
    return _offering(app, Plan(scope=scope, unsays=True), choices, going)


def for_day(app: App, scope: Scope, day: date) -> Plan:
    start, end = clock.day_bounds(day, app.settings.zone)
    said = lines.items(app, scope, lines.between(app, scope, start, end))
    ids, written = frozenset(item.id for item in said), kept(app, scope, start)
    pages = (one for one in written if one.kind in ("digest", "day") and start <= _at(one) < end)
    taken = [*memories.learned_from(app, scope, ids, start), *said, *pages]
    plan = Plan(scope=scope, taken=taken, unsays=True)
    return _offering(app, plan, map(Choice, _made_of(app, scope, said)))


def for_scope(app: App, scope: Scope) -> Plan:
    said = [*journal.latest(app, scope, NEWEST_OF_ALL), *lines.unanswered(app, scope)]
    by_choice = map_reduce(kept(app, scope), lambda item: item.kind in BY_CHOICE_ONLY)
    taken = [*map(memories.item, store.every(app, scope)), *lines.items(app, scope, said)]
    plan = Plan(scope=scope, taken=[*taken, *by_choice.get(False, ())], everything=True)
    return _offering(app, plan, map(Choice, by_choice.get(True, ())))


def lasting(app: App, scope: Scope) -> list[Item]:
    """What a person may not think of as part of the talk: reminders, notes and requests."""
    every = kept(app, scope, clock.now())
    return [item for item in every if not item.is_derived and item.kind != "change"]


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
        texts = {version.text for version in memories.versions(memory)}
        cores = list(map(gist, texts))
        holding = [line for content, line in searched if any(one in content for one in cores)]
        hers = lines.items(app, scope, lines.copies(texts, holding, rivals) if holding else ())
        later = (one for one in hers if _at(one) >= _at(head))
        copied = (one for one in later if not scope.is_group or one.speaker == head.speaker)
        whole.append(distinct([head, *lines.items(app, scope, talk), *copied]))
    return whole


def _search(app: App, scope: Scope, words: Words) -> tuple[list[Line], list[Item]]:
    """The whole scope: its lines, and all else."""
    others = (item for item in kept(app, scope) if words.count(item.text))
    return lines.mentioning(app, scope, words), [*memories.mentioning(app, scope, words), *others]


def _made_of(app: App, scope: Scope, items: Sequence[Item]) -> list[Item]:
    """The reminders, notes and the like that came of these items, whatever their words."""
    ids, since = {item.id for item in items}, min(map(_at, items), default=clock.now())
    later = kept(app, scope, since)
    return [one for one in later if not (one.is_derived or ids.isdisjoint(one.lines))]


def _matches(
    app: App, plan: Plan, said: list[Line], stored: list[Item], asked: Words | None = None
) -> list[Choice]:
    """What a search found, each message with her reply. What has the `asked` words is ticked.

    Lines come last, as there may be thousands, and those with most of the words first.
    """
    words, replies = Words(plan.words), lines.replies(app, plan.scope, said)
    hers = lines.items(app, plan.scope, (line for some in replies.values() for line in some))
    by_id, turns = {one.id: one for one in hers}, {one.id: one.turn for one in said}
    choices = []
    for item in (*stored, *lines.items(app, plan.scope, said)):
        along = replies.get(turns[item.id], []) if item.kind == "line" else []
        is_named = bool(asked and item.kind not in BY_CHOICE_ONLY and asked.count(item.text))
        choices.append(Choice(item, tuple(by_id[line.id] for line in along), is_named))
    # A reply that goes with its message needs no entry of its own, unless it alone is ticked.
    with_any = {item.id for one in choices for item in one.along}
    with_ticked = {item.id for one in choices for item in one.along if one.ticked}
    return sorted(
        (one for one in choices if one.item.id not in (with_ticked if one.ticked else with_any)),
        key=lambda one: (not one.ticked, one.item.kind in LINES, -words.count(one.item.text)),
    )


def _offering(app: App, plan: Plan, choices: Iterable[Choice], going: Collection[str] = ()) -> Plan:
    """Each thing is listed once, and what is derived only if none of its lines is."""
    settled = {*going, *(item.id for item in plan.taken)}
    listed = set(settled)
    for choice in choices:
        if choice.item.id not in listed and choice.item.id.partition("~")[0] not in listed:
            along = tuple(item for item in choice.along if item.id not in settled)
            plan.offered.append(Choice(choice.item, along, choice.ticked))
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
    plan.offered += (Choice(one) for one in _elsewhere(app, plan, said) if one.id not in going)
    return plan


def _elsewhere(app: App, plan: Plan, listed: list[Item]) -> Iterator[Item]:
    """What she may have said, in other scopes, of a memory that she was let know everywhere."""
    if not plan.scope.is_owner:
        return
    once_shared = app.db.smembers(store.ONCE_SHARED)
    shared = memories.load(app, once_shared.intersection(item.id for item in listed))
    words = Words([*(plan.words if plan.is_shared else ()), *_giving_away(shared)])
    plan.is_shared = bool(words.all)
    for scope in journal.scopes(app) if plan.is_shared else ():
        for line in lines.mentioning(app, scope, words) if scope != plan.scope else ():
            if line.role == "assistant":
                id, text, quoted = f"{scope}:{line.id}", line.content, line.is_retold
                yield Item("elsewhere", id, text, line.at, detail=scope, is_retold=quoted)


def _giving_away(some: Iterable[Memory]) -> set[str]:
    texts = (version.text for memory in some for version in memories.versions(memory))
    return {word for text in texts for word in giving_away(text)}


def _at(item: Item) -> datetime:
    return item.at or EVER
