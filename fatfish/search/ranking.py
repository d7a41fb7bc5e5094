"""From signs to an order, and to how sure we are that the best candidate is worth saying.

The weights are those of a softmax and of logistic regressions; `bench/recall_fit.py` fits them.
"""

import numpy as np

from fatfish.search.evidence import Evidence
from fatfish.search.hit import WORTH_SAYING, Hit
from fatfish.search.index import Index
from fatfish.search.postings import Floats
from fatfish.search.query import Query

ORDER = {
    "words": 6.3,
    "answers": 1.3,
    "date": 1.7,
    "missing person": -2.1,
    "someone else": -0.8,
    "speaker": 2.5,
    "line length": 2.1,
    "lines around": 2.4,
    "meaning": 2.1,
    "exchange meaning": 2.3,
}
# A question for a fact has to be answered, so what a document lacks counts against it.
ANSWERS = {
    "always": -1.1,
    "words": 3.8,
    "topic": 1.5,
    "person": -1.9,
    "unknown": -2.0,
    "unknown name": -1.6,
    "unknown date": -1.8,
    "missing person": -3.0,
    "missing attribute": -1.8,
    "missing topic": -1.0,
    "someone else": -1.7,
    "line": -2.9,
    "speaker": 2.2,
    "line length": 0.8,
    "exchange meaning": 2.4,
}
# Other talk only has to touch on a document's topic.
TOUCHES = {
    "always": -2.0,
    "amount": 3.4,
    "keyword": 2.0,
    "exchange topic": 0.6,
    "missing person": -1.7,
    "line": -3.4,
    "exchange meaning": 3.2,
}
# Another wording shares no word, so near vectors are enough unless they are about someone else.
REWORDS = {
    "always": -2.4,
    "meaning": 8.0,
    "missing person": -5.6,
    "unknown name": -5.6,
    "unknown date": -5.6,
    "someone else": -4.0,
    "missing attribute": -1.6,
    "line": -2.4,
}
_STEEPNESS = 0.5
_NOISE = 0.1  # below this, a hit is not even shown as silent


def weigh(weights: dict[str, float], signs: dict[str, Floats]) -> Floats:
    total: Floats = np.array(list(weights.values())) @ [signs[name] for name in weights]
    return total


def relevance(query: Query, signs: dict[str, Floats], scores: Floats) -> Floats:
    """The best candidate's is the gate's confidence, and the others' fall with their scores."""
    top = scores.argmax()
    by_words = weigh(ANSWERS if query.is_direct else TOUCHES, signs)
    odds = np.exp(np.maximum(by_words, weigh(REWORDS, signs))[top].clip(-30, 30))
    confidence = odds / (odds + (1 - WORTH_SAYING) / WORTH_SAYING)
    shares: Floats = (scores / scores[top]).clip(0) if scores[top] > 0 else np.zeros(len(scores))
    return float(confidence) * shares**_STEEPNESS


def rank(index: Index, query: Query, evidence: Evidence, deliberate: bool) -> list[Hit]:
    signs = evidence.signs
    scores = weigh(ORDER, signs)
    relevances = relevance(query, signs, scores)
    if deliberate:
        relevances = np.maximum(relevances, 0.8 * signs["coverage"])
    order = np.lexsort((evidence.rows, index.facts["at"][evidence.rows], scores, relevances))
    return [
        Hit(
            index.ids[evidence.rows[place]],
            round(float(relevances[place]), 3),
            round(float(signs["coverage"][place]), 3),
            None if np.isnan(cosine := evidence.cosines[place]) else round(float(cosine), 3),
        )
        for place in order[::-1]
        if relevances[place] >= _NOISE
    ]
