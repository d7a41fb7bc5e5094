from datetime import date, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fatfish.care import rhythm, routine
from fatfish.care.routine import Event
from fatfish.core.settings.care import Care, Schedule
from tests.care.scene import Scene

EVERY_DAY = {"workdays": "1-7"}
SAID = {
    (
        "wake",
        "07:10",
    ): "起床了|早安|刚起|早呀～|大肥鱼早上好|醒了醒了|我起来啦|刚睡醒|Good morning!|起床咯☀️",
    ("work", "09:05"): "上班了|到公司了|打卡|刚到工位|去上班啦|打完卡了|已到单位",
    ("lunch", "12:10"): "吃午饭|吃饭了|去吃饭|干饭！|在吃午饭呢|我去吃中饭了",
    (
        "offWork",
        "18:40",
    ): "下班了|收工了|终于下班啦，哈哈哈|下班！",
    ("dinner", "19:20"): "吃晚饭|吃饭了|吃晚饭去了",
    (
        "bed",
        "23:50",
    ): "睡了|晚安|我先睡啦|睡了睡了|嗯嗯，睡觉去了|晚安🌙|去睡觉",
}
NOT_SAID = {
    "07:10": (
        "还没起床|不想起床|你起床了吗|明天早点起床|我妈起床了|醒了，再睡会|早知道不熬夜了"
        "|早安是什么意思|该起床了|又醒了，睡不着"
    ),
    "09:05": "今天不上班了|快到公司了|忘记打卡了|还没到公司|几点上班",
    "12:10": "还没吃午饭|等会吃饭|吃饭了吗|吃饭了没|你吃饭了？|想吃午饭|吃过了|不吃饭了",
    "18:40": "还没下班|快下班了|马上下班了|下班了？|他下班了|同事都下班了|老板说下班了|“下班了”"
    "|下班了才怪|下班了再说|等我下班了|昨天，下班了|同事说：下班了，走吧|> 下班了|要下班了"
    "|今天这个需求改了三遍，产品还是不满意，下班了，回头再给你讲讲具体是怎么回事",
    "23:50": (
        "准备睡了|要睡了|不睡了|睡了吗|困了，但是睡不着|宝宝还没睡|宝宝睡了"
        "|她跟我说晚安|孩子睡了|睡了一下午"
    ),
    "14:00": "困了|睡了|早安|下班了",
}


@pytest.mark.parametrize(
    ("event", "clock", "text"),
    [(*key, text) for key, texts in SAID.items() for text in texts.split("|")],
)
def test_a_short_statement_teaches_the_time(event, clock, text):
    scene = Scene()

    assert scene.says(text, clock) == [event]
    assert scene.usual(Event(event)) == (clock, "said", 1)


@pytest.mark.parametrize(
    ("clock", "text"), [(at, text) for at, texts in NOT_SAID.items() for text in texts.split("|")]
)
def test_negations_plans_questions_quotes_asides_and_odd_hours_teach_nothing(clock, text):
    assert Scene().says(text, clock) == []


def test_the_median_is_right_across_midnight():
    scene = Scene()
    for clock, day in (("23:41", 0), ("00:33", 2), ("00:08", 3)):
        scene.says("晚安", clock, day)

    assert scene.usual(Event.BED, 3) == ("00:10", "said", 3)


def test_only_the_last_thirty_samples_within_ninety_days_count():
    scene = Scene(care=EVERY_DAY)
    for day in range(70):
        scene.says("起床了", "06:00" if day < 45 else "08:00", day)

    assert scene.usual(Event.WAKE, 70) == ("08:00", "said", 30)
    assert scene.usual(Event.WAKE, 170) == ("07:30", "default", 0)


def test_saying_it_again_the_same_night_replaces_the_sample():
    scene = Scene()
    scene.says("睡了", "21:30")
    scene.says("睡了", "00:20", 1)

    assert scene.usual(Event.BED) == ("00:20", "said", 1)


def test_answering_her_greeting_is_not_a_time_of_waking():
    scene = Scene()
    greeted = scene.run("09:00", "09:45")["morning"]

    assert scene.says("早安", greeted) == []


def test_rest_days_learn_their_own_times():
    scene = Scene()
    scene.says("起床了", "07:00", 4)
    scene.says("起床了", "10:00", 5)

    assert scene.usual(Event.WAKE, 6)[0] == "07:00"
    assert scene.usual(Event.WAKE, 6, workday=False)[0] == "10:00"


def test_a_time_set_by_hand_beats_a_said_one_which_beats_an_extracted_one():
    scene = Scene(care={"routine": {"wake": "６：４５"}, "restRoutine": {"wake": "9:00"}})
    scene.state.remembered.routine = {Event.LUNCH: time(13), Event.DINNER: time(20)}
    scene.says("起床了", "08:00")
    scene.says("吃午饭", "11:30")

    assert scene.usual(Event.WAKE)[:2] == ("06:45", "set")
    assert scene.usual(Event.WAKE, workday=False)[:2] == ("09:00", "set")
    assert scene.usual(Event.LUNCH)[:2] == ("11:30", "said")
    assert scene.usual(Event.DINNER)[:2] == ("20:00", "extracted")


def test_learning_can_be_switched_off():
    scene = Scene(care={"learnSchedule": False})
    scene.says("起床了", "08:00")

    assert scene.state.samples == {}


def test_work_days_follow_the_official_calendar_or_the_setting():
    holiday, make_up_day = date(2026, 10, 1), date(2026, 10, 10)

    assert [routine.is_workday(day, Care()) for day in (holiday, make_up_day)] == [False, True]
    assert routine.is_workday(holiday, Care(workdays="周一至周五"))


@pytest.mark.parametrize(
    "typed", ["1-3,6", "周一到周三、周六", "Mon-Wed Sat", [6, 1, 2, 3], "１～３，６"]
)
def test_work_days_are_read_as_people_type_them(typed):
    assert Care(workdays=typed).workdays == [1, 2, 3, 6]


@pytest.mark.parametrize(
    "typed",
    [
        "23:00–7:00",
        "２３：００ ～ ０７：００",
        "11点到7点",
        ["23:00", "07:00"],
        {"start": "23:00", "end": "07:00"},
    ],
)
def test_night_silence_is_read_as_people_type_it(typed):
    assert Care(silence=typed).model_dump(mode="json")["silence"] == "23:00-07:00"


@pytest.mark.parametrize(
    "bad",
    [
        {"silence": "23:00"},
        {"silence": "25:00-07:00"},
        {"workdays": "8"},
        {"routine": {"bed": "25点"}},
    ],
)
def test_a_bad_value_says_what_was_expected(bad):
    with pytest.raises(ValueError, match="expected"):
        Care(**bad)


@pytest.mark.parametrize(
    ("field", "typed", "meant"),
    [
        ("wake", "7点半", "07:30"),
        ("wake", "早上七点一刻", "07:15"),
        ("wake", "６点０５分", "06:05"),
        ("lunch", "12点半", "12:30"),
        ("offWork", "六点", "18:00"),
        ("bed", "11点半", "23:30"),
        ("bed", "十二点", "00:00"),
        ("bed", "凌晨1点", "01:00"),
        ("bed", "11:30", "11:30"),
    ],
)
def test_a_time_is_read_as_people_say_it(field, typed, meant):
    care = Care(routine={field: typed}).model_dump(mode="json", by_alias=True)

    assert care["routine"][field] == meant


def test_her_energy_is_lowest_before_dawn_and_peaks_twice():
    awake = Schedule(sleepStart="00:00", sleepEnd="00:00")
    curve = [rhythm.energy(time(hour), awake) for hour in range(24)]

    assert curve.index(min(curve)) == 4
    assert [h for h in range(1, 23) if curve[h - 1] < curve[h] > curve[h + 1]] == [10, 18]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.times(), st.integers(-40, 40))
def test_energy_stays_in_range_and_low_while_she_sleeps(at, bias):
    most = 22 if time(1, 30) <= at < time(9) else 100

    assert 0 <= rhythm.energy(at, Schedule(energyBias=bias)) <= most
