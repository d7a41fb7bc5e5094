import random
from datetime import timedelta

import pytest

from fatfish.core import clock, journal, timeline
from fatfish.core.errors import Conflict
from fatfish.core.line import Extra, Line
from fatfish.core.scope import OWNER, WEB


@pytest.fixture(autouse=True)
def small_packs(monkeypatch):
    monkeypatch.setattr(timeline, "ROWS", 4)
    monkeypatch.setattr(timeline, "KEPT_LOOSE", 3)


def say(app, *texts, **fields):
    at = clock.now() - timedelta(days=30)
    lines = [Line.new(WEB, text=text, **{"at": at} | fields) for text in texts]
    with app.change() as change:
        for line in lines:
            journal.append(change, OWNER, line)
    return lines


def pack(app):
    with app.change() as change:
        return journal.pack(app, change, OWNER)


def packed_text(app):
    return "".join(map(timeline._opened, app.db.hvals(f"{journal.key(OWNER)}:packs")))


@pytest.mark.parametrize("seed", range(3))
def test_packing_changes_nothing_that_a_reader_sees(app, seed):
    rng, kept, log, now = random.Random(seed), {}, [], clock.now()

    def moment():
        return now - timedelta(days=rng.uniform(0, 40))

    for step in range(120):
        roll, line = rng.random(), Line.new(WEB, at=moment(), text=f"第{step}句\n\u2028")
        with app.change() as change:
            if roll < 0.45:
                journal.append(change, OWNER, line)
                kept[line.id] = line
                log.append(line.id)
            elif roll < 0.65:
                journal.insert(change, OWNER, [line])
                kept[line.id] = line
            elif roll < 0.75:
                for id in rng.sample(sorted(kept), min(2, len(kept))):
                    journal.remove(change, OWNER, [kept.pop(id).id])
            elif roll < 0.8 and kept:
                id = rng.choice(sorted(kept))
                kept[id] = kept[id].but(text=line.text)
                journal.replace(change, OWNER, kept[id])
            else:
                journal.pack(app, change, OWNER)
        if step % 6:
            continue
        ordered = sorted(kept.values(), key=lambda one: one.at)
        start, end, skip = *sorted([moment(), moment()]), rng.randrange(9)
        assert list(journal.between(app, OWNER, start, end)) == [
            one for one in ordered if start <= one.at < end
        ]
        assert journal.latest(app, OWNER, 3, skip) == ordered[::-1][skip : skip + 3][::-1]
        assert journal.since(app, OWNER, start, 5) == [n for n in ordered if n.at >= start][-5:]
        assert journal.read(app, OWNER, 0)[0] == {
            n: kept[i] for n, i in enumerate(log) if i in kept
        }
        assert list(journal.containing(app, OWNER, "句")) == ordered[::-1]
        assert journal.count(app, OWNER) == len(kept)
    assert packed_text(app)


@pytest.mark.parametrize(
    ("said", "sought"),
    [
        ("密码是４８２１呀", "4821"),
        ("PIN 是 Ab12", "ｐｉｎ 是 aB"),
        ('他说"好\\的"\n就走了', '"好\\的"\n就'),
        ("(*ω*) ^_^", "(*Ω*) ^"),
        ("晚安🌙", "🌙"),
        ("看", "[图片：一只猫]"),
        ("看", "图片"),
    ],
)
def test_any_literal_text_is_found_in_a_pack(app, said, sought):
    [line] = say(app, said, extras=[Extra(kind="image", text="一只猫")])
    say(app, *["别的"] * 8)
    assert pack(app)

    assert list(journal.containing(app, OWNER, sought, "没说过")) == [line]
    assert list(journal.containing(app, OWNER, "text", "web", "")) == []


def test_a_removed_line_leaves_its_pack_and_the_last_takes_the_pack_along(app):
    lines = say(app, "紫色河马", *["别的"] * 6)
    pack(app)
    assert "紫色河马" in packed_text(app)

    with app.change() as change:
        journal.remove(change, OWNER, [lines[0].id])
    assert "紫色河马" not in packed_text(app) and "别的" in packed_text(app)

    with app.change() as change:
        journal.remove(change, OWNER, [line.id for line in lines])
    assert not app.db.keys("*:packs") + app.db.keys("*:spans")


def test_a_line_that_is_removed_while_it_is_being_packed_does_not_come_back(app):
    lines = say(app, "紫色河马", *["别的"] * 6)
    packing = app.change()
    journal.pack(app, packing, OWNER)
    with app.change() as change:
        journal.remove(change, OWNER, [lines[0].id])

    with pytest.raises(Conflict):
        packing.commit()
