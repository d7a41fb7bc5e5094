"""Over random stores whose texts overlap, what disappears is the plan and nothing else."""

import random
from datetime import timedelta

import pytest

from fatfish.core import clock, journal
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Chat, Scope
from fatfish.diary import digests
from fatfish.diary.digests import Digest
from fatfish.diary.notebook import fixed
from fatfish.memory import store as memories
from fatfish.memory.record import Memory
from fatfish.promises import actions
from fatfish.promises import store as promises

SCOPES = {
    OWNER: (Chat("web"), ["owner"]),
    Scope("group:7"): (Chat("qq:group:7"), ["qq:21", "qq:22", "qq:23"]),
}
WHO, WHAT = ["我", "我", "小美", "老周也"], ["住在北京", "不吃香菜", "要交房租", "密码是4821"]


def sentence(rng):
    return "，".join(rng.choice(WHO) + rng.choice(WHAT) for _ in range(rng.choice([1, 1, 2])))


def fill(app, rng, scope):
    chat, speakers = SCOPES[scope]
    notes, start = [], clock.now() - timedelta(days=3)
    for number in range(12):
        at = start + timedelta(hours=5 * number)
        line = Line.new(chat, at=at, text=sentence(rng), speaker=rng.choice(speakers))
        line = line.but(turn=line.id)
        text = rng.choice(["好", f"收到：{line.text}", sentence(rng).replace("我", "你")])
        at += timedelta(seconds=3)
        reply = Line.new(chat, at=at, role="assistant", text=text, turn=line.id)
        with app.change() as change:
            journal.insert(change, scope, [line, reply])
            facts = [fact for fact in line.text.split("，") if rng.random() < 0.5]
            cited = rng.choice([line, line, None])
            memories.add(change, [Memory.stated(scope, fact, line=cited) for fact in facts])
            if rng.random() < 0.3:
                actions.create(app, change, scope, line, sentence(rng), None, kind="followup")
            times = dict.fromkeys(("start", "end", "made"), line.at)
            ids = line.id, reply.id
            digest = Digest(id=line.id, chat=chat, text=line.text, line_ids=ids, **times)
            digests.put(change, scope, digest)
        if rng.random() < 0.2:
            notes.append(fixed.Note(section="todo", text=f"{line.text}{number}", line_id=line.id))
    with app.change() as change:
        fixed.add(app, change, scope, "dafeiyu", notes)


def contents(app):
    """Everything that is stored, by scope and id, read without the planner. Notes have no ids."""
    found = {}
    for scope in SCOPES:
        every = journal.between(app, scope), memories.every(app, scope)
        for some in (*every, promises.listed(app, scope, "all")):
            found |= {(scope, one.id): one.text for one in some}
        found |= {(scope, one.text): one.text for one in fixed.read(app, scope, "dafeiyu")}
    return found


def target(rng, scope, stored):
    ids = sorted(id for whose, id in stored if whose == scope)
    known = [memory for memory in ids if memory.startswith(scope)]
    day = clock.now().date() - timedelta(days=rng.randrange(1, 4))
    targets = [{"query": rng.choice(["小美", "北京", "4821", "我不吃香菜"])}, {"day": str(day)}]
    targets += [{"memory": id} for id in rng.sample(known, min(3, len(known)))]
    targets += [{"line": id} for id in ids if id.isascii() and id.isalnum()][:1]
    return {"everything": True} if rng.random() < 0.05 else rng.choice(targets)


@pytest.mark.parametrize("seed", range(8))
def test_what_disappears_is_the_plan(world, app, seed):
    rng = random.Random(seed)
    world.configure(diary={"enabled": False})
    for scope in SCOPES:
        fill(app, rng, scope)
    for _ in range(8):
        scope, before = rng.choice(list(SCOPES)), contents(app)
        written = list(digests.every(app, scope))
        asked = {"scope": scope, **target(rng, scope, before)}
        plan = world.api.post("/deletions/plans", json=asked).json
        if not (plan.get("taken") or plan.get("offered")):  # a reminder's id is no memory's
            continue
        assert contents(app) == before

        share = rng.choice([0, 0.3, 1])
        ticked = [offer for offer in plan["offered"] if rng.random() < share]
        world.post("/deletions", plan=plan["id"], ticked=[one["item"]["id"] for one in ticked])
        world.work()

        shown = plan["taken"] + [item for one in ticked for item in (one["item"], *one["along"])]
        ids = {item["text" if item["kind"] == "note" else "id"] for item in shown}
        going = {(scope, id) for id in ids}
        assert contents(app) == {key: text for key, text in before.items() if key not in going}
        assert list(digests.every(app, scope)) == [
            one for one in written if ids.isdisjoint({digests.PREFIX + one.id, *one.line_ids})
        ]
        assert "reminder" not in plan["counts"]
        if share == 1 and plan["words"]:
            left = world.post("/deletions/plans", scope=scope, mentions=plan["words"])
            assert left["offered"] == []
