from tests.care.test_danger import confides, live


def test_the_spending_cap_holds_up_neither_a_concern_nor_its_check_in(day):
    day.configure(limits={"dailyTokens": 1})
    confides(day)

    (brief,) = live(day, 12)

    assert "是不是安全" in brief
