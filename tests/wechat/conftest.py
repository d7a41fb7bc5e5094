import pytest

from fatfish.channels.wechat import receiving
from fatfish.core.settings.link import LISTEN
from tests.support.wechat import FakeWeChat
from worker.jobs import WORK


@pytest.fixture
def wechat(world, monkeypatch):
    """It is linked. The listener would hold `world.work()` for ever, so it is left out."""
    monkeypatch.setitem(WORK, LISTEN, (lambda app, job: None, None))
    with FakeWeChat() as fake:
        world.configure(wechat=fake.settings(), qq={"enabled": False})
        yield fake


@pytest.fixture
def write(world, wechat):
    """Write to the bot and let her work. Returns what she sent back."""

    def write(*items, **more):
        before = len(wechat.sent)
        receiving.take_message(world.app, wechat.message(*items, **more))
        world.work()
        return wechat.texts()[before:]

    return write
