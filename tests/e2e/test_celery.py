"""The Celery layer, on a real worker and a real server."""

import os
import sys
import threading
from pathlib import Path

import pytest
from celery import Celery

from cli import servers
from fatfish.core import jobs, pulse, store
from fatfish.core.env import Env
from fatfish.wiring import assemble
from tests.support.net import eventually, free_port


@pytest.fixture
def app(instance):
    """With no nudges of its own: the worker's sweep finds what it owes."""
    port = free_port()
    url = instance.environ["FATFISH_REDIS_URL"] = f"redis://127.0.0.1:{port}/0"
    place = ["--bind", "127.0.0.1", "--port", str(port), "--dir", str(instance.home.parent)]
    instance.start(*place, program=servers.bundled())
    instance.start(str(Path(__file__).with_name("celery_worker.py")), program=sys.executable)
    made = assemble(Env.read(instance.environ), store.connect(url), lambda *_: None)
    eventually(lambda: instance.run("health", "beat").returncode == 0, 60)
    assert pulse.is_alive(made)
    return made


def test_celery_makes_the_first_retries_and_reports_them_as_flower_hears_them(app):
    events, watcher = [], Celery(broker=app.env.redis_url, set_as_current=False)
    receiver = watcher.events.Receiver(watcher.connection(), handlers={"*": events.append})
    listening = threading.Thread(target=receiver.capture, daemon=True)
    listening.start()
    eventually(lambda: events)

    with app.change() as change:
        change.owe("background.failing", "a")
    [failed] = eventually(lambda: [one for one in events if one["type"] == "task-failed"], 60)
    receiver.should_stop = True
    listening.join()

    retried = [one["uuid"] for one in events if one["type"] == "task-retried"]
    assert retried == [failed["uuid"]] * jobs.QUICK_RETRIES
    assert app.db.lrange("runs", 0, 3) == ["0", "1", "2", "3"]
    eventually(lambda: app.db.llen("runs") == 5, 60)  # from here its due time brings it back


def test_jobs_of_an_unknown_kind_are_set_aside_and_starve_nobody(app):
    with app.change() as change:
        for number in range(40):
            change.owe("background.from-the-future", str(number))
        change.owe("background.failing", "a")

    eventually(lambda: app.db.llen("runs") and len(jobs.aside(app)) == 40, 60)


def test_a_forked_child_never_reads_a_reply_that_was_meant_for_its_sibling(app):
    def in_a_child(work):
        if not (pid := os.fork()):
            os._exit(0 if work() else 1)
        return os.waitpid(pid, 0)[1] == 0

    def ask_and_die():
        app.db.connection_pool.get_connection().send_command("BLPOP", "theirs", 5)
        return True

    app.db.set("mine", "mine")
    assert in_a_child(ask_and_die)
    assert in_a_child(lambda: app.db.get("mine") == "mine")
