from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from fatfish.language import when

SETS = Path(__file__).parents[2] / "bench" / "asking"
ZONE = ZoneInfo("Asia/Shanghai")


def requests(text):
    return when.find_requests(text, datetime(2026, 4, 8, 14, 20, tzinfo=ZONE), ZONE, ["小鱼"])


def read(text):
    return [(request.what, f"{request.when.at:%d %H:%M}") for request in requests(text)]


@pytest.mark.parametrize(
    ("text", "what", "due"),
    [
        ("半小时后提醒我关火", "关火", "08 14:50"),
        ("小鱼十分钟后叫我关火哦~", "关火", "08 14:30"),
        ("提醒我明天8点开会", "开会", "09 08:00"),
        ("计时5分钟", "", "08 14:25"),
        ("每天9点提醒我吃药，直到月底", "吃药", "09 09:00"),
        ("早上8点叫我", "", "09 08:00"),
        ("到晚上九点提醒我吃钙片", "吃钙片", "08 21:00"),
        ("每天九点提醒我吃药，从周六开始", "吃药", "11 09:00"),
        ("能不能明天8点提醒我交房租？", "交房租", "09 08:00"),
        ("别忘了晚上9点提醒我吃药，谢谢", "吃药", "08 21:00"),
        ("晚上10点提醒我别熬夜", "别熬夜", "08 22:00"),
        ("下午3点提醒我取消订单", "取消订单", "08 15:00"),
        ("5点下班，记得提醒我", "下班", "08 17:00"),
        ("设个提醒，明天9点交表", "交表", "09 09:00"),
        ("十分钟后提醒我看看水开了没", "看看水开了没", "08 14:30"),
        ("明天8点叫我，一定要叫我", "", "09 08:00"),
        ("8点提醒我了解行情", "了解行情", "08 20:00"),
        ("下午三点提醒开会", "开会", "08 15:00"),
        ("我要睡了，明天7点叫我", "起床", "09 07:00"),
        ("10点提醒我刷题吧", "刷题吧", "08 22:00"),
        ("10点提醒我去那家酒吧", "去那家酒吧", "08 22:00"),
        ("明早七点叫我，提醒我带准考证", "带准考证", "09 07:00"),
        ("明早七点叫我起床，提醒我带伞", "起床，带伞", "09 07:00"),
        ("20号出成绩，到时候上午十点提醒我查", "出成绩，查", "20 10:00"),
        ("记得晚上八点叫我背单词", "背单词", "08 20:00"),
        ("10点提醒我去酒吧", "去酒吧", "08 22:00"),
        ("3点提醒我把会改到5点", "把会改到5点", "08 15:00"),
        ("3点提醒我把会推迟半小时", "把会推迟半小时", "08 15:00"),
        ("三点的会推迟半小时，到时候提醒我", "会", "08 15:30"),
        ("6点提醒我：\n1. 取件\n2. 买盐", "1. 取件\n2. 买盐", "08 18:00"),
        ("每天8点提醒我吃药，周末不用叫我", "吃药", "09 08:00"),
        ("定个闹钟，明早七点叫我", "", "09 07:00"),
        ("我睡一会 半小时后叫我", "起床", "08 14:50"),
        ("Remind me in 10 minutes to stretch", "stretch", "08 14:30"),
    ],
)
def test_a_plain_request_is_one_reminder(text, what, due):
    assert read(text) == [(what, due)]


def test_two_requests_in_one_message_share_their_day():
    assert read("明天8点提醒我吃药，9点提醒我开会") == [("吃药", "09 08:00"), ("开会", "09 09:00")]


@pytest.mark.parametrize("text", ["提醒我买菜", "待会提醒我买菜", "今天早上8点提醒我买菜"])
def test_a_request_without_a_usable_time_carries_its_question(text):
    [request] = requests(text)

    assert request.what == "买菜"
    assert isinstance(request.when, when.Unclear)


@pytest.mark.parametrize(
    "text",
    [
        "明天8点不用叫我",
        "半小时后提醒我关火。对了今天吃什么？",
        "八点叫我，八点不用了",
        "手机每天八点都会提醒我吃药",
        "每天催我交稿真烦",
        "今天下午叫我去办公室谈话了",
        "八点提醒我？算了不用了",
        "She will remind me tomorrow",
        "you remind me of my friend from last monday",
        "距离高考倒计时100天",
        "明天别8点叫我",
        "别提醒我吃饭",
        "你怎么没提醒我8点开会",
        "你明天会提醒我吗",
        "你是8点提醒我吗",
        "你几点提醒我",
        "你能提醒我吗",
        "我不是让你8点提醒我吗",
        "他说“明天8点提醒我开会”",
        "他说，明天8点提醒我",
        "明天8点提醒我是什么意思",
        "我妈明天8点叫我",
        "小王8点叫我去打球",
        "老板叫我明天8点开会",
        "取消明天8点提醒我开会的那个",
        "把8点提醒我吃药的提醒删了",
        "8点提醒我，算了不用了",
        "改成9点提醒我",
        "谢谢你提醒我明天开会",
        "昨天你8点叫我",
        "告诉我明天天气",
        "叫我小明",
        "明天你就叫我小王吧",
        "帮我写个程序，每天8点提醒我喝水",
        "如果明天下雨提醒我带伞",
        "我定了明早7点的闹钟",
        "晚上八点叫我弟写作业",
        "三点喊我们集合",
        "每天五点叫我起床🙄",
        "每小时提醒我喝水会不会太烦",
        "三点提醒我开会的消息我没看到",
    ],
)
def test_what_is_not_wholly_a_request_is_left_to_the_model(text):
    assert requests(text) == []


def test_nothing_that_only_resembles_a_request_is_read():
    texts = (SETS / "lookalikes.txt").read_text("utf-8").splitlines()

    assert [text for text in texts if requests(text)] == []


@pytest.mark.parametrize(
    "text",
    ["每周五下午三点催我交周报", "明天两点叫我去面试", "五分钟后告诉我没货", "天天提醒我还房贷"],
)
def test_what_may_be_news_or_a_complaint_is_left_to_the_model(text):
    assert requests(text) == []


@pytest.mark.parametrize(
    ("text", "hour", "is_read"),
    [
        ("早上五点叫我起床", 14, False),
        ("每天凌晨四点半喊我起床", 14, False),
        ("今天早上六点叫我起床", 14, False),
        ("早上五点叫我起床", 23, True),
        ("明早五点叫我起床", 14, True),
        ("记得早上五点叫我起床", 14, True),
    ],
)
def test_a_call_before_dawn_must_name_its_day_or_be_put_to_her_or_come_at_night(
    text, hour, is_read
):
    assert bool(when.find_requests(text, datetime(2026, 4, 8, hour, tzinfo=ZONE), ZONE)) == is_read


@pytest.mark.parametrize("days", ["明天到周六，", "明天到周六", "4月9日至11日 "])
def test_a_run_of_days_with_an_hour_rings_on_each(days):
    [request] = requests(f"{days}晚上九点提醒我吃药")

    assert (request.what, f"{request.when.at:%d %H}") == ("吃药", "09 21")
    assert (request.when.repeat.unit, request.when.repeat.last_day.day) == ("day", 11)


def test_95_in_100_plain_requests_are_read_and_none_wrongly():
    unread = []
    now = datetime(2026, 3, 10, 14, tzinfo=ZONE)
    for row in (SETS / "plain.tsv").read_text("utf-8").splitlines():
        text, due, *deed = row.split("\t")
        if not (found := when.find_requests(text, now, ZONE, ["大肥鱼", "肥鱼", "小鱼"])):
            unread.append(text)
            continue
        [request] = found

        assert (f"{request.when.at:%m-%d %H:%M}", "".join(deed) in request.what) == (due, True), (
            text
        )
    assert len(unread) <= 5


@pytest.mark.parametrize("run", [" ", "晚安", "八点", "!", "八点叫我，"])
def test_a_long_run_that_comes_to_nothing_is_given_up(run):
    assert requests(f"{run * 100}乱，八点提醒我，{run * 10}乱") == []
