"""Telling which reader a file needs: by what it holds, or failing that by its usual name."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from fatfish.persona.cards import PNG_SIGNATURE
from fatfish.upkeep.importing import astrbot_files
from fatfish.upkeep.importing.files import File
from fatfish.upkeep.importing.items import Item
from fatfish.upkeep.importing.labels import Format
from fatfish.upkeep.importing.readers import (
    astrbot,
    dsh_diary,
    dsh_fat_fish,
    livingmemory,
    memory_sea,
    ours,
    whale,
    wife_memory,
)
from fatfish.upkeep.importing.reading import Reading
from fatfish.upkeep.importing.rows import folded

HEAD_BYTES, LARGEST_PICTURE = 64 << 10, 50 << 20


@dataclass(frozen=True)
class Reader:
    format: Format
    read: Callable[[Reading], Iterator[Item]]
    path: str = ""
    """How its path usually ends."""
    keys: str = ""
    """The JSON keys that give it away, folded. Any one group between `|` will do."""
    heading: str = ""
    """A line of Markdown that gives it away."""


# Files are read in this order: settings first, since they say who the owner is; an original before
# its copy; and what was active before the archive.
READERS = (
    Reader(
        Format.DSH_FAT_FISH,
        dsh_fat_fish.settings,
        r"fat-fish/config\.json",
        "selfname|ownername|ownerqq|allowedusers|basehalflifedays|routetoken|sleepstart",
    ),
    Reader(Format.MEMORY_SEA, memory_sea.config, r"memory_config\.json", "halflife"),
    Reader(Format.ASTRBOT, astrbot.data, r"data_v4\.db"),
    Reader(Format.ASTRBOT, astrbot.backup, r"databases/main_db\.json", "platformstats"),
    Reader(Format.ASTRBOT, lambda _: iter(()), astrbot_files.COMPANIONS),
    Reader(Format.LIVINGMEMORY, livingmemory.data, astrbot_files.MEMORIES),
    Reader(Format.LIVINGMEMORY, livingmemory.export, keys="format schemaversion memories"),
    Reader(Format.CARD, ours.card, keys="specversion name|firstmes|mesexample"),
    Reader(Format.OURS, ours.memories, keys="fatfish token"),
    Reader(Format.OURS, ours.journal, keys="scope chat role at"),
    Reader(Format.DSH_DIARY, dsh_diary.talk, r"\d{8}\.jsonl", "role ts sessionid|role ts turn"),
    Reader(Format.DSH_FAT_FISH, dsh_fat_fish.chats, r"live-chat\.jsonl", "user assistant at"),
    Reader(Format.OURS, ours.page, heading=r"# \d{4}-\d\d-\d\d 周"),
    Reader(Format.DSH_DIARY, dsh_diary.page, heading=r"##\s*原始对话"),
    Reader(Format.DSH_DIARY, dsh_diary.digests, r"\d{8}\.digest\.md", heading=r"## \[\d\d:\d\d–"),
    Reader(Format.DSH_DIARY, dsh_diary.keywords, r"diary/keywords\.json", r"\d{8}"),
    Reader(
        Format.WHALE, whale.notebook, r"whale-loli[^/]*\.md", heading=r"#\s*(固定记忆|滚动摘要)"
    ),
    Reader(Format.WHALE, whale.archive, heading=r"- R\d+ \["),
    Reader(
        Format.WIFE_MEMORY,
        wife_memory.memories,
        r"wife-memory/memory\.json",
        "facts firstseen|facts emotions|facts prov|observations focus",
    ),
    Reader(
        Format.MEMORY_SEA,
        memory_sea.memories,
        r"longterm\.jsonl",
        "ts tier|ts scope importance",
    ),
    Reader(Format.DSH_FAT_FISH, dsh_fat_fish.tasks, r"fat-fish/tasks\.json", "dueat text"),
    Reader(
        Format.DSH_FAT_FISH,
        dsh_fat_fish.memories,
        r"fat-fish/memory/[^/]+\.json",
        "validfrom kind|pinned confirmed importance",
    ),
    Reader(Format.DSH_FAT_FISH, dsh_fat_fish.archive, r"(archive/)?memory\.jsonl"),
)
CARD, ASTRBOT, LIVINGMEMORY = (
    next(reader for reader in READERS if reader.format is format)
    for format in (Format.CARD, Format.ASTRBOT, Format.LIVINGMEMORY)
)


def recognise(file: File, is_alone: bool) -> Reader | None:
    """A file that is given alone has lost its folders, and is meant: its bare name is enough."""
    with file.open() as stream:
        head = stream.read(HEAD_BYTES)
        if head.startswith(PNG_SIGNATURE):
            picture = head + stream.read(LARGEST_PICTURE)
            return CARD if is_alone or re.search(b"tEXt(?i:chara|ccv3)\0", picture) else None
    if is_alone and head.startswith(b"SQLite format 3\0"):  # a copy is often renamed
        return LIVINGMEMORY if "livingmemory" in file.base.lower() else ASTRBOT
    text = head.decode("utf-8-sig", "replace").replace("\r", "\n")
    named = next((one for one in READERS if _is_named(one, file, is_alone=False)), None)
    if file.base.lower().endswith(".md") or not re.search(r'^[ \t]*[\[{]\s*["{]', text, re.M):
        by_content = (one for one in READERS if _has_heading(one, text))
    else:
        keys = {folded(key) for key in re.findall(r'"([\w -]{1,30})"\s*:', text)}
        by_content = (one for one in READERS if _has_keys(one, keys))
    guessed = (one for one in READERS if _is_named(one, file, is_alone))
    return named or next(by_content, None) or next(guessed, None)


def _is_named(reader: Reader, file: File, is_alone: bool) -> bool:
    path = re.sub(r"^[\w-]+/(?!memory/)", "", reader.path) if is_alone else reader.path
    return bool(path and re.search(rf"(?i)(^|/){path}$", file.name))


def _has_heading(reader: Reader, text: str) -> bool:
    return bool(reader.heading and re.search(rf"(?m)^[ \t]*{reader.heading}", text))


def _has_keys(reader: Reader, keys: set[str]) -> bool:
    groups = (group.split() for group in reader.keys.split("|") if group)
    listed = "\n".join(keys)
    return any(all(re.search(f"(?m)^{key}$", listed) for key in group) for group in groups)
