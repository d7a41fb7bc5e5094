"""The console: her home on the web. Pages are frames; their modules fill them from the API."""

from flask import Flask

from api.console import assets, language, pages


def install(flask: Flask) -> None:
    flask.jinja_env.trim_blocks = flask.jinja_env.lstrip_blocks = True
    flask.jinja_env.globals.update(t=language.t, language=language.current, assets=assets.prefix)
    flask.register_blueprint(assets.routes)
    flask.register_blueprint(pages.routes)
