"""Ending an exchange with another bot in a group.

Nothing marks a bot, but a bot answers every time. So after a long, unbroken exchange with one
member she lets a minute pass. A bot then has nothing to answer; a person just calls her again.
"""

from datetime import timedelta

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.core.turn import Turn

TURNS_ALONE, TURNS_IN_COMPANY = 12, 30
BREAK = timedelta(minutes=3)
"""A pause this long ends an exchange."""
REST = timedelta(minutes=1)


class Loops(Capability):
    def answered(self, app: App, change: Change, turn: Turn, reply: Line | None) -> None:
        if reply and turn.scope.is_group:
            for speaker in {line.speaker for line in turn.lines}:
                change.incr(_key(turn.scope, speaker))
                change.expire(_key(turn.scope, speaker), BREAK)


def rests_from(app: App, scope: Scope, speaker: str) -> bool:
    """Whether to let this member's message pass. The first yes starts the rest."""
    turns = int(app.db.get(_key(scope, speaker)) or 0)
    if turns < TURNS_ALONE or app.settings.is_owner(speaker):
        return False
    others = journal.chatter(app, scope, clock.now() - BREAK, 5)
    if turns < TURNS_IN_COMPANY and any(line.speaker != speaker for line in others):
        return False
    if app.db.ttl(_key(scope, speaker)) > REST.total_seconds():
        app.db.set(_key(scope, speaker), TURNS_IN_COMPANY, ex=REST)
    return True


def _key(scope: Scope, speaker: str) -> str:
    return f"ff:exchange:{scope}:{speaker}"
