"""Settings for memory."""

from fatfish.core.settings.fields import Section, setting


class Memory(Section):
    enabled: bool = setting(True, "记住你说的事", "Remember what people say", common=True)
