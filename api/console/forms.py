"""Describing a settings model as a form, so that a new setting needs no page work."""

import re
from typing import Any, Literal, get_args

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from api.console.language import t
from api.schema import Schema
from fatfish.core.settings.fields import Section

FieldKind = Literal["group", "rows", "switch", "number", "choice", "text", "prose", "list", "json"]
PROSE_FROM_CHARS = 300


class FormField(Schema):
    key: str
    kind: FieldKind
    label: str
    help: str
    common: bool
    secret: bool
    default: Any = None
    nullable: bool = False
    options: list[Any] = []
    least: float | None = None
    most: float | None = None
    fields: list["FormField"] = []
    """The members of a group, or of each of the rows."""


def describe(section: type[Section]) -> list[FormField]:
    """The fields of `section`, worded in the language of this request."""
    schema = section.model_json_schema()
    return [
        _field(field, schema["properties"][field.alias], schema.get("$defs", {}))
        for field in section.model_fields.values()
    ]


def _field(field: FieldInfo, schema: dict[str, Any], shared: dict[str, Any]) -> FormField:
    shapes = schema.get("anyOf", [schema])
    shape = shared.get(shapes[0].get("$ref", "").rpartition("/")[2], shapes[0])
    label, *rest = re.split("：|: ", t(schema["zh"], schema["en"]), maxsplit=1)
    inner = _section_in(field.annotation)
    has_default = not (inner or field.is_required())
    default = field.get_default(call_default_factory=True) if has_default else None
    return FormField(
        key=str(field.alias),
        kind=("group" if inner is field.annotation else "rows") if inner else _kind(shape),
        label=label,
        help="".join(rest),
        common=schema["common"],
        secret=schema["secret"],
        default=to_jsonable_python(default),
        nullable={"type": "null"} in shapes,
        options=shape.get("enum", []),
        least=shape.get("minimum"),
        most=shape.get("maximum"),
        fields=describe(inner) if inner else [],
    )


def _section_in(annotation: Any) -> type[Section] | None:
    """The section that a field is, or is a list of."""
    kinds = (annotation, *get_args(annotation))
    return next((one for one in kinds if isinstance(one, type) and issubclass(one, Section)), None)


def _kind(shape: dict[str, Any]) -> FieldKind:
    match shape:
        case {"enum": _}:
            return "choice"
        case {"type": "boolean"}:
            return "switch"
        case {"type": "integer" | "number"}:
            return "number"
        case {"type": "string"}:
            return "prose" if shape.get("maxLength", 0) >= PROSE_FROM_CHARS else "text"
        case {"type": "array", "items": {"type": "string" | "integer"}}:
            return "list"
    return "json"
