"""记住…: the one thing that is stored with no model.

The rule takes only a message that is wholly such a request, and keeps the words as they were said.
Whatever it passes over is still the model's, so doubt costs nothing.
"""

import re
from collections.abc import Sequence

from fatfish.memory import comparing, dating

LONGEST_REQUEST = 300

_KEEP = re.compile(
    r"(?:[请請]|麻烦|你|要|一定){0,3}(?P<errand>[帮幫]我|(?=记一下))?(?:[记記]住|记下来?|记一下(?![午子])|记好)"
    r"(?:[哦啊]|这个|这件事)?(?:(?P<colon> ?[:：])|[，,])? ?(?P<fact>.{3,})"
    r"|(?P<before>我.{3,})[，, ]你?(?:帮我)?记住[哦啊呀]?"
    r"|(?i:(?:please )?remember(?: that|:) (?P<english>(?:i|my)\b.{3,}))"
)
# It asks, speaks to her, points at other words, or is an errand with a time: the model's business.
_NOT_A_FACT = re.compile(
    r"[?？](?![A-Za-z0-9])|[吗么没呢]$|^[了的]|[你这那]|说[过的]|提醒|[叫喊]我"
)
# Without 帮我 or a colon, 记住 also opens songs and maxims. These say something of the speaker.
_PARTICULAR = re.compile(r"我(?!们|的.{1,3}$).{2}|.*[是为][A-Za-z]*\d")


def to_keep(message: str, names: Sequence[str] = ()) -> str:
    """What `message` asks her to keep, or nothing. `names` are hers, since it may open with one."""
    if len(message) > LONGEST_REQUEST or "\n" in message.strip():
        return ""
    said = comparing.clean(message).rstrip("。.！!~～ ")
    for name in names:
        said = said.removeprefix("@").removeprefix(name).lstrip("，,:： ")
    if not (found := _KEEP.fullmatch(said)):
        return ""
    fact = found["fact"] or found["before"] or found["english"]
    if _NOT_A_FACT.search(fact) or comparing.asks(fact):
        return ""
    is_outright = found["errand"] is not None or found["colon"] or found["english"]
    return fact if is_outright or _PARTICULAR.match(fact) or dating.opens_with_a_day(fact) else ""
