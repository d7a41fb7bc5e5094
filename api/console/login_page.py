"""The login page, the one thing that a stranger sees."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from typing import Literal

from flask import Response, make_response, render_template

from api.console import assets

Trouble = Literal["", "token", "link", "host"]


@cache
def _style() -> str:
    names = ("theme", "sea", "controls", "login")
    return "".join((assets.FOLDER / "css" / f"{name}.css").read_text("utf-8") for name in names)


def show(status: int = 200, trouble: Trouble = "", page: str = "") -> Response:
    """`/static` is closed to strangers, so the style comes inline, allowed by its hash."""
    html = render_template("login.html", style=_style(), trouble=trouble, page=page)
    digest = b64encode(sha256(_style().encode()).digest()).decode()
    response = make_response(html, status)
    response.headers["Content-Security-Policy"] = (
        f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    )
    return response
