import base64
import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from fatfish.core.errors import BadInput, TooLarge
from fatfish.persona.cards import CARD_BYTES, read_card

FIELDS = {
    "name": "阿岚",
    "description": "<BOT>在山脚开茶馆。\r\n认识{{User}}三年了。",
    "personality": "慢性子",
    "scenario": "<user>是常客",
    "first_mes": "来啦？",
    "mes_example": "<START>\n{{user}}: 喝什么\n{{char}}: 老样子",
}


def card(spec="chara_card_v2", **more):
    return json.dumps({"spec": spec, "data": FIELDS | more}, ensure_ascii=False).encode()


def png(**chunks):
    info, out = PngImagePlugin.PngInfo(), io.BytesIO()
    for keyword, data in chunks.items():
        info.add_text(keyword, base64.b64encode(data).decode())
    Image.new("RGB", (2, 2)).save(out, "PNG", pnginfo=info)
    return out.getvalue()


def zipped(name, data):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return out.getvalue()


FORMS = {
    "v1": json.dumps(FIELDS).encode(),
    "v2": card(),
    "v3 with nulls": card("chara_card_v3", nickname=None, character_book=None, unknown=1),
    "bom": b"\xef\xbb\xbf" + card(),
    "utf-16": card().decode().encode("utf-16"),
    "png": png(chara=card()),
    "png with both": png(chara=card(name="旧名"), ccv3=card("chara_card_v3")),
    "charx": zipped("card.json", card("chara_card_v3")),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_card_gives_the_same_preset(form):
    preset = read_card(FORMS[form]).preset

    assert (preset.name, preset.character) == ("阿岚", "慢性子")
    assert preset.background == "{{char}}在山脚开茶馆。\n认识{{user}}三年了。"
    assert preset.relation == "{{user}}是常客"
    assert preset.examples == "{{char}}: 来啦？\n\n{{user}}: 喝什么\n{{char}}: 老样子"


def test_lore_stays_lore():
    entries = [
        {"keys": [], "content": "@@depth 4\n茶馆叫半山。", "constant": True},
        {"keys": ["后山", " "], "content": "后山有口井。"},
        {"keys": ["猫"], "content": "废稿", "enabled": False},
    ]
    read = read_card(card(character_book={"entries": entries}, alternate_greetings=["早"]))

    assert read.preset.background.endswith("三年了。")
    assert [(lore.keys, lore.constant, lore.text) for lore in read.preset.lore] == [
        ((), True, "茶馆叫半山。"),
        (("后山",), False, "后山有口井。"),
    ]
    assert (read.unused, read.too_long) == (["alternate_greetings"], [])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("爱喝{{random:龙井,普洱}}，{{Pick::甜的, 糯的::咸的}}", "爱喝龙井，甜的, 糯的"),
        ("{{random::{{user}}的猫::狗}}", "{{user}}的猫"),
        ("好感{{getvar::好感}}{{getvar::没设过}}", "好感30"),
        ("{{ Char }}{{newline}}{{// 注释}}{{roll:d6}}{{time}}{{trim}}在", "{{char}}\n在"),
        ("前<% if (a > 1) { %>中<% } %>后", "前中后"),
        ('状态{{setvar::s::{"a": 1} }}栏 {"a": {"b": 1}}', '状态栏 {"a": {"b": 1}}'),
    ],
)
def test_a_macro_is_worked_out_or_removed(written, meant):
    read = read_card(card(description=written, scenario="{{setvar::好感::30}}"))

    assert read.preset.background == meant


NOT_CARDS = {
    "holds no character card": png(),
    "cut short": png(chara=card())[:60],
    "not a PNG": b"\xff\xd8\xff\xe0 a photo",
    "no card.json": zipped("notes.txt", "hello"),
    "JSON cannot be read": b"hello",
    "UTF-8": card().decode().encode("gbk"),
    "one object": b"[]",
    "no character name": b'{"temperature": 1}',
    "its spec": card("lorebook_v3"),
    "is empty": b'{"name": "Lan", "personality": ""}',
    "personality": card(personality=["慢"]),
}


@pytest.mark.parametrize("cause", NOT_CARDS)
def test_what_is_not_a_card_is_refused_with_the_cause(cause):
    with pytest.raises(BadInput, match=cause):
        read_card(NOT_CARDS[cause])


def test_an_archive_is_not_unpacked_past_the_limit():
    with pytest.raises(TooLarge):
        read_card(zipped("card.json", b" " * (CARD_BYTES + 10)))


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(sorted(FORMS)), st.integers(0, 10_000), st.binary(max_size=4))
def test_a_damaged_card_is_read_or_refused_and_never_crashes(form, place, damage):
    data = FORMS[form]
    at = place % len(data)
    try:
        assert read_card(data[:at] + damage + data[at + 2 :]).preset.title
    except BadInput as refusal:
        assert str(refusal)


def test_other_json_with_a_name_and_a_description_is_not_a_card():
    with pytest.raises(BadInput, match="not a card: it has no spec"):
        read_card(b'{"name": "left-pad", "description": "pads", "version": "1.0"}')


def test_a_text_that_is_too_long_is_named_as_the_card_names_it():
    with pytest.raises(BadInput, match=r"scenario: .* at most 500000"):
        read_card(json.dumps({"name": "阿岚", "scenario": "字" * 500_001}).encode())
