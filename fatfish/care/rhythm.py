"""Her own clock: sleep and energy. Every `at` here is a time of day in the owner's zone."""

from datetime import time

from fatfish.core.settings.care import Care, Schedule

# Every second hour, from midnight to midnight.
ENERGY = (38, 20, 10, 22, 55, 88, 74, 62, 72, 86, 76, 58, 38)
MOST_ASLEEP = 22
PHASES = {
    "asleep": "你本来在睡觉，被叫醒了：闲聊时有点迷糊，但对方有心事或要紧事就立刻清醒、认真答",
    "waking": "你刚睡醒，还有点懵",
    "drowsy": "你快要睡了，有点困",
    "tired": "你有点没精神",
    "awake": "你醒着",
    "lively": "你精神很好",
}


def minutes(at: time) -> int:
    return at.hour * 60 + at.minute


def minutes_from(start: time, end: time) -> int:
    return (minutes(end) - minutes(start)) % 1440


def between(at: time, start: time, end: time) -> bool:
    """The span may cross midnight. It is empty when its ends are equal."""
    return minutes_from(start, at) < minutes_from(start, end)


def asleep(at: time, schedule: Schedule) -> bool:
    return between(at, schedule.sleep_start, schedule.sleep_end)


def night_silence(at: time, care: Care) -> bool:
    return care.silence is not None and between(at, *care.silence)


def energy(at: time, schedule: Schedule) -> int:
    point, past = divmod(minutes(at), 120)
    level = ENERGY[point] + (ENERGY[point + 1] - ENERGY[point]) * past / 120 + schedule.energy_bias
    return round(max(0, min(level, MOST_ASLEEP if asleep(at, schedule) else 100)))


def phase(at: time, schedule: Schedule) -> str:
    if asleep(at, schedule):
        return "asleep"
    if schedule.sleep_start != schedule.sleep_end:
        if minutes_from(schedule.sleep_end, at) < 40:
            return "waking"
        if minutes_from(at, schedule.sleep_start) <= 60:
            return "drowsy"
    level = energy(at, schedule)
    return "tired" if level < 45 else "awake" if level < 78 else "lively"


def describe(at: time, schedule: Schedule) -> str:
    """The line for the context block."""
    return f"{PHASES[phase(at, schedule)]}（精力 {energy(at, schedule)}/100）"
