"""Talking to her in the terminal."""

import re
import sys
from typing import TYPE_CHECKING

import click

from fatfish.core.env import Env
from fatfish.core.errors import BadInput, CannotStart

if TYPE_CHECKING:
    from cli.client import Client


@click.command()
@click.argument("words", nargs=-1)
def chat(words: tuple[str, ...]) -> None:
    """Talk to her: once with WORDS, or line by line until Ctrl-D.

    \b
    fatfish chat "半小时后提醒我关火"
    """
    from cli.client import Client

    client = Client(Env.read())
    if words:
        click.echo(_ask(client, " ".join(words)))
        return
    name = client.get("/state")["name"]
    while True:
        try:
            text = input("你：" if sys.stdin.isatty() else "").lstrip("\ufeff")
        except EOFError:
            return
        if text.strip():
            click.echo(f"{name}：{_ask(client, text)}")


def _ask(client: "Client", text: str) -> str:
    events = client.events()
    sent = client.post("/chat", {"text": text})
    turn = sent["id"]
    for kind, event in events:
        if kind == "message" and event["id"] == sent["id"]:
            turn = event["turn"] or turn  # it may have been merged with an earlier message
        elif kind == "message" and event["role"] == "assistant" and event["chat"] == "web":
            if event["turn"] == turn or (event["kind"] == "notice" and not event["turn"]):
                return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", event["text"])
        elif not kind:
            _check(client)
    raise CannotStart("She stopped before answering. The message is kept for when she is back.")


def _check(client: "Client") -> None:
    """Do not wait for what only a person can put right."""
    for trouble in client.get("/state")["troubles"]:
        if trouble["service"] == "model" and trouble["cause"] != "busy":
            raise BadInput(f"{trouble['message']}。消息留着，恢复后她会回。")


COMMANDS = [chat]
