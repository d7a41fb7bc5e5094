"""What she is made of: the one list of her channels, and the one of her capabilities."""

from fatfish.care.capability import Care
from fatfish.channels.alerts.channel import Alerts
from fatfish.channels.bili.channel import Bilibili
from fatfish.channels.console.channel import Console
from fatfish.channels.dsh.channel import Dsh
from fatfish.channels.onebot.channel import OneBot
from fatfish.channels.open_groups import OpenGroups
from fatfish.channels.qqbot.channel import QQBot
from fatfish.channels.saying import Saying
from fatfish.channels.wechat.channel import WeChat
from fatfish.conversation.bot_loops import Loops
from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.channel import Channel
from fatfish.core.env import Env
from fatfish.core.store import Db, Nudge
from fatfish.diary.capability import Diary
from fatfish.doings.capability import Doings
from fatfish.forgetting.capability import Forgetting
from fatfish.memory.capability import Memory
from fatfish.mood.capability import Mood
from fatfish.outbox.interruption import Interruption
from fatfish.persona.capability import Lore
from fatfish.pictures.capability import Pictures
from fatfish.promises.capability import Promises
from fatfish.stickers.capability import Stickers
from fatfish.voice.capability import Voice
from fatfish.web.capability import Web

CHANNELS: tuple[Channel, ...] = (
    OneBot(),
    QQBot(),
    WeChat(),
    Bilibili(),
    Dsh(),
    Console(),
    Alerts(),
)
"""In the order in which she tries them to reach the owner."""

CAPABILITIES: tuple[Capability, ...] = (
    Interruption(),
    Promises(),
    Care(),
    Mood(),
    Memory(),
    Forgetting(),
    Lore(),
    Diary(),
    Doings(),
    Web(),
    Voice(),
    Stickers(),
    Pictures(),
    Saying(),
    OpenGroups(),
    Loops(),
)
"""In the order in which they enter the prompt."""


def assemble(env: Env, db: Db, nudge: Nudge) -> App:
    return App(env, db, nudge, CHANNELS, CAPABILITIES)
