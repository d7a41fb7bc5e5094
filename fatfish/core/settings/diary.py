"""Settings for the journal, the diary and the notebook."""

from fatfish.core.settings.fields import Section, setting


class Journal(Section):
    keep_days: int = setting(
        0,
        "原话保留天数：0 表示一直留着；删掉原话后，摘要和记忆还在",
        "Days to keep exact words: 0 is for ever; digests and memories stay",
        ge=0,
        le=36500,
    )


class Diary(Section):
    enabled: bool = setting(
        True,
        "写日记：关掉后不写摘要、不封存，也不翻日记",
        "Keep a diary: off stops digests, sealing and diary recall",
        common=True,
    )
    digest_chunk: int = setting(
        20,
        "几条消息写一条摘要：不会拆开一问一答",
        "Messages in one digest: an exchange is never split",
        ge=2,
        le=50,
    )
    review_hour: int = setting(
        0, "几点封存昨天的日记", "Hour at which yesterday is sealed", ge=0, le=23
    )
    review_minute: int = setting(
        10, "几分封存昨天的日记", "Minute at which yesterday is sealed", ge=0, le=59
    )
    table_days: int = setting(30, "日记目录列多少天", "Days in the diary's table", ge=1, le=366)
    enable_digest: bool = setting(True, "边聊边写摘要", "Write digests as you talk")
    enable_mood: bool = setting(
        True, "封存时记下两个人的心情变化", "Note how both sides' feelings moved"
    )
    enable_keywords: bool = setting(True, "封存时提炼当天的关键词", "Pick each day's keywords")
    inject_table: bool = setting(True, "让她看到日记目录", "Show her the table of days")
    inject_today: bool = setting(
        True, "让她看到最近三天的摘要", "Show her the last three days' digests"
    )
    inject_tail: bool = setting(
        True, "让她看到还没写进摘要的原话", "Show her recent words that have no digest yet"
    )
    inject_subagents: bool = setting(
        False, "DSH 的子代理也能看到日记", "Show the diary to DSH subagents too"
    )
    media_keep_days: int = setting(
        90,
        "图片保留天数：图片删掉后，说明文字还在",
        "Days to keep images: the caption stays",
        ge=1,
        le=36500,
    )


class Notebook(Section):
    turn_limit: int = setting(80, "滚动区记多少轮", "Turns in the rolling zone", ge=1, le=500)
    detail_limit: int = setting(5, "详细区记多少轮", "Turns kept in full", ge=0, le=50)
    max_chars: int = setting(
        16000, "笔记本字数上限", "Characters in the notebook", ge=500, le=200_000
    )
