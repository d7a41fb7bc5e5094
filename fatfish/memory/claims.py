"""Asking a model what some messages say, and checking that each claim quotes one of them.

A claim that strays from the words is not thrown away. She keeps it as unsure, beside those words.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta, tzinfo
from typing import Any, Self

from pydantic import AliasPath, ConfigDict, Field, OnErrorOmit, model_validator

from fatfish.core import clock
from fatfish.core.line import Line
from fatfish.core.record import Data, Lenient
from fatfish.core.scope import Scope
from fatfish.core.text import clipped, defused, label
from fatfish.memory import comparing, dating, phrasing, revising
from fatfish.memory.record import LONGEST_SNIPPET, LONGEST_TEXT, Memory, MemoryKind

MESSAGE_CHARS, REPLY_CHARS = 4000, 80
MOST_CUES = 6
GROUNDED = 1 / 3
"""The share of a claim's words that must be the person's, or she is unsure of it."""
INFERRED_CONFIDENCE, INFERRED_IMPORTANCE = 0.6, 0.7
_NOT_SO_NOW = re.compile("要是|如果|以前|曾经|想|打算|吗$")


class Claim(Lenient):
    """One item of the model's answer."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    message: str
    quote: str = Field(min_length=1)
    text: str = Field(min_length=2, max_length=LONGEST_TEXT)
    about: str = Field("", max_length=20)
    kind: MemoryKind = "fact"
    importance: float = Field(0.5, ge=0, le=1)
    emotion: float = Field(0, ge=-1, le=1)
    cues: list[str] = []
    inferred: bool = False
    repeats: str = ""
    replaces: str = ""


class Answer(Data):
    model_config = ConfigDict(extra="allow")

    items: list[Any] = []
    claims: list[OnErrorOmit[Claim]] = Field([], validation_alias=AliasPath("items"))
    """One malformed item does not spoil the rest."""

    @model_validator(mode="after")
    def _is_what_was_asked_for(self) -> Self:
        if (self.model_extra and "items" not in self.model_fields_set) or (
            self.items and not self.claims
        ):
            raise ValueError("not the shape that was asked for")
        return self


@dataclass(frozen=True)
class Finding:
    memory: Memory
    repeats: str
    replaces: str


class Material:
    """The model sees numbers, never ids, so it can name nothing that it was not shown."""

    def __init__(self, scope: Scope, lines: Sequence[Line], known: Sequence[Memory], zone: tzinfo):
        self._scope, self._lines, self._zone = scope, lines, zone
        self._messages = dict(enumerate((line for line in lines if line.role == "user"), 1))
        self._known = dict(enumerate(known, 1))

    def __str__(self) -> str:
        """What is known comes first and oldest first, so that a prefix cache serves most of it."""
        known = [f"K{number} {phrasing.sentence(one)}" for number, one in self._known.items()]
        numbers = {line.id: number for number, line in self._messages.items()}
        said = [
            f"M{numbers[line.id]} [{self._heading(line)}] {own_words(line)}"
            if line.role == "user"
            else f"（伙伴）{clipped(comparing.clean(line.text), REPLY_CHARS)}"
            for line in self._lines
        ]
        rows = [*(["已经记得的：", *known] if known else []), *self._calendar(), "新消息：", *said]
        return defused("\n".join(rows))

    def findings(self, answer: Answer) -> Iterator[Finding]:
        for claim in answer.claims:
            line = self._messages.get(_number(claim.message))
            old, same = (self._known.get(_number(one)) for one in (claim.replaces, claim.repeats))
            if line and (memory := self._believed(claim, line, old)):
                repeats = (
                    same.token if same else revising.repeated_among(memory, self._known.values())
                )
                yield Finding(memory, repeats, old.token if old else "")

    def _believed(self, claim: Claim, line: Line, replaced: Memory | None) -> Memory | None:
        words, text = own_words(line), comparing.clean(claim.text)
        if not (said := _around(claim.quote, words)) or self._is_outdated(text, line):
            return None
        # A correction may reuse the old words.
        basis = f"{words} {replaced.text}" if replaced else words
        is_sure = not claim.inferred and is_borne_out(text, basis) and not _is_bent(text, said)
        return Memory.stated(
            self._scope,
            text,
            line=line,
            cues=[cue[:20] for cue in claim.cues[:MOST_CUES]],
            snippet=(comparing.clean(claim.quote) if is_sure else said)[:LONGEST_SNIPPET],
            subject=""
            if claim.about in ("我", "自己", line.name)
            else comparing.clean(claim.about),
            kind=claim.kind,
            emotion=claim.emotion,
            importance=claim.importance if is_sure else min(claim.importance, INFERRED_IMPORTANCE),
            confirmed=is_sure,
            confidence=0.9 if is_sure else INFERRED_CONFIDENCE,
        )

    def _is_outdated(self, text: str, line: Line) -> bool:
        """This was taken from the line already, and has been corrected since."""
        past = (version for memory in self._known.values() for version in memory.history)
        return any(
            line.id in one.stored_lines and comparing.coverage(one.text, text, things=True) == 1
            for one in past
        )

    def _calendar(self) -> list[str]:
        """Models miscount weekdays, so the weeks around the messages are written out."""
        days = [line.at.astimezone(self._zone).date() for line in self._messages.values()]
        mondays = {
            day + timedelta(7 * weeks - day.weekday()) for day in days for weeks in (-1, 0, 1)
        }
        return [
            "日历（周一到周日）：",
            *(
                f"{monday} " + " ".join(f"{monday + timedelta(n):%m-%d}" for n in range(1, 7))
                for monday in sorted(mondays)
            ),
        ]

    def _heading(self, line: Line) -> str:
        at = line.at.astimezone(self._zone)
        who = (
            f" {label(line.name)}({line.speaker.rpartition(':')[2]})"
            if self._scope.is_group
            else ""
        )
        return f"{at:%Y-%m-%d} 周{clock.WEEKDAYS[at.weekday()]} {at:%H:%M}{who}"


def is_borne_out(text: str, words: str) -> bool:
    """Whether enough of `text` is in the person's `words`, and any long figure as they gave it."""
    text = dating.timeless(text)
    ours, theirs = ({n for n in comparing.numbers(one) if n >= 100} for one in (text, words))
    is_miscopied = bool(theirs and ours - theirs)
    return comparing.coverage(text, words, things=True) >= GROUNDED and not is_miscopied


def own_words(line: Line) -> str:
    """Without code and quoted lines. What is forwarded is in `line.extras`, and never read here."""
    prose = " ".join(line.text.split("```")[::2])
    said = (row.strip() for row in prose.splitlines() if not row.lstrip().startswith(">"))
    return clipped(comparing.clean("。".join(filter(None, said))), MESSAGE_CHARS)


def _number(written: str) -> int:
    found = re.fullmatch(r"\s*[MKmk]?(\d{1,4})\s*", written)
    return int(found[1]) if found else 0


def _around(quote: str, message: str) -> str:
    """The clauses of `message` in which `quote` stands. Empty if it is not there."""
    wanted, parts = _letters(quote), comparing.clauses(message)
    letters = [*map(_letters, parts)]
    start, found, at = "".join(letters).find(wanted), [], 0
    for part, own in zip(parts, letters, strict=True):
        if wanted and start >= 0 and at < start + len(wanted) and start < at + len(own):
            found.append(part)
        at += len(own)
    return "，".join(found)


def _letters(text: str) -> str:
    return re.sub(r"\W", "", comparing.folded(text))


def _is_made_of(text: str, clause: str) -> bool:
    return comparing.coverage(comparing.affirmed(text), comparing.affirmed(clause)) == 1


def _up_to(text: str, clause: str) -> str:
    """People leave out commas. The 不 of 我芒果过敏不能吃 belongs to what comes next."""
    if clause.endswith("吗"):  # this reaches back over the whole clause
        return clause
    cuts = (clause[:end] for end in range(1, min(len(clause) - 2, LONGEST_SNIPPET)))
    return next((cut for cut in cuts if _is_made_of(text, cut)), clause)


def _is_bent(text: str, said: str) -> bool:
    """Whether `text` is made of one clause's words, but not as that clause meant them."""
    twins = [one for one in comparing.clauses(said) if _is_made_of(text, one)]
    return bool(twins) and all(
        comparing.is_negative(text) not in map(comparing.is_negative, (one, _up_to(text, one)))
        or (comparing.tells_of_a_relative(one) and not comparing.relatives(text))
        or (_NOT_SO_NOW.search(_up_to(text, one)) and not _NOT_SO_NOW.search(text))
        or ("你" in one and "我" not in one and "你" not in text)
        for one in twins
    )
