"""Her day in a turn."""

from collections.abc import Iterator

from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.turn import Block, Keep, Turn
from fatfish.doings import planning

TITLE = (
    "你自己的小日子（问起就照这个讲，没到点的还只是打算；想随口找话说时也可以提一件。"
    "这是角色里的事，别说成真替谁做了什么）"
)


class Doings(Capability):
    def standing(self, app: App, turn: Turn) -> Iterator[Block]:
        if app.settings.day.enabled:
            today = turn.now.astimezone(app.settings.zone).date()
            days = zip(("昨天", "今天"), planning.of(app, today - planning.DAY, today), strict=True)
            if items := [f"{name}：{planning.told(doings)}" for name, doings in days if doings]:
                yield Block(TITLE, items, Keep.NOTES)
