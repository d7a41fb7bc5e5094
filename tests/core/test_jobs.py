from datetime import timedelta

import pytest
from redis import RedisError

from fatfish.core import clock, jobs, leases
from fatfish.core.errors import Conflict, TryAgain
from tests.support.net import eventually

KIND = "background.test"


@pytest.fixture(autouse=True)
def _nothing_else_is_owed(app):
    app.db.flushall()


def owe(app, seconds=0):
    with app.change() as change:
        change.owe(KIND, "a", clock.now() + timedelta(seconds=seconds))


def runs(app, work=lambda app, job: None):
    ran = []
    jobs.run(app, KIND, "a", lambda app, job: ran.append(job) or work(app, job))
    return bool(ran)


def swept(app):
    nudged = []
    app.nudge = lambda kind, key, delay: nudged.append(key)
    jobs.sweep(app, "background", {KIND}, most=5)
    return nudged


def test_a_job_runs_once_however_often_it_is_nudged_and_not_early(world, app):
    owe(app, 60)
    owe(app, 90)
    assert not runs(app)

    world.jump(seconds=60)
    assert [runs(app), runs(app)] == [True, False]
    assert app.db.keys("ff:jobs:*") == ["ff:jobs:counter"]


def test_a_job_owed_while_it_runs_waits_for_its_lease_and_then_runs_again(app):
    def owe_again(app, job):
        owe(app)
        assert not runs(app)
        assert swept(app) == []

    owe(app)
    runs(app, owe_again)

    assert runs(app)


def test_an_expired_lease_is_swept_up_and_its_old_holder_is_fenced_out(world, app):
    def freeze(app, job):
        leases.keeper.drop(job.name, job.fence)
        world.jump(seconds=leases.SECONDS + 1)
        assert swept(app) == ["a"]
        assert runs(app)
        with pytest.raises(Conflict), job.change() as change:
            change.set("effect", 1)

    owe(app)
    runs(app, freeze)

    assert not app.db.exists("effect")


def test_the_sweep_does_not_flood_a_busy_queue(app):
    owe(app)
    app.db.rpush("background", *range(5))

    assert swept(app) == []


def test_a_passing_fault_is_retried_for_ever_but_five_crashes_set_a_job_aside(world, app):
    def fail_with(error, raised):
        def work(app, job):
            raise error

        with pytest.raises(raised):
            runs(app, work)
        assert not runs(app)
        world.jump(seconds=jobs.LONGEST_BACKOFF_SECONDS)

    owe(app)
    for raised in [TryAgain] * 3 + [jobs.StillFailing] * 7:
        fail_with(TryAgain, raised)
    for _ in range(5):
        fail_with(KeyError, KeyError)
    assert not runs(app)

    [aside] = world.get("/jobs/aside")["items"]
    world.post("/jobs/aside/retry", name=aside["name"])
    assert runs(app)


def test_redis_going_away_is_not_the_jobs_own_crash(app):
    server = app.db.connection_pool.connection_kwargs["server"]

    def lose_redis(app, job):
        server.connected = False
        app.db.ping()

    owe(app)
    with pytest.raises(RedisError):
        runs(app, lose_redis)
    server.connected = True

    eventually(lambda: not app.db.exists("ff:jobs:crash", "ff:jobs:lease"))
    assert app.db.zcard("ff:jobs:due:background") == 1


def test_a_change_writes_nothing_and_nudges_nobody_once_a_requirement_fails(app):
    app.nudge = lambda *_: pytest.fail("nudged")
    with pytest.raises(Conflict), app.change() as change:
        change.set("effect", 1)
        change.owe(KIND, "a")
        change.require("GET", "version", equals=3)

    assert not app.db.exists("effect")
    assert not runs(app)
