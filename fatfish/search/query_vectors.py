"""Embedding a query without ever making a reply wait long for it."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress

from fatfish.core.app import App
from fatfish.core.settings.embeddings import Embeddings
from fatfish.models import embeddings
from fatfish.search import spare_time, sync
from fatfish.search.matrix import Vector
from fatfish.search.query import clipped

BUDGET_SECONDS = 0.25  # so that, with the work around it, a turn loses under 300 ms
SLOW_BUDGET_SECONDS = 1.0
"""For an embedder that is known to answer within this, as one across the internet does."""
SPARE_BUDGET_SECONDS = 5.0
"""While she waits for the person to finish."""
# A call outlives its budget: hanging up would make Ollama stop loading its model.
_CALL_SECONDS = 30
_MOST_CALLS = 16
_SHARED_SECONDS = 5
_LONGEST_PAUSE_SECONDS = 30


def query_texts(text: str, context: Sequence[str]) -> list[str]:
    """The message, and the whole exchange if there is one."""
    text, lines = clipped(text, context)
    return [text, "\n".join([*lines, text])] if lines else [text]


class QueryVectors:
    """One embedder, as one process sees it. If it keeps failing, it is left alone for a while."""

    def __init__(self, settings: Embeddings) -> None:
        self.settings = settings
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(_MOST_CALLS)
        self._recent: dict[int, tuple[float, Future[Vector]]] = {}
        self._failures = 0
        self._paused_until = 0.0
        self._last_took = 0.0
        self._is_troubled = False

    def get(self, app: App, texts: list[str]) -> Vector | None:
        """Searches for the same texts at about the same time share one call and one budget."""
        key, now, budget = hash(tuple(texts)), time.monotonic(), self._budget()
        with self._lock:
            while self._recent:
                oldest = next(iter(self._recent))
                if self._recent[oldest][0] > now - _SHARED_SECONDS:
                    break
                del self._recent[oldest]
            if first := key not in self._recent:
                if now < self._paused_until or not self._slots.acquire(blocking=False):
                    return None
                self._recent[key] = now, Future()
            started, call = self._recent[key]
        if first:
            threading.Thread(target=self._call, args=(texts, call), daemon=True).start()
        cause: embeddings.Cause | None = None
        vectors = None
        try:
            vectors = call.result(max(0, started + budget - time.monotonic()))
        except TimeoutError:
            cause = "slow"
        except embeddings.Failed as failure:
            cause = failure.cause
        if first:
            self._note(app, cause)
        return vectors

    def warm_up(self) -> None:
        """Wait for a local model to load, which a turn would not do."""
        if self.settings.provider == "local" and time.monotonic() >= self._paused_until:
            from fatfish.models import embeddings_local

            with suppress(embeddings.Failed):
                embeddings_local.load(self.settings.model)

    def _budget(self) -> float:
        usual = min(2 * self._last_took, SLOW_BUDGET_SECONDS)
        usual = usual if self._last_took < SLOW_BUDGET_SECONDS else 0
        return max(BUDGET_SECONDS, usual, min(spare_time.seconds(), SPARE_BUDGET_SECONDS))

    def _call(self, texts: list[str], call: Future[Vector]) -> None:
        started = time.monotonic()
        try:
            vectors = embeddings.embed(self.settings, texts, seconds=_CALL_SECONDS, queries=True)
            self._last_took = time.monotonic() - started
            if self._last_took < SPARE_BUDGET_SECONDS:  # too late for this turn, but not for all
                self._failures, self._paused_until = 0, 0.0
            call.set_result(vectors)
        except embeddings.Failed as failure:
            call.set_exception(failure)
        finally:
            self._slots.release()

    def _note(self, app: App, cause: embeddings.Cause | None) -> None:
        if cause or self._is_troubled:
            sync.report(app, cause)
        self._is_troubled = bool(cause)
        self._failures = min(self._failures + 1, 10) if cause else 0
        if self._failures > 1:  # one slow answer is often just a model waking up
            pause = min(2 ** (self._failures - 2), _LONGEST_PAUSE_SECONDS)
            self._paused_until = time.monotonic() + pause
