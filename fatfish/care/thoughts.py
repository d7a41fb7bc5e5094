"""How likely a passing thought is, in any one minute that the gate is open."""

from datetime import time

from fatfish.care import rhythm
from fatfish.core.settings import Settings

# By hour: people are easier to reach at lunch and in the evening than mid-morning.
WELCOME = (0.3,) * 8 + (0.6, 0.6, 0.7, 0.8, 1, 0.9, 0.7, 0.9, 0.9, 0.9, 1, 1.1, 1.2, 1.2, 0.9, 0.5)
# Chosen so that the defaults give about one thought on a day with the gate open for 7 hours.
MINUTES_PER_THOUGHT = 180


def most_a_day(settings: Settings) -> int:
    return {"quiet": 1, "normal": 2, "chatty": 4}[settings.schedule.proactive_frequency]


def chance(at: time, mood: float, days_talked: int, settings: Settings) -> float:
    energy = rhythm.energy(at, settings.schedule) / 100
    spirits = 0.65 + mood / 200
    familiarity = 0.85 + 0.3 * min(days_talked, 30) / 30
    urge = settings.schedule.poke_chance * energy * WELCOME[at.hour] * spirits * familiarity
    return urge * most_a_day(settings) / MINUTES_PER_THOUGHT
