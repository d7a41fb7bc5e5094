"""Nobody can use up the others' share of the cap or the outbox, and a clock step stops nothing."""

from fatfish.core import jobs, pulse
from tests.support.bridge import OWNER_QQ

LOUD, QUIET, FRIEND, GROUP = 30001, 30002, 30003, 40004


def test_a_member_who_floods_her_silences_nobody_else_and_is_named(world, bridge):
    world.configure(limits={"dailyTokens": 1500})

    answered = [bool(world.qq("刷" * 50, LOUD, GROUP)) for _ in range(10)]

    assert answered[0] and not answered[-1]
    assert world.qq("在吗", QUIET, GROUP) and world.qq("在吗", FRIEND)
    assert world.qq("在吗", OWNER_QQ, GROUP)
    [notice] = bridge.texts()
    assert f"群 {GROUP} 里的 {LOUD}" in notice


def test_one_person_leaves_half_of_the_others_half_to_the_rest(world, bridge):
    world.configure(limits={"dailyTokens": 1500})

    answered = [bool(world.qq("刷", LOUD)) for _ in range(12)]

    assert not answered[-1] and world.qq("在吗", FRIEND)
    assert str(LOUD) in bridge.texts()[0]


def test_a_flood_of_reminders_rings_in_full_and_delays_nobody_elses(world, bridge):
    for number in range(11):
        world.qq(f"10分钟后提醒我收第{number}箱货", LOUD, GROUP)
    world.qq("10分钟后提醒我关火", QUIET, GROUP)
    world.configure(qq={"pacing": {"enabled": True}})
    before = len(bridge.texts(GROUP))

    world.wait(minutes=10, seconds=3)
    assert any("关火" in text for text in bridge.texts(GROUP)[before:])
    world.wait(minutes=2)
    assert len(bridge.texts(GROUP)[before:]) == 12


def test_what_waits_when_the_clock_steps_back_is_answered_at_once(world, app, bridge):
    world.configure(qq={"debounce": {"enabled": True}, "pacing": {"enabled": True}})
    world.qq("第一句")
    world.wait(seconds=30)
    world.emit(bridge.event("第二句"))
    pulse.beat(app)

    world.jump(hours=-8)
    assert not pulse.is_alive(app)
    jobs.bring_forward(app, pulse.stepped_back(app))
    world.wait(seconds=5)

    assert bridge.texts() == ["收到：第一句", "收到：第二句"]
