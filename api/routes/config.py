"""The settings."""

from typing import Any

from pydantic import ConfigDict

from api.context import get_app
from api.resource import Resource
from api.schema import Schema
from fatfish.core import config, jobs
from fatfish.persona import library

routes = Resource(__name__)


class Patch(Schema):
    """Nested settings, merged into the current ones."""

    model_config = ConfigDict(extra="allow")

    reset: bool = False


@routes.get("/config")
def read_config() -> dict[str, Any]:
    """Every setting. A secret that is set reads as `__KEEP__`."""
    return config.shown(get_app().settings)


@routes.post("/config")
def change_config(body: Patch) -> dict[str, Any]:
    """Change settings, all or nothing. `reset` keeps secrets, identity and allow lists."""
    patch = body.model_extra or {}
    if "persona" in patch:
        library.require(get_app(), config.preview(get_app(), patch).persona.preset)
    (config.reset if body.reset else config.update)(get_app(), patch)
    for waited_on in ("switch", "budget", *get_app().away):
        jobs.wake(get_app(), waited_on)
    return config.shown(get_app().settings)
