import pytest
from hypothesis import given
from hypothesis import strategies as st

from fatfish.language import replies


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
        "[CQ:at,qq=all] 抱抱你[CQ:image,summary=[动画表情],file=file:///etc/passwd]",
        "抱抱你[cq:image,file=/etc/pas",
        "◁think▷他想要安慰◁/think▷抱抱你",
        "[THINK]他想要安慰[/THINK]抱抱你",
        "<seed:think>他想要安慰</seed:think><answer>抱抱你</answer>",
        "<|channel|>analysis<|message|>嗯<|end|><|start|>assistant<|channel|>final<|message|>抱抱你",
        '<｜DSML｜tool_calls><｜DSML｜invoke name="x"></｜DSML｜invoke></｜DSML｜tool_calls>抱抱你',
        '抱抱你<｜DSML｜invoke name="x"></｜DSML｜invoke><｜DSML｜invoke name="y">关火',
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>x<｜tool▁call▁end｜><｜tool▁calls▁end｜>抱抱你",
        '抱抱你\n```json\n{\n  "name": "fish_remind",\n  "arguments": {"text": "关火"}\n}\n```',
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
        "写成 `[CQ:at,qq=10001]` 就行",
        "返回 List<Context>，或者 Optional<Function> 也行",
        '{"name": "阿青", "arguments": 2}',
        "![图片](https://example.com/a.png)",
    ],
)
def test_ordinary_text_and_code_are_untouched(text):
    assert replies.clean(text) == text
    assert not replies.has_tool_markup(text)


@pytest.mark.parametrize("between", ["", " ", "\n", "\n\n"])
@pytest.mark.parametrize("times", [2, 3])
def test_an_answer_written_again_is_said_once(between, times):
    assert (
        replies.clean(between.join(["今天早点睡吧。\n晚安。"] * times)) == "今天早点睡吧。\n晚安。"
    )


@pytest.mark.parametrize(
    "written",
    [
        '记下啦\n{"name": "fish_remind", "arguments": {}}',
        '记下啦\n```xml\n<｜DSML｜invoke name="fish_remind">\n```',
        "记下啦<minimax:tool_call>",
    ],
)
def test_a_tool_call_in_the_text_is_noticed_in_any_dress(written):
    assert replies.has_tool_markup(written)


def test_what_cannot_be_seen_is_no_reply():
    assert (replies.clean("\u200b \ufeff"), replies.clean("好\x00\r\n的")) == ("", "好\n的")


def test_what_a_tool_has_sent_is_not_sent_again():
    assert replies.clean("记得带伞哦，晚上有雨", ["记得带伞哦，晚上有雨"]) == ""


@pytest.mark.parametrize(
    "note",
    ["他在忙，先不打扰他", "对方在开会，暂不发送消息。", "我选择不回复", "[不回复]", "嗯 [沉默]"],
)
def test_a_note_to_herself_is_silence(note):
    assert replies.is_silence(note)


@pytest.mark.parametrize(
    "speech",
    [
        "你先忙，我不打扰你啦",
        "别打扰她了，让她睡吧",
        "那你就别打扰他了",
        "这种邮件你不需要回复",
        "大多数人都会选择沉默",
        "<thinking>要不要 [沉默] 呢</thinking>我也去",
    ],
)
def test_speech_about_silence_is_not(speech):
    assert not replies.is_silence(speech)


@given(st.text("好的，abc \n", max_size=20), st.integers(0, 60))
def test_no_draft_shows_any_of_the_reasoning(answer, arrived):
    assert "秘" not in replies.draft(f"<think>秘密</think>{answer}"[:arrived])
    assert "<" not in replies.draft(f"{answer}<think>秘密"[:arrived])
