from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from fatfish.core.settings.care import Mood as MoodSettings
from fatfish.mood.feelings import Mood, Shown, Unshown, Verdict, at_rest, moved, why_unshown

NOW = datetime(2026, 3, 2, 12, tzinfo=UTC)
TODAY = NOW.date()
DEFAULTS = MoodSettings()


def verdict(change, **feelings):
    return Verdict(change=change, feelings=feelings, reason="", confidence=0.9)


def after(*verdicts, by_owner=True):
    mood = Mood()
    for each in verdicts:
        mood = moved(mood, each, NOW, DEFAULTS, by_owner=by_owner)
    return mood


def test_a_third_of_the_change_is_applied():
    levels = after(verdict(12, worry=9, 开心=-6)).levels(NOW, DEFAULTS)

    assert (levels["value"], levels["worry"], levels["joy"]) == (74, 13, 48)


def test_one_verdict_cannot_swing_her_far():
    assert after(verdict(-100)).levels(NOW, DEFAULTS)["value"] == 60


def test_other_people_move_her_far_less_even_as_a_crowd():
    assert after(verdict(-15), by_owner=False).levels(NOW, DEFAULTS)["value"] == 69
    assert after(*[verdict(-30)] * 50, by_owner=False).levels(NOW, DEFAULTS)["value"] == 60


def test_she_is_halfway_back_after_the_half_life():
    mood = after(verdict(-30, jealousy=30))

    later = mood.levels(NOW + timedelta(hours=12), DEFAULTS)

    assert (later["value"], later["jealousy"]) == (65, 5)


def test_a_new_baseline_takes_effect_at_once():
    assert after(verdict(6)).levels(NOW, MoodSettings(baseline=40))["value"] == 42


@pytest.mark.parametrize(
    "bad",
    [
        {"change": float("nan")},
        {"change": "很多"},
        {"change": True},
        {"change": 9999},
        {"confidence": 7},
        {"feelings": [1]},
        {"feelings": {"joy": None}},
        {"reason": None},
    ],
)
def test_a_bad_verdict_is_refused(bad):
    with pytest.raises(ValidationError):
        Verdict.model_validate(verdict(1).model_dump() | bad)


@pytest.mark.parametrize(
    ("change", "confidence", "times", "reason"),
    [
        ({"value": 73}, 0.55, 5, None),
        ({"worry": 15}, 0.9, 0, None),
        ({"value": 72.5, "worry": 14}, 0.9, 0, Unshown.SMALL_CHANGE),
        ({"value": 80}, 0.5, 0, Unshown.UNSURE),
        ({"value": 80}, 0.9, 6, Unshown.OFTEN_ENOUGH),
    ],
)
def test_mood_shows_only_on_a_clear_change(change, confidence, times, reason):
    levels, shown = at_rest(DEFAULTS) | change, Shown(day=TODAY, times=times)

    assert why_unshown(levels, confidence, shown, TODAY, DEFAULTS) is reason


def test_the_same_mood_does_not_show_twice_and_the_count_restarts_each_day():
    levels, tomorrow = at_rest(DEFAULTS) | {"value": 80}, TODAY + timedelta(days=1)
    shown = Shown(day=TODAY, times=5).after(levels, TODAY)

    assert why_unshown(levels, 1, shown, tomorrow, DEFAULTS) is Unshown.SMALL_CHANGE
    assert why_unshown(levels | {"value": 60}, 1, shown, tomorrow, DEFAULTS) is None


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.floats(-100, 100), max_size=30), st.booleans())
def test_levels_stay_in_range(changes, by_owner):
    mood = after(*(verdict(change, jealousy=change) for change in changes), by_owner=by_owner)

    assert all(0 <= level <= 100 for level in mood.levels(NOW, DEFAULTS).values())
