"""The console's server side: the door, the first run, the forms and the model test."""

import re
from base64 import b64encode
from hashlib import sha256

import pytest

from api.console import assets, forms, pages
from fatfish.core import config
from fatfish.core.settings.fields import Section, setting
from tests.support.settings import ADMIN_TOKEN

OUR_PAGE = {"Sec-Fetch-Site": "same-origin"}


@pytest.fixture
def stranger(world):
    return world.flask.test_client()


def log_in(client, token=ADMIN_TOKEN, headers=OUR_PAGE, at="/", **form):
    return client.post(at, data={"token": token, **form}, headers=headers)


def leaves(fields, path=""):
    for field in fields:
        if field["kind"] == "group":
            yield from leaves(field["fields"], f"{path}{field['key']}.")
        else:
            yield path + field["key"], field


def test_a_stranger_gets_a_styled_door_that_tells_nothing_of_her(world, stranger):
    world.configure(selfName="秘密的名字")
    door = stranger.get("/")

    style = re.search("<style>(.*)</style>", door.text, re.DOTALL)[1]
    digest = b64encode(sha256(style.encode()).digest()).decode()
    assert f"'sha256-{digest}'" in door.headers["Content-Security-Policy"]
    assert "/static/" not in door.text
    assert "秘密的名字" not in door.text
    assert stranger.get(f"{assets.prefix()}/shell.js").status_code == 401


def test_a_page_shows_a_stranger_the_door_and_returns_there_after_login(world):
    for name in pages.PAGES:
        stranger = world.flask.test_client()
        door = stranger.get(f"/home/{name}")
        assert (door.status_code, 'name="token"' in door.text) == (401, True)

        page = stranger.get(log_in(stranger, page=name).location)

        assert page.request.path == f"/home/{name}"
        for asset in re.findall('"(/static/[^"]+)"', page.text):
            with stranger.get(asset) as response:
                assert response.status_code == 200, asset


def test_a_pasted_token_logs_in_and_leaving_logs_out(stranger):
    assert log_in(stranger, f" {ADMIN_TOKEN}\n", page="//elsewhere.example").location == "/"
    assert stranger.get("/state").status_code == 200

    stranger.post("/home/leave", headers=OUR_PAGE)

    assert stranger.get("/state").status_code == 401


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        ({"token": "guess"}, "令牌不对"),
        ({"token": ""}, "令牌不对"),
        ({"headers": {"Sec-Fetch-Site": "cross-site"}}, "own pages"),
        ({"at": "http://rebound.example/"}, "FATFISH_ALLOWED_HOSTS"),
    ],
)
def test_a_refused_login_says_why_and_opens_no_session(stranger, attempt, words):
    refusal = log_in(stranger, **attempt)

    assert words in refusal.text
    assert "Set-Cookie" not in refusal.headers


def test_an_expired_link_says_so(stranger):
    assert "过期" in stranger.get("/?login=old").text


def test_a_new_instance_opens_on_the_first_run_until_a_model_is_set(world):
    config.rewrite(world.app, lambda tree: {"qq": tree["qq"]})
    assert world.api.get("/").location == "/home/welcome"

    world.configure(llm={"apiKey": "sk-new"})
    assert 'id="composer"' in world.api.get("/").text


def test_pages_and_forms_follow_the_language_cookie(world):
    assert "约定" in world.api.get("/home/chat").text
    assert (
        dict(leaves(world.get("/console/forms/settings")["items"]))["timezone"]["label"] == "时区"
    )

    world.api.set_cookie("fatfish-lang", "en")

    assert "Promises" in world.api.get("/home/chat").text
    form = dict(leaves(world.get("/console/forms/settings")["items"]))
    assert form["timezone"]["label"] == "Time zone"


def test_the_form_holds_every_setting_and_no_secret(world):
    answer = world.api.get("/console/forms/settings")
    form = dict(leaves(answer.json["items"]))

    assert list(form) == [name for name, _ in config.fields()]
    assert form["llm.apiKey"]["secret"]
    assert form["qq.groupMode"]["options"] == ["mention", "all", "off"]
    assert form["llm.fallbacks"]["kind"] == "rows"
    assert not any(secret in answer.text for secret in config.secrets_in(world.app.settings))


def test_a_new_setting_describes_itself(world):
    class Fins(Section):
        fin_count: int = setting(2, "鳍：有几片", "Fins: how many", common=True, ge=1, le=9)

    with world.flask.test_request_context():
        (field,) = forms.describe(Fins)

    assert (field.key, field.kind, field.label, field.help) == (
        "finCount",
        "number",
        "鳍",
        "有几片",
    )
    assert (field.default, field.least, field.most, field.common) == (2, 1, 9, True)


def test_the_model_test_uses_unsaved_values_and_saves_nothing(world, model):
    verdict = world.post("/console/test-model", llm={"apiKey": "sk-unsaved", "model": "other"})

    assert (verdict["cause"], verdict["model"]) == ("", "other")
    assert model.requests[-1]["authorization"] == "Bearer sk-unsaved"
    assert world.get("/config")["llm"]["model"] == "chat"


@pytest.mark.parametrize(
    ("status", "cause"), [(401, "bad_key"), (402, "no_balance"), (404, "no_model"), (500, "down")]
)
def test_a_failed_model_test_names_the_cause_and_is_no_outage(world, model, status, cause):
    model.failure = status

    answer = world.api.post("/console/test-model", json={"llm": {"apiKey": "__KEEP__"}})

    assert answer.json["cause"] == cause
    assert "sk-" not in answer.text
    assert "model" not in [trouble["service"] for trouble in world.get("/state")["troubles"]]


def test_no_module_can_turn_text_into_markup():
    modules = list(assets.FOLDER.rglob("*.js"))
    sinks = r"innerHTML|outerHTML|insertAdjacentHTML|setHTML|document\.write|DOMParser|\beval\("

    assert modules
    assert [one.name for one in modules if re.search(sinks, one.read_text("utf-8"))] == []
