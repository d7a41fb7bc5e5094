import pytest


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
