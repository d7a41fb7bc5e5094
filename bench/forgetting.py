"""How long a delete takes in three years of talk, and whether it leaves a byte behind.

    uv run --group dev python -m bench.big_store FOLDER
    uv run --group dev python -m bench.forgetting FOLDER

It deletes from FOLDER, so give it a copy. Old lines are compressed, where a byte search cannot see
them, so the journal and the digests are searched as well. Backups are not searched.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import psutil

from bench.big_store import reach
from fatfish.core import journal, leases
from fatfish.core.scope import OWNER
from fatfish.core.store import due_key
from fatfish.diary import digests
from fatfish.language.vocabulary import vocabulary
from fatfish.search.corpus import PACK
from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel
from tests.support.net import eventually
from tests.support.settings import aimed_at

SECRET = "紫色河马"


def files_holding(home, text):
    files = (one for one in home.rglob("*") if one.is_file() and one.parent.name != "backups")
    return [file.name for file in files if text.encode() in file.read_bytes()]


def cpu_seconds(instance):
    root = psutil.Process(instance.processes[0].pid)
    return sum(sum(one.cpu_times()[:4]) for one in (root, *root.children(recursive=True)))


def delete(instance, title, **target):
    """With everything ticked."""
    cpu, start = cpu_seconds(instance), time.monotonic()
    plan = instance.post("/deletions/plans", **target)
    shown = time.monotonic()
    ticked = [offer["item"]["id"] for offer in plan["offered"]]
    instance.post("/deletions", plan=plan["id"], ticked=ticked)
    while (status := instance.get("/memories/erasure"))["state"] == "erasing":
        time.sleep(0.5)
    print(
        f"{title}: {len(plan['taken'])} taken and {len(ticked)} offered in {shown - start:.1f} s; "
        f"{status['state']} {time.monotonic() - shown:.1f} s later; "
        f"{cpu_seconds(instance) - cpu:.1f} s of CPU in all"
    )


def left(app, word):
    lines, told = journal.containing(app, OWNER, word), digests.containing(app, OWNER, word)
    return f"{len(list(lines))} lines and {len(list(told))} digests"


def common_word(app):
    """One that about one line in a hundred has."""
    sample, known = journal.latest(app, OWNER, 2000), vocabulary().words
    pairs = Counter(one.text[at : at + 2] for one in sample for at in range(len(one.text) - 1))
    words = (word for word in pairs if word in known)
    return min(words, key=lambda word: abs(pairs[word] - 20))


def is_packing(app):
    name = f"{PACK} all"
    due = app.db.zscore(due_key(PACK), name)
    return app.db.hexists(leases.FENCES, name) or (due and due < time.time() + 5)


def measure(instance, model):
    app = reach(instance.environ)
    app.db.config_set("rdbcompression", "no")
    eventually(lambda: not is_packing(app), 600)
    print(f"{sum(journal.count(app, scope) for scope in journal.scopes(app)):,} lines")
    instance.post("/chat", text=f"记住我的门锁暗号是{SECRET}")
    eventually(lambda: SECRET in instance.get("/chat")["items"][-1]["text"] and model.chats, 60)
    [memory] = (one for one in instance.get("/memories")["items"] if SECRET in one["text"])
    print(f"before: {files_holding(instance.home, SECRET)}, {left(app, SECRET)}")
    delete(instance, "a memory", memory=memory["id"])
    print(f"after: {files_holding(instance.home, SECRET)}, {left(app, SECRET)}")

    word, asked = common_word(app), len(model.requests)
    print(f"before: {left(app, word)} hold {word}")
    delete(instance, "a common word", query=word)
    time.sleep(45)
    print(f"after: {left(app, word)}; {len(model.requests) - asked} model requests within 45 s")


def main(folder):
    instance = Instance(folder.resolve())
    with FakeModel() as model, FakeBridge() as bridge:
        try:
            instance.up()
            instance.post("/config", **aimed_at(model, bridge))
            measure(instance, model)
        finally:
            instance.kill()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    main(**vars(parser.parse_args()))
