"""Searching, in each provider's own shape, and reading one page."""

from email.message import Message
from typing import Annotated, Any
from urllib.parse import urlencode

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field

from fatfish.core import download
from fatfish.core.text import printable
from fatfish.models import metered
from fatfish.models.metered import Failed, Service

MOST_RESULTS = 6
PAGE_BYTES = 1 << 20
"""How much of a page we parse. The rest is not fetched."""

Words = Annotated[
    str, BeforeValidator(lambda text: printable(str(text or "").encode(errors="ignore").decode()))
]
_DATES = AliasChoices("date", "datePublished", "published_date", "publishedDate")


class Page(BaseModel, defer_build=True):
    """A result or a whole page, under any of the names that the providers use."""

    url: Words = ""
    title: Words = Field("", validation_alias=AliasChoices("title", "name"))
    date: Words = Field("", validation_alias=_DATES)
    summary: Words = ""
    snippet: Words = ""
    content: Words = ""

    @property
    def text(self) -> str:
        return (self.summary or self.snippet or self.content).strip()


def search(service: Service, query: str) -> list[Page]:
    try:
        found = [Page.model_validate(one) for one in _results(service, query)[:MOST_RESULTS]]
    except (LookupError, TypeError, ValueError):
        raise metered.unreadable() from None
    return [page for page in found if page.url.startswith(("http://", "https://"))]


def read(service: Service, url: str) -> Page:
    if service.provider != "deepseek":
        return service.in_time(lambda: _fetched(url, service.seconds + 1))
    try:
        answer = service.json(service.at("/v1/tools/fetch"), {"url": url})
        return Page(url=url, title=answer.get("title"), content=answer["content"])
    except (AttributeError, LookupError):
        raise metered.unreadable() from None
    except Failed as failure:
        raise (_no_page() if failure.status in (403, 404) else failure) from None


def _no_page() -> Failed:
    return Failed("这个网页打不开", en="the page cannot be opened")


def _results(service: Service, query: str) -> Any:
    match service.provider:
        case "deepseek":
            body = {"query": query, "count": MOST_RESULTS, "need_content": False}
            return service.json(service.at("/v1/tools/search"), body)["results"]
        case "bocha":
            body = {"query": query, "count": MOST_RESULTS, "summary": True}
            match service.json(service.at("/v1/web-search"), body):
                case {"code": 200, "data": {"webPages": pages}}:
                    return pages["value"] if pages else []
                case answer:
                    raise service.refusal(int(answer["code"]))
        case "tavily":
            body = {"query": query, "max_results": MOST_RESULTS}
            return service.json(f"{service.url}/search", body)["results"]
    asked = urlencode({"q": query, "format": "json"})
    answer = service.json(f"{service.url.removesuffix('/search')}/search?{asked}")
    if not answer["results"] and answer.get("unresponsive_engines"):
        raise Failed("SearXNG 的搜索引擎没有回应", en="SearXNG's engines do not answer")
    return answer["results"]


def _fetched(url: str, seconds: float) -> Page:
    import trafilatura

    try:
        body, content_type = download.page(url, seconds, PAGE_BYTES)
    except download.Unavailable:
        raise _no_page() from None
    header = Message()
    header["Content-Type"] = content_type or "text/html"
    kind, text = header.get_content_type(), _decoded(body, header.get_content_charset(""))
    if kind in ("text/plain", "text/markdown", "application/json"):
        return Page(url=url, content=text)
    if "html" not in kind:
        raise Failed("这个链接是文件，不是网页", en="the link is to a file")
    if (tree := trafilatura.load_html(text)) is None:
        return Page(url=url)
    title = tree.findtext(".//title") or ""
    return Page(url=url, title=title, content=trafilatura.extract(tree, fast=True) or "")


def _decoded(body: bytes, charset: str) -> str:
    """A page that is not in UTF-8 and does not say so is, for her readers, in GBK."""
    if not charset or charset.startswith("gb"):
        text = body.decode(errors="replace")
        is_garbled = text.count("\ufffd") > 1 + len(text) // 1000
        return body.decode("gb18030", "replace") if is_garbled else text
    try:
        return body.decode(charset, "replace")
    except (LookupError, ValueError):
        return _decoded(body, "")
