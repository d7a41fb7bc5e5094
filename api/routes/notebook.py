"""The notebook of each preset and scope."""

import datetime as dt

from pydantic import Field

from api.context import get_app
from api.resource import Resource
from api.routes.diary import as_addressed
from api.schema import Schema, Scoped
from fatfish.conversation import window
from fatfish.diary import briefing, pages
from fatfish.diary.notebook import fixed, zones
from fatfish.memory import profile
from fatfish.persona import library

OTHER_BLOCKS = 1500
"""Characters allowed for line breaks, titles and the small blocks."""
routes = Resource(__name__)


class Which(Scoped):
    preset: str = ""
    """Empty for the one in use."""


class Edit(Which):
    markdown: str = Field(max_length=1_000_000)
    version: str | None = None
    """As read. If the notes have changed since, nothing is saved without `base`."""
    base: str | None = Field(None, max_length=1_000_000)
    """`fixedMarkdown` as read. What was added or removed since then stays so."""


class FixedSection(Schema):
    section: fixed.Section
    title: str
    notes: list[str]


class ArchivedDay(Schema):
    date: dt.date
    turns: int
    page: str


class NotebookView(Schema):
    preset: str
    version: str
    markdown: str
    fixed_markdown: str
    fixed: list[FixedSection]
    left_out: list[str]
    """Notes that her prompt may have no room for."""
    added_meanwhile: list[str] = []
    """After a save with `base`: notes that were written during the edit, and kept."""
    rolling: list[str]
    detail: list[str]
    archive: list[ArchivedDay]


@routes.get("/notebook")
def read_notebook(query: Which) -> NotebookView:
    """All four zones."""
    return _view(query)


@routes.post("/notebook")
def save_notebook(query: Which, body: Edit) -> NotebookView:
    """Save the fixed zone from Markdown. The other zones come from the journal."""
    which = query.model_copy(
        update=body.model_dump(include={"scope", "preset"}, exclude_unset=True)
    )
    added = fixed.save(
        get_app(), which.scope, _preset(which), body.markdown, body.version, body.base
    )
    return _view(which).model_copy(update={"added_meanwhile": [note.text for note in added]})


@routes.put("/notebook")
def put_notebook(query: Which, body: Edit) -> NotebookView:
    """The same as POST."""
    return save_notebook(query, body)


def _preset(which: Which) -> str:
    if which.preset:
        library.fetch(get_app(), which.preset)
    return which.preset or get_app().settings.persona.preset


def _room(which: Which) -> int:
    """The notes share the standing part of a prompt with her memories, which come first."""
    settings = get_app().settings
    taken = sum(len(line) + 1 for line in profile.whole(get_app(), which.scope)) + OTHER_BLOCKS
    shared = int(settings.llm.context_chars * window.STANDING_SHARE)
    return min(settings.notebook.max_chars, shared - taken)


def _view(which: Which) -> NotebookView:
    preset = _preset(which)
    notebook = zones.read(get_app(), which.scope, preset, as_addressed())
    left_out = briefing.left_out(notebook.notes, _room(which)) if notebook.notes else []
    return NotebookView(
        preset=preset,
        version=fixed.version(notebook.notes),
        markdown=zones.markdown(notebook),
        fixed_markdown=fixed.markdown(notebook.notes),
        fixed=[
            FixedSection(section=section, title=title, notes=fixed.texts(notebook.notes, section))
            for section, title in fixed.SECTIONS.items()
        ],
        left_out=[note.text for note in left_out],
        rolling=notebook.rolling,
        detail=notebook.detail,
        archive=[
            ArchivedDay(date=one.date, turns=one.turns, page=pages.path(one.date))
            for one in notebook.archive
        ],
    )
