"""The links that people have sent. She may post a picture from one of these, and from no other.

A link of the model's own making could carry a secret to whoever runs that server.
"""

import re
from datetime import timedelta
from hashlib import sha256

from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.core.store import Change

KEPT = timedelta(days=30)
MOST_IN_A_MESSAGE = 20

_LINK = re.compile(r"https?://[\w\-.~:/?#@!$&*+,;=%]+", re.ASCII)


def note(change: Change, scope: Scope, text: str) -> None:
    for key in _keys(scope, text):
        change.set(key, 1, ex=KEPT)


def forget(change: Change, scope: Scope, text: str) -> None:
    for key in _keys(scope, text):
        change.delete(key)


def was_supplied(app: App, scope: Scope, url: str) -> bool:
    return bool(_LINK.fullmatch(url) and app.db.exists(_key(scope, url)))


def _keys(scope: Scope, text: str) -> list[str]:
    return [_key(scope, url.rstrip(".,;!?")) for url in _LINK.findall(text)[:MOST_IN_A_MESSAGE]]


def _key(scope: Scope, url: str) -> str:
    return f"ff:link:{scope}:{sha256(url.encode()).hexdigest()[:32]}"
