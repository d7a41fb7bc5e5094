"""Settings for the journal, the diary and the notebook."""

from fatfish.core.settings.fields import Section, setting


class Journal(Section):
    keep_days: int = setting(
        0, "原话保留天数：0 表示一直留着", "Days to keep exact words: 0 is for ever", ge=0, le=36500
    )


class Diary(Section):
    enabled: bool = setting(True, "写日记", "Keep a diary", common=True)
    media_keep_days: int = setting(90, "图片保留天数", "Days to keep images", ge=1, le=36500)


class Notebook(Section):
    max_chars: int = setting(16000, "笔记本字数上限", "Characters in the notebook", ge=500)
