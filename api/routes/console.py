"""For the console: its forms, the services on offer, and a test of unsaved model settings."""

from functools import cache
from typing import Any, Literal

from api.console import forms, language
from api.context import get_app
from api.resource import Resource
from api.routes.doctor import FindingView
from api.schema import Schema
from fatfish.core import config
from fatfish.core.errors import NotFound
from fatfish.core.faults import finding
from fatfish.core.settings import Settings
from fatfish.core.settings.fields import Section
from fatfish.models import services, trial
from fatfish.models.causes import Cause
from fatfish.persona.preset import Preset

FORMS: dict[str, type[Section]] = {"settings": Settings, "preset": Preset}
routes = Resource(__name__)


class Form(Schema):
    items: list[forms.FormField]


class ModelTest(Schema):
    llm: dict[str, Any] = {}
    """Changes to the `llm` settings. They are tried, not saved."""


class ModelVerdict(Schema):
    model: str
    cause: Cause | Literal[""]
    """Empty if the model answered."""
    zh: str
    en: str
    """The same in words, with what to do."""
    milliseconds: int
    lacks: list[FindingView]
    """What will not work, though she can chat."""
    models: list[str]
    """Those that the service lists, if it does not know this one."""


class ServiceView(Schema):
    id: str
    name: str
    url: str
    model: str
    keys_at: str


class Services(Schema):
    items: list[ServiceView]


@routes.get("/console/forms/<name>")
def read_form(name: str) -> Form:
    """The form for `settings` or for a `preset`, in the console's language."""
    if name not in FORMS:
        raise NotFound(f"name: expected one of {', '.join(FORMS)}", "name")
    return _form(name, language.current())


@cache
def _form(name: str, worded_in: str) -> Form:
    return Form(items=forms.describe(FORMS[name]))


@routes.get("/console/services")
def list_services() -> Services:
    """The model services that the first run offers."""
    at = int(language.current() == "en")
    return Services(
        items=[
            ServiceView(id=id, name=one.name[at], url=one.url, model=one.model, keys_at=one.keys_at)
            for id, one in services.vendors().items()
        ]
    )


@routes.post("/console/test-model")
def test_model(body: ModelTest) -> ModelVerdict:
    """Try a question, a tool round, a JSON answer and a picture."""
    app = get_app()
    llm = config.preview(app, {"llm": body.llm}).llm
    verdict = trial.run(app, llm)
    found = finding(
        "model", "fail" if verdict.cause else "ok", verdict.cause or "ok", model=llm.model
    )
    return ModelVerdict(
        model=verdict.model,
        cause=verdict.cause or "",
        zh=found.whole_zh,
        en=found.whole_en,
        milliseconds=verdict.milliseconds,
        lacks=[FindingView.model_validate(one) for one in verdict.needs if one.level != "ok"],
        models=trial.model_names(app, llm) if verdict.cause == "no_model" else [],
    )
