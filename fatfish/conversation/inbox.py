"""Messages that wait for their turn, and how long they wait for the next one to merge with."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import accumulate

from fatfish.core import clock, events, journal
from fatfish.core.fish import Fish
from fatfish.core.line import LONGEST_MESSAGE, Line
from fatfish.core.record import Data
from fatfish.core.scope import Chat, Scope
from fatfish.core.settings.qq import Debounce
from fatfish.core.store import Change

TURN = "chat.turn"
LONGEST_GROUP_WAIT = timedelta(seconds=30)
MOST_LETTERS = 100


class Letter(Data):
    """A line of the kind `proactive` is her own thought: it is never journaled."""

    line: Line
    arrived: datetime
    hold: datetime | None = None
    """Do not answer before this, unless it is lifted: an image is still being fetched."""

    @property
    def is_thought(self) -> bool:
        return self.line.kind == "proactive"


def key(scope: Scope) -> str:
    return f"ff:inbox:{scope}"


def put(fish: Fish, change: Change, scope: Scope, line: Line, hold: datetime | None = None) -> None:
    store(fish, change, scope, Letter(line=line, arrived=clock.now(), hold=hold))


def store(fish: Fish, change: Change, scope: Scope, letter: Letter) -> None:
    change.hset(key(scope), letter.line.id, letter.dump())
    change.sadd(journal.SCOPES, scope)
    change.owe(TURN, scope, ready_at([letter], fish.settings.qq.debounce))
    if scope.is_owner and not letter.is_thought:
        events.emit(change, "line", id=letter.line.id)


def take_out(change: Change, scope: Scope, ids: Iterable[str]) -> None:
    """Remove letters. Whoever does so first wins: a second change that tries is refused."""
    for line_id in ids:
        change.require("HEXISTS", key(scope), line_id, equals=1)
        change.hdel(key(scope), line_id)


def get(fish: Fish, scope: Scope, line_id: str) -> Letter | None:
    stored = fish.db.hget(key(scope), line_id)
    return Letter.model_validate_json(stored) if stored else None


def waiting(fish: Fish, scope: Scope) -> list[Letter]:
    """In the order in which they were sent."""
    return parsed(fish.db.hvals(key(scope)))


def parsed(stored: Iterable[str]) -> list[Letter]:
    letters = map(Letter.model_validate_json, stored)
    return sorted(letters, key=lambda letter: (letter.line.at, letter.line.id))


def ready_at(letters: Sequence[Letter], debounce: Debounce) -> datetime:
    """When one chat's letters are to be answered. Each new one restarts the wait, up to a limit."""
    first = min(letter.arrived for letter in letters)
    last = max(letters, key=lambda letter: letter.arrived)
    ready, line = first, last.line
    if debounce.enabled and line.chat.channel == "qq" and not last.is_thought:
        has_picture = any(extra.kind in ("image", "sticker") for extra in line.extras)
        is_short = has_picture or len(line.text) < debounce.char_threshold
        wait = timedelta(milliseconds=debounce.short_wait_ms if is_short else debounce.long_wait_ms)
        longest = timedelta(milliseconds=debounce.max_wait_ms)
        if line.chat.is_group:
            longest = min(longest, LONGEST_GROUP_WAIT)
        ready = min(last.arrived + wait, first + longest)
    return max([ready, *(letter.hold for letter in letters if letter.hold)])


def next_batch(letters: Sequence[Letter], debounce: Debounce) -> tuple[datetime, list[Letter]]:
    """The letters of the chat that is ready first, and when. A thought is a batch of its own."""
    batches: dict[Chat | str, list[Letter]] = {}
    for letter in letters:
        batches.setdefault(letter.line.id if letter.is_thought else letter.line.chat, []).append(
            letter
        )
    ready, batch = min(
        ((ready_at(batch, debounce), batch) for batch in batches.values()), key=lambda one: one[0]
    )
    sizes = accumulate(len(letter.line.content) for letter in batch[:MOST_LETTERS])
    return ready, batch[: max(1, sum(size <= LONGEST_MESSAGE for size in sizes))]
