from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from fatfish.core.settings.care import Mood as MoodSettings
from fatfish.mood.feelings import Mood, Verdict, at_rest, describe, moved

NOW = datetime(2026, 3, 2, 12, tzinfo=UTC)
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
    ("change", "words"),
    [({"value": 72}, "比平时好一点"), ({"value": 60}, "比平时差不少"), ({"worry": 13}, "有些担心")],
)
def test_a_mood_that_is_not_at_rest_is_put_into_words(change, words):
    assert words in describe(at_rest(DEFAULTS) | change, "", DEFAULTS)


def test_at_rest_there_is_nothing_to_say():
    assert describe(at_rest(DEFAULTS) | {"value": 70.6, "worry": 11}, "闲聊", DEFAULTS) == ""


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.floats(-100, 100), max_size=30), st.booleans())
def test_levels_stay_in_range(changes, by_owner):
    mood = after(*(verdict(change, jealousy=change) for change in changes), by_owner=by_owner)

    assert all(0 <= level <= 100 for level in mood.levels(NOW, DEFAULTS).values())
