"""Linking the bot by a scan. WeChat may also ask for some digits that the phone shows."""

from urllib.parse import urlencode

from fatfish.channels.calling import Declined, Json
from fatfish.channels.linked import Scan, ScanState
from fatfish.channels.wechat import client
from fatfish.core.app import App
from fatfish.core.channel import Unknown, Unreachable

POLL_SECONDS = 35
TENCENTS_HOSTS = (".qq.com", ".wechat.com")
STATES: dict[str, ScanState] = {
    "scaned": "scanned",
    "scaned_but_redirect": "scanned",
    "need_verifycode": "needs_digits",
    "expired": "expired",
    "verify_code_blocked": "refused",
    "binded_redirect": "refused",
}


def new_code(app: App) -> Scan:
    # A scan may have named another of Tencent's servers, but a new one starts at the first.
    known = app.settings.wechat.api_base
    server = known if known and not known.endswith(TENCENTS_HOSTS) else client.API
    try:
        found = client.request(server, "get_bot_qrcode?bot_type=3", {"local_token_list": []})
    except (Declined, Unknown):
        found = {}
    if not (found.get("qrcode") and found.get("qrcode_img_content")):
        raise Unreachable("no_code")
    return Scan("waiting", found["qrcode_img_content"], {"code": found["qrcode"], "server": server})


def poll_code(app: App, ticket: dict[str, str], digits: str) -> Scan:
    """The digits go with every poll until WeChat has judged them."""
    digits = digits or ticket.get("digits", "")
    query = urlencode({"qrcode": ticket["code"], **({"verify_code": digits} if digits else {})})
    try:
        found = client.request(ticket["server"], f"get_qrcode_status?{query}", seconds=POLL_SECONDS)
    except Declined:
        return Scan("refused")
    except (Unknown, Unreachable):
        found = {}
    if found.get("status") == "confirmed":
        return _linked(found, ticket["server"])
    state = STATES.get(str(found.get("status")), "waiting")
    ticket = {**ticket, "digits": digits if state == "waiting" else ""}
    if host := found.get("redirect_host"):
        ticket["server"] = f"https://{host}"
    return Scan(state, ticket=ticket)


def _linked(found: Json, server: str) -> Scan:
    link = {
        "account": found.get("ilink_bot_id"),
        "secret": found.get("bot_token"),
        "owner": found.get("ilink_user_id"),
        "apiBase": found.get("baseurl") or server,
    }
    return Scan("done", link=link) if all(link.values()) else Scan("refused")
