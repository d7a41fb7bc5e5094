"""What people have asked of her: shown, added and undone as in chat."""

from pydantic import Field

from api.context import get_app
from api.resource import Resource
from api.schema import Done, Schema, Scoped
from fatfish.care import store, wishes
from fatfish.care.wishes import Wish, WishKind
from fatfish.core import journal
from fatfish.core.errors import BadInput
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, WEB

routes = Resource(__name__)


class WishRequest(Scoped):
    kind: WishKind
    value: str = Field("", max_length=wishes.LONGEST_VALUE)
    undo: bool = False
    """With no value, every wish of this kind is undone."""
    speaker: str = ""
    """In a group, whose wish it is."""


class WishView(Schema):
    scope: str
    speaker: str
    name: str
    kind: WishKind
    value: str


class Wishes(Schema):
    items: list[WishView]


@routes.get("/care/wishes")
def list_wishes() -> Wishes:
    """Every wish in force: the owner's, and then other people's."""
    app = get_app()
    return Wishes(
        items=[
            WishView(scope=scope, speaker=speaker, name=person.name, kind=w.kind, value=w.value)
            for scope in dict.fromkeys([OWNER, *journal.scopes(app)])
            for speaker, person in store.everyone(app, scope).items()
            for w in wishes.standing(person, app.settings)
        ]
    )


@routes.post("/care/wishes")
def grant_wish(body: WishRequest) -> Done:
    """Make or undo a wish, as `fish_wish` does."""
    if body.scope.is_group and not body.speaker:
        raise BadInput(
            "speaker: in a group, say whose wish it is", "speaker", zh="在群里要写明这是谁的要求"
        )
    wish = Wish(kind=body.kind, value=body.value, undo=body.undo)
    line = Line.new(WEB, speaker=body.speaker)
    store.update(
        get_app(), lambda change, _: wishes.grant(get_app(), change, body.scope, line, wish)
    )
    return Done()
