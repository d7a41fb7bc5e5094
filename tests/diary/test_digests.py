from fatfish.channels.onebot.chats import qq_chat
from fatfish.core.scope import Chat, Scope

SESSION = Chat("dsh:s1")


def digests(world, day="2026-03-10", **query):
    return [one["text"] for one in world.get(f"/diary/{day}", **query)["digests"]]


def test_a_digest_holds_whole_exchanges_and_none_is_read_twice(world, scribe):
    world.model.answers.extend(f"答{number}" for number in range(7))
    for number in range(7):
        world.chat(f"问{number}")
        world.wait(seconds=20)

    assert digests(world) == ["第1条摘要", "第2条摘要"]
    assert [one.splitlines()[1:] for one in scribe.digested] == [
        [row for n in turns for row in (f"对方：问{n}", f"大肥鱼：答{n}")]
        for turns in ((0, 1, 2), (3, 4, 5))
    ]


def test_an_opener_waits_for_its_answer_and_her_lines_alone_cost_nothing(world, scribe):
    hers = {"role": "assistant", "kind": "proactive"}
    scribe.said(*"一二三四", at="2026-03-10 09:00")
    scribe.said("面试怎么样", at="2026-03-10 10:00", **hers)
    scribe.beat()
    assert scribe.digested == []

    scribe.said("过了")
    scribe.said(*["在吗"] * 6, at="2026-03-11 10:00", **hers)
    scribe.beat("2026-03-12 09:00")
    assert [one.splitlines()[-2:] for one in scribe.digested] == [
        ["大肥鱼：面试怎么样", "对方：过了"]
    ]
    assert len(scribe.reflected) == 1


def test_a_dsh_session_gets_at_most_one_digest_in_fifteen_minutes(world, scribe):
    for minute in range(14):
        scribe.said(*[f"改第{minute}处"] * 6, chat=SESSION)
        scribe.beat()
        world.wait(minutes=1)
    assert len(scribe.digested) == 1

    world.wait(minutes=2)
    assert len(scribe.digested) == 2
    assert "改第9处" in scribe.digested[1]


def test_a_digest_never_spans_midnight(world, scribe):
    scribe.said("甲", "乙", "丙", at="2026-03-10 23:58")
    scribe.said("丁", "戊", "己", at="2026-03-11 00:01")
    scribe.beat("2026-03-11 00:10")

    assert [("丙" in one, "丁" in one) for one in scribe.digested] == [(True, False)]


def test_an_answer_that_is_never_json_costs_two_requests_and_holds_nothing_up(world, scribe):
    scribe.digest = lambda material: "好的！" if "坏" in material else {"digest": "后五句"}
    scribe.said(*"坏二三四五六七八九十")
    scribe.beat()
    world.wait(minutes=5)

    assert len(scribe.digested) == 3
    assert digests(world)[0].startswith("对方：坏")
    assert digests(world)[1] == "后五句"


def test_digests_wait_out_a_model_that_is_away(world, scribe):
    world.model.failure = 500
    scribe.said(*"一二三四五")
    scribe.beat()
    world.model.failure = None
    world.wait(minutes=1)

    assert digests(world) == ["第1条摘要"]


def test_a_pasted_book_is_clipped_and_the_short_lines_around_it_are_not(world, scribe):
    scribe.said("帮我看看", "长" * 100_000, "好了吗", "急", "周五前要交")
    scribe.beat()

    assert len(scribe.digested[0]) < 6500
    assert "周五前要交" in scribe.digested[0]


def test_an_old_backlog_goes_in_big_chunks(world, scribe):
    scribe.said(*map(str, range(120)), at="2026-01-05 09:00")
    scribe.beat()

    assert len(scribe.digested) == 2


def test_group_chatter_is_never_digested_and_goes_after_seven_days(world, scribe):
    group, where = Scope("group:7"), {"chat": qq_chat("7", group=True), "speaker": "qq:5"}
    scribe.said(*["别人的闲话"] * 6, scope=group, kind="chatter", **where)
    scribe.said("小鱼你好", scope=group, **where)

    def kept():
        world.tick("background.diary-upkeep")
        return world.api.get("/journal/export?scope=group:7").text

    scribe.beat("2026-03-17 13:00")
    assert "别人的闲话" in kept()
    world.jump("2026-03-17 14:01")
    assert "别人的闲话" not in kept()
    assert "小鱼你好" in kept()
    assert not world.model.saw("别人的闲话")


def test_with_the_diary_off_nothing_is_digested_sealed_or_offered(world, scribe):
    world.configure(diary={"enabled": False})
    scribe.said(*"一二三四五")
    scribe.beat("2026-03-11 09:00")
    world.chat("早")
    world.wait(minutes=1)

    assert scribe.digested == scribe.reflected == []
    assert [day["sealed"] for day in world.get("/diary")["items"]] == [False, False]
    assert "diary" not in str(world.model.chats[-1])
