import fakeredis
import pytest

from fatfish.core.env import Env
from fatfish.upkeep.backup import archive
from fatfish.upkeep.backup.restore import restore
from tests.support.settings import ADMIN_TOKEN
from tests.support.world import World


@pytest.fixture
def other(world, tmp_path):
    """A second, empty installation, on the same clock and the same fakes."""
    env = Env.read({"FATFISH_HOME": str(tmp_path / "other"), "FATFISH_ADMIN_TOKEN": ADMIN_TOKEN})
    db = fakeredis.FakeRedis(server=fakeredis.FakeServer(), decode_responses=True)
    return World(env, db, world.model, world.bridge, world._traveller)


@pytest.fixture
def back_up(world, tmp_path):
    def write(**options):
        archive.write(world.app, tmp_path / "backup.zip", **options)
        return tmp_path / "backup.zip"

    return write


@pytest.fixture
def bring_back():
    def read(into, path, **options):
        with archive.opened(path) as source:
            return restore(into.app, source, **options)

    return read
