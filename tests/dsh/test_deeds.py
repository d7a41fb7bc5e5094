import pytest
from hypothesis import given
from hypothesis import strategies as st

from fatfish.channels.dsh.outward_tools import describe
from fatfish.core.settings.dsh import Outbound


@pytest.mark.parametrize(
    ("tool", "arguments", "sentence"),
    [
        ("bili_reply", {"to": "阿青"}, "在 B 站回复了阿青"),
        ("bilibili_post_dynamic", {}, "在 B 站发了一条动态"),
        ("douyin_comment", {"aweme_id": 123}, "在抖音评论了 123"),
        ("douyin_send_dm", {"nickname": "阿青"}, "在抖音私信了阿青"),
        ("qzone_publish", {}, "在 QQ 空间发了一条说说"),
        ("mcp__slack__chat_postMessage", {"channel": "dev"}, "通过 MCP: slack 给 dev 发出了内容"),
        ("mcp__search__send_mail", {"to": ["a", "b"]}, "通过 MCP: search 给 a、b 发出了内容"),
        ("mastodon-toot", None, "通过 mastodon 发出了内容"),
    ],
)
def test_a_tool_that_sends_gets_a_sentence(tool, arguments, sentence):
    assert describe(tool, arguments, Outbound()).sentence == sentence


@pytest.mark.parametrize(
    "tool",
    [
        *("bash", "postgres_query", "admin_panel", "send_message", "fish_say", "bili_status"),
        *("bili_comment_list", "qq_send_gate", "mcp__mail__getMessage", "mcp__post__lookup"),
    ],
)
def test_a_tool_that_only_reads_or_stays_inside_is_not_logged(tool):
    assert describe(tool, {"text": "你好"}, Outbound()) is None


def test_the_owner_can_add_tools_verbs_and_channels():
    typed = {
        "tools": "mail_get_out",
        "verbs": "Shout，发送",
        "channels": "weibo＝微博\nfei_shu：飞书",
    }
    settings = Outbound.model_validate(typed)

    tools = ("mail_get_out", "weibo_shout", "fei_shu_发送消息")
    assert [describe(tool, {}, settings).channel for tool in tools] == ["mail", "微博", "飞书"]


def test_the_text_is_found_inside_nested_arguments():
    assert describe("x_tweet", {"payload": {"Text": "你好"}}, Outbound()).text == "你好"


plain = st.sampled_from([None, 1, 1.5, "", "你好", [], [None, "a"], {}, {"to": {"text": [{}]}}])
values = plain | st.dictionaries(st.sampled_from(["text", "to", "", "x"]), plain)


@given(st.text("mcp_-发A1", max_size=8), values)
def test_any_name_and_arguments_are_described_or_passed_over(prefix, arguments):
    deed = describe(f"{prefix}_send", arguments, Outbound())

    assert deed is None or (deed.channel and deed.sentence)
