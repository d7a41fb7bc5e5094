"""Stickers in a turn."""

from fatfish.conversation.faculty import Faculty


class Stickers(Faculty):
    pass
