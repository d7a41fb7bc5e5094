"""Making up a day. The request holds nothing that anyone told her, since everyone hears of it."""

from datetime import date, timedelta
from typing import Annotated

from pydantic import AfterValidator, BaseModel

from fatfish.care import rhythm
from fatfish.core import clock, events, journal
from fatfish.core.app import App
from fatfish.core.jobs import Job
from fatfish.core.record import Data
from fatfish.core.scope import OWNER, Scope
from fatfish.core.settings.fields import TimeOfDay
from fatfish.models import chat
from fatfish.models.openai import Rejected
from fatfish.mood import feelings
from fatfish.mood import store as mood
from fatfish.persona import voice

PLAN = "background.doings"
ANYONE = Scope("person:qq:0")
"""A guest's persona has nothing that the owner wrote about themselves."""
MOST, LONGEST = 4, 40
DAY, KEPT = timedelta(days=1), timedelta(days=5)
ASK = f"""\
上面是你的设定。现在不是聊天：给你自己编一天里的三四件小事，之后谁问起，你都照这个讲。
- 合你的性格、心情和作息，具体，平常，一句话一件（{LONGEST} 字以内），不写主语。
- 前一天没做完的事可以接着做，也要有新的，别照抄。
- 只有你自己：不提主人和任何真人，不写替谁办了事，不写真实的新闻、天气和价格。
只输出 json：{{"doings": [{{"at": "10:30", "text": "把捡来的贝壳按颜色排了一遍，少一枚蓝的"}}]}}"""


class Doing(Data):
    at: TimeOfDay
    text: Annotated[str, AfterValidator(lambda text: " ".join(text.split())[: LONGEST * 2])]


class Plan(BaseModel, defer_build=True):
    doings: list[Doing] = []


def of(app: App, *days: date) -> list[list[Doing]]:
    stored = app.db.mget([_key(app, day) for day in days])
    return [Plan.model_validate_json(one or "{}").doings for one in stored]


def plan(app: App, job: Job) -> None:
    """The job `background.doings`. A day that came out unreadable stays empty."""
    today = app.today
    is_wanted = app.settings.enabled and app.settings.day.enabled and not chat.lacks_key(app)
    if not is_wanted or app.db.exists(_key(app, today)):
        return
    instructions = f"{voice.persona_text(app, ANYONE)}\n\n{ASK}"
    try:
        made = chat.ask_json(app, OWNER, "doings", instructions, _material(app, today), Plan)
    except (chat.BadAnswer, Rejected):
        made = Plan()
    schedule = app.settings.schedule
    awake = [one for one in made.doings if one.text and not rhythm.asleep(one.at, schedule)]
    kept = Plan(doings=sorted(awake[:MOST], key=lambda one: one.at))
    with job.change() as change:
        change.set(_key(app, today), kept.model_dump_json(), ex=KEPT)
        if kept.doings:
            journal.revise_all(change)
            events.emit(change, "state")


def told(doings: list[Doing]) -> str:
    return "；".join(f"{one.at:%H:%M} {one.text}" for one in doings)


def _material(app: App, day: date) -> str:
    """Of her mood it gives the level, and never the reason."""
    schedule, (before,) = app.settings.schedule, of(app, day - DAY)
    lines = [f"要编的是{day.month}月{day.day}日，周{clock.WEEKDAYS[day.weekday()]}。"]
    if schedule.sleep_start != schedule.sleep_end:
        lines.append(f"你 {schedule.sleep_end:%H:%M} 起，{schedule.sleep_start:%H:%M} 睡。")
    lines.append(f"你的心情：{feelings.label(mood.levels(app, clock.now())['value'])}。")
    return "\n".join([*lines, f"前一天：{told(before)}" if before else ""]).strip()


def _key(app: App, day: date) -> str:
    """Each preset has its own days: a whale's would not fit the next one."""
    return f"ff:doings:{day}:{app.settings.persona.preset}"
