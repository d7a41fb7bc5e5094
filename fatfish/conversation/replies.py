"""From what a model wrote to what a person may see."""

import re
from collections.abc import Iterable

SILENCE = "[沉默]"

_CODE = r"(```.*?```|`[^`\n]{1,200}`)"
_THOUGHTS = "think|thinking|thought|reasoning|context"
_CALLS = "tool_calls?|function_calls?|tool_use|tool_response|invoke|function"
_BAR = r"\s*[|｜]+\s*"
_VENDOR_CALL = rf"</?{_BAR}(?:DSML|tool)|\[TOOL_CALLS\]"
# Code is matched only to be kept: an answer may well be about one of these tags.
_HIDDEN = re.compile(
    rf"{_CODE}|<\s*({_THOUGHTS}|{_CALLS})(?:[\s=][^<>]{{0,200}})?>.*?(?:</\s*\2\s*>|\Z)"
    rf"|</\s*(?:{_CALLS})\s*>|<[|｜][^<>\n]{{1,40}}[|｜]>",
    re.DOTALL | re.IGNORECASE,
)
_LONE_END = re.compile(rf"{_CODE}|</\s*(?:{_THOUGHTS})\s*>", re.DOTALL | re.IGNORECASE)
_VENDOR_BLOCK = re.compile(rf"(?:{_VENDOR_CALL}).*", re.DOTALL | re.IGNORECASE)
_CALL = re.compile(rf"{_CODE}|{_VENDOR_CALL}|<\s*(?:{_CALLS})[\s=>]", re.DOTALL | re.IGNORECASE)
# Our own notes about messages, which a model may imitate.
_IMITATION = re.compile(
    rf"{_CODE}|[\[【](?:表情包?|图片|语音|戳一戳)(?:[:：][^\]】\n]{{0,200}})?[\]】](?!\()"
    r"|\A\s*(?:\[(?:\d\d-\d\d \d\d:\d\d|[^\[\]\n]{0,40}\(\d{4,20}\))\]\s*)+",
    re.DOTALL,
)
_SILENCE = re.compile(
    r"[\[【（(<]\s*(?:保持|选择)?(?:沉默|silent|silence|no_reply)\s*[\]】）)>]", re.I
)
_ASIDE = re.compile(
    r"\A(?:沉默|NO_REPLY|[（(][^（）()]*(?:不回|不说|不接|不插|不打扰|沉默|安静)[^（）()]*[）)])\W*\Z"
    r"|(?:先|就|暂时|还是)(?:不|别)去?(?:打扰|吵|发消息给)(?:[他她]|对方)|(?:选择|保持)沉默\W*\Z"
    r"|(?:不是|没有?)在?(?:[跟和对]我说|叫我).{0,12}不(?:回|接|插)|(?:无需|不需要)(?:我)?(?:回复|回应)"
)


def clean(text: str, already_sent: Iterable[str] = ()) -> str:
    """Without reasoning, markup, context blocks, or words that the chat has had already."""
    text = _HIDDEN.sub(_only_code, _VENDOR_BLOCK.sub("", text))
    ends = [found.end() for found in _LONE_END.finditer(text) if not found[1]]
    text = _IMITATION.sub(_only_code, text[max(ends, default=0) :])
    for sent in already_sent:
        text = text.replace(sent, "") if len(sent) > 4 or text.strip() == sent else text
    return _once(_SILENCE.sub("", text).strip())


def draft(text: str) -> str:
    """What can be shown of an answer that is still arriving: nothing that may become a tag."""
    return clean(re.sub(r"[<\[【][^<>\[\]【】\n]{0,200}\Z", "", text))


def has_tool_markup(text: str) -> bool:
    """The model tried to call a tool in its text, so its words may claim what never happened."""
    return any(not found[1] for found in _CALL.finditer(text))


def is_silence(text: str) -> bool:
    """Whether she chose not to speak, by the agreed mark or in a note to herself."""
    said = clean(text)
    marked = _SILENCE.search(text.rpartition("</think>")[2])
    return bool(marked or (len(said) <= 80 and _ASIDE.search(said)))


def _only_code(found: re.Match[str]) -> str:
    return found[1] or ""


def _once(text: str) -> str:
    """Models sometimes write their whole answer twice. 好的好的 is not that."""
    first, second = text[: len(text) // 2].strip(), text[(len(text) + 1) // 2 :].strip()
    is_apart = not text[len(text) // 2 :][:1].strip() or not first[-1:].isalnum()
    return (
        first if first == second and len(first) >= 5 and is_apart and len(set(first)) > 3 else text
    )
