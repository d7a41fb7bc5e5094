"""The console: her home on the web."""

from flask import Blueprint, Flask, redirect, render_template, request
from flask.typing import ResponseReturnValue

from api import access
from api.context import fish
from fatfish.core import login

pages = Blueprint(
    "console",
    __name__,
    template_folder="templates",
    static_folder="static",
    static_url_path="/static",
)


def install(app: Flask) -> None:
    app.register_blueprint(pages)


@pages.get("/")
@access.open_to_all
def home() -> ResponseReturnValue:
    if login.is_valid(fish().env, request.args.get("login", "")):
        access.log_in()
        return redirect("/")
    if not access.has_session():
        return render_template("login.html")
    access.check_host()
    fish().refresh()
    return render_template("chat.html", name=fish().settings.self_name)
