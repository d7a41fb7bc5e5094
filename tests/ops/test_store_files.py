"""Her files as a power cut or another server leaves them, opened by the real embedded server."""

import random
import shutil
import subprocess
from pathlib import Path

import pytest

from cli import embedded, servers
from cli.store_files import StoreFiles
from fatfish.core.env import Env
from fatfish.core.errors import CannotStart
from fatfish.core.store import Change, connect
from tests.support.instance import FATFISH
from tests.support.net import eventually

WRITES = 60


def env_at(home, **environ):
    return Env.read({"FATFISH_HOME": str(home), **environ})


def stored(env):
    with embedded.borrowed(env):
        db = connect(env.redis_url)
        return db.lrange("said", 0, -1), int(db.get("count") or 0)


def contents(env):
    return {one: one.read_bytes() for one in (env.home / "redis").rglob("*.aof*") if one.is_file()}


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    """Half of the writes are in the snapshot, and half in the log."""
    env = env_at(tmp_path_factory.mktemp("healthy"))
    with embedded.borrowed(env):
        db = connect(env.redis_url)
        for number in range(WRITES):
            with Change(db, lambda *_: None) as change:
                change.rpush("said", f"第{number}句")
                change.incr("count")
            if number == WRITES // 2:
                db.bgrewriteaof()
                eventually(lambda: len(list(StoreFiles(env).parts.glob("*.[12].*"))) == 2)
                eventually(lambda: not list(StoreFiles(env).parts.glob("*.1.*")))
    return env.home


@pytest.fixture
def env(healthy, tmp_path):
    return env_at(shutil.copytree(healthy, tmp_path / "home"))


def part(env, pattern):
    [found] = StoreFiles(env).parts.glob(pattern)
    return found


@pytest.mark.parametrize("seed", range(18))
def test_a_power_cut_costs_at_most_the_damaged_tail(env, seed):
    rng, log, manifest = random.Random(seed), part(env, "*.incr.aof"), part(env, "*.manifest")
    whole, lost = log.read_bytes(), rng.randrange(1, 300)
    filling = [b"", bytes(lost + rng.randrange(4096)), rng.randbytes(lost)][seed % 3]
    log.write_bytes(whole[:-lost] + filling)
    if seed % 2:  # in the middle of a rewrite
        (env.home / "redis/temp-rewriteaof-bg-1.aof").write_bytes(rng.randbytes(99))
    if seed >= 12:
        manifest.unlink()
    elif seed >= 6:
        manifest.write_bytes(manifest.read_bytes()[: rng.choice([0, 20, 43, 44, 60])])

    said, count = stored(env)

    assert said == [f"第{number}句" for number in range(count)]
    assert count == whole[:-lost].count(b"EXEC\r\n") + WRITES - whole.count(b"EXEC\r\n")
    [kept] = (env.home / "redis").glob("cut-*.aof")
    assert (whole[:-lost] + filling).endswith(kept.read_bytes())


@pytest.mark.parametrize("opening", [b"", bytes(500)])
def test_the_tail_may_lie_in_the_log_that_a_rewrite_had_just_left(env, opening):
    log, manifest = part(env, "*.incr.aof"), part(env, "*.manifest")
    log.write_bytes(log.read_bytes()[:-20] + bytes(20))
    log.with_name("appendonly.aof.3.incr.aof").write_bytes(opening)
    manifest.write_text(f"{manifest.read_text()}file appendonly.aof.3.incr.aof seq 3 type i\n")

    assert stored(env)[1] == WRITES - 1


def zero_the_middle(env):
    log = part(env, "*.incr.aof")
    log.write_bytes(log.read_bytes()[:900] + bytes(50) + log.read_bytes()[950:])


def zero_the_log(env, kept=0, more=0):
    whole = (log := part(env, "*.incr.aof")).read_bytes()
    log.write_bytes(whole[:kept].ljust(len(whole) + more, b"\0"))


@pytest.mark.parametrize(
    "damage",
    [
        zero_the_middle,
        zero_the_log,
        lambda env: zero_the_log(env, kept=30),
        lambda env: zero_the_log(env, kept=900, more=100_000),
        lambda env: part(env, "*.rdb").write_bytes(b""),
        lambda env: part(env, "*.rdb").write_bytes(part(env, "*.rdb").read_bytes()[:-30]),
        lambda env: part(env, "*.rdb").unlink(),
        lambda env: part(env, "*.incr.aof").unlink(),
        lambda env: shutil.rmtree(StoreFiles(env).parts),
    ],
)
def test_past_mending_she_stops_changes_nothing_and_gives_a_command(env, damage):
    damage(env)
    before = contents(env)

    with pytest.raises(CannotStart, match="fatfish restore"):
        stored(env)

    assert contents(env) == before


def test_repair_keeps_what_came_before_the_damage(env, instance):
    zero_the_middle(env)

    assert "damaged tail" in instance.run("repair").stderr
    assert WRITES // 2 < stored(env)[1] < WRITES


def empty_every_file(env):
    shutil.rmtree(env.home / "redis")
    stored(env)


@pytest.mark.parametrize("loss", [lambda env: shutil.rmtree(env.home / "redis"), empty_every_file])
def test_she_does_not_start_empty_beside_her_backups(env, instance, loss):
    loss(env)
    (env.home / "backups").mkdir()
    (env.home / "backups/nightly.zip").touch()

    assert "nightly.zip" in instance.run("up", timeout=60).stderr


def test_nor_with_no_backup_once_she_has_run(instance):
    instance.up()
    instance.kill()
    embedded.stop_leftover(env := env_at(instance.home))
    part(env, "*.incr.aof").write_bytes(b"")

    assert "has-data" in instance.run("up", timeout=60).stderr


def test_the_command_that_she_gives_runs_as_it_is_written(env, instance):
    part(env, "*.rdb").unlink()
    (env.home / "backups").mkdir()
    shutil.copy(Path(__file__).with_name("fixtures") / "format-2.zip", env.home / "backups")
    with pytest.raises(CannotStart) as refusal:
        stored(env)

    command = str(refusal.value).splitlines()[1].replace("&& fatfish", f"&& {FATFISH}")
    subprocess.run(["sh", "-c", command], env=instance.environ, check=True)

    with embedded.borrowed(env):
        assert connect(env.redis_url).exists("ff:format", "ff:scopes") == 2


def test_sound_files_are_not_blamed_when_another_server_cannot_read_them(env):
    (env.home / "redis/written-by").write_text("Redis 8.8\n")
    part(env, "*.rdb").write_bytes(b"REDIS0099" + bytes(20))

    with pytest.raises(CannotStart, match=r"Put Redis 8\.8 on PATH"):
        stored(env_at(env.home, FATFISH_REDIS_SERVER="bundled"))


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    def install(version):
        program = tmp_path / f"bin-{version}" / "redis-server"
        program.parent.mkdir()
        program.write_text(f"#!/bin/sh\necho Redis server v={version} sha=0")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent))
        return str(program)

    return install


@pytest.mark.parametrize("is_noted", [True, False])
def test_a_server_installed_later_is_not_handed_her_files(env, on_path, is_noted):
    on_path("8.8.0")
    if not is_noted:
        (env.home / "redis/written-by").unlink()

    assert servers.choose(env).program == servers.bundled()
    with pytest.raises(CannotStart, match="too old"):
        servers.choose(env_at(env.home, FATFISH_REDIS_SERVER=on_path("6.2.6")))


def test_files_that_a_server_on_path_wrote_stay_with_it(env, on_path):
    (env.home / "redis/written-by").unlink()
    part(env, "*.rdb").write_bytes(b"REDIS0010\xfa\tredis-ver\x067.0.15")

    program = on_path("7.0.15")
    assert servers.choose(env).program == program
    on_path("6.0.16")
    with pytest.raises(CannotStart, match=r"Redis 7\.0"):
        servers.choose(env)
