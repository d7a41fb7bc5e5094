"""The owner's chat commands. They need no model, skip the merging wait, and are not history."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta

from fatfish.care import listening, quiet
from fatfish.care import store as care_store
from fatfish.channels.channel import Part
from fatfish.conversation import direct, inbox
from fatfish.core import clock, journal, when
from fatfish.core.errors import BadInput
from fatfish.core.fish import Fish
from fatfish.core.jobs import Job
from fatfish.core.line import OWNER_SPEAKER, Line
from fatfish.core.quoting import clipped
from fatfish.core.scope import OWNER, Scope
from fatfish.core.settings.fields import plain
from fatfish.core.store import Change
from fatfish.memory import deleting, forgetting, listing
from fatfish.outbox import post
from fatfish.promises import tasks, wording

RUN = "chat.command"
QUEUE = f"ff:commands:{OWNER}"
LONGEST_COMMAND, LONGEST_ANSWER = 500, 3500
MOST_TASKS = 20
UNDO_LOOKS_BACK = 200
HELP = """\
/status　我现在的状态
/quiet　一小时不主动找你；也可以写 /quiet 30分钟、/quiet 今天、/quiet 关
/tasks　还没到的提醒和待办
/memories　记得最牢的事；/memories 关键词 是查找
/forget 关键词　忘掉一件事，删之前会先问你
/undo　收回上一轮对话，和我从里面记下的东西
/help　这份说明"""

_COMMAND = re.compile(r"/([a-z]+)(?![a-z0-9/._-])[\s:]*(.*)", re.IGNORECASE | re.DOTALL)
_CONSENT = re.compile(
    r"(?:(?:确[认定]|yes)[\s!。]*|(?=[1-9]))((?:[1-9](?:[\s,、]+|$))*)", re.IGNORECASE
)


def is_command(fish: Fish, scope: Scope, line: Line) -> bool:
    if not (scope.is_owner and line.verified) or line.extras or len(line.text) > LONGEST_COMMAND:
        return False
    text = plain(line.text)
    return _parsed(text)[0] in COMMANDS or bool(_CONSENT.fullmatch(text) and _awaits_consent(fish))


def put(fish: Fish, change: Change, line: Line) -> None:
    with care_store.editing(fish, change) as state:  # the owner is here, if not chatting
        listening.note_presence(line.at, state, fish.settings)
    journal.append(change, OWNER, line.but(kind="command", turn=line.id))
    change.rpush(QUEUE, line.id)
    change.owe(RUN, OWNER)


def run(fish: Fish, job: Job) -> None:
    """The job `chat.command`. A command's effect and its answer are one write."""
    while line_id := fish.db.lindex(QUEUE, 0):
        change = job.change()
        for line in journal.get(fish, OWNER, [line_id]):
            name, rest = _parsed(plain(line.text))
            try:
                answer = COMMANDS[name or "forget"](fish, change, line, rest)
            except BadInput as error:
                change, answer = job.change(), str(error)
            _answer(fish, change, line, answer)
        with change:
            change.lpop(QUEUE)


def give_up(fish: Fish, job: Job) -> datetime:
    """A command keeps crashing: skip it, so that the next can run."""
    with job.change() as change:
        for line in journal.get(fish, OWNER, fish.db.lrange(QUEUE, 0, 0)):
            _answer(fish, change, line, "这条命令没能执行，控制台的「状态」页里有日志。")
        change.lpop(QUEUE)
    return clock.now()


def _answer(fish: Fish, change: Change, command: Line, text: str) -> None:
    line = Line.new(command.chat, role="assistant", kind="command", text=text, turn=command.id)
    post.say(fish, change, OWNER, line, parts=[Part(clipped(text, LONGEST_ANSWER))])


def _parsed(text: str) -> tuple[str, str]:
    found = _COMMAND.fullmatch(text)
    return (found[1].lower(), found[2]) if found else ("", text)


def _awaits_consent(fish: Fish) -> bool:
    """Whether the very last thing said was her answer to `/forget <words>`."""
    asked = journal.get(fish, OWNER, (line.turn for line in journal.latest(fish, OWNER, 1)))
    name, words = _parsed(plain(asked[0].text)) if asked else ("", "")
    is_preview = name == "forget" and bool(words) and not _CONSENT.fullmatch(words)
    return is_preview and not inbox.waiting(fish, OWNER)


def _status(fish: Fish, change: Change, line: Line, _: str) -> str:
    return direct.call(fish, line, "fish_status", {}).reply


def _quiet(fish: Fish, change: Change, line: Line, words: str) -> str:
    if words.lower() in ("off", "0", "关", "关闭", "关掉", "取消"):
        return quiet.spoken(fish, quiet.switch(fish, change, "off"))
    if words.lower() in ("today", "今天"):
        return quiet.spoken(fish, quiet.switch(fish, change, "today"))
    minutes = _minutes(fish, words) if words else 60
    if not 1 <= minutes <= quiet.MOST_MINUTES:
        raise BadInput("安静的时间要在 1 分钟到 30 天之间。")
    return quiet.spoken(fish, quiet.switch(fish, change, "minutes", minutes))


def _minutes(fish: Fish, words: str) -> int:
    if short := re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?(m|min|h|)", words.lower()):
        return round(float(short[1]) * (60 if short[2] == "h" else 1))
    now = clock.now()
    try:
        phrase = words.removeprefix("到") if words.startswith("到") else f"{words}后"
        return round((when.parse(phrase, now, fish.settings.zone).at - now) / timedelta(minutes=1))
    except when.Unclear:
        raise BadInput(
            "没看懂要安静多久。可以写 /quiet 30分钟、/quiet 到下午4点、/quiet 今天、/quiet 关"
        ) from None


def _tasks(fish: Fish, change: Change, line: Line, _: str) -> str:
    held = tasks.open_for(fish, OWNER, OWNER_SPEAKER)
    listed = [f"· {wording.entry(task, fish.settings.zone)}" for task in held[:MOST_TASKS]]
    if len(held) > MOST_TASKS:
        listed.append(f"还有 {len(held) - MOST_TASKS} 件，控制台里能看全。")
    return "\n".join(listed) or "现在没有提醒，也没有待办。"


def _memories(fish: Fish, change: Change, line: Line, words: str) -> str:
    return listing.spoken(fish, OWNER, words)


def _forget(fish: Fish, change: Change, line: Line, words: str) -> str:
    if not words:
        return "要忘掉什么？像这样写：/forget 前任的名字"
    if consent := _CONSENT.fullmatch(words):
        numbers = [int(number) for number in re.findall("[1-9]", consent[1])]
        return forgetting.confirm(fish, change, OWNER, line, numbers)
    return forgetting.propose(fish, change, OWNER, line, words)


def _undo(fish: Fish, change: Change, line: Line, _: str) -> str:
    letters = (letter.line for letter in inbox.waiting(fish, OWNER) if not letter.is_thought)
    if unanswered := [one.id for one in letters if one.chat == line.chat and one.at <= line.at]:
        deleting.erase_lines(change, OWNER, unanswered)
        inbox.take_out(change, OWNER, unanswered)
        return "好，刚才还没回的话就当没说。"
    recent = journal.latest(fish, OWNER, UNDO_LOOKS_BACK)
    for said in reversed(recent):
        # The erasing follows in a moment, and a second /undo may come before it.
        undone = f"{QUEUE}:undone:{said.turn}"
        is_theirs = said.role == "user" and said.kind == "chat" and said.chat.channel != "dsh"
        if is_theirs and said.turn and said.at <= line.at and not fish.db.exists(undone):
            change.claim(undone, 3600)
            deleting.erase_lines(change, OWNER, (one.id for one in recent if one.turn == said.turn))
            return "好，上一轮就当没说过，从里面记下的也忘掉了。"
    return "没有可以收回的对话。"


COMMANDS: dict[str, Callable[[Fish, Change, Line, str], str]] = {
    "status": _status,
    "quiet": _quiet,
    "tasks": _tasks,
    "memories": _memories,
    "forget": _forget,
    "undo": _undo,
    "help": lambda *_: HELP,
}
