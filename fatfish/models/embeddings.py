"""Text into unit vectors, by Ollama, an OpenAI-compatible service or a model in this process."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlsplit

from more_itertools import chunked

from fatfish.core import faults, http
from fatfish.core.settings.embeddings import Embeddings

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Cause = Literal[
    "unreachable", "slow", "key", "model", "busy", "refused", "malformed", "not-installed"
]
_BY_STATUS: dict[int, Cause] = {
    401: "key",
    403: "key",
    404: "model",
    429: "busy",
    502: "busy",
    503: "busy",
    504: "busy",
}
# What a family of models was trained to see before a query, and before a stored text.
_PREFIXES = {
    "qwen3-embedding": ("Instruct: Given a chat message, retrieve related memories\nQuery:", ""),
    "e5-": ("query: ", "passage: "),
}
_batch_sizes: dict[str, int] = {}


class Failed(Exception):
    """The cause is a code of ours, never the service's words: those may quote a key or a text."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause


def advice(settings: Embeddings, cause: str) -> str:
    return faults.finding("embedder", "warn", cause, model=settings.model).whole_zh


def identity(settings: Embeddings) -> str:
    """Vectors can be compared only if this is the same. Two services may reuse one model name."""
    where = "" if settings.provider == "local" else settings.base_url
    return f"{settings.provider} {where} {settings.model}"


def embed(
    settings: Embeddings, texts: Sequence[str], *, seconds: float, queries: bool = False
) -> "NDArray[np.float32]":
    """One row for each text."""
    name = settings.model.lower()
    for_query, for_text = next((_PREFIXES[key] for key in _PREFIXES if key in name), ("", ""))
    inputs = [(for_query if queries else for_text) + text for text in texts]
    if settings.provider == "local":
        from fatfish.models import embeddings_local

        return _unit(embeddings_local.encode(settings.model, inputs), len(texts))
    return _unit(_in_batches(settings, inputs, seconds), len(texts))


def _in_batches(settings: Embeddings, inputs: list[str], seconds: float) -> list[Any]:
    """A service that refuses a batch but takes its halves is sent no more than that again."""
    size = _batch_sizes.get(identity(settings), len(inputs))
    if len(inputs) <= size:
        try:
            return _ask(settings, inputs, seconds)
        except Failed as failure:
            if failure.cause != "refused" or len(inputs) == 1:
                raise
        size = (len(inputs) + 1) // 2
    rows = [row for some in chunked(inputs, size) for row in _in_batches(settings, some, seconds)]
    _batch_sizes[identity(settings)] = min(size, _batch_sizes.get(identity(settings), size))
    return rows


def _url(settings: Embeddings) -> str:
    base = settings.base_url
    if settings.provider == "ollama":
        for tail in "/embed", "/api", "/v1":
            base = base.removesuffix(tail)
        return f"{base}/api/embed"
    base = base.removesuffix("/embeddings")
    return f"{base}/embeddings" if urlsplit(base).path else f"{base}/v1/embeddings"


def _ask(settings: Embeddings, inputs: list[str], seconds: float) -> list[Any]:
    body = {"model": settings.model, "input": inputs}
    try:
        with http.call(
            "POST", _url(settings), seconds=seconds, body=body, token=settings.api_key
        ) as answer:
            if answer.status != 200:
                raise Failed(_BY_STATUS.get(answer.status, "refused"))
            said = answer.json()
    except http.Unreachable:
        raise Failed("unreachable") from None
    except http.NoAnswer:
        raise Failed("slow") from None
    try:
        if settings.provider == "ollama":
            return list(said["embeddings"])
        items = sorted(said["data"], key=lambda item: item.get("index", 0))
        return [item["embedding"] for item in items]
    except (KeyError, TypeError, AttributeError):
        raise Failed("malformed") from None


def _unit(rows: Any, count: int) -> "NDArray[np.float32]":
    import numpy as np

    try:
        vectors = np.array(rows, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise Failed("malformed") from None
    if vectors.ndim != 2 or len(vectors) != count or not vectors.size:
        raise Failed("malformed")
    if not np.isfinite(vectors).all():
        raise Failed("malformed")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    return vectors.astype(np.float32)
