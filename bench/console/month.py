"""Live through the month in `story.toml` with the real rules, a scripted model and a moved clock.

    python -m bench.console.month HOME

fills an empty data folder, starts her on it and prints a login link. The month ends now, so
set `TZ` to a zone where it is evening if you want pictures of her awake.
"""

import itertools
import json
import os
import random
import re
import signal
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import time_machine
from redis import RedisError

from cli import embedded
from fatfish.core import clock, login, store
from fatfish.core.env import Env
from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel, new_words
from tests.support.net import Exchange, eventually
from tests.support.settings import aimed_at
from tests.support.world import World

STORY = tomllib.loads(Path(__file__).with_name("story.toml").read_text("utf-8"))
TURNS = {turn[0]: turn for scene in STORY["scene"] for turn in scene["turns"]}
ZONE = ZoneInfo(os.environ.get("TZ", "Asia/Shanghai"))
SMALL_TALK = {
    "08:05": ("起床了", "早。先喝口水再看手机。"),
    "18:40": ("下班了", "收工！路上慢点。"),
}


class Actor(FakeModel):
    """Plays the model from the story, and counts tokens roughly as DeepSeek does."""

    def __init__(self) -> None:
        super().__init__()
        self.openers = {cue: itertools.cycle(lines) for cue, lines in STORY["openers"].items()}
        self.asides = itertools.cycle(STORY["asides"])

    def serve(self, exchange: Exchange) -> None:
        request = exchange.json()
        instructions, material = (request["messages"][at]["content"] for at in (0, -1))
        if "response_format" in request:
            text = json.dumps(self._background(instructions, material), ensure_ascii=False)
        else:
            text = self._reply(new_words(request), material)
        sent, new = (len(json.dumps(part, ensure_ascii=False)) // 2 for part in (request, material))
        usage = {"prompt_tokens": sent, "prompt_cache_hit_tokens": max(sent - new - 200, 0)}
        choice = {"message": {"content": text}, "finish_reason": "stop"}
        exchange.answer({"choices": [choice], "usage": usage | {"completion_tokens": len(text)}})

    def _reply(self, said: str, material: str) -> str:
        replies = dict(SMALL_TALK.values()) | {words: turn[1] for words, turn in TURNS.items()}
        if scripted := next((replies[one] for one in replies if said.endswith(one)), ""):
            return scripted
        return next(next(lines for cue, lines in self.openers.items() if cue in material))

    def _background(self, instructions: str, material: str) -> dict:
        scene = next((s for s in STORY["scene"][::-1] if _is_in(s, material)), None)
        if '"confidence"' in instructions:
            change, feeling, reason = scene["mood"] if scene else (2, "ease", "")
            feelings = {feeling: abs(change) * 1.4}
            return {"change": change, "feelings": feelings, "reason": reason, "confidence": 0.8}
        if '"digest"' in instructions:
            is_new = scene and scene["turns"][0][0] in material
            return {"digest": scene["digest"] if is_new else next(self.asides)}
        if '"keywords"' in instructions:
            return scene or {"feelings": "平平常常的一天，两个人都很安稳。", "keywords": ["上班"]}
        return {"items": list(_findings(material))}


def _is_in(scene: dict, material: str) -> bool:
    return scene["digest"] in material or any(turn[0] in material for turn in scene["turns"])


def _findings(material: str) -> Iterator[dict]:
    for number, line in re.findall(r"^(M\d+) \[.*?\] (.*)", material, re.MULTILINE):
        for said, _, *learned in TURNS.values():
            if learned and said[:5] in line:
                kind, importance, text = learned
                fields = {"kind": kind, "importance": importance, "text": text}
                yield {"message": number, "quote": line[-12:], **fields}


def _moments(now: datetime, rng: random.Random) -> list[tuple[datetime, list[str]]]:
    def at(ago: int, hhmm: str) -> datetime:
        return datetime.fromisoformat(f"{now.date() - timedelta(ago)} {hhmm}").replace(tzinfo=ZONE)

    found = [
        (
            at(scene["ago"], scene["at"]) if scene["at"] else now - timedelta(minutes=12),
            [turn[0] for turn in scene["turns"]],
        )
        for scene in STORY["scene"]
    ]
    for ago in range(2, 29):
        if (now - timedelta(ago)).weekday() < 5 and rng.random() < 0.7:
            for hhmm, (said, _) in SMALL_TALK.items():
                found.append((at(ago, hhmm) + timedelta(minutes=rng.randint(-15, 15)), [said]))
    return sorted(found)


def _pass_time(world: World, until: datetime) -> None:
    while (left := until - clock.now()) > timedelta(seconds=1):
        world.wait(seconds=min(left.total_seconds(), 900))
        world.tick("chat.heartbeat")
        if "04:00" <= f"{clock.now().astimezone(ZONE):%H:%M}" < "04:15":
            world.tick("background.seal-all")
            world.tick("background.nightly")


def live(world: World, now: datetime) -> None:
    rng = random.Random(7)
    known = [(kind, text) for kind, texts in STORY["known"].items() for text in texts]
    for ago, (kind, text) in sorted((rng.uniform(30, 75), one) for one in known)[::-1]:
        world.jump(seconds=(now - timedelta(ago) - clock.now()).total_seconds())
        world.post("/memories", text=text, kind=kind, importance=round(rng.uniform(0.3, 0.95), 2))
    world.jump(seconds=(now - timedelta(30) - clock.now()).total_seconds())
    models = {"model": "deepseek-flash", "backgroundModel": ""}
    world.configure(ownerName="小林", timezone=ZONE.key, schedule={"enabled": True}, llm=models)
    for at, lines in _moments(now, rng):
        _pass_time(world, at)
        for said in lines:
            (world.chat if at.date() == now.date() else world.qq)(said)
            world.wait(seconds=rng.randint(25, 55))
    world.post("/notebook", markdown=STORY["notebook"])
    for text, when in STORY["promises"]:
        world.post("/tasks", text=text, when=when)
    world.post("/tasks", text="胶片洗出来了没有", kind="followup")
    world.tick("background.nightly", "now")
    world.post("/backups")
    world.wait(seconds=(now - clock.now()).total_seconds())


@contextmanager
def offline_store(env: Env) -> Iterator[store.Db]:
    """The data folder's own server, with nothing else running."""

    def answers() -> bool:
        with suppress(RedisError):
            return db.ping()
        return False

    with subprocess.Popen(embedded.command(env)) as server:
        try:
            db = store.connect(env.redis_url)
            eventually(answers)
            yield db
        finally:
            server.terminate()


@contextmanager
def furnished(home: Path) -> Iterator[Instance]:
    """A running instance with the month behind it. A folder that has one already is reused."""
    instance, now = Instance(home), datetime.now(ZONE)
    env = Env.read(instance.environ)
    with Actor() as model, FakeBridge() as bridge:
        if not home.exists():
            start = (now - timedelta(80)).timestamp()
            with offline_store(env) as db, time_machine.travel(start, tick=False) as traveller:
                live(World(env, db, model, bridge, traveller), now)
        try:
            instance.up()
            aimed = aimed_at(model, bridge)
            instance.post(
                "/config",
                llm=aimed["llm"],
                qq={name: aimed["qq"][name] for name in ("apiBase", "accessToken")},
            )
            yield instance
        finally:
            instance.kill()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with furnished(Path(sys.argv[1]).resolve()) as running, suppress(KeyboardInterrupt):
        print(login.link(Env.read(running.environ)), flush=True)
        signal.pause()
