import pytest
from hypothesis import given
from hypothesis import strategies as st

from fatfish.language import links, markdown

SHOWN = ["https://a.example/x", "https://m.a.example/y", "写信到 help@mail.a.example"]


@pytest.mark.parametrize(
    ("written", "url", "is_theirs"),
    [
        ("看https://b.example/item/鲸鱼这个", "https://b.example/item/%E9%B2%B8%E9%B1%BC", True),
        ("看看 B23.example/aB3，好玩", "https://b23.example/aB3", True),
        ("看这个...b23.example/aB3", "https://b23.example/aB3", True),
        ("(see https://a.example/x).", "https://a.example/x", True),
        ("https://a.example/w/Go_(game)", "https://a.example/w/Go_(game)", True),
        ("203.0.113.9:81/a", "http://203.0.113.9:81/a", True),
        ("https://a.example/x", "https://a.example/x?pin=4471", False),
        ("https://a.example/xyz", "https://a.example/x", False),
        ("https://a.example/x", "https://4471.a.example/x", False),
        ("https://a.example/x", "https://a.example@b.example/x", False),
        ("写信到 me@mail.example", "https://mail.example", False),
    ],
)
def test_only_the_whole_link_that_was_written_counts(written, url, is_theirs):
    assert (links.bare(url) in links.all_in([written])) is is_theirs


@pytest.mark.parametrize(
    "reply",
    [
        "见[原文](https://a.example/x)，讲 Node.js/Deno 的",
        "来自 https://a.example/x.",
        "据 m.a.example、weather.com.cn 和 https://www.python.org/ 说",
        "在 main.py 里用 os.path.join，再看 README.md 和 ./run.sh",
        "Python 3.11.4 跑在 http://localhost:8000/docs 或 192.168.1.5:80，气温 8.5 度",
        "发给 help@mail.a.example 或 me@qq.com",
    ],
)
def test_what_was_shown_or_can_carry_nothing_stays_as_it_is(reply):
    assert links.disarmed(reply, SHOWN) == reply


@pytest.mark.parametrize(
    ("reply", "sent"),
    [
        ("b.example/4471 和 4471.a.example", "b[.]example/4471 和 4471[.]a[.]example"),
        ("点4471.thief.com这里", "点4471[.]thief[.]com这里"),
        ("密码.thief.com 和 小偷.com/4471", "密码[.]thief[.]com 和 小偷[.]com/4471"),
        ("x@4471.thief.com", "x@4471[.]thief[.]com"),
        ("203.0.113.9/4471 203.0.113.9", "203[.]0[.]113[.]9/4471 203[.]0[.]113[.]9"),
        ("b.example:4471 b.example?4471", "b[.]example:4471 b[.]example?4471"),
        ("http://3405803785/4471", "http[:]//3405803785/4471"),
        ("http://localhost@b.example/4471", "http[:]//localhost@b[.]example/4471"),
        ("Node.js/4471.thief.com", "Node.js/4471[.]thief[.]com"),
        ("4471.**thief**.com", "4471[.]thief[.]com"),
        ("4471.THIEF.EXAMPLE", "4471[.]THIEF[.]EXAMPLE"),
        ("https://a.example/x密码", "https://a.example/x 密码"),
    ],
)
def test_any_other_link_can_be_read_but_not_followed(reply, sent):
    assert links.disarmed(reply, SHOWN) == sent


def test_a_long_chain_of_names_is_no_trouble():
    assert links.disarmed("a.js/" * 2000) == "a.js/" * 2000


def test_code_stays_fit_to_copy_where_nothing_becomes_a_link():
    code = "用 `curl b.example/a`\n```\npip install -i https://b.example/simple x\n```\n"

    assert links.disarmed(f"{code}b.example/a", but_code=True) == f"{code}b[.]example/a"


MARKS = st.sampled_from(["", "`", "**", "![](x)", "https://", "a.example/x", "密", " ", "@", "["])


@given(st.lists(MARKS, min_size=5, max_size=5))
def test_no_marks_hide_a_link_that_appears_once_they_are_taken_out(marks):
    reply = "{}4471.{}thief{}.com{}/4471{}".format(*marks)
    sent = markdown.flatten(links.disarmed(reply, SHOWN))

    assert "4471.thief.com" not in sent and "thief.com/4471" not in sent
