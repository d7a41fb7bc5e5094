"""NapCat's @ and poke carry a number and no name. This finds the name."""

from contextlib import suppress

from fatfish.channels.onebot import lookups
from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.channel import Refused, Unknown, Unreachable
from fatfish.core.line import Line, Mention
from fatfish.core.scope import Scope

RECENT_LINES = 100
MOST_LOOKED_UP = 5


def are_missing(scope: Scope, line: Line) -> bool:
    return _lacks_its_own(scope, line) or not all(one.name for one in line.mentions)


def filled_in(app: App, scope: Scope, line: Line) -> Line:
    """Who has spoken lately is known without asking the bridge."""
    if not are_missing(scope, line):
        return line
    known = {one.speaker: one.name for one in journal.latest(app, scope, RECENT_LINES) if one.name}
    wanted = [line.speaker] if _lacks_its_own(scope, line) else []
    wanted += [one.speaker for one in line.mentions if not one.name]
    with suppress(Unreachable, Unknown):
        for speaker in [one for one in wanted if one not in known][:MOST_LOOKED_UP]:
            with suppress(Refused):
                known[speaker] = lookups.name(app, line.chat, speaker.partition(":")[2])
    text, mentions = line.text, []
    for old in line.mentions:
        mentions.append(Mention(speaker=old.speaker, name=old.name or known.get(old.speaker, "")))
        text = text.replace(str(old), str(mentions[-1]))
    name = line.name or known.get(line.speaker, "")
    return line.but(text=text, mentions=tuple(mentions), name=name)


def _lacks_its_own(scope: Scope, line: Line) -> bool:
    return not (line.name or line.ref or scope.is_owner)
