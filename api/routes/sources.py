"""The sources of messages in DeepSeek Harness, and how far each is trusted."""

from pydantic import Field

from api.context import get_app
from api.resource import Resource
from api.schema import Done, Moment, Page, Paged, Schema
from fatfish.memory import sources

routes = Resource(__name__)


class SourceView(Schema):
    name: str
    trust: sources.Trust
    is_default: bool
    lines: int
    last_seen: Moment | None
    unverified: int


class Named(Schema):
    name: str = Field(pattern=r"^[^\s,;，；、]{1,200}$")


class Classified(Named):
    trust: sources.Trust


class Retracted(Schema):
    retracted: int


@routes.get("/sources")
def list_sources(query: Paged) -> Page[SourceView]:
    """Every source that has been heard or classified, the latest first."""
    return Page.cut([SourceView.model_validate(one) for one in sources.listed(get_app())], query)


@routes.post("/sources")
def classify_source(body: Classified) -> Done:
    """Say that a source is only the owner, or a plugin; `unknown` goes back to the default."""
    sources.reclassify(get_app(), body.name, body.trust)
    return Done()


@routes.post("/sources/retract")
def retract_source(body: Named) -> Retracted:
    """Archive every unverified memory from a source, so that none is recalled."""
    return Retracted(retracted=sources.retract(get_app(), body.name))
