"""Care in a turn."""

from fatfish.conversation.faculty import Faculty


class Care(Faculty):
    pass
