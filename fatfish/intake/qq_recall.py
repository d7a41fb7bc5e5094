"""A recalled message is not answered, remembered or kept, not even inside a quote."""

from fatfish.conversation import inbox, pictures
from fatfish.core import journal
from fatfish.core.fish import Fish
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.intake.qq_unfold import RECALLED
from fatfish.memory import deleting

QUOTED_WITHIN_LINES = 200


def erase(fish: Fish, scope: Scope, change: Change, line_id: str) -> None:
    """What still waits is changed at once, since its turn may be under way."""
    for letter in inbox.waiting(fish, scope):
        line = letter.line
        extras = tuple(RECALLED if extra.quoted == line_id else extra for extra in line.extras)
        if line.id == line_id:
            inbox.take_out(change, scope, [line_id])
            pictures.remove(fish, scope, [line])
            change.owe(inbox.TURN, scope)
        elif extras != line.extras:
            inbox.take_out(change, scope, [line.id])
            inbox.store(
                fish, change, scope, letter.model_copy(update={"line": line.but(extras=extras)})
            )
    recent = journal.latest(fish, scope, QUOTED_WITHIN_LINES)
    quoting = (line.id for line in recent if any(one.quoted == line_id for one in line.extras))
    deleting.erase_lines(change, scope, [line_id, *quoting])
