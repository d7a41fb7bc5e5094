from datetime import datetime

from fatfish.care.state import Remembered
from fatfish.core.fish import Fish


def gather(fish: Fish, now: datetime) -> Remembered:
    return Remembered()


def topics(fish: Fish, now: datetime) -> list[tuple[str, str]]:
    return []


def text_of(fish: Fish, memory_id: str) -> str:
    return ""


def styles(fish: Fish, state: object) -> list[str]:
    return []
