"""Real Chromium against real processes. One instance serves a whole module."""

import shutil
from functools import partial
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from fatfish.core import login
from fatfish.core.env import Env
from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel
from tests.support.settings import aimed_at

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the console's browser tests need chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def home(chromium, tmp_path_factory):
    instance = Instance(tmp_path_factory.mktemp("console") / "home")
    with FakeModel() as model, FakeBridge() as bridge:
        try:
            instance.up()
            instance.post("/config", **aimed_at(model, bridge))
            yield SimpleNamespace(api=instance, model=model, bridge=bridge)
        finally:
            instance.kill()


@pytest.fixture
def touch():
    """Parametrize this for a device with a touch screen."""
    return False


@pytest.fixture
def visit(chromium, touch):
    """Follow an instance's login link. No page may crash, break its policy or call elsewhere."""
    context = chromium.new_context(
        reduced_motion="reduce", timezone_id="America/Lima", has_touch=touch
    )
    faults = []

    def follow_link(instance, address=""):
        def check(request):
            if not request.url.startswith((f"{instance.url}/", "data:", "blob:")):
                faults.append(request.url)

        page = context.new_page()
        page.on("request", check)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        link = login.link(Env.read(instance.environ))
        if address:
            context.request.get(link, max_redirects=0)
        page.goto(f"{instance.url}/home/{address}" if address else link)
        return page

    yield follow_link
    context.close()
    assert faults == []


@pytest.fixture
def open_page(home, visit):
    return partial(visit, home.api)
