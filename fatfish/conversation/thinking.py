"""Getting a reply out of the model: the tool loop, and the retries for an unusable answer."""

import json
import logging
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from redis import RedisError

from fatfish.conversation import afresh, prompt, self_talk, toolbox
from fatfish.conversation.progress import Progress
from fatfish.conversation.prompt import Level, Prompt
from fatfish.core import events, tools
from fatfish.core.app import App
from fatfish.core.capability import tools_for
from fatfish.core.errors import BadInput, Conflict
from fatfish.core.jobs import Crash, Job, Waiting
from fatfish.core.scope import WEB
from fatfish.core.store import Change
from fatfish.core.text import clipped, defused
from fatfish.core.turn import Turn
from fatfish.language import replies
from fatfish.models import chat
from fatfish.models.openai import Completion, Json, Rejected
from fatfish.models.usage import Usage
from fatfish.persona import library, voice

log = logging.getLogger(__name__)

MOST_ROUNDS = 6
MOST_CALLS = 8
MOST_ATTEMPTS = 3
LONGEST_RESULT = 6000
DRAFT_GAP_SECONDS = 0.08
ENOUGH_TOOLS = "\n（工具用得够多了，现在直接回答对方。）"


class NoReply(Exception):
    """No usable reply will come for these messages. The argument is a code for the cause."""


@dataclass
class Thinking:
    app: App
    job: Job
    turn: Turn
    progress: Progress
    level: Level = Level.FULL
    model: str = ""
    prompt: Prompt = field(init=False)
    guard: Callable[[Change], None] | None = None
    """States what must still hold for the turn's first effect: a tool, or else its commit."""
    _ahead: Completion | None = None

    def __post_init__(self) -> None:
        self.prompt = prompt.build(self.app, self.turn)
        # Nobody has asked for anything when she speaks first.
        self._tools = {} if self.turn.thought else tools_for(self.app, self.turn.scope)

    @property
    def usage(self) -> Usage:
        """Of all the turn's requests, those before an interruption too."""
        return self.progress.usage

    def ask_ahead(self, still_wanted: Callable[[], bool]) -> Completion:
        """Get the first answer, and act on none of it until `reply`."""
        self._ahead = self._ask(still_wanted)
        return self._ahead

    def take_up(self, answer: Completion, level: Level) -> None:
        """In place of `ask_ahead`, which an earlier run has done."""
        self._ahead, self.model, self.level = answer, answer.model, level
        self._spend(answer.usage)
        if level is not Level.FULL:
            self._rebuild()

    def first_effect(self) -> Change:
        """A change of this job's, under `guard` if no earlier one was."""
        change, guard, self.guard = self.job.change(), self.guard, None
        if guard:
            guard(change)
        return change

    def reply(self) -> str:
        """Her words; empty if she stays silent or a tool has said it all."""
        progress, failure = self.progress, None
        try:
            last = self._last_words()
        except NoReply as error:
            last, failure = "", error
        except Waiting:
            if progress.steps:
                with self.job.change() as change:
                    progress.save(change, self.turn.scope)
            raise
        if progress.off_record:
            return last
        beside = [self._clean(text) for text in progress.words if not replies.has_tool_markup(text)]
        text = replies.joined(beside if progress.reply else [*beside, last], progress.said)
        if failure and not text:
            raise failure
        return f"{text}\n{last}".lstrip() if progress.reply else text

    def _last_words(self) -> str:
        """What follows the tools. An answer that is unfit to send is asked for again."""
        second_best, turn = "", self.turn
        for _ in range(MOST_ATTEMPTS):
            if (answer := self._after_tools()) is None:
                return self.progress.reply
            is_silence = replies.has_silence_mark if turn.thought else replies.is_silence
            if turn.may_stay_silent and is_silence(answer.text):
                return ""
            text = self._clean(answer.text, is_cut=not answer.whole)
            is_sound = answer.whole and not replies.has_tool_markup(answer.text)
            if is_sound and text and turn.thought:
                return self._clean(self_talk.words_to_send(self.app, turn.scope, text))
            if is_sound and (text or self.progress.said):
                return text
            if text:
                second_best = text if answer.whole else text + replies.CUT_OFF
        if turn.thought:
            return ""
        if not (second_best or self.progress.said):
            raise NoReply("empty")
        return second_best

    def _clean(self, text: str, *, is_cut: bool = False) -> str:
        settings = self.app.settings
        names = [settings.self_name, *settings.self_aliases]
        if re.match(".{1,40}[:：]", text.lstrip()):  # a card's name costs a round trip
            names.append(voice.her_name(settings, library.active(self.app)))
        return replies.clean(text, names, is_cut=is_cut)

    def _after_tools(self) -> Completion | None:
        progress = self.progress
        while True:
            for call in progress.open_calls:
                self._run(call)
            self.turn.quoted, self.turn.sources = progress.quoted, progress.sources
            if progress.reply:
                return None
            answer, self._ahead = self._ahead or self._ask(), None
            if not ((step := answer.step) and answer.whole) or progress.rounds >= MOST_ROUNDS:
                return answer
            step |= {"tool_calls": _calls(step)}
            fresh = self._afresh(step) if progress.quoted else None
            progress.own_calls += [] if progress.quoted else step["tool_calls"]
            progress.is_guarded = bool(progress.quoted and not fresh)
            progress.steps.append(fresh | {"content": step["content"]} if fresh else step)
            with self.first_effect() as change:
                progress.save(change, self.turn.scope)

    def _afresh(self, step: Json) -> Json | None:
        """The same kinds of call, as the model writes them with no stranger's words before it."""
        if not (informed := afresh.wanted(self._tools, step["tool_calls"])):
            return None
        answer = self._ask(aside=afresh.note(self.turn, informed, self.progress))
        if not ((fresh := answer.step) and answer.whole):
            return None
        names = {call["function"]["name"] for call in informed}
        own = [call for call in _calls(fresh) if call["function"]["name"] in names]
        self.progress.own_calls += own
        known = str(self.prompt.with_note(""))
        calls = afresh.filled(self._tools, own, informed, self.progress.quoted, known)
        return fresh | {"tool_calls": calls} if calls else None

    def _ask(self, still_wanted: Callable[[], bool] | None = None, aside: str = "") -> Completion:
        """With an `aside`, the request ends with that in place of the turn's steps."""
        turn, steps, options = self.turn, self.progress.steps, Json()
        if self.progress.rounds >= MOST_ROUNDS:
            steps = [*steps[:-1], steps[-1] | {"content": steps[-1]["content"] + ENOUGH_TOOLS}]
        elif offered := toolbox.offered(self.app, turn, self._tools):
            options["tools"] = offered
        while True:
            purpose = "vision" if self.prompt.has_images else "chat"
            is_watched = turn.chat == WEB and turn.lines and not aside
            on_text = _Draft(self.job, turn.id) if is_watched else None
            try:
                answer = chat.complete(
                    self.app,
                    turn.scope,
                    "proactive" if turn.thought and not turn.concerned else purpose,
                    self.prompt.with_note(aside) if aside else [*self.prompt.messages, *steps],
                    on_text,
                    still_wanted,
                    self._spend,
                    **options,
                )
            except Rejected as rejected:
                if rejected.cause == "slow":  # each further try would keep the chat waiting as long
                    raise NoReply("slow") from None
                self._ask_for_less()
            except Waiting as waiting:
                # A vision model that is away costs the picture, not the reply.
                if not (self.prompt.has_images and waiting.on.startswith(f"{chat.MODEL}:")):
                    raise
                self._ask_for_less()
            else:
                self.model = answer.model
                return answer

    def _spend(self, usage: Usage) -> None:
        self.progress.usage += usage

    def _ask_for_less(self) -> None:
        rejected = self.prompt.messages
        while self.prompt.messages == rejected:
            if self.level is Level.BARE:
                raise NoReply("rejected")
            self.level = Level(self.level + 1)
            self._rebuild()

    def _rebuild(self) -> None:
        self.turn.notes.clear()
        self.turn.recalled.clear()
        self.prompt = prompt.build(self.app, self.turn, self.level)

    def _run(self, request: Json) -> None:
        turn, progress, name = self.turn, self.progress, request["function"]["name"]
        change = self.job.change()
        try:
            tool = toolbox.allowed(self._tools, name, progress)
            arguments = _arguments(request["function"])
            line = tools.acted_for(turn.lines, arguments, turn.scope.is_group)
            call = tools.Call(self.app, change, turn.scope, line, turn.id, progress.is_guarded)
            result = tool.use(call, arguments)
            progress.sent += toolbox.admit_sends(call.sent or call.said, progress)
        except BadInput as error:
            change, result = self.job.change(), f"{toolbox.FAILED}{error}"
        except (Conflict, Waiting, RedisError):
            raise
        except Exception as error:
            log.error("The tool %s failed", name, exc_info=Crash.of(error))
            change, result = self.job.change(), f"{toolbox.FAILED}工具出了故障"
        else:
            progress.said += call.said
            progress.sources += call.sources
            progress.quoted += f"{result}\n" if tool.quotes else ""
            progress.reply = call.reply or progress.reply
            progress.off_record |= call.off_record
        content = clipped(defused(result), LONGEST_RESULT)
        progress.steps.append({"role": "tool", "tool_call_id": request["id"], "content": content})
        with change:
            progress.save(change, turn.scope)


def _calls(step: Json) -> list[Json]:
    return [toolbox.unfolded(call) for call in step["tool_calls"][:MOST_CALLS]]


def _arguments(function: Json) -> object:
    try:
        return json.loads(function["arguments"])
    except (ValueError, RecursionError):
        function["arguments"] = "{}"  # some services refuse to be shown their own bad JSON
        raise BadInput("参数不是合法的 JSON") from None


class _Draft:
    """Shows the console a reply as it is written."""

    def __init__(self, job: Job, turn: str) -> None:
        self._job, self._turn = job, turn
        self._pieces: list[str] = []
        self._next_at = 0.0

    def __call__(self, piece: str) -> None:
        if not piece:
            if self._pieces:  # the answer broke off, and another is beginning
                self._pieces.clear()
                self._show("")
            return
        self._pieces.append(piece)
        if time.monotonic() < self._next_at:
            return
        if text := replies.draft("".join(self._pieces), [self._job.app.settings.self_name]):
            # Each draft repeats the last, so a long one is shown less often.
            self._next_at = time.monotonic() + DRAFT_GAP_SECONDS * (1 + len(text) / 500)
            self._show(text)

    def _show(self, text: str) -> None:
        with self._job.change() as change:
            events.emit(change, "draft", turn=self._turn, text=text)
