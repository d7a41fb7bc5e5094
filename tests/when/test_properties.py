from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st

from fatfish.language import when

ZONE = ZoneInfo("Asia/Shanghai")
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)

nows = st.integers(1_700_000_000, 2_100_000_000).map(lambda s: datetime.fromtimestamp(s, UTC))
zones = st.sampled_from(["Asia/Shanghai", "UTC", "America/New_York"]).map(ZoneInfo)
WORDS = (
    "每 每天 每周 每月 每年 隔 下 上 个 这 周 星期 末 月 年 底 初 号 日 天 今 明 后 前 昨 早上 晚"
    "上 凌晨 中午 点 分 "
    "秒 半 刻 差 小时 分钟 一 二 三 十 两 几 零 百 0 1 5 12 24 31 99 2030 999999 : - / . ， 到 和 "
    "或 的 农历 闰 腊 "
    "除了 除外 不用 直到 每小时 推迟 "
    "春节 清明 工作日 第 最后 提前 连续 从 开始 提醒我 叫我 北京时间 这个时候 at in pm every tomor"
    "row ² ٣"
)
jumbles = st.lists(st.sampled_from([*WORDS.split(), " "]), max_size=9).map("".join)


def chinese(n):
    digits = "零一二三四五六七八九"
    tens, ones = divmod(n, 10)
    if not tens:
        return digits[ones]
    return (digits[tens] if tens > 1 else "") + "十" + (digits[ones] if ones else "")


numerals = st.sampled_from([str, chinese])


@settings(quick, max_examples=600)
@given(jumbles | st.text(max_size=30), nows, zones)
def test_any_text_gets_a_future_time_or_a_question(text, now, zone):
    with suppress(when.Unclear):
        moment = when.parse(text, now, zone)
        assert moment.at > now
        assert all(0 <= start < end <= len(text) for start, end in moment.spans)
    with suppress(when.Unclear):
        assert when.past_day(text, now, zone) <= now.astimezone(zone).date()
    assert len(when.find_requests(text, now, zone)) <= text.count("我")
    for was in ("每天8点和20点", "每2小时", "后天"):
        old = when.parse(was, now, zone)
        when.states(text, old, now, zone)
        with suppress(when.Unclear):
            assert when.revise(text, old, now, zone).at > now
    assert bool(when.make_absolute(text, now, zone)) == bool(text)


@quick
@given(nows, st.integers(1, 360), st.integers(0, 23), st.integers(0, 59), numerals)
def test_a_written_date_and_time_reads_back(now, days, hour, minute, say):
    meant = (now.astimezone(ZONE) + timedelta(days)).replace(hour=hour, minute=minute, second=0)
    period = "凌晨" if hour < 6 else "上午" if hour < 12 else "下午" if hour < 18 else "晚上"
    clock = f"{period}{say(hour - 12 if hour > 12 else hour)}点{say(minute)}分"

    assert when.parse(f"{say(meant.month)}月{say(meant.day)}号{clock}", now, ZONE).at == meant
    assert when.parse(meant.isoformat(), now, ZONE).at == meant


@quick
@given(nows, zones, st.integers(1, 99), st.integers(1, 59), numerals)
def test_a_length_is_counted_from_the_message(now, zone, hours, minutes, say):
    moment = when.parse(f"{say(hours)}小时{say(minutes)}分钟后提醒我", now, zone)

    assert moment.at.astimezone(UTC) - now == timedelta(hours=hours, minutes=minutes)


@quick
@given(nows, st.integers(1, 12))
def test_a_bare_hour_is_the_next_one(now, hour):
    at = when.parse(f"{chinese(hour)}点", now, ZONE).at

    assert at.hour % 12 == hour % 12
    assert at - now <= timedelta(hours=12)


@quick
@given(
    st.sampled_from(["每天晚上12点", "工作日", "每两周周日", "每月31号", "每年除夕", "每45分钟"]),
    nows,
    zones,
    st.floats(0, 0.99),
)
def test_a_stored_repeat_skips_no_occurrence(text, now, zone, share):
    moment = when.parse(text, now, zone)
    repeat = when.Repeat.model_validate_json(moment.repeat.model_dump_json())
    first = moment.at.astimezone(UTC)
    second = repeat.next_after(first, zone)

    assert repeat.next_after(now, zone) == first < second
    assert repeat.next_after(first + (second - first) * share, zone) == second
