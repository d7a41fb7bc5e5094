"""Settings for who she is."""

from fatfish.core.settings.fields import Section, setting


class Persona(Section):
    preset: str = setting("fish", "性格", "Preset", common=True)
