from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from fatfish.core.scope import OWNER, Scope
from fatfish.core.settings import Settings
from fatfish.persona.preset import BUILT_IN, built_in
from fatfish.persona.voice import CONDUCT, address, persona_text

OTHERS = [Scope("person:qq:7"), Scope("group:8"), Scope("person:bili:9")]


def text_for(scope=OWNER, top=None, **persona):
    settings = Settings.model_validate({"persona": persona, **(top or {})})
    return persona_text(SimpleNamespace(settings=settings), scope)


@pytest.mark.parametrize("preset", BUILT_IN)
def test_each_preset_is_an_adult_who_reasons_in_chinese(preset):
    text = text_for(preset=preset)

    assert built_in(preset).apparent_age >= 18
    assert "简体中文" in text.splitlines()[0]
    assert built_in(preset).examples in text
    assert "{{" not in text


@pytest.mark.parametrize("scope", OTHERS)
def test_what_the_owner_wrote_about_themselves_reaches_nobody_else(scope):
    private = {
        "relation": "青梅竹马",
        "boundaries": "别提离婚",
        "fixedMemories": "在吃舍曲林",
        "extra": "工资八千",
    }
    top = {"ownerName": "周宁"}

    assert all(words in text_for(OWNER, top, **private) for words in private.values())
    assert text_for(scope, top, **private, intimacy=5, relationMode="partner") == text_for(scope)


@pytest.mark.parametrize("preset", BUILT_IN)
def test_no_preset_says_what_to_call_the_owner(preset):
    assert "主人" not in text_for(preset=preset, relationMode="pet", boundaries="别催", intimacy=5)


@pytest.mark.parametrize(
    ("settings", "wished", "sentence"),
    [
        ({}, "", "称呼对方“主人”，不必句句都叫。"),
        ({"persona": {"address": "宝", "intimacy": 5}}, "阿青", "称呼对方“阿青”，常挂在嘴边。"),
        (
            {"persona": {"address": "宝", "intimacy": 2}},
            "",
            "平时只说“你”，必要时才称呼对方“主人”。",
        ),
        ({"ownerName": "周宁"}, "你", "对方名叫周宁。对对方只说“你”，不加称呼。"),
    ],
)
def test_the_address_is_one_sentence_and_a_wish_comes_first(settings, wished, sentence):
    assert address(Settings.model_validate(settings), wished) == sentence


def test_a_relation_mode_replaces_the_free_text():
    text = text_for(relationMode="workmate", relation="青梅竹马")

    assert "工作搭子" in text
    assert "青梅竹马" not in text


def test_intimacy_changes_warmth_and_never_a_boundary():
    texts = {text_for(intimacy=level, boundaries="别催婚") for level in range(1, 6)}

    assert len(texts) == 5
    assert all("别催婚" in text and text.endswith(CONDUCT) for text in texts)


def test_a_field_replaces_the_presets_text_for_everyone():
    text = text_for(OTHERS[1], character="急性子", apparentAge="３０", publicBoundaries="不聊股票")

    assert all(words in text for words in ("急性子", "30 岁", "不聊股票"))
    assert built_in("fish").character not in text


def test_she_cannot_be_made_a_minor():
    with pytest.raises(ValidationError, match="adult"):
        text_for(apparentAge=17)
