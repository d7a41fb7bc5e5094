import fakeredis
import pytest
import time_machine
from hypothesis import HealthCheck, settings

from fatfish.core.env import Env
from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel
from tests.support.settings import ADMIN_TOKEN, aimed_at
from tests.support.world import World, beijing

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture
def model():
    with FakeModel() as fake:
        yield fake
        fake.running.set()


@pytest.fixture
def bridge():
    with FakeBridge() as fake:
        yield fake


@pytest.fixture
def world(tmp_path, model, bridge):
    """Starts on Tuesday 2026-03-10 at 14:00 in Beijing, and time passes only when a test says."""
    env = Env.read({"FATFISH_HOME": str(tmp_path / "home"), "FATFISH_ADMIN_TOKEN": ADMIN_TOKEN})
    db = fakeredis.FakeRedis(server=fakeredis.FakeServer(), decode_responses=True)
    with time_machine.travel(beijing("2026-03-10 14:00").timestamp(), tick=False) as traveller:
        yield World(env, db, model, bridge, traveller)


@pytest.fixture
def app(world):
    return world.app


@pytest.fixture
def instance(tmp_path):
    """A data folder and a port, with nothing started yet."""
    made = Instance(tmp_path / "home")
    yield made
    made.kill()
    if made.log.exists():
        print(made.log.read_text())


@pytest.fixture
def running(instance, model, bridge):
    """`fatfish up`, aimed at the fakes."""
    instance.up()
    instance.post("/config", **aimed_at(model, bridge))
    return instance
