"""Sending to Bilibili: one message at a time for the whole account, and never a second try."""

from collections.abc import Callable
from datetime import datetime

from fatfish.channels.bili import comments, site
from fatfish.channels.bili.limits import LONGEST_TEXT, switched_off
from fatfish.channels.channel import Part, Unknown, Withheld
from fatfish.channels.markdown import flatten
from fatfish.core.fish import Fish
from fatfish.core.scope import Chat, Scope

POSTS = Chat("bili:post")
GAP_SECONDS = 30
# Comments closed, target gone, blocked, sensitive text, duplicate: none is worked around.
HOPELESS_CODES = {12002, 12061, 12006, -404, 12035, 12053, 12078, 12016, 12051}


def shape(fish: Fish, scope: Scope, chat: Chat, text: str) -> list[Part]:
    text = flatten(text)
    return [part_for(fish, text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…")]


def part_for(fish: Fish, text: str) -> Part:
    """A part with no gap is only recorded, even if the dry run ends before its turn comes."""
    return Part(text, gap=0 if _why_withheld(fish) else GAP_SECONDS)


def send(fish: Fish, scope: Scope, chat: Chat, part: Part) -> str:
    if (reason := _why_withheld(fish)) or not part.gap:
        raise Withheld(reason or "写这条的时候还不允许发")
    try:
        if chat == POSTS:
            return site.post(fish, part.text)
        return site.comment(fish, comments.place_of(chat), part.text)
    except site.Declined as declined:
        if declined.code in HOPELESS_CODES:
            raise Withheld(str(declined)) from None
        raise


def find(
    fish: Fish, chat: Chat, part: Part, since: datetime, taken: Callable[[str], bool]
) -> str | None:
    raise Unknown("B 站没有回应，不知道发出去没有")


def _why_withheld(fish: Fish) -> str:
    settings = fish.settings.bili
    rehearsal = "只是演练（bili.dryRun），没有真的发" if settings.dry_run else ""
    return switched_off(settings) or rehearsal
