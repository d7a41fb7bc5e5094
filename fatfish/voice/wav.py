"""Making a service's WAV fit to keep and send."""

import io
import struct
import wave

from fatfish.models import metered

RATE = 24_000
PLAYABLE_RATES = (8000, 16_000, 24_000, 32_000, 44_100, 48_000)
"""Both a bridge with no ffmpeg and DeepSeek's transcription take these."""


def playable(data: bytes) -> bytes:
    """Mono, with true sizes in its header: a service that streams writes false ones."""
    import numpy

    channels, rate, frames = _parsed(data)
    whole = len(frames) // (2 * channels)
    samples = numpy.frombuffer(frames, "<i2", whole * channels).reshape(-1, channels).mean(axis=1)
    if rate not in PLAYABLE_RATES:
        samples = numpy.interp(numpy.arange(0, whole, rate / RATE), numpy.arange(whole), samples)
        rate = RATE
    packed = io.BytesIO()
    with wave.open(packed, "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(rate)
        file.writeframes(samples.astype("<i2").tobytes())
    return packed.getvalue()


def seconds(data: bytes) -> float:
    channels, rate, frames = _parsed(data)
    return len(frames) / (2 * channels * rate)


def _parsed(data: bytes) -> tuple[int, int, bytes]:
    """The channels, the rate, and the 16-bit frames."""
    form, start = data.find(b"fmt ", 12, 4096), data.find(b"data", 36, 4096)
    if data[8:12] == b"WAVE" and 0 < form < start - 20 < len(data) - 28:
        channels, rate, bits = struct.unpack_from("<HI6xH", data, form + 10)
        size = int.from_bytes(data[start + 4 : start + 8], "little") or len(data)
        frames = data[start + 8 : start + 8 + size]
        if bits == 16 and channels in (1, 2) and rate >= 8000 and len(frames) >= 4:
            return channels, rate, frames
    raise metered.Failed("服务给的不是 16 位的 WAV", en="the service gave no 16-bit WAV")
