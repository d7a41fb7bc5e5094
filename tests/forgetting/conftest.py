import pytest

from fatfish.core import journal
from fatfish.core.scope import OWNER, Scope
from tests.memory.conftest import mind
from tests.support.model import calls

__all__ = ["mind"]


class Desk:
    """Deleting as the console does it, and a look at what is left."""

    def __init__(self, world):
        self.world = world

    def plan(self, **target):
        return self.world.post("/deletions/plans", **target)

    def apply(self, plan, *texts, everything=False):
        """Ticks the offers with these texts."""
        items = (offer["item"] for offer in plan["offered"])
        ticked = [item["id"] for item in items if everything or item["text"] in texts]
        self.world.post("/deletions", plan=plan["id"], ticked=ticked)
        self.world.work()

    def taken(self, plan):
        return [item["text"] for item in plan["taken"]]

    def offered(self, plan):
        return [offer["item"]["text"] for offer in plan["offered"]]

    def said(self, scope=OWNER):
        return [line.text for line in journal.between(self.world.app, Scope(scope))]

    def reminders(self, scope=OWNER):
        return sorted(task["text"] for task in self.world.get("/tasks", scope=scope)["items"])

    def remind(self, text, scope=OWNER):
        return self.world.post("/tasks", text=text, when="明天上午9点", scope=scope)

    def talk(self, text, reply, **where):
        self.world.model.answers.append(reply)
        return self.world.qq(text, **where)

    def tool(self, text, user=None, group=None, **arguments):
        """Say `text`, to which the model calls `fish_forget`."""
        self.world.model.answers.append(calls("fish_forget", **arguments))
        answer = "".join(self.world.qq(text, **{"user": user, "group": group} if user else {}))
        self.world.model.answers.clear()
        self.world.wait(seconds=1)
        return answer


@pytest.fixture
def desk(world):
    return Desk(world)
