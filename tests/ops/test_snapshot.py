"""A backup holds one instant, though she writes between any two of its pages."""

import random
from collections import defaultdict

import pytest

from cli import embedded
from fatfish.core import store, touched
from fatfish.core.env import Env
from fatfish.core.errors import Conflict
from fatfish.upkeep.backup import restore, snapshot
from fatfish.wiring import assemble


@pytest.fixture
def real(tmp_path):
    """On a real server, whose scans skip and repeat as fakeredis's do not."""
    env = Env.read({"FATFISH_HOME": str(tmp_path / "real")})
    with embedded.borrowed(env):
        yield assemble(env, store.connect(env.redis_url), lambda *_: None)


def between_pages(monkeypatch, act):
    read = snapshot._PAGE

    def read_and_act(*arguments):
        page = read(*arguments)
        act()
        return page

    monkeypatch.setattr(snapshot, "_PAGE", read_and_act)


def write(app, rng, count, *, whole_keys=True):
    with app.change() as change:
        for _ in range(count):
            key = f"ff:{rng.choice(['journal', 'memory', 'inbox'])}:{rng.randrange(2)}"
            name, text = f"{rng.randrange(900)}", f"ff:journal:0:hash\n{rng.random()}" * 40
            if whole_keys and rng.random() < 0.002:
                change.unlink(f"{key}:hash", f"{key}:list")
            command = rng.choice(
                [
                    ("HSET", f"{key}:hash", name, text),
                    ("HDEL", f"{key}:hash", name),
                    ("SADD", f"{key}:set", name),
                    ("SREM", f"{key}:set", name),
                    ("ZADD", f"{key}:zset", rng.random(), name),
                    ("ZREM", f"{key}:zset", name),
                    ("RPUSH", f"{key}:list", text, name, name),
                    ("SET", f"{key}:{name}", text),
                    ("DEL", f"{key}:{name}"),
                ]
            )
            change.execute_command(*command)


def backed_up(app):
    found = defaultdict(list)
    for entry in list(snapshot.take(app, app.env.home.parent))[1:]:
        values = entry.values
        pairs = zip(
            values[::2], map(float if entry.type == "zset" else str, values[1::2]), strict=False
        )
        found[entry.key, entry.type] += pairs if entry.type in ("hash", "zset") else values
    return {key: held if kind == "list" else set(held) for (key, kind), held in found.items()}


def stored(db):
    reads = {
        "string": lambda key: {db.get(key)},
        "hash": lambda key: set(db.hgetall(key).items()),
        "set": db.smembers,
        "zset": lambda key: {*map(tuple, db.zrange(key, 0, -1, withscores=True))},
        "list": lambda key: db.lrange(key, 0, -1),
    }
    return {key: reads[db.type(key)](key) for key in {*db.keys()} - {touched.KEY}}


def test_it_holds_the_store_as_it_was_at_its_last_step(real, monkeypatch):
    rng = random.Random(1)
    write(real, rng, 12_000, whole_keys=False)
    between_pages(monkeypatch, lambda: write(real, rng, 100))

    assert backed_up(real) == stored(real.db)
    assert not real.db.exists(touched.KEY)


def test_two_at_once_are_both_whole(real, monkeypatch):
    rng, inner = random.Random(2), []
    write(real, rng, 1000)

    def act():
        write(real, rng, 20)
        if not inner:
            inner.append(True)
            assert backed_up(real) == stored(real.db)

    between_pages(monkeypatch, act)

    assert backed_up(real) == stored(real.db)


def test_a_full_server_can_be_backed_up(real):
    write(real, random.Random(3), 100)
    real.db.config_set("maxmemory", 1)

    assert backed_up(real) == stored(real.db)


def test_a_server_that_refuses_every_write_can_be_backed_up(real):
    write(real, random.Random(3), 100)
    real.db.config_set("min-replicas-to-write", 1)

    assert backed_up(real) == stored(real.db)


def test_none_is_made_of_data_that_was_cleared_meanwhile(world, app, monkeypatch):
    world.qq("我对花生过敏")
    between_pages(monkeypatch, lambda: restore.clear(app, back_up=False))

    with pytest.raises(Conflict):
        backed_up(app)
