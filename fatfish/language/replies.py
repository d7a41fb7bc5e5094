"""From what a model wrote to what a person may see. Only what is certainly not her words goes."""

import re
from collections.abc import Iterable, Sequence

from fatfish.core.text import plain, printable

SILENCE = "[沉默]"
CUT_OFF = "……（话没说完就断了）"
LONGEST_ASIDE = 20

_FLAGS = re.DOTALL | re.IGNORECASE
_THOUGHTS = "think|thinking|thought|reasoning|analysis|context"
_CALLS = "tool_calls?|function_calls?|tool_use|tool_response|tool_result"
# A tag may have a vendor's prefix. `List<Context>` is a type, not a tag.
_OPEN = r"<(?!(?-i:Context)\b)(?:\w{1,20}:)?"
_CLOSE = r"</(?:\w{1,20}:)?"
_BARS = r"\s*[|｜]+\s*"
# An answer may well be about these tags. Then they stand in code, or set off within a sentence.
_SPOKEN_OF = (
    r"```.*?```|`[^`\n]{1,200}`"
    r"|(?<=\S[ “「\"'（(])(?:</\w{1,20}>|<(?P<spoken>\w{1,20})>"
    r"(?:[^<>\n]{0,12}</(?P=spoken)>|(?!.*</(?P=spoken)>)))(?=[ ”」\"'）)，。、])"
    r"|(?<=[一-鿿])<(?P<paired>\w{1,20})>[^<>\n]{0,6}</(?P=paired)>(?=[一-鿿])"
)
_KEPT = rf"(?P<kept>{_SPOKEN_OF})"
_NAMED_CALL = r"(?:invoke|function)(?=\s+name=|=\w)"

# Other vendors' ways to mark reasoning, turned into the usual one.
_THINK_START = re.compile(r"◁think▷|\[THINK\]|<\|begin_of_thought\|>|<\|channel\|>analysis")
_THINK_END = re.compile(
    r"◁/think▷|\[/THINK\]|<\|end_of_thought\|>|(?:<\|start\|>assistant)?<\|channel\|>final"
)
_HIDDEN = re.compile(
    rf"{_KEPT}|{_OPEN}(?P<tag>{_THOUGHTS}|{_CALLS}|{_NAMED_CALL})(?:(?:\s+\w+)?=[^<>]{{0,200}})?>"
    rf"(?:.*?{_CLOSE}(?P=tag)>|(?P<open>.*))"
    rf"|{_CLOSE}(?:{_CALLS})>"
    r"|<[|｜][a-z][a-z_▁ ]{2,40}[|｜]>",
    _FLAGS,
)
_WRAPPED = re.compile(r"\A\s*<answer>(.*?)(?:</answer>\s*)?\Z", re.DOTALL)
_LONE_END = re.compile(rf"{_KEPT}|{_CLOSE}(?:think(?:ing)?>|(?:{_THOUGHTS})>(?=\n))", _FLAGS)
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
_TAG_CALL = re.compile(rf"{_KEPT}|{_OPEN}(?:(?:{_CALLS})>|{_NAMED_CALL})", _FLAGS)
# A bridge's codes, and our own notes about messages, which a model may imitate.
_NOTE = "表情包?|图片|语音|戳一戳"
_IMITATION = re.compile(
    rf"{_KEPT}|(?i:\[CQ:)[\w.-]+(?:,(?:[^\[\]\n]|\[[^\[\]\n]*\])*+)?(?:\]|$)"
    rf"|\[(?:你发了)?(?:{_NOTE})[:：][^\]\n]{{0,200}}\](?!\()|^\[(?:{_NOTE})\]$"
    r"|\A\s*\[\d+年\d+月\d+日 周. \d\d:\d\d\]",
    re.DOTALL | re.MULTILINE,
)
_MARK = re.compile(r"\A\s*[\[【［]沉默[\]】］]\W*|[\[【［]沉默[\]】］][\s。.]*\Z")
_STAGE_DIRECTION = re.compile(r"[（(\[【<*_].*[）)\]】>*_]\W*", re.DOTALL)
_ABOUT_THEM = re.compile("对方|用户")
_SPOKEN_TO_THEM = re.compile(r"[你您]|[？?吗]\W*\Z")
_ABOUT_SPEAKING = re.compile(
    r"打扰|吵[他她]|沉默|安静|跳过|开口|时机|不适合|不合适|不[回发说]|消息|(?i:skip|silen|no.reply)"
)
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
    return clean(re.sub(r"[<\[【][^<>\[\]【】\n]{0,200}\Z", "", text), names, is_cut=True)


def has_tool_markup(text: str) -> bool:
    """The model tried to call a tool in its text, so its words may claim what never happened."""
    in_tags = any(not found["kept"] for found in _TAG_CALL.finditer(text))
    return in_tags or bool(_VENDOR_CALL.search(text) or _JSON_CALL.search(text))


def is_silence(text: str) -> bool:
    """Whether she wrote the agreed mark, with at most a few words of why."""
    return bool(_MARK.search(_visible(text))) and len(clean(text)) <= LONGEST_ASIDE


def may_be_aside(text: str) -> bool:
    """Whether an opener may be a note to herself. Nobody is waiting for it, so doubt drops it."""
    said = clean(text)
    if _MARK.search(_visible(text)) or _ABOUT_THEM.search(said):
        return True
    if _STAGE_DIRECTION.fullmatch(said) and not re.search(r"[）)\]】*]\s*\w", said):
        return True
    return not _SPOKEN_TO_THEM.search(said) and bool(_ABOUT_SPEAKING.search(said))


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
    def shown(found: re.Match[str]) -> str:
        if found["open"] is None:
            return _only_kept(found)
        # These may be XML's, unless one starts a line or the answer broke off.
        starts_line = not found.string[: found.start()].rpartition("\n")[2].strip()
        is_common = found["tag"].lower() in ("context", "analysis", "reasoning", "thought")
        return "" if is_cut or starts_line or not is_common else found[0]

    text = _THINK_END.sub("</think>", _THINK_START.sub("<think>", text))
    text = _HIDDEN.sub(shown, _JSON_CALL.sub("", _VENDOR_CALL.sub("", text)))
    ends = [found.end() for found in _LONE_END.finditer(text) if not found["kept"]]
    return _WRAPPED.sub(r"\1", text[max(ends, default=0) :])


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
