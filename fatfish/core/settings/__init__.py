"""Every setting, in one typed model. Forms and the reference are generated from it."""

from functools import cached_property
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import model_validator

from fatfish.core.errors import BadValue
from fatfish.core.line import OWNER_SPEAKER
from fatfish.core.settings.bili import Bili
from fatfish.core.settings.care import Care, Mood, Schedule
from fatfish.core.settings.diary import Diary, Journal, Notebook
from fatfish.core.settings.dsh import Desktop, Outbound
from fatfish.core.settings.embeddings import Embeddings
from fatfish.core.settings.fields import Name, Names, Section, ZoneName, setting
from fatfish.core.settings.limits import Alerts, Limits
from fatfish.core.settings.link import Link
from fatfish.core.settings.llm import Llm
from fatfish.core.settings.memory import Memory
from fatfish.core.settings.persona import Persona
from fatfish.core.settings.qq import QQ, Identity
from fatfish.core.settings.qqbot import QQBot
from fatfish.core.settings.world import Day, Voice, Web
from fatfish.core.text import plain


class Settings(Section):
    enabled: bool = setting(
        True,
        "总开关：关掉后她不记也不回，提醒照常",
        "Master switch: off, nothing is stored or answered; reminders still fire",
        common=True,
    )
    self_name: Name = setting(
        "大肥鱼", "她的名字", "Her name", common=True, min_length=1, max_length=40
    )
    owner_name: Name = setting(
        "主人", "她怎么叫你", "What she calls you", common=True, min_length=1, max_length=40
    )
    self_aliases: Names = setting(
        lambda: ["大肥鱼", "肥鱼", "小鱼"],
        "她的小名：群里这样叫她，她就会应",
        "Her nicknames: she answers to these in a group",
        max_length=20,
    )
    timezone: ZoneName = setting("Asia/Shanghai", "时区", "Time zone", common=True)
    identity: Identity = setting(Identity, "你", "You")
    persona: Persona = setting(Persona, "她的性格", "Persona")
    llm: Llm = setting(Llm, "模型", "Models")
    qqbot: QQBot = setting(QQBot, "QQ 机器人", "QQ bot")
    wechat: Link = setting(Link, "微信", "WeChat")
    qq: QQ = setting(QQ, "QQ", "QQ")
    web: Web = setting(Web, "上网", "The web")
    voice: Voice = setting(Voice, "她的声音", "Her voice")
    day: Day = setting(Day, "她的小日子", "Her own doings")
    memory: Memory = setting(Memory, "记忆", "Memory")
    embeddings: Embeddings = setting(Embeddings, "按意思找记忆", "Search by meaning")
    mood: Mood = setting(Mood, "心情", "Mood")
    schedule: Schedule = setting(Schedule, "她的作息", "Her day")
    care: Care = setting(Care, "关心", "Care")
    journal: Journal = setting(Journal, "聊天记录", "Journal")
    diary: Diary = setting(Diary, "日记", "Diary")
    notebook: Notebook = setting(Notebook, "笔记本", "Notebook")
    desktop: Desktop = setting(Desktop, "DeepSeek Harness", "DeepSeek Harness")
    outbound: Outbound = setting(Outbound, "替你说过的话", "Said on your behalf")
    bili: Bili = setting(Bili, "B 站", "Bilibili")
    limits: Limits = setting(Limits, "用量", "Limits")
    alerts: Alerts = setting(Alerts, "故障通知", "Alerts")

    @cached_property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @cached_property
    def links(self) -> dict[str, Link]:
        """The sections of the channels that a scan links, by the channel's name."""
        return {name: section for name, section in self if isinstance(section, Link)}

    def is_owner(self, speaker: str) -> bool:
        """Whether a line's speaker is the owner, in any scope."""
        numbers = (f"qq:{number}" for number in self.identity.owner_qq)
        scanners = (f"{name}:{link.owner}" for name, link in self.links.items() if link.owner)
        return speaker in (OWNER_SPEAKER, *numbers, *scanners)

    @model_validator(mode="after")
    def _speaks_first_only_to_the_owner(self) -> Self:
        if plain(self.qq.proactive_recipient) not in ("", *self.identity.owner_qq):
            raise BadValue(
                "qq.proactiveRecipient must be one of identity.ownerQQ",
                zh="主动找你的号码，必须是你的 QQ 号之一",
            )
        return self
