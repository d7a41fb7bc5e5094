from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fatfish.channels import bubbles
from fatfish.language import markdown, replies


@pytest.mark.parametrize(
    "written",
    [
        "<think>他想要安慰</think>抱抱你",
        "他想要安慰</think>\n\n抱抱你",
        "他想要安慰。</think>抱抱你",
        "<think>看到<context>里说他累了</context>\n那就安慰</think>抱抱你",
        "<context>里写着```\n<think>\n```，先安慰。</think>抱抱你",
        "<think>一</think><think>二</think>抱抱你",
        "抱抱你\n<think>他好累</think>",
        "抱抱你<tool_call>fish_remind\n<arg_key>text</arg_key></tool_call>",
        "抱抱你<tool_call>\n<function=x></function>\n</tool_call>",
        "大肥鱼：抱抱你",
        "现在是三点</context>\n抱抱你",
        "**大肥鱼**: 抱抱你",
        "[2026年3月10日 周二 14:00] 抱抱你\n[表情包]",
        "抱抱你<function=fish_remind><parameter=text>关火",
        "<THINKING>嗯```\n代码\n```</THINKING>抱抱你",
        "<context>现在是三点</context>抱抱你",
        '抱抱你<｜DSML｜function_calls><｜DSML｜invoke name="x">',
        '抱抱你<||DSML||invoke name="x">',
        '<tool_call>{"name": "x"}</tool_call>抱抱你',
        "抱抱你[表情包：一只猫]",
        "抱抱你<|im_end|>",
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
    assert replies.clean(written, ["大肥鱼"]) == "抱抱你"


@pytest.mark.parametrize(
    "text",
    [
        "用 `<think>` 标签包起来，再写 `</think>`",
        "```html\n<context>a</context>\n```",
        "1 < 2，而且 [1, 2] 是个列表",
        "哈哈哈哈哈哈哈哈哈哈哈哈",
        "好的好的",
        "生日快乐呀！生日快乐呀！",
        "报错里的 <function main at 0x7f3a> 是函数本身，你少写了括号",
        "点【图片】就能发，对方看到的是[图片]",
        "它把思考写在 <think> 和 </think> 之间，别管它",
        "看到 </think> 才是正文",
        "用<think>和</think>包起来",
        "推理模型先输出<think>再写正文，你别管它",
        "开头的标记是：\n<think>\n后面才是思考",
        "格式是<think>先想一想。</think>然后回答",
        "结尾补个</think>就好",
        "它用[THINK]开头，用<|im_end|>结尾",
        "<tool_call>是调用工具的标记，用</tool_call>收尾",
        "[订单(123456)] 已发货",
        "配置里少了<context>，补上就好",
        "（沉默）……好吧",
        "大肥鱼:) 就是我",
        "<|°_°|>",
        "写成 `[CQ:at,qq=10001]` 就行",
        "返回 List<Context>，或者 Optional<Function> 也行",
        '{"name": "阿青", "arguments": 2}',
        "![图片](https://example.com/a.png)",
    ],
)
def test_ordinary_text_and_code_are_untouched(text):
    assert replies.clean(text, ["大肥鱼"]) == text
    assert not replies.has_tool_markup(text)


def test_reasoning_that_never_ends_goes_only_where_it_is_sure_to_be_that():
    assert replies.clean("<think>他想要") == ""
    assert replies.clean("抱抱你\n<think>没写完", is_cut=True) == "抱抱你"
    assert replies.clean("先输出<think>再写", is_cut=True) == "先输出<think>再写"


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


@pytest.mark.parametrize(
    ("sent", "written", "left"),
    [
        ("记得带伞哦，晚上有雨", "记得带伞哦 晚上有雨！", ""),
        ("记得带伞", "记得带伞，还有钥匙", "还有钥匙"),
        ("记得带伞", "我刚说了记得带伞吧", "我刚说了记得带伞吧"),
        ("体温38.5", "体温385", "体温385"),
        ("好", "好，走吧", "好，走吧"),
        ("好", "！", "！"),
    ],
)
def test_only_whole_clauses_count_as_sent_already(sent, written, left):
    assert replies.joined([written], [sent]) == left


SPEECH = [
    *("> 38.5 就吃退烧药", ">_<", "+ 200", "- 35", "-5 度", "* 3", "* * * * *", "*.py", "2*3*4"),
    *("2**10", "138****1234", "f(**a,**b)", "# 1 号", "#话题#", "__init__", "a_b_c", "1 < 2", "<3"),
    *("(*ω*)", "(*^▽^*)", "(´・ω・`)", "(`へ´)", "*_*", "~~", "*抱抱*", "[捂脸]", "【图片】", "😀"),
    *("https://example.com/a_b*c*?x=1#y", "<function f at 0x7f>", "<div>", "List<Context>", "|"),
    *("- 房租", "* 表示任意字符", "张**，", "张**和李**", "北京市**区**路", "尾号12**和34**"),
    *("好的", "大肥鱼", "沉默", "不需要回复", "3.14", "50%", "。", "！", "（笑）", "“行”"),
]


@settings(max_examples=400)
@given(
    st.lists(
        st.tuples(st.sampled_from(SPEECH), st.sampled_from(["\n", "\n\n", "，", "。"])),
        min_size=1,
        max_size=12,
    ),
    st.booleans(),
)
def test_text_with_no_markup_reaches_the_chat_sign_for_sign(pieces, is_paced):
    text = "".join(piece + gap for piece, gap in pieces) + "完"
    shown = markdown.pieces(replies.joined([replies.clean(text, ["大肥鱼"])]))
    parts = bubbles.paced(shown, Random(1)) if is_paced else bubbles.whole(shown)

    assert "".join("".join(part.text for part in parts).split()) == "".join(text.split())
    assert not (replies.is_silence(text) or replies.has_tool_markup(text))


WORDS = st.text("张李和的是说了我你abcAB019", min_size=1, max_size=4)
MENTIONED = [
    *("*", "_", "__", "~~", "#", ">", "<", "-", "+", "|", "，", "、"),
    *("<think>", "</think>", "<thinking>", "<context>", "</analysis>", "[THINK]", "◁think▷"),
    *("<|im_end|>", "<answer>", "<tool_call>标", "</tool_call>", "[图片]", "[沉默]"),
]


@settings(max_examples=400)
@given(st.lists(st.tuples(WORDS, st.sampled_from(MENTIONED)), max_size=10), WORDS)
def test_a_sign_or_tag_between_words_stays_where_it_is(pieces, last):
    text = "".join(words + sign for words, sign in pieces) + last + "完"

    assert markdown.flatten(replies.clean(text)) == text
    assert not (replies.is_silence(text) or replies.has_tool_markup(text))


PHRASES = st.text("我你说了药饭后吃不要", min_size=1, max_size=4)
STRESSED = st.one_of(
    PHRASES, st.sampled_from(["38.5℃", "《三体》", "“行”", "Python", "先停，再看"])
)


@given(st.lists(st.tuples(PHRASES, STRESSED), max_size=5), st.sampled_from(["**", "***"]))
def test_bold_text_loses_its_stars_wherever_it_stands(pieces, stars):
    text = "".join(f"{words}{stars}{bold}{stars}" for words, bold in pieces)

    assert markdown.flatten(text) == text.replace("*", "")


@given(st.lists(st.tuples(st.sampled_from("张李王陈"), PHRASES), max_size=5))
def test_names_that_stars_hide_keep_them(pieces):
    text = "".join(f"{surname}**{words}" for surname, words in pieces)

    assert markdown.flatten(text) == text


@settings(max_examples=400)
@given(st.text("ab1鱼 \n。*_~`#>-+<[]()|:/"))
def test_whatever_the_marks_no_letter_or_figure_is_lost(text):
    parts = bubbles.paced(markdown.pieces(replies.clean(f"{text}完")), Random(1))

    def letters(text):
        return list(filter(str.isalnum, text))

    assert letters("".join(part.text for part in parts)) == letters(f"{text}完")


@given(st.text("好的，abc \n", max_size=20), st.integers(0, 60))
def test_no_draft_shows_any_of_the_reasoning(answer, arrived):
    assert "秘" not in replies.draft(f"<think>秘密</think>{answer}"[:arrived])
    assert "<" not in replies.draft(f"{answer}<think>秘密"[:arrived])
