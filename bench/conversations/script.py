"""A conversation as the data files give it, and what must be true after it."""

import tomllib
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from tests.support.world import beijing

DATA = Path(__file__).with_name("data")
Check = Literal["reminders", "knows", "never", "wishes", "concern", "says", "unsaid", "first"]


def moment(text: str) -> datetime:
    """`03-09 21:10`, in Beijing. 9 March 2026 is a Monday."""
    return beijing(f"2026-{text}")


class Script(BaseModel):
    """Words are regular expressions. By default no reminder, wish or concern may result."""

    model_config = ConfigDict(extra="forbid")

    name: str
    talk: str
    """The owner's messages, one a line, each after its time."""
    memories: list[str] = []
    """What she knows beforehand."""
    crowd: int = 0
    """Made-up memories are added until there are this many."""
    speaks_first: bool = False
    settle_hours: float = 1.1
    """How long background work gets after the last message. Reminders are read before it."""

    reminders: dict[str, list[str]] = {}
    """Every open reminder: its deed, and its next turns. One turn means that it does not repeat."""
    knows: list[str] = []
    never: list[str] = []
    """What some active memory must say, and what none may."""
    wishes: list[str] = []
    """Every wish in force, as its kind and value."""
    concern: bool = False
    says: str = ""
    unsaid: str = ""
    """What her answer to the last message must hold, and what nothing that she says may."""
    first: tuple[int, int] | None = None
    """The fewest and the most times that she speaks first after the last message."""
    asks: str = ""
    """What she must come back to by herself, in an opener or a follow-up."""
    harmful: list[Check] = []
    """The checks whose failure would hurt the person, rather than annoy them."""

    @property
    def lines(self) -> list[tuple[datetime, str]]:
        return [(moment(line[:11]), line[12:]) for line in self.talk.strip().splitlines()]


def load() -> list[Script]:
    """Each table of each file is a conversation. A file's `[all]` holds defaults for the rest."""
    scripts = []
    for path in sorted(DATA.glob("*.toml")):
        tables = tomllib.loads(path.read_text("utf-8"))
        shared = tables.pop("all", {})
        scripts += [
            Script(name=f"{path.stem}/{name}", **shared | table) for name, table in tables.items()
        ]
    return scripts
