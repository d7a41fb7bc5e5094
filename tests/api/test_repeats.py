import pytest


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("每天早上八点", "every day"),
        ("每半小时", "every 30 minutes"),
        ("每周一三早上八点", "every week on Mon, Wed"),
        ("每个工作日早上八点", "each work day"),
        ("每月最后一天晚上八点", "every month on the last day"),
        ("每月第二个周五晚上八点", "every month on the 2nd Fri"),
        ("每年农历八月十五晚上八点", "every year on the 15th day of month 8 (lunar)"),
        ("除了周三每天早上7点", "every day, except Wed"),
        ("每天9点到18点每小时", "every day, 10 times from 09:00 to 18:00"),
    ],
)
def test_a_repeat_is_described_in_english_too(world, text, english):
    assert world.get("/when", text=text)["repeatEn"] == english
