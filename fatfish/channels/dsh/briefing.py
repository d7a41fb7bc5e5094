"""What DSH's model is told before a turn. Making it changes nothing and takes no lease."""

from typing import Any

from pydantic import Field

from fatfish.channels.dsh import receiving
from fatfish.channels.dsh.turns import DshTurn, Memo
from fatfish.conversation import prompt, window
from fatfish.core import clock, journal, tools
from fatfish.core.app import App
from fatfish.core.capability import tools_for_hosts
from fatfish.core.line import Line
from fatfish.core.record import Data
from fatfish.core.scope import OWNER, Scope
from fatfish.core.text import indented
from fatfish.core.turn import Block, Keep, Turn
from fatfish.diary.capability import Diary
from fatfish.memory import profile
from fatfish.persona.voice import persona_text

# Stands for whoever a plugin relays. Nothing is ever stored in it.
STRANGER = Scope("person:qq:0")
RECENT_LINES = 120
NEWS_SHARE = 0.06
NEWS_TITLE = "这期间在别处聊的："


class Brief(Data):
    system: str = ""
    context: str = ""
    """Goes after the new messages, and stays in the session."""
    tools: list[dict[str, Any]] = []
    afresh: bool = True
    """Whatever earlier briefs and her tools left in the session is to be withdrawn."""
    memo: Memo = Field(default_factory=Memo)


def for_turn(app: App, asked: DshTurn) -> Brief:
    if not app.settings.enabled:
        return Brief()
    lines = receiving.lines_of(app, asked)
    owners_turn = receiving.owners_turn(asked, lines)
    turn = Turn(OWNER, asked.chat, clock.now(), lines)
    if asked.subagent:
        system = _for_subagent(app, turn) if owners_turn else ""
        return Brief(system=system, memo=Memo(owners_turn=owners_turn))
    if not owners_turn:
        return Brief(system=persona_text(app, STRANGER))
    return _for_owner(app, turn, asked.memo, owners_turn)


def _for_owner(app: App, turn: Turn, last: Memo, owners_turn: str) -> Brief:
    """The system text stays as it was while it can: a change costs a long session its cache."""
    settings, head = app.settings, prompt.head_for(app, OWNER, limits="")
    budget = settings.llm.context_chars
    made_for = window.basis(app, turn, head, journal.revision(app, OWNER))
    recent, end = journal.read(app, OWNER, 0, RECENT_LINES, newest=True)
    turn.history = [line for line in recent.values() if line.chat == turn.chat]
    unheard = [line for at, line in recent.items() if at >= last.cursor and line.chat != turn.chat]
    news = _news(app, unheard) if settings.diary.inject_tail else ""
    is_behind = len(news) > budget * NEWS_SHARE or end - last.cursor > RECENT_LINES
    standing, afresh = last.standing, is_behind or made_for != last.made_for
    if afresh:
        blocks = [
            block for capability in app.capabilities for block in capability.standing(app, turn)
        ]
        standing, news = _fitted(app, blocks), ""
    turn.shown = f"{standing}\n{news}"
    newest = turn.lines[-1].id if turn.lines else ""
    recalls = bool(newest) and (afresh or newest != last.recalled_for)
    context = prompt.context_block(app, turn, filter(None, [news]), recalls)
    return Brief(
        system=f"{head}\n\n{standing}".strip(),
        context=context if recalls or news else "",
        tools=[tools.definition(tool) for tool in tools_for_hosts(app).values()],
        afresh=afresh,
        memo=Memo(
            owners_turn=owners_turn,
            began=last.began if last.owners_turn == owners_turn else turn.now.timestamp(),
            made_for=made_for,
            standing=standing,
            cursor=end,
            recalled_for=newest,
            notes=turn.notes if recalls else last.notes,
        ),
    )


def _for_subagent(app: App, turn: Turn) -> str:
    blocks = []
    if app.settings.memory.enabled and app.settings.memory.subagent_memory:
        blocks.append(Block(profile.TITLE, profile.summary(app, OWNER), Keep.PROFILE))
    if app.settings.diary.inject_subagents:
        blocks += Diary().standing(app, turn)
    return _fitted(app, blocks)


def _fitted(app: App, blocks: list[Block]) -> str:
    return window.fitted(blocks, app.settings.llm.context_chars * window.STANDING_SHARE)


def _news(app: App, lines: list[Line]) -> str:
    said = [
        f"[{app.channel(line.chat).title}] {'对方' if line.role == 'user' else '你'}："
        f"{indented(line.content)}"
        for line in lines
        if line.verified
    ]
    return "\n".join([NEWS_TITLE, *said]) if said else ""
