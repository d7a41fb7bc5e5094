"""What is timed. A use sets the stage for one round, and returns the act to time."""

from datetime import date, timedelta
from functools import partial

from bench.features import stores
from bench.features.stage import PAGE

MESSAGES = stores.messages()
YESTERDAY = date.today() - timedelta(1)  # noqa: DTZ011 (any recent day will do)
QUESTION, WORD = "我妈妈对什么过敏", "紫色河马"
WAYS = ("qq", "console", "api", "tools", "mcp", "dsh")
# A feature's tool, its arguments, and its route if it is offered outside a chat.
# Each `#` becomes a new number.
TOOLS = {
    "Recall": ("fish_recall", {"query": QUESTION}, f"/recall?q={QUESTION}"),
    "Remember": ("fish_remember", {"text": "我的第#个储物柜在三楼"}, "/memories"),
    "Diary search": ("diary", {"query": WORD}, f"/diary/search?q={WORD}"),
    "Diary search, a common word": ("diary", {"query": "今天"}, "/diary/search?q=今天"),
    "A day's page": ("diary", {"date": str(YESTERDAY)}, "/diary?limit=2"),
    "Set a reminder": ("fish_remind", {"text": "取第#个快递", "when": "明天9点"}, "/tasks"),
    "Make a wish": ("fish_wish", {"kind": "call", "value": "小林#号"}, "/care/wishes"),
    "Web search": ("fish_search", {"query": "#号的天气"}, None),
    "Read a page": ("fish_read", {"url": PAGE}, None),
    "Speak": ("fish_speak", {"text": "这是第#句"}, None),
}
EXPORTS = {
    "memories": "/memories/export",
    "journal": "/journal/export",
    "diary": "/diary/export",
    "everything": "/everything/export",
}
# What the console's scripts ask for as each page opens.
EVERY_PAGE, SCOPES = "/state /care /bili/status", "/scopes?limit=1000 /memories/scopes?limit=1000"
PAGES = {
    "chat": "/chat /state",
    "today": "/care /care/agenda /day /mood /chat?limit=10",
    "memory": f"{SCOPES} /memories /memories/erasure",
    "memory#stars": f"{SCOPES} /memories/map /memories?limit=1",
    "memory#upkeep": f"{SCOPES} /memories/health?limit=1 /diary/health /config /memories/tuning "
    "/console/forms/settings /sources /memories/consolidations?limit=5",
    "diary": f"{SCOPES} /diary?limit=2 /diary?limit=12 /diary?month={YESTERDAY:%Y-%m}",
    "notebook": f"{SCOPES} /notebook /presets",
    "promises": f"{SCOPES} /tasks",
    "care": "/care /care/wishes /care/log /outbound?limit=5",
    "settings": "/console/forms/settings /config /presets /stickers /embeddings /backups",
    "status": "/state /usage /outbox?limit=50 /aside /jobs/aside /jobs/parked /logs?limit=300",
}


def chat(way, stage):
    return command(way, MESSAGES[next(stage.numbers)], stage)


def tool(way, name, arguments, path, stage):
    number = str(next(stage.numbers))
    arguments = {key: value.replace("#", number) for key, value in arguments.items()}
    if way in ("tools", "mcp"):
        return partial(getattr(stage, way), name, **arguments)
    if way != "api":
        return partial(getattr(stage, way), "帮我个忙", name, **arguments)
    if "date" in arguments:
        return partial(stage.fetch, f"/diary/{stage.instance.get(path)['items'][-1]['date']}")
    if "?" in path:
        return partial(stage.fetch, path)
    body = {"items": [arguments]} if path == "/memories" else arguments
    return partial(stage.instance.post, path, **body)


def forget(way, confirms, stage):
    secret = f"蓝鲸{next(stage.numbers)}号"
    stage.qq(f"记住我的门锁暗号是{secret}")
    post = stage.instance.post
    plan = {
        "api": partial(post, "/deletions/plans", query=secret),
        "tools": partial(stage.tools, "fish_forget", query=secret),
        "mcp": partial(stage.mcp, "fish_forget", query=secret),
        "dsh": partial(stage.dsh, "帮我个忙", "fish_forget", query=secret),
    }.get(way) or command(way, f"/forget {secret}", stage)
    if not confirms:
        return plan
    shown = plan()
    if way == "api":
        ticked = [offer["item"]["id"] for offer in shown["offered"]]
        return partial(post, "/deletions", plan=shown["id"], ticked=ticked)
    return command(way, "/forget 全部", stage)


def undo(way, stage):
    stage.qq(MESSAGES[next(stage.numbers)])
    return command(way, "/undo", stage)


def command(way, text, stage):
    return partial(stage.cli, "chat", text) if way == "cli" else partial(getattr(stage, way), text)


def export(way, part, stage):
    if way == "api":
        return partial(stage.fetch, EXPORTS[part])
    return partial(stage.cli, "export", part, "--force")


def page(name, stage):
    return partial(stage.fetch, f"/home/{name}", *f"{EVERY_PAGE} {PAGES[name]}".split())


def every_use():
    """The feature, the interface and the use. Deletes come last, as they empty the caches."""
    for way in ("qq", "console", "dsh", "cli"):
        yield "A plain turn", way, partial(chat, way)
    for feature, (name, arguments, path) in TOOLS.items():
        for way in WAYS if path else WAYS[:2]:
            yield feature, way, partial(tool, way, name, arguments, path)
    for name in PAGES:
        yield f"Page: {name}", "api", partial(page, name)
    for part in EXPORTS:
        for way in ("api", "cli"):
            yield f"Export {part}", way, partial(export, way, part)
    for way in WAYS:
        yield "Forget: the list", way, partial(forget, way, False)
    for way in ("qq", "api"):
        yield "Forget: the yes", way, partial(forget, way, True)
    for way in ("qq", "console", "cli"):
        yield "/undo", way, partial(undo, way)
