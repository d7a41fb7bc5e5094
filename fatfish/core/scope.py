"""Scopes keep confidences apart; chats are the places where a scope talks."""

import re
from functools import lru_cache
from typing import Any, Self

from pydantic_core import CoreSchema, core_schema

from fatfish.core.errors import BadValue

PLATFORM_ID = "[A-Za-z0-9][A-Za-z0-9_.@-]{0,79}"
"""A person or a group, on a platform whose ids are not numbers."""


class _Name(str):
    """A string of a fixed form, so that it is safe inside a key or a URL."""

    pattern: re.Pattern[str]
    example: str

    def __new__(cls, value: str) -> Self:
        if not cls.pattern.fullmatch(value):
            raise BadValue(
                f"not a {cls.__name__.lower()}; write it like {cls.example}",
                zh=f"写法不对，要像 {cls.example.replace(' or ', ', ')} 这样",
            )
        return super().__new__(cls, value)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> CoreSchema:
        known = lru_cache(maxsize=1024)(cls)  # a history names the same chat on every line
        return core_schema.no_info_after_validator_function(known, core_schema.str_schema())


class Scope(_Name):
    """Whose confidence something is. It is part of every key that holds content.

    The owner has one on every channel. Others are `person:<channel>:<id>` and
    `group:<channel>:<id>`, but a group on QQ through a bridge is only `group:<number>`.
    """

    pattern = re.compile(
        "person:owner|(person:(qq|bili)|group):[0-9]{1,20}"
        f"|(person|group):(?!(qq|bili|owner):)[a-z]{{2,16}}:{PLATFORM_ID}"
    )
    example = "person:owner, person:qq:12345, group:12345 or person:bili:12345"

    @property
    def is_owner(self) -> bool:
        return self == "person:owner"

    @property
    def is_group(self) -> bool:
        return self.startswith("group:")

    @property
    def is_public(self) -> bool:
        return self.startswith("person:bili:")


class Chat(_Name):
    """One place to talk: its channel, then often `private:<id>` or `group:<id>`."""

    pattern = re.compile(r"[a-z]{2,16}(:[\w.:@-]{1,200})?", re.ASCII)
    example = "web, qq:private:12345 or qq:group:12345"

    @property
    def channel(self) -> str:
        return self.partition(":")[0]

    @property
    def peer(self) -> str:
        """The platform's id for the other side."""
        return self.rpartition(":")[2]

    @property
    def is_group(self) -> bool:
        return self.partition(":")[2].startswith("group:")


OWNER = Scope("person:owner")
WEB = Chat("web")
