from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fatfish.channels import bubbles
from fatfish.language import markdown

CODE = "```python\n# 注释\ndef f(*a, **k):\n\n    return `a` * 2\n```"
TABLE = "| 项 | 价 |\n|---|---|\n| 鱼 | 3 |"


def cut(text):
    return [part.text for part in bubbles.paced(markdown.pieces(text), Random(1))]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (
            "## 步骤\n- **先**烧水\n* 再 *慢慢* 下面\n\n---\n> 小心烫",
            "步骤\n- 先烧水\n* 再 *慢慢* 下面\n\n> 小心烫",
        ),
        ("看[文档](https://example.com/a_b)吧", "看文档 https://example.com/a_b 吧"),
        ("运行 `ls *.py **/x`，**用 `pip`**", "运行 ls *.py **/x，用 pip"),
        ("```ls```就行\n**好**", "ls就行\n好"),
        ("[词条](https://example.com/A_(b))", "词条 https://example.com/A_(b)"),
        (TABLE.replace("价", "**价**"), TABLE),
        ("先这样\n\n---\n\n再那样", "先这样\n\n再那样"),
        ("带**身份证**、**准考证**和**2B铅笔**", "带身份证、准考证和2B铅笔"),
        ("选**B**，因为**3*4=12**", "选B，因为3*4=12"),
        ("下周**三**看**《三体》**，用Python**就够**", "下周三看《三体》，用Python就够"),
        ("张**和李**都**没来**", "张**和李**都没来"),
        ("![一只猫](/etc/passwd)", "一只猫"),
    ],
)
def test_markdown_is_flattened(written, shown):
    assert markdown.flatten(written) == shown


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 和 2**3**2",
        "长*宽*高",
        "(a+b)**2 和 (c+d)**2",
        "尾号**34和**56",
        "寄到**市**区",
        "f(**a,**b)，张**",
        "李**先生和王**女士",
        "张**的电话是138**",
        "王**说**一定要来**",
        "__init__.py",
        "(*^▽^*)",
        "好呀~~嘿嘿~~",
        "#12# 话题",
        ">_<",
        "-5 度",
        CODE,
        TABLE,
    ],
)
def test_marks_that_are_not_markup_stay(text):
    assert markdown.flatten(text) == text


def test_chat_breaks_at_lines_and_sentences_but_not_inside_a_quotation():
    assert cut("在呢\n刚睡醒") == ["在呢", "刚睡醒"]
    assert cut("好呀。走吧！") == ["好呀。走吧！"]
    assert cut("她刚才说“不去了。太远了”就走了。你要不要再问问她呀？") == [
        "她刚才说“不去了。太远了”就走了。",
        "你要不要再问问她呀？",
    ]


def test_code_tables_and_lists_stay_whole():
    steps = "1. 装好\n2. 运行\n3. 看结果"

    assert cut(f"这样写：\n{CODE}\n{TABLE}\n\n{steps}") == ["这样写：", CODE, TABLE, steps]


def test_a_long_answer_is_cut_at_the_end_of_a_line():
    parts = bubbles.whole(markdown.pieces(f"{'鱼' * 99}\n" * 100))

    assert [len(part.text) for part in parts] == [3999, 3999, 1999]


MARKS = [
    "\n",
    "\n\n",
    "```",
    "|",
    "*",
    "**",
    "![",
    "](",
    ")",
    "[",
    "`",
    "。",
    "“",
    " ",
    "鱼鱼鱼鱼鱼",
    "- ",
]


@given(st.lists(st.sampled_from(MARKS), max_size=60).map("".join))
def test_bubbles_lose_no_word_and_are_few(text):
    pieces = [piece for piece in markdown.pieces(text) if piece.kind != "image"]
    parts = bubbles.paced(pieces, Random(1))

    assert "".join("".join(p.text for p in parts).split()) == "".join(
        "".join(p.text for p in pieces).split()
    )
    assert len(parts) <= bubbles.MOST_BUBBLES
    assert all(part.text and bool(part.pause) == bool(n) for n, part in enumerate(parts))
