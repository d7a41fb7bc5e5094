"""Ending an exchange with another bot in a group.

Nothing marks a bot on QQ, but a bot answers every time. So after a long, unbroken exchange with one
member she lets a minute pass. A bot then has nothing to answer; a person just calls her again.
"""

from datetime import timedelta

from fatfish.conversation.faculty import Faculty
from fatfish.conversation.scene import Scene
from fatfish.core import clock, journal
from fatfish.core.fish import Fish
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change

TURNS_ALONE, TURNS_IN_COMPANY = 12, 30
BREAK = timedelta(minutes=3)
"""A pause this long ends an exchange."""
REST = timedelta(minutes=1)


class Loops(Faculty):
    def answered(self, fish: Fish, change: Change, scene: Scene, reply: Line | None) -> None:
        if reply and scene.scope.is_group:
            for speaker in {line.speaker for line in scene.lines}:
                change.incr(_key(scene.scope, speaker))
                change.expire(_key(scene.scope, speaker), BREAK)


def rests_from(fish: Fish, scope: Scope, speaker: str) -> bool:
    """Whether to let this member's message pass. The first yes starts the rest."""
    turns = int(fish.db.get(_key(scope, speaker)) or 0)
    if turns < TURNS_ALONE or fish.settings.is_owner(speaker):
        return False
    others = journal.chatter(fish, scope, clock.now() - BREAK, 5)
    if turns < TURNS_IN_COMPANY and any(line.speaker != speaker for line in others):
        return False
    if fish.db.ttl(_key(scope, speaker)) > REST.total_seconds():
        fish.db.set(_key(scope, speaker), TURNS_IN_COMPANY, ex=REST)
    return True


def _key(scope: Scope, speaker: str) -> str:
    return f"ff:exchange:{scope}:{speaker}"
