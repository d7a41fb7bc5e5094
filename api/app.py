"""The Flask application."""

import pkgutil
from importlib import import_module

from flask import Flask, Response

from api import access, console, errors, ingress, routes
from fatfish.core.fish import Fish

LARGEST_BODY = 8 << 20
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def create_app(fish: Fish) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["fish"] = fish
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_BODY
    app.json.ensure_ascii = False  # type: ignore[attr-defined]
    app.json.sort_keys = False  # type: ignore[attr-defined]
    access.guard(app, fish.env)
    errors.explain_in_json(app)
    app.after_request(_with_safe_headers)
    for package in (ingress, routes):
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            app.register_blueprint(import_module(module.name).routes)
    console.install(app)
    return app


def _with_safe_headers(response: Response) -> Response:
    if response.status_code != 204:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
    return response
