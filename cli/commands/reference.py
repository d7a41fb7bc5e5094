"""The settings reference, written from the settings model."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, get_args, get_origin

import click

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

INTRODUCTION = """\
# Settings

Change these in the console, or with `POST /config` ([api.md](api.md)). A change is live in every
process on the next turn. Lists may be typed with commas, Chinese commas, spaces or new lines.
Environment variables are in [operations.md](operations.md).

`fatfish settings > docs/settings.md` writes this page."""


@click.command()
def settings() -> None:
    """Print every setting, with its default, as Markdown."""
    click.echo("\n".join(_lines()))


def _lines() -> Iterator[str]:
    from fatfish.core import config
    from fatfish.core.settings import Settings

    defaults, heading = config.shown(Settings()), None
    yield INTRODUCTION
    for path, field in config.fields():
        section = path.partition(".")[0] if "." in path else "General"
        if section != heading:
            heading = section
            yield f"\n## {heading}\n\n| Setting | Default | Values | Meaning |\n|---|---|---|---|"
        default = defaults
        for name in path.split("."):
            default = default[name]
        meaning = field.json_schema_extra["en"] if isinstance(field.json_schema_extra, dict) else ""
        shown = json.dumps(default, ensure_ascii=False)
        values = "secret" if config.is_secret(field) else _values(field)
        yield f"| `{path}` | `{shown}` | {values} | {meaning} |"


def _values(field: "FieldInfo") -> str:
    if get_origin(field.annotation) is Literal:
        return ", ".join(f"`{json.dumps(option)}`" for option in get_args(field.annotation))
    low, high = (
        next((getattr(limit, name) for limit in field.metadata if hasattr(limit, name)), None)
        for name in ("ge", "le")
    )
    if low is None:
        return ""
    return f"{low:,} or more" if high is None else f"{low:,} to {high:,}"


COMMANDS = [settings]
