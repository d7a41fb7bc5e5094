import pytest

from bench import chaos
from bench.chaos_cast import Message, check, peer_of
from bench.cluster import Cluster

SAID = [Message(0, 1, 1), Message(1, 1, 2, remind_after=5), Message(2, 2, 3)]
ONE, TWO = peer_of(1), peer_of(2)
SOUND = [(ONE, "答1之1号"), (ONE, "答1之2号"), (TWO, "答2之3号"), (ONE, "⏰ 约1之2号")]


@pytest.mark.parametrize(
    ("transcript", "fault"),
    [
        (SOUND[1:], "never answered"),
        (SOUND + SOUND[:1], "answered twice"),
        (SOUND[::-1], "answered out of order"),
        ([(TWO, "答1之1号"), *SOUND[1:]], "sent to another chat"),
        (SOUND[:-1], "reminder missed"),
        (SOUND + SOUND[-1:], "reminded twice"),
    ],
)
def test_the_checker_names_each_fault(transcript, fault):
    assert check(SAID, SOUND) == {}
    assert list(check(SAID, transcript)) == [fault]


@pytest.mark.timeout(600)
def test_every_fault_at_once_loses_doubles_and_reorders_nothing(tmp_path):
    plan = chaos.Plan(
        messages=150, chats=10, reminders=20, workers=2, beats=1, seconds=12, rounds=1, outage=2
    )
    # While a sync waits for a slow disk, Redis holds writes back, and a kill would lose them.
    with Cluster(tmp_path, redis_options=["--appendfsync", "no"]) as cluster:
        found, *_ = chaos.run(plan, cluster)

    assert found == {}, cluster.log.read_text()
