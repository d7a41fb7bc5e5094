import pytest
from hypothesis import given
from hypothesis import strategies as st

from fatfish.conversation import replies


@pytest.mark.parametrize(
    "written",
    [
        "<think>他想要安慰</think>抱抱你",
        "他想要安慰</think>\n\n抱抱你",
        "抱抱你<think>没写完",
        "<THINKING>嗯```\n代码\n```</THINKING>抱抱你",
        "<context>现在是三点</context>抱抱你",
        '抱抱你<｜DSML｜function_calls><｜DSML｜invoke name="x">',
        '抱抱你<||DSML||invoke name="x">',
        '<tool_call>{"name": "x"}</tool_call>抱抱你',
        "抱抱你[表情包：一只猫]",
        "[03-10 14:00] 抱抱你<|im_end|>",
        "[大肥鱼(20002)] 抱抱你",
    ],
)
def test_only_her_words_are_left(written):
    assert replies.clean(written) == "抱抱你"


@pytest.mark.parametrize(
    "text",
    [
        "用 `<think>` 标签包起来，再写 `</think>`",
        "```html\n<context>a</context>\n```",
        "1 < 2，而且 [1, 2] 是个列表",
        "哈哈哈哈哈哈哈哈哈哈哈哈",
        "好的好的",
        "![图片](https://example.com/a.png)",
    ],
)
def test_ordinary_text_and_code_are_untouched(text):
    assert replies.clean(text) == text
    assert not replies.has_tool_markup(text)


@pytest.mark.parametrize("between", ["", " ", "\n", "\n\n"])
def test_an_answer_written_twice_is_said_once(between):
    assert replies.clean(f"今天早点睡吧。{between}今天早点睡吧。") == "今天早点睡吧。"


def test_what_a_tool_has_sent_is_not_sent_again():
    assert replies.clean("记得带伞哦，晚上有雨", ["记得带伞哦，晚上有雨"]) == ""


def test_a_note_about_not_disturbing_is_silence_and_speech_is_not():
    assert replies.is_silence("他在忙，先不打扰他")
    assert not replies.is_silence("你先忙，我不打扰你啦")
    assert not replies.is_silence("别打扰她了，让她睡吧")


@given(st.text("好的，abc \n", max_size=20), st.integers(0, 60))
def test_no_draft_shows_any_of_the_reasoning(answer, arrived):
    assert "秘" not in replies.draft(f"<think>秘密</think>{answer}"[:arrived])
    assert "<" not in replies.draft(f"{answer}<think>秘密"[:arrived])
