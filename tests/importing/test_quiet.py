"""An import must not cost money, crowd the prompt or make her say anything stale."""

from datetime import datetime, timedelta

from tests.importing.samples import DIARY, EVERYTHING, FAT_FISH, jsonl, spoke, zipped


def weeks_of_talk():
    start = datetime.fromisoformat("2026-02-10T08:00:00")
    times = (start + timedelta(hours=5 * number) for number in range(130))
    return jsonl(*(spoke(at.isoformat(), "user", f"最近很焦虑，第{at:%j%H}回") for at in times))


def test_weeks_of_history_cost_no_model_request(world, bring, model, bridge):
    bring(zipped(DIARY | {"old/20260210.jsonl": weeks_of_talk()}))

    for kind in ("seal-all", "extract-all", "nightly"):
        world.tick(f"background.{kind}", "now")
    world.wait(hours=2)

    assert model.requests == []
    assert all(day["sealed"] for day in world.get("/diary")["items"])


def test_the_conversation_goes_on_where_it_was(world, bring, model):
    world.qq("帮我想个周末的去处")

    bring(weeks_of_talk(), "20260210.jsonl")
    world.qq("再想一个")

    prompt = str(next(one for one in model.requests if "再想一个" in str(one)))
    assert prompt.rindex("很焦虑") < prompt.index("帮我想个周末的去处")
    assert prompt.count("很焦虑") <= 10  # the last two days of it


def test_imported_words_are_recalled_when_they_matter(world, bring, model):
    bring(DIARY)

    world.qq("我那个景德镇的青花瓷杯子是哪天到的")

    assert any("杯子到了" in str(one) for one in model.requests)


def test_only_reminders_that_are_still_to_come_are_sent(world, bring, bridge):
    done = bring(FAT_FISH)
    world.wait(hours=1)
    assert world.get("/outbox")["items"] == []

    world.wait(hours=20)

    sent = " ".join(row["text"] for row in world.get("/outbox")["items"])
    assert "吃药" in sent and "交房租" in sent and "取快递" not in sent and "买花" not in sent
    assert {"overdue", "closed"} <= {code for _, code, _ in done.left_out}


def test_nothing_imported_reaches_anybody_elses_prompt(world, bring, model):
    world.configure(qq={"allowedUsers": ["*"]})
    bring(EVERYTHING, settings=False)

    assert world.qq("花生 青花瓷 杭州 柯基 绿萝 显卡", user=30001)

    secrets = "过敏", "景德镇", "住在", "养了", "换盆", "换显卡"
    assert not [word for word in secrets if word in str(model.requests)]


def test_clearing_an_imported_day_takes_its_digest_too(world, bring):
    bring(DIARY)

    world.api.delete("/diary/2026-03-01")
    world.work()

    assert world.get("/diary/search", q="青花瓷")["items"] == []


def test_lines_that_would_not_be_kept_are_listed(world, bring):
    world.configure(journal={"keepDays": 10})

    done = bring(DIARY)

    assert done.new["messages"] == 5
    assert [code for _, code, _ in done.left_out] == ["not_kept"] * 2
