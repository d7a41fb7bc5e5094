"""The candidates for a query, and the signs for and against each of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fatfish.language.terms import ABOUT_A_RELATION, ABOUT_THE_SPEAKER, TELLS_AN_ATTRIBUTE
from fatfish.language.vocabulary import Role
from fatfish.search.index import Index
from fatfish.search.matching import Matching
from fatfish.search.matrix import Vector
from fatfish.search.postings import Floats, Ints
from fatfish.search.query import Query

Mask = NDArray[np.bool_]

_SHORTLIST = 4  # times the candidate limit: a rough score can be wrong about the best few
_LENGTH_PENALTY = 0.3
_SITTING_SECONDS = 1800
# A line of a transcript borrows matches from the lines around it, most of all from a question.
_BORROWED_BY_STEP = {-6: 0.2, -5: 0.2, -4: 0.3, -3: 0.3, -2: 0.4, -1: 0.5, 1: 0.3, 2: 0.2, 3: 0.2}
_ROLES = np.array([*Role])[:, None]
_STEPS = np.array([*_BORROWED_BY_STEP])[:, None]
_BORROWED = np.array([*_BORROWED_BY_STEP.values()])[:, None]
_BORROWED_FROM_A_QUESTION = 0.4


@dataclass(frozen=True)
class Meaning:
    vectors: Vector
    """The message's; then the whole exchange's, if there were earlier lines."""
    floor: float


@dataclass(frozen=True)
class Evidence:
    rows: Ints
    signs: dict[str, Floats]
    """Each has a value for every row."""
    cosines: Floats
    """NaN without a vector."""


def best(scores: NDArray[np.floating], count: int) -> Ints:
    """The places of the highest positive scores, in no order. A tie goes to the later place."""
    places = np.flatnonzero(scores > 0)
    if len(places) <= count:
        return places
    values = scores[places]
    least = np.partition(values, -count)[-count]
    return np.concatenate([places[values == least], places[values > least]])[-count:]


def gather(
    index: Index, query: Query, meaning: Meaning | None, allowed: Mask, limit: int
) -> Evidence | None:
    matching = Matching(index, query)
    rough = matching.rough_scores() * allowed
    if query.about_self:  # or everyone else's birthday could crowd the speaker's own off the list
        rough[index.postings.pairs([ABOUT_A_RELATION])[1]] /= 3
    rows = best(rough, _SHORTLIST * limit)
    replies, together = _beside(index, rows, np.array([[1]]))
    is_candidate = np.zeros_like(allowed)
    is_candidate[rows] = is_candidate[replies[together]] = True
    if meaning:
        everyone = index.matrix.cosines(meaning.vectors.mean(0), len(index.ids))
        is_candidate[best(everyone * allowed, limit)] = True
    if not len(rows := np.flatnonzero(is_candidate & allowed)):
        return None
    cosines, closeness = np.full((len(rows), 2), np.nan), np.zeros((len(rows), 2))
    if meaning:
        cosines = index.matrix.of(rows.tolist()) @ meaning.vectors[[0, -1]].T
        closeness = np.nan_to_num((cosines - meaning.floor) / (1 - meaning.floor)).clip(-0.4, 1)
    signs = _word_signs(index, matching, query, rows)
    signs["meaning"], signs["exchange meaning"] = closeness.T
    signs["has a vector"] = np.isfinite(cosines[:, 0]).astype(float)
    return Evidence(rows, signs, cosines[:, 0])


def _beside(index: Index, rows: Ints, steps: Ints) -> tuple[Ints, Mask]:
    """Steps by rows: the rows that far away, and which are lines of the same conversation."""
    others = (rows + steps).clip(0, len(index.ids) - 1)
    here, there = index.facts[rows], index.facts[others]
    together = here["spoken"] & there["spoken"] & there["alive"] & (others == rows + steps)
    return others, together & (abs(here["at"] - there["at"]) < _SITTING_SECONDS)


def _not_the_subject(index: Index, query: Query, rows: Ints) -> Mask:
    """My blood type does not answer for my mother's, and nothing answers for a stranger."""
    if not query.subject:
        return np.zeros(len(rows), np.bool_)
    held = index.postings.holds([ABOUT_THE_SPEAKER, *query.subject], rows)
    is_stranger = not len(index.postings.pairs(query.subject)[1])
    lacking: Mask = (held[0] | is_stranger) & ~held[1:].any(0)
    return lacking


def _word_signs(index: Index, matching: Matching, query: Query, rows: Ints) -> dict[str, Floats]:
    facts, roles, rarity = index.facts[rows], matching.roles, matching.rarity
    message, exchange = matching.message, matching.exchange
    met, worth = matching.of(rows)
    own = around = worth
    if facts["spoken"].any():
        others, together = _beside(index, rows, _STEPS)
        asked = (_STEPS == -1) * index.facts["asks"][others]
        shares = together * (_BORROWED + _BORROWED_FROM_A_QUESTION * asked)
        their_met, theirs = matching.of(others)
        met = np.maximum(met, (their_met * shares).max(1))
        worth = np.maximum(own, (theirs * shares).max(1))
        around = np.maximum(own, (theirs * together).max(1))

    length = facts["length"] / index.mean_length
    wanted = message @ rarity + 0.3
    solid = worth * (met > 0.45) * (roles >= Role.TOPIC)[:, None]
    speakers = (f":{next(iter(need.ways))}" for need in query.needs if need.in_message)
    tags = index.postings.holds(
        [ABOUT_A_RELATION, TELLS_AN_ATTRIBUTE, query.answer_kind, *speakers], rows
    )
    (about_a_relation, tells_an_attribute, gives_the_kind), said_by = tags[:3], tags[3:]
    said_by = said_by[said_by.any(1)][:1]  # the first speaker named is the one asked about
    every: Floats = np.ones(len(rows))

    # For each role, the total over the message's words, with diminishing returns.
    by_role = message * (roles == _ROLES)
    found, missing = np.log1p(by_role @ worth), np.log1p((by_role * rarity) @ (1 - met))
    unknown = np.log1p(by_role @ (matching.known < 0.4))[:, None] * every
    in_subject = [not need.ways.keys().isdisjoint(query.subject) for need in query.needs]
    names_someone = (roles == Role.PERSON) | in_subject
    return {
        "always": every,
        "words": (exchange @ worth)
        / np.sqrt(exchange @ rarity + 0.3)
        / (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length),
        "amount": np.log1p(exchange @ worth),
        "coverage": message @ met / (message.sum() or 1),
        "answers": query.is_direct * message @ own / wanted,
        "topic": np.log1p(message @ solid),
        "exchange topic": np.log1p(exchange @ solid),
        "keyword": (solid * (message > 0)[:, None]).max(0),
        "date": found[Role.DATE],
        "person": found[Role.PERSON],
        "someone else": about_a_relation * every * query.about_self,
        "about her": every * query.about_her,
        "kind of answer": gives_the_kind * every,
        "wrong person": about_a_relation
        * (found[Role.PERSON] == 0)
        * (missing[Role.PERSON] > 0)
        * every,
        "not the subject": _not_the_subject(index, query, rows) * ~facts["spoken"] * every,
        "missing person": missing[Role.PERSON],
        "missing attribute": missing[Role.ATTRIBUTE],
        "only the person": every
        * (tells_an_attribute | (bool(query.answer_kind) & ~gives_the_kind))
        * ((message * names_someone) @ met > 0)
        * (missing[Role.ATTRIBUTE] > 0)
        * ((message * ~names_someone) @ met < 0.3),
        "unknown": every * ((message * rarity) @ (1 - matching.known) / wanted),
        "unknown name": unknown[Role.NAME],
        "missing number": missing[Role.NUMBER],
        "unknown date": unknown[Role.DATE],
        # In a long transcript some line matches almost anything.
        "long transcript": facts["spoken"] * every * np.log2(min(max(len(index) / 100, 1), 4)) / 2,
        "line length": facts["spoken"] * np.log(length),
        "speaker": said_by.any(0) * every,
        "lines around": message @ (around - own) / wanted,
    }
