"""Writing imported talk into the journal and the diary.

The lines are filed by time and indexed, but stay out of the journal's log. The prompt's history,
extraction, digests and sealing all follow that log, so an import costs no model request and does
not displace the conversation that is going on.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from more_itertools import map_reduce

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.ids import new_id
from fatfish.core.line import CONVERSATION, Line
from fatfish.core.scope import OWNER, Chat, Scope
from fatfish.core.store import Change
from fatfish.diary import days, digests, following, keys, reflection, transcript
from fatfish.diary.days import Day
from fatfish.diary.digests import Digest
from fatfish.search.corpus import PACK
from fatfish.upkeep.importing.items import DayNotes, Said, Summary
from fatfish.upkeep.importing.labels import Fault, Thing, Unreadable
from fatfish.upkeep.importing.report import Tally

BATCH = 250
LONGEST_DIGEST, LONGEST_FEELINGS = 4000, 2000
MINUTE = timedelta(minutes=1)


class History:
    def __init__(self, app: App, tally: Tally) -> None:
        self._app, self._tally, self._zone = app, tally, app.settings.zone
        self._held: Counter[int] = Counter()
        self._in_file: Counter[int] = Counter()
        self._ids: set[int] = set()
        self._loaded: set[tuple[Scope, date]] = set()
        self._waiting: list[Said] = []
        self._summaries: dict[date, list[Summary]] = defaultdict(list)
        self._notes: dict[date, list[DayNotes]] = defaultdict(list)

    @property
    def is_full(self) -> bool:
        return len(self._waiting) >= BATCH

    def next_file(self) -> None:
        self._in_file.clear()

    def take(self, item: Said | Summary | DayNotes) -> None:
        match item:
            case Said():
                self._take_line(item)
            case Summary() if item.text:
                self._summaries[keys.day_of(item.start, self._zone)].append(item)
            case DayNotes() if item.keywords or item.feelings:
                self._notes[item.day].append(item)

    def write_lines(self, change: Change) -> None:
        waiting, self._waiting = self._waiting, []
        for scope, lines in map_reduce(waiting, lambda s: s.scope, lambda s: s.line).items():
            journal.insert(change, scope, lines)
            talk = (line for line in lines if line.kind in CONVERSATION and line.content)
            keys.corpus(scope).put(change, *map(following.document, talk))
            change.owe(PACK, "all", clock.now() + MINUTE)

    def dates(self) -> list[tuple[Scope, date]]:
        """The pages to bring up to date once all lines are in. A preview looks at fewer."""
        noted = {(OWNER, day) for day in (*self._summaries, *self._notes)}
        return sorted(noted | self._loaded if self._tally.for_real else noted)

    def write_page(self, change: Change, scope: Scope, on: date) -> None:
        """Give the day its digests and notes, and seal it without asking a model."""
        app, is_owner = self._app, scope.is_owner
        keys.guard(app, change, scope)
        lines = keys.said_on(app, scope, on) if self._tally.for_real else []
        written, before = digests.of_day(app, scope, on), days.stored(app, scope, on)
        new = list(self._new_digests(self._summaries[on], lines, written)) if is_owner else []
        notes = self._new_notes(self._notes[on], before) if is_owner else {}
        if not self._tally.for_real:
            return
        for digest in new:
            digests.put(change, scope, digest)
        midnight = clock.day_bounds(on, self._zone)[0]
        day = days.measured(on, lines, written + new, before) or before
        if day is None and not notes:
            return
        day = day or Day(date=on, start=midnight, end=midnight, messages=0)
        day = day.but(**notes, sealed=on < app.today)
        change.sadd(journal.SCOPES, scope)
        if not day.sealed:
            change.sadd(keys.key(scope, "open"), str(on))
        # A day that she is still to seal keeps its claim on the model's notes.
        if notes or (day.sealed and on not in days.opened(app, scope)):
            days.put(change, scope, day)

    def _take_line(self, said: Said) -> None:
        """New if this file has it more often than the journal: 嗯, twice in a minute, stays two."""
        line, scope, kept_days = said.line, said.scope, self._app.settings.journal.keep_days
        day = keys.day_of(line.at, self._zone)
        if kept_days and day < self._app.today - timedelta(kept_days):
            raise Unreadable(Fault.NOT_KEPT)
        if (scope, day) not in self._loaded:
            self._loaded.add((scope, day))
            for known in journal.between(self._app, scope, *clock.day_bounds(day, self._zone)):
                self._held[_mark(scope, known)] += 1
                self._ids.add(hash((scope, known.id)))
        mark = _mark(scope, line)
        self._in_file[mark] += 1
        is_new = self._in_file[mark] > self._held[mark] and hash((scope, line.id)) not in self._ids
        self._tally.count(Thing.MESSAGES, scope, is_new, line.content)
        if is_new:
            self._held[mark] += 1
            if self._tally.for_real:
                self._waiting.append(said)

    def _new_digests(
        self, summaries: list[Summary], lines: list[Line], written: list[Digest]
    ) -> Iterator[Digest]:
        """Each stands for the lines of its minutes, so deleting one of those takes it along."""
        known, times = {_said(one.start, one.text) for one in written}, [one.at for one in lines]
        for summary in summaries:
            text = transcript.one_line(summary.text, LONGEST_DIGEST)
            start, end = summary.start, max(summary.start, summary.end)
            is_new = _said(start, text) not in known
            self._tally.count(Thing.DIGESTS, OWNER, is_new, text)
            if is_new:
                known.add(_said(start, text))
                covered = lines[bisect_left(times, start) : bisect_left(times, end + MINUTE)]
                yield Digest(
                    id=new_id(),
                    chat=covered[0].chat if covered else Chat("dsh"),
                    start=start,
                    end=end,
                    made=end,
                    text=text,
                    line_ids=tuple(line.id for line in covered),
                )

    def _new_notes(self, given: list[DayNotes], before: Day | None) -> dict[str, object]:
        """What the day has already is kept."""
        if not given:
            return {}
        keywords = reflection.keywords_in([one.keywords for one in given])
        feelings = transcript.one_line(max(one.feelings for one in given), LONGEST_FEELINGS)
        offered: dict[str, object] = {"keywords": keywords, "feelings": feelings}
        new = {k: v for k, v in offered.items() if v and not (before and getattr(before, k))}
        self._tally.count(Thing.DAYS, OWNER, bool(new), "/".join(keywords) or feelings)
        return new | {"notes": "done"} if new else {}


def _said(at: datetime, text: str) -> tuple[int, str]:
    """A page keeps only the minute, and may lose line breaks."""
    return int(at.timestamp() // 60), "".join(text.split())


def _mark(scope: Scope, line: Line) -> int:
    return hash((scope, line.role, _said(line.at, line.content)))
