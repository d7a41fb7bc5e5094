"""What she brings to a turn, in the order in which it enters the prompt."""

from fatfish.conversation.faculties.care import Care
from fatfish.conversation.faculties.diary import Diary
from fatfish.conversation.faculties.loops import Loops
from fatfish.conversation.faculties.memory import Memory
from fatfish.conversation.faculties.pictures import Pictures
from fatfish.conversation.faculties.promises import Promises
from fatfish.conversation.faculties.stickers import Stickers
from fatfish.conversation.faculty import Faculty
from fatfish.conversation.tools import Tool
from fatfish.core.scope import Scope
from fatfish.core.settings import Settings

FACULTIES: tuple[Faculty, ...] = (
    Promises(),
    Care(),
    Memory(),
    Diary(),
    Stickers(),
    Pictures(),
    Loops(),
)


def tools_for(scope: Scope, settings: Settings) -> dict[str, Tool]:
    every = (tool for faculty in FACULTIES for tool in faculty.tools)
    return {tool.name: tool for tool in every if tool.is_for(scope, settings)}
