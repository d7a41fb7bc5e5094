"""The WeChat bot as a channel."""

from fatfish.channels.linked import Card, LinkedChannel
from fatfish.channels.wechat import onboarding, receiving, sending, window
from fatfish.channels.wechat.client import NAME


class WeChat(LinkedChannel):
    name, title, faults = NAME, "微信", NAME
    card = Card(
        title=("微信", "WeChat"),
        about=(
            "腾讯官方的微信机器人，只和你私聊。你每说一句，她在一天内最多能发十条，之后要等你再开口。",
            "Tencent's official bot, for you alone. After each message of yours she may send ten, "
            "within a day.",
        ),
        how=(
            "用你自己的手机微信扫码并确认，再给她发一句话。谁扫的码，她就认谁是你。",
            "Scan it with WeChat on your own phone, then write to her. She takes the scanner "
            "for you.",
        ),
        is_experimental=True,
    )
    sends_images = True
    jobs = receiving.ARRIVALS.jobs
    local_keys = lasting_keys = (receiving.CURSOR, window.KEYS, sending.GIVES_IDS)

    new_code = staticmethod(onboarding.new_code)
    poll_code = staticmethod(onboarding.poll_code)
    listen = staticmethod(receiving.listen)
    shape = staticmethod(sending.shape)
    send = staticmethod(sending.send)
    reaches = staticmethod(window.reaches)
