"""The diary as Markdown files, and the journal as JSON Lines."""

import json
from collections.abc import Iterator

from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.diary import days
from fatfish.diary.pages import markdown, path, read
from fatfish.memory.export import LINE_ENDS


def pages(app: App, scope: Scope) -> Iterator[tuple[str, str]]:
    """Each day's path (`YYYY/MM/YYYYMMDD.md`) and text, oldest first."""
    for date in reversed(days.with_talk(app, scope)):
        if page := read(app, scope, date):
            yield path(date), markdown(page, app.settings)


def journal_lines(app: App, scope: Scope) -> Iterator[str]:
    """One JSON object for each line of every kind, oldest first. Each ends in a newline."""
    for line in journal.between(app, scope):
        fields = {"scope": scope, **line.model_dump(mode="json")}
        fields["at"] = line.at.astimezone(app.settings.zone).isoformat()
        yield json.dumps(fields, ensure_ascii=False).translate(LINE_ENDS) + "\n"
