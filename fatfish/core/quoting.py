"""Putting people's words into a prompt so that they stay words."""

import re

# Our own tags, and the control tokens of chat templates.
_TAG = re.compile(r"[<＜](?=[\s/／\u200b-\u200d]{0,16}(?:context|think|[|｜]))", re.IGNORECASE)


def defused(text: str) -> str:
    """The text, unable to open or close a block of ours."""
    return _TAG.sub("‹", text)


def indented(text: str) -> str:
    """The text for use after a speaker's label: no line of it can pass for a new label."""
    return "\n  ".join(defused(text).splitlines())


def label(name: str) -> str:
    """A nickname that cannot break out of a speaker's label."""
    return " ".join(re.sub(r"[\[\]()（）【】［］<>＜＞]", " ", name).split())[:24]


def clipped(text: str, most: int) -> str:
    """At most `most` characters, keeping the start and the end."""
    gap = "…（中间略）…"
    if len(text) <= most:
        return text
    if most <= 4 * len(gap):
        return text[:most]
    tail = most // 4
    return f"{text[: most - tail - len(gap)]}{gap}{text[-tail:]}"
