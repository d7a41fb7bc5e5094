"""The OpenAPI description, made from the views' types when it is first asked for."""

import re
from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Any, get_type_hints

from flask import Flask, current_app
from pydantic import BaseModel, RootModel

from api.resource import Resource
from api.routes.health import VERSION
from api.schema import Error

routes = Resource(__name__)


@routes.get("/openapi.json")
def read_description() -> dict[str, Any]:
    """This description."""
    return _describe(current_app._get_current_object())  # type: ignore[attr-defined]


@cache
def _describe(flask: Flask) -> dict[str, Any]:
    # SpecTree works out every schema as it decorates, which start-up should not pay for.
    from spectree import Response, SecurityScheme, SecuritySchemeData, SpecTree

    bearer = SecuritySchemeData(type="http", scheme="bearer")  # type: ignore[arg-type]
    spec = SpecTree(
        "flask",
        title="Fat Fish",
        version=VERSION,
        annotations=False,
        validation_error_model=Error,
        security_schemes=[SecurityScheme(name="token", data=bearer)],
        security={"token": []},
        naming_strategy=lambda model: re.sub(r"\W+", "_", f"{model.__module__}.{model.__name__}"),
    )
    described = Flask(__name__, static_folder=None)
    for rule in flask.url_map.iter_rules():
        view: Callable[..., Any] = flask.view_functions[rule.endpoint]
        if rule.websocket or not isinstance(
            flask.blueprints.get(rule.endpoint.split(".")[0]), Resource
        ):
            continue
        hints = get_type_hints(view)
        answer = hints.get("return")
        if isinstance(answer, UnionType):
            answer = RootModel[answer]  # type: ignore[valid-type]
        is_model = isinstance(answer, type) and issubclass(answer, BaseModel)
        errors = {f"HTTP_{status}": Error for status in (400, 401, 403, 404, 409, 413, 503)}
        decorate = spec.validate(
            query=hints.get("query"),
            json=hints.get("body"),
            resp=Response(HTTP_200=answer if is_model else None, **errors),
            tags=[rule.rule.split("/")[1]],
        )
        methods = (rule.methods or set()) - {"HEAD", "OPTIONS"}
        described.add_url_rule(rule.rule, rule.endpoint, decorate(view), methods=methods)
    with described.app_context():
        return dict(spec.spec)
