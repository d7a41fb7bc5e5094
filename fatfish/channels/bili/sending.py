"""Sending to Bilibili: one message at a time for the whole account, and never a second try."""

from fatfish.channels.bili import comments, site
from fatfish.core.app import App
from fatfish.core.channel import Part, Withheld
from fatfish.core.errors import BadInput, TooLarge
from fatfish.core.scope import Chat, Scope
from fatfish.language.markdown import flatten

POSTS = Chat("bili:post")
GAP_SECONDS, LONGEST_TEXT = 30, 1000
DRY_RUN = "只是演练（bili.dryRun），没有真的发", "it was only a dry run (bili.dryRun)"
# Comments closed, target gone, blocked, sensitive text, duplicate: none is worked around.
HOPELESS_CODES = {12002, 12061, 12006, -404, 12035, 12053, 12078, 12016, 12051}


def checked(app: App, text: str) -> str:
    """The text of a post or a typed reply, if there is any point in queueing it."""
    if (why := _why_withheld(app)) and why != DRY_RUN:
        raise BadInput(why[0], en=why[1])
    if not (text := text.strip()):
        raise BadInput("text: 没有要发的内容", "text", en="there is nothing to send")
    if len(text) > (most := LONGEST_TEXT):
        raise TooLarge(f"text: 最多 {most} 个字", "text", en=f"it has at most {most} characters")
    return text


def shape(app: App, scope: Scope, chat: Chat, text: str) -> list[Part]:
    text = flatten(text)
    return [part_for(app, text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…")]


def part_for(app: App, text: str) -> Part:
    """A part with no gap is only recorded, even if the dry run ends before its turn comes."""
    return Part(text, gap=0 if _why_withheld(app) else GAP_SECONDS)


def send(app: App, scope: Scope, chat: Chat, part: Part) -> str:
    if (why := _why_withheld(app)) or not part.gap:
        raise Withheld(*why or ("写这条的时候还不允许发", "sending was off when it was written"))
    try:
        if chat == POSTS:
            return site.post(app, part.text)
        return site.comment(app, comments.place_of(chat), part.text)
    except site.Declined as declined:
        if declined.code in HOPELESS_CODES:
            raise Withheld(declined.zh, declined.en) from None
        raise


def _why_withheld(app: App) -> tuple[str, str] | None:
    if not app.settings.bili.enabled:
        return "没有连接 B 站（bili.enabled）", "Bilibili is off (bili.enabled)"
    if not app.settings.bili.post_enabled:
        return "没有允许在 B 站发言（bili.postEnabled）", "posting is off (bili.postEnabled)"
    return DRY_RUN if app.settings.bili.dry_run else None
