"""Settings for how long she waits for a person to finish."""

from fatfish.core.settings.fields import Section, setting


class Debounce(Section):
    enabled: bool = setting(
        True,
        "等你说完再回：连着发的几条会一起回答",
        "Wait until you finish: quick messages get one answer",
        common=True,
    )
    fixed: bool = setting(
        False,
        "每次都等满：不看你是不是还在打字，回得慢，但不会白想",
        "Always wait in full: slower, but no request is made in vain",
    )
    short_wait_ms: int = setting(
        15000,
        "短消息后最多等待（毫秒）",
        "Longest silence after a short message (ms)",
        ge=0,
        le=600_000,
    )
    long_wait_ms: int = setting(
        25000,
        "长消息后最多等待（毫秒）",
        "Longest silence after a long message (ms)",
        ge=0,
        le=600_000,
    )
    max_wait_ms: int = setting(
        180000, "总共最多等待（毫秒）", "Longest wait in all (ms)", ge=0, le=3_600_000
    )
    char_threshold: int = setting(
        20, "多少字算长消息", "Characters in a long message", ge=1, le=10_000
    )
