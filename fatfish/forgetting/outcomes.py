"""Following a message to what came of it."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime

from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.channel import Channel
from fatfish.core.erasure import Item
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.forgetting import lines, memories
from fatfish.forgetting.plan import EVER, distinct
from fatfish.memory.comparing import coverage


def keepers(app: App) -> list[Capability | Channel]:
    return [*app.capabilities, *app.channels.values()]


def kept(app: App, scope: Scope, since: datetime = EVER) -> Iterator[Item]:
    for keeper in keepers(app):
        yield from keeper.kept(app, scope, since)


def came_of(app: App, scope: Scope, ids: Collection[str], since: datetime) -> list[Item]:
    """Her replies to these messages, what she kept of them, and her later copies of that."""
    gone, said = frozenset(ids), lines.get(app, scope, ids)
    answers = [line for some in lines.replies(app, scope, said).values() for line in some]
    lasting = [one for one in kept(app, scope, since) if not one.is_derived]
    bursts = lines.bursts(app, scope, said) if lasting else []
    made = [one for one in lasting if _came_of(one, gone, bursts)]
    whole = {one.id for one in made if one.kind != "change"}
    made = [one for one in made if one.id in whole or one.id.partition("~")[0] not in whole]
    made += memories.learned_from(app, scope, gone, since)
    texts, rivals = [one.text for one in made], (one.text for one in lasting if one not in made)
    later = lines.since_with(app, scope, since, texts) if made else []
    copied = lines.items(app, scope, lines.copies(texts, later, rivals))
    speakers = {one.speaker for one in made}
    theirs = (one for one in copied if not scope.is_group or one.speaker in speakers)
    return [*made, *distinct([*lines.items(app, scope, answers), *theirs])]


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
