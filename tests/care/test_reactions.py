from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fatfish.care import reactions
from fatfish.care.feeling_words import likes_care
from fatfish.care.reactions import Reading
from fatfish.care.state import NEVER, OccasionKind
from tests.care.scene import Scene, at

MEALS = {OccasionKind.LUNCH, OccasionKind.DINNER}


def each(texts):
    return pytest.mark.parametrize("text", texts.split("|"))


def held_back(steps=2, **settings):
    scene = Scene(**settings)
    scene.state.held_back = steps
    return scene


@each("谢谢你惦记我|你真贴心|有你真好|还是你最好了|爱你哟|多亏你提醒|Thanks!|不烦，我喜欢你来找我")
def test_praise_earns_a_little_more(text):
    scene = held_back()

    assert scene.answers(text).reading is Reading.PRAISE
    assert scene.allowance == 5


@each(
    "烦死了|你好烦啊|烦不烦|别烦我|有完没完|你怎么这么啰嗦|又来了|闭嘴|煩死了|不用你管"
    "|别催了|你话真多"
)
def test_annoyance_earns_a_little_less_and_a_longer_gap(text):
    scene = Scene()

    assert scene.answers(text).reading is Reading.ANNOYANCE
    assert (scene.allowance, scene.state.gap(scene.settings)) == (5, timedelta(minutes=84))


@each("今天好累|有点焦虑|我好难过|气死我了|压力好大|被领导骂了")
def test_annoyance_on_a_bad_day_is_venting_and_waits(text):
    scene = Scene()
    scene.says(text, "10:00")

    assert scene.answers("烦死了").reading is Reading.VENTING
    assert reactions.WEIGHTS[Reading.VENTING] == 0.25
    assert (scene.allowance, scene.state.pending_at) == (6, at("15:02"))


@each("我不累|你累吗|我妈很焦虑|同事说他好难过|积累了不少经验|一点都不紧张")
def test_a_feeling_that_is_not_theirs_excuses_nothing(text):
    scene = Scene()
    scene.says(text, "10:00")

    assert scene.answers("烦死了").reading is Reading.ANNOYANCE


def test_a_bad_day_excuses_nothing_after_24_hours():
    scene = Scene()
    scene.says("好累", "14:00")

    assert scene.answers("烦死了", day=1).reading is Reading.ANNOYANCE


@each("讨厌，抱抱我|讨厌～|讨厌啦|烦人精，亲亲|哼 才不要你管 抱抱|你好坏，人家想你了")
def test_teasing_is_praise(text):
    scene = held_back()

    assert scene.answers(text).reading is Reading.TEASING
    assert scene.allowance == 5


@each("不用你管|要你管|才不要你操心|别管我")
def test_a_brush_off_from_one_who_likes_care_is_bravado(text):
    scene = Scene()
    scene.state.remembered.likes_care = likes_care("主人其实很喜欢被人关心")

    assert scene.answers(text).reading is Reading.BRAVADO
    assert scene.allowance == 6
    assert not likes_care("主人不喜欢被人关心")


@pytest.mark.parametrize(("days_later", "allowance"), [(6, 5), (8, 6)])
def test_a_pending_signal_needs_a_second_within_seven_days(days_later, allowance):
    scene = Scene()
    scene.answers("累死了，烦死了")
    scene.answers("好累，别烦我", day=days_later)

    assert scene.allowance == allowance


def test_praise_cancels_a_pending_signal():
    scene = Scene()
    scene.answers("累死了，烦死了")
    scene.answers("谢谢你", day=1)

    assert scene.state.pending_at == NEVER


@each("嗯|哦|嗯嗯|好的|哦。|知道了|OK")
def test_an_acknowledgement_is_nothing(text):
    scene = held_back()
    heard = scene.answers(text)

    assert (heard.reading, heard.wants_deep_read, scene.allowance) == (Reading.NOTHING, False, 4)


@each(
    "别再主动找我|不是让你别再主动找我吗|我不想再收到你的消息|不要再发了"
    "|以后不要主动给我发消息了|请你别再给我发消息|能不能别主动找我了？|不要再来找我了"
    "|你不用主动联系我|我不喜欢你主动找我|以后别来烦我|別再主動找我|Stop messaging me"
    "|别再主动找我了，抱抱"
)
def test_a_plain_request_to_stop_is_never_explained_away(text):
    scene = Scene(care={"adapt": False})
    scene.state.remembered.likes_care = True
    scene.says("好难过", "10:00")

    heard = scene.says(text, "15:00")

    assert (heard.reading, heard.wants_deep_read, scene.allowance) == (Reading.REQUEST, False, 0)


@pytest.mark.parametrize(
    ("text", "muted"),
    [
        ("别提醒我吃饭", MEALS),
        ("以后不用问我吃没吃了", MEALS),
        ("吃饭就不用提醒了", MEALS),
        ("不要再催我睡觉", {OccasionKind.BEDTIME}),
        ("别天天跟我说早安", {OccasionKind.MORNING}),
        ("午饭别问了", {OccasionKind.LUNCH}),
        ("以后中午别找我", {OccasionKind.LUNCH}),
        ("晚上别给我发消息", {OccasionKind.DINNER, OccasionKind.BEDTIME}),
        ("关掉下班提醒", {OccasionKind.OFF_WORK}),
        ("别忘了提醒我吃饭", set()),
        ("今天不用提醒我吃饭", set()),
        ("别说吃饭了，水都没喝", set()),
        ("取消明天叫我起床的提醒", set()),
    ],
)
def test_a_request_switches_off_just_what_it_names(text, muted):
    scene = Scene()
    scene.says(text, "15:00")

    assert (scene.state.muted, scene.allowance) == (muted, 6)


@pytest.mark.parametrize(
    ("text", "aspect"),
    [
        ("短一点", "length"),
        ("你以后说话简短一点好不好", "length"),
        ("太长了，回复能不能短点？", "length"),
        ("别发表情了", "emoji"),
        ("不要老是反问我", "questions"),
        ("把这段话改短一点", None),
        ("头发想剪短一点", None),
    ],
)
def test_a_wish_about_her_style_is_picked_up(text, aspect):
    assert next(iter(Scene().says(text, "15:00").wishes.styles), None) == aspect
    assert not Scene(care={"learnStyle": False}).says(text, "15:00").wishes.styles


@each(
    "她说“别再主动找我”|前任跟我说别再主动找我了|我让他别再找我了"
    "|同事说：烦死了，别提醒我吃饭|「烦死了」"
    "|我没说别主动找我|你怎么不主动找我|我跟中介说别再给我发消息|工作烦死了|麻烦你了|别不理我"
    "|我在写一个提醒软件，用户点了按钮以后就别再主动找我，不然烦死了，用 python 该怎么写"
    "|```\n别再主动找我\n```|别找我借钱|别主动找我爸|我讨厌香菜|烦死了，又要加班|不是让你别找我"
)
def test_quoted_speech_and_talk_of_other_things_is_not_feedback(text):
    scene = held_back()
    scene.answers(text)

    assert (scene.allowance, scene.state.muted, scene.state.pending_at) == (4, set(), NEVER)


def test_only_a_reply_to_her_care_counts_and_only_once():
    scene = Scene()
    scene.says("烦死了", "10:00")
    assert scene.allowance == 6

    scene.answers("烦死了")
    scene.says("真的好烦", "15:03")
    assert scene.allowance == 5


def test_annoyance_never_takes_her_below_one_or_the_gap_past_four_hours():
    scene = Scene()
    for day in range(12):
        scene.answers("烦死了", day)

    assert (scene.allowance, scene.state.gap(scene.settings)) == (1, timedelta(hours=4))


@each("你可以主动找我了|还是继续找我吧|多来找我")
def test_she_can_be_asked_back(text):
    scene = Scene()
    scene.says("别再主动找我", "10:00")
    scene.answers("谢谢你")
    assert scene.allowance == 0

    scene.says(text, "18:00")
    assert scene.allowance == 6


def test_one_action_resets_it_all():
    scene = held_back()
    scene.says("别提醒我吃饭，别再主动找我", "10:00")
    reactions.reset(scene.state)

    assert (scene.allowance, scene.state.muted) == (6, set())


@pytest.mark.parametrize(
    ("text", "until"),
    [
        ("安静一小时", "16:00"),
        ("两个小时内别找我", "17:00"),
        ("六点前别打扰我", "18:00"),
        ("不要打扰我", "16:00"),
        ("我想静静", "16:00"),
        ("先别吵我", "16:00"),
        ("今天别再找我了", "04:00"),
    ],
)
def test_asking_for_some_peace_is_quiet_mode_and_not_a_stop(text, until):
    scene = Scene()
    scene.says(text, "15:00")

    assert (scene.state.quiet_until, scene.allowance) == (at(until, until < "15:00"), 6)


@pytest.mark.parametrize(
    ("mode", "text", "wanted"),
    [
        ("ambiguous", "行吧你开心就好", True),
        ("ambiguous", "烦死了", False),
        ("always", "烦死了", True),
        ("off", "行吧你开心就好", False),
    ],
)
def test_the_deep_read_follows_its_setting(mode, text, wanted):
    assert Scene(care={"deepRead": mode}).answers(text).wants_deep_read is wanted


def test_deep_reads_are_five_minutes_apart():
    scene = Scene()
    scene.answers("行吧你开心就好")

    assert not scene.says("随便你", "15:06").wants_deep_read
    assert scene.says("随便你", "15:07").wants_deep_read


def test_the_deep_read_replaces_the_rule_but_not_after_a_request():
    scene = Scene(care={"deepRead": "always"})
    scene.answers("烦死了")
    assert reactions.reconsider("0 15:02", Reading.NOTHING, scene.state, scene.settings)
    assert scene.allowance == 6

    scene.answers("烦死了", day=1)
    scene.says("少找我", "15:03", day=1)
    assert not reactions.reconsider("1 15:02", Reading.PRAISE, scene.state, scene.settings)
    assert scene.allowance == 4


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text("别再主动找我你他说烦死了谢不吃饭睡开会到四点小时安静，？“` 1:\n", max_size=40))
def test_any_words_leave_the_allowance_in_range(text):
    scene = Scene()
    heard = scene.answers(text)

    assert scene.allowance in ((0,) if heard.wishes.stop else (5, 6))


@each(
    "我要开会了，别找我|今天很忙，不要主动找我|别找我，两小时|我睡了别找我|十点以后别找我"
    "|如果我不回你，就别再找我了|我忙的时候，别找我|别再主动找我，开玩笑的"
    "|前任发消息来，别再主动找我了"
)
def test_a_passing_wish_for_peace_does_not_stop_her_for_good(text):
    scene = Scene()
    scene.says(text, "10:00")

    assert scene.allowance > 0


@each("从今天起别再主动找我|从现在开始别找我|我很忙，以后别主动找我|今天好累，别再主动找我")
def test_a_stop_holds_whatever_reason_comes_with_it(text):
    scene = Scene()
    scene.says(text, "10:00")

    assert scene.allowance == 0


@pytest.mark.parametrize(
    ("said", "styles"),
    [
        (["别叫我主人"], ["不要叫我“主人”"]),
        (["叫我林晓吧", "不要再叫我宝贝了"], ["叫我“林晓”", "不要叫我“宝贝”"]),
        (["别叫我老王", "还是叫我老王吧"], ["叫我“老王”"]),
        (["别叫我去开会", "你为什么叫我主人", "他叫我老王", "叫我小心"], []),
    ],
)
def test_how_to_be_called_is_kept_as_a_style(world, said, styles):
    for text in said:
        world.qq(text)

    assert sorted(world.get("/care")["styles"]) == sorted(styles)
