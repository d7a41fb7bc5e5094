"""Promises in a turn."""

from fatfish.conversation.faculty import Faculty


class Promises(Faculty):
    pass
