"""Time as people say it, in Chinese and simple English. Everything here is pure.

`scan` cuts a sentence into mentions of time with the rules in `chinese` and `english`,
`sentence` picks the one that is meant, and `resolve` turns it into a moment or a question.
"""

from fatfish.language.when.days import Days, has_calendar, is_workday
from fatfish.language.when.past import make_absolute, past_day, yearly_days
from fatfish.language.when.phrase import Reason, Unclear
from fatfish.language.when.repeat import Repeat
from fatfish.language.when.request import Request, find_requests, is_only_a_time, without_time
from fatfish.language.when.revision import completed, revise
from fatfish.language.when.sentence import Moment, parse
from fatfish.language.when.stating import (
    gives_an_hour,
    names_a_time,
    names_no_hour,
    states,
    with_times_hidden,
)

__all__ = [
    "Days",
    "Moment",
    "Reason",
    "Repeat",
    "Request",
    "Unclear",
    "completed",
    "find_requests",
    "gives_an_hour",
    "has_calendar",
    "is_only_a_time",
    "is_workday",
    "make_absolute",
    "names_a_time",
    "names_no_hour",
    "parse",
    "past_day",
    "revise",
    "states",
    "with_times_hidden",
    "without_time",
    "yearly_days",
]
