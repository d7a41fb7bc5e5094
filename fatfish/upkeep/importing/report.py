"""What an import found. A `Report` holds nobody's words, so it may be kept in Redis."""

from datetime import datetime
from typing import Literal

from fatfish.core.record import Data
from fatfish.core.scope import Scope
from fatfish.upkeep.importing.labels import Doubt, Failure, Fault, Format, Thing
from fatfish.upkeep.importing.rows import tidy

MOST_PROBLEMS, MOST_SAMPLES = 200, 3
SAMPLE_CHARS, NAME_CHARS = 120, 200

ImportState = Literal["reading", "ready", "running", "done", "failed"]


class Count(Data):
    found: int = 0
    new: int = 0


class Problem(Data):
    file: str
    line: int | None = None
    fault: Fault
    detail: str = ""
    detail_zh: str = ""
    """If the detail is a sentence, and not the name of a field."""


class Question(Data):
    doubt: Doubt
    otherwise: Scope | None = None
    """Where it goes without an answer. None: it is left out."""
    found: int = 0


class Report(Data):
    id: str
    name: str
    at: datetime
    state: ImportState = "reading"
    error: Failure | None = None
    progress: float = 0
    with_settings: bool = True
    formats: list[Format] = []
    counts: dict[Thing, Count] = {}
    scopes: list[Scope] = []
    questions: dict[str, Question] = {}
    answers: dict[str, Scope] = {}
    """Both by the other program's name for a chat or a store."""
    problems: list[Problem] = []
    problem_count: int = 0

    def leave_out(
        self, file: str, line: int | None, fault: Fault, detail: str = "", zh: str = ""
    ) -> None:
        self.problem_count += 1
        if len(self.problems) < MOST_PROBLEMS:
            file, detail = tidy(file[-NAME_CHARS:]), tidy(detail[:NAME_CHARS])
            self.problems.append(
                Problem(file=file, line=line, fault=fault, detail=detail, detail_zh=zh)
            )


class Glimpse(Data):
    """The part of a preview that quotes the upload. It lies beside it, and goes with it."""

    samples: dict[Thing, list[str]] = {}
    settings: dict[str, str] = {}
    asked: dict[str, list[str]] = {}


class Tally:
    """Counts what the writers are given. Unless it is `for_real`, they write nothing."""

    def __init__(self, report: Report, for_real: bool) -> None:
        self.report, self.for_real, self.glimpse = report, for_real, Glimpse()

    def count(self, thing: Thing, scope: Scope, is_new: bool, sample: str = "") -> None:
        if thing not in self.report.counts:
            self.report.counts[thing] = Count()
        count = self.report.counts[thing]
        count.found += 1
        count.new += is_new
        if scope not in self.report.scopes:
            self.report.scopes.append(scope)
        if is_new and sample and count.new <= MOST_SAMPLES:
            self.glimpse.samples.setdefault(thing, []).append(_shown(sample))

    def ask(self, source: str, doubt: Doubt, otherwise: Scope | None, sample: str) -> Scope | None:
        """Whose one row of `source` is. The preview puts the question; the run has the answer."""
        source, questions = source[:NAME_CHARS], self.report.questions
        question = questions.setdefault(source, Question(doubt=doubt, otherwise=otherwise))
        question.found += 1
        if question.found <= MOST_SAMPLES:
            self.glimpse.asked.setdefault(source, []).append(_shown(sample))
        return self.report.answers.get(source, otherwise)


def _shown(sample: str) -> str:
    return " ".join(sample[:SAMPLE_CHARS].split())
