import json
from datetime import UTC, date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from fatfish.language import when
from fatfish.language.when import Reason

ZONE = ZoneInfo("Asia/Shanghai")
WEDNESDAY = "2026-04-08 14:20"


def at(text, zone=ZONE):
    return datetime.fromisoformat(text).replace(tzinfo=zone)


def parse(text, now=WEDNESDAY):
    return when.parse(text, at(now).astimezone(UTC), ZONE)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("20秒后", "2026-04-08 14:20:20"),
        ("30分钟", "2026-04-08 14:50"),
        ("两个半小时后", "2026-04-08 16:50"),
        ("1h30m", "2026-04-08 15:50"),
        ("3天后的晚上", "2026-04-11 20:00"),
        ("八点", "2026-04-08 20:00"),
        ("08:30", "2026-04-09 08:30"),
        ("今晚凌晨1点", "2026-04-09 01:00"),
        ("明天晚上12点", "2026-04-10 00:00"),
        ("明天3点", "2026-04-09 15:00"),
        ("明天6点叫我起床", "2026-04-09 06:00"),
        ("明天", "2026-04-09 09:00"),
        ("明天早上", "2026-04-09 08:00"),
        ("明天上午", "2026-04-09 09:00"),
        ("明天中午", "2026-04-09 12:00"),
        ("明天下午", "2026-04-09 15:00"),
        ("明天晚上", "2026-04-09 20:00"),
        ("明天的明天", "2026-04-10 09:00"),
        ("后天的前天的明天下午", "2026-04-09 15:00"),
        ("下周的下周三", "2026-04-22 09:00"),
        ("周二十一点", "2026-04-14 11:00"),
        ("提醒我一下周五交报告", "2026-04-10 09:00"),
        ("下个月第一个工作日", "2026-05-06 09:00"),
        ("31号", "2026-05-31 09:00"),
        ("2月29日", "2028-02-29 09:00"),
        ("闰五月初五", "2028-06-27 09:00"),
        ("今年除夕", "2027-02-05 09:00"),
        ("母亲节", "2026-05-10 09:00"),
        ("２０２６／５／１　１０：００", "2026-05-01 10:00"),
        ("2026-05-01T02:00:00Z", "2026-05-01 10:00"),
        ("下週一兩點", "2026-04-13 14:00"),
        ("Tomorrow at 5:30 PM", "2026-04-09 17:30"),
    ],
)
def test_a_phrase_names_its_moment(text, expected):
    assert parse(text).at == at(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("明天下午3点开会，2点半提醒我", "2026-04-09 14:30"),
        ("明天3点开会，提前10分钟提醒我", "2026-04-09 14:50"),
        ("周五考试，提前一天晚上8点提醒我", "2026-04-09 20:00"),
        ("明天提醒我下午3点开会", "2026-04-09 15:00"),
        ("明天提醒我买3点的票", "2026-04-09 09:00"),
        ("8点提醒我吃药，明天", "2026-04-09 08:00"),
        ("8点提醒我明天开会", "2026-04-08 20:00"),
        ("今天好累，提醒我明天8点开会", "2026-04-09 08:00"),
        ("8点，不对，9点提醒我", "2026-04-08 21:00"),
        ("5点提醒我看《明天会更好》，坐3号线", "2026-04-08 17:00"),
    ],
)
def test_a_sentence_with_several_times_yields_the_one_asked_for(text, expected):
    assert parse(text).at == at(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("明天早上8点", "2026-04-08 08:00"),
        ("明晚", "2026-04-08 20:00"),
        ("今晚2点", "2026-04-08 02:00"),
        ("今晚9点", "2026-04-08 21:00"),
    ],
)
def test_in_the_small_hours_tomorrow_is_the_coming_daytime(text, expected):
    assert parse(text, "2026-04-08 00:30").at == at(expected)


def test_from_four_in_the_morning_tomorrow_is_the_next_date():
    assert parse("明天8点", "2026-04-08 04:00").at == at("2026-04-09 08:00")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", Reason.NO_TIME),
        ("多喝一点水，跑步30分钟", Reason.NO_TIME),
        ("我有两点建议", Reason.NO_TIME),
        ("待会", Reason.VAGUE),
        ("三四点", Reason.VAGUE),
        ("过几天", Reason.VAGUE),
        ("明天早一点叫我", Reason.VAGUE),
        ("饭后半小时提醒我吃药", Reason.VAGUE),
        ("下周一起吃饭", Reason.NO_DAY),
        ("明天出差，晚上提醒我收拾行李", Reason.NO_DAY),
        ("每天8点，除了下雨天", Reason.NO_DAY),
        ("工作日9点到18点每小时，午休除外", Reason.NO_DAY),
        ("白天每小时", Reason.NO_SPAN),
        ("每天每隔两小时", Reason.NO_SPAN),
        ("工作日每小时", Reason.NO_SPAN),
        ("每天8点，除了8点", Reason.IMPOSSIBLE),
        ("国庆节后", Reason.NO_DAY),
        ("生日那天早上8点", Reason.NO_DAY),
        ("今天", Reason.NO_HOUR),
        ("明天6点", Reason.HALF_OF_DAY),
        ("8点或9点", Reason.SEVERAL),
        ("今天早上8点", Reason.PAST),
        ("这周一", Reason.PAST),
        ("三天前", Reason.PAST),
        ("2月30日", Reason.IMPOSSIBLE),
        ("25点", Reason.IMPOSSIBLE),
        ("明天周五", Reason.IMPOSSIBLE),
        ("999999年后", Reason.IMPOSSIBLE),
        ("纽约时间8点", Reason.OTHER_ZONE),
        ("每10秒", Reason.TOO_OFTEN),
        ("明天" * 50_000, Reason.TOO_LONG),
    ],
    ids=lambda value: value[:20],
)
def test_an_unclear_or_past_time_gets_a_question(text, reason):
    with pytest.raises(when.Unclear) as raised:
        parse(text)

    assert raised.value.reason is reason
    assert "？" in raised.value.question


def test_the_spans_are_the_words_that_said_the_time():
    text = "明天提醒我下午３点开会"

    assert [text[a:b] for a, b in parse(text).spans] == ["明天", "下午３点"]


@pytest.mark.parametrize(
    ("text", "now", "spoken", "expected"),
    [
        ("每天8点和20点", WEDNESDAY, "每天 08:00、20:00", ["04-08 20:00", "04-09 08:00"]),
        ("每周一三五七点", WEDNESDAY, "每周一、三、五", ["04-10 07:00", "04-13 07:00"]),
        ("每两周周五", WEDNESDAY, "每2周周五", ["04-10 09:00", "04-24 09:00"]),
        ("每月31号", WEDNESDAY, "每月31日", ["04-30 09:00", "05-31 09:00"]),
        ("每月最后一天", WEDNESDAY, "每月最后一天", ["04-30 09:00", "05-31 09:00"]),
        ("每年中秋", WEDNESDAY, "每年农历8月15日", ["09-25 09:00", "09-15 09:00"]),
        ("每隔两小时", WEDNESDAY, "每2小时", ["04-08 16:20", "04-08 18:20"]),
        ("每隔一天晚上12点", WEDNESDAY, "每2天", ["04-09 00:00", "04-11 00:00"]),
        ("从下周一起每天8点", WEDNESDAY, "每天", ["04-13 08:00", "04-14 08:00"]),
        # Saturday 10 October is a make-up working day.
        ("工作日", "2026-10-09 12:00", "每个工作日", ["10-10 09:00", "10-12 09:00"]),
    ],
)
def test_a_repeat_comes_round(text, now, spoken, expected):
    moment = parse(text, now)
    second = moment.repeat.next_after(moment.at, ZONE).astimezone(ZONE)

    assert [f"{each:%m-%d %H:%M}" for each in (moment.at, second)] == expected
    assert moment.repeat.spoken() == spoken


def test_a_repeat_with_an_end_runs_out():
    repeat = parse("连续三天早上8点").repeat

    assert repeat.next_after(at("2026-04-10 08:00"), ZONE) == at("2026-04-11 08:00")
    assert repeat.next_after(at("2026-04-11 08:00"), ZONE) is None


def test_clock_times_follow_summer_time_and_lengths_do_not():
    berlin = ZoneInfo("Europe/Berlin")
    now = at("2026-03-28 12:00", berlin)

    assert when.parse("每天8点", now, berlin).at.isoformat() == "2026-03-29T08:00:00+02:00"
    assert when.parse("24小时后", now, berlin).at.isoformat() == "2026-03-29T13:00:00+02:00"


def test_work_days_follow_the_official_calendar():
    assert when.is_workday(date(2027, 1, 31))  # a Sunday, worked for the Spring Festival
    assert not when.is_workday(date(2027, 2, 11))


def test_a_year_without_an_official_calendar_has_plain_weekdays_and_the_holidays_set_by_law():
    assert (when.has_calendar(2026), when.has_calendar(2080)) == (True, False)
    assert when.is_workday(date(2080, 10, 4))
    assert not when.is_workday(date(2080, 10, 1))
    assert not when.is_workday(date(2080, 10, 5))
    assert not when.is_workday(date(2026, 10, 1))


def test_no_benchmark_phrase_gets_a_wrong_time():
    files = sorted((Path(__file__).parents[2] / "bench" / "phrases").glob("*.json"))
    cases = [case for path in files for case in json.loads(path.read_text("utf-8"))]
    answers = []
    for case in cases:
        try:
            answers.append((case, parse(case["text"], case["now"]).at.isoformat()))
        except when.Unclear:
            continue

    assert len(answers) > 0.95 * len(cases)
    assert [case for case, answer in answers if not answer.startswith(case["expect"])] == []


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("每天8点提醒我吃药直到月底", "04-09", "04-30"),
        ("每天8点提醒我吃药，到20号为止", "04-09", "04-20"),
        ("每周五8点提醒我交周报，一直到6月底", "04-10", "06-30"),
        ("周一到周五早上8点，直到月底", "04-09", "04-30"),
        ("月底之前每天早上8点提醒我", "04-09", "04-30"),
        ("从明天到周五每天早上8点叫我", "04-09", "04-10"),
        ("下周二到下周四每天8点", "04-14", "04-16"),
        ("5月15日到20日每天8点", "05-15", "05-20"),
        ("每天8点提醒我吃药，持续一周", "04-09", "04-15"),
        ("从周五起连着三天，早上8点", "04-10", "04-12"),
        ("从4月10日起到4月12日，每天08:00", "04-10", "04-12"),
        ("从4月10日到4月12日，每天8点", "04-10", "04-12"),
        ("后天起三天，每天早上8点", "04-10", "04-12"),
        ("每天早上8点，从后天起连续三天", "04-10", "04-12"),
        ("每天早上8点，从周六开始", "04-11", None),
        ("从下周一起，每天早上8点", "04-13", None),
        ("5月1日起，每周一早上8点", "05-04", None),
        ("后天开会，每天早上8点提醒我吃药", "04-09", None),
        ("every day at 8am until friday", "04-09", "04-10"),
        ("每天8点提醒我看书直到10点", "04-09", None),
        ("每天8点提醒我吃三天前买的药", "04-09", None),
        ("每天8点提醒我跑步，坚持30分钟", "04-09", None),
    ],
)
def test_a_repeat_keeps_the_end_that_was_said(text, first, last):
    moment = parse(text)

    assert moment.at == at(f"2026-{first} 08:00")
    assert moment.repeat.last_day == (last and date.fromisoformat(f"2026-{last}"))


@pytest.mark.parametrize(
    "text",
    [
        *("每天8点直到下个月", "每天8点直到昨天", "每天三次"),
        *("明天下午4开会", "明天0830", "9 tomorrow evening", "每小时整点"),
        *("国庆后第一个工作日", "五一假期最后一天", "下个月第二周的周三"),
    ],
)
def test_words_that_were_not_understood_get_a_question_and_no_default(text):
    with pytest.raises(when.Unclear):
        parse(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("明天十点心理咨询", "04-09 10:00"),
        ("每天八点都提醒我", "04-09 08:00"),
        ("明天提醒我写两点心得", "04-09 09:00"),
        ("不是三点是四点", "04-08 16:00"),
        ("3点提醒我提前十分钟出门", "04-08 15:00"),
        ("提醒我3点开会，提前十分钟", "04-08 14:50"),
        ("tomorrow at seven thirty", "04-09 07:30"),
    ],
)
def test_the_words_around_an_hour_do_not_move_it(text, expected):
    assert parse(text).at == at(f"2026-{expected}")


def turns(moment, count):
    found = [moment.at]
    while (
        len(found) < count and moment.repeat and (at := moment.repeat.next_after(found[-1], ZONE))
    ):
        found.append(at)
    return " ".join(f"{one.astimezone(ZONE):%d/%H:%M}" for one in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("每天早上八点提醒我吃药，周末不用", "09/08:00 10/08:00 13/08:00 14/08:00"),
        ("除了周四每天7点叫我", "10/07:00 11/07:00 12/07:00 13/07:00"),
        ("除了周四和周六，7点叫我", "10/07:00 12/07:00 13/07:00 14/07:00"),
        ("每天8点，不包括周末", "09/08:00 10/08:00 13/08:00 14/08:00"),
        ("每天8点，12点，18点", "08/18:00 09/08:00 09/12:00 09/18:00"),
        ("工作日早上8点，晚上6点", "08/18:00 09/08:00 09/18:00 10/08:00"),
        ("每两周，周五下午3点", "10/15:00 24/15:00 08/15:00 22/15:00"),
        ("每天8点，只在工作日", "09/08:00 10/08:00 13/08:00 14/08:00"),
        ("每天除周五外早上7点", "09/07:00 11/07:00 12/07:00 13/07:00"),
        ("工作日8点，每周五除外", "09/08:00 13/08:00 14/08:00 15/08:00"),
        ("每天8点，明天不用", "10/08:00 11/08:00 12/08:00 13/08:00"),
        ("每天8点，10号到12号除外", "09/08:00 13/08:00 14/08:00 15/08:00"),
        ("每周五8点，下周不用", "10/08:00 24/08:00 01/08:00 08/08:00"),
        ("every day at 8am except saturday", "09/08:00 10/08:00 12/08:00 13/08:00"),
        ("每天8点提醒我周末不用加班", "09/08:00 10/08:00 11/08:00 12/08:00"),
        ("每12小时，明天不用", "10/02:20 10/14:20 11/02:20 11/14:20"),
        ("每天9点到16点每小时提醒我喝水", "08/15:00 08/16:00 09/09:00 09/10:00"),
        ("工作日上午9点到下午6点每隔四小时", "08/17:00 09/09:00 09/13:00 09/17:00"),
        ("每三小时提醒我喝水，9:00-18:00", "08/15:00 08/18:00 09/09:00 09/12:00"),
        ("每天9到18点每3小时，12点除外", "08/15:00 08/18:00 09/09:00 09/15:00"),
        ("每天晚上11点到凌晨1点每小时", "08/23:00 09/00:00 09/01:00 09/23:00"),
        ("明天9点到11点每小时", "09/09:00 09/10:00 09/11:00"),
        ("从4点开始每小时提醒我，直到6点", "08/16:00 08/17:00 08/18:00"),
        ("每半小时提醒我喝水直到4点", "08/14:50 08/15:20 08/15:50"),
    ],
)
def test_a_repeat_keeps_its_exceptions_and_its_hours(text, expected):
    moment = parse(text)
    stored = when.Repeat.model_validate_json(moment.repeat.model_dump_json(exclude_defaults=True))

    assert turns(when.Moment(moment.at, stored), 4) == expected


def test_a_repeat_says_its_exceptions_and_its_hours():
    repeat = parse("每天9点到18点每小时，12点到14点除外，周末不用").repeat

    assert repeat.spoken() == "每天 09:00到11:00、14:00到18:00 每1小时（周六、日除外）"


@pytest.mark.parametrize(
    ("was", "change", "expected"),
    [
        ("每天7点半", "改到八点", "09/08:00 10/08:00 11/08:00"),
        ("每天7点半", "晚上八点", "08/20:00 09/20:00 10/20:00"),
        ("每天7点半", "周五不用", "09/07:30 11/07:30 12/07:30"),
        ("每天7点半", "工作日", "09/07:30 10/07:30 13/07:30"),
        ("每天7点半", "明天九点", "09/09:00 10/07:30 11/07:30"),
        ("每天7点半", "明天七点", "09/07:00 10/07:30 11/07:30"),
        ("每天7点半", "提前半小时", "09/07:00 10/07:30 11/07:30"),
        ("每天7点半", "十分钟后", "08/14:30 09/07:30 10/07:30"),
        ("每天7点半，周五除外", "八点", "09/08:00 11/08:00 12/08:00"),
        ("每天8点和20点", "晚上九点", "08/21:00 09/08:00 09/21:00"),
        ("每天8点", "9点和21点", "08/21:00 09/09:00 09/21:00"),
        ("每两周周五8点", "九点", "10/09:00 24/09:00 08/09:00"),
        ("从周六开始每天8点", "九点", "11/09:00 12/09:00 13/09:00"),
        ("每周一7点", "周四", "09/07:00 16/07:00 23/07:00"),
        ("周五晚上7点", "八点", "10/20:00"),
        ("周五晚上7点", "周六", "11/19:00"),
        ("周五晚上7点", "推迟半小时", "10/19:30"),
        ("周五晚上7点", "每天", "08/19:00 09/19:00 10/19:00"),
    ],
)
def test_a_new_time_keeps_what_it_leaves_unsaid(was, change, expected):
    assert turns(when.revise(change, parse(was), at(WEDNESDAY), ZONE), 3) == expected


def test_moving_a_later_turn_gets_a_question_rather_than_losing_those_before_it():
    with pytest.raises(when.Unclear) as raised:
        when.revise("周六九点", parse("每天7点半"), at(WEDNESDAY), ZONE)

    assert raised.value.reason is Reason.NOT_NEXT


@pytest.mark.parametrize(
    "text",
    [
        *("工作日7点，周末9点", "工作日7点周末9点", "平时7点，周末9点叫我", "明早8点，晚上9点"),
        *(
            "工作日7点，周末9点叫我起床",
            "工作日7点叫我，周末9点叫我",
            "工作日7点提醒我起床 周末9点",
        ),
        *(
            "每天7点叫我起床，周末改成9点",
            "每天早上7点，周末晚一小时",
            "明天8点，后天9点提醒我吃药",
        ),
        *("每周一8点，周三9点提醒我开会", "weekdays at 7am, weekends at 9am"),
        *("工作日7点，其他时候9点", "八点提醒我吃药，九点"),
    ],
)
def test_two_schedules_are_never_read_as_one(text):
    for request in when.find_requests(text, at(WEDNESDAY), ZONE):
        assert request.when.reason is Reason.TWO_SCHEDULES
    with pytest.raises(when.Unclear):
        parse(text)
    with pytest.raises(when.Unclear):
        when.revise(text, parse("每天7点半"), at(WEDNESDAY), ZONE)
