"""The embedder behind search by meaning."""

import time
from typing import Literal

from api.context import get_app
from api.resource import Resource
from api.schema import Done, Schema
from fatfish.models import embeddings
from fatfish.search import calibration, sync

TEST_SECONDS = 20
routes = Resource(__name__)


class EmbedderStatus(Schema):
    state: Literal["off", "ready", "syncing", "failing"]
    provider: str
    model: str
    pending: int
    embedded: int
    dimensions: int | None
    min_score: float | None
    cause: str | None
    error: str | None


class EmbedderTrial(Schema):
    ok: bool
    cause: str | None = None
    error: str | None = None
    dimensions: int | None = None
    milliseconds: int | None = None


class EmbedderCalibration(EmbedderTrial):
    min_score: float | None = None
    related: float | None = None
    unrelated: float | None = None


@routes.get("/embeddings")
def read_embedder() -> EmbedderStatus:
    """How the embedder is doing. When it is off or failing, words serve alone."""
    return EmbedderStatus.model_validate(sync.status(get_app()))


@routes.post("/embeddings/sync")
def sync_embeddings() -> Done:
    """Embed what is pending now, without waiting for the next retry."""
    sync.request(get_app())
    return Done()


@routes.post("/embeddings/test")
def try_embedder() -> EmbedderTrial:
    """Embed one fixed sentence with the saved settings."""
    started = time.monotonic()
    try:
        vectors = embeddings.embed(get_app().settings.embeddings, ["你好"], seconds=TEST_SECONDS)
    except embeddings.Failed as failure:
        sync.report(get_app(), failure.cause)
        advice = embeddings.advice(get_app().settings.embeddings, failure.cause)
        return EmbedderTrial(ok=False, cause=failure.cause, error=advice)
    took = round(1000 * (time.monotonic() - started))
    sync.report(get_app(), None)
    sync.request(get_app())
    return EmbedderTrial(ok=True, dimensions=vectors.shape[1], milliseconds=took)


@routes.post("/embeddings/calibrate")
def calibrate_embedder() -> EmbedderCalibration:
    """Measure the model's similarity floor on fixed sentences, and use it from now on."""
    try:
        measured = calibration.measure(get_app().settings.embeddings)
    except embeddings.Failed as failure:
        advice = embeddings.advice(get_app().settings.embeddings, failure.cause)
        return EmbedderCalibration(ok=False, cause=failure.cause, error=advice)
    sync.use_floor(get_app(), measured.floor)
    return EmbedderCalibration(
        ok=True,
        dimensions=measured.dimensions,
        min_score=measured.floor,
        related=measured.related,
        unrelated=measured.unrelated,
    )
