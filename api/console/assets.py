"""Styles and modules. Their address changes with their content, so a browser may keep them."""

import zlib
from functools import cache
from pathlib import Path

from flask import Blueprint, Response, send_from_directory

FOLDER = Path(__file__).parent / "static"
routes = Blueprint("assets", __name__)


@cache
def prefix() -> str:
    content = b"".join(path.read_bytes() for path in sorted(FOLDER.rglob("*.*")))
    return f"/static/{zlib.crc32(content):08x}"


@routes.get("/static/<version>/<path:name>")
def send(version: str, name: str) -> Response:
    response = send_from_directory(FOLDER, name)
    response.headers["Cache-Control"] = "private, max-age=31536000, immutable"
    return response
