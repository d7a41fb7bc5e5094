"""Plays one conversation through the whole product, and reads what came of it from the API."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import product

from bench import in_view
from bench.conversations.script import Script
from bench.prompt_cost import BEAT, TICKS, opened
from fatfish.core import clock

TURNS_READ = 12


@dataclass
class Outcome:
    chat: list[dict]
    reminders: list[tuple[str, list[datetime]]]
    memories: list[str]
    wishes: list[str]
    concern: bool
    requests: Counter[str]


def play(script: Script, llm: dict) -> Outcome:
    with opened() as world:
        world.configure(llm=llm, schedule={"enabled": script.speaks_first})
        world.jump(seconds=(script.lines[0][0] - clock.now()).total_seconds())
        given = _give_memories(world, script)
        for at, text in script.lines:
            _live_until(world, at)
            world.qq(text)
        reminders = [(task["text"], _turns(world, task)) for task in _open_reminders(world)]
        _live_until(world, clock.now() + timedelta(hours=script.settle_hours))
        if script.knows or script.never:
            world.post("/jobs/extract")  # or sparse talk would wait for the night
            world.work()
        requests = Counter()
        for day in world.get("/usage")["items"]:
            for row in day["purposes"]:
                requests[row["purpose"]] += row["requests"]
        memories = (memory["text"] for memory in world.get("/memories", limit=1000)["items"])
        return Outcome(
            chat=world.get("/chat", limit=1000)["items"],
            reminders=reminders,
            memories=[text for text in memories if not (script.crowd and text in given)],
            wishes=[f"{one['kind']} {one['value']}" for one in world.get("/care/wishes")["items"]],
            concern=bool(world.get("/care")["concernedUntil"]),
            requests=requests,
        )


def _give_memories(world, script: Script) -> list[str]:
    rng = random.Random(0)
    parts = in_view.WHO, in_view.WHERE, in_view.DID, in_view.WHICH, in_view.WHAT
    texts = list(script.memories)
    if script.crowd:
        made_up = sorted({"".join(words) for words in product(*map(str.split, parts))})
        texts += rng.sample(made_up, script.crowd - len(texts))
    rng.shuffle(texts)
    items = [
        {"text": text, "at": (clock.now() - timedelta(days=10, minutes=age)).isoformat()}
        for age, text in enumerate(texts)
    ]
    if items:
        world.post("/memories", items=items)
    return texts


def _live_until(world, end: datetime) -> None:
    while clock.now() + BEAT < end:
        world.wait(seconds=BEAT.total_seconds())
        for kind in TICKS:
            world.tick(kind)
    world.wait(seconds=max(0, (end - clock.now()).total_seconds()))


def _open_reminders(world) -> list[dict]:
    return [
        task for task in world.get("/tasks", show="open")["items"] if task["kind"] == "reminder"
    ]


def _turns(world, task: dict) -> list[datetime]:
    """When it will ring. A repeat shows each turn once the one before has been skipped."""
    turns = [task["dueAt"]]
    while task["repeat"] and len(turns) < TURNS_READ:
        task = world.post(f"/tasks/{task['id']}/skip")
        if task["state"] != "pending":
            break
        turns.append(task["dueAt"])
    return [datetime.fromisoformat(turn) for turn in turns]
