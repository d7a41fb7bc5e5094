"""The official QQ bot as a channel."""

from fatfish.channels.linked import Card, LinkedChannel
from fatfish.channels.qqbot import gateway, onboarding, quota, receiving, sending
from fatfish.channels.qqbot.events import NAME


class QQBot(LinkedChannel):
    name, title, faults = NAME, "QQ", NAME
    card = Card(
        title=("QQ 机器人", "QQ bot"),
        about=(
            "腾讯官方的机器人：扫一下码就好，不用装别的，也不用另找一个 QQ 号。",
            "Tencent's official bot: one scan, with nothing to install and no second account.",
        ),
        how=(
            "用你自己的手机 QQ 扫码，照着提示创建机器人。谁扫的码，她就认谁是你。",
            "Scan it with QQ on your own phone, and create the bot. She takes the scanner for you.",
        ),
    )
    sends_images = sends_voice = True
    jobs = receiving.ARRIVALS.jobs
    local_keys = (gateway.SESSION, quota.KEYS)

    new_code = staticmethod(onboarding.new_code)
    poll_code = staticmethod(onboarding.poll_code)
    listen = staticmethod(gateway.listen)
    shape = staticmethod(sending.shape)
    send = staticmethod(sending.send)
    find = staticmethod(sending.find)
    reaches = staticmethod(quota.reaches)
