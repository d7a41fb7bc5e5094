"""A search or a reminder after strangers' words is written again by a model that has not seen them.

That model decides whether the person wants it, and in what words. Where only the strangers' words
have a time or a name, it leaves a blank, which is filled in here and never shown to it.
"""

import json
import re
from collections.abc import Mapping
from difflib import SequenceMatcher

from fatfish.conversation.progress import Progress
from fatfish.core.tools import Tool
from fatfish.core.turn import Turn
from fatfish.models.openai import Json

BLANK = "【资料】"
NOTE = (
    "为了回这条消息，你已经读过资料（这里不显示），读完决定调用 {wanted}。"
    "这一轮已经调用过：{done}。现在只管这一步：对方自己的话需要它，就照对方的话填参数调用，"
    "别重复，再搜就换个说法；对方没要，就只回“不用”。"
    f"时间只有资料里才有，when 就只写{BLANK}；要搜的名字只有资料里才有，query 里就用{BLANK}代替，"
    "系统会填上。别的参数照对方说过的话写，笼统些也行。"
)
OFFERED = "你上一条回复问过对方要不要提醒，对方答应就是要。"
NAMES_CHARS, LONGEST_QUERY = 30, 128
_SENTENCE = re.compile(r"[^。！!？?\n]+[？?]?")
_OF_REMINDING, _ASKS = re.compile("(?i)提醒|[叫喊]你|remind"), re.compile("[?？吗]|要不要")


def wanted(tools: Mapping[str, Tool], calls: list[Json]) -> list[Json]:
    return [call for call in calls if (tool := tools.get(_name(call))) and tool.borrows]


def note(turn: Turn, informed: list[Json], progress: Progress) -> str:
    """It holds no word that the model wrote after reading."""
    names = sorted({_name(call) for call in informed})
    own = (call["function"] for call in progress.own_calls if _name(call) in names)
    done = "；".join(f"{one['name']} {one['arguments']}" for one in own)
    text = NOTE.format(wanted="、".join(names), done=done or "无")
    return text + OFFERED if _has_offered(turn) else text


def _has_offered(turn: Turn) -> bool:
    """A bare 好 asks for a reminder only if the person has just read the question."""
    hers = [line for line in turn.history if line.role == "assistant"]
    last = (line.text for line in hers if line.is_retold and line.turn == hers[-1].turn)
    sentences = _SENTENCE.findall("\n".join(last))
    return any(_OF_REMINDING.search(one) and _ASKS.search(one) for one in sentences)


def filled(
    tools: Mapping[str, Tool], own: list[Json], informed: list[Json], quoted: str, prompt: str
) -> list[Json]:
    """The calls that may run. Each takes what it left blank from the next informed one like it."""
    calls, left = [], list(informed)
    for call in own:
        name = _name(call)
        if twin := next((one for one in left if _name(one) == name), None):
            left.remove(twin)
        tool, arguments = tools[name], _arguments(call)
        value = str(arguments.get(tool.borrows))
        if BLANK in value and twin:
            lent = str(_arguments(twin).get(tool.borrows) or "")
            if tool.quotes:  # it leaves the machine, while a time is only parsed
                names = _names(lent, quoted, prompt)
                lent = names and value.replace(BLANK, names, 1).replace(BLANK, "")
            arguments[tool.borrows] = lent or BLANK
        if BLANK not in (written := json.dumps(arguments, ensure_ascii=False)):
            calls.append(call | {"function": {"name": name, "arguments": written}})
    return calls


def _names(query: str, quoted: str, prompt: str) -> str:
    """What the query took from the strangers' words. No long number, and nothing that she knows."""
    names = []
    for word in re.findall(r"\w+", query[:LONGEST_QUERY]):
        same = SequenceMatcher(None, word, quoted, autojunk=False).find_longest_match()
        name = word[same.a : same.a + same.size]
        if same.size > 1 and name not in prompt and not re.search(r"\d{3}", name):
            names.append(name)
    return " ".join(names)[:NAMES_CHARS]


def _name(call: Json) -> str:
    return str(call["function"]["name"])


def _arguments(call: Json) -> Json:
    try:
        return dict(json.loads(call["function"]["arguments"]))
    except (ValueError, TypeError, RecursionError):
        return {}
