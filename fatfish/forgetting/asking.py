"""Being asked in a chat to forget: a preview first, then the deletion on a later yes."""

import re
from collections.abc import Sequence
from datetime import timedelta

from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.erasure import Erasure
from fatfish.core.errors import BadInput
from fatfish.core.line import Line
from fatfish.core.record import Data
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.forgetting import orders
from fatfish.forgetting.orders import Order
from fatfish.memory import comparing, phrasing, recall, store
from fatfish.memory.record import Memory

OPEN_FOR = timedelta(minutes=30)
MOST_SHOWN = 5
CLOSE_TO_THE_BEST = 0.8
DONE = "好，忘掉了，相关的聊天记录也一起删了。"
COPIES = "以前的备份、导出的文件和 DSH 自己的会话记录里可能还有；备份可以在控制台里换掉。"
COPIES_FOR_OTHERS = "不过以前做的备份里可能还有。"
_REFUSAL = (
    r"[别不][要用必想]?[删忘]|^不|不[确同可]|算了|取消|留着|等[等下一]|[吗?？]$"
    r"|(?i:\b(?:no|cancel|don't)\b)"
)
_CONSENT = (
    r"^\W*[是对好嗯行要可]|[删忘]|确[认定]|没错|同意|^[第\d\W一二三四五和条个]+$"
    r"|(?i:\b(?:y|yes|ok|okay|sure|confirm|delete|forget)\b)"
)


class Proposal(Data):
    turns: set[str]
    """The turns that asked. They hold the words too."""
    tokens: list[str] = []
    words: str = ""
    """What to look for in the journal too: the name or the phrase that was asked about."""


def propose(app: App, change: Change, scope: Scope, line: Line, query: str) -> str:
    memories = _matching(app, scope, line.speaker, query)
    earlier = _open(app, scope, line)
    proposal = Proposal(turns={_turn(line), *(earlier.turns if earlier else ())})
    words = comparing.bare(query)
    is_named = all(words.casefold() in one.text.casefold() for one in memories[:MOST_SHOWN])
    if said := _own_lines(app, scope, line, words) if is_named else []:
        proposal.words = words
    if memories:
        proposal.tokens = [memory.token for memory in memories[:MOST_SHOWN]]
        numbered = enumerate(memories[:MOST_SHOWN], 1)
        preview = "\n".join(f"{number}. {phrasing.sentence(one)}" for number, one in numbered)
        talk = f"相关的聊天记录（有 {len(said)} 条提到了它）" if said else "相关的聊天记录"
        preview = f"要忘掉的是这些吗？\n{preview}\n{talk}会一起删掉，删了就找不回来。"
    elif said:
        preview = f"这件事我没单独记过，不过有 {len(said)} 条聊天记录提到了。删了就找不回来。"
    else:
        return "我没记着这件事，聊天记录里也没找到。"
    change.set(_key(scope, line.speaker), proposal.dump(), ex=OPEN_FOR)
    change.sadd(store.key(scope, "proposals"), line.speaker)
    choice = "，或者只说要删的编号" if len(proposal.tokens) > 1 else ""
    return f"{preview}\n确定的话回我“确认”{choice}。"


def confirm(app: App, change: Change, scope: Scope, line: Line, numbers: Sequence[int] = ()) -> str:
    """A line with no words comes from the API or MCP, where the call itself is the yes."""
    proposal = _open(app, scope, line)
    if not proposal:
        raise BadInput("现在没有等着确认的删除，先说要忘掉什么")
    if _turn(line) in proposal.turns:
        raise BadInput("要等对方看过清单、在下一条消息里同意了才能删")
    if line.text and (re.search(_REFUSAL, line.text) or not re.search(_CONSENT, line.text)):
        raise BadInput("对方没有同意删除")
    if not all(1 <= number <= len(proposal.tokens) for number in numbers):
        raise BadInput("清单里没有这个编号")
    tokens = {proposal.tokens[number - 1] for number in numbers} or set(proposal.tokens)
    order = Order.new(turns={*proposal.turns, _turn(line)}, after=_turn(line))
    words = proposal.words if tokens == set(proposal.tokens) else ""
    if words and scope.is_group:
        order.line_ids = set(_own_lines(app, scope, line, words))
    elif words:
        order.texts = {words}
    orders.delete(change, scope, store.load(app, scope, tokens), order)
    change.delete(_key(scope, line.speaker))
    return DONE + (COPIES if scope.is_owner else COPIES_FOR_OTHERS)


def forget(app: App, erasure: Erasure) -> None:
    with app.change() as change:
        for speaker in app.db.smembers(store.key(erasure.scope, "proposals")):
            stored = app.db.get(_key(erasure.scope, speaker))
            proposal = Proposal.model_validate_json(stored) if stored else None
            if not proposal or erasure.touches(proposal.words, proposal.turns):
                change.delete(_key(erasure.scope, speaker))
                change.srem(store.key(erasure.scope, "proposals"), speaker)


def _key(scope: Scope, speaker: str) -> str:
    return store.key(scope, f"proposal:{speaker}")


def _turn(line: Line) -> str:
    return line.turn or line.id


def _open(app: App, scope: Scope, line: Line) -> Proposal | None:
    stored = app.db.get(_key(scope, line.speaker))
    return Proposal.model_validate_json(stored) if stored else None


def _matching(app: App, scope: Scope, speaker: str, query: str) -> list[Memory]:
    found = recall.deliberate(app, scope, query, 4 * MOST_SHOWN)
    best = max((one.relevance for one in found), default=0)
    memories = [one.memory for one in found if one.relevance >= best * CLOSE_TO_THE_BEST]
    if not (scope.is_group and memories):
        return memories
    # A search shows one of two memories that say the same, and it may be another member's.
    texts = {comparing.canonical(one.memory.text) for one in found}
    own = (memory for memory in store.every(app, scope) if memory.speaker == speaker)
    return [memory for memory in own if comparing.canonical(memory.text) in texts]


def _own_lines(app: App, scope: Scope, asking: Line, words: str) -> list[str]:
    if len(words) < orders.SHORTEST_TEXT:
        return []
    return [
        line.id
        for line in journal.between(app, scope)
        if line.speaker == asking.speaker
        and line.id != asking.id
        and words.casefold() in line.content.casefold()
    ]
