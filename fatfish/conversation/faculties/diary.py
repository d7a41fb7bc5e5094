"""Diary in a turn."""

from fatfish.conversation.faculty import Faculty


class Diary(Faculty):
    pass
