"""Settings for the web, her voice, and the day that she has to herself."""

from typing import Literal

from fatfish.core.settings.fields import Section, Token, Url, setting


class Web(Section):
    enabled: bool = setting(
        True,
        "搜索和读链接：聊天用的是 DeepSeek 就直接能用，否则要在下面选一个服务",
        "Search and read links: this works as it is with DeepSeek; otherwise choose a service",
        common=True,
    )
    provider: Literal["deepseek", "bocha", "tavily", "searxng"] = setting(
        "deepseek",
        "搜索服务：不是 DeepSeek 时，网页由这台机器自己去读",
        "Search service: with any but DeepSeek, this machine fetches the pages itself",
        common=True,
    )
    base_url: Url = setting(
        "",
        "服务地址：留空用官方地址，SearXNG 必须填",
        "Service address: empty uses the usual one; SearXNG needs its own",
    )
    api_key: Token = setting(
        "",
        "搜索服务的密钥：和聊天是同一个服务就不用填",
        "Service key: not needed if this is the chat service",
        common=True,
        secret=True,
    )
    guest_share: int = setting(
        10, "别人每人每天能查几次", "Searches and pages a day for each other person", ge=0, le=1000
    )


class Voice(Section):
    enabled: bool = setting(
        True,
        "发语音、听语音：聊天用的是 DeepSeek 就直接能用，否则要在下面选一个服务",
        "Speak and listen: this works as it is with DeepSeek; otherwise choose a service",
        common=True,
    )
    provider: Literal["deepseek", "openai"] = setting(
        "deepseek", "语音服务", "Speech service", common=True
    )
    voice: str = setting(
        "",
        "音色：DeepSeek 有 stella（女声，默认）和 tide（男声）",
        "Voice: DeepSeek has stella (female, the default) and tide (male)",
        common=True,
        max_length=200,
    )
    base_url: Url = setting(
        "", "服务地址：留空用官方地址", "Service address: empty uses the usual one"
    )
    api_key: Token = setting(
        "",
        "语音服务的密钥：和聊天是同一个服务就不用填",
        "Service key: not needed if this is the chat service",
        secret=True,
    )
    model: str = setting(
        "tts-1", "合成模型：DeepSeek 用不到", "Speech model: DeepSeek needs none", max_length=200
    )
    listening_model: str = setting(
        "whisper-1",
        "识别模型：DeepSeek 用不到",
        "Transcription model: DeepSeek needs none",
        max_length=200,
    )
    guest_share: int = setting(
        5,
        "别人每人每天能用几条语音",
        "Voice messages a day for each other person",
        ge=0,
        le=1000,
    )


class Day(Section):
    enabled: bool = setting(
        True,
        "她有自己的一天：每天请模型编几件小事，对谁都讲同一套",
        "She has a day of her own: one request a day makes up a few doings, the same for everyone",
        common=True,
    )
