import json

import pytest

from fatfish.care import findings


def is_reading(request):
    return request["messages"][0]["content"].startswith(findings.OPENING)


def reads(world, answer=None, /, **found):
    """The background pass finds this, the next time that it runs."""
    left = [json.dumps(found) if answer is None else answer]
    world.model.script = lambda request: left.pop() if left and is_reading(request) else None


def context(world):
    """The context block and the new words of the last chat request."""
    return world.model.chats[-1]["messages"][-1]["content"]


@pytest.fixture
def day(world):
    """Tuesday at 14:00, with speaking first on, dinner set for 18:30, and no passing thoughts."""
    schedule = {"enabled": True, "pokeChance": 1e-9}
    world.configure(
        schedule=schedule, care={"routine": {"dinner": "18:30"}, "occasions": {"offWork": False}}
    )
    world.beat = lambda: world.tick("chat.heartbeat")
    world.beat()
    return world
