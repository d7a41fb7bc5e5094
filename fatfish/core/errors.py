"""Errors that tell the caller what to do."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class BadInput(Exception):
    """The request is wrong as it stands. The message names the cause, for a person to read."""

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class TooLarge(BadInput):
    """The input is past a stated limit."""


class NotFound(BadInput):
    """The record does not exist, or not in this scope."""


class Conflict(Exception):
    """Something that a change relied on is no longer true. Nothing was written."""


class TryAgain(Exception):
    """A passing fault. The job is retried with backoff, for as long as it takes."""


class CannotStart(Exception):
    """The installation needs a person: the message says what to fix."""


def explain(error: "ValidationError") -> BadInput:
    """Name each wrong field and why, without quoting its value."""
    faults = []
    for fault in error.errors(include_input=False, include_url=False)[:5]:
        reason = fault["msg"].removeprefix("Value error, ")
        field = ".".join(map(str, fault["loc"]))
        faults.append((field, "unknown key" if fault["type"] == "extra_forbidden" else reason))
    message = "; ".join(f"{field}: {reason}" if field else reason for field, reason in faults)
    return BadInput(message, faults[0][0])
