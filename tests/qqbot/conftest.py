import threading
from contextlib import contextmanager

import pytest

from fatfish.channels import listening
from fatfish.channels.qqbot import gateway, receiving
from fatfish.core import jobs
from fatfish.core.settings.link import LISTEN
from tests.support.qqbot import OWNER, FakeTencent
from worker.jobs import WORK


@pytest.fixture
def tencent(world, monkeypatch):
    """The bot is linked. The listener would hold `world.work()` for ever, so it is left out."""
    monkeypatch.setitem(WORK, LISTEN, (lambda app, job: None, None))
    with FakeTencent() as fake:
        world.configure(qqbot=fake.settings(), qq={"enabled": False})
        yield fake


@pytest.fixture
def write(world, tencent):
    """Write to the bot and let her work. Returns what she sent back."""

    def write(text, person=OWNER, group=None, **more):
        before = len(tencent.texts(group or person))
        receiving.take_event(world.app, *tencent.message(text, person, group, **more))
        world.work()
        return tencent.texts(group or person)[before:]

    return write


@pytest.fixture
def listener(world, tencent, monkeypatch):
    """One run of the real listener, in a thread. The block must make it end."""
    monkeypatch.setattr(gateway, "LOOK_SECONDS", 0.02)

    @contextmanager
    def listener():
        with world.app.change() as change:
            change.owe(LISTEN, "qqbot")
        arguments = world.app, LISTEN, "qqbot", listening.listen
        thread = threading.Thread(target=jobs.run, args=arguments, daemon=True)
        thread.start()
        yield
        thread.join(20)
        assert not thread.is_alive()

    return listener
