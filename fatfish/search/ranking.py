"""From signs to an order, and to how sure we are that the best candidate is worth saying.

The weights are those of a softmax and of logistic regressions. Further fitting did not carry over
to unseen talk, so they stay as they are.
"""

import numpy as np
from more_itertools import unique_everseen

from fatfish.search.document import Hit
from fatfish.search.evidence import Evidence
from fatfish.search.index import Index
from fatfish.search.postings import Floats
from fatfish.search.query import Query

WORTH_SAYING = 0.45
ORDER = {
    "words": 6.6,
    "answers": 1.3,
    "kind of answer": 2.1,
    "only the person": -1.2,
    "date": 1.4,
    "missing person": -2.4,
    "someone else": -1.2,
    "speaker": 1.9,
    "line length": 2.4,
    "lines around": 2.1,
    "meaning": 1.9,
    "exchange meaning": 2.0,
}
# A question for a fact has to be answered, so what a document lacks counts against it.
ANSWERS = {
    "always": -1.4,
    "words": 2.2,
    "topic": 2.4,
    "kind of answer": 0.8,
    "coverage": 1.9,
    "about her": -2.6,
    "person": -1.8,
    "unknown": -2.8,
    "unknown name": -1.2,
    "unknown date": -1.5,
    "missing person": -2.2,
    "missing attribute": -1.6,
    "someone else": -1.9,
    "long transcript": -3.5,
    "speaker": 1.4,
    "line length": 0.4,
    "only the person": -1.8,
    "has a vector": -0.3,
    "exchange meaning": 1.6,
}
# Other talk only has to touch on a document's topic.
TOUCHES = {
    "always": -2.2,
    "amount": 3.6,
    "keyword": 2.0,
    "exchange topic": 1.6,
    "missing person": -1.5,
    "long transcript": -4.1,
    "exchange meaning": 1.8,
}
# Another wording shares no word, so near vectors are enough unless they are about someone else.
REWORDS = {
    "always": -2.0,
    "answers": -4.0,
    "about her": -3.0,
    "meaning": 8.0,
    "missing person": -5.6,
    "unknown name": -5.6,
    "missing number": -5.6,
    "unknown date": -5.6,
    "someone else": -4.0,
    "missing attribute": -1.6,
    "long transcript": -2.4,
}
# How fast relevance falls behind the best. A running conversation touches on several things.
_STEEP, _GENTLE = 0.8, 0.3
_WRONG_PERSON = 0.6  # enough to silence an aunt's birthday when the question is about a cousin's


def weigh(weights: dict[str, float], signs: dict[str, Floats]) -> Floats:
    total: Floats = np.array(list(weights.values())) @ [signs[name] for name in weights]
    return total


def relevance(query: Query, signs: dict[str, Floats], scores: Floats) -> Floats:
    """The best candidate's is the gate's confidence, and the others' fall with their scores."""
    doubts = [signs["wrong person"], signs["someone else"], signs["not the subject"]]
    trust = 1 - _WRONG_PERSON * query.is_direct * np.max(doubts, 0)
    top = (scores * trust).argmax()
    by_words = weigh(ANSWERS if query.is_direct else TOUCHES, signs)
    odds = np.exp(np.maximum(by_words, weigh(REWORDS, signs))[top].clip(-30, 30))
    confidence = odds / (odds + (1 - WORTH_SAYING) / WORTH_SAYING)
    shares = (scores / scores[top]).clip(0, 1) if scores[top] > 0 else np.zeros(len(scores))
    relevances: Floats = trust * confidence * shares ** (_GENTLE if query.continues else _STEEP)
    return relevances


def rank(
    index: Index, query: Query, evidence: Evidence, deliberate: bool, least: float
) -> list[Hit]:
    signs = evidence.signs
    scores = weigh(ORDER, signs)
    relevances = relevance(query, signs, scores)
    if deliberate:
        relevances = np.maximum(relevances, 0.8 * signs["coverage"])
    relevances, facts = relevances.round(3), index.facts[evidence.rows]
    order = np.lexsort((evidence.rows, facts["at"], scores, relevances))[::-1]
    places = order[relevances[order] >= least].tolist()
    return [
        Hit(
            index.ids[evidence.rows[place]],
            float(relevances[place]),
            round(float(signs["coverage"][place]), 3),
            None if np.isnan(cosine := evidence.cosines[place]) else round(float(cosine), 3),
        )
        for place in unique_everseen(places, facts["fingerprint"].item)
    ]
