"""A plan in her words. They are fixed, so that no model can add to them or leave anything out."""

from collections import Counter
from collections.abc import Sequence
from datetime import tzinfo

from fatfish.core.erasure import Item
from fatfish.core.scope import Scope
from fatfish.core.text import clipped
from fatfish.forgetting.plan import LINES, Choice

MOST_CHARS, ITEM_CHARS, ALONG_CHARS = 2800, 300, 80
MOST_ALONG, MOST_DOUBTFUL = 12, 8
RETOLD = "（转述网页或群聊的那一条）"
NAMES = {
    "memory": "记忆",
    "version": "记忆的一个说法",
    "source": "记忆的出处",
    "reminder": "提醒",
    "change": "对提醒的改动（改回原样）",
    "note": "笔记",
    "digest": "日记摘要",
    "day": "日记小结",
    "mood": "心情记录",
    "wish": "你提过的要求",
    "draft": "动态草稿",
    "outbound": "代发记录",
}


def numbered(choices: Sequence[Choice], zone: tzinfo) -> tuple[list[Choice], str]:
    """As many as fit one message, and that message. Only those can then be deleted."""
    rows, size = list[str](), 0
    ticked = sum(choice.ticked for choice in choices)
    for number, choice in enumerate(choices[: ticked + MOST_DOUBTFUL] if ticked else choices, 1):
        row = f"{number}. {_told(choice.item, zone, ITEM_CHARS)}"
        row += "".join(
            f"\n　连同 {_told(one, zone, ALONG_CHARS)}" for one in choice.along[:MOST_ALONG]
        )
        if more := len(choice.along[MOST_ALONG:]):
            row += f"\n　连同另外 {more} 句说这件事的话"
        if ticked and number == ticked + 1:
            row = f"下面这些也可能有关，你不点名我就不删：\n{row}"
        if (size := size + len(row) + 1) > MOST_CHARS and rows:
            break
        rows.append(row)
    if more := len(choices) - len(rows):
        return list(choices[: len(rows)]), "\n".join([*rows, f"还有 {more} 处没列出来，这次不删。"])
    return list(choices), "\n".join(rows)


def how_to_answer(choices: Sequence[Choice]) -> str:
    ticked = sum(choice.ticked for choice in choices)
    if not ticked:
        return "要删的话，回我编号或者“全部”。"
    if ticked < len(choices):
        which = "第 1 条" if ticked == 1 else f"第 1 到 {ticked} 条"
        return f"回“确认”删{which}，回“全部”都删，也可以只回要删的编号。"
    return "确定的话回我“确认”" + ("，或者只回要删的编号。" if ticked > 1 else "。")


def counted(items: Sequence[Item]) -> str:
    """Without their words, for an answer that outlives them."""
    counts = Counter(item.kind for item in items if item.kind not in (*LINES, "reminder"))
    parts = [f"{sum(item.kind in LINES for item in items)} 条消息"]
    if pictures := sum(len(item.pictures) for item in items):
        parts.append(f"{pictures} 张图片")
    parts += (f"{count} 条{NAMES.get(kind, '记录')}" for kind, count in counts.items())
    parts += (f"提醒（{item.detail}）" for item in items if item.kind == "reminder")
    return "、".join(parts)


def _told(item: Item, zone: tzinfo, most: int) -> str:
    text = RETOLD if item.is_retold else clipped(" ".join(item.text.split()), most)
    if item.kind in LINES and item.at:
        day = item.at.astimezone(zone)
        text = f"{day:%H:%M} {text}" if item.is_retold else text  # nothing else tells two apart
        return f"{day.month}月{day.day}日 {'我' if item.kind == 'reply' else '你'}说：{text}"
    if item.kind == "elsewhere":
        return f"我{'在群里' if Scope(item.detail).is_group else '跟别人'}说的：{text}"
    if item.kind == "reminder":
        return f"提醒（{item.detail}）：{text}"
    return text if item.kind == "memory" else f"{NAMES.get(item.kind, '记录')}：{text}"
