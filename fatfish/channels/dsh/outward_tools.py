"""Telling, from a tool's name and arguments, whether it sent something outward and what."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from fatfish.core.settings.dsh import Outbound
from fatfish.core.text import clipped

SENDING = {
    *("send", "reply", "post", "publish", "share", "dm", "comment", "message", "dynamic"),
    *("forward", "broadcast", "announce", "tweet", "toot"),
}
READING = {"status", "gate", "list", "search", "read", "get"}
# DSH's own, for talking to a subagent.
INWARD = {"send_message"}

KNOWN = {"B 站": ("bili", "bilibili"), "抖音": ("douyin", "dy"), "QQ 空间": ("qzone", "qq_zone")}
# The first verb that a known tool's name holds says what it did.
ACTS = {
    "reply": "回复了{target}",
    "comment": "评论了{target}",
    "dm": "私信了{target}",
    "message": "私信了{target}",
    "forward": "转发了{target}",
    "share": "分享了{target}",
}
POSTS = {"B 站": "发了一条动态", "抖音": "发了一条内容", "QQ 空间": "发了一条说说"}
TEXT_KEYS = ("text", "content", "message", "msg", "body", "comment", "status", "caption", "title")
TARGET_KEYS = (
    *("to", "target", "recipient", "receiver", "nickname", "user", "userid", "uid", "mid"),
    *("group", "groupid", "channel", "channelid", "chatid", "bvid", "oid", "awemeid", "tid", "url"),
)
LONGEST_TEXT, LONGEST_TARGET = 2000, 100


@dataclass(frozen=True)
class Sent:
    channel: str
    sentence: str
    target: str
    text: str


def describe(tool: str, arguments: Any, settings: Outbound) -> Sent | None:
    server, own_name = _split(tool)
    words = _words(own_name)
    if tool.lower() not in map(str.lower, settings.tools) and not _sends(tool, words, settings):
        return None
    channel = _channel(server, words, settings)
    target = clipped(_first(arguments, TARGET_KEYS), LONGEST_TARGET)
    text = clipped(_first(arguments, TEXT_KEYS), LONGEST_TEXT)
    if channel in KNOWN:
        act = next((ACTS[verb] for verb in ACTS if verb in words), POSTS[channel])
        sentence = f"在 {channel} {act.format(target=f' {target}' if target else '别人')}"
    else:
        sentence = f"通过 {channel} {f'给 {target} ' if target else ''}发出了内容"
    return Sent(channel, re.sub(r"(?<=[一-鿿]) (?=[一-鿿])", "", sentence), target, text)


def _sends(tool: str, words: list[str], settings: Outbound) -> bool:
    """Whole words only: `postgres` does not post."""
    added = [verb.lower() for verb in settings.verbs]
    unspaced = any(not verb.isascii() and verb in tool for verb in added)
    has_verb = unspaced or not SENDING.union(added).isdisjoint(words)
    return has_verb and READING.isdisjoint(words) and tool not in INWARD


def _split(tool: str) -> tuple[str, str]:
    found = re.fullmatch("mcp__(.+?)__(.+)", tool)
    return (found[1], found[2]) if found else ("", tool)


def _words(name: str) -> list[str]:
    spaced = re.sub("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower())


def _channel(server: str, words: list[str], settings: Outbound) -> str:
    added = [pair.split("=", 1) for pair in settings.channels]
    known = [[prefix, name] for name, prefixes in KNOWN.items() for prefix in prefixes]
    start = _words(server) or words
    for prefix, name in added + ([] if server else known):
        if (wanted := _words(prefix)) and start[: len(wanted)] == wanted:
            return name
    if server:
        return f"MCP: {server}"
    return words[0] if words and words[0] not in SENDING else "_".join(words)


def _first(arguments: Any, keys: Sequence[str]) -> str:
    values = dict(_leaves(arguments))
    return next((values[key] for key in keys if values.get(key)), "")


def _leaves(value: Any, key: str = "", depth: int = 4) -> Iterator[tuple[str, str]]:
    """Plain values by their folded keys. The outer ones come last, so they win."""
    if isinstance(value, dict) and depth:
        for name, inner in sorted(value.items(), key=lambda item: not isinstance(item[1], dict)):
            yield from _leaves(inner, "".join(_words(name)), depth - 1)
    elif isinstance(value, list):
        yield key, "、".join(str(one) for one in value if isinstance(one, str | int))
    elif isinstance(value, str | int):
        yield key, str(value)
