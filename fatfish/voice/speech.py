"""Text to sound and sound to text, in DeepSeek's shape or in OpenAI's."""

from collections.abc import Callable

from urllib3 import encode_multipart_formdata

from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.settings import Settings
from fatfish.core.settings.world import Voice
from fatfish.models import metered, usage
from fatfish.voice import wav

# DeepSeek's list prices, in yuan. A Chinese character is billed as two.
FEE_A_CHARACTER, FEE_A_SECOND = 3 / 10_000, 0.78 / 3600
LARGEST_RECORDING = 8 << 20


def is_on(settings: Settings) -> bool:
    return settings.voice.enabled and metered.is_set_up(settings, settings.voice)


def spoken(app: App, scope: Scope, service: metered.Service, voice: Voice, text: str) -> bytes:
    """The text as a WAV file. Raises `metered.Failed`."""
    if voice.provider == "deepseek":
        body = {"text": text, "voice_id": voice.voice.lower() or "stella", "format": "wav"}
        sound = service.ask(service.at("/v1/tools/tts"), body)
    else:
        body = {"input": text, "model": voice.model, "voice": voice.voice or "nova"}
        sound = service.ask(_openai(service, "speech"), body | {"response_format": "wav"})
    sound = wav.playable(sound)
    billed = len(text) + sum("一" <= letter <= "鿿" for letter in text)
    usage.record_call(app, scope, "speak", voice.provider, billed * FEE_A_CHARACTER)
    return sound


def transcript(app: App, scope: Scope, line: Line, recording: Callable[[], bytes]) -> str:
    """The words of a voice message, if they can be had. `recording` fetches it, as WAV."""
    voice = app.settings.voice
    if not (is_on(app.settings) and 0 < len(sound := recording()) <= LARGEST_RECORDING):
        return ""
    try:
        with metered.using(app, scope, line, "listen", voice) as service:
            return _transcribed(app, scope, service, wav.playable(sound))
    except metered.Failed:
        return ""


def _transcribed(app: App, scope: Scope, service: metered.Service, sound: bytes) -> str:
    voice, is_deepseek = app.settings.voice, service.provider == "deepseek"
    model = [] if is_deepseek else [("model", voice.listening_model)]
    form, kind = encode_multipart_formdata([*model, ("file", ("voice.wav", sound, "audio/wav"))])
    url = service.at("/v1/tools/asr") if is_deepseek else _openai(service, "transcriptions")
    match service.json(url, form, {"Content-Type": kind}):
        case {"text": str(text)}:
            usage.record_call(
                app, scope, "listen", voice.provider, wav.seconds(sound) * FEE_A_SECOND
            )
            return text.encode(errors="ignore").decode().strip()
    raise metered.unreadable()


def _openai(service: metered.Service, what: str) -> str:
    has_path = service.url.count("/") > 2
    return f"{service.url}{'' if has_path else '/v1'}/audio/{what}"
