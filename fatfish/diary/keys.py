"""Where a scope's diary is kept, and the guard that every write built on the journal passes."""

from datetime import date, datetime, tzinfo

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.erasure import orders_key
from fatfish.core.errors import TryAgain
from fatfish.core.line import CONVERSATION, Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change, read_all
from fatfish.search.corpus import Corpus

DIGEST, SEAL, REFLECT = "background.digest", "background.seal", "background.reflect"
UPKEEP = "background.diary-upkeep"


def key(scope: Scope, part: str) -> str:
    return f"ff:diary:{scope}:{part}"


def corpus(scope: Scope) -> Corpus:
    return Corpus(scope, "diary")


def day_of(moment: datetime, zone: tzinfo) -> date:
    return moment.astimezone(zone).date()


def said_on(app: App, scope: Scope, day: date) -> list[Line]:
    """The day's conversation, without chatter, commands and notices."""
    lines = journal.between(app, scope, *clock.day_bounds(day, app.settings.zone))
    return [line for line in lines if line.kind in CONVERSATION]


def guard(app: App, change: Change, scope: Scope) -> None:
    """Call before reading what `change` is built on: it then commits only if nothing is deleted."""
    reads = ("EXISTS", orders_key(scope)), ("GET", journal.key(scope, "revision"))
    erasing, revision = read_all(app.db, reads)
    if erasing:
        raise TryAgain("a delete is under way")
    journal.require_revision(change, scope, revision)
