"""Pictures travel through Tencent's CDN, encrypted with a key that the message carries."""

import hashlib
import secrets
from base64 import b64decode, b64encode
from urllib.parse import urlencode

from fatfish.channels.calling import Declined, Json
from fatfish.channels.wechat import client
from fatfish.core import download, http
from fatfish.core.app import App
from fatfish.core.channel import Refused, Unknown
from fatfish.core.scope import Chat

HOST = "novac2c.cdn.weixin.qq.com"
"""Trusted by name, since a proxy's DNS may give it an address that is not public."""
CDN = f"https://{HOST}/c2c"
KEY_BYTES, UPLOAD_SECONDS = 16, 60


def ref_of(image: Json) -> str:
    """All that `load` needs: the key in base64, a space and the address."""
    media = image.get("media") or {}
    key = b64encode(str(image.get("aeskey") or "").encode()).decode() or media.get("aes_key") or ""
    query = urlencode({"encrypted_query_param": media.get("encrypt_query_param", "")})
    return f"{key} {media.get('full_url') or f'{CDN}/download?{query}'}"


def load(app: App, ref: str) -> bytes:
    encoded, _, url = ref.partition(" ")
    data = download.image(url, (HOST,), app.settings.wechat.api_base)
    try:
        key = b64decode(encoded)  # the key's bytes, or their hex
        key = key if len(key) == KEY_BYTES else bytes.fromhex(key.decode())
        return _decrypted(data, key) if key else data
    except ValueError:
        raise download.Unavailable("its key does not open it") from None


def upload(app: App, chat: Chat, data: bytes) -> Json:
    """Returns the `image_item` that shows it."""
    key, name = secrets.token_bytes(KEY_BYTES), secrets.token_hex(16)
    sealed = _encrypted(data, key)
    wanted = {
        "filekey": name,
        "media_type": 1,
        "to_user_id": chat.peer,
        "rawsize": len(data),
        "rawfilemd5": hashlib.md5(data, usedforsecurity=False).hexdigest(),
        "filesize": len(sealed),
        "no_need_thumb": True,
        "aeskey": key.hex(),
    }
    try:
        place = client.call(app.settings.wechat, "getuploadurl", wanted)
        query = urlencode({"encrypted_query_param": place.get("upload_param"), "filekey": name})
        url = place.get("upload_full_url") or f"{CDN}/upload?{query}"
        kind = {"Content-Type": "application/octet-stream"}
        with http.call("POST", url, seconds=UPLOAD_SECONDS, body=sealed, headers=kind) as answer:
            stored = answer.status == 200 and answer.headers.get("x-encrypted-param")
    except (Declined, Unknown, http.Unreachable, http.NoAnswer):
        stored = None  # an upload shows nobody anything
    if not stored:
        raise Refused("图片没有传上去", "the picture could not be uploaded")
    media = {"encrypt_query_param": stored, "aes_key": b64encode(key.hex().encode()).decode()}
    return {"media": {**media, "encrypt_type": 1}, "mid_size": len(sealed)}


def _encrypted(data: bytes, key: bytes) -> bytes:
    from cryptography.hazmat.primitives import ciphers, padding

    padder = padding.PKCS7(128).padder()
    cipher = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.ECB()).encryptor()
    return cipher.update(padder.update(data) + padder.finalize()) + cipher.finalize()


def _decrypted(data: bytes, key: bytes) -> bytes:
    from cryptography.hazmat.primitives import ciphers, padding

    unpadder = padding.PKCS7(128).unpadder()
    cipher = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.ECB()).decryptor()
    return unpadder.update(cipher.update(data) + cipher.finalize()) + unpadder.finalize()
