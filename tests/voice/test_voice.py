import base64
import io
import wave

import pytest

from fatfish.channels.onebot.channel import OneBot
from fatfish.models import metered
from tests.support.bridge import segment
from tests.support.model import calls
from tests.support.outside import FakeOutside, wav

WORDS = "晚安，做个好梦"
SPEAK = calls("fish_speak", text=WORDS)


@pytest.fixture
def outside(world):
    with FakeOutside() as fake:
        there = {"baseUrl": fake.url, "apiKey": "sk-voice"}
        world.configure(voice=there, web=there)
        yield fake


def sounds(world):
    return list(world.app.env.media_dir.rglob("*.wav"))


def form_of(data):
    with wave.open(io.BytesIO(data)) as file:
        return file.getframerate(), round(file.getnframes() / file.getframerate(), 2)


@pytest.mark.parametrize(("provider", "rate"), [("deepseek", 24000), ("openai", 22050)])
def test_she_speaks_on_qq_and_her_words_are_in_her_history(
    world, model, bridge, outside, provider, rate
):
    world.configure(voice={"provider": provider})
    outside.audio = wav(rate=rate, streamed=True)
    model.answers += [SPEAK, WORDS]
    world.qq("想听你说晚安")

    [[sent]] = [message["message"] for message in bridge.sent]
    assert sent["type"] == "record"
    assert form_of(base64.b64decode(sent["data"]["file"].removeprefix("base64://"))) == (24000, 0.5)
    world.qq("再见")
    assert f"[你发了语音]\n{WORDS}" in model.last_prompt
    spend = {one["purpose"]: one["cost"] for one in world.get("/usage")["items"][0]["purposes"]}
    assert spend["speak"] == (0.0039 if provider == "deepseek" else None)


def test_the_console_plays_it_and_a_delete_takes_the_sound(world, model, outside):
    model.answers += [SPEAK, ""]
    world.chat("想听你说晚安")
    [voice] = [one for line in world.get("/chat")["items"] for one in line["extras"]]
    with world.api.get(f"/media/{voice['audio']}") as played:
        assert (played.mimetype, form_of(played.data)) == ("audio/wav", (24000, 0.5))
    assert world.api.post("/chat", json={"images": [voice["audio"]]}).status_code == 422

    world.chat("/undo")
    assert sounds(world) == []


def test_another_delete_leaves_the_sound(world, model, outside):
    model.answers += [SPEAK, ""]
    world.chat("想听你说晚安")
    world.chat("说错了")
    world.chat("/undo")
    assert len(sounds(world)) == 1


@pytest.mark.parametrize("failure", [402, "cut", "silence", "not sound", "refused", "no voice"])
def test_a_voice_message_that_fails_goes_once_as_text(
    world, model, bridge, outside, failure, monkeypatch
):
    monkeypatch.setattr(metered, "SECONDS", 0.2)
    match failure:
        case "not sound":
            outside.audio = {"error": "Content Exists Risk"}
        case "refused":
            bridge.faults.append("refuse")
        case "no voice":
            monkeypatch.setattr(OneBot, "sends_voice", False)
        case _:
            outside.failure = failure
    model.answers += [SPEAK, WORDS]

    assert world.qq("想听你说晚安") == [WORDS]


def test_a_send_whose_answer_was_lost_is_not_doubled(world, model, bridge, outside):
    bridge.faults.append("lose_answer")
    model.answers += [SPEAK, ""]
    world.qq("想听你说晚安")
    world.wait(minutes=1)

    assert len(bridge.sent) == 1
    assert [row["state"] for row in world.get("/outbox")["items"]] == ["sent"]


@pytest.mark.parametrize(
    "text", ["看 https://a.example", "去 203.0.113.9/a", "用 `ls -l` 就行", "……", "长" * 201]
)
def test_code_links_and_speeches_are_not_spoken(world, model, outside, text):
    model.answers += [calls("fish_speak", text=text), "打字说"]

    assert world.qq("念给我听") == ["打字说"]
    assert outside.asked == []


def test_what_she_read_can_be_spoken_and_stays_out_of_the_next_prompt(world, model, outside):
    model.answers += [calls("fish_search", query="天气"), calls("fish_speak", text="明天小雨"), ""]
    world.qq("用语音说说明天的天气")
    world.qq("好")

    assert "你发了语音，你照网页或群聊回了一条" in model.last_prompt
    assert "小雨" not in model.last_prompt


def test_a_guest_past_their_share_gets_text(world, model, outside):
    world.configure(voice={"guestShare": 1})
    model.answers += [SPEAK, ""] * 2

    assert [world.qq("说句话", user=30003) for _ in range(2)] == [[""], [WORDS]]


@pytest.mark.parametrize("provider", ["deepseek", "openai"])
def test_the_service_transcribes_only_what_the_bridge_cannot(
    world, model, bridge, outside, provider
):
    world.configure(voice={"provider": provider})
    bridge.recordings["a.amr"] = wav()
    known, unknown = (bridge.event([segment("record", file="a.amr")]) for _ in range(2))
    bridge.speech[known["message_id"]] = "在吗"
    for event in (known, unknown):
        world.emit(event)
        world.work()

    assert "明天几点出发" in bridge.texts()[-1]
    assert "fish_speak 回语音" in model.last_prompt
    [(_, form, _)] = outside.asked
    assert (b"whisper-1" in form) is (provider == "openai")


def test_a_sample_uses_unsaved_settings_and_names_what_is_wrong(world, outside):
    assert world.post("/voice/sample", voice={"voice": "Tide"})["audio"].startswith("data:audio/")
    assert outside.asked[0][1]["voice_id"] == "tide"

    outside.failure = 402
    assert "余额" in world.api.post("/voice/sample", json={}).json["error"]["zh"]
    elsewhere = world.api.post("/voice/sample", json={"voice": {"baseUrl": f"{outside.url}/x"}})
    assert (elsewhere.status_code, len(outside.asked)) == (422, 2)
