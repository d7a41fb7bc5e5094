"""True delete against a real server, whose files a byte search can read."""

import subprocess
import threading

import pytest

from cli import embedded
from fatfish.core import jobs, leases
from fatfish.core.env import Env
from fatfish.core.scope import OWNER
from fatfish.core.store import connect
from fatfish.forgetting import applying, disk, orders, planning
from fatfish.memory import learning, prompts
from fatfish.wiring import assemble
from tests.support.net import eventually

SECRET = "我的保险箱密码是柒叁玖壹"


def files_holding(home, text):
    def holds(file):
        try:
            return text.encode() in file.read_bytes()
        except OSError:  # a socket, a folder, or a file that has just been replaced
            return False

    return [file.name for file in home.rglob("*") if holds(file)]


@pytest.fixture
def serve(tmp_path):
    """Starts the embedded server with more options. Nothing that it writes is compressed."""
    env, servers = Env.read({"FATFISH_HOME": str(tmp_path / "home")}), []

    def start(*options):
        servers.append(
            subprocess.Popen([*embedded.command(env), "--rdbcompression", "no", *options])
        )
        eventually(env.redis_socket.exists)
        return assemble(env, connect(f"unix://{env.redis_socket}"), lambda *nudge: None)

    yield start
    for server in servers:
        server.kill()
        server.wait()


def store_secret(app):
    with app.change() as change:
        memory = learning.remember(app, change, OWNER, SECRET)
    eventually(lambda: files_holding(app.env.home, SECRET))
    return memory


def delete(app, memory):
    """Runs both jobs until they have an outcome, and returns it."""
    applying.take_only(app, planning.for_memory(app, memory))
    jobs.run(app, orders.ERASE, OWNER, applying.carry_out)

    def has_ended():
        jobs.run(app, disk.REWRITE, "files", disk.rewrite)
        return disk.status(app).state != "erasing"

    eventually(has_ended, 30)
    return disk.status(app)


def test_a_rewrite_that_was_already_running_is_followed_by_another(serve):
    app = serve("--rdb-key-save-delay", "50000")
    memory = store_secret(app)
    app.db.bgrewriteaof()

    assert delete(app, memory).state == "clean"
    assert files_holding(app.env.home, SECRET) == []


def test_a_snapshot_and_a_killed_rewrites_leftovers_go_too(serve):
    app = serve()
    memory = store_secret(app)
    app.db.save()
    (app.env.home / "redis" / "temp-rewriteaof-bg-123.aof").write_text(SECRET)
    assert "dump.rdb" in files_holding(app.env.home, SECRET)

    assert delete(app, memory).state == "clean"
    assert files_holding(app.env.home, SECRET) == []


@pytest.mark.parametrize(
    "options", [("--rename-command", "BGREWRITEAOF", ""), ("--aof-disable-auto-gc", "yes")]
)
def test_a_server_that_will_not_let_go_is_reported(serve, options):
    app = serve(*options)
    status = delete(app, store_secret(app))

    assert status.state == "refused"
    assert "BGREWRITEAOF" in status.reason or "auto-gc" in status.reason


def test_a_delete_leaves_no_byte_with_an_extraction_in_flight_and_the_model_down(running, model):
    in_flight, release = threading.Event(), threading.Event()

    def hold_extraction(request):
        if request["messages"][0]["content"] == prompts.EXTRACT:
            in_flight.set()
            release.wait(60)
            return f'{{"items": [{{"message": "M1", "quote": "{SECRET}", "text": "{SECRET}"}}]}}'
        return None

    model.script = hold_extraction
    db = connect(f"unix://{Env.read(running.environ).redis_socket}")
    db.config_set("rdbcompression", "no")
    running.post("/chat", text=f"记住{SECRET}")
    eventually(lambda: len(running.get("/chat")["items"]) == 2)
    running.post("/jobs/extract")
    assert in_flight.wait(30)
    model.failure = 503
    [memory] = running.get("/memories")["items"]
    assert files_holding(running.home, "保险箱")

    running.post("/chat", text="保险箱该换电池了")
    running.post("/tasks", text="给保险箱换电池", when="明天上午9点")
    running.post("/notebook", markdown="保险箱在衣柜里")
    plan = running.post("/deletions/plans", memory=memory["id"])
    running.post("/deletions", plan=plan["id"], ticked=[o["item"]["id"] for o in plan["offered"]])
    eventually(lambda: running.get("/memories/erasure")["state"] == "clean", 30)
    release.set()
    eventually(lambda: not db.hexists(leases.FENCES, f"background.extract {OWNER}"))

    assert files_holding(running.home.parent, "保险箱") == []
    assert running.get("/memories")["items"] == running.get("/chat")["items"] == []
