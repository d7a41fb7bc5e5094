"""Photograph the console at a phone's and a desk's width, in both themes.

python -m bench.console.screenshots LOGIN_LINK FOLDER [--english] [VIEW…]
"""

import argparse
import itertools
import shutil
from pathlib import Path
from urllib.parse import urljoin

from playwright.sync_api import sync_playwright

TABS = {
    "memory": "stars archived upkeep",
    "settings": "schedule mood memory diary model qq dsh bili other",
    "status": "outbox logs data",
    "welcome": "step-her step-you step-qq",
}
PAGES = "chat today memory diary notebook promises care settings status welcome"
# A view is an address under /home, and perhaps something to click there.
VIEWS = {
    **{page: (page, "") for page in PAGES.split()},
    **{f"{page}-{tab}": (f"{page}#{tab}", "") for page in TABS for tab in TABS[page].split()},
    "chat-why": ("chat", ".message .meta button >> nth=-2"),
    "memory-detail": ("memory", "button.memory >> nth=1"),
    "login": ("chat", ""),
}
SIZES = {1280: 800, 390: 844}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("link")
    parser.add_argument("folder", type=Path)
    parser.add_argument("views", nargs="*", default=VIEWS)
    parser.add_argument("--english", action="store_true")
    parser.add_argument("--whole", action="store_true", help="the whole page, not one screen")
    parser.add_argument("--themes", nargs="+", default=["light", "dark"])
    given = parser.parse_intermixed_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        first = browser.new_context()
        first.request.get(given.link)  # it works only once
        for (width, height), theme in itertools.product(SIZES.items(), given.themes):
            size = {"width": width, "height": height}
            context = browser.new_context(
                viewport=size, color_scheme=theme, reduced_motion="reduce"
            )
            if given.english:
                context.add_cookies([{"name": "fatfish-lang", "value": "en", "url": given.link}])
            context.add_cookies(first.cookies())
            for name in sorted(given.views, key=lambda name: name == "login"):
                address, target = VIEWS[name]
                if name == "login":
                    context.clear_cookies()
                page = context.new_page()
                page.on("pageerror", lambda error, name=name: print(name, error))
                page.goto(urljoin(given.link, f"/home/{address}"))
                page.wait_for_timeout(2000)
                if target:
                    page.click(target)
                    page.wait_for_timeout(700)
                if page.evaluate("document.documentElement.scrollWidth") > width:
                    print(f"{name} is wider than {width} px")
                path = given.folder / f"{name}-{width}-{theme}.png"
                page.screenshot(path=path, full_page=given.whole and not target)
                page.close()


if __name__ == "__main__":
    main()
