"""Settings for her mood, her day and her care."""

from fatfish.core.settings.fields import Section, setting


class Mood(Section):
    enabled: bool = setting(True, "有自己的心情", "Have moods", common=True)


class Schedule(Section):
    enabled: bool = setting(True, "主动找你说话", "Speak first", common=True)
    poke_chance: float = setting(0.35, "想起你的几率", "Chance of a passing thought", ge=0, le=1)
    wake_greeting: bool = setting(True, "醒来时打招呼", "Greet you on waking")


class Care(Section):
    dry_run: bool = setting(False, "只记录，不发送", "Record without sending")
