import os
import re
from collections import Counter
from itertools import pairwise

import pytest

from fatfish.core import clock
from fatfish.core.scope import OWNER, Chat
from fatfish.diary import digests
from tests.support.model import calls


def flat(request):
    return str(request["tools"]) + "".join(one["content"] for one in request["messages"])


def tool_result(world, name, **arguments):
    world.model.answers.append(calls(name, **arguments))
    world.chat("帮我翻翻")
    return world.model.chats[-1]["messages"][-1]["content"]


def test_a_long_chat_stays_in_budget_says_nothing_twice_and_loses_no_turn(world, scribe):
    world.configure(llm={"contextChars": 4000}, memory={"enabled": False})
    scribe.digest = lambda material: {"digest": "".join(re.findall(r"<\w+>", material))}
    for turn in range(60):
        world.model.answers.append(f"<a{turn}>" + "嗯" * 60)
        world.chat(f"<q{turn}>" + "今天又去河边跑步了" * 6)
        world.wait(seconds=20)

    prompts = [flat(request) for request in world.model.chats]
    for turn, prompt in enumerate(prompts):
        told = Counter(re.findall(r"<[qa]\d+>", prompt))
        assert set(told.values()) == {1}
        assert len(told) == 2 * turn + 1
        assert len(prompt) - len(prompts[0]) <= 4000
    assert len({request["messages"][0]["content"] for request in world.model.chats}) >= 4
    repeated = sum(len(os.path.commonprefix(pair)) for pair in pairwise(prompts))  # noqa: RUF071
    assert repeated / sum(map(len, prompts[1:])) >= 0.9


def test_the_morning_has_the_table_and_the_last_days_each_line_told_once(world, scribe):
    world.configure(llm={"contextChars": 2000})
    scribe.digest = lambda material: {"digest": "".join(re.findall(r"<\w+>", material))}
    for day in (7, 9, 10):
        scribe.beat(f"2026-03-{day:02} 22:00")
        for turn in range(6):
            world.model.answers.append("好" * 20)
            world.chat(f"<d{day}t{turn}>")
    scribe.beat("2026-03-11 08:00")
    world.chat("早")

    prompt = world.model.last_prompt
    assert "\n03-10 周二 22:00–22:00 面试/火锅\n" in prompt
    assert "\n03-09 周一 22:00 <d9t0><d9t1><d9t2>\n" in prompt
    assert re.findall(r"<d\w+>", prompt) == [f"<d{d}t{t}>" for d in (9, 10) for t in range(6)]


def test_a_digest_in_her_own_voice_says_who_its_i_is(world, scribe):
    at = clock.now()
    old = {"id": "old", "chat": "dsh", "start": at, "end": at, "made": at, "text": "我陪着改了简历"}
    with world.app.change() as change:
        digests.put(change, OWNER, digests.Digest.model_validate(old))
    world.chat("早")

    marked = "（你当时写的，叙述里的“我”是你）我陪着改了简历"
    assert marked in world.model.last_prompt
    assert marked in world.post("/tools/diary", query="简历")["text"]
    assert marked in world.post("/tools/diary", date="今天")["text"]


def test_the_table_covers_only_its_days(world, scribe):
    world.configure(diary={"tableDays": 2})
    for day in (7, 8, 9):
        scribe.said("嗯", at=f"2026-03-0{day} 10:00")
    scribe.beat()
    world.chat("早")

    assert re.findall(r"(?m)^03-(\d\d) 周", world.model.last_prompt) == ["08", "09"]


def test_a_dsh_session_reaches_her_as_digests_and_tail(world, scribe):
    scribe.said(*["已经写进摘要"] * 5, chat=Chat("dsh:s1"))
    scribe.beat()
    world.wait(minutes=1)
    scribe.said("部署脚本还差一步", chat=Chat("dsh:s1"))
    world.qq("我刚才在忙啥")

    assert "第1条摘要" in world.model.last_prompt
    assert "14:01 对方：部署脚本还差一步" in world.model.last_prompt
    assert "已经写进摘要" not in world.model.last_prompt

    world.configure(diary={"injectToday": False, "injectTail": False})
    world.qq("再想想")
    assert not re.search("第1条摘要|还差一步", world.model.last_prompt)


def test_an_old_line_comes_to_mind_only_when_the_message_is_about_it(world, scribe):
    scribe.said("我在景德镇烧了一只青花瓷杯子", "楼下新开了面包店", at="2025-05-10 10:00")
    scribe.said("你肯定很喜欢青花瓷花瓶吧", at="2025-05-10 10:01", role="assistant")
    scribe.said(*["嗯"] * 200, at="2025-06-01 10:00")
    scribe.beat()

    world.chat("哈哈哈")
    assert "日记里翻到" not in world.model.last_prompt

    world.chat("还记得我在景德镇烧的青花瓷吗")
    assert "2025-05-10 周六 10:00 对方：我在景德镇烧了一只青花瓷杯子" in world.model.last_prompt
    assert not re.search("面包店|花瓶", world.model.last_prompt)


def test_old_diary_text_does_not_revive_a_corrected_fact(world, scribe):
    scribe.retell()
    world.model.answers.extend(["好"] * 9)
    world.chat("记住我住在苏州")
    for words in "一二三四五六":
        world.chat(words)
    [memory] = world.get("/memories")["items"]
    world.api.patch(f"/memories/{memory['id']}", json={"text": "住在成都"})
    scribe.beat("2026-03-12 10:00")
    world.chat("我住在哪个城市来着")

    assert "苏州" not in world.model.last_prompt


def test_the_diary_tool_finds_a_line_from_ten_months_ago_recent_ones_first(world, scribe):
    scribe.said("废话" * 900 + "车库密码是7731" + "废话" * 900, at="2025-05-10 10:00")
    scribe.said("车库的灯坏了", at="2026-01-05 10:00")

    newer, older = tool_result(world, "diary", query="车库").splitlines()
    assert newer == "2026-01-05 周一 10:00 对方：车库的灯坏了"
    assert older.startswith("2025-05-10")
    assert "车库密码是7731" in older


def test_diary_open_takes_a_phrase_and_pages_a_long_day(world, scribe):
    scribe.said("开头", "长" * 4000 + "结尾", at="2026-03-07 10:00")

    sheets = [tool_result(world, "diary_open", date="上周六", page=n) for n in (1, 2, 3, 4)]
    assert sheets[0] == "2026-03-07 周六（第 1/3 页，下一页加 page=2）\n10:00 对方：开头"
    assert "".join(sheets).count("长") == 4000
    assert "只有 3 页" in sheets[3]
    assert "没有聊天记录" in tool_result(world, "diary_open", date="昨天")
    assert "过去的某一天" in tool_result(world, "diary_open", date="下个月")


def test_no_scope_sees_anothers_diary(world, scribe):
    scribe.retell()
    scribe.notes = lambda material: {"feelings": "为活检担心", "keywords": ["活检"]}
    world.chat("下周要去做活检")
    scribe.beat("2026-03-11 09:00")
    world.model.requests.clear()

    for where in ({"user": 30003}, {"user": 30003, "group": 7}, {"group": 7}):
        world.model.answers += [calls("diary", query="下周要去做", message=1), "没有"]
        world.qq("下周要去做什么", **where)
        world.model.answers += [calls("diary_open", date="昨天", message=1), "没有"]
        world.qq("昨天聊了啥", **where)
    scribe.beat("2026-03-12 09:00")

    assert len(world.model.chats) == 12
    assert not world.model.saw("活检")
    assert world.get("/diary/search", q="活检", scope="group:7")["items"] == []
    assert world.get("/diary/search", q="活检")["items"]


def test_a_line_that_the_service_refuses_is_not_retold_on_every_turn(world, scribe):
    for words in ["敏感的话", *"一二三四五"]:
        world.chat(words)
    world.jump("2026-03-11 09:00")
    world.model.script = lambda request: 400 if "敏感" in str(request) else None
    assert world.chat("早") == "收到：早"

    world.model.requests.clear()
    world.chat("吃啥好")
    assert len(world.model.chats) == 1


@pytest.mark.parametrize("lines_before", [0, 4])
def test_a_corrected_fact_stays_out_of_her_replies_and_lines_that_it_never_cited(
    world, scribe, lines_before
):
    scribe.retell()
    world.configure(notebook={"turnLimit": 1})
    scribe.said(*["嗯"] * lines_before)  # after four, her reply starts the next digest
    world.chat("记住我住在苏州")
    scribe.said("嗯", "好", "行", "哦", "跟你说过我住在苏州，这边老下雨")
    scribe.said(*["嗯"] * 200, at="2026-03-11 10:00")
    scribe.beat("2026-03-14 10:00")
    (memory,) = world.get("/memories")["items"]
    world.api.patch(f"/memories/{memory['id']}", json={"text": "我住在成都"})

    world.chat("我住在哪里")

    assert "成都" in world.model.last_prompt
    assert "住在苏州" not in world.model.last_prompt
    found = world.post("/tools/diary", query="苏州")["text"]
    assert "（其中有后来更正过的事）你：收到：记住我住在苏州" in found
