from datetime import timedelta

import pytest
from redis import RedisError

from fatfish.core import clock, jobs
from fatfish.core.errors import Conflict, TryAgain
from tests.support.net import eventually

KIND = "background.test"


@pytest.fixture(autouse=True)
def _nothing_else_is_owed(fish):
    fish.db.flushall()


def owe(fish, seconds=0):
    with fish.change() as change:
        change.owe(KIND, "a", clock.now() + timedelta(seconds=seconds))


def runs(fish, work=lambda fish, job: None):
    ran = []
    jobs.run(fish, KIND, "a", lambda fish, job: ran.append(job) or work(fish, job))
    return bool(ran)


def swept(fish):
    nudged = []
    fish.nudge = lambda kind, key, delay: nudged.append(key)
    jobs.sweep(fish, "background", most=5)
    return nudged


def test_a_job_runs_once_however_often_it_is_nudged_and_not_early(world, fish):
    owe(fish, 60)
    owe(fish, 90)
    assert not runs(fish)

    world.jump(seconds=60)
    assert [runs(fish), runs(fish)] == [True, False]
    assert fish.db.keys("ff:jobs:*") == ["ff:jobs:counter"]


def test_a_job_owed_while_it_runs_waits_for_its_lease_and_then_runs_again(fish):
    def owe_again(fish, job):
        owe(fish)
        assert not runs(fish)
        assert swept(fish) == []

    owe(fish)
    runs(fish, owe_again)

    assert runs(fish)


def test_an_expired_lease_is_swept_up_and_its_old_holder_is_fenced_out(world, fish):
    def freeze(fish, job):
        jobs._keeper.drop(job)
        world.jump(seconds=jobs.LEASE_SECONDS + 1)
        assert swept(fish) == ["a"]
        assert runs(fish)
        with pytest.raises(Conflict), job.change() as change:
            change.set("effect", 1)

    owe(fish)
    runs(fish, freeze)

    assert not fish.db.exists("effect")


def test_the_sweep_does_not_flood_a_busy_queue(fish):
    owe(fish)
    fish.db.rpush("background", *range(5))

    assert swept(fish) == []


def test_a_passing_fault_is_retried_for_ever_but_five_crashes_set_a_job_aside(world, fish):
    def fail_with(error):
        def work(fish, job):
            raise error

        with pytest.raises(error):
            runs(fish, work)
        assert not runs(fish)
        world.jump(seconds=jobs.LONGEST_BACKOFF_SECONDS)

    owe(fish)
    for error in [TryAgain] * 10 + [KeyError] * 5:
        fail_with(error)
    assert not runs(fish)

    [aside] = world.get("/jobs/aside")["items"]
    world.post("/jobs/aside/retry", name=aside["name"])
    assert runs(fish)


def test_redis_going_away_is_not_the_jobs_own_crash(fish):
    server = fish.db.connection_pool.connection_kwargs["server"]

    def lose_redis(fish, job):
        server.connected = False
        fish.db.ping()

    owe(fish)
    with pytest.raises(RedisError):
        runs(fish, lose_redis)
    server.connected = True

    eventually(lambda: not fish.db.exists("ff:jobs:crash", "ff:jobs:lease"))
    assert fish.db.zcard("ff:jobs:due:background") == 1


def test_a_change_writes_nothing_and_nudges_nobody_once_a_requirement_fails(fish):
    fish.nudge = lambda *_: pytest.fail("nudged")
    with pytest.raises(Conflict), fish.change() as change:
        change.set("effect", 1)
        change.owe(KIND, "a")
        change.require("GET", "version", equals=3)

    assert not fish.db.exists("effect")
    assert not runs(fish)
