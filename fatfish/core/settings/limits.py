"""Settings for spending limits and alerts."""

from fatfish.core.settings.fields import Addresses, Section, setting


class Prices(Section):
    cached: float = setting(0.0, "命中缓存的输入", "Cached input", ge=0, le=100_000)
    uncached: float = setting(0.0, "其余输入", "Other input", ge=0, le=100_000)
    output: float = setting(0.0, "输出", "Output", ge=0, le=100_000)


class Limits(Section):
    daily_tokens: int = setting(
        2_000_000,
        "每天最多用多少 token：命中缓存的按十分之一算，你自己的聊天和提醒不受限",
        "Tokens a day: cached input counts a tenth; your own chat and reminders go on",
        common=True,
        ge=1,
    )
    turns_per_minute: int = setting(
        10,
        "别人每分钟最多聊几轮：0 表示不限",
        "Turns a minute for each other person: 0 is no limit",
        ge=0,
        le=10_000,
    )
    prices: Prices = setting(
        Prices,
        "单价：每百万 token 多少元，只用来估算花费；都是 0 就按 DeepSeek 的标价",
        "Prices: CNY a million tokens, for estimates only; all 0 uses DeepSeek's list prices",
    )


class Alerts(Section):
    urls: Addresses = setting(
        list,
        "出问题时通知到哪里：Bark、Server酱、邮件等 Apprise 地址，一行一个",
        "Where to send alerts: Apprise addresses (Bark, ServerChan, e-mail), one a line",
        secret=True,
        max_length=10,
    )
