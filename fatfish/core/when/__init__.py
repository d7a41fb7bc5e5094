"""Time as people say it, in Chinese and simple English. Everything here is pure.

`scan` cuts a sentence into mentions of time with the rules in `chinese` and `english`,
`sentence` picks the one that is meant, and `resolve` turns it into a moment or a question.
"""

from fatfish.core.when.days import Days, is_workday
from fatfish.core.when.past import make_absolute, past_day, yearly_days
from fatfish.core.when.phrase import Reason, Unclear
from fatfish.core.when.repeat import Repeat
from fatfish.core.when.request import Request, find_requests
from fatfish.core.when.sentence import Moment, count_times, parse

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
