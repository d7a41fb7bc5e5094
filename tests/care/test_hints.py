import pytest

from fatfish.care import hints
from fatfish.care.hints import Hint, NoHint
from tests.care.scene import Scene, at


def hinted(scene, text, clock, day=0):
    scene.says(text, clock, day)
    hint = hints.choose(at(clock, day), scene.state, scene.settings)
    scene.state.turns_today += 1
    if not isinstance(hint, Hint):
        return hint
    hints.note_given(hint.signal, at(clock, day), scene.state)
    return hint.signal


@pytest.mark.parametrize(
    ("text", "clock", "signal"),
    [
        ("在干嘛", "23:40", "late"),
        ("在干嘛", "02:00", "late"),
        ("在干嘛", "12:10", "meal"),
        ("在干嘛", "15:00", NoHint.NO_SIGNAL),
        ("吃过了", "12:10", NoHint.NO_SIGNAL),
        ("晚安", "23:40", NoHint.NO_SIGNAL),
    ],
)
def test_each_signal(text, clock, signal):
    assert hinted(Scene(), text, clock) == signal


def test_she_asks_later_about_a_low_moment_unless_it_has_passed():
    low, better = Scene(), Scene()
    low.state.low_at = better.state.low_at = at("08:00")
    better.state.cheered_at = at("09:00")

    assert [hinted(scene, "在吗", "15:00") for scene in (low, better)] == [
        "lately",
        NoHint.NO_SIGNAL,
    ]


def test_the_ninth_turn_of_a_day_is_a_long_chat():
    scene = Scene()
    signals = [hinted(scene, "然后呢", f"15:0{turn}") for turn in range(9)]

    assert signals == [NoHint.NO_SIGNAL] * 8 + ["longChat"]
    assert hinted(scene, "然后呢", "15:00", 1) is NoHint.NO_SIGNAL


def test_hints_are_spaced_out():
    scene = Scene(care={"inChatLongTurns": 1})
    scene.state.low_at = at("08:00")

    assert hinted(scene, "在吗", "11:35") == "lately"
    assert hinted(scene, "在吗", "11:59") is NoHint.TOO_SOON
    assert hinted(scene, "在吗", "12:00") == "meal"
    assert hinted(scene, "在吗", "12:30") is NoHint.ENOUGH
    assert hinted(scene, "在吗", "14:00") == "longChat"
    assert hinted(scene, "在吗", "15:00") is NoHint.REPEATED
    assert hinted(scene, "在吗", "18:00") == "lately"


def test_at_night_only_strong_signals_pass():
    assert hinted(Scene(care={"inChatLongTurns": 1}), "在吗", "06:00") is NoHint.NIGHT


def test_what_she_was_asked_to_drop_is_not_hinted_at_either():
    scene = Scene()
    scene.wishes("topic", "吃饭")

    assert hinted(scene, "在干嘛", "12:10") is NoHint.NO_SIGNAL
    assert hinted(Scene(care={"inChat": False}), "好累", "15:00") is NoHint.OFF
