import pytest

from fatfish.channels.bili.polling import POLL
from tests.bili.fake_site import COOKIE, FakeSite


@pytest.fixture
def site(world):
    """Switched on and allowed to send. She has not looked yet."""
    with FakeSite() as fake:
        settings = {"enabled": True, "cookie": COOKIE, "postEnabled": True, "dryRun": False}
        world.configure(bili=settings | {"apiBase": fake.url})
        yield fake


@pytest.fixture
def look(world):
    """Beat's next tick at which a poll is due, and the time that her replies then take."""

    def poll(minutes=1):
        world.jump(minutes=5)
        world.tick(POLL)
        world.wait(minutes=minutes)

    return poll
