"""Getting an answer from one service: adapting to its refusals, and finding out whose fault it is.

Statuses and words differ between services, so a probe decides. If a plain question fails too, the
service is away. If only this form of request fails, we put it another way and remember that. If
only these words fail, they are rejected.
"""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from fatfish.core import http
from fatfish.language import replies
from fatfish.models import dialect
from fatfish.models.dialect import PLAIN, SLOW, UNDER_V1
from fatfish.models.openai import Completion, Exchange, Failed, Rejected
from fatfish.models.services import Json, Service
from fatfish.models.usage import Usage

log = logging.getLogger(__name__)

Cause = Literal[
    "no_key", "bad_key", "no_balance", "forbidden", "no_model", "not_api", "rejected", "busy",
    "slow", "down",
]  # fmt: skip
PROBE_SECONDS = 30
SLOW_PATIENCE = 4
"""How many deadlines a service is given once it has been found slow but well."""
MOST_FAILURES = 3

# Words choose only the advice, once a probe has shown that the service answers nobody.
_ADVICE: dict[Cause, str] = {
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


class Away(Exception):
    """The service cannot answer anyone just now. The same request may work later."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause


@dataclass
class Habits:
    """What has been learned of one model at one address."""

    adjustments: tuple[str, ...] = ()
    caches: bool = False


@dataclass
class Asker:
    service: Service
    seconds: float
    count: Callable[[Usage, bool], None]
    """Told what each request cost, and whether it was a probe."""
    habits: Habits = field(default_factory=Habits)
    failing_for: Callable[[], float] = lambda: float("inf")
    """Notes a fault that may pass, and says for how many seconds there have been such."""
    still_wanted: Callable[[], bool] | None = None

    def ask(self, body: Json, on_text: Callable[[str], None] | None = None) -> Completion:
        """Raises `Away`, `Rejected` or `http.Abandoned`."""
        body, failures = self._dressed(body, streamed=bool(on_text)), 0
        while True:
            try:
                return self._send(body, on_text=on_text, learn=True)
            except http.TooSlow:
                self.probe()
                if SLOW in self.habits.adjustments:
                    raise Rejected("slow") from None
                self._learn(["streamed", SLOW])
            except Failed as failure:
                if failure.status in (401, 402, 429) or "quota" in failure.code:
                    # A relay holds back the likely cost, so a probe may pass on the last coin.
                    raise Away(self._cause(failure)) from None
                if _may_pass(failure):
                    if self.failing_for() < _patience(failure, body):
                        raise Away(self._cause(failure)) from None
                    if (failures := failures + 1) == 1:
                        # Twice, since a relay may take turns between a dead channel and a live one.
                        self.probe()
                        self.probe()
                    if failures < MOST_FAILURES:
                        continue
                self._learn(self._cure(body, failure.status))

    def probe(self) -> None:
        """Raises `Away` unless the service answers the plainest question."""
        unthinking = replace(self.service, thinking=False).thinking_switch
        for switch in (unthinking, {}):
            try:
                self._send(PLAIN | switch, is_probe=True, learn=True)
            except http.TooSlow:
                raise Away("slow") from None
            except Failed as failure:
                if not (switch and failure.status in (400, 422)):
                    raise Away(self._cause(failure)) from None
            else:
                return

    def _dressed(self, body: Json, *, streamed: bool) -> Json:
        """With the thinking switch, and the owner's extra fields, of which null removes one."""
        switch = self.service.thinking_switch
        usual = ["streamed" if streamed else "unstreamed"]
        if self.service.thinking and "thinking" in switch and "tools" in body:
            usual.append("reasoning_content")
        body = dialect.adjusted(body, usual) | switch | self.service.extra_body
        return {"stream": False} | {name: one for name, one in body.items() if one is not None}

    def _cure(self, body: Json, status: int) -> list[str]:
        """The least that must go for the service to take this form of request."""
        form = dialect.harmless(body)

        def takes(*retreats: str) -> bool:
            try:
                self._send(form, retreats, is_probe=True)
            except http.TooSlow:
                raise Away("slow") from None
            except Failed as failure:
                if failure.status not in (status, 400, 422):
                    raise Away(self._cause(failure)) from None
                return False
            return True

        if takes():
            raise Rejected("rejected")
        self.probe()
        needed = dialect.every_retreat(dialect.adjusted(form, self.habits.adjustments))
        if not (needed and takes(*needed)):
            raise Rejected("rejected")
        for retreat in list(needed):
            if takes(*(fewer := [one for one in needed if one != retreat])):
                needed = fewer
        if not needed:  # it has come back meanwhile
            raise Away("down")
        if set(needed) <= set(self.habits.adjustments):
            raise Rejected("rejected")
        return needed

    def _send(
        self,
        body: Json,
        trying: Sequence[str] = (),
        *,
        on_text: Callable[[str], None] | None = None,
        is_probe: bool = False,
        learn: bool = False,
    ) -> Completion:
        """Send it, and again in another way for as long as a refusal names something to change."""
        tried, failure = list(trying), None
        while True:
            adjustments = [*self.habits.adjustments, *tried]
            sent = dialect.adjusted(body, adjustments) | {"model": self.service.model}
            try:
                answer = self._exchange(sent, adjustments, on_text, is_probe)
            except Failed as latest:
                # Where /v1 is no better, the address as it was typed has the say.
                failure = failure if failure and UNDER_V1 in tried and not latest.is_api else latest
                fresh = (one for one in self._hinted(latest, sent) if one not in adjustments)
                if not (adjustment := next(fresh, None)):
                    raise failure from None
                tried.append(adjustment)
                continue
            limits = [
                f"-{name}" for name in ("max_tokens", "max_completion_tokens") if name in sent
            ]
            if limits and not (answer.whole or replies.clean(answer.text, is_cut=True)):
                tried += limits  # it thinks whatever we say, and has thought its tokens away
                continue
            if learn:
                self._learn(tried)
            return answer

    def _hinted(self, failure: Failed, sent: Json) -> list[str]:
        is_lost = failure.status in (404, 405) or (not failure.is_api and failure.status < 400)
        if is_lost and not re.search(r"[^/]/v\d", self.service.url):
            return [UNDER_V1]
        if failure.status in (401, 402, 429) or not failure.is_api:
            return []
        named = dialect.named_by(failure.words, sent)
        return [name for name in named if dialect.adjusted(sent, [name]) != sent]

    def _exchange(
        self,
        sent: Json,
        adjustments: list[str],
        on_text: Callable[[str], None] | None,
        is_probe: bool,
    ) -> Completion:
        service, seconds = self.service, self.seconds
        if service.lacks_key:
            raise Away("no_key")
        if is_probe:
            seconds = min(seconds, PROBE_SECONDS)
        elif SLOW in adjustments:
            seconds *= SLOW_PATIENCE
        url = f"{service.url}/v1" if UNDER_V1 in adjustments else service.url
        exchange = Exchange(url, service.key, sent, self.habits.caches)
        try:
            return exchange.run(seconds, on_text, self.still_wanted)
        except http.Unreachable:
            raise Away("down") from None
        except http.TooSlow:
            raise
        except http.NoAnswer:
            raise Failed(502) from None
        finally:
            if exchange.usage is not None:
                self.habits.caches |= exchange.usage.cached > 0
                self.count(exchange.usage, is_probe)

    def _learn(self, adjustments: Sequence[str]) -> None:
        known = self.habits.adjustments
        if new := tuple(one for one in adjustments if one not in known):
            log.info("Requests to %s are adjusted: %s", self.service.model, ", ".join(new))
            self.habits.adjustments = known + new

    def _cause(self, failure: Failed) -> Cause:
        status = failure.status
        if not failure.is_api and status < 500 and status not in (401, 429):
            return "not_api"
        hinted = (cause for cause, words in _ADVICE.items() if re.search(words, failure.words))
        hint = next(hinted, None)
        if status == 429:
            return "no_balance" if hint == "no_balance" else "busy"
        if status == 402 or (_may_pass(failure) and hint == "bad_key"):
            hint = None  # a relay's trouble with its own key
        otherwise: Cause = "down" if _may_pass(failure) else "rejected"
        cause = hint or _BY_STATUS.get(status, otherwise)
        return "no_key" if cause == "bad_key" and not self.service.key else cause


def _may_pass(failure: Failed) -> bool:
    return failure.status >= 500 or failure.status in (200, 408, 409)


def _patience(failure: Failed, body: Json) -> int:
    """For how many seconds a fault that may pass is taken for an outage, with no probe."""
    if failure.status not in (200, 500):
        return 120
    # Local servers answer a picture that they cannot take with a 500.
    return 0 if any(isinstance(one["content"], list) for one in body["messages"]) else 10
