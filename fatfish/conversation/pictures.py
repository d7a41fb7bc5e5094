"""The images of a turn's messages, as parts of a request."""

from fatfish.conversation.scene import Scene
from fatfish.core.fish import Fish
from fatfish.models.openai import Json


def any_in(scene: Scene) -> bool:
    return any(extra.media for line in scene.lines for extra in line.extras)


def parts(fish: Fish, scene: Scene) -> list[Json]:
    return []
