"""Check the tests' stand-in for Tencent against Tencent's own client.

    uv run --group dev --with qqbot-agent-sdk python -m bench.qqbot_sdk

The client scans, connects, receives, resumes and sends. Every address is the stand-in's.
"""

import asyncio
import os
import ssl
import subprocess
import tempfile
from base64 import b64encode
from contextlib import ExitStack

from tests.support.qqbot import APP_ID, FRIEND, GROUP, OWNER, SECRET, FakeTencent


def with_tls(portal, folder):
    """The client scans only over HTTPS."""
    key, certificate = f"{folder}/key", f"{folder}/certificate"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run(
        [*request.split(), "subjectAltName=IP:127.0.0.1", *files], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    portal._server.socket = context.wrap_socket(portal._server.socket, server_side=True)
    os.environ["SSL_CERT_FILE"] = certificate
    return portal


async def until(check):
    async with asyncio.timeout(20):
        while not check():
            await asyncio.sleep(0.02)


async def check(portal, tencent):
    import httpx
    from qqbot_agent_sdk import api_client, dto, event_parser, onboard, websocket

    bot = await onboard.start_onboard(lambda url: portal.scan(), poll_interval=0.1)
    assert (bot.app_id, bot.client_secret, bot.user_openid) == (APP_ID, SECRET, OWNER)
    print("scanned")

    api, heard, place = api_client.QQApiClient(APP_ID, SECRET), [], [None, None]
    api.setup(httpx.AsyncClient())

    async def hear(kind, data):
        heard.append(event_parser.EventParser.parse(kind, data))

    def keep_place(session, number):
        place[:] = session, number

    unused = "on_connected on_disconnected on_fatal_error set_heartbeat_interval fail_pending"
    gateway = websocket.QQWebSocket(
        websocket.WSCallbacks(
            on_message_event=hear,
            get_token=api.ensure_token_sync,
            clear_token=api.clear_token,
            get_gateway_url=api.get_gateway_url_sync,
            get_session=lambda: tuple(place),
            set_session=keep_place,
            **dict.fromkeys(unused.split(), lambda *_: None),
        )
    )
    gateway.start(await api.get_gateway_url(), asyncio.get_running_loop())
    await until(lambda: place[0])
    tencent.push(*tencent.message("一"))
    await until(lambda: heard)
    tencent.hang_up(4009)
    tencent.push(*tencent.message("二", FRIEND, GROUP))
    await until(lambda: len(heard) == 2)
    seen = [(one.chat_id, one.user_id, one.content) for one in heard]
    assert seen == [(OWNER, OWNER, "一"), (GROUP, FRIEND, "二")] and tencent.greetings == [2, 6]
    print("received, and resumed")

    await api.send_typing(OWNER, heard[0].message_id)
    await api.send_text("c2c", OWNER, "回", reply_to=heard[0].message_id, markdown=False)
    await api.send_text("group", GROUP, "群", reply_to=heard[1].message_id, markdown=False)
    picture = dto.RichMediaMessage(file_type=1, file_data=b64encode(b"picture").decode())
    media = dto.MediaInfo((await api.upload_c2c_file(OWNER, picture))["file_info"])
    await api.post_c2c_message(OWNER, dto.MessageToCreate(msg_type=7, media=media))
    assert (tencent.texts(), tencent.texts(GROUP)) == (["回", "[media]"], ["群"])
    assert len(tencent.typing) == 1 and tencent.files[media.file_info] == (1, b"picture")
    print("sent text, typing and a picture")
    await gateway.async_stop()


if __name__ == "__main__":
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        portal = with_tls(stack.enter_context(FakeTencent()), folder)
        tencent = stack.enter_context(FakeTencent())
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            del os.environ[name]
        os.environ["QQ_PORTAL_HOST"] = f"{portal.host}:{portal.port}"
        os.environ["QQ_API_BASE"] = tencent.url
        os.environ["QQ_TOKEN_URL"] = f"{tencent.url}/app/getAppAccessToken"
        asyncio.run(check(portal, tencent))
