"""When she is shown typing before a reply."""

from collections.abc import Callable
from datetime import datetime

from fatfish.conversation import merging
from fatfish.conversation.drafting import Pending
from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.jobs import Job
from fatfish.core.scope import Chat, Scope
from fatfish.models.chat import MODEL


def before_reply(app: App, job: Job, show: Callable[[App, Chat], None]) -> datetime | None:
    """For a job whose key is `<scope> <chat>`.

    Not during the merging wait: that would stop the other person from finishing.
    """
    scope, _, chat = job.key.partition(" ")
    pending = Pending.read(app, Scope(scope))
    if not (items := pending.messages(Chat(chat))) or MODEL in app.away:
        return None
    if (ready := merging.batch_of(app, pending.scope, items, pending.notices).ready) > clock.now():
        return ready
    if not pending.draft:  # or her reply is about to leave, and this would trail it
        show(app, Chat(chat))
    return None
