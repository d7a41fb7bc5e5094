import pytest
from prometheus_client.parser import text_string_to_metric_families

from fatfish.core.scope import OWNER
from fatfish.models import usage
from fatfish.models.usage import Usage
from tests.ops.life import FRIEND

TURN = 56
"""What the fake model's usage weighs: 60 cached, 40 uncached and 10 out."""
MILLION_EACH = Usage(10**6, 10**6, 10**6)


def notices(bridge):
    return [text for text in bridge.texts() if "token" in text]


def test_at_the_cap_others_wait_and_the_owner_is_told_once_a_day(world, model, bridge):
    world.configure(limits={"dailyTokens": 5 * TURN})
    world.post("/tasks", text="交房租", when="1小时后")
    for _ in range(4):
        world.qq("在吗")
    assert world.get("/usage")["budget"]["state"] == "saving" and not notices(bridge)

    for _ in range(3):
        assert "收到：在吗" in world.qq("在吗")
    assert world.qq("我呢", user=FRIEND) == []
    world.wait(minutes=61)

    assert len(notices(bridge)) == 1 and model.background == []
    assert "交房租" in bridge.texts()[-1]
    [banner] = world.get("/state")["troubles"]
    assert banner["cause"] == "spent" and "limits.dailyTokens" in banner["messageEn"]
    world.jump("2026-03-11 00:01")
    world.wait(minutes=2)
    assert bridge.texts(FRIEND)[1:] == ["收到：我呢"] and model.background


def test_others_get_half_and_go_on_when_the_cap_is_raised(world, bridge):
    world.configure(limits={"dailyTokens": 4 * TURN})

    assert [len(world.qq("在吗", user=user)) for user in (FRIEND, FRIEND + 1, FRIEND)] == [1, 1, 0]
    assert len(notices(bridge)) == 1
    world.post("/config", limits={"dailyTokens": 10**6})
    world.work()
    assert len(bridge.texts(FRIEND)) == 2


def test_the_owner_is_told_also_when_the_cap_is_lowered(world, bridge):
    world.qq("在吗")
    world.configure(limits={"dailyTokens": 10})

    world.qq("我呢", user=FRIEND)

    assert len(notices(bridge)) == 1


@pytest.mark.parametrize(
    ("at", "cost"),
    [
        ("2026-03-10 14:00", 10.04),
        ("2026-03-10 12:30", 5.02),
        ("2026-03-14 10:00", 5.02),  # a Saturday
        ("2026-10-01 10:00", 5.02),  # National Day
    ],
)
def test_deepseek_costs_half_outside_peak_hours(world, app, at, cost):
    world.jump(at)
    usage.record(app, OWNER, "chat", "deepseek-flash", MILLION_EACH)

    assert world.get("/usage")["total"]["cost"] == pytest.approx(cost)


def test_usage_is_by_day_and_purpose_and_priced_once_there_is_a_price(world, app):
    usage.record(app, OWNER, "digest", "my model", MILLION_EACH)
    world.jump(days=1)
    world.chat("你好")
    turn = world.get("/chat")["items"][0]["turn"]
    assert world.get("/usage")["total"]["cost"] is None
    assert world.get(f"/turns/{turn}")["cost"] is None

    world.configure(limits={"prices": {"cached": 1, "uncached": 10, "output": 100}})

    today, yesterday = world.get("/usage")["items"]
    assert (today["date"], today["requests"], today["cacheHitRate"]) == ("2026-03-11", 1, 0.6)
    assert today["cost"] == world.get(f"/turns/{turn}")["cost"] == pytest.approx(0.00146)
    [purpose] = yesterday["purposes"]
    assert (purpose["purpose"], purpose["model"], purpose["cost"]) == ("digest", "my model", 111)
    assert len(world.get("/usage", days=1)["items"]) == 1


def test_prometheus_can_read_the_metrics(world, app, bridge):
    for at in ("2026-03-10 14:00", "2026-03-10 20:00"):
        world.jump(at)
        usage.record(app, OWNER, "chat", 'odd"\\\nname', Usage(output=7))
    world.emit(bridge.event("在吗"))
    world.jump(seconds=3)

    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(world.api.get("/metrics").text)
        for sample in family.samples
    }

    by_label = {frozenset(key): value for key, value in samples.items()}
    assert (
        by_label[frozenset({"fatfish_model_tokens_today", "chat", 'odd"\\\nname', "output"})] == 14
    )
    assert samples["fatfish_jobs_lag_seconds", "chat"] == 3
    assert world.flask.test_client().get("/metrics").status_code == 401
