"""Her presets, and character cards."""

from api.context import get_app
from api.resource import Resource, raw_body
from api.schema import Done, Page, Paged, Schema, Scoped
from fatfish.persona import library, voice
from fatfish.persona.preset import BUILT_IN, Preset

LARGEST_CARD = 200 << 20
routes = Resource(__name__)


class PresetEntry(Schema):
    id: str
    title: str
    summary: str
    built_in: bool
    active: bool


class PresetView(PresetEntry):
    preset: Preset
    unused: list[str]
    """After an import: the card's fields that she has no use for."""
    too_long: list[str]
    """After an import: what is kept whole, but is more than every prompt can carry."""


class Import(Schema):
    preview: bool = False


class PersonaText(Schema):
    text: str


@routes.get("/presets")
def list_presets(query: Paged) -> Page[PresetEntry]:
    """The built-in presets, then your own. Choose one with the setting `persona.preset`."""
    views = (_view(one, library.fetch(get_app(), one)) for one in library.ids(get_app()))
    brief = [
        PresetEntry(**view.model_dump(exclude={"preset", "unused", "too_long"})) for view in views
    ]
    return Page.cut(brief, query)


@routes.get("/presets/<id>")
def read_preset(id: str) -> PresetView:
    """One preset in full."""
    return _view(id, library.fetch(get_app(), id))


@routes.put("/presets/<id>")
def save_preset(id: str, body: Preset) -> PresetView:
    """Add or replace a preset of your own."""
    library.save(get_app(), id, body)
    return _view(id, body)


@routes.delete("/presets/<id>")
def delete_preset(id: str) -> Done:
    """Delete a preset of your own that is not in use."""
    library.delete(get_app(), id)
    return Done()


@routes.post("/presets/import")
def import_card(query: Import) -> PresetView:
    """Make a preset of the SillyTavern card in the body: PNG, JSON or CHARX. Safe to repeat."""
    from fatfish.persona.cards import read_card

    card = read_card(raw_body(LARGEST_CARD))
    preset_id = library.id_for(get_app(), card.preset)
    if not query.preview:
        library.save(get_app(), preset_id, card.preset)
    return _view(preset_id, card.preset).model_copy(
        update={"unused": card.unused, "too_long": card.too_long}
    )


@routes.get("/persona")
def read_persona(query: Scoped) -> PersonaText:
    """The text that opens her prompts in this scope."""
    return PersonaText(text=voice.persona_text(get_app(), query.scope))


def _view(preset_id: str, preset: Preset) -> PresetView:
    return PresetView(
        id=preset_id,
        title=preset.title,
        summary=preset.summary,
        built_in=preset_id in BUILT_IN,
        active=preset_id == get_app().settings.persona.preset,
        preset=preset,
        unused=[],
        too_long=[],
    )
