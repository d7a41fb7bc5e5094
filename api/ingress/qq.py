"""OneBot 11 events by HTTP POST."""

import hmac

from flask import Response, request
from werkzeug.exceptions import Forbidden, Unauthorized

from api.access import bearer, matches, open_to_all
from api.context import get_app
from api.resource import Resource, parse_json, raw_body
from fatfish.channels.onebot import receiving, status
from fatfish.core import clock

routes = Resource(__name__)


@routes.post("/qq/event")
@open_to_all
def take_event() -> Response:
    """Take a OneBot 11 event. Needs `qq.routeToken`, as a signature or a token."""
    body = raw_body(receiving.LARGEST_EVENT)
    get_app().refresh()
    check_bridge(body)
    receiving.take_event(get_app(), parse_json(body), "http")
    return Response(status=204)  # a body would be taken as a command to the bridge


def check_bridge(body: bytes = b"") -> None:
    settings = get_app().settings.qq
    secret = settings.route_token
    signature = f"sha1={hmac.new(secret.encode(), body, 'sha1').hexdigest()}" if secret else ""
    in_url = (request.args.get(name, "") for name in ("token", "access_token"))
    tokens = (bearer(), request.headers.get("X-Fat-Fish-Token", ""), *in_url)
    is_signed = matches(request.headers.get("X-Signature", "").lower(), signature)
    if not (is_signed or any(matches(token, secret) for token in tokens)):
        with get_app().change() as change:
            status.write(change, turned_away_at=clock.now().timestamp())
        raise Unauthorized("the signature or token does not match the setting qq.routeToken")
    if not settings.enabled:
        raise Forbidden("QQ is switched off: turn on the setting qq.enabled")
