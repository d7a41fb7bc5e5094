"""The Flask application."""

import pkgutil
from importlib import import_module

from flask import Flask, Response

from api import access, console, errors, ingress, routes
from fatfish.core.app import App

LARGEST_BODY = 8 << 20
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; media-src 'self' data:; "
        "object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def create_flask(app: App) -> Flask:
    flask = Flask(__name__, static_folder=None)
    flask.extensions["fatfish"] = app
    flask.config["MAX_CONTENT_LENGTH"] = LARGEST_BODY
    flask.json.ensure_ascii = False  # type: ignore[attr-defined]
    flask.json.sort_keys = False  # type: ignore[attr-defined]
    access.guard(flask)
    errors.explain_in_json(flask)
    flask.after_request(_with_safe_headers)
    for package in (ingress, routes):
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            flask.register_blueprint(import_module(module.name).routes)
    console.install(flask)
    return flask


def _with_safe_headers(response: Response) -> Response:
    if response.status_code != 204:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
    return response
