"""Getting an answer from one service: adapting to its refusals, and finding out whose fault it is.

Statuses and words differ between services, so a probe decides. If a plain question fails too, the
service is away. If only this form of request fails, we put it another way and remember that. If
only these words fail, they are rejected.
"""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from fatfish.core import http
from fatfish.language import replies
from fatfish.models import causes, dialect
from fatfish.models.causes import Cause
from fatfish.models.dialect import PLAIN, SLOW, UNDER_V1
from fatfish.models.openai import Completion, Exchange, Failed, Rejected
from fatfish.models.services import Json, Service
from fatfish.models.usage import Usage

log = logging.getLogger(__name__)

PROBE_SECONDS = 30
SLOW_PATIENCE = 4
"""How many deadlines a service is given once it has been found slow but well."""
MOST_FAILURES, MOST_UNDER_A_LIMIT = 3, 8
CACHES, COUNTS = "caches", "counts"
"""Habits that change no request: the service caches prompts, and it counts tokens."""


class Away(Exception):
    """The service cannot answer anyone just now. The same request may work later."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause


@dataclass
class Asker:
    service: Service
    seconds: float
    count: Callable[[Usage, bool], None]
    """Told what each request cost, and whether it was a probe."""
    habits: list[str] = field(default_factory=list)
    """What is known of the service: mostly the adjustments that its requests need."""
    keep: Callable[[list[str]], None] = lambda learned: None
    failing_for: Callable[..., float] = lambda anew=False: float("inf")
    """Notes a fault that may pass, and says for how many seconds there have been such."""
    still_wanted: Callable[[], bool] | None = None

    def ask(self, body: Json, on_text: Callable[[str], None] | None = None) -> Completion:
        """Raises `Away`, `Rejected` or `http.Abandoned`."""
        body, failures = self._dressed(body, streamed=bool(on_text)), 0
        while True:
            try:
                answer = self._send(body, on_text=on_text, learn=True)
                if self._is_an_error(answer, body):
                    raise Failed(200, answer.text)
                return answer
            except http.TooSlow:
                self.probe()
                if SLOW in self.habits:
                    raise Rejected("slow") from None
                self._learn(["streamed", SLOW])
            except Failed as failure:
                if not self._is_tried_again(body, failure, failures := failures + 1):
                    self._learn(self._cure(body, failure.status))

    def probe(self) -> None:
        """Raises `Away` unless the service answers the plainest question."""
        unthinking = replace(self.service, thinking=False).thinking_switch
        for switch in (unthinking, {}):
            try:
                said = self._send(PLAIN | switch, is_probe=True, learn=True).text
            except http.TooSlow:
                raise Away("slow") from None
            except Failed as failure:
                if not (switch and failure.status in (400, 422)):
                    raise self._away(failure) from None
            else:
                if causes.may_be_complaint(said) and not _says_ok(said):
                    raise self._away(Failed(200, said))
                return

    def _is_an_error(self, answer: Completion, body: Json) -> bool:
        """Some services put their error where the model's words belong. A probe shows it."""
        if answer.step or not answer.text or "response_format" in body:
            return False  # an error is not the JSON that was asked for, and its reader will say so
        uncounted = "uncounted_streams" if body["stream"] else "uncounted"
        has_always_counted = COUNTS in self.habits and uncounted not in self.habits
        is_odd = has_always_counted and answer.whole and not answer.counted
        complains = causes.may_be_complaint(answer.text)
        if not (is_odd or complains):
            return False
        cost_nothing = not answer.counted and (complains or answer.counted is False)
        try:
            other = self._send(dialect.harmless(body), is_probe=True)
        except (Failed, Away, Rejected, http.TooSlow):
            return is_odd and cost_nothing
        if _less_ids(other.text) == _less_ids(answer.text) and not _says_ok(other.text):
            raise self._away(Failed(200, answer.text))  # it says so whatever is asked
        is_error = cost_nothing and bool(other.counted)
        if not (is_error or answer.counted):
            self._learn([uncounted])
        return is_error

    def _is_tried_again(self, body: Json, failure: Failed, failures: int) -> bool:
        """A fault that may pass is an outage, until it keeps failing this while probes pass."""
        if (patience := _patience(failure, body)) is None:
            return False
        if self.failing_for() < patience:
            raise self._away(failure)
        if failure.is_limit:
            self._outlast_limit(body, failures)
        elif failures == 1:
            # Twice, since a relay may take turns between a dead channel and a live one.
            self.probe()
            self.probe()
        return failure.is_limit or failures < MOST_FAILURES

    def _outlast_limit(self, body: Json, failures: int) -> None:
        """A real limit would stop a probe as heavy, and may stop any few requests by chance."""
        probe = dialect.harmless_but_heavy(body) if failures <= 2 else dialect.harmless(body)
        try:
            self._takes(probe)
        except Away:
            self.failing_for(anew=True)  # or probes would use up what the request is waiting for
            raise
        if failures >= MOST_UNDER_A_LIMIT:
            raise Rejected("rejected")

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
        takes = partial(self._takes, form, refusals=(status, 400, 422))
        if takes():
            if status == 403:  # a relay refuses what the balance cannot cover, and takes the rest
                self._takes(dialect.harmless_but_heavy(body))
            raise Rejected("rejected")
        self.probe()
        needed = dialect.every_retreat(dialect.adjusted(form, self.habits))
        if not (needed and takes(needed)):
            raise Rejected("rejected")
        for retreat in list(needed):
            if takes(fewer := [one for one in needed if one != retreat]):
                needed = fewer
        if not needed:  # it has come back meanwhile
            raise Away("down")
        if set(needed) <= set(self.habits):
            raise Rejected("rejected")
        return needed

    def _takes(self, probe: Json, trying: Sequence[str] = (), refusals: Sequence[int] = ()) -> bool:
        """Raises `Away` if it fails with any status but the `refusals`."""
        try:
            self._send(probe, trying, is_probe=True)
        except http.TooSlow:
            raise Away("slow") from None
        except Failed as failure:
            if failure.status not in refusals:
                raise self._away(failure) from None
            return False
        return True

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
            adjustments = [*self.habits, *tried]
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
                seen = {CACHES: answer.usage.cached, COUNTS: answer.counted}
                self._learn([*tried, *filter(seen.get, seen)])
            return answer

    def _hinted(self, failure: Failed, sent: Json) -> list[str]:
        is_lost = failure.status in (404, 405) or (not failure.is_api and failure.status < 400)
        if is_lost and not re.search(r"[^/]/v\d", self.service.url):
            return [UNDER_V1]
        if failure.status == 401 or failure.is_limit or not failure.is_api:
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
        exchange = Exchange(url, service.key, sent, CACHES in self.habits)
        try:
            return exchange.run(seconds, on_text, self.still_wanted)
        except http.Unreachable as error:
            raise Away(causes.of_unreachable(error, url)) from None
        except http.TooSlow:
            raise
        except http.NoAnswer:
            raise Failed(502) from None
        finally:
            if exchange.usage is not None:
                self.count(exchange.usage, is_probe)

    def _learn(self, habits: Sequence[str]) -> None:
        if new := [one for one in habits if one not in self.habits]:
            if changes := [one for one in new if one not in (CACHES, COUNTS)]:
                log.info("Learned of %s: %s", self.service.model, ", ".join(changes))
            self.habits += new
            self.keep(new)

    def _away(self, failure: Failed) -> Away:
        return Away(causes.of(failure, has_key=bool(self.service.key)))


def _patience(failure: Failed, body: Json) -> int | None:
    """For how many seconds a fault is taken for an outage with no probe. None if it is final."""
    if failure.is_limit:
        return 70  # most limits are by the minute
    if failure.status not in (200, 401, 500):
        return 120 if failure.may_pass else None
    # Local servers answer a picture that they cannot take with a 500.
    return 0 if any(isinstance(one["content"], list) for one in body["messages"]) else 10


def _says_ok(text: str) -> bool:
    return bool(re.search(r"(?ai)\bok\b", text))


def _less_ids(text: str) -> str:
    """Two complaints may differ in a request's id, a time or a sum."""
    return re.sub(r"(?a)[\w-]+", lambda word: word[0] * word[0].isalpha(), text)
