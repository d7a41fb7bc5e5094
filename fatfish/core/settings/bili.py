"""Settings for Bilibili."""

import re
from typing import Annotated

from pydantic import AfterValidator

from fatfish.core.errors import BadValue
from fatfish.core.settings.fields import Section, Url, setting
from fatfish.core.text import plain

SITE = "https://api.bilibili.com"
LONGEST_COOKIE = 20_000


def _cookie(pasted: str) -> str:
    """Keep the two values that a login needs, from a whole header or a browser's cookie table."""
    if len(pasted) > LONGEST_COOKIE:
        raise BadValue(
            f"a cookie has at most {LONGEST_COOKIE:,} characters",
            zh=f"Cookie 最多 {LONGEST_COOKIE:,} 个字符",
        )
    if not (pasted := plain(pasted)):
        return ""
    pairs = []
    # SESSDATA may hold commas of its own, so a comma ends it only before the next name.
    items = re.sub(r",(?=\s|\w+ ?[=:])|,$", ";", pasted)
    for name in ("SESSDATA", "bili_jct"):
        pattern = rf"""\b{name}["']?(?:\s*[=:]\s*|[ \t]+)["']?([\w%*,.+/-]+)"""
        found = set(re.findall(pattern, items, re.IGNORECASE | re.ASCII))
        if len(found) != 1:
            fault = "appears with two values" if found else "is missing"
            raise BadValue(
                f"{name} {fault}: paste it like SESSDATA=…; bili_jct=…",
                zh=f"Cookie 里要有一个 {name}，像这样：SESSDATA=…; bili_jct=…",
            )
        pairs.append(f"{name}={found.pop()}")
    return "; ".join(pairs)


def _site(url: str) -> str:
    if url != SITE and not re.fullmatch(r"http://127\.0\.0\.1:\d+", url):
        raise BadValue(
            f"the cookie goes only to {SITE}, or to http://127.0.0.1:<port>",
            zh=f"Cookie 只会发给 {SITE}，或者本机的 http://127.0.0.1:端口",
        )
    return url


Cookie = Annotated[str, AfterValidator(_cookie)]


class Bili(Section):
    enabled: bool = setting(
        False,
        "连接 B 站：实验功能，账号可能被风控",
        "Connect to Bilibili: experimental, and may put the account at risk",
        common=True,
    )
    cookie: Cookie = setting(
        "",
        "Cookie：要有 SESSDATA 和 bili_jct，整段粘贴也行",
        "Cookie: needs SESSDATA and bili_jct; the whole header will do",
        common=True,
        secret=True,
    )
    read_enabled: bool = setting(True, "看新的 @ 和回复", "Read new mentions and replies")
    poll_minutes: int = setting(5, "隔几分钟看一次", "Minutes between looks", ge=1, le=240)
    post_enabled: bool = setting(False, "允许回复和发动态", "Allow replies and posts", common=True)
    dry_run: bool = setting(
        True,
        "只演练：记下要发的话，但不真的发",
        "Dry run: record what would be sent, and send nothing",
        common=True,
    )
    api_base: Annotated[Url, AfterValidator(_site)] = setting(
        SITE,
        "接口地址：只有测试时才改成本机地址",
        "Site address: change it only for a stand-in on this machine",
    )
