"""An embedding model in this process, through sentence-transformers (the `local` extra)."""

import logging
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from fatfish.models.embeddings import Failed

log = logging.getLogger(__name__)

_loading = threading.Lock()
_encoding = threading.Lock()  # a tokenizer cannot be shared between threads


def load(name: str) -> Any:
    """The model, from a folder or the hub. The first call takes seconds, or a download."""
    with _loading:
        return _model(name)


def encode(name: str, texts: list[str]) -> Any:
    model = load(name)
    with _encoding:
        return model.encode(texts, show_progress_bar=False)


@lru_cache(maxsize=1)
def _model(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise Failed("not-installed") from None
    source = str(Path(name).expanduser()) if name.startswith("~/") else name
    try:
        with suppress(OSError):  # where the hub is blocked, asking it first would take minutes
            return SentenceTransformer(source, local_files_only=True)
        return SentenceTransformer(source)
    except Exception as error:  # the hub, the disk and each model format have their own kinds
        log.warning("cannot load the embedding model: %s", type(error).__name__)
        raise Failed("model") from None
