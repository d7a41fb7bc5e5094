"""What people and models write stays text on every page, and every page fits a phone."""

import pytest
from playwright.sync_api import expect

from tests.support.net import eventually

MARKUP = '<img src=x class=planted>"></textarea><b class=planted>'
FETCHING = "![x](http://127.0.0.1:1/x.png) [x](javascript:alert(1)) " + "w" * 120
# Where it must be seen, as text.
PLACES = {
    "chat": "#lines .assistant",
    "memory": ".memories",
    "memory?scope=person:qq:7#stars": "#scope",
    "diary": "#day",
    "diary?scope=group:9": "#day b",
    "notebook": "#fixed",
    "promises": "#open",
    "settings": ".choices",
    "status#outbox": "#rows",
    "welcome#step-her": "#her .choices",
}
OTHER_VIEWS = [
    "today",
    "care",
    "memory#upkeep",
    *(f"settings#{tab}" for tab in ("memory", "qq", "dsh", "bili")),
    *(f"status#{tab}" for tab in ("overview", "logs", "data")),
]


@pytest.fixture(scope="module", autouse=True)
def planted(home):
    api, bridge, text = home.api, home.bridge, f"{MARKUP} {FETCHING}"
    api.post("/config", selfName=MARKUP[:40], ownerName=MARKUP[:40])
    api.post(
        "/presets/import", spec="chara_card_v2", data={"name": MARKUP[:40], "description": text}
    )
    api.post("/memories", text=text)
    api.post("/tasks", text=text, when="明天")
    api.post("/notebook", markdown=f"## 待办\n- {text}")
    api.emit(bridge.event(text))
    api.emit(bridge.event(text, user=7, nickname=MARKUP))
    api.emit(bridge.mention(text, 7, 9, nickname=MARKUP))
    eventually(lambda: bridge.texts() and bridge.texts(7) and bridge.texts(9))


@pytest.mark.parametrize("address", [*PLACES, *OTHER_VIEWS])
def test_markup_stays_text(open_page, address):
    page = open_page(address)
    page.set_viewport_size({"width": 390, "height": 844})

    if address in PLACES:
        expect(page.locator(PLACES[address]).first).to_contain_text("img src=x")
    expect(page.locator("main .card:visible > .stack:empty:not(#doctor)")).to_have_count(0)

    expect(page.locator(".planted, main [src='x'], [href^='javascript']")).to_have_count(0)
    expect(page.get_by_role("button", name="再试一次")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
