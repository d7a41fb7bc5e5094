"""What she writes when she may speak first is sent only if it is for the person."""

import pytest


def opens_with(world, text):
    world.model.answers.append(text)
    world.post("/care/say")
    world.wait(seconds=2)
    return world.bridge.texts()


@pytest.mark.parametrize("note", ["今天就算了吧", "这会儿应该还在忙吧？晚点再找"])
def test_a_note_is_dropped_on_the_models_word(world, model, note):
    model.opener_verdict = '{"for_friend": false}'

    assert opens_with(world, note) == []
    assert model.background[-1]["messages"][-1]["content"] == note


@pytest.mark.parametrize("speech", ["楼下的猫今天没来，有点想她", "那个用户后来没再投诉吧"])
def test_speech_is_sent_on_the_models_word(world, model, speech):
    model.opener_verdict = '{"for_friend": true}'

    assert opens_with(world, speech) == [speech]


@pytest.mark.parametrize(
    "note",
    [
        "今天先不找他了",
        "（主人在开会，等散会再说）",
        "*沉默*",
        "现在不适合打扰，跳过这次",
        "NO_REPLY",
        "昨晚聊到两点多，这个时候多半还在补觉，让人好好睡吧 [沉默]",
    ],
)
def test_with_no_verdict_what_plainly_faces_away_is_dropped(world, note):
    assert opens_with(world, note) == []


@pytest.mark.parametrize("verdict", ["好的", 400, 503])
@pytest.mark.parametrize(
    "speech", ["楼下好安静", "你先忙，我不打扰你啦", "（探头）吃饭了没（敲碗）"]
)
def test_with_no_verdict_she_can_still_speak_first(world, model, verdict, speech):
    model.opener_verdict = verdict

    assert opens_with(world, speech) == [speech]
