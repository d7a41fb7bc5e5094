"""Scripts, and the one way to write several things at once."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from hashlib import sha1
from typing import TYPE_CHECKING, Any

import redis
from pydantic_core import to_json
from redis.commands.core import DataAccessCommands
from redis.exceptions import NoScriptError

from fatfish.core import clock, touched
from fatfish.core.errors import Conflict

if TYPE_CHECKING:
    Db = redis.Redis[str]
    Commands = DataAccessCommands[str]
else:
    Db = redis.Redis
    Commands = DataAccessCommands

Read = tuple[str, ...]
"""A Redis command that changes nothing."""
Nudge = Callable[[str, str, float], None]
"""Tells a worker about a job: its kind, its key, and the seconds until it is due."""

Step = Callable[[Db, "Change", Sequence[str]], None]

OLDEST_SERVER = (6, 2)

# A job due later than this is left to the sweep: the queue never holds a far ETA.
NUDGE_HORIZON_SECONDS = 1.5


def connect(url: str) -> Db:
    """The pool notices a fork, and gives the child connections of its own."""
    pool = redis.BlockingConnectionPool.from_url(
        url,
        decode_responses=True,
        max_connections=32,
        timeout=10,
        socket_timeout=10,
        socket_read_size=1 << 14,
    )
    return redis.Redis(connection_pool=pool, decode_responses=True)


class Script:
    """A Lua script that any connection can run. Keys travel as arguments: there is no cluster."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._digest = sha1(source.encode(), usedforsecurity=False).hexdigest()

    def __call__(self, db: Db, *args: Any) -> Any:
        try:
            return db.execute_command("EVALSHA", self._digest, 0, *args)
        except NoScriptError:
            return db.execute_command("EVAL", self._source, 0, *args)


# One JSON argument: redis-py takes longer to pack a turn's 200 words than Redis does to run them.
_APPLY = Script(f"""
local requirements, commands = unpack(cjson.decode(ARGV[1]))
for _, read in ipairs(requirements) do
  local expected = table.remove(read)
  if tostring(redis.call(unpack(read)) or '') ~= expected then return false end
end
{touched.NOTE}
local results = {{}}
for at, command in ipairs(commands) do results[at] = redis.call(unpack(command)) end
return results
""")


_READ_ALL = Script("""
local results = {}
for at, read in ipairs(cjson.decode(ARGV[1])) do results[at] = redis.call(unpack(read)) end
return results
""")
_TAKE_TURN = Script("""
local left = redis.call('PTTL', ARGV[1])
if left > 0 and left <= tonumber(ARGV[2]) then return 0 end
redis.call('SET', ARGV[1], 1, 'PX', ARGV[2])
return 1
""")


def read_all(db: Db, reads: Sequence[Read]) -> list[Any]:
    """Each command's raw reply, in one round trip and at half the cost of a pipeline."""
    return list(_READ_ALL(db, to_json(reads))) if reads else []


def is_too_old(version: str) -> bool:
    return tuple(map(int, version.split(".")[:2])) < OLDEST_SERVER


def take_turn(db: Db, key: str, seconds: float) -> bool:
    """True at most once in `seconds`. A plain `SET NX` would hold on if the clock stepped back."""
    return bool(_TAKE_TURN(db, key, round(seconds * 1000)))


def queue_of(kind: str) -> str:
    """A job's kind starts with its queue, as in `chat.turn`."""
    return kind.partition(".")[0]


def due_key(kind: str) -> str:
    return f"ff:jobs:due:{queue_of(kind)}"


class Change(Commands):
    """Writes that happen together or not at all, in one round trip.

    Call Redis commands on it as on a pipeline (each with under 7,000 arguments, all text), state
    what must still be true with `require`, and leave the `with` block to commit. If a requirement
    no longer holds, nothing is written and `Conflict` is raised.
    """

    def __init__(self, db: Db, nudge: Nudge) -> None:
        self._db, self._nudge = db, nudge
        self._requirements: list[list[str]] = []
        self._commands: list[list[str]] = []
        self._owed: dict[tuple[str, str], float] = {}
        self._gathered: dict[str, tuple[Step, list[str]]] = {}

    def execute_command(self, *args: Any, **options: Any) -> None:
        self._commands.append([*args[0].split(), *map(_word, args[1:])])

    def require(self, *read: str | int | float, equals: str | int | None) -> None:
        """Commit only if the read command still gives `equals`; None stands for nothing there."""
        self._requirements.append([*map(_word, read), "" if equals is None else str(equals)])

    def claim(self, key: str, seconds: int) -> None:
        """Commit only if nobody has claimed `key` in the last `seconds`."""
        self.require("EXISTS", key, equals=0)
        self.set(key, 1, ex=seconds)

    def owe(self, kind: str, key: str, due: datetime | None = None) -> None:
        """Record a job. If it is owed already, the earlier time stands."""
        stamp = (due or clock.now()).timestamp()
        self.execute_command("ZADD", due_key(kind), "LT", stamp, f"{kind} {key}")
        self._owed[kind, key] = min(stamp, self._owed.get((kind, key), stamp))

    def gather(self, name: str, ids: Iterable[str], step: Step) -> None:
        """Run `step` just before the commit, once, with all the ids that were given this name.

        For a write that depends on a read, where two in one change would undo each other.
        """
        self._gathered.setdefault(name, (step, []))[1].extend(ids)

    def commit(self) -> list[Any]:
        """Returns each command's raw reply."""
        while self._gathered:
            step, ids = self._gathered.popitem()[1]
            step(self._db, self, ids)
        if not self._commands:
            return []
        results: list[Any] | None = _APPLY(self._db, to_json([self._requirements, self._commands]))
        owed, self._owed, self._commands, self._requirements = self._owed, {}, [], []
        if results is None:
            raise Conflict
        now = clock.now().timestamp()
        for (kind, key), due in owed.items():
            if due - now <= NUDGE_HORIZON_SECONDS:
                self._nudge(kind, key, due - now)
        return results

    def __enter__(self) -> "Change":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error is None:
            self.commit()


def _word(value: object) -> str:
    """redis-py spells some keywords as bytes."""
    return value.decode() if isinstance(value, bytes) else str(value)
