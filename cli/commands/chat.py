"""Talking to her in the terminal."""

import sys
from typing import TYPE_CHECKING

import click

from fatfish.core.env import Env
from fatfish.core.errors import BadInput, CannotStart
from fatfish.core.text import printable

if TYPE_CHECKING:
    from cli.client import Client


@click.command(context_settings={"ignore_unknown_options": True})  # "-5度" is a message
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
    turn, sticker, is_over = sent["id"], "", False
    for kind, event in events:
        if kind == "message" and event["id"] == sent["id"]:
            turn = event["turn"] or turn  # it may have been merged with an earlier message
        elif kind == "message" and event["role"] == "assistant" and event["chat"] == "web":
            if event["turn"] == turn or (event["kind"] == "notice" and not event["turn"]):
                if event["text"]:
                    return printable(sticker + event["text"])
                sticker += "".join(f"[{extra['text']}] " for extra in event["extras"])
        elif not kind and not _is_coming(client):
            if is_over:  # one more round lets a reply that was just written arrive
                return sticker.strip()
            is_over = True
    raise CannotStart("She stopped before answering. The message is kept for when she is back.")


def _is_coming(client: "Client") -> bool:
    """Whether a message still waits. Do not wait for what only a person can put right."""
    state = client.get("/state")
    for trouble in state["troubles"]:
        if trouble["service"] == "model" and trouble["cause"] != "busy":
            raise BadInput(f"{trouble['message']}。消息留着，恢复后她会回。")
    return bool(state["waiting"])


COMMANDS = [chat]
