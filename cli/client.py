"""Talking to a running instance, with the standard library alone so that commands start fast."""

import json
import os
from collections.abc import Iterator
from http.client import HTTPResponse
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from fatfish.core.env import Env
from fatfish.core.errors import BadInput, CannotStart


class NotRunning(CannotStart):
    pass


class Client:
    def __init__(self, env: Env) -> None:
        self._env = env
        self._opener = build_opener(ProxyHandler({}))  # the token is for no proxy to see

    def open(self, method: str, path: str, body: Any = None, seconds: float = 60) -> HTTPResponse:
        """`body` is sent as JSON unless it is a file. An error answer raises `BadInput`."""
        headers = {"Authorization": f"Bearer {self._env.admin_token}"}
        if hasattr(body, "read"):
            headers["Content-Length"] = str(body.seek(0, os.SEEK_END))
            body.seek(0)
        elif body is not None:
            headers["Content-Type"], body = "application/json", json.dumps(body).encode()
        request = Request(self._env.url + path, body, headers, method=method)
        try:
            response: HTTPResponse = self._opener.open(request, timeout=seconds)
        except HTTPError as error:
            is_ours = error.headers.get_content_type() == "application/json"
            problem = json.load(error).get("error", {}) if is_ours else {}
            raise BadInput(problem.get("message") or f"{self._env.url}: {error}") from None
        except OSError:
            raise NotRunning(
                f"She is not running at {self._env.url}. Start her with `fatfish up`."
            ) from None
        return response

    def get(self, path: str) -> Any:
        return json.load(self.open("GET", path))

    def post(self, path: str, body: Any = None) -> Any:
        return json.load(self.open("POST", path, {} if body is None else body))

    def events(self) -> Iterator[tuple[str, Any]]:
        """Starts listening at once. Gives `("", None)` every few seconds while nothing happens."""
        return _events(self.open("GET", "/chat/events"))


def _events(stream: HTTPResponse) -> Iterator[tuple[str, Any]]:
    kind = ""
    with stream:
        for line in stream:
            name, _, value = line.decode().partition(":")
            if name == "event":
                kind = value.strip()
            elif name == "data":
                yield kind, json.loads(value)
            elif not name:
                yield "", None
