"""Memory as a whole: its scopes, star map, health and tuning, and how far a delete has got."""

from typing import Literal

from api.context import get_app
from api.resource import Resource
from api.schema import Done, Moment, Page, Paged, Schema, Scoped
from fatfish.core import clock
from fatfish.core.scope import OWNER
from fatfish.core.text import clipped
from fatfish.forgetting import disk
from fatfish.memory import consolidation, decay, health, profile, star_map, store, tuning
from fatfish.memory.record import MemoryKind

STAR_CHARS = 40
routes = Resource(__name__)


class ScopeCounts(Schema):
    scope: str
    active: int
    archived: int
    unverified: int
    by_kind: dict[str, int]


class Summary(Schema):
    lines: list[str]


class StarView(Schema):
    id: str
    text: str
    kind: MemoryKind
    energy: float
    importance: float
    pinned: bool
    x: float
    y: float


class StarMap(Schema):
    items: list[StarView]
    pending: int


class FailureView(Schema):
    at: Moment
    scope: str
    what: str
    detail: str


class ReportView(Schema):
    at: Moment
    by_kind: dict[str, int]
    active: int
    archived: int
    faded: int
    settled: int
    merged: int
    index_pending: int
    failures: list[FailureView]


class RunView(Schema):
    at: Moment
    outcome: Literal["done", "nothing", "refused", "failed"]
    shown: int
    merged: int
    superseded: int
    folded: int
    rejected: int


class RunsQuery(Scoped, Paged):
    pass


class ProposalView(Schema):
    setting: str
    current: float
    proposed: float
    cause: tuning.Cause
    reason: str


class VersionNumber(Schema):
    version: int


class VersionView(VersionNumber):
    at: Moment
    values: dict[str, float]


class Tuning(Schema):
    proposals: list[ProposalView]
    versions: list[VersionView]


class ErasureView(Schema):
    state: Literal["clean", "erasing", "refused"]
    reason: str
    erased_at: Moment | None
    removing: bool


@routes.get("/memories/scopes")
def list_scopes(query: Paged) -> Page[ScopeCounts]:
    """The scopes that have memories, the owner's first, with their counts."""
    every = list(dict.fromkeys([OWNER, *store.scopes(get_app())]))
    shown = every[query.offset : query.offset + query.limit]
    items = [ScopeCounts(scope=scope, **vars(store.counts(get_app(), scope))) for scope in shown]
    return Page.of(items, query, len(every))


@routes.get("/memories/profile")
def read_profile(query: Scoped) -> Summary:
    """The profile summary, as a prompt would get it now."""
    return Summary(lines=profile.summary(get_app(), query.scope))


@routes.get("/memories/map")
def read_star_map(query: Scoped) -> StarMap:
    """Up to 400 memories on a plane. While `pending` is above 0, a new layout is on its way."""
    stars, pending = star_map.read(get_app(), query.scope)
    rules, now = get_app().settings.memory, clock.now()
    items = [
        StarView(
            id=star.memory.id,
            text=clipped(star.memory.text, STAR_CHARS),
            kind=star.memory.kind,
            energy=round(decay.energy(star.memory, rules, now), 3),
            importance=star.memory.importance,
            pinned=star.memory.pinned,
            x=star.x,
            y=star.y,
        )
        for star in stars
    ]
    return StarMap(items=items, pending=pending)


@routes.get("/memories/health")
def list_reports(query: Paged) -> Page[ReportView]:
    """The nightly health reports, newest first."""
    reports = health.REPORTS.read(get_app().db)
    return Page.cut([ReportView.model_validate(one) for one in reports], query)


@routes.get("/memories/consolidations")
def list_consolidations(query: RunsQuery) -> Page[RunView]:
    """A scope's consolidation runs, newest first."""
    runs = consolidation.runs(query.scope).read(get_app().db)
    return Page.cut([RunView.model_validate(run) for run in runs], query)


@routes.get("/memories/tuning")
def read_tuning() -> Tuning:
    """What self-tuning proposes, and the earlier versions of its settings."""
    found = {"proposals": tuning.proposals(get_app()), "versions": tuning.versions(get_app())}
    return Tuning.model_validate(found)


@routes.post("/memories/tuning/accept")
def accept_tuning() -> Done:
    """Adopt every standing proposal, as a new version."""
    tuning.accept(get_app())
    return Done()


@routes.post("/memories/tuning/revert")
def revert_tuning(body: VersionNumber) -> Done:
    """Go back to an earlier version's values."""
    tuning.revert(get_app(), body.version)
    return Done()


@routes.get("/memories/erasure")
def read_erasure() -> ErasureView:
    """Whether what was deleted has left Redis's own files."""
    return ErasureView.model_validate(disk.status(get_app()))


@routes.post("/memories/erasure")
def retry_erasure() -> Done:
    """Ask Redis again to rewrite its files."""
    with get_app().change() as change:
        disk.retry(change)
    return Done()
