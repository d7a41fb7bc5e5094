import re

import pytest

from fatfish.core import login

OPEN = {"/", "/ping", "/ready"}
OUR_PAGE = {"Sec-Fetch-Site": "same-origin"}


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


def follow(world, link):
    client = world.flask.test_client()
    client.get(link.removeprefix(world.app.env.url))
    return client


def test_a_link_works_once(world):
    link = login.link(world.app.env)

    assert [follow(world, link).get("/state").status_code for _ in range(2)] == [200, 401]


def test_logging_out_ends_that_session_and_its_stream_and_no_other(world, browser):
    other, tab = follow(world, login.link(world.app.env)), world.flask.test_client()
    tab.set_cookie("fatfish-4399", browser.get_cookie("fatfish-4399").value)
    stream = tab.get("/chat/events").response
    next(stream)

    browser.post("/home/leave", headers=OUR_PAGE)
    world.post("/chat", text="退出之后说的")

    assert "退出之后" not in b"".join(stream).decode()
    assert [one.get("/state").status_code for one in (tab, other)] == [401, 200]


def test_logging_out_everywhere_also_voids_unused_links(world, browser):
    other, unused = follow(world, login.link(world.app.env)), login.link(world.app.env)

    browser.post("/home/leave", data={"everywhere": "1"}, headers=OUR_PAGE)
    world.jump(seconds=1)

    clients = other, follow(world, unused), follow(world, login.link(world.app.env))
    assert [one.get("/state").status_code for one in clients] == [401, 401, 200]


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
