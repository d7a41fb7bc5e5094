"""Memory in a turn."""

from fatfish.conversation.faculty import Faculty


class Memory(Faculty):
    pass
