"""Being asked in a chat to forget: a numbered list first, and the delete on a later yes."""

from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.channel import owner_chat
from fatfish.core.errors import BadInput
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.forgetting import applying, consent, lines, listing, plan, planning
from fatfish.forgetting.consent import Consent
from fatfish.forgetting.plan import Choice, Plan, Shown
from fatfish.forgetting.words import gist
from fatfish.outbox import post

COPIES = "以前的备份、导出的文件和 DSH 自己的会话记录里可能还有；备份可以在控制台里换掉。"
COPIES_FOR_OTHERS = "不过以前做的备份里可能还有。"


def propose(
    app: App, change: Change, scope: Scope, line: Line, query: str, undone: list[Line] | None = None
) -> str:
    """The list, or nothing if nothing was found. `line` is the request, with its turn.

    The list is of what the `query` finds, or else of the `undone` messages and what came of them.
    """
    earlier = plan.load(app, scope, line.speaker)
    turns = {line.turn, *(earlier.turns if earlier and earlier.query == query else ())}
    asking = {line.id, *(one.id for one in lines.of_turns(app, scope, turns))}
    speaker = line.speaker if scope.is_group else ""
    if undone:
        found = planning.for_undo(app, scope, undone, asking)
    else:
        found = planning.for_words(app, scope, query, speaker, asking)
    rows, how = _offer(app, change, found, line, turns, query)
    if not rows:
        plan.close(change, scope, line.speaker)
        return ""
    return f"要忘掉的是这些吗？\n{rows}\n删了就找不回来，这几句问答也会一起删。\n{how}"


def refer_to_owner(app: App, change: Change, scope: Scope, line: Line) -> str:
    """A model cannot say yes for the person, so she puts the list to them herself."""
    notice = Line.new(owner_chat(app), role="assistant", kind="notice", speaker=line.speaker)
    notice = notice.but(turn=notice.id)
    if not (text := propose(app, change, scope, notice, opened(app, scope, line).query)):
        raise BadInput("清单里的东西已经不在了")
    post.say(app, change, scope, notice.but(text=text, speaker=""), "notice")
    return "还没有删。清单已经发给本人，本人在那边回“确认”才会删。"


def opened(app: App, scope: Scope, line: Line) -> Shown:
    if not (shown := plan.load(app, scope, line.speaker)):
        raise BadInput("现在没有等着确认的删除，先说要忘掉什么")
    return shown


def is_awaited(app: App, scope: Scope, shown: Shown, speaker: str, yes: Consent) -> bool:
    """Whether nothing has been said since the list to which this could be the answer instead."""
    for line in (*journal.between(app, scope, shown.at), *lines.unanswered(app, scope, shown.at)):
        if line.turn in shown.turns or (line.at <= shown.at and line.turn):
            continue
        if line.role == "assistant" and not yes.is_firm:
            return False
        if line.role == "user" and line.speaker == speaker and not consent.read(line.text):
            return False
    return True


def chosen(shown: Shown, yes: Consent) -> list[str]:
    ids = list(shown.offered)
    if not all(1 <= number <= len(ids) for number in yes.numbers):
        raise BadInput(f"清单里只有 1 到 {len(ids)} 号，什么都没删。")
    if yes.numbers:
        return [ids[number - 1] for number in yes.numbers]
    return [id for id in ids if yes.to_all or id in shown.ticked]


def confirm(app: App, change: Change, scope: Scope, line: Line, yes: Consent) -> str:
    """Delete, then search the scope again, and say what that finds."""
    shown = opened(app, scope, line)
    if not (ticked := chosen(shown, yes)):
        raise BadInput("这些要你点名我才删：回我编号或者“全部”。")
    order = applying.accept(app, change, scope, shown, ticked, after=line.turn)
    plan.close(change, scope, line.speaker)
    copies = COPIES if scope.is_owner else COPIES_FOR_OTHERS
    if not shown.words:
        return f"好，删掉了。{copies}"
    going = {line.id, *order.line_ids, *order.item_ids, *order.elsewhere}
    left = planning.for_mentions(app, scope, shown.words, shown.is_shared, going)
    mentions = len(left.offered)
    query = shown.query if gist(shown.query) in left.words else ""
    rows, how = _offer(app, change, left, line, {line.turn}, query)
    if rows:
        return f"好，这些忘掉了。还有 {mentions} 处可能提到它：\n{rows}\n{how}\n{copies}"
    if mentions:
        return f"好，你的这些忘掉了。还有 {mentions} 处提到它，那些不是你的，我不能替你删。{copies}"
    return f"好，忘掉了。我又查了一遍，已经干净了。{copies}"


def _offer(
    app: App, change: Change, found: Plan, line: Line, turns: set[str], query: str
) -> tuple[str, str]:
    """Keep what is listed for the answer. Returns the list, and how to answer it."""
    own = _own(found, line.speaker)
    found.offered, rows = listing.numbered(own, app.settings.zone)
    if rows:
        shown = Shown.of(found)
        shown.turns, shown.query = turns, query
        # A direct call has no message, and its result may never be seen by the person.
        shown.chat = line.chat if line.content or line.role == "assistant" else None
        plan.keep(change, found.scope, line.speaker, shown)
    return rows, listing.how_to_answer(found.offered)


def _own(found: Plan, speaker: str) -> list[Choice]:
    """In a group, what is the speaker's. Elsewhere all, but for the owner's notes on someone."""
    if not found.scope.is_group:
        return [one for one in found.offered if found.scope.is_owner or one.item.kind != "note"]
    return [
        Choice(
            one.item,
            tuple(item for item in one.along if item.kind == "reply" or item.speaker == speaker),
            one.ticked,
        )
        for one in found.offered
        if one.item.speaker == speaker
    ]
