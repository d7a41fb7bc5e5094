from datetime import timedelta

import pytest

from bench import care_month
from fatfish.care import store
from fatfish.core import clock


@pytest.mark.parametrize("name", care_month.OWNERS)
def test_a_month_crosses_no_limit_and_learns_the_routine(name):
    month = care_month.live(care_month.OWNERS[name], every=20)

    assert month.faults == []
    assert month.openers
    assert max(month.routine_error.values(), default=0) <= 10
    if name == "ignores-her":
        assert month.openers[-1].at - month.openers[0].at < timedelta(days=10)


def stored_rules(world):
    """What `care_month.Rules` does, through the ingress, the jobs, the store and the bridge."""

    class Stored:
        def __init__(self, settings, seed, began_at):
            self.settings = settings
            self._move_to(began_at)
            world.configure(schedule={"enabled": True})
            world.model.script = lambda request: "在呢" if request["model"] == "chat" else None
            store.update(world.app, lambda _, state: setattr(state, "seed", seed))

        @property
        def state(self):
            return store.load(world.app)

        def _move_to(self, now):
            world.jump(seconds=max(0, (now - clock.now()).total_seconds()))

        def hear(self, text, now):
            self._move_to(now)
            world.qq(text)

        def beat(self, now):
            self._move_to(now)
            before = len(world.bridge.texts())
            world.tick("chat.heartbeat")
            spoke = world.bridge.texts()[before:]
            assert len(spoke) <= 1
            return self.state.spoken()[-1].model_copy(update={"at": now}) if spoke else None

    return Stored


def test_the_stored_rules_keep_the_same_limits(world):
    month = care_month.live(care_month.OWNERS["office"], 1, 2, 15, stored_rules(world))

    assert month.faults == []
    assert len(month.openers) >= 3
