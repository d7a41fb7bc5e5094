"""A day's page, rendered from the journal each time it is read, and the exports."""

import datetime as dt
import json
from collections.abc import Iterator
from dataclasses import dataclass

from more_itertools import constrained_batches

from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.settings import Settings
from fatfish.core.text import indented
from fatfish.diary import days, digests, transcript
from fatfish.diary.days import Day
from fatfish.diary.digests import Digest
from fatfish.diary.keys import said_on
from fatfish.diary.transcript import as_text
from fatfish.memory.export import on_one_line

SHEET_CHARS = 3000


@dataclass(frozen=True)
class Page:
    day: Day
    lines: list[Line]
    digests: list[Digest]


def read(app: App, scope: Scope, date: dt.date) -> Page | None:
    """None if nothing was said that day."""
    lines, written = said_on(app, scope, date), digests.of_day(app, scope, date)
    before = days.stored(app, scope, date)
    day = days.measured(date, lines, written, before)
    if day is None:
        return Page(before, [], []) if before else None
    if before and before.messages >= day.messages:
        day.sealed = date not in days.opened(app, scope)
    return Page(day, lines, written)


def path(date: dt.date) -> str:
    return f"{date:%Y/%m/%Y%m%d}.md"


def markdown(page: Page, settings: Settings) -> str:
    day = page.day
    words = "\n".join(
        f"{transcript.clock_time(line.at, settings)} "
        f"{transcript.who(line, settings, settings.self_name)}："
        + "\n  ".join(line.content.splitlines())
        for line in page.lines
    )
    sections = {
        "关键词": day.keywords and "- " + as_text(" / ".join(day.keywords)),
        "心情": day.feelings and "- " + as_text(day.feelings),
        "摘要": "\n".join(
            f"- {transcript.span(one.start, one.end, settings)} {as_text(one.text)}"
            for one in page.digests
        ),
        "原话": words and transcript.fenced(words),
    }
    head = f"# {day.date} {days.weekday(day.date)}" + ("" if day.sealed else "（未封存）")
    parts = (f"## {title}\n\n{body}" for title, body in sections.items() if body)
    return "\n\n".join([head, *parts]) + "\n"


def sheets(page: Page, settings: Settings) -> list[str]:
    """The page as she reads it, in pieces that fit a prompt."""
    day, kept = page.day, {line.id for line in page.lines}
    rows = [f"关键词：{'/'.join(day.keywords)}"] if day.keywords else []
    rows += [f"心情（你当时写的，“我”是你）：{day.feelings}"] if day.feelings else []
    rows += [
        f"{transcript.span(one.start, one.end, settings)}（摘要）{one.retold}"
        for one in page.digests
        if kept.isdisjoint(one.line_ids)
    ]
    for line in page.lines:
        text = (
            f"{transcript.clock_time(line.at, settings)} {transcript.in_prompt(line, settings)}："
        )
        text += indented(line.for_model)
        rows += [text[:SHEET_CHARS]]
        rows += [
            f"  {text[at : at + SHEET_CHARS]}" for at in range(SHEET_CHARS, len(text), SHEET_CHARS)
        ]
    batches = constrained_batches(rows, SHEET_CHARS, strict=False)
    return ["\n".join(some) for some in batches] or [""]


def exported(app: App, scope: Scope) -> Iterator[tuple[str, str]]:
    """Each day's path (`YYYY/MM/YYYYMMDD.md`) and text, oldest first."""
    for date in reversed(days.with_talk(app, scope)):
        if page := read(app, scope, date):
            yield path(date), markdown(page, app.settings)


def journal_lines(app: App, scope: Scope) -> Iterator[str]:
    """One JSON object for each line of every kind, oldest first. Each ends in a newline."""
    for line in journal.between(app, scope):
        fields = {"scope": scope, **line.model_dump(mode="json")}
        fields["at"] = line.at.astimezone(app.settings.zone).isoformat()
        yield on_one_line(json.dumps(fields, ensure_ascii=False))
