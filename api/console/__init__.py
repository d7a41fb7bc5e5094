"""The console: her home on the web. Pages are frames; their modules fill them from the API."""

from flask import Flask

from api.console import assets, language, pages


def install(app: Flask) -> None:
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(t=language.t, language=language.current, assets=assets.prefix)
    app.register_blueprint(assets.routes)
    app.register_blueprint(pages.routes)
