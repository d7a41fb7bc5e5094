"""Asking a model what some messages say, and believing only what those messages bear out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any, Self

from pydantic import ConfigDict, Field, ValidationError, field_validator, model_validator

from fatfish.core import clock
from fatfish.core.line import Line
from fatfish.core.record import Data
from fatfish.core.scope import Scope
from fatfish.core.text import clipped, defused, label
from fatfish.language import when
from fatfish.memory import comparing, phrasing, revising, statements
from fatfish.memory.record import LONGEST_SNIPPET, Memory, MemoryKind

MESSAGE_CHARS, REPLY_CHARS = 800, 80
MOST_CUES = 6
# The share of a claim's words that must be in its message: to be stored, and to be confirmed.
GROUNDED, OUTRIGHT = 0.34, 0.6
INFERRED_CONFIDENCE, INFERRED_IMPORTANCE = 0.6, 0.7
_SPEAKS_OF_CHANGE = (
    r"[不没改换错辞戒搬]|其实|已经|现在|分手|(?i:\b(?:not|no|now|quit|moved|actually)\b)"
)
_NOT_SO_NOW = "以前|曾经|小时候|差点|想|打算"


class Claim(Data):
    """One item of the model's answer. What is optional and malformed falls back to its default."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    message: str
    quote: str = Field(min_length=1)
    text: str = Field(min_length=2, max_length=200)
    about: str = Field("", max_length=20)
    kind: MemoryKind = "fact"
    importance: float = Field(0.5, ge=0, le=1)
    emotion: float = Field(0, ge=-1, le=1)
    cues: list[str] = []
    inferred: bool = False
    repeats: str = ""
    replaces: str = ""

    @field_validator("*", mode="wrap")
    @classmethod
    def _or_default(cls, value: Any, check: Any, info: Any) -> Any:
        try:
            return check(value)
        except ValidationError:
            if (field := cls.model_fields[info.field_name]).is_required():
                raise
            return field.default


class Answer(Data):
    model_config = ConfigDict(extra="allow")

    items: list[Any] = []

    @model_validator(mode="after")
    def _is_what_was_asked_for(self) -> Self:
        if (self.model_extra and "items" not in self.model_fields_set) or (
            self.items and not self.claims
        ):
            raise ValueError("not the shape that was asked for")
        return self

    @property
    def claims(self) -> list[Claim]:
        """One malformed item does not spoil the rest."""
        found = []
        for item in self.items:
            try:
                found.append(Claim.model_validate(item))
            except ValidationError:
                continue
        return found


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
        known = [f"K{number} {phrasing.sentence(one)}" for number, one in self._known.items()]
        numbers = {line.id: number for number, line in self._messages.items()}
        said = [
            f"M{numbers[line.id]} [{self._heading(line)}] {self._words(line)}"
            if line.role == "user"
            else f"（你）{clipped(comparing.clean(line.text), REPLY_CHARS)}"
            for line in self._lines
        ]
        return defused("\n".join([*(["已经记得的：", *known] if known else []), "新消息：", *said]))

    def findings(self, answer: Answer) -> Iterator[Finding]:
        for claim in answer.claims[: 2 + len(self._messages)]:
            line = self._messages.get(_number(claim.message))
            old, same = (self._known.get(_number(one)) for one in (claim.replaces, claim.repeats))
            if line and (memory := self._believed(claim, line, old)):
                repeats = (
                    same.token if same else revising.repeated_among(memory, self._known.values())
                )
                yield Finding(memory, repeats, old.token if old else "")

    def _believed(self, claim: Claim, line: Line, replaced: Memory | None) -> Memory | None:
        words, quote = self._words(line), comparing.clean(claim.quote)
        text = when.make_absolute(comparing.clean(claim.text), line.at, self._zone)
        if not (sentence := _around(quote, words) or _around(quote, line.text)):
            return None
        if statements.is_unreal(sentence) or statements.asks_to_forget(sentence):
            return None
        if _is_asked(quote, sentence) or _flips(text, sentence) or self._is_outdated(text, line):
            return None
        if _is_misread(f"{claim.about} {text}", sentence):
            return None
        # The date may come from the message's own time, and a correction may reuse the old words.
        undated = comparing.undated(text)
        is_change = replaced and re.search(_SPEAKS_OF_CHANGE, sentence)
        basis = f"{words} {replaced.text}" if replaced and is_change else words
        if comparing.coverage(undated, basis, things=True) < GROUNDED or _miscounts(undated, basis):
            return None
        own = comparing.coverage(undated, words, things=True)
        if own < 1 and self._is_her_guess(undated, words, line):
            return None
        is_outright = own >= OUTRIGHT and not claim.inferred
        return Memory.stated(
            self._scope,
            text,
            line=line,
            cues=[cue[:20] for cue in claim.cues[:MOST_CUES]],
            snippet=quote[:LONGEST_SNIPPET],
            subject=""
            if claim.about in ("我", "自己", line.name)
            else comparing.clean(claim.about),
            kind=claim.kind,
            emotion=claim.emotion,
            importance=claim.importance
            if is_outright
            else min(claim.importance, INFERRED_IMPORTANCE),
            confirmed=is_outright,
            confidence=0.9 if is_outright else INFERRED_CONFIDENCE,
        )

    def _is_outdated(self, text: str, line: Line) -> bool:
        """A rule took this from the line already, and it has been corrected since."""
        past = (version for memory in self._known.values() for version in memory.history)
        return any(
            line.id in one.stored_lines and comparing.coverage(one.text, text, things=True) == 1
            for one in past
        )

    def _is_her_guess(self, text: str, words: str, line: Line) -> bool:
        """She said all of it first, and the person did not agree."""
        hers = (one for one in self._lines if one.role == "assistant" and one.at <= line.at)
        agrees = re.match(r"[对是嗯]|没错|确实|(?i:yes|yeah)", words)
        return not agrees and any(comparing.coverage(text, one.text) == 1 for one in hers)

    def _heading(self, line: Line) -> str:
        at = line.at.astimezone(self._zone)
        who = (
            f" {label(line.name)}({line.speaker.rpartition(':')[2]})"
            if self._scope.is_group
            else ""
        )
        return f"{at:%Y-%m-%d} 周{clock.WEEKDAYS[at.weekday()]}{who}"

    def _words(self, line: Line) -> str:
        return when.make_absolute(own_words(line), line.at, self._zone)


def own_words(line: Line) -> str:
    """Without code and quoted lines. What is forwarded is in `line.extras`, and never read here."""
    prose = " ".join(line.text.split("```")[::2])
    said = (row.strip() for row in prose.splitlines() if not row.lstrip().startswith(">"))
    return clipped(comparing.clean("。".join(filter(None, said))), MESSAGE_CHARS)


def _number(written: str) -> int:
    found = re.fullmatch(r"\s*[MKmk]?(\d{1,4})\s*", written)
    return int(found[1]) if found else 0


def _around(quote: str, message: str) -> str:
    """The sentences of `message` in which `quote` stands. Empty if it is not there."""
    wanted = re.sub(r"\W", "", comparing.folded(quote))
    parts = statements.sentences(message)
    letters = [re.sub(r"\W", "", comparing.folded(part)) for part in parts]
    start, found, at = "".join(letters).find(wanted), [], 0
    for part, own in zip(parts, letters, strict=True):
        if wanted and start >= 0 and at < start + len(wanted) and start < at + len(own):
            found.append(part)
        at += len(own)
    return "".join(found)


def _is_asked(quote: str, sentence: str) -> bool:
    """Whether the quote lies in the clause that a question ends with."""
    last = comparing.clauses(sentence)[-1]
    return bool(re.search(r"[?？吗]$", sentence) and _around(quote, last))


def _miscounts(text: str, message: str) -> bool:
    """A figure that the message lacks. One written out in words there may be in digits here."""
    is_spelled = re.search("[零一二两三四五六七八九十百千万半]", message)
    invented = comparing.numbers(text) - comparing.numbers(message)
    return bool(invented) and (
        not is_spelled or bool(comparing.numbers(comparing.undated(message)))
    )


def _is_misread(text: str, sentence: str) -> bool:
    """Whether it was said of a relative, or as past or only wished for, and `text` drops that."""
    clause = max(comparing.clauses(sentence), key=lambda one: comparing.coverage(text, one))
    about = comparing.bare(clause)
    if "我" not in about and comparing.relatives(about[:3]) and about[0] not in "和跟与陪带给被帮":
        return not comparing.relatives(text)
    hedged = re.match(f"(?:{_NOT_SO_NOW})(?!着|到|起)", about)
    return bool(hedged) and not re.search(f"{_NOT_SO_NOW}|[过要]|计划|希望", text)


def _flips(text: str, sentence: str) -> bool:
    """Whether `text` is one of the sentence's clauses with its "not" lost or added."""
    core = comparing.content(comparing.affirmed(text))
    twins = [
        one
        for one in comparing.clauses(sentence)
        if comparing.content(comparing.affirmed(one)) == core
    ]
    return bool(twins) and all(
        comparing.is_negative(one) != comparing.is_negative(text) for one in twins
    )
