import io

import pytest
from PIL import Image

from tests.support.bridge import LLONEBOT, NAPCAT, SNOWLUMA


@pytest.fixture(params=[NAPCAT, LLONEBOT, SNOWLUMA], ids=lambda flavour: flavour.app)
def any_bridge(request, bridge):
    bridge.flavour = request.param
    return bridge


@pytest.fixture
def draw():
    def drawn(form="JPEG", size=(64, 48), mode="RGB", colour="teal", **options):
        file = io.BytesIO()
        Image.new(mode, size, colour).save(file, form, **options)
        return file.getvalue()

    return drawn


@pytest.fixture
def hears(world):
    """Deliver events, and let her work."""

    def deliver(*events):
        for event in events:
            assert world.emit(event).status_code == 204
        world.work()

    return deliver


@pytest.fixture
def stored_files(world):
    return lambda: [path for path in world.app.env.media_dir.rglob("*") if path.is_file()]
