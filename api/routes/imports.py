"""Importing a file, and the export of memories."""

from typing import Self

from flask import Response, request
from pydantic import Field

from api.context import get_app
from api.resource import Resource
from api.schema import Done, Moment, Page, Paged, Schema, Scoped
from fatfish.core.errors import TooLarge
from fatfish.core.scope import Scope
from fatfish.memory import export
from fatfish.upkeep.importing import files, uploads
from fatfish.upkeep.importing.labels import Failure, Thing
from fatfish.upkeep.importing.report import ImportState, Report

routes = Resource(__name__)


class Label(Schema):
    code: str
    zh: str
    en: str


class FormatView(Label):
    verified: bool
    """False if the format is known only by the names of its fields."""


class CountView(Label):
    found: int
    new: int
    """In a preview, how many would be added. The rest are here already."""


class Sample(Schema):
    code: str
    text: str


class SettingView(Schema):
    key: str
    value: str


class LeftOut(Label):
    file: str
    line: int | None
    detail: str
    detail_zh: str


class QuestionView(Label):
    source: str
    found: int
    samples: list[str]
    otherwise: Scope | None
    """Where it goes without an answer. If nowhere, it is left out."""
    answer: Scope | None


class ImportView(Schema):
    id: str
    name: str
    at: Moment
    state: ImportState
    error: Label | None
    progress: float
    formats: list[FormatView]
    counts: list[CountView]
    samples: list[Sample]
    scopes: list[Scope]
    settings: list[SettingView]
    questions: list[QuestionView]
    problems: list[LeftOut]
    problem_count: int

    @classmethod
    def of(cls, report: Report) -> Self:
        seen, counts = uploads.glimpse(get_app(), report.id), report.counts
        derived = {
            "counts": [_label(one) | dict(counts[one]) for one in Thing if one in counts],
            "samples": [
                {"code": thing, "text": text}
                for thing, texts in seen.samples.items()
                for text in texts
            ],
            "settings": [{"key": key, "value": value} for key, value in seen.settings.items()],
            "questions": [
                _label(one.doubt)
                | one.model_dump(exclude={"doubt"})
                | {"source": source, "answer": report.answers.get(source)}
                | {"samples": seen.asked.get(source, [])}
                for source, one in report.questions.items()
            ],
            "problems": [
                _label(one.fault) | one.model_dump(exclude={"fault"}) for one in report.problems
            ],
        }
        own = {name: getattr(report, name) for name in cls.model_fields if name not in derived}
        return cls.model_validate(own | derived)


class Upload(Schema):
    name: str = Field("", max_length=1000)
    """The file's name. Some formats keep their date only there."""


class Run(Schema):
    settings: bool = True
    answers: dict[str, Scope] = Field(default_factory=dict)
    """The scope for the `source` of each of the preview's `questions` that you answer."""


@routes.post("/imports")
def upload_import(query: Upload) -> ImportView:
    """Upload one file or zip as the raw body, and start a preview. Nothing is imported yet."""
    if (request.content_length or 0) > (largest := files.largest_upload(query.name)):
        raise TooLarge(Failure.TOO_LARGE.en, zh=Failure.TOO_LARGE.zh)
    request.max_content_length = 2 * largest  # `receive` stops a chunked body in time
    return ImportView.of(uploads.receive(get_app(), query.name, request.stream))


@routes.get("/imports")
def list_imports(query: Paged) -> Page[ImportView]:
    """The imports of the last hour, newest first."""
    return Page.cut([ImportView.of(report) for report in uploads.every(get_app())], query)


@routes.get("/imports/<id>")
def read_import(id: str) -> ImportView:
    """An import's progress, its preview once it is `ready`, and its outcome once it is `done`."""
    return ImportView.of(uploads.fetch(get_app(), id))


@routes.post("/imports/<id>/run")
def run_import(id: str, body: Run) -> ImportView:
    """Import what the preview showed. Safe to repeat with the same file."""
    return ImportView.of(uploads.start(get_app(), id, body.settings, body.answers))


@routes.delete("/imports/<id>")
def cancel_import(id: str) -> Done:
    """Stop, and delete the uploaded file. What has been imported stays."""
    uploads.discard(get_app(), uploads.fetch(get_app(), id).id)
    return Done()


@routes.get("/memories/export")
def export_memories(query: Scoped) -> Response:
    """A scope's memories as JSON Lines, with the archive and each one's history."""
    response = Response(export.lines(get_app(), query.scope), mimetype="application/x-ndjson")
    response.headers.set("Content-Disposition", "attachment", filename="memories.jsonl")
    return response


def _label(worded: object) -> dict[str, object]:
    return Label.model_validate(worded).model_dump()
