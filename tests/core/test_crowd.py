import os
import sys
import threading
from contextlib import ExitStack

import pytest

from worker import crowd

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs two Linux cores"
)


@pytest.fixture
def cores():
    before = os.sched_getaffinity(0)
    yield before
    for thread in threading.enumerate():
        os.sched_setaffinity(thread.native_id, before)


def cores_with(jobs, one):
    with ExitStack() as stack:
        for _ in range(jobs):
            stack.enter_context(one.joined())
        return os.sched_getaffinity(0)


def test_a_crowd_keeps_to_one_core_until_it_has_been_calm_for_a_while(cores, monkeypatch):
    one = crowd.Crowd(lambda: True)

    assert cores_with(crowd.CROWDED_FROM - 1, one) == cores
    assert len(cores_with(crowd.CROWDED_FROM, one)) == 1
    assert len(cores_with(1, one)) == 1
    monkeypatch.setattr(crowd, "CALM_AFTER_SECONDS", 0)
    assert cores_with(1, one) == cores


def test_a_crowd_that_may_not_gather_keeps_every_core(cores):
    assert cores_with(50, crowd.Crowd(lambda: False)) == cores
