"""Write a backup in this release's format, for later releases to open.

    uv run --group dev python -m tests.ops.make_fixture

Run it when `format.VERSION` is raised. The file of a released format is never made again.
"""

import tempfile
from pathlib import Path

import fakeredis
import time_machine

from fatfish.core import format
from fatfish.core.env import Env
from fatfish.upkeep.backup import archive
from tests.ops.life import live
from tests.support.bridge import FakeBridge
from tests.support.model import FakeModel
from tests.support.settings import ADMIN_TOKEN
from tests.support.world import World, beijing

FIXTURES = Path(__file__).with_name("fixtures")


def main():
    with (
        tempfile.TemporaryDirectory() as home,
        FakeModel() as model,
        FakeBridge() as bridge,
        time_machine.travel(beijing("2026-03-10 14:00").timestamp(), tick=False) as traveller,
    ):
        env = Env.read({"FATFISH_HOME": home, "FATFISH_ADMIN_TOKEN": ADMIN_TOKEN})
        world = World(env, fakeredis.FakeRedis(decode_responses=True), model, bridge, traveller)
        live(world)
        # No test may follow a restored address to whatever listens there later.
        world.configure(embeddings={"baseUrl": "http://embedder.invalid"})
        world.configure(llm={"baseUrl": "http://model.invalid"}, qq={"apiBase": ""})
        FIXTURES.mkdir(exist_ok=True)
        archive.write(world.app, FIXTURES / f"format-{format.VERSION}.zip")


if __name__ == "__main__":
    main()
