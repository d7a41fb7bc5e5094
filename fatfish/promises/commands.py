"""The command `/tasks`."""

from fatfish.core.app import App
from fatfish.core.capability import Command
from fatfish.core.line import OWNER_SPEAKER, Line
from fatfish.core.scope import OWNER
from fatfish.core.store import Change
from fatfish.promises import sentences, store

MOST_LISTED = 20


def _listing(app: App, change: Change, line: Line, _: str) -> str:
    held = store.open_for(app, OWNER, OWNER_SPEAKER)
    listed = [f"· {sentences.entry(one, app.settings.zone)}" for one in held[:MOST_LISTED]]
    if len(held) > MOST_LISTED:
        listed.append(f"还有 {len(held) - MOST_LISTED} 件，控制台里能看全。")
    return "\n".join(listed) or "现在没有提醒，也没有待办。"


COMMANDS = (Command("tasks", "/tasks　还没到的提醒和待办", _listing),)
