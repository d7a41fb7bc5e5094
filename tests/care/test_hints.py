import pytest

from fatfish.care import hints
from fatfish.care.hints import Hint, NoHint
from tests.care.scene import Scene, at


def hinted(scene, text, clock, day=0):
    heard = scene.says(text, clock, day)
    hint = hints.choose(heard.speech, at(clock, day), scene.state, scene.settings)
    scene.state.turns_today += 1
    if not isinstance(hint, Hint):
        return hint
    hints.note_given(hint.signal, at(clock, day), scene.state)
    return hint.signal


@pytest.mark.parametrize(
    ("text", "clock", "signal"),
    [
        ("今天累死了", "15:00", "tired"),
        ("头好疼", "15:00", "unwell"),
        ("我奶奶去世了", "15:00", "sad"),
        ("在干嘛", "23:40", "late"),
        ("在干嘛", "02:00", "late"),
        ("在干嘛", "12:10", "meal"),
        ("下周就考试了", "15:00", "focus"),
        ("我拿到 offer 了！", "15:00", "goodNews"),
        ("在干嘛", "15:00", NoHint.NO_SIGNAL),
        ("吃过了", "12:10", NoHint.NO_SIGNAL),
        ("晚安", "23:40", NoHint.NO_SIGNAL),
        ("我没通过了", "15:00", NoHint.NO_SIGNAL),
    ],
)
def test_each_signal(text, clock, signal):
    assert hinted(Scene(), text, clock) == signal


def test_memories_give_signals_too():
    scene = Scene()
    scene.state.remembered.low_at = at("08:00")
    scene.state.remembered.pressing = "上线"

    assert [hinted(scene, "在吗", clock) for clock in ("15:00", "16:00")] == ["lately", "focus"]


def test_the_ninth_turn_of_a_day_is_a_long_chat():
    scene = Scene()
    signals = [hinted(scene, "然后呢", f"15:0{turn}") for turn in range(9)]

    assert signals == [NoHint.NO_SIGNAL] * 8 + ["longChat"]
    assert hinted(scene, "然后呢", "15:00", 1) is NoHint.NO_SIGNAL


def test_hints_are_spaced_out():
    scene = Scene()

    assert hinted(scene, "好累", "14:00") == "tired"
    assert hinted(scene, "好难过", "14:24") is NoHint.TOO_SOON
    assert hinted(scene, "好难过", "14:25") == "sad"
    assert hinted(scene, "好焦虑", "14:55") is NoHint.ENOUGH
    assert hinted(scene, "好累", "17:00") is NoHint.REPEATED
    assert hinted(scene, "好累", "20:00") == "tired"


def test_at_night_only_strong_signals_pass():
    assert hinted(Scene(), "下周就考试了", "06:00") is NoHint.NIGHT
    assert hinted(Scene(), "好焦虑", "06:00") == "anxious"


def test_what_she_was_asked_to_drop_is_not_hinted_at_either():
    scene = Scene()
    scene.says("别提醒我吃饭", "10:00")

    assert hinted(scene, "在干嘛", "12:10") is NoHint.NO_SIGNAL
    assert hinted(Scene(care={"inChat": False}), "好累", "15:00") is NoHint.OFF
