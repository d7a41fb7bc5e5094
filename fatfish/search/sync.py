"""Giving a vector to every document that wants one: a pass at a time, across all scopes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from more_itertools import chunked

from fatfish.core import clock, config
from fatfish.core.app import App
from fatfish.core.errors import Conflict, TryAgain
from fatfish.core.jobs import Job, fenced
from fatfish.core.settings.embeddings import Embeddings
from fatfish.core.store import Script
from fatfish.models import embeddings
from fatfish.search import calibration, space
from fatfish.search.corpus import BEHIND, CORPORA, EMBED, Corpus, Document
from fatfish.search.space import Space

TROUBLE = "ff:search:trouble"
_CHARS_EMBEDDED = 500  # some services refuse more than 512 tokens
_REFUSED_WAIT = timedelta(minutes=10)

_NEXT = Script(f"""
while true do
  local head = redis.call('ZRANGE', '{BEHIND}', 0, 0, 'WITHSCORES')
  if not head[1] then return false end
  if tonumber(head[2]) > tonumber(ARGV[1]) then return {{head[1], head[2], {{}}}} end
  local pending = head[1] .. ':pending'
  local ids = redis.call('ZRANGEBYSCORE', pending, '-inf', ARGV[1], 'LIMIT', 0, ARGV[2])
  if #ids > 0 then
    -- To the back of the line, so that one scope's import does not hold up the others.
    redis.call('ZADD', '{BEHIND}', ARGV[1], head[1])
    return {{head[1], head[2], ids}}
  end
  local later = redis.call('ZRANGE', pending, 0, 0, 'WITHSCORES')[2]
  if later then redis.call('ZADD', '{BEHIND}', later, head[1])
  else redis.call('ZREM', '{BEHIND}', head[1]) end
end
""")
_COUNT = Script(f"""
local wanted, pending = 0, 0
for _, corpus in ipairs(redis.call('SMEMBERS', '{CORPORA}')) do
  wanted = wanted + redis.call('SCARD', corpus .. ':embedded')
  pending = pending + redis.call('ZCARD', corpus .. ':pending')
end
return {{wanted, pending}}
""")


@dataclass(frozen=True)
class Status:
    state: Literal["off", "ready", "syncing", "failing"]
    """Words serve alone when it is off or failing."""
    provider: str
    model: str
    pending: int
    embedded: int
    dimensions: int | None
    min_score: float | None
    cause: str | None
    error: str | None


def is_on(app: App) -> bool:
    """The defaults only look whether Ollama happens to be there, and are off until it is."""
    settings = app.settings.embeddings
    is_moved = embeddings.identity(settings) != embeddings.identity(Embeddings())
    is_chosen = is_moved or "enabled" in settings.model_fields_set
    return settings.enabled and (is_chosen or space.current(app) is not None)


def status(app: App) -> Status:
    settings, used, on = app.settings.embeddings, space.current(app), is_on(app)
    wanted, waiting = _COUNT(app.db) if on else (0, 0)
    waiting = waiting if used else wanted
    identity, _, cause = (app.db.get(TROUBLE) or "").rpartition(" ")
    if not on or identity != embeddings.identity(settings):
        cause = ""
    working: Literal["syncing", "ready"] = "syncing" if waiting else "ready"
    return Status(
        state="off" if not on else "failing" if cause else working,
        provider=settings.provider,
        model=settings.model,
        pending=waiting,
        embedded=wanted - waiting,
        dimensions=used.dimensions if used else None,
        min_score=used.floor_under(settings) if used else None,
        cause=cause or None,
        error=embeddings.advice(settings, cause) if cause else None,
    )


def request(app: App) -> None:
    with app.change() as change:
        change.owe(EMBED, "all")


def report(app: App, cause: embeddings.Cause | None) -> None:
    """Say how the embedder last did. A fault that nobody has met for an hour is forgotten."""
    if cause:
        app.db.set(TROUBLE, f"{embeddings.identity(app.settings.embeddings)} {cause}", ex=3600)
    else:
        app.db.delete(TROUBLE)


def start_over(app: App) -> None:
    """For a service that now gives vectors of another size under the same name."""
    with app.change() as change:
        change.delete(space.KEY)
        change.owe(EMBED, "all")


def use_floor(app: App, floor: float) -> None:
    """Kept with the model and not in the settings, so that the next model does not inherit it."""
    if app.settings.embeddings.min_score:
        config.update(app, {"embeddings": {"minScore": 0}})
    if used := space.current(app):
        with suppress(Conflict), app.change() as change:
            change.require("GET", space.KEY, equals=used.dump())
            change.set(space.KEY, used.model_copy(update={"floor": floor}).dump())


def drop_pending(app: App) -> None:
    """While no model has ever answered, the lists are of no use: `_adopt` makes them anew."""
    if not app.db.exists(space.KEY):
        with fenced(app) as change:
            change.require("EXISTS", space.KEY, equals=0)
            for corpus in app.db.smembers(CORPORA):
                change.unlink(f"{corpus}:pending")


def shrink(app: App) -> Iterator[None]:
    """Halve the vectors that format 1 stored. Yields after each write."""
    if not (stored_space := app.db.get(space.KEY)):
        return
    used = Space.model_validate_json(stored_space)
    for key in (f"{corpus}:vectors" for corpus in app.db.smembers(CORPORA)):
        stored = app.db.hscan_iter(key, count=200)
        for some in chunked((one for one in stored if len(one[1]) > 2 * used.dimensions), 200):
            with fenced(app) as change:
                for id, wide in some:
                    change.require("HGET", key, id, equals=wide)
                    change.hset(key, id, used.shrunk(wide))
            yield


def work(app: App, job: Job) -> datetime | None:
    if not app.settings.embeddings.enabled or not app.db.exists(CORPORA):
        return None
    try:
        return _pass(app, job, space.current(app) or _adopt(app, job))
    except embeddings.Failed as failure:
        if not is_on(app):
            return clock.now() + _REFUSED_WAIT
        report(app, failure.cause)
        raise TryAgain(f"embedder: {failure.cause}") from None


def _adopt(app: App, job: Job) -> Space:
    """Move to the model in the settings. The old vectors go only once the new model has spoken."""
    settings = app.settings.embeddings
    measured = calibration.measure(settings)
    adopted = Space(
        identity=embeddings.identity(settings), dimensions=measured.dimensions, floor=measured.floor
    )
    with job.change() as change:
        for corpus in app.db.smembers(CORPORA):
            change.unlink(f"{corpus}:vectors")
            change.zunionstore(f"{corpus}:pending", {f"{corpus}:embedded": 0})
            change.zadd(BEHIND, {corpus: 0})
        change.set(space.KEY, adopted.dump())
    return adopted


def _pass(app: App, job: Job, used: Space) -> datetime | None:
    settings = app.settings.embeddings
    left = settings.max_per_pass
    while left > 0:
        found = _NEXT(app.db, clock.now().timestamp(), min(left, settings.batch_size))
        if not found:
            return None
        prefix, due, ids = found
        if not ids:
            return clock.from_stamp(float(due))
        _embed_batch(app, job, used, Corpus.named(prefix), ids)
        left -= len(ids)
    return clock.now()


def _embed_batch(app: App, job: Job, used: Space, corpus: Corpus, ids: list[str]) -> None:
    stored = app.db.hmget(f"{corpus}:documents", ids)
    had = app.db.hmget(f"{corpus}:vectors", ids)
    documents = corpus.get(app, ids)
    vectors = dict(zip(ids, had, strict=True))
    stale = [each for each in documents if not used.holds(each.fingerprint, vectors[each.id])]
    made = _packed(app, used, stale) if stale else {}
    with job.change() as change:
        for id, each in zip(ids, stored, strict=True):  # an edit or a delete meanwhile must stand
            change.require("HGET", f"{corpus}:documents", id, equals=each)
        for one in stale:
            change.require("SISMEMBER", f"{corpus}:embedded", one.id, equals=1)
        change.zrem(f"{corpus}:pending", *ids)
        if made:
            change.hset(f"{corpus}:vectors", mapping=dict(made.items()))
            corpus.log(change, list(made))
            change.delete(TROUBLE)
        if refused := [each.id for each in stale if each.id not in made]:
            again = (clock.now() + _REFUSED_WAIT).timestamp()
            change.zadd(f"{corpus}:pending", dict.fromkeys(refused, again))


def _packed(app: App, used: Space, documents: Sequence[Document]) -> dict[str, str]:
    """By id, without any text that the service refuses: that must not hold up the rest."""
    settings = app.settings.embeddings
    texts = [each.text[:_CHARS_EMBEDDED] for each in documents]
    try:
        vectors = embeddings.embed(settings, texts, seconds=calibration.SECONDS)
    except embeddings.Failed as failure:
        if failure.cause not in ("refused", "malformed"):
            raise
        # This raises if the fault is the service's and not a text's.
        embeddings.embed(settings, ["你好"], seconds=calibration.SECONDS)
        if len(documents) == 1:
            return {}
        half = len(documents) // 2
        return _packed(app, used, documents[:half]) | _packed(app, used, documents[half:])
    if vectors.shape[1] != used.dimensions:
        app.db.delete(space.KEY)  # another model under the same name: the next run adopts it
        raise TryAgain("embedder: its vectors changed size")
    pairs = zip(documents, vectors, strict=True)
    return {each.id: used.pack(each.fingerprint, vector) for each, vector in pairs}
