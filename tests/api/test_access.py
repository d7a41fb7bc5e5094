import re

import pytest

from fatfish.core import login

OPEN = {"/", "/ping", "/ready"}


@pytest.fixture
def browser(world):
    client = world.flask.test_client()
    assert client.get(login.link(world.app.env).removeprefix(world.app.env.url)).status_code == 302
    return client


def test_every_other_route_refuses_a_stranger(world):
    stranger, tried = world.flask.test_client(), 0
    for rule in world.flask.url_map.iter_rules():
        if rule.rule not in OPEN and not rule.websocket:
            for method in rule.methods - {"OPTIONS", "HEAD"}:
                response = stranger.open(re.sub("<[^>]+>", "1", rule.rule), method=method)
                assert response.status_code == 401, rule
                tried += 1
    assert tried > 15


def test_the_login_link_opens_a_session_and_expires(world, browser):
    assert browser.get("/state").status_code == 200
    assert browser.get_cookie("fatfish-4399").http_only
    link = login.link(world.app.env).removeprefix(world.app.env.url)
    assert world.app.env.admin_token not in link

    world.jump(hours=25)
    late = world.flask.test_client()
    late.get(link)
    assert late.get("/state").status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "http://localhost"}, 200),
        ({"Sec-Fetch-Site": "same-site", "Origin": "http://localhost"}, 403),
        ({"Origin": "http://localhost:8080"}, 403),
        ({}, 403),
    ],
)
def test_a_session_changes_things_only_from_our_own_pages(world, browser, headers, status):
    assert browser.post("/config", json={"selfName": "鲸"}, headers=headers).status_code == status
    assert (world.get("/config")["selfName"] == "鲸") == (status == 200)


def test_a_foreign_host_name_gets_no_session_but_a_token_works_there(world):
    link = login.link(world.app.env).replace(world.app.env.url, "http://rebound.example")

    assert world.flask.test_client().get(link).status_code == 403
    assert world.api.get("http://rebound.example/state").status_code == 200


def test_the_api_describes_itself(world):
    paths = world.get("/openapi.json")["paths"]

    assert {"get", "post"} == paths["/chat"].keys()
    assert "requestBody" in paths["/chat"]["post"]
