"""What is stored: values as JSON, logs of them, and records whose keys hold their scope."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator
from pydantic_core import PydanticUseDefault

from fatfish.core.errors import NotFound
from fatfish.core.ids import new_id
from fatfish.core.scope import Scope
from fatfish.core.store import Change, Db


class Data(BaseModel):
    """A value kept as JSON. Its errors never quote it, since it may be someone's words."""

    model_config = ConfigDict(defer_build=True, hide_input_in_errors=True)

    @classmethod
    def parse(cls, stored: str | None) -> Self | None:
        return cls.model_validate_json(stored) if stored else None

    def dump(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Lenient(Data):
    """What a model wrote. An optional field that is malformed falls back to its default."""

    @field_validator("*", mode="wrap")
    @classmethod
    def _or_default(cls, value: Any, check: Any, info: Any) -> Any:
        try:
            return check(value)
        except ValidationError:
            if cls.model_fields[info.field_name].is_required():
                raise
            raise PydanticUseDefault from None


Entry = TypeVar("Entry", bound=Data)


@dataclass(frozen=True)
class Log(Generic[Entry]):
    """A list that keeps its last `most` entries, newest first."""

    key: str
    kind: type[Entry]
    most: int

    def add(self, change: Change, entry: Entry) -> None:
        change.lpush(self.key, entry.dump())
        change.ltrim(self.key, 0, self.most - 1)

    def read(self, db: Db, most: int = 0) -> list[Entry]:
        return list(map(self.kind.model_validate_json, db.lrange(self.key, 0, most - 1)))

    def remove(self, db: Db, change: Change, goes: Callable[[Entry], bool]) -> None:
        for stored in db.lrange(self.key, 0, -1):
            if goes(self.kind.model_validate_json(stored)):
                change.lrem(self.key, 0, stored)


class Record(Data):
    """Declare one with a `prefix` and flat fields.

    `pk` is `<scope>:<token>`. The API calls that the id; a model is shown only the token, which
    means nothing outside its own scope. No field may be None, a list or a dict.
    """

    prefix: ClassVar[str]

    pk: str

    @classmethod
    def make_key(cls, part: str) -> str:
        return f"ff:{cls.prefix}:{part}"

    @classmethod
    def new(cls, scope: Scope, token: str = "", **fields: Any) -> Self:
        return cls(pk=f"{scope}:{token or new_id()}", **fields)

    @classmethod
    def load(cls, db: Db, pk: str) -> Self | None:
        fields = db.hgetall(cls.make_key(pk)) if is_id(pk) else None
        return cls.model_validate(fields) if fields else None

    @classmethod
    def fetch(cls, db: Db, pk: str) -> Self:
        if (record := cls.load(db, pk)) is None:
            raise NotFound(
                f"there is no {cls.prefix} with this id", "id", zh="它已经不在了，刷新再看看"
            )
        return record

    @classmethod
    def load_many(cls, db: Db, pks: Iterable[str]) -> list[Self]:
        """Those that still exist, in order."""
        pipe = db.pipeline(transaction=False)
        for pk in pks:
            pipe.hgetall(cls.make_key(pk))
        return [cls.model_validate(fields) for fields in pipe.execute() if fields]

    @property
    def id(self) -> str:
        return self.pk

    @property
    def scope(self) -> Scope:
        return Scope(self.id.rpartition(":")[0])

    @property
    def token(self) -> str:
        return self.id.rpartition(":")[2]

    def key(self) -> str:
        return self.make_key(self.id)

    def put(self, change: Change) -> None:
        self._write(change, vars(self))

    def patch(self, change: Change, **fields: str | int | float) -> None:
        """Write only these fields, and only if the record has not been deleted meanwhile."""
        change.require("EXISTS", self.key(), equals=1)
        vars(self).update(fields)
        self._write(change, fields)

    def _write(self, change: Change, fields: Mapping[str, Any]) -> None:
        stored = {name: int(v) if isinstance(v, bool) else v for name, v in fields.items()}
        change.execute_command("HSET", self.key(), *chain(*stored.items()))


def is_id(text: str) -> bool:
    return bool(Scope.pattern.fullmatch(text.rpartition(":")[0]))
