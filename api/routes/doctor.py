"""Checking the installation, trying the alert addresses, and finding Flower."""

from concurrent.futures import ThreadPoolExecutor
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field

from api.context import get_app
from api.resource import Resource
from api.schema import Schema
from fatfish.channels.alerts import push
from fatfish.core import faults
from fatfish.core.config import KEEP
from fatfish.core.settings.fields import Addresses
from fatfish.upkeep import doctor

routes = Resource(__name__)


class Reason(Schema):
    code: str
    zh: str
    en: str

    @classmethod
    def of(cls, check: str, code: str | None) -> Self | None:
        if not code:
            return None
        words = faults.finding(check, "fail", code)
        return cls(code=code, zh=words.whole_zh, en=words.whole_en)


class FindingView(Reason):
    check: str
    level: faults.Level
    fix_zh: str
    fix_en: str


class Report(Schema):
    ok: bool
    items: list[FindingView]


class Trial(Schema):
    urls: Addresses = Field([], max_length=10)
    """To try without saving them. By default, `alerts.urls`."""


class Delivery(Schema):
    index: int
    service: str
    ok: bool
    reason: Reason | None


class Deliveries(Schema):
    ok: bool
    items: list[Delivery]
    reason: Reason | None


class Flower(Schema):
    url: str
    port: int
    user: str = "admin"
    command: str = "fatfish flower"


@routes.get("/doctor")
def examine() -> Report:
    """What `fatfish doctor` prints. Makes five small model requests."""
    items = [FindingView.model_validate(one) for one in doctor.examine(get_app())]
    return Report(ok=all(item.level != "fail" for item in items), items=items)


@routes.post("/alerts/test")
def try_alerts(body: Trial) -> Deliveries:
    """Send a test alert to each address."""
    settings = get_app().settings
    urls = settings.alerts.urls if body.urls in ([], [KEEP]) else body.urls
    title, text = f"{settings.self_name}的测试通知", "收到这条，出问题时就能通知到你。"
    with ThreadPoolExecutor() as pool:
        outcomes = list(pool.map(lambda url: push.send(url, title, text), urls))
    items = [
        Delivery(
            index=index,
            service=one.service,
            ok=not one.fault,
            reason=Reason.of("alerts", one.fault),
        )
        for index, one in enumerate(outcomes)
    ]
    fault = next((one.fault for one in outcomes if one.fault), "") if urls else "no_urls"
    return Deliveries(ok=not fault, items=items, reason=Reason.of("alerts", fault))


@routes.get("/flower")
def find_flower() -> Flower:
    """Where Flower is, once started. Its password is the admin token."""
    env = get_app().env
    host = urlsplit(env.url).netloc.rpartition(":")[0]
    return Flower(url=f"http://{host}:{env.flower_port}", port=env.flower_port)
