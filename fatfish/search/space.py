"""The one model that the stored vectors belong to, and how a vector is kept."""

from base64 import b64decode, b64encode
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING
from zlib import crc32

from fatfish.core.app import App
from fatfish.core.record import Data
from fatfish.core.settings.embeddings import Embeddings
from fatfish.models import embeddings

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from fatfish.search.matrix import Vector

KEY = "ff:search:space"


class Space(Data):
    identity: str
    dimensions: int
    floor: float
    """The cosine that this model gives to texts that have nothing to do with each other."""

    @cached_property
    def tag(self) -> str:
        return f"{crc32(self.identity.encode()):x}-{self.dimensions}"

    def floor_under(self, settings: Embeddings) -> float:
        return settings.min_score or self.floor

    def label(self, fingerprint: int) -> str:
        """What a stored vector starts with, if it is this model's and of this wording."""
        return f"{self.tag}:{fingerprint:x}:"

    def pack(self, fingerprint: int, vector: "Vector") -> str:
        from fatfish.search.matrix import coarse

        return self.label(fingerprint) + b64encode(coarse(vector).tobytes()).decode()

    def values(self, stored: str | None) -> "NDArray[np.int8] | None":
        """A stored vector of this model, as `coarse` gives it. Format 1 kept half precision."""
        import numpy as np

        from fatfish.search.matrix import coarse

        if not (stored and stored.startswith(f"{self.tag}:")):
            return None
        raw = b64decode(stored.rpartition(":")[2])
        return coarse(np.frombuffer(raw, "i1" if len(raw) == self.dimensions else "<f2"))

    def holds(self, fingerprint: int, stored: str | None) -> bool:
        return bool(stored and stored.startswith(self.label(fingerprint)))

    def unpack(self, fingerprint: int, stored: str | None) -> "NDArray[np.int8] | None":
        return self.values(stored) if self.holds(fingerprint, stored) else None

    def shrunk(self, stored: str) -> str:
        values = self.values(stored)
        label = stored.rpartition(":")[0]
        return stored if values is None else f"{label}:{b64encode(values.tobytes()).decode()}"


_parse = lru_cache(maxsize=4)(Space.model_validate_json)


def in_use(stored: str | None, settings: Embeddings) -> Space | None:
    """The stored space, unless the settings have moved on from it."""
    space = _parse(stored) if stored and settings.enabled else None
    return space if space and space.identity == embeddings.identity(settings) else None


def current(app: App) -> Space | None:
    return in_use(app.db.get(KEY), app.settings.embeddings)
