"""Fit the weights in `fatfish/search/ranking.py`, and cross-validate the gate.

    python -m bench.recall_fit FOLDER [--model NAME]

FOLDER holds `recall-*.json` (see `bench/recall.py`). Every query is used twice: by words alone,
and with a local embedder, which needs the `local` extra. Paste the tables that this prints.
"""

import argparse
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

import numpy as np

from bench import recall_sets
from fatfish.core.settings.embeddings import Embeddings
from fatfish.models import embeddings
from fatfish.search import calibration, evidence, query, ranking
from fatfish.search.document import Document
from fatfish.search.hit import WORTH_SAYING
from fatfish.search.index import Index
from fatfish.search.query_vectors import query_texts

FOLDS = 3
# A missed memory is worse than an idle one, which she need not mention.
ANSWERED_WEIGHT = 1.45
SET_WEIGHTS = {
    "locomo": 2.5,
    "reworded": 0.1,
    "one fact": 0.5,
    "relatives": 0.7,
    "outings": 0.4,
    "transcripts": 0.6,
}


@dataclass
class Trial:
    group: tuple[str, str]
    fold: int
    answered: bool
    asked: query.Query
    signs: dict | None
    right: np.ndarray
    weight: float = 0.0

    def table(self, names):
        return np.array([self.signs[name] for name in names]).T

    def ranked(self):
        return np.argsort(-ranking.weigh(ranking.ORDER, self.signs))

    def succeeds(self):
        if not self.signs:
            return not self.answered
        scores = ranking.weigh(ranking.ORDER, self.signs)
        relevance = ranking.relevance(self.asked, self.signs, scores)
        said = [place for place in np.argsort(-relevance)[:4] if relevance[place] >= WORTH_SAYING]
        return self.right[said].any() if self.answered else not said


def trials(name, cases, vector_of, floor):
    for number, case in enumerate(cases):
        index = Index(UTC)
        for each in case["memories"]:
            at = datetime.fromisoformat(each["at"]).replace(tzinfo=UTC)
            index.put([Document(each["id"], each["text"], at)])
            index.matrix.put(index.rows[each["id"]], vector_of[each["text"]])
        for place, each in enumerate(case["queries"]):
            text, context = each["text"], each.get("context", [])
            asked = query.parse(text, context, date(2027, 1, 2))
            vectors = np.array([vector_of[one] for one in query_texts(text, context)])
            fold = (number * FOLDS // len(cases)) if len(cases) >= FOLDS else place % FOLDS
            for mode, meaning in ("words", None), ("hybrid", evidence.Meaning(vectors, floor)):
                found = None
                if not asked.is_small_talk:
                    found = evidence.gather(index, asked, meaning, index.allowed(False), 10)
                ids = [index.ids[row] for row in found.rows] if found else []
                right = np.isin(ids, each["relevant"])
                answered = bool(each["relevant"])
                yield Trial((name, mode), fold, answered, asked, found and found.signs, right)


def newton(gradient_and_hessian, size, penalty):
    weights = np.zeros(size)
    for _ in range(25):
        gradient, hessian = gradient_and_hessian(weights)
        step = np.linalg.solve(hessian + penalty * np.eye(size), gradient + penalty * weights)
        weights -= 0.8 * step
    return weights.round(1).tolist()


def fit_order(every):
    """A softmax over each query's candidates, for the chance of picking any right one."""
    usable = [each for each in every if each.right.any() and len(each.right) > 1]
    table = np.vstack([each.table(ranking.ORDER) for each in usable])
    right = np.concatenate([each.right for each in usable])
    sizes = np.array([len(each.right) for each in usable])
    starts = sizes.cumsum() - sizes
    shares = np.array([each.weight for each in usable]) / sum(each.weight for each in usable)

    def normalised(values):
        return values / np.add.reduceat(values, starts).repeat(sizes)

    def slopes(weights):
        chances = normalised(np.exp(table @ weights))
        means = np.add.reduceat(table * chances[:, None], starts)
        gradient = table.T @ (shares.repeat(sizes) * (chances - normalised(chances * right)))
        spread = (table.T * shares.repeat(sizes) * chances) @ table
        return gradient, spread - (means.T * shares) @ means

    ranking.ORDER.update(zip(ranking.ORDER, newton(slopes, table.shape[1], 2e-3), strict=True))


def fit_gate(every, gate, direct):
    """A logistic regression on the best candidate: is there an answer in the top four?"""
    usable = [
        each
        for each in every
        if each.signs
        and each.asked.is_direct == direct
        and (not each.answered or each.right[each.ranked()[:4]].any())
    ]
    table = np.array([each.table(gate)[each.ranked()[0]] for each in usable])
    answered = np.array([each.answered for each in usable])
    shares = np.array([each.weight for each in usable]) / sum(each.weight for each in usable)

    def slopes(weights):
        chances = 1 / (1 + np.exp(-table @ weights))
        gradient = table.T @ (shares * (chances - answered))
        return gradient, (table.T * shares * chances * (1 - chances)) @ table

    gate.update(zip(gate, newton(slopes, len(gate), 1e-3), strict=True))


def fit(every):
    fit_order(every)
    fit_gate(every, ranking.ANSWERS, direct=True)
    fit_gate(every, ranking.TOUCHES, direct=False)


def report(title, outcomes):
    print(f"\n{title}: hit@4 / silent, in %")
    for group in dict.fromkeys(each.group for each, _ in outcomes):
        hit, silent = (
            np.mean(
                [ok for each, ok in outcomes if (each.group, each.answered) == (group, answered)]
                or np.nan
            )
            for answered in (True, False)
        )
        print(f"  {group[0]:<12} {group[1]:<7} {100 * hit:5.1f} / {100 * silent:5.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default=recall_sets.MODEL)
    options = parser.parse_args()
    sets = recall_sets.every(options.folder)
    settings = Embeddings.model_validate({"provider": "local", "model": options.model})
    cases = [case for cases in sets.values() for case in cases]
    texts = {each["text"] for case in cases for each in case["memories"]}
    for each in (each for case in cases for each in case["queries"]):
        texts.update(query_texts(each["text"], each.get("context", [])))
    vector_of = dict(zip(texts, embeddings.embed(settings, [*texts], seconds=0), strict=True))
    floor = calibration.measure(settings).floor

    every = [each for name in sets for each in trials(name, sets[name], vector_of, floor)]
    sizes = Counter((each.group, each.answered) for each in every)
    for each in every:
        worth = SET_WEIGHTS.get(each.group[0], 1) * (ANSWERED_WEIGHT if each.answered else 1)
        each.weight = worth / sizes[each.group, each.answered]

    report("As shipped", [(each, each.succeeds()) for each in every])
    outcomes = []
    for fold in range(FOLDS):
        fit([each for each in every if each.fold != fold])
        outcomes += [(each, each.succeeds()) for each in every if each.fold == fold]
    report("Fitted on the other folds", outcomes)
    fit(every)
    report("Fitted on everything", [(each, each.succeeds()) for each in every])
    for name in "ORDER", "ANSWERS", "TOUCHES":
        print(f"{name} = {getattr(ranking, name)}")


if __name__ == "__main__":
    main()
