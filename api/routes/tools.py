"""Her tools, for programs that act for the owner."""

from typing import Any

from pydantic import ConfigDict, Field

from api.context import get_app
from api.resource import Resource
from api.schema import Page, Paged, Schema
from fatfish.conversation import direct
from fatfish.core import tools
from fatfish.core.capability import tools_for_hosts
from fatfish.core.line import OWNER_SPEAKER, Line
from fatfish.core.scope import WEB

routes = Resource(__name__)


class Definition(Schema):
    name: str
    description: str
    parameters: dict[str, Any]


class ToolArguments(Schema):
    model_config = ConfigDict(extra="allow")


class Caller(Schema):
    model: bool = Field(False, description="A model makes the call, so it is nobody's consent")


class Result(Schema):
    text: str


@routes.get("/tools")
def list_tools(query: Paged) -> Page[Definition]:
    """The tools of the owner's scope."""
    offered = tools_for_hosts(get_app()).values()
    return Page.cut([Definition(**tools.definition(tool)) for tool in offered], query)


@routes.post("/tools/<name>")
def call_tool(name: str, query: Caller, body: ToolArguments) -> Result:
    """Call a tool as the owner. The body holds its arguments."""
    line = Line.new(WEB, speaker=OWNER_SPEAKER, session=tools.FROM_A_MODEL if query.model else "")
    return Result(text=direct.call(get_app(), line, name, body.model_extra).reply)
