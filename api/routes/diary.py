"""The diary's days and pages, its search, and the exports."""

import datetime as dt
import io
import re
from typing import Literal

from flask import Response
from pydantic import Field

from api.context import get_app
from api.resource import Resource
from api.schema import Done, Moment, Page, Paged, Schema, Scoped
from fatfish.care import store as care
from fatfish.core import clock, journal
from fatfish.core.errors import BadInput, NotFound
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Scope
from fatfish.core.settings import Settings
from fatfish.diary import days, lookup, pages, reflection, transcript
from fatfish.diary.keys import day_of
from fatfish.forgetting import applying, planning
from fatfish.language import when

MOST_FOUND, FOUND_IN_A_DAY = 50, 10
routes = Resource(__name__)


class DayView(Schema):
    date: dt.date
    start: Moment | None = None
    end: Moment | None = None
    messages: int = 0
    keywords: tuple[str, ...] = ()
    feelings: str = ""
    sealed: bool = False
    notes: days.NotesState = ""


class DigestView(Schema):
    id: str
    start: Moment
    end: Moment
    text: str


class PageLine(Schema):
    id: str
    at: Moment
    role: Literal["user", "assistant"]
    who: str
    text: str
    images: list[str]


class PageView(DayView):
    digests: list[DigestView] = Field(default_factory=list)
    lines: list[PageLine] = Field(default_factory=list)
    markdown: str = ""


class FoundView(Schema):
    id: str
    date: dt.date
    at: Moment
    kind: Literal["line", "digest"]
    who: str
    text: str


class MissingNotes(Schema):
    scope: Scope
    date: dt.date
    cause: str


class ScopeView(Schema):
    scope: Scope
    name: str
    """The person's last nickname, if there is one."""
    messages: int


class DaysQuery(Scoped, Paged):
    month: str = Field("", pattern=r"^([0-9]{4}-[0-9]{2})?$")


class SearchQuery(Scoped, Paged):
    q: str = Field(min_length=1, max_length=500)


class NamedScope(Schema):
    scope: Scope


@routes.get("/diary")
def list_days(query: DaysQuery) -> Page[DayView]:
    """The days that have any talk, newest first; with `month` (2026-03), of that month only."""
    dates = [
        one for one in days.with_talk(get_app(), query.scope) if str(one).startswith(query.month)
    ]
    found = days.get(get_app(), query.scope, dates[query.offset : query.offset + query.limit])
    return Page.of([DayView.model_validate(day) for day in found], query, len(dates))


@routes.get("/diary/search")
def search_diary(query: SearchQuery) -> Page[FoundView]:
    """The best matches, and up to ten of every day that holds the very text. Recent ones first."""
    settings = get_app().settings
    names = {transcript.HERSELF: settings.self_name, settings.owner_name: as_addressed().owner_name}
    found = [
        FoundView(
            id=one.id,
            date=day_of(one.at, settings.zone),
            at=one.at,
            kind="line" if one.who else "digest",
            who=names.get(one.who, one.who),
            text=one.text,
        )
        for one in lookup.search(
            get_app(), query.scope, query.q, MOST_FOUND, in_a_day=FOUND_IN_A_DAY
        )
    ]
    return Page.cut(found, query)


@routes.get("/diary/health")
def list_missing_notes(query: Paged) -> Page[MissingNotes]:
    """Sealed pages that still lack the model's notes. `POST /jobs/seal` tries them again."""
    return Page.cut(list(map(MissingNotes.model_validate, reflection.missing(get_app()))), query)


@routes.get("/diary/<date>")
def read_page(date: str, query: Scoped) -> PageView:
    """One day's page. `date` is ISO, or a phrase such as 昨天. Today's is served unsealed."""
    day, settings = _past_day(date), as_addressed()
    if not (page := pages.read(get_app(), query.scope, day)):
        if day != get_app().today:
            raise NotFound(f"nothing was said on {day}", "date", zh=f"{day} 这天没有聊过")
        return PageView(date=day)
    return PageView(
        **page.day.model_dump(include=set(DayView.model_fields)),
        digests=[DigestView.model_validate(one) for one in page.digests],
        lines=[_line(line, settings) for line in page.lines],
        markdown=pages.markdown(page, get_app().settings),
    )


@routes.delete("/diary/<date>")
def clear_day(date: str, query: Scoped) -> Done:
    """Truly delete a day's words, with the digests and memories made from them. Reminders stay."""
    if not re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", date):
        raise BadInput(
            "date: to delete a day, name it exactly, as in 2026-03-10",
            "date",
            zh="要删掉一天，日期得写完整，比如 2026-03-10",
        )
    applying.take_only(get_app(), planning.for_day(get_app(), query.scope, _past_day(date)))
    return Done()


@routes.delete("/diary")
def clear_scope(query: NamedScope) -> Done:
    """Truly delete a scope's journal, diary, notebooks and memories. Reminders stay."""
    applying.take_only(get_app(), planning.for_scope(get_app(), query.scope))
    return Done()


@routes.get("/scopes")
def list_scopes(query: Paged) -> Page[ScopeView]:
    """Everyone and every group she has talked with, the owner first."""
    scopes = sorted(journal.scopes(get_app()), key=lambda scope: not scope.is_owner)
    views = [
        ScopeView(scope=scope, name=_nickname(scope), messages=journal.count(get_app(), scope))
        for scope in scopes[query.offset : query.offset + query.limit]
    ]
    return Page.of(views, query, len(scopes))


@routes.get("/diary/export")
def export_pages(query: Scoped) -> Response:
    """A zip of the pages, as `YYYY/MM/YYYYMMDD.md`."""
    import zipfile

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in pages.exported(get_app(), query.scope):
            archive.writestr(path, text)
    return _download(Response(packed.getvalue(), mimetype="application/zip"), "diary.zip")


@routes.get("/journal/export")
def export_journal(query: Scoped) -> Response:
    """The journal as JSON Lines."""
    lines = pages.journal_lines(get_app(), query.scope)
    return _download(Response(lines, mimetype="application/x-ndjson"), "journal.jsonl")


def as_addressed() -> Settings:
    """With the name that the owner has asked for. An export keeps `ownerName`, which imports."""
    settings, wished = get_app().settings, care.alone_with(get_app(), OWNER).texts("call")
    return settings.model_copy(update={"owner_name": "".join(wished) or settings.owner_name})


def _past_day(text: str) -> dt.date:
    try:
        return when.past_day(text, clock.now(), get_app().settings.zone)
    except when.Unclear:
        raise BadInput(
            "date: expected today or a past day, as in 2026-03-10 or 昨天",
            "date",
            zh="日期要写今天或过去的某一天，比如 2026-03-10 或 昨天",
        ) from None


def _line(line: Line, settings: Settings) -> PageLine:
    return PageLine(
        id=line.id,
        at=line.at,
        role=line.role,
        who=transcript.who(line, settings, settings.self_name),
        text=line.content,
        images=[extra.media for extra in line.extras if extra.media],
    )


def _nickname(scope: Scope) -> str:
    if scope.is_owner or scope.is_group:
        return ""
    return next((line.name for line in journal.latest(get_app(), scope, 4)[::-1] if line.name), "")


def _download(response: Response, name: str) -> Response:
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response
