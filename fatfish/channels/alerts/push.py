"""Sending one alert through Apprise, which is optional and loaded on first use."""

import logging
from dataclasses import dataclass
from typing import Any, Literal

Fault = Literal["", "not_installed", "bad_url", "not_delivered"]


@dataclass(frozen=True)
class Outcome:
    service: str
    """Such as Bark. The address itself is a secret."""
    fault: Fault = ""


def check(url: str) -> Outcome:
    """Whether the address is understood. Sends nothing."""
    return _read(url)[1]


def send(url: str, title: str, text: str) -> Outcome:
    sender, outcome = _read(url)
    if outcome.fault or sender.notify(title=title, body=text):
        return outcome
    return Outcome(outcome.service, "not_delivered")


def _read(url: str) -> tuple[Any, Outcome]:
    try:
        import apprise
    except ImportError:
        return None, Outcome("", "not_installed")
    logging.getLogger("apprise").disabled = True  # its lines quote the address
    sender = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False, image_url_mask=""))
    if not sender.add(url):
        return None, Outcome("", "bad_url")
    return sender, Outcome(str(sender[0].service_name))
