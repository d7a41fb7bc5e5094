"""What an order takes that no plan could show, since it was made afterwards."""

from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.erasure import Item
from fatfish.core.line import CONVERSATION, Line
from fatfish.core.scope import Scope
from fatfish.forgetting import lines, memories, planning
from fatfish.forgetting.orders import Order
from fatfish.forgetting.plan import Parcel

QUOTED_WITHIN_LINES = 200


def widen(app: App, scope: Scope, order: Order) -> bool:
    """Returns whether there was anything to add."""
    size = len(order.line_ids) + len(order.item_ids)
    said = lines.of_turns(app, scope, order.turns) if order.turns else []
    said += _late(app, scope, order)
    _add(order, lines.items(app, scope, (one for one in said if not _is_answer(one, order))))
    if order.learned:
        # Nothing more comes of an answered message, and once it is gone it cannot be judged again.
        order.learned = not journal.get(app, scope, order.line_ids)
        _add(order, planning.came_of(app, scope, order.line_ids, order.since))
        answers = lines.replies(app, scope, quoting(app, scope, order)).values()
        _add(order, lines.items(app, scope, (line for some in answers for line in some)))
    else:  # an extraction may have read the lines while the plan was being looked at
        late = map(memories.item, memories.made_since(app, scope, order.plan, order.since))
        _add(order, [one for one in late if one.lines and order.line_ids.issuperset(one.lines)])
    return len(order.line_ids) + len(order.item_ids) > size


def quoting(app: App, scope: Scope, order: Order) -> list[Line]:
    """The lines that stay, and quote one that goes."""
    return [
        line
        for line in journal.latest(app, scope, QUOTED_WITHIN_LINES)
        if line.id not in order.line_ids and any(e.quoted in order.line_ids for e in line.extras)
    ]


def _add(order: Order, items: list[Item]) -> None:
    order.add(Parcel.of(items))
    order.texts.update(item.text for item in items if item.kind in ("memory", "version"))


def _late(app: App, scope: Scope, order: Order) -> list[Line]:
    """Her replies and her copies, since the plan was shown."""
    recent = [line for line in journal.between(app, scope, order.at) if line.at > order.at]
    if not (hers := [line for line in recent if line.role == "assistant"]):
        return []
    asked = journal.get(app, scope, order.line_ids)
    turns = order.line_ids | {line.turn for line in asked if line.role == "user" and line.turn}
    copied = [] if scope.is_group else lines.copies(order.texts, recent)
    return [line for line in hers if line.turn in turns or line in copied]


def _is_answer(line: Line, order: Order) -> bool:
    """Her fixed answer to the yes, which holds nothing that goes."""
    is_fixed = line.role == "assistant" and line.kind not in CONVERSATION
    return is_fixed and bool(order.after) and line.turn == order.after
