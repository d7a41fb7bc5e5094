"""From what a model wrote to what a person may see."""

import re
from collections.abc import Iterable

from fatfish.core.text import plain, printable

SILENCE = "[沉默]"

_FLAGS = re.DOTALL | re.IGNORECASE
# Code is matched only to be kept: an answer may well be about one of these tags.
_CODE = r"(```.*?```|`[^`\n]{1,200}`)"
_THOUGHTS = "think|thinking|thought|reasoning|analysis|context"
_CALLS = "tool_calls?|function_calls?|tool_use|tool_response|tool_result|invoke|function"
# A tag may have a vendor's prefix. `List<Context>` is a type, not a tag.
_OPEN = r"<(?!(?-i:Context|Function)\b)\s*(?:\w{1,20}:)?"
_CLOSE = r"</\s*(?:\w{1,20}:)?"
_BARS = r"\s*[|｜]+\s*"

# Other vendors' ways to mark reasoning, turned into the usual one.
_THINK_START = re.compile(r"◁think▷|\[THINK\]|<\|begin_of_thought\|>|<\|channel\|>analysis")
_THINK_END = re.compile(
    r"◁/think▷|\[/THINK\]|<\|end_of_thought\|>|(?:<\|start\|>assistant)?<\|channel\|>final"
)
_HIDDEN = re.compile(
    rf"{_CODE}|{_OPEN}({_THOUGHTS}|{_CALLS})(?:[\s=][^<>]{{0,200}})?>.*?(?:{_CLOSE}\2\s*>|\Z)"
    rf"|{_CLOSE}(?:{_CALLS})\s*>|</?answer>|<[|｜][^<>\n]{{1,40}}[|｜]>",
    _FLAGS,
)
_LONE_END = re.compile(rf"{_CODE}|{_CLOSE}(?:{_THOUGHTS})\s*>", _FLAGS)
# No answer is about these, so they go even from code: up to their last end mark, or to the end.
_VENDOR_CALL = re.compile(
    rf"(?:</?{_BARS}(?:DSML|tool)|\[TOOL_CALLS\])"
    rf"(?:(?>.*(?:</{_BARS}DSML{_BARS}(?:\w*calls|invoke)\s*|<{_BARS}tool[^<>]{{0,20}}end{_BARS})>)"
    rf"(?!.*</?{_BARS}(?:DSML|tool))|.*)",
    _FLAGS,
)
_JSON_CALL = re.compile(
    r'^(?:```\w*\s*)?\[?\{[^\n]{0,80}?\s*"name": ?"(?:fish_\w+|diary|diary_open)",\s*'
    r'"(?:arguments|parameters)".*',
    re.DOTALL | re.MULTILINE,
)
_TAG_CALL = re.compile(rf"{_CODE}|{_OPEN}(?:{_CALLS})[\s=>]", _FLAGS)
# QQ's codes, and our own notes about messages, which a model may imitate.
_IMITATION = re.compile(
    rf"{_CODE}|(?i:\[CQ:)[\w.-]+(?:,(?:[^\[\]\n]|\[[^\[\]\n]*\])*+)?(?:\]|$)"
    r"|[\[【](?:表情包?|图片|语音|戳一戳)(?:[:：][^\]】\n]{0,200})?[\]】](?!\()"
    r"|\A\s*(?:\[(?:\d\d-\d\d \d\d:\d\d|[^\[\]\n]{0,40}\(\d{4,20}\))\]\s*)+",
    re.DOTALL | re.MULTILINE,
)
_SILENCE = re.compile(
    r"[\[【（(<]\s*(?:保持|选择)?(?:沉默|不回复|silent|silence|no[_ ]reply)\s*[\]】）)>]", _FLAGS
)
_ASIDE = re.compile(
    r"\A(?:沉默|不回复|NO_REPLY|[（(][^（）()]*(?:不回|不说|不接|不插|不打扰|沉默|安静)[^（）()]*[）)])\W*\Z"
    r"|(?:先|就|暂时?|还是)(?:不|别)去?(?:(?:打扰|吵)(?:[他她]|对方)|发送?消息)"
    r"|(?:\A|[我，,。])(?:还是|先|决定)?(?:选择|保持)(?:沉默|不回[复应]?)\W*\Z"
    r"|(?:不是|没有?)在?(?:[跟和对]我说|叫我).{0,12}不(?:回|接|插)|(?:无需|不需要)我?(?:回复|回应)"
)
LONGEST_ASIDE = 80


def clean(text: str, already_sent: Iterable[str] = ()) -> str:
    """Without reasoning, markup, context blocks, or words that the chat has had already."""
    text = _IMITATION.sub(_only_code, _visible(text))
    for sent in already_sent:
        text = text.replace(sent, "") if len(sent) > 4 or text.strip() == sent else text
    text = _SILENCE.sub("", printable(text))
    return _once(text.strip()) if plain(text) else ""


def draft(text: str) -> str:
    """What can be shown of an answer that is still arriving: nothing that may become a tag."""
    return clean(re.sub(r"[<\[【][^<>\[\]【】\n]{0,200}\Z", "", text))


def has_tool_markup(text: str) -> bool:
    """The model tried to call a tool in its text, so its words may claim what never happened."""
    in_tags = any(not found[1] for found in _TAG_CALL.finditer(text))
    return in_tags or bool(_VENDOR_CALL.search(text) or _JSON_CALL.search(text))


def is_silence(text: str) -> bool:
    """Whether she chose not to speak, by the agreed mark or in a note to herself."""
    said = clean(text)
    is_to_herself = len(said) <= LONGEST_ASIDE and not re.search("[你您]", said)
    return bool(_SILENCE.search(_visible(text)) or (is_to_herself and _ASIDE.search(said)))


def _visible(text: str) -> str:
    text = _THINK_END.sub("</think>", _THINK_START.sub("<think>", text))
    text = _HIDDEN.sub(_only_code, _JSON_CALL.sub("", _VENDOR_CALL.sub("", text)))
    ends = [found.end() for found in _LONE_END.finditer(text) if not found[1]]
    return text[max(ends, default=0) :]


def _only_code(found: re.Match[str]) -> str:
    return found[1] or ""


def _once(text: str) -> str:
    """Models sometimes write their whole answer again and again. 好的好的 is not that."""
    letters = [at for at, letter in enumerate(text) if not letter.isspace()]
    packed = "".join(text.split())
    period = (packed * 2).find(packed, 1)
    if not 0 < period < len(packed):
        return text
    first, rest = text[: letters[period - 1] + 1], text[letters[period - 1] + 1 :]
    is_apart = rest[0].isspace() or not first[-1].isalnum()
    return first if is_apart and period >= 5 and len(set(first)) > 3 else text
