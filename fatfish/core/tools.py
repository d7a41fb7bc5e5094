"""A tool is defined once, with a typed schema, and serves chat and other programs."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from fatfish.core.app import App
from fatfish.core.errors import BadInput, explain
from fatfish.core.line import Line
from fatfish.core.scope import Chat, Scope
from fatfish.core.settings import Settings
from fatfish.core.store import Change
from fatfish.core.turn import Turn

FROM_A_MODEL = "model"
"""The `session` of a direct call that a model makes, with no message of a person's behind it."""


class Arguments(BaseModel):
    """Describe each field in Chinese. The scope is never an argument."""

    model_config = ConfigDict(defer_build=True, hide_input_in_errors=True, allow_inf_nan=False)


@dataclass
class Call:
    app: App
    change: Change
    """Put every effect here: it is committed together with the result, so it happens once."""
    scope: Scope
    line: Line
    """The message that the call acts for; its speaker is the actor."""
    turn: str
    has_quoted: bool = False
    """The model had read strangers' words when it made this call."""
    said: list[str] = field(default_factory=list)
    """Add what the tool has sent to this chat itself, so that the reply does not repeat it."""
    sent: list[str] = field(default_factory=list)
    """Add what it has sent elsewhere. A call that repeats a turn's send is undone."""
    sources: list[dict[str, Any]] = field(default_factory=list)
    """Add each page that the result quotes, for "why this?"."""
    reply: str = ""
    """Set this to end the turn with these words, without asking the model again."""
    off_record: bool = False
    """Set this with `reply`: the turn's messages are not journaled, and it leaves no trace."""

    @property
    def chat(self) -> Chat:
        return self.line.chat


@dataclass(frozen=True)
class Tool:
    """`run` returns text for the model, or raises `BadInput`, which undoes its effects."""

    name: str
    description: str
    arguments: type[Arguments]
    run: Callable[[Call, Any], str]
    owner_only: bool = False
    enabled: Callable[[Settings], bool] = lambda settings: True
    offered: Callable[[App, Turn], bool] = lambda app, turn: True
    """Whether a chat request names it. A call works either way. Tools are part of the cached
    prefix, so the answer should seldom change from one turn to the next."""
    chat_arguments: tuple[str, ...] | None = None
    """The arguments that a chat request names, if not all. A call may still give the others."""
    chat_description: str = ""
    """In place of `description`, in a chat request."""
    only_reads: bool = False
    """It changes nothing, and the model's words reach only this chat. It may follow `quotes`."""
    quotes: bool = False
    """Its result holds strangers' words. Once the model has read those, the turn may only read."""
    borrows: str = ""
    """If set, a call after `quotes` is not yet refused: the model is asked again without those
    words. It names the argument that may still take a time or a name from them."""

    def is_for(self, scope: Scope, settings: Settings) -> bool:
        allowed = scope.is_owner or not (self.owner_only or scope.is_public)
        return allowed and self.enabled(settings)

    def use(self, call: Call, arguments: Any) -> str:
        try:
            parsed = self.arguments.model_validate_json(json.dumps(arguments))
        except ValidationError as error:
            raise explain(error) from None
        return self.run(call, parsed)


def never(app: App, turn: Turn) -> bool:
    """The `offered` of a tool that is only for other programs."""
    return False


@cache
def definition(tool: Tool) -> dict[str, Any]:
    """The whole tool, as other programs are told of it."""
    schema = tool.arguments.model_json_schema()
    properties = {name: _terse(one) for name, one in schema.get("properties", {}).items()}
    required = schema.get("required", [])
    parameters = {"type": "object", "properties": properties, "required": required}
    return {"name": tool.name, "description": tool.description, "parameters": parameters}


@cache
def chat_definition(tool: Tool, among_several: bool = False) -> dict[str, Any]:
    """The tool as a chat request carries it. `among_several`: more than one person is asking.

    What is said of each argument joins the description, where it takes far less room than as
    schema. A call is checked against the whole schema all the same.
    """
    whole = definition(tool)["parameters"]
    description, notes, properties = tool.chat_description or tool.description, [], {}
    for name, schema in whole["properties"].items():
        if tool.chat_arguments is None or name in tool.chat_arguments:
            first = schema | schema.get("anyOf", [{}])[0]  # one type, though it may take others
            about = first.get("description", "")
            is_explained = all(one in description + about for one in first.get("enum", ()))
            kept = ("type", "items") if is_explained else ("type", "enum")
            properties[name] = {key: first[key] for key in kept if key in first}
            notes += [f"{name}:{about}"] if about else []
    parameters = {"type": "object", "properties": properties}
    if whole["required"] and len(properties) > 1:  # no model leaves out an only argument
        parameters["required"] = whole["required"]
    if among_several:
        properties["message"] = {"type": "integer"}
        notes.append("message:替第几条消息办")
    told = "。".join([description, *notes])
    function = {"name": tool.name, "description": told, "parameters": parameters}
    return {"type": "function", "function": function}


def acted_for(lines: list[Line], arguments: Any, in_group: bool) -> Line:
    """In a group a call names its message, so that nobody acts in another's name."""
    number = arguments.get("message") if isinstance(arguments, dict) else None
    if in_group and str(number).isdecimal() and 1 <= int(str(number)) <= len(lines):
        return lines[int(str(number)) - 1]
    if len({line.speaker for line in lines}) > 1:
        raise BadInput(f"message: 要写明是替第几条消息办的（1 到 {len(lines)}）")
    return lines[-1]


def _terse(schema: dict[str, Any]) -> dict[str, Any]:
    options = [one for one in schema.get("anyOf", ()) if one != {"type": "null"}]
    if len(options) == 1:
        schema = {name: value for name, value in schema.items() if name != "anyOf"} | options[0]
    noise = ("title", "minLength", "maxLength")
    return {name: v for name, v in schema.items() if name not in noise and v not in (None, "")}
