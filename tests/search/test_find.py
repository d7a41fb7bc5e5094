from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fatfish.core import clock
from fatfish.core.scope import Scope
from fatfish.language.terms import content_words, text_terms
from fatfish.search.find import neighbours, vectors
from fatfish.search.query import parse
from tests.support.world import beijing

FACTS = [
    "我对花生过敏",
    "我住在杭州西湖区",
    "我的生日是3月14日",
    "我妈妈的生日是9月2日",
    "我养了一只橘猫，叫年糕",
    "我女朋友叫苏晚晴，是一名护士",
    "我的工号是20481",
    "我弟弟在武汉读大三",
    "我每周三晚上去打羽毛球",
    "I am learning the violin with Marta",
]
ASKED = [
    ("能吃花生酱吗", 0),
    ("我家在哪", 1),
    ("我生日是哪天", 2),
    ("三月十四号是什么日子", 2),
    ("３月１４日", 2),
    ("母亲什么时候过生日", 3),
    ("我有宠物吗", 4),
    ("苏晚晴", 5),
    ("20481是什么", 6),
    ("我平时做什么运动", 8),
    ("Who teaches me VIOLINS?", 9),
]
UNRELATED = [
    "哈哈哈",
    "晚安",
    "今天天气怎么样",
    "帮我写一个快速排序",
    "我表姐的生日是哪天",
    "我弟弟的电话是多少",
    "李思远是谁",
    "2048是什么",
    "7月9日是什么日子",
    "花了一下午整理文件",
    "",
]


@pytest.mark.parametrize("alone", [False, True], ids=["among others", "alone"])
def test_a_fact_is_found_by_another_wording_a_name_a_date_or_a_number(shelves, alone):
    for number, (message, wanted) in enumerate(ASKED):
        shelf = shelves(Scope(f"group:{number}"))
        shelf.put(*([FACTS[wanted]] if alone else FACTS))

        assert shelf.recalls(message)[:1] == [FACTS[wanted]], message


def test_small_talk_and_questions_that_only_look_alike_find_nothing(shelf):
    shelf.put(*FACTS)

    assert {message: found for message in UNRELATED if (found := shelf.recalls(message))} == {}


def test_my_birthday_is_not_answered_with_my_mothers(shelf):
    shelf.put("我妈妈的生日是9月2日")

    assert shelf.recalls("我的生日是哪天") == []


def test_my_birthday_is_found_among_many_other_peoples(shelf):
    shelf.put("我是3月14日出生的")
    shelf.put(*(f"我同事{number}号的生日是9月2日" for number in range(100)))

    assert shelf.recalls("我的生日是哪天") == ["我是3月14日出生的"]


def test_earlier_lines_say_what_a_pronoun_means(shelf):
    shelf.put(*FACTS)

    assert shelf.recalls("它几岁了") == []
    assert shelf.recalls("它几岁了", "年糕今天不吃饭", "猫咪是不是不舒服")[0] == FACTS[4]


def test_a_new_question_leaves_the_earlier_topic_behind(shelf):
    shelf.put(*FACTS)
    earlier = "年糕今天不吃饭", "猫咪是不是不舒服"

    assert shelf.recalls("我对什么过敏", *earlier)[0] == FACTS[0]
    assert shelf.recalls("地球到月亮有多远", *earlier) == []
    assert shelf.recalls("晚安", *earlier) == []


def test_cue_words_find_a_document_that_shares_no_word_with_the_message(shelf):
    shelf.put("我下个月考CPA", cues=["注册会计师", "证书"])

    assert shelf.recalls("注册会计师难不难") == ["我下个月考CPA"]


def test_a_date_finds_what_was_said_that_day_in_her_time_zone(shelf):
    shelf.put("去看了海洋馆", at=beijing("2026-02-03 00:30"))
    shelf.put("去看了植物园", at=beijing("2026-02-02 23:30"))

    assert shelf.recalls("2月3号我去看了什么")[0] == "去看了海洋馆"


def test_tomorrow_finds_a_plan_by_its_date(shelf):
    shelf.put("2026年3月11日要去拔牙", "2026年3月20日要去拔牙")

    assert shelf.recalls("明天是不是要拔牙")[0] == "2026年3月11日要去拔牙"


def test_a_line_is_found_by_the_question_that_it_answers(shelf):
    shelf.put("Ana: Which city did you pick for the honeymoon?", "Bo: Lisbon, in the end.", *FACTS)

    found = shelf.recalls("Which city did Bo pick for the honeymoon?")

    assert "Bo: Lisbon, in the end." in found


def test_near_duplicates_collapse_but_opposites_and_other_people_do_not(shelf):
    shelf.put("我喜欢猫", "我很喜欢猫。", "我不喜欢猫", "我妈喜欢猫")

    found = shelf.recalls("猫", deliberate=True)

    assert len(found) == 3
    assert {"我不喜欢猫", "我妈喜欢猫"} < set(found)


def test_of_many_equal_matches_the_newest_comes_first(shelf):
    shelf.put(*(f"第{number}次去攀岩" for number in range(200)))

    assert shelf.recalls("攀岩", deliberate=True)[0] == "第199次去攀岩"


def test_a_faded_document_is_found_only_on_request_and_takes_no_place(shelf):
    shelf.put(*(f"花生酱第{number}瓶" for number in range(100)), faded=True)
    shelf.put("我对花生过敏")

    assert shelf.recalls("花生", deliberate=True) == ["我对花生过敏"]
    assert "花生酱第99瓶" in shelf.recalls("花生", deliberate=True, include_faded=True)


def test_a_search_can_leave_out_what_is_recent(shelf):
    shelf.put("去年学了攀岩", at=clock.now() - timedelta(days=2))
    shelf.put("刚刚去攀岩了")

    assert shelf.recalls("攀岩", before=clock.now() - timedelta(days=1)) == ["去年学了攀岩"]


def test_a_deliberate_search_needs_only_its_keyword(shelf):
    shelf.put("最近天气很好，心情也好", *FACTS)

    assert shelf.recalls("天气") == []
    assert shelf.recalls("天气", deliberate=True) == ["最近天气很好，心情也好"]


def test_another_scope_finds_nothing(shelf, shelves):
    shelf.put(*FACTS)
    group = shelves(Scope("group:1"))
    group.put("群里周五聚餐")

    assert group.hits("我对花生过敏", deliberate=True, include_faded=True) == []


def test_the_end_of_a_very_long_message_is_still_read(shelf):
    shelf.put(*FACTS)

    assert shelf.recalls("哈" * 100_000 + "。我对什么过敏？") == [FACTS[0]]


def test_neighbours_are_the_documents_on_the_same_topic(shelf):
    shelf.put(*FACTS)

    same, *others = neighbours(shelf.app, shelf.corpus, FACTS[2])
    moved = neighbours(shelf.app, shelf.corpus, "我搬到成都了")

    assert (same.id, same.likeness) == ("2", 1)
    assert others[0].id == "3" and others[0].likeness < 0.8
    assert moved[0].id == "1"


def test_without_an_embedder_the_star_map_gets_vectors_made_of_words(shelf):
    shelf.put("我喜欢打羽毛球", "周三打羽毛球", "我对花生过敏", "。")

    ids, rows = vectors(shelf.app, shelf.corpus, ["gone", *shelf.texts])
    near = dict(zip(ids, rows @ rows[ids.index("0")], strict=True))

    assert near["0"] == pytest.approx(1) and near["1"] > 0.3 > near["2"]


@pytest.mark.parametrize(
    "written",
    ["3月5日", "三月五号", "03月05号", "2026-03-05", "2026/3/5", "March 5th", "5 mar 2026"],
)
def test_a_date_is_one_term_however_it_is_written(written):
    assert "3月5日" in text_terms(f"就在 {written} 那天")


def test_function_words_are_not_content():
    assert content_words("我也是这么想的, you may") == []


@given(st.text() | st.text("0123456789年月日号十一二两三-/. :？May我妈的"))
def test_any_text_can_be_filed_and_asked(text):
    query = parse(text, [text], clock.now().date())

    assert all(need.ways for need in query.needs)
    assert "" not in text_terms(text)


def test_my_own_facts_do_not_answer_for_a_relative_or_a_stranger(shelf):
    mine, intern = "我支持的球队是阿森纳", "我带的实习生叫孟子昂，毕业于南华大学"
    shelf.put(mine, intern, "我的血型是AB型", "同事邱莹的老家在遵义")

    assert shelf.recalls("我妈是什么血型") == []
    assert shelf.recalls("李思源哪个学校毕业的") == []
    assert mine not in shelf.recalls("孟子昂支持哪个球队")
    assert shelf.recalls("孟子昂哪个学校毕业的") == [intern]
    assert shelf.recalls("小邱老家在哪") == ["同事邱莹的老家在遵义"]
    assert shelf.recalls("我支持哪个球队") == [mine]
