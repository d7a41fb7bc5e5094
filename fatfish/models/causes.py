"""Why a service answers nobody, as a code of ours. Its words choose only the advice."""

import re
from typing import Literal

from fatfish.core import http, routing
from fatfish.models.openai import Failed

Cause = Literal[
    "no_key", "bad_key", "no_balance", "forbidden", "no_model", "not_api", "rejected", "busy",
    "slow", "down", "untrusted", "proxy",
]  # fmt: skip
LONGEST_COMPLAINT = 500

_BY_WORDS: dict[Cause, str] = {
    "no_balance": r"balance|insufficient_\w*quota|quota_failed|credit|arrearage|overdue"
    r"|余额|额度|欠费",
    "bad_key": r"api[ _-]?key|令牌|密钥",
    "no_model": r"model\b[^,;]{0,80}not[ _](exist|found)|model_?not_?found|模型不存在|无可用渠道"
    r"|(invalid|unknown|unsupported|supported api) model",
}
_BY_STATUS: dict[int, Cause] = {
    401: "bad_key",
    402: "no_balance",
    403: "forbidden",
    404: "no_model",
}
_COMPLAINT = re.compile("|".join([*_BY_WORDS.values(), "error|错误"]))


def of(failure: Failed, *, has_key: bool) -> Cause:
    if (status := failure.status) == 407:
        return "proxy"
    if not failure.is_api and status < 500 and status not in (401, 429):
        return "not_api"
    hinted = (cause for cause, words in _BY_WORDS.items() if re.search(words, failure.words))
    hint = next(hinted, None)
    if status == 429:
        return "no_balance" if hint == "no_balance" else "busy"
    if status == 402 or (failure.may_pass and hint == "bad_key"):
        hint = None  # a relay's trouble with its own key
    cause = hint or _BY_STATUS.get(status, "down" if failure.may_pass else "rejected")
    return "no_key" if cause == "bad_key" and not has_key else cause


def of_unreachable(error: http.Unreachable, url: str) -> Cause:
    if str(error) == "SSLError":
        return "untrusted"
    return "proxy" if routing.proxy_for(url) else "down"


def may_be_complaint(text: str) -> bool:
    """Whether an answer is worth a probe. She may well speak of such things herself."""
    return len(text) <= LONGEST_COMPLAINT and bool(_COMPLAINT.search(text.lower()))
