"""Time in a browser, from a click on each tab of the demo to its first chart, when cold."""

import shutil
import statistics
from collections.abc import Iterator
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.measuring import show
from tdscore.topics.layout import PAGES, Page
from tests.browser.driving import BROWSER_FLAGS, HOSTED, Analyst, server

# The browser times it, until a section of the tab has drawn the marks of a chart.
_TIMED_CLICK = """(target, keys) => new Promise(done => {
    const began = performance.now()
    const marks = keys.map(key => `.st-key-section-${key} :is(svg, canvas).marks`).join()
    const look = () => document.querySelector(marks)
        ? done((performance.now() - began) / 1000)
        : requestAnimationFrame(look)
    target.click()
    look()
})"""


def run() -> None:
    if not (chromium := shutil.which("chromium")):
        print("chromium is not on the PATH, so no tab can be opened.")
        return
    with sync_playwright() as playwright, server(HOSTED) as running:
        browser = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        with Analyst(browser, running.url, width=1366, height=768) as analyst:
            # From the Data page, since the Overview would have computed many results already.
            analyst.open("data")
            analyst.click("Open the simulated demo study")
            rows = [row for page in PAGES.values() for row in _time_tabs(analyst, page)]
    show(rows)
    seconds = [row["s"] for row in rows]
    print(f"\nThe median is {statistics.median(seconds):.2f} s, and the most {max(seconds):.2f} s.")


def _time_tabs(analyst: Any, page: Page) -> Iterator[dict[str, Any]]:
    for tab in page.tabs:
        target = analyst.page.get_by_role("tab", name=tab.label, exact=True)
        if tab is page.tabs[0]:
            target = analyst.link_to(page.title)
        seconds = target.evaluate(_TIMED_CLICK, list(tab.names))
        analyst.settle()
        yield {"page": page.title, "tab": tab.label, "s": seconds}
