"""The one way in for a message, whatever its channel."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from hashlib import sha256

from fatfish.conversation import inbox
from fatfish.conversation.faculties import FACULTIES
from fatfish.core import media
from fatfish.core.errors import BadInput, Conflict, TooLarge
from fatfish.core.fish import Fish
from fatfish.core.line import LONGEST_MESSAGE, OWNER_SPEAKER, Extra, Line
from fatfish.core.scope import OWNER, WEB, Scope
from fatfish.core.store import Change
from fatfish.intake import commands

# Longer than catch-up ever looks back.
REPEATS_WITHIN_SECONDS = 2 * 24 * 3600
MOST_CONFLICTS = 20
TAKEN_BACK = "taken back"


def accept(
    fish: Fish, change: Change, scope: Scope, line: Line, hold: datetime | None = None
) -> None:
    """Store a message that is for her."""
    check_length(line.text)
    if commands.is_command(fish, scope, line):
        commands.put(fish, change, line)
    else:
        inbox.put(fish, change, scope, line, hold)
        hear(fish, change, scope, line)


def hear(fish: Fish, change: Change, scope: Scope, line: Line) -> None:
    for faculty in FACULTIES:
        faculty.heard(fish, change, scope, line)


def check_length(text: str) -> None:
    if len(text) > LONGEST_MESSAGE:
        raise TooLarge(f"text: a message has at most {LONGEST_MESSAGE:,} characters", "text")


def once(
    fish: Fish,
    identity: str,
    store: Callable[[Change], None],
    *,
    sent: str = "",
    line_id: str = "",
    seconds: int = REPEATS_WITHIN_SECONDS,
) -> bool:
    """Commit what `store` writes, unless a message of this identity is in, or was taken back.

    A platform's ids can clash: one that was `sent` at another time is another message.
    """
    key, before = _seen_key(identity), ""
    for _ in range(MOST_CONFLICTS):
        try:
            with fish.change() as change:
                change.require("GET", key, equals=before)
                change.set(key, f"{before} {sent}={line_id}", ex=seconds)
                store(change)
        except Conflict:
            before = fish.db.get(key) or ""
            if _holds(before, sent):
                return False
        else:
            return True
    raise Conflict


def has_seen(fish: Fish, identity: str, sent: str) -> bool:
    return _holds(fish.db.get(_seen_key(identity)) or "", sent)


def line_id_of(fish: Fish, identity: str) -> str:
    """The line that `once` made of this message, if that is still known, or `TAKEN_BACK`."""
    return _last_line(fish.db.get(_seen_key(identity)))


def take_back(fish: Fish, identity: str, erase: Callable[[Change, str], None]) -> None:
    """The sender withdrew a message. If this news has overtaken it, it will never be let in."""
    key = _seen_key(identity)
    while True:
        before = fish.db.get(key)
        with suppress(Conflict):
            with fish.change() as change:
                change.require("GET", key, equals=before)
                change.set(key, TAKEN_BACK, ex=REPEATS_WITHIN_SECONDS)
                if (line_id := _last_line(before)) not in ("", TAKEN_BACK):
                    erase(change, line_id)
            return


def _seen_key(identity: str) -> str:
    return f"ff:seen:{identity}"


def _holds(seen: str, sent: str) -> bool:
    return seen == TAKEN_BACK or f" {sent}=" in seen


def _last_line(seen: str | None) -> str:
    return (seen or "").rpartition("=")[2]


def from_console(fish: Fish, text: str, images: Sequence[str] = (), key: str = "") -> Line:
    """The owner writes in the console or the terminal. With a `key`, sending twice is harmless."""
    if not fish.settings.enabled:
        raise BadInput("she is switched off: turn on the setting `enabled`", "enabled")
    if not (text.strip() or images):
        raise BadInput("text: there is nothing to send", "text")
    if not all(media.find(fish, image, OWNER) for image in images):
        raise BadInput("images: give ids that `POST /media` returned", "images")
    extras = [Extra(kind="image", media=image) for image in images]
    line = Line.new(WEB, text=text.strip(), extras=extras, speaker=OWNER_SPEAKER)
    if key:
        line = line.but(id=sha256(key.encode()).hexdigest()[:19])
    once(fish, line.id, lambda change: accept(fish, change, OWNER, line))
    return line
