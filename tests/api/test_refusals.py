"""What the console can be refused is worded in both languages."""

import re

import pytest

CHINESE = re.compile("[一-鿿]")


@pytest.mark.parametrize(
    ("method", "path", "body", "zh"),
    [
        ("get", "/memories?scope=小美", None, "聊天对象：写法不对"),
        ("get", "/memories/person:owner:gone", None, "已经不在了"),
        ("get", "/memories?limit=0", None, "不能小于 1"),
        ("post", "/memories", {"text": " "}, "内容：这一项不能空着"),
        ("post", "/memories", {"text": "猫", "kind": "?"}, "只能是这几个之一"),
        ("post", "/deletions/plans", {"day": "上个月"}, "日期"),
        ("post", "/config", {"timezone": "火星"}, "要填一个时区"),
        ("post", "/config", {"llm": {"extraBody": "x"}}, "JSON 对象，比如 {}"),
        ("post", "/config", {"identity": {"ownerQQ": "abc"}}, "abc 不是 QQ 号"),
        ("post", "/presets/import", {"hello": 1}, "不是角色卡"),
        ("post", "/tasks", {"text": "吃药", "when": "改天"}, "什么时候"),
        ("get", "/no-such-page", None, "没有这个页面"),
    ],
)
def test_a_refusal_is_worded_for_a_reader_of_either_language(world, method, path, body, zh):
    error = getattr(world.api, method)(path, json=body).json["error"]

    assert zh in error["zh"]
    assert error["message"]
    assert not CHINESE.match(error["en"])
