"""Bilibili: the login, the stop, and what the owner approves or types."""

from pydantic import Field

from api.context import get_app
from api.resource import Resource
from api.schema import Done, Moment, Page, Paged, Schema
from fatfish.channels.bili import drafts, polling, posting, site, stop
from fatfish.core import config
from fatfish.core.channel import NotSent, words_of
from fatfish.core.scope import Chat

routes = Resource(__name__)


class StopView(Schema):
    cause: str
    message: str
    message_en: str
    since: Moment
    needs_cookie: bool


class Status(Schema):
    enabled: bool
    has_cookie: bool
    account: str
    stopped: StopView | None
    last_poll: Moment | None
    last_error: str
    last_error_en: str
    drafts: int


class Login(Schema):
    cookie: str = Field(config.KEEP, description="One to try in place of the saved one")


class Verdict(Schema):
    ok: bool
    account: str = ""
    message: str
    message_en: str


class Mention(Schema):
    id: str
    at: Moment
    scope: str
    chat: str
    name: str
    text: str


class Post(Schema):
    text: str


class Reply(Post):
    chat: Chat


class Approval(Schema):
    text: str | None = Field(None, description="Your wording, in place of hers")


class DraftView(Schema):
    id: str
    text: str
    created_at: Moment


class Queued(Schema):
    id: str = Field(description="The row in `/outbox`")


@routes.get("/bili/status")
def read_status() -> Status:
    """Whose login it is, when she last looked, and whether she has stopped."""
    app = get_app()
    watch, stopped = polling.watch(app), stop.current(app)
    zh, en = words_of(watch.error)
    return Status(
        enabled=app.settings.bili.enabled,
        has_cookie=bool(app.settings.bili.cookie),
        account=watch.account.uname if watch.account else "",
        stopped=StopView.model_validate(stopped) if stopped else None,
        last_poll=watch.polled,
        last_error=zh,
        last_error_en=en,
        drafts=app.db.zcard(drafts.INDEX),
    )


@routes.post("/bili/test")
def test_login(body: Login) -> Verdict:
    """Ask Bilibili whose login this is. Asks nothing while she is stopped."""
    cookie = config.preview(get_app(), {"bili": {"cookie": body.cookie}}).bili.cookie
    try:
        account = site.account(get_app(), cookie)
    except NotSent as fault:
        return Verdict(ok=False, message=fault.zh, message_en=fault.en)
    zh, en = f"登录有效，账号是 {account.uname}", f"Logged in as {account.uname}"
    return Verdict(ok=True, account=account.uname, message=zh, message_en=en)


@routes.post("/bili/resume")
def resume() -> Done:
    """Go on after a stop. What arrived meanwhile is not answered."""
    if stop.current(get_app()):
        get_app().db.delete(polling.WATCH)
        stop.lift(get_app())
    return Done()


@routes.get("/bili/mentions")
def list_mentions(query: Paged) -> Page[Mention]:
    """The last 200 comments that she took, newest first."""
    shown = {"id", "at", "chat", "name", "text"}
    found = polling.mentions(get_app())
    return Page.cut(
        [Mention(scope=s, **line.model_dump(include=shown)) for s, line in found], query
    )


@routes.post("/bili/replies")
def send_reply(body: Reply) -> Queued:
    """Reply to one of those comments in your own words."""
    return Queued(id=posting.reply(get_app(), body.chat, body.text))


@routes.post("/bili/posts")
def send_post(body: Post) -> Queued:
    """Publish a post in your own words."""
    return Queued(id=posting.publish(get_app(), body.text))


@routes.get("/bili/drafts")
def list_drafts(query: Paged) -> Page[DraftView]:
    """Her posts that wait for your approval, newest first."""
    return Page.cut([DraftView.model_validate(one) for one in drafts.waiting(get_app())], query)


@routes.post("/bili/drafts/<id>/approve")
def approve_draft(id: str, body: Approval) -> Queued:
    """Publish a draft."""
    return Queued(id=posting.approve(get_app(), id, body.text))


@routes.delete("/bili/drafts/<id>")
def discard_draft(id: str) -> Done:
    """Throw a draft away."""
    with get_app().change() as change:
        drafts.discard(change, drafts.Draft.fetch(get_app().db, id))
    return Done()
