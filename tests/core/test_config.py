import pytest

from fatfish.core import config, format
from fatfish.core.errors import CannotStart


@pytest.mark.parametrize(
    ("patch", "field"),
    [
        ({"qq": {"enabeld": True}}, "qq.enabeld"),
        ({"qq": {"debounce": {"shortWaitMs": -1}}}, "qq.debounce.shortWaitMs"),
        ({"qq": {"maxImages": True}}, "qq.maxImages"),
        ({"qq": {"routeToken": ""}}, "qq.routeToken"),
        ({"qq": None}, "qq"),
        ({"identity": {"ownerQQ": "*"}}, "identity.ownerQQ"),
        ({"timezone": "Mars/Olympus"}, "timezone"),
        ({"llm": {"baseUrl": "api.deepseek.com"}}, "llm.baseUrl"),
        ({"llm": {"apiKey": "sk-a\r\nX-Evil: 1"}}, "llm.apiKey"),
        ({"qq": {"proactiveRecipient": "999"}}, "qq.proactiveRecipient"),
    ],
)
def test_a_wrong_setting_is_named_and_nothing_changes(world, patch, field):
    before = world.get("/config")
    response = world.api.post("/config", json={"selfName": "小鲸"} | patch)

    assert response.status_code == 422
    assert field in response.json["error"]["message"]
    assert "sk-a" not in response.text
    assert world.get("/config") == before


def test_values_are_read_as_people_type_them(world):
    world.configure(llm={"apiKey": ""})
    shown = world.post(
        "/config",
        timezone=" asia/tokyo ",
        limits={"dailyTokens": "3，000，000"},
        llm={"baseUrl": "https://example.com/v1/chat/completions/ "},
        qq={
            "allowedUsers": "\ufeff１２３，456、 789\r\n\r\n123",
            "groupMode": "ALL",
            "maxImages": "２",
        },
    )

    assert (shown["timezone"], shown["llm"]["baseUrl"]) == ("Asia/Tokyo", "https://example.com/v1")
    assert shown["qq"]["allowedUsers"] == ["123", "456", "789"]
    assert shown["limits"]["dailyTokens"] == 3_000_000
    assert (shown["qq"]["groupMode"], shown["qq"]["maxImages"]) == ("all", 2)


def test_secrets_are_never_read_back_and_posting_what_was_read_keeps_them(world, app):
    spares = [
        {"model": name, "baseUrl": f"https://{name}.test", "apiKey": name * 9} for name in "ab"
    ]
    world.configure(llm={"fallbacks": spares}, alerts={"urls": "bark://host/secret"})
    secrets = set(config.secrets_in(app.settings))
    shown = world.get("/config")
    assert len(secrets) == 6
    assert not any(secret in str(shown) for secret in secrets)

    shown["llm"]["fallbacks"].reverse()
    world.post("/config", **shown)
    assert set(config.secrets_in(app.settings)) == secrets
    assert app.settings.llm.fallbacks[0].api_key == "b" * 9


def test_reset_keeps_secrets_with_their_addresses_identity_and_allow_lists(world, app, model):
    world.configure(selfName="小鲸")
    world.post("/config", reset=True)

    settings = app.settings
    assert (settings.self_name, settings.qq.enabled) == ("大肥鱼", False)
    assert (settings.llm.api_key, settings.llm.base_url) == ("sk-key-for-tests", model.url)
    assert (settings.identity.owner_qq, settings.qq.allowed_users) == (["10001"], ["*"])


def test_data_from_a_newer_release_is_refused(app):
    app.db.set(format.KEY, format.VERSION + 1)

    with pytest.raises(CannotStart, match="Nothing was changed"):
        format.open_store(app)


def test_names_keys_and_addresses_are_read_as_people_paste_them(world, app):
    spare = {"model": "m", "baseUrl": "https://a.test/v1/chat/completions", "apiKey": "Bearer sk-1"}
    world.post("/config", selfName="\x1b[32m小\r\n鲸\x1b[0m\x00")
    assert app.settings.self_name == "小 鲸"

    world.post("/config", selfAliases="肥鱼 小鱼\u3000鲸鲸，Fat Fish", llm={"fallbacks": [spare]})

    assert app.settings.self_aliases == ["肥鱼", "小鱼", "鲸鲸", "Fat Fish"]
    [kept] = app.settings.llm.fallbacks
    assert (kept.base_url, kept.api_key) == ("https://a.test/v1", "sk-1")


def test_a_new_secret_typed_after_the_placeholder_does_not_spoil_the_old_one(world, app):
    response = world.api.post("/config", json={"llm": {"apiKey": "__KEEP__sk-new"}})

    assert response.status_code == 422 and app.settings.llm.api_key == "sk-key-for-tests"


@pytest.mark.parametrize(
    ("section", "address", "key"),
    [
        ("llm", "baseUrl", "apiKey"),
        ("embeddings", "baseUrl", "apiKey"),
        ("qq", "apiBase", "accessToken"),
    ],
)
@pytest.mark.parametrize("kept", [False, True])
def test_a_new_address_needs_its_secret_again(world, section, address, key, kept):
    world.post("/config", **{section: {address: "http://one.invalid", key: "first"}})
    moved = {address: "http://two.invalid", **({key: "__KEEP__"} if kept else {})}

    refusal = world.api.post("/config", json={section: moved})

    assert refusal.json["error"]["field"] == f"{section}.{key}"
    assert world.get("/config")[section][address] == "http://one.invalid"
    world.post("/config", **{section: {address: "http://one.invalid/v1"}})
    world.post("/config", **{section: moved | {key: "first"}})
    world.post("/config", **{section: {address: "http://three.invalid", key: ""}})


def test_a_fallbacks_key_does_not_follow_the_main_address_elsewhere(world):
    world.post("/config", llm={"fallbacks": [{"model": "spare", "apiKey": "spare-key"}]})

    moved = {"baseUrl": "http://two.invalid", "apiKey": "new"}
    assert world.api.post("/config", json={"llm": moved}).status_code == 422
