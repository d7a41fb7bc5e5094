"""The fixed zone: notes in eight sections, kept for good and edited as Markdown."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from more_itertools import split_before, unique_everseen

from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.errors import BadInput, Conflict, TooLarge
from fatfish.core.record import Data
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.core.text import plain

MOST_CHARS = 200_000
TITLE, IN_PROMPT = "固定记忆", "笔记本"
ROLLING_TITLES = ("滚动摘要", "最近详细区", "归档索引")
_RENDERED = r"- R\d+ \[|```|- \d{4}-\d\d-\d\d "
"""How an entry of those zones starts."""

Section = Literal["goals", "constraints", "state", "todo", "decisions", "facts", "files", "errors"]
SECTIONS: dict[Section, str] = {
    "goals": "任务目标",
    "constraints": "用户约束/偏好",
    "state": "当前状态",
    "todo": "待办",
    "decisions": "关键决策",
    "facts": "关键事实（已验证）",
    "files": "文件/路径/命令",
    "errors": "错误与修复",
}
_OTHER_NAMES: dict[Section, str] = {
    "goals": "目标",
    "constraints": "约束与偏好 约束和偏好 约束 偏好 constraintsandpreferences preferences",
    "state": "状态 currentstate",
    "todo": "待办事项",
    "decisions": "决策 keydecisions",
    "facts": "关键事实 事实 verifiedfacts",
    "files": "文件路径和命令 文件路径与命令 filespathsandcommands",
    "errors": "错误和修复 errorsandfixes",
}


class Note(Data):
    section: Section
    text: str
    line_id: str = ""
    """The message that she wrote it down for. The note goes if that is deleted."""


class _Zone(Data):
    notes: list[Note]


def key(scope: Scope) -> str:
    """A hash, by preset."""
    return f"ff:notebook:{scope}:fixed"


def read(app: App, scope: Scope, preset: str) -> list[Note]:
    return _loaded(app.db.hget(key(scope), preset))


def version(notes: list[Note]) -> str:
    return f"{zlib.crc32(markdown(notes).encode()):08x}"


def rewrite(
    app: App, change: Change, scope: Scope, preset: str, edit: Callable[[list[Note]], list[Note]]
) -> None:
    stored = app.db.hget(key(scope), preset)
    notes = edit(_loaded(stored))
    if notes == _loaded(stored):
        return
    if sum(len(note.text) + 3 for note in notes) > MOST_CHARS:
        raise TooLarge(
            f"the fixed notes hold at most {MOST_CHARS:,} characters",
            "markdown",
            zh=f"笔记最多 {MOST_CHARS:,} 个字",
        )
    change.require("HGET", key(scope), preset, equals=stored)
    change.hset(key(scope), preset, _Zone(notes=notes).dump())
    journal.revise(change, scope)


def rewrite_all(app: App, scope: Scope, edit: Callable[[list[Note]], list[Note]]) -> None:
    """In every preset's notebook."""
    with app.change() as change:
        for preset in app.db.hkeys(key(scope)):
            rewrite(app, change, scope, preset, edit)


def add(app: App, change: Change, scope: Scope, preset: str, new: Iterable[Note]) -> None:
    rewrite(app, change, scope, preset, lambda notes: distinct([*notes, *new]))


def save(
    app: App, scope: Scope, preset: str, text: str, read_version: str | None, base: str | None
) -> list[Note]:
    """Replace the zone with the owner's Markdown.

    If the zone has changed since they read it, nothing is saved, unless `base` is the Markdown that
    they read. Then those changes are made to theirs too. Returns the notes that this adds.
    """
    for section, block in _sorted_blocks(text):
        if section is None and not re.match(_RENDERED, block):
            raise BadInput(
                f"markdown: “{block[:20]}” is outside the fixed zone, the only one that is saved; "
                f"move it under a heading such as ## {SECTIONS['todo']}",
                "markdown",
                zh=f"“{block[:20]}”所在的分区不会保存，请挪到“## 待办”这样的标题下",
            )
    added: list[Note] = []

    def replaced(now: list[Note]) -> list[Note]:
        theirs = parse(text)
        if read_version not in (None, version(now)):
            if base is None:
                raise Conflict
            read = {note.text for note in parse(base)}
            gone = read - {note.text for note in now}
            known = read | {note.text for note in theirs}
            added.extend(note for note in now if note.text not in known)
            theirs = [note for note in theirs if note.text not in gone] + added
        origins = {note.text: note.line_id for note in now}
        return [n.but(line_id=origins.get(n.text, "")) for n in theirs]

    with app.change() as change:
        rewrite(app, change, scope, preset, replaced)
    return added


def distinct(notes: list[Note]) -> list[Note]:
    """Without repeats in a section. Alike is not same: only spacing and a full stop may vary."""
    return list(
        unique_everseen(notes, lambda n: (n.section, " ".join(plain(n.text).split()).rstrip("。.")))
    )


def texts(notes: Iterable[Note], section: Section) -> list[str]:
    return [note.text for note in notes if note.section == section]


def markdown(notes: list[Note]) -> str:
    parts = [f"# {TITLE}"]
    for section, title in SECTIONS.items():
        items = ("- " + "\n  ".join(text.splitlines()) for text in texts(notes, section))
        parts += filter(None, [f"## {title}", "\n".join(items)])
    return "\n\n".join(parts) + "\n"


def parse(text: str) -> list[Note]:
    """Read the fixed zone as people type it. Text under no known heading counts as a fact.

    A heading of their own is kept, before each note under it.
    """
    return [
        Note(section=section, text=words)
        for section, block in _sorted_blocks(text)
        if section and (words := _unbulleted(block))
    ]


def _sorted_blocks(text: str) -> Iterator[tuple[Section | None, str]]:
    """Each block with its section, which is None outside the fixed zone."""
    by_name = {
        _name(name): section
        for section, title in SECTIONS.items()
        for name in (section, title, *_OTHER_NAMES[section].split())
    }
    section: Section | None = "facts"
    for blocks in split_before(_blocks(text), _is_heading):
        heading = _name(blocks[0]) if _is_heading(blocks[0]) else ""
        if heading in by_name:
            section, blocks = by_name[heading], blocks[1:]
        elif heading.startswith((TITLE, *ROLLING_TITLES)):
            section, blocks = "facts" if heading.startswith(TITLE) else None, blocks[1:]
        elif heading and section and re.match(r"#[#\s]", plain(blocks[0])):
            section = section if plain(blocks[0]).startswith("###") else "facts"
            own, under = blocks[0].lstrip("#＃").strip(" \u3000:："), map(_unbulleted, blocks[1:])
            blocks = [f"- {own}：{words}" for words in under if words] or [f"- {own}"]
        yield from ((section, block) for block in blocks)


def _is_heading(block: str) -> bool:
    return plain(block[0]) == "#"


def items(text: str) -> list[str]:
    """The notes in a text that has no headings."""
    return list(filter(None, map(_unbulleted, _blocks(text))))


def _unbulleted(block: str) -> str:
    return re.sub(r"^[-*+•](\s+|$)", "", block).strip()


def _blocks(text: str) -> Iterator[str]:
    """Each line, with the deeper lines or the fenced code that belong to it."""
    block: list[str] = []
    fence, margin = "", None
    for line in text.removeprefix("\ufeff").splitlines():
        depth = len(line) - len(line.lstrip())
        if fence:
            block.append(line)
            fence = "" if line.lstrip().startswith(fence) else fence
        elif margin is not None and (depth > margin or depth == len(line)):
            block.append(line[min(depth, margin + 2) :])
        elif line := line.strip():
            if block:
                yield "\n".join(block)
            opened = re.fullmatch("(`{3,})[^`]*", line)
            block, fence = [line], opened[1] if opened else ""
            margin = None if plain(line[0]) == "#" else depth
    if block:
        yield "\n".join(block)


def _name(heading: str) -> str:
    return re.sub(r"^\d+|[\W_]", "", plain(heading).lstrip("# ")).lower()


def _loaded(stored: str | None) -> list[Note]:
    return _Zone.model_validate_json(stored).notes if stored else []
