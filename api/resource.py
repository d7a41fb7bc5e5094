"""A blueprint whose views are typed: `query` and `body` arrive checked, and a model goes out."""

import json
from codecs import BOM_UTF8
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, Any, TypeVar, get_origin, get_type_hints

from flask import Blueprint, Response, request
from pydantic import BaseModel, ValidationError
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge

from fatfish.core.errors import TooLarge, explain

View = TypeVar("View", bound=Callable[..., Any])
READ_PAST_LIMIT, KEPT_IN_MEMORY = 16 << 20, 32 << 20


class Resource(Blueprint):
    def __init__(self, module: str) -> None:
        super().__init__(module.removeprefix("api.").replace(".", "_"), module)

    def route(self, rule: str, **options: Any) -> Callable[[View], View]:
        register = super().route(rule, **options)

        def decorate(view: View) -> View:
            register(_typed(view))
            return view

        return decorate

    if TYPE_CHECKING:  # Flask's own signatures do not know that a view may return a model

        def get(self, rule: str, **options: Any) -> Callable[[View], View]: ...

        post = patch = put = delete = get


def raw_body(largest: int) -> bytes:
    """The body, refused past `largest` bytes even if it is chunked and has no length."""
    # A little more is read to its end: the server hangs up on a body that is left unread, and the
    # sender would lose the refusal, or its next request.
    request.max_content_length = largest + READ_PAST_LIMIT
    in_memory = min(largest, KEPT_IN_MEMORY)
    with suppress(RequestEntityTooLarge), SpooledTemporaryFile(in_memory) as body:
        copyfileobj(request.stream, body)
        if body.tell() <= largest:
            body.seek(0)
            return body.read()
    raise TooLarge(
        f"the body is over the limit of {largest / (1 << 20):g} MB",
        zh=f"太大了，最多 {largest / (1 << 20):g} MB",
    )


def parse_json(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        reason = error.msg if isinstance(error, json.JSONDecodeError) else "cannot be decoded"
        raise BadRequest(f"the body is not valid JSON: {reason}") from None


def _typed(view: Callable[..., Any]) -> Callable[..., Any]:
    hints = get_type_hints(view)
    query, body = hints.get("query"), hints.get("body")

    @wraps(view)
    def call(**arguments: Any) -> Any:
        try:
            if query:
                arguments["query"] = query.model_validate(_query(query))
            if body:
                sent = raw_body(request.max_content_length or 0).removeprefix(BOM_UTF8)
                arguments["body"] = body.model_validate_json(sent or b"{}")
        except ValidationError as error:
            raise explain(error) from None
        answer = view(**arguments)
        if isinstance(answer, BaseModel):
            return Response(answer.model_dump_json(), mimetype="application/json")
        return answer

    return call


def _query(shape: type[BaseModel]) -> dict[str, Any]:
    """Only the parameters that the view knows. An empty number or scope counts as not given."""
    given: dict[str, Any] = {}
    for name, field in shape.model_fields.items():
        key = field.alias or name
        if get_origin(field.annotation) is list:
            given[key] = request.args.getlist(key)
        elif request.args.get(key) or (key in request.args and field.annotation is str):
            given[key] = request.args[key]
    return given
