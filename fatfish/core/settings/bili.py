"""Settings for Bilibili."""

from fatfish.core.settings.fields import Section, setting


class Bili(Section):
    enabled: bool = setting(False, "连接 B 站", "Connect to Bilibili", common=True)
