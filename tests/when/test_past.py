from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from fatfish.language import when

ZONE = ZoneInfo("Asia/Shanghai")
WEDNESDAY = datetime(2026, 4, 8, 14, 20, tzinfo=ZONE)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("昨天", "2026-04-07"),
        ("前天", "2026-04-06"),
        ("上周六", "2026-04-04"),
        ("周五", "2026-04-03"),
        ("11月1号", "2025-11-01"),
        ("2026-03-01", "2026-03-01"),
        ("三天前", "2026-04-05"),
        ("中秋节", "2025-10-06"),
        ("去年今天", "2025-04-08"),
    ],
)
def test_a_day_is_looked_for_backwards(text, day):
    assert when.past_day(text, WEDNESDAY, ZONE) == date.fromisoformat(day)


@pytest.mark.parametrize("text", ["明天", "这周五", "上周", "2月30日", "随便", "每天"])
def test_no_one_past_day_is_a_question(text):
    with pytest.raises(when.Unclear):
        when.past_day(text, WEDNESDAY, ZONE)


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("明天拔牙", "2026-04-09拔牙"),
        ("下周三下午3点面试，今天3点彩排", "2026-04-15下午3点面试，2026-04-08 3点彩排"),
        ("去年搬家，三年前毕业，上个月感冒", "2025年搬家，2023年毕业，2026年3月感冒"),
        ("下周出差", "2026-04-13那周出差"),
        ("每周一跑步，以后天天跑，周五见", "每周一跑步，以后天天跑，周五见"),
    ],
)
def test_relative_dates_are_written_out_from_when_they_were_said(text, written):
    assert when.make_absolute(text, WEDNESDAY, ZONE) == written


def test_a_lunar_birthday_moves_with_the_moon():
    days = when.yearly_days("妈妈的生日是1965年农历八月十五")

    assert list(days.between(date(2025, 1, 1), date(2026, 12, 31))) == [
        date(2025, 10, 6),
        date(2026, 9, 25),
    ]


def test_a_leap_day_birthday_is_kept_every_year():
    assert date(2027, 2, 28) in when.yearly_days("生日是2月29日")
    assert when.yearly_days("生日在夏天") is None
