import pytest

from fatfish.care import occasions
from fatfish.care.reasons import Silence
from fatfish.care.state import LifeEvent, OccasionKind
from tests.care.scene import MONDAY, ZONE, Scene, at

NO_THOUGHTS = {"pokeChance": 1e-9}
EVERY_GREETING = NO_THOUGHTS | {"proactiveFrequency": "chatty"}


def lunch_at_noon(**settings):
    return Scene(care={"routine": {"lunch": "12:00"}, **settings.pop("care", {})}, **settings)


@pytest.mark.parametrize(
    ("schedule", "between"),
    [(NO_THOUGHTS, ["lunch"]), (EVERY_GREETING, ["lunch", "offWork", "dinner"])],
)
def test_an_ordinary_work_day(schedule, between):
    spoken = Scene(schedule=schedule).run("04:00", "04:00", answered=True)

    assert list(spoken) == ["morning", *between, "bedtime"]
    assert "09:00" <= spoken["morning"] < "09:45"


def test_nothing_about_work_on_a_rest_day():
    scene = Scene(schedule=EVERY_GREETING | {"sleepEnd": "07:00"})
    scene.state.began_at = at("03:00", 5)

    assert list(scene.run("07:00", "20:00", 5, answered=True)) == ["morning", "lunch", "dinner"]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({}, None),
        ({"enabled": False}, Silence.OFF),
        ({"schedule": {"enabled": False}}, Silence.OFF),
        ({"schedule": {"maxPokesPerDay": 0}}, Silence.NO_ALLOWANCE),
        ({"schedule": {"pokeChance": 0}}, Silence.NO_CHANCE),
        ({"schedule": {"maxPokesPerDay": 1}}, Silence.SLOT_KEPT),
        ({"care": {"silence": "11:00-14:00"}}, Silence.NIGHT),
        ({"care": {"occasions": {"lunch": False}}, "schedule": NO_THOUGHTS}, Silence.SWITCHED_OFF),
    ],
)
def test_each_setting_gives_its_reason(settings, reason):
    assert lunch_at_noon(**settings).decision("12:00", mood=100).silence is reason


def test_the_spending_cap_and_quiet_mode_silence_her():
    scene = lunch_at_noon()
    assert scene.decision("12:00", spending_capped=True).silence is Silence.SPENDING_CAP

    scene.state.quiet_until = at("12:10")
    assert scene.decision("12:09").silence is Silence.QUIET
    assert scene.decision("12:10").silence is None


def test_she_leaves_time_after_a_chat_and_after_speaking_first():
    scene = lunch_at_noon()
    scene.says("在吗", "11:45")
    assert scene.decision("12:04").silence is Silence.JUST_CHATTED
    assert scene.decision("12:05").silence is None

    scene.she_cared("11:40")
    assert scene.decision("12:24").silence is Silence.TOO_SOON
    assert scene.decision("12:25").silence is None


def test_she_gets_up_only_for_a_time_the_owner_set_or_said():
    quiet = NO_THOUGHTS | {"wakeGreeting": False}
    said = Scene(schedule=quiet)
    said.says("起床了", "07:40", -3)

    assert Scene(schedule=quiet).run("07:00", "09:00") == {}
    assert "07:40" <= said.run("07:00", "08:30")["morning"] < "08:25"
    assert Scene(care={"routine": {"wake": "08:00"}}).run("07:00", "08:30") == {"morning": "08:00"}


def test_an_occasion_that_her_sleep_rules_out_is_flagged():
    scene = Scene(schedule={"wakeGreeting": False})
    morning = next(occasions.of_routine(MONDAY, scene.state, scene.settings))

    assert occasions.impossible(morning, scene.settings) is Silence.ASLEEP


def test_only_the_bedtime_nudge_crosses_night_silence():
    scene = Scene(care={"routine": {"dinner": "23:35", "bed": "00:40", "wake": "06:00"}})
    scene.says("在吗", "23:10")

    assert scene.run("23:30", "07:30") == {"bedtime": "00:40"}


def test_she_does_not_wake_a_late_riser_to_say_that_she_is_up():
    scene = Scene(schedule={"pokeChance": 1}, care={"routine": {"wake": "10:50"}})
    scene.state.muted = {OccasionKind.BEFORE_WORK}

    assert scene.run("07:00", "11:00") == {"morning": "10:50"}


def test_after_an_outage_nothing_stale_is_said():
    assert Scene(schedule=NO_THOUGHTS).run("15:00", "17:00") == {}
    assert lunch_at_noon().run("12:44", "12:45") == {"lunch": "12:44"}
    assert "lunch" not in lunch_at_noon().run("12:45", "13:00")


@pytest.mark.parametrize(
    ("text", "clock", "skipped"),
    [
        ("吃过了", "11:30", "lunch"),
        ("晚安", "22:30", "bedtime"),
    ],
)
def test_what_the_owner_has_said_is_not_asked(text, clock, skipped):
    scene = Scene(schedule=NO_THOUGHTS, care={"learnSchedule": False})
    scene.says(text, clock)
    start = {"lunch": "12:00", "offWork": "18:00", "dinner": "19:00", "bedtime": "23:10"}[skipped]

    assert skipped not in scene.run(start, start[:3] + "59")


@pytest.mark.parametrize(
    "text",
    [
        "还没吃午饭",
        "你吃过了吗",
        "昨天开会到一点",
        "老板开会到一点",
        "今天不开会",
        "吃了感冒药",
        "考试考了两个小时",
    ],
)
def test_words_that_only_sound_like_it_skip_nothing(text):
    scene = lunch_at_noon()
    scene.says(text, "11:30")

    assert scene.decision("12:00").silence is None


def test_a_birthday_and_bedtime_keep_their_slots():
    scene = Scene(schedule={"maxPokesPerDay": 2, "pokeChance": 1})
    scene.state.remembered.dates = {"m1": MONDAY}

    assert list(scene.run("00:30", "00:30", answered=True)) == ["dates", "bedtime"]


def test_a_bad_night_is_asked_about_in_the_morning():
    scene = Scene(schedule=NO_THOUGHTS)
    scene.says("好难过", "23:00")
    scene.state.hurt_at = at("23:00")

    assert list(scene.run("00:30", "10:00", 1)) == ["comfort"]


@pytest.mark.parametrize(
    ("hours", "day", "left"),
    [
        ("周末", 5, []),
        ("周末", 4, ["morning", "lunch", "offWork", "dinner", "bedtime"]),
        ("十点以后", 0, ["morning", "lunch", "offWork", "dinner"]),
        ("２２：００～０７：００", 0, ["morning", "lunch", "offWork", "dinner"]),
        ("工作日 9点到6点", 0, ["offWork", "dinner", "bedtime"]),
        ("周一至周三 10:00以前", 0, ["lunch", "offWork", "dinner", "bedtime"]),
    ],
)
def test_she_keeps_off_the_hours_that_she_was_asked_to(hours, day, left):
    scene = Scene(schedule=EVERY_GREETING)
    scene.says("在吗", "03:30", day)
    scene.wishes("hours", hours)

    assert list(scene.run("04:00", "23:59", day, answered=True)) == left


def test_an_early_riser_is_greeted_as_soon_as_night_silence_ends():
    scene = Scene(schedule=NO_THOUGHTS, care={"routine": {"wake": "06:30"}})

    assert scene.run("06:00", "08:00") == {"morning": "07:30"}


@pytest.mark.parametrize("said", [f"{hour:02}:40" for hour in range(24)])
def test_the_check_in_comes_within_twelve_hours_whatever_the_hour(said):
    scene = Scene(schedule=NO_THOUGHTS)
    scene.says("……", said, 1)
    scene.state.concerns = {"line": at(said, 1)}
    scene.state.stopped = True

    scene.run(said, f"{(int(said[:2]) + 12) % 24:02}:40", 1)

    (opener,) = scene.state.openers
    assert opener.kind is OccasionKind.CHECK_IN
    assert not 0 <= opener.at.astimezone(ZONE).hour < 8


@pytest.mark.parametrize(("said", "is_asked"), [("02:45", False), ("12:00", True)])
def test_a_crisis_is_not_asked_about_like_an_exam(said, is_asked):
    scene, day = Scene(schedule=NO_THOUGHTS), at("12:00", 1).date()
    scene.says("……", "12:00", 1)
    scene.state.concerns = {"line": at("02:40", 1)}
    scene.state.remembered.events = {"m": LifeEvent(first=day, last=day, said_at=at(said, 1))}

    assert ("afterEvent" in scene.run("10:00", "21:00", 2, answered=True)) == is_asked


def test_while_she_is_worried_she_has_one_light_word_a_day():
    scene = Scene(schedule=EVERY_GREETING)
    scene.says("……", "03:30", 3)
    scene.state.concerns = {"line": at("02:40")}

    assert list(scene.run("04:00", "23:59", 3, answered=True)) == ["morning"]


def test_she_does_not_pile_up_unanswered_messages():
    assert list(Scene(schedule=NO_THOUGHTS).run("09:00", "23:00")) == ["morning", "lunch"]


def test_after_a_week_she_waits_and_any_message_brings_her_back():
    scene = lunch_at_noon()
    assert scene.decision("15:00", 8).silence is Silence.WAITING

    scene.says("嗯", "11:00", 9)
    assert scene.decision("12:00", 9).silence is None


@pytest.mark.parametrize(("frequency", "most"), [("quiet", 1), ("normal", 2), ("chatty", 4)])
def test_passing_thoughts_are_capped_and_keep_clear_of_occasions(frequency, most, monkeypatch):
    monkeypatch.setattr("fatfish.care.occasions.MINUTES_PER_THOUGHT", 0.01)
    scene = Scene(schedule={"proactiveFrequency": frequency, "maxPokesPerDay": 10})

    spoken = scene.run("09:00", "23:00", answered=True)

    assert [opener.kind for opener in scene.state.openers].count(OccasionKind.THOUGHT) == most
    assert "lunch" in spoken
