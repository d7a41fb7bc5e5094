"""Our parsers against an independent implementation, and against noise."""

import json
from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st
from nonebot.adapters.onebot.v11 import Message, MessageSegment

from fatfish.channels.onebot import reading, segments
from fatfish.channels.onebot.events import MessageEvent
from fatfish.core.line import Line

TRICKY = [
    "[",
    "]",
    "&",
    ",",
    "=",
    "&amp;",
    "&#91;",
    "&#44;",
    "[CQ:at,qq=all]",
    "鱼",
    " ",
    "\n",
    "a",
]
texts = (
    st.lists(st.sampled_from(TRICKY) | st.text(max_size=3), max_size=8).map("".join).filter(bool)
)
KINDS = ["image", "mface", "face", "reply", "at", "record", "json", "file", "forward", "dice", "x"]
NAMES = ["qq", "id", "url", "file", "data", "summary", "raw", "text", "meta", "title", "name"]
theirs = st.lists(
    st.builds(MessageSegment.text, texts)
    | st.builds(
        MessageSegment,
        st.sampled_from(KINDS),
        st.dictionaries(st.sampled_from(NAMES), texts, max_size=3),
    ),
    max_size=5,
).map(Message)
noise = st.recursive(
    st.none() | st.integers() | st.booleans() | texts | st.just("\ud83d"),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=3)
    ),
    max_leaves=6,
)


@given(theirs)
def test_both_wire_forms_are_read_as_nonebot_reads_them(message):
    array = [{"type": one.type, "data": one.data} for one in message]
    assert segments.parse(array) == [(one.type, one.data) for one in message]

    written = str(message)
    assert segments.parse(written) == [(one.type, one.data) for one in Message(written)]
    assert segments.text_of(segments.parse(written)) == message.extract_plain_text()


@given(texts, st.integers(10000, 10**10))
def test_what_we_build_is_what_nonebot_builds(text, number):
    built = [segments.at(str(number)), segments.text(text), segments.image("base64://aGk=")]
    at, words, image = (MessageSegment(**one) for one in built)

    assert (at, words) == (MessageSegment.at(number), MessageSegment.text(text))
    assert image.data["file"] == MessageSegment.image(b"hi").data["file"]
    assert [one.type for one in Message(str(at + words + image))] == ["at", "text", "image"]


@given(
    texts
    | st.lists(
        noise | st.fixed_dictionaries({"type": st.sampled_from([*KINDS, "text"]), "data": noise}),
        max_size=4,
    )
)
def test_any_message_becomes_a_line_that_can_be_stored(message):
    event = {"message_type": "private", "self_id": 1, "user_id": 2, "message_id": -3, "time": 4}
    line = MessageEvent(**event, message=message).to_line("qq:2", datetime.now(UTC), "小鱼")

    assert Line.model_validate_json(line.dump()).content == line.content


@given(noise)
def test_any_card_is_read_or_called_unreadable(card):
    _, [extra] = reading.read([segments.Segment("json", {"data": json.dumps(card)})], "1")

    assert extra.kind in ("card", "unreadable")
    assert extra.dump()
