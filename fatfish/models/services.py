"""Which model services there are: those that the settings name, and those that we can offer."""

import tomllib
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from fatfish.core import routing
from fatfish.core.env import Env
from fatfish.core.settings.llm import DEEPSEEK, Llm

Json = dict[str, Any]
IN_CHARACTER = ("chat", "proactive")


@dataclass(frozen=True)
class Vendor:
    """A row of `services.toml`."""

    name: list[str]
    url: str
    model: str
    host: str
    off: Json
    on: Json = field(default_factory=dict)
    family: str = ""
    keys_at: str = ""


@dataclass(frozen=True)
class Service:
    url: str
    model: str
    key: str = field(repr=False)
    thinking: bool = False
    extra_body: Json = field(default_factory=dict)

    @property
    def lacks_key(self) -> bool:
        return not self.key and urlsplit(self.url).hostname == "api.deepseek.com"

    @property
    def thinking_switch(self) -> Json:
        vendor = _vendor(self.url, self.model.lower())
        return {} if vendor is None else vendor.on if self.thinking else vendor.off


def for_purpose(llm: Llm, env: Env, purpose: str = "chat") -> list[Service]:
    """The models to try, in order."""
    # DeepSeek's key from the environment is not handed to another company's service.
    trusted = f"{llm.base_url}/".startswith(f"{DEEPSEEK}/") or routing.is_loopback(llm.base_url)
    key = llm.api_key or (env.deepseek_key if trusted else "")
    special = llm.vision_model if purpose == "vision" else llm.background_model
    model = llm.model if purpose in IN_CHARACTER else special or llm.model
    thinking = llm.thinking and purpose in IN_CHARACTER
    return [Service(llm.base_url, model, key, thinking, llm.extra_body)] + [
        Service(other.base_url, other.model, other.api_key, thinking, other.extra_body)
        if other.base_url
        else Service(llm.base_url, other.model, other.api_key or key, thinking, other.extra_body)
        for other in llm.fallbacks
    ]


@cache
def vendors() -> dict[str, Vendor]:
    rows = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {name: Vendor(**row) for name, row in rows.items()}


@lru_cache(maxsize=32)
def _vendor(url: str, model: str) -> Vendor | None:
    place, known = urlsplit(url).netloc, vendors().values()
    at_home = [one for one in known if one.host in place]
    relayed = [one for one in known if one.family and model.startswith(one.family)]
    return next(iter(at_home + relayed), None)
