"""Images in a turn."""

from fatfish.channels import links
from fatfish.conversation import aside, inbox, pictures
from fatfish.conversation.faculty import Faculty
from fatfish.conversation.scene import Scene
from fatfish.core import journal
from fatfish.core.erasure import Erasure
from fatfish.core.fish import Fish
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change


class Pictures(Faculty):
    def heard(self, fish: Fish, change: Change, scope: Scope, line: Line) -> None:
        links.note(change, scope, line.text)

    def answered(self, fish: Fish, change: Change, scene: Scene, reply: Line | None) -> None:
        for line in scene.lines:
            pictures.owe_captions(change, scene.scope, line)

    def forget(self, fish: Fish, erasure: Erasure) -> None:
        scope = erasure.scope
        set_aside = aside.newest(fish, fish.db.zcard(aside.INDEX))
        letters = inbox.waiting(fish, scope)
        letters += [letter for turn in set_aside if turn.scope == scope for letter in turn.letters]
        lines = [*journal.get(fish, scope, erasure.line_ids), *(one.line for one in letters)]
        gone = [line for line in lines if erasure.touches(line.content, [line.id])]
        pictures.remove(fish, scope, gone)
        with fish.change() as change:
            for line in gone:
                links.forget(change, scope, line.text)
