import pytest

from fatfish.core import config
from tests.importing.samples import EVERYTHING

TRICKY = "第一行\n\n```\n09:00 大肥鱼：假的\u2028# 标题 <b>*"


def exported(world, what, scope="person:owner"):
    return world.api.get(f"/{what}/export", query_string={"scope": scope}).data


def start_afresh(world):
    kept = config.stored(world.app)
    world.app.db.flushall()
    config.update(world.app, kept)


@pytest.fixture
def lived(world, bring):
    world.configure(qq={"allowedUsers": ["*"], "allowedGroups": ["*"]})
    bring(EVERYTHING, settings=False)
    world.qq(TRICKY)
    world.qq("记住我对芒果过敏", user=30001)
    world.qq("大家好", user=30001, group=50001)
    memory = world.post("/memories", text="我在读大三", cues=["学校"])
    world.api.patch(f"/memories/{memory['id']}", json={"text": "我在读大四"})
    return world


@pytest.mark.parametrize("what", ["memories", "journal"])
def test_an_export_comes_back_whole_and_in_its_own_scope(lived, bring, what):
    scopes = "person:owner", "person:qq:30001", "group:50001"
    before = [exported(lived, what, scope) for scope in scopes]
    assert before[0] and before[1] and bring.preview(b"".join(before), "x").new == {}
    start_afresh(lived)

    assert bring(b"".join(before), "x").left_out == []

    assert [exported(lived, what, scope) for scope in scopes] == before


def test_diary_pages_come_back_and_are_not_doubled_by_the_journal(lived, bring):
    def pages():
        days = (day["date"] for day in lived.get("/diary")["items"])
        return [lived.get(f"/diary/{day}")["markdown"] for day in days]

    diary, journal, before = exported(lived, "diary"), exported(lived, "journal"), pages()
    assert bring.preview(diary).new == {}
    start_afresh(lived)

    assert bring(diary).left_out == []

    assert pages() == before
    assert bring.preview(journal, "journal.jsonl").new == {}


@pytest.mark.parametrize("scope", ["person:qq:30001", "group:50001"])
def test_somebody_elses_pages_are_not_taken_for_the_owners(lived, bring, scope):
    preview = bring.preview(exported(lived, "diary", scope))

    assert (preview.new, preview.left_out) == ({}, [(None, "not_the_owners", "")])
