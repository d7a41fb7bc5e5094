import random
import threading

import pytest

from fatfish.core import clock
from fatfish.core.scope import OWNER
from fatfish.search.corpus import Corpus, Document
from fatfish.search.find import find
from fatfish.search.ranking import WORTH_SAYING
from tests.support.net import Service


class Shelf:
    """A corpus whose ids are given out in order, and whose searches answer with texts."""

    def __init__(self, app, corpus):
        self.app, self.corpus, self.texts = app, corpus, {}

    def put(self, *texts, id=None, at=None, **fields):
        documents = []
        for text in texts:
            documents.append(
                Document(id or str(len(self.texts)), text, at or clock.now(), **fields)
            )
            self.texts[documents[-1].id] = text
        with self.app.change() as change:
            self.corpus.put(change, *documents)

    def remove(self, *ids):
        with self.app.change() as change:
            self.corpus.remove(change, *ids)

    def hits(self, text, *context, **options):
        return find(self.app, self.corpus, text, context, **options)

    def recalls(self, text, *context, **options):
        hits = self.hits(text, *context, **options)
        return [self.texts[hit.id] for hit in hits if hit.relevance >= WORTH_SAYING]


class FakeEmbedder(Service):
    """Speaks both protocols. Texts that hold words of one group get the same vector."""

    groups = (("毛孩子", "橘猫"), ("提神", "美式"))
    most = 1000

    def __init__(self):
        self.requests, self.dimensions, self.status, self.body = [], 256, 200, None
        self.refuses, self.before_answering = None, lambda: None
        self.running = threading.Event()
        self.running.set()

    @property
    def texts(self):
        return [text for _, _, body in self.requests for text in body["input"]]

    def vector(self, model, text):
        topic = next((group[0] for group in self.groups if any(w in text for w in group)), text)
        rng = random.Random(model + topic)
        return [rng.gauss(0, 1) for _ in range(self.dimensions)]

    def serve(self, exchange):
        body = exchange.json()
        self.requests.append((exchange.path, exchange.headers.get("Authorization"), body))
        self.running.wait()
        self.before_answering()
        if self.refuses in body["input"] or len(body["input"]) > self.most:
            return exchange.answer({"error": "too long"}, 400)
        vectors = [self.vector(body["model"], text) for text in body["input"]]
        data = [{"index": at, "embedding": vector} for at, vector in enumerate(vectors)]
        answer = {"embeddings": vectors} if exchange.path == "/api/embed" else {"data": data[::-1]}
        return exchange.answer(answer if self.body is None else self.body, self.status)


@pytest.fixture
def shelves(app):
    return lambda scope, of=app: Shelf(of, Corpus(scope, "notes"))


@pytest.fixture
def shelf(shelves):
    return shelves(OWNER)


@pytest.fixture
def embedder(world):
    with FakeEmbedder() as fake:
        world.configure(embeddings={"enabled": True, "baseUrl": fake.url, "model": "toy"})
        yield fake
        fake.running.set()
