"""What DSH's model is told before a turn. Making it changes nothing and takes no lease."""

from typing import Any

from pydantic import Field

from fatfish.channels.dsh.turns import Memo, Turn
from fatfish.conversation import prompt, tools, window
from fatfish.conversation.faculties import FACULTIES, tools_for
from fatfish.conversation.faculties.diary import Diary
from fatfish.conversation.scene import Block, Keep, Scene
from fatfish.core import clock, journal
from fatfish.core.fish import Fish
from fatfish.core.line import Line
from fatfish.core.quoting import indented
from fatfish.core.record import Data
from fatfish.core.scope import OWNER, Scope
from fatfish.intake import dsh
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


def for_turn(fish: Fish, turn: Turn) -> Brief:
    if not fish.settings.enabled:
        return Brief()
    lines = dsh.lines_of(fish, turn)
    owners_turn = dsh.owners_turn(turn, lines)
    scene = Scene(OWNER, turn.chat, clock.now(), lines)
    if turn.subagent:
        system = _for_subagent(fish, scene) if owners_turn else ""
        return Brief(system=system, memo=Memo(owners_turn=owners_turn))
    if not owners_turn:
        return Brief(system=persona_text(fish, STRANGER))
    return _for_owner(fish, scene, turn.memo, owners_turn)


def _for_owner(fish: Fish, scene: Scene, last: Memo, owners_turn: str) -> Brief:
    """The system text stays as it was while it can: a change costs a long session its cache."""
    settings, head = fish.settings, prompt.head_for(fish, OWNER)
    budget = settings.llm.context_chars
    made_for = window.basis(fish, scene, head, journal.revision(fish, OWNER))
    recent, end = journal.read(fish, OWNER, 0, RECENT_LINES, newest=True)
    scene.history = [line for line in recent.values() if line.chat == scene.chat]
    unheard = [line for at, line in recent.items() if at >= last.cursor and line.chat != scene.chat]
    news = _news(unheard) if settings.diary.inject_tail else ""
    is_behind = len(news) > budget * NEWS_SHARE or end - last.cursor > RECENT_LINES
    standing, afresh = last.standing, is_behind or made_for != last.made_for
    if afresh:
        blocks = [block for faculty in FACULTIES for block in faculty.standing(fish, scene)]
        standing, news = _fitted(fish, blocks), ""
    scene.shown = f"{standing}\n{news}"
    newest = scene.lines[-1].id if scene.lines else ""
    recalls = bool(newest) and (afresh or newest != last.recalled_for)
    context = prompt.context_block(fish, scene, filter(None, [news]), recalls)
    return Brief(
        system=f"{head}\n\n{standing}".strip(),
        context=context if recalls or news else "",
        tools=[tools.definition(tool) for tool in tools_for(OWNER, settings).values()],
        afresh=afresh,
        memo=Memo(
            owners_turn=owners_turn,
            began=last.began if last.owners_turn == owners_turn else scene.now.timestamp(),
            made_for=made_for,
            standing=standing,
            cursor=end,
            recalled_for=newest,
            notes=scene.notes if recalls else last.notes,
        ),
    )


def _for_subagent(fish: Fish, scene: Scene) -> str:
    blocks = []
    if fish.settings.memory.enabled and fish.settings.memory.subagent_memory:
        blocks.append(Block(profile.TITLE, profile.summary(fish, OWNER), Keep.PROFILE))
    if fish.settings.diary.inject_subagents:
        blocks += Diary().standing(fish, scene)
    return _fitted(fish, blocks)


def _fitted(fish: Fish, blocks: list[Block]) -> str:
    room = fish.settings.llm.context_chars * window.AFTER_CUT_SHARE
    return window.fitted(blocks, room, room)


def _news(lines: list[Line]) -> str:
    said = [
        f"[{prompt.PLACES[line.chat.channel]}] {'对方' if line.role == 'user' else '你'}："
        f"{indented(line.content)}"
        for line in lines
        if line.verified
    ]
    return "\n".join([NEWS_TITLE, *said]) if said else ""
