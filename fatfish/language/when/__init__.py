"""Time as people say it, in Chinese and simple English. Everything here is pure.

`scan` cuts a sentence into mentions of time with the rules in `chinese` and `english`,
`sentence` picks the one that is meant, and `resolve` turns it into a moment or a question.
"""

from fatfish.language.when.days import Days, is_workday
from fatfish.language.when.past import make_absolute, past_day, yearly_days
from fatfish.language.when.phrase import Reason, Unclear
from fatfish.language.when.repeat import Repeat
from fatfish.language.when.request import Request, find_requests
from fatfish.language.when.sentence import Moment, count_times, parse

__all__ = [
    "Days",
    "Moment",
    "Reason",
    "Repeat",
    "Request",
    "Unclear",
    "count_times",
    "find_requests",
    "is_workday",
    "make_absolute",
    "parse",
    "past_day",
    "yearly_days",
]
