"""Writing imported memories, notes, tasks and presets. What is here already is left alone."""

from fatfish.core.app import App
from fatfish.core.errors import TooLarge
from fatfish.core.line import OWNER_SPEAKER
from fatfish.core.scope import OWNER
from fatfish.core.store import Change
from fatfish.diary.notebook import fixed
from fatfish.diary.notebook.fixed import Note
from fatfish.memory import revising, store
from fatfish.memory.learning import Lesson
from fatfish.persona import library
from fatfish.persona.preset import Preset
from fatfish.promises import store as promises
from fatfish.promises.store import Promise
from fatfish.upkeep.importing.items import Notes, Remembered
from fatfish.upkeep.importing.labels import Fault, Thing, Unreadable
from fatfish.upkeep.importing.report import Tally


class Records:
    def __init__(self, app: App, tally: Tally) -> None:
        self._app, self._tally = app, tally
        # A preview writes nothing, so it has to remember what it would have written.
        self._taken: set[str] = set()
        self._notes: list[Note] = []
        self._task_room = promises.room(app, OWNER, OWNER_SPEAKER)

    def take(self, change: Change, item: Remembered | Notes | Promise | Preset) -> None:
        try:
            match item:
                case Remembered():
                    self._memory(change, item)
                case Notes():
                    self._fixed_notes(change, item.notes)
                case Promise():
                    self._task(change, item)
                case Preset():
                    self._preset(item)
        except (TooLarge, promises.TooMany):
            raise Unreadable(Fault.NO_ROOM) from None

    def _is_first(self, name: str) -> bool:
        is_first = name not in self._taken
        self._taken.add(name)
        return is_first

    def _memory(self, change: Change, item: Remembered) -> None:
        app, memory, scope = self._app, item.memory, item.memory.scope
        marks = store.marks(memory)
        by_text = [*marks[:1], *store.marks(memory.but(verified=not memory.verified))[:1]]
        pipe = app.db.pipeline(transaction=False).exists(memory.key())
        for mark in (*by_text, *marks[1:]):
            pipe.hget(store.key(scope, "marks"), mark)
        exists, *holders = pipe.execute()
        is_known = exists or any(holders[: len(by_text)])
        is_new = self._is_first(f"{scope} {(marks or [memory.id])[0]}") and not is_known
        if is_new and self._tally.for_real:
            change.require("EXISTS", memory.key(), equals=0)
            if item.is_exact:
                store.add(change, [memory])
            elif item.may_correct:
                lesson = Lesson(app, scope)
                lesson.learn(memory, replaces=next(filter(None, holders), ""))
                lesson.save(change)
            else:
                rivals = store.load(app, scope, filter(None, holders))
                store.add(change, [revising.superseded(memory, rivals[0]) if rivals else memory])
        self._tally.count(Thing.MEMORIES, scope, is_new, memory.text)

    def _fixed_notes(self, change: Change, notes: list[Note]) -> None:
        preset = self._app.settings.persona.preset
        old = fixed.distinct([*fixed.read(self._app, OWNER, preset), *self._notes])
        merged = fixed.distinct([*old, *notes])
        if len(fixed.markdown(merged)) > fixed.MOST_CHARS:
            raise Unreadable(Fault.NO_ROOM)
        if self._tally.for_real:
            fixed.add(self._app, change, OWNER, preset, notes)
        self._notes, new = merged, {id(note) for note in merged[len(old) :]}
        for note in notes:
            self._tally.count(Thing.NOTES, OWNER, id(note) in new, note.text)

    def _task(self, change: Change, task: Promise) -> None:
        if is_new := self._is_first(task.id) and not self._app.db.exists(task.key()):
            if not self._task_room:
                raise promises.TooMany
            self._task_room -= 1
            if self._tally.for_real:
                promises.save(self._app, change, task)
        self._tally.count(Thing.TASKS, OWNER, is_new, task.text)

    def _preset(self, preset: Preset) -> None:
        preset_id = library.id_for(self._app, preset)
        is_known = library.find(self._app, preset_id)
        is_new = self._is_first(preset.model_dump_json()) and not is_known
        if is_new and self._tally.for_real:
            library.save(self._app, preset_id, preset)
        self._tally.count(Thing.PRESETS, OWNER, is_new, f"{preset.title}（{preset_id}）")
