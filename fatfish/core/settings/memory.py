"""Settings for memory."""

from typing import Self

from pydantic import model_validator

from fatfish.core.errors import BadValue
from fatfish.core.settings.fields import Names, Section, setting


class HalfLifeDays(Section):
    profile: float = setting(180, "性格、关系、说话方式", "Character and relations", ge=3, le=365)
    promise: float = setting(90, "决定和约定", "Decisions and agreements", ge=3, le=365)
    preference: float = setting(45, "喜好", "Likes and dislikes", ge=3, le=365)
    fact: float = setting(30, "事实和日期", "Facts and dates", ge=3, le=365)
    event: float = setting(10, "一次性的事和近况", "Events and current focus", ge=3, le=365)
    emotion: float = setting(7, "情绪", "Feelings", ge=1, le=60)


class Memory(Section):
    enabled: bool = setting(True, "记住你说的事", "Remember what people say", common=True)
    auto_ingest: bool = setting(
        True,
        "自己从聊天里记：关掉后只记你让她记的",
        "Learn from conversation: off, she keeps only what she is asked to",
        common=True,
    )
    auto_extract_every_turns: int = setting(
        8, "最多隔几轮整理一次聊天", "Most turns between two extractions", ge=1, le=100
    )
    half_life_days: HalfLifeDays = setting(
        HalfLifeDays,
        "半衰期（天）：越重要的事越久，最多三倍",
        "Half-lives in days: importance stretches them up to threefold",
    )
    archive_threshold: float = setting(
        0.05,
        "淡忘线：能量低于它就不再主动想起",
        "Fading line: under this energy a memory is no longer volunteered",
        ge=0.01,
        le=0.5,
    )
    recall_top_k: int = setting(4, "每轮最多想起几条", "Most memories in a turn", ge=1, le=12)
    mention_score: float = setting(
        0.45, "相关度门槛：低于它就不提", "Relevance needed: under it she stays silent", ge=0, le=1
    )
    hint_energy: float = setting(
        0.55,
        "记不真切的线：能量低于它，她会说“好像”",
        "Hint line: under this energy she says that she is not sure",
        ge=0,
        le=1,
    )
    consolidate_keep_ratio: float = setting(
        0.7,
        "整理时至少保留的比例：留不住这么多事实就不整理",
        "Share of facts to keep: a consolidation that keeps fewer is refused",
        ge=0.1,
        le=1,
    )
    human_sources: Names = setting(
        list,
        "只有你本人的来源：DeepSeek Harness 里的消息来源",
        "Sources that are only you: message sources in DeepSeek Harness",
        max_length=500,
    )
    plugin_sources: Names = setting(
        list,
        "插件来源：这些消息不算你说的话",
        "Plugin sources: their messages are never your words",
        max_length=500,
    )
    subagent_memory: bool = setting(
        True, "子代理能看到你的简介", "Subagents see the profile summary"
    )

    @model_validator(mode="after")
    def _a_source_is_one_or_the_other(self) -> Self:
        humans = {name.casefold() for name in self.human_sources}
        if both := [name for name in self.plugin_sources if name.casefold() in humans]:
            raise BadValue(
                f"{both[0]!r} is in both humanSources and pluginSources",
                zh=f"{both[0]} 不能既算你本人，又算插件",
            )
        return self
