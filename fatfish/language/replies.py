"""From what a model wrote to what a person may see. Only what is certainly not her words goes."""

import re
from collections.abc import Iterable, Sequence

from fatfish.core.text import plain, printable

SILENCE, SEND = "[沉默]", "[发送]"
CUT_OFF = "……（话没说完就断了）"
LONGEST_ASIDE = 20
OMITTED = "（略）"
"""What the history has in place of a reply that is left out."""

_FLAGS = re.DOTALL | re.IGNORECASE
# An answer may well be about the tags below. So they stay in code, and within a sentence.
_CODE = r"```.*?```|`[^`\n]{1,200}`"
_KEPT = rf"(?P<kept>{_CODE})"
_BETWEEN_SENTENCES = r"(?<![^\n。！？!?.~～…>])[ \t]*"
_VENDOR = r"(?:\w{1,20}:)?"
_BARS = r"\s*[|｜]+\s*"

_THINK = (
    rf"<{_VENDOR}think(?:ing)?>|◁think▷|\[THINK\]|<\|begin_of_thought\|>|<\|channel\|>analysis",
    rf"</{_VENDOR}think(?:ing)?>|◁/think▷|\[/THINK\]|<\|end_of_thought\|>"
    r"|(?:<\|start\|>assistant)?<\|channel\|>final",
)
_NOTES = "thought|reasoning|analysis|context|tool_response|tool_result"
# What opens and closes a hidden block. Thinking comes first, since it may quote the others.
_BLOCKS = (_THINK, (f"<(?:{_NOTES})>", f"</(?:{_NOTES})>"))
_TOKEN = r"(?:<[|｜][a-z][a-z_▁ ]{2,40}[|｜]>){1,8}"
_STRAY = re.compile(rf"{_KEPT}|{_BETWEEN_SENTENCES}{_TOKEN}|{_TOKEN}(?=\n|\Z)", _FLAGS)
_WRAPPED = re.compile(r"\A\s*<answer>(.*?)(?:</answer>\s*)?\Z", re.DOTALL)

# A tag that opens a call is followed by the call, where one that is spoken of is followed by words.
_CALLS = "tool_calls?|function_calls?|tool_use"
_TAG_CALL = re.compile(
    rf"{_KEPT}|<{_VENDOR}(?P<tag>(?:{_CALLS})(?=>\s*+(?a:\w*+)\s*+(?:[{{\[(]|<\w|\Z))"
    rf"|(?:invoke|function)(?=\s+name=|=\w))(?:.*?</{_VENDOR}(?P=tag)>|.*)(?:\s*</(?:{_CALLS})>)?",
    _FLAGS,
)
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
# A bridge's codes, and our own notes about messages, which a model may imitate.
_NOTE = "表情包?|图片|语音|戳一戳"
_IMITATION = re.compile(
    rf"{_KEPT}|(?i:\[CQ:)[\w.-]+(?:,(?:[^\[\]\n]|\[[^\[\]\n]*\])*+)?(?:\]|$)"
    rf"|\[(?:你发了)?(?:{_NOTE})[:：][^\]\n]{{0,200}}\](?!\()|^\[(?:{_NOTE})\]$"
    rf"|\A\s*\[\d+年\d+月\d+日 周. \d\d:\d\d\]|\A\s*{OMITTED}\s*\Z",
    re.DOTALL | re.MULTILINE,
)
_MARK = re.compile(r"\A\s*[\[【［]沉默[\]】］]\W*|[\[【［]沉默[\]】］][\s。.]*\Z")
_LABEL = r"(?:\[{0}\(\d+\)\]|(?:\*\*|[\[【])?{0}(?:\*\*|[\]】])? ?(?:：|:(?![)(/DP]))(?:\*\*)?) *"
_PAUSE = r"[\s，。！？!?~～…、,；;]"
_SENTENCE_END = re.compile(r"(?<=[。！？!?\n])")


def clean(text: str, names: Iterable[str] = (), *, is_cut: bool = False) -> str:
    """Without reasoning, markup, imitated notes, or one of her own `names` as a speaker's label."""
    text = printable(_MARK.sub("", _IMITATION.sub(_only_kept, _visible(text, is_cut)))).strip()
    for name in filter(None, names):
        label = _LABEL.format(re.escape(name))
        lines = text.split("\n")
        is_on_each = all(re.match(label, line) for line in lines if line.strip())
        text = re.sub(f"(?m)^{label}" if is_on_each else rf"\A{label}", "", text).strip()
    return _once(text) if plain(text) else ""


def draft(text: str, names: Iterable[str] = ()) -> str:
    """What can be shown of an answer that is still arriving: nothing that may become a tag."""
    shown = clean(re.sub(r"[<\[【][^<>\[\]【】\n]{0,200}\Z", "", text), names, is_cut=True)
    return re.split(_THINK[0], shown, maxsplit=1)[0]


def has_tool_markup(text: str) -> bool:
    """The model tried to call a tool in its text, so its words may claim what never happened."""
    in_tags = any(not found["kept"] for found in _TAG_CALL.finditer(text))
    return in_tags or bool(_VENDOR_CALL.search(text) or _JSON_CALL.search(text))


def has_silence_mark(text: str) -> bool:
    return bool(_MARK.search(_visible(text)))


def is_silence(text: str) -> bool:
    """Whether she wrote the agreed mark, with at most a few words of why."""
    return has_silence_mark(text) and len(clean(text)) <= LONGEST_ASIDE


def joined(texts: Sequence[str], sent: Iterable[str] = ()) -> str:
    """A turn's texts as one reply, in which nothing is said twice or has been `sent` already."""
    said, kept = list(sent), []
    for text in texts:
        if fresh := _unsaid(text, said):
            kept.append(fresh)
            said.append(text)
    return "\n".join(kept)


def gist(text: str) -> str:
    """The same for two texts that differ only in their pauses."""
    return re.sub(_PAUSE, "", text)


def _unsaid(text: str, said: Iterable[str]) -> str:
    """Without the whole clauses that repeat what has been said, however they are punctuated."""
    rest = text
    for earlier in said:
        sentences = [one for one in _SENTENCE_END.split(earlier) if len(gist(one)) > 5]
        for letters in filter(None, map(gist, [earlier, *sentences])):
            if letters == gist(rest) or (len(letters) > 3 and letters in gist(rest)):
                again = f"{_PAUSE}*".join(map(re.escape, letters))
                rest = re.sub(rf"(?:\A|(?<={_PAUSE})){again}(?:{_PAUSE}+|\Z)", "", rest)
    if rest == text:
        return text
    return rest.strip().rstrip("，,、；;") if gist(rest) else ""


def _visible(text: str, is_cut: bool = False) -> str:
    text = _JSON_CALL.sub("", _VENDOR_CALL.sub("", text))
    if re.search(r"[<◁\[]", text):
        for start, end in _BLOCKS:
            text = _without_blocks(text, start, end, is_cut)
    return _WRAPPED.sub(r"\1", _STRAY.sub(_only_kept, _TAG_CALL.sub(_only_kept, text)))


def _without_blocks(text: str, start: str, end: str, is_cut: bool) -> str:
    def shown(block: re.Match[str]) -> str:
        is_hidden = block["end"] or is_cut or not text[: block.start()].strip()
        return "" if is_hidden and not block["kept"] else block[0]

    # A chat template may have written the opening tag, so that the answer has only the closing one.
    unopened = rf"\A(?>{_CODE}|(?!{start}).)*(?:{_BETWEEN_SENTENCES}(?:{end})|(?:{end})(?=\n))"
    text = re.sub(unopened, "", text, flags=_FLAGS)
    blocks = rf"{_KEPT}|{_BETWEEN_SENTENCES}(?:{start}).*?(?P<end>{end}|\Z)"
    return re.sub(blocks, shown, text, flags=_FLAGS)


def _only_kept(found: re.Match[str]) -> str:
    return found["kept"] or ""


def _once(text: str) -> str:
    """A model may write its whole answer again and again. 生日快乐！生日快乐！ is not that."""
    letters = [at for at, letter in enumerate(text) if not letter.isspace()]
    packed = "".join(text.split())
    period = (packed * 2).find(packed, 1)
    if not 0 < period < len(packed):
        return text
    first, rest = text[: letters[period - 1] + 1], text[letters[period - 1] + 1 :]
    is_apart = rest[0] == "\n" or (period >= 10 and (rest[0] == " " or not first[-1].isalnum()))
    return first if is_apart and len(set(filter(str.isalpha, first))) > 5 else text
