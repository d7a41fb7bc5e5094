"""What she writes when she may speak first is sent only if it is for the person."""

import pytest


def opens_with(world, text):
    world.model.answers.append(text)
    world.post("/care/say")
    world.wait(seconds=2)
    return world.bridge.texts()


@pytest.mark.parametrize(
    "written",
    ["[发送] 吃饭啦", "【发送】：大肥鱼：吃饭啦", "他该饿了，叫一声。\n**[发送]**\n吃饭啦[/发送]"],
)
def test_words_that_she_marks_go_with_no_second_request(world, model, written):
    assert opens_with(world, written) == ["吃饭啦"]
    assert "[发送]" in model.last_prompt and model.background == []


@pytest.mark.parametrize(
    ("written", "sent"),
    [("[发送]", []), ("吃饭啦[发送]", ["吃饭啦"]), ("点[发送]就行", ["点[发送]就行"])],
)
def test_a_mark_with_nothing_after_it_or_within_a_sentence_cuts_nothing(world, written, sent):
    assert opens_with(world, written) == sent


def test_a_marked_text_that_faces_away_is_still_judged(world, model):
    model.opener_verdict = '{"for_friend": false}'

    assert opens_with(world, "[发送] 他在开会，先不打扰") == []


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
