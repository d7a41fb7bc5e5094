"""The tools `diary`, `diary_open` and `fish_note`."""

from pydantic import Field

from fatfish.core import clock
from fatfish.core.errors import BadInput
from fatfish.core.settings import Settings
from fatfish.core.tools import Arguments, Call, Tool, never
from fatfish.diary import days, lookup, pages
from fatfish.diary.notebook import fixed
from fatfish.diary.notebook.fixed import Note
from fatfish.language import when

MOST_FOUND = 8


class Search(Arguments):
    query: str = Field("", max_length=500)
    date: str = Field("", max_length=100)
    page: int = Field(1, ge=1)


class Open(Arguments):
    date: str = Field(max_length=100, description="如 昨天、上周六、11月1号、2026-11-01")
    page: int = Field(1, ge=1)


class Write(Arguments):
    section: fixed.Section
    text: str = Field(max_length=4000, description="一行一条")
    replace: bool = Field(False, description="整节重写，可清空")


def search(call: Call, arguments: Search) -> str:
    if arguments.date.strip():
        return open_day(call, Open(date=arguments.date, page=arguments.page))
    if not arguments.query.strip():
        raise BadInput("query: 要写关键词，或者用 date 写哪一天", "query")
    found = lookup.search(
        call.app, call.scope, arguments.query, MOST_FOUND, in_a_day=1, most_days=MOST_FOUND
    )
    rows = (one.spoken(call.app.settings) for one in found)
    return "\n".join(rows) or "日记里没找到。可以换个词再找；找不到就照实说不记得。"


def open_day(call: Call, arguments: Open) -> str:
    settings = call.app.settings
    try:
        date = when.past_day(arguments.date, clock.now(), settings.zone)
    except when.Unclear:
        raise BadInput("date: 要写今天或过去的某一天，如 昨天、上周六、11月1号", "date") from None
    title = f"{date} {days.weekday(date)}"
    if not (page := pages.read(call.app, call.scope, date)):
        return f"{title} 没有聊天记录。"
    sheets = pages.sheets(page, settings)
    if arguments.page > len(sheets):
        raise BadInput(f"page: 这一天只有 {len(sheets)} 页", "page")
    more = f"，下一页加 page={arguments.page + 1}" if arguments.page < len(sheets) else ""
    return f"{title}（第 {arguments.page}/{len(sheets)} 页{more}）\n{sheets[arguments.page - 1]}"


def write(call: Call, arguments: Write) -> str:
    section = arguments.section
    new = [
        Note(section=section, text=text, line_id=call.line.id)
        for text in fixed.items(arguments.text)
    ]
    if not (new or arguments.replace):
        raise BadInput("text: 没有要记的内容", "text")

    def written(notes: list[Note]) -> list[Note]:
        if arguments.replace:  # a note that stays keeps the message it came from
            staying = {note.text for note in new}
            notes = [note for note in notes if note.section != section or note.text in staying]
        return fixed.distinct(notes + new)

    fixed.rewrite(call.app, call.change, call.scope, call.app.settings.persona.preset, written)
    return f"笔记本的「{fixed.SECTIONS[section]}」已更新。"


def _is_on(settings: Settings) -> bool:
    return settings.diary.enabled


TOOLS = (
    Tool(
        "diary",
        "搜聊过的话，或翻某天(如上周六)",
        Search,
        search,
        enabled=_is_on,
        chat_arguments=("query", "date"),
        only_reads=True,
    ),
    Tool(
        "diary_open",
        "翻开某一天的日记",
        Open,
        open_day,
        enabled=_is_on,
        offered=never,
        only_reads=True,
    ),
    Tool(
        "fish_note",
        "把手头工作的要点写进笔记本，以后一直看得到。关于人的事用 fish_remember",
        Write,
        write,
        owner_only=True,
        chat_description="把工作要点写进笔记本",
    ),
)
