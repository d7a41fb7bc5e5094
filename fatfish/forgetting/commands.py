"""The commands `/forget` and `/undo`."""

from datetime import timedelta

from fatfish.conversation.commands import QUEUE
from fatfish.core import inbox, journal
from fatfish.core.app import App
from fatfish.core.capability import Command
from fatfish.core.line import OWNER_SPEAKER, Line
from fatfish.core.scope import OWNER
from fatfish.core.store import Change
from fatfish.forgetting import asking, consent, lines, listing, orders, plan, planning
from fatfish.pictures import captions

UNDO_LOOKS_BACK = 200
JUST_SAID = timedelta(minutes=10)
"""After this the person may not know which turn was the last, so `/undo` lists it first."""


def _awaits_consent(app: App, text: str) -> bool:
    """The owner's yes to a list that she has put to them needs no model."""
    if not ((yes := consent.read(text)) and (shown := plan.load(app, OWNER, OWNER_SPEAKER))):
        return False
    if not shown.chat or app.channel(shown.chat).keeps_history:
        return False
    # With nothing ticked, 好 only says that they have read it.
    is_choice = yes.numbers or yes.to_all or shown.ticked
    return bool(is_choice) and asking.is_awaited(app, OWNER, shown, OWNER_SPEAKER, yes)


def _forget(app: App, change: Change, line: Line, words: str) -> str:
    if not words:
        return "要忘掉什么？像这样写：/forget 前任的名字"
    yes, shown = consent.read(words), plan.load(app, OWNER, line.speaker)
    listed = len(shown.offered) if shown else 0
    # A number that is on no list is something to forget, as in /forget 520.
    if yes and (max(yes.numbers, default=0) <= listed or not line.text.startswith(("/", "／"))):
        return asking.confirm(app, change, OWNER, line, yes)
    found = asking.propose(app, change, OWNER, line, words)
    return found or "记忆和聊天记录里都没找到。换个当时用过的词试试？"


def _undo(app: App, change: Change, line: Line, _: str) -> str:
    items = (item.line for item in inbox.waiting(app, OWNER) if not item.is_thought)
    if unanswered := [one for one in items if one.chat == line.chat and one.at <= line.at]:
        inbox.take_out(change, OWNER, (one.id for one in unanswered))
        captions.remove(app, OWNER, unanswered)
        return f"好，刚才还没回的话就当没说。{_take_back(app, change, unanswered)}"
    recent = journal.latest(app, OWNER, UNDO_LOOKS_BACK)
    for said in reversed(recent):
        # The erasing follows in a moment, and a second /undo may come before it.
        undone = f"{QUEUE}:undone:{said.turn}"
        is_theirs = (
            said.role == "user" and said.kind == "chat" and not app.channel(said.chat).keeps_history
        )
        if is_theirs and said.turn and said.at <= line.at and not app.db.exists(undone):
            turn = [one for one in recent if one.turn == said.turn and one.role == "user"]
            if line.at - said.at > JUST_SAID:
                return asking.propose(app, change, OWNER, line, "/undo", turn)
            change.claim(undone, 3600)
            return f"好，上一轮就当没说过。{_take_back(app, change, turn)}"
    return "没有可以收回的对话。"


def _take_back(app: App, change: Change, said: list[Line]) -> str:
    orders.take_back(change, OWNER, said)
    going = [one.item for one in planning.for_undo(app, OWNER, said).offered if one.ticked]
    told, turns = f"删掉了：{listing.counted(going)}。", set(map(lines.turn_of, said))
    reverted = {one.id.partition("~")[0] for one in going}
    if any(
        one.changed_in in turns and one.id not in reverted for one in planning.lasting(app, OWNER)
    ):
        told += "不过那一轮动过的提醒没有变回去，用 /tasks 看一眼吧。"
    return told


COMMANDS = (
    Command("forget", "/forget 关键词　忘掉一件事，删之前会先问你", _forget, _awaits_consent),
    Command("undo", "/undo　收回上一轮对话，和我从里面记下的东西", _undo),
)
