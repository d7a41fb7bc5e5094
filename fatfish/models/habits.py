"""What a service has been found to accept and to do, shared by every process.

Each job reads all of it along with the settings, so knowing it costs no round trip.
"""

import json
import zlib
from collections.abc import Sequence
from datetime import timedelta

from fatfish.core import clock
from fatfish.core.app import HABITS_KEY, App
from fatfish.models.dialect import NO_TOOLS, SLOW
from fatfish.models.services import Service

KEPT = timedelta(days=7)
# The owner would miss these, and a bad moment can teach them, so they are soon tried again.
COSTLY, COSTLY_KEPT = (NO_TOOLS, SLOW, "unstreamed"), timedelta(hours=1)


def known(app: App, service: Service) -> list[str]:
    """In the order in which they were learned."""
    return list(_until(app, service))


def keep(app: App, service: Service, names: Sequence[str]) -> None:
    now = clock.now()
    new = {name: (now + (COSTLY_KEPT if name in COSTLY else KEPT)).timestamp() for name in names}
    stored = app.habits[_field(service)] = json.dumps(_until(app, service) | new)
    with app.change() as change:
        change.hset(HABITS_KEY, _field(service), stored)
        change.expire(HABITS_KEY, KEPT)


def _until(app: App, service: Service) -> dict[str, float]:
    now, stored = clock.now().timestamp(), app.habits.get(_field(service), "{}")
    return {name: until for name, until in json.loads(stored).items() if until > now}


def _field(service: Service) -> str:
    """Other settings make another service. Behind a relay, so may another key."""
    return str(zlib.crc32(f"{service}{service.key}".encode()))
