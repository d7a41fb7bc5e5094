"""The pages, and the ways in and out."""

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Forbidden, NotFound

from api import access
from api.console import login_page
from api.context import get_app
from fatfish.core import config, journal, login
from fatfish.core.scope import OWNER
from fatfish.core.text import plain

MENU = {
    "chat": ("聊天", "Chat"),
    "today": ("今天", "Today"),
    "memory": ("记忆", "Memory"),
    "diary": ("日记", "Diary"),
    "notebook": ("笔记本", "Notebook"),
    "promises": ("约定", "Promises"),
    "care": ("关心", "Care"),
    "settings": ("设置", "Settings"),
    "status": ("状态", "Status"),
}
PAGES = MENU | {"welcome": ("初次见面", "Welcome")}

routes = Blueprint("console", __name__, template_folder="templates")


@routes.get("/")
@access.open_to_all
def home() -> ResponseReturnValue:
    code = request.args.get("login")
    if code and not _is_our_host():  # asked first, so that the link is not used up
        return login_page.show(403, "host")
    if code and login.use_link(get_app(), code):
        return _let_in("/")
    if not _is_owner():
        return login_page.show(trouble="link" if code else "")
    return redirect("/home/welcome") if _is_first_run() else _page("chat")


@routes.post("/")
@access.open_to_all
def log_in() -> ResponseReturnValue:
    name = request.form.get("page", "")
    if not access.matches(plain(request.form.get("token", "")), plain(get_app().env.admin_token)):
        return login_page.show(401, "token", name)
    access.check_origin()
    if not _is_our_host():
        return login_page.show(403, "host")
    return _let_in(f"/home/{name}" if name in PAGES else "/")


@routes.post("/home/leave")
def log_out() -> ResponseReturnValue:
    if request.form.get("everywhere"):
        login.end_all_sessions(get_app())
    response = redirect("/", 303)
    access.log_out(response)
    return response


@routes.get("/home/<name>")
@access.open_to_all
def show(name: str) -> ResponseReturnValue:
    if not _is_owner():
        return login_page.show(401, page=name)
    if name not in PAGES:
        raise NotFound("the console has no such page")
    return _page(name)


def _let_in(path: str) -> ResponseReturnValue:
    response = redirect(path)
    access.log_in(response)
    return response


def _is_our_host() -> bool:
    try:
        access.check_host()
    except Forbidden:
        return False
    return True


def _is_owner() -> bool:
    if access.has_session():
        access.check_host()
        return True
    return access.matches(access.bearer(), get_app().env.admin_token)


def _is_first_run() -> bool:
    return {"llm", "persona"}.isdisjoint(config.stored(get_app())) and not journal.count(
        get_app(), OWNER
    )


def _page(name: str) -> str:
    get_app().refresh()
    return render_template(
        f"pages/{name}.html", page=name, title=PAGES[name], menu=MENU, settings=get_app().settings
    )
