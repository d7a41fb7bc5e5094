"""What only the console needs: its forms, and a test of unsaved model settings."""

import time
from functools import cache
from typing import Any, Literal

from api.console import forms, language
from api.context import get_app
from api.resource import Resource
from api.schema import Schema
from fatfish.core import config
from fatfish.core.errors import NotFound
from fatfish.core.settings import Settings
from fatfish.core.settings.fields import Section
from fatfish.models import chat, openai
from fatfish.persona.preset import Preset

FORMS: dict[str, type[Section]] = {"settings": Settings, "preset": Preset}
TEST_SECONDS = 20
routes = Resource(__name__)


class Form(Schema):
    items: list[forms.FormField]


class ModelTest(Schema):
    llm: dict[str, Any] = {}
    """Changes to the `llm` settings. They are tried, not saved."""


class ModelVerdict(Schema):
    model: str
    cause: openai.Cause | Literal["", "rejected"]
    """Empty if the model answered."""
    milliseconds: int


@routes.get("/console/forms/<name>")
def read_form(name: str) -> Form:
    """The form for `settings` or for a `preset`, in the console's language."""
    if name not in FORMS:
        raise NotFound(f"name: expected one of {', '.join(FORMS)}", "name")
    return _form(name, language.current())


@cache
def _form(name: str, worded_in: str) -> Form:
    return Form(items=forms.describe(FORMS[name]))


@routes.post("/console/test-model")
def test_model(body: ModelTest) -> ModelVerdict:
    """Ask the chat model one short question."""
    service = chat.services(config.preview(get_app(), {"llm": body.llm}).llm, get_app().env)[0]
    question = {"messages": [{"role": "user", "content": "Reply with one word: ok"}]}
    started, cause = time.monotonic(), ""
    try:
        openai.request(service, question, TEST_SECONDS)
    except openai.Away as away:
        cause = away.cause
    except openai.Rejected:
        cause = "rejected"
    took = round((time.monotonic() - started) * 1000)
    return ModelVerdict(model=service.model, cause=cause, milliseconds=took)
