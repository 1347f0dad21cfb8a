"""The memory of a hosted server under its default limits, while browsers use it all at once.

`python -m benchmarks.visitors five` runs one of the scenes.
"""

import re
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Barrier, BrokenBarrierError
from typing import Any

from playwright.sync_api import expect, sync_playwright

import tdscore
from benchmarks.measuring import family_mb, show
from benchmarks.studies import sized_design
from pages.widgets.navigation import PAGES
from tdscore import demo
from tdscore.report.writing import FORMATS
from tests import making
from tests.browser.driving import BROWSER_FLAGS, HOSTED, Analyst, server

_LONGEST_WAIT, _LONGEST_CLICK, _SAMPLE_SECONDS = 1500, 300, 0.02
_REFUSAL = re.compile("[Tt]his server|ran short of memory|A workspace here holds")
_UPLOAD_LIMIT = 20 * 10**6


@dataclass(frozen=True)
class Seat:
    """One visitor's browser, their number, and a folder of files to upload."""

    visitor: Any
    number: int
    folder: Path


Stage = Callable[[Seat], None]


def _open_the_demo(seat: Seat) -> None:
    seat.visitor.open("")
    page = seat.visitor.page
    page.get_by_role("button", name="Open the simulated demo study").click()
    _wait_for(seat, page.get_by_role("heading", name="Overview"))


def _wait_for(seat: Seat, outcome: Any) -> None:
    """Wait for it or for a refusal. A starved browser can look settled before either."""
    expect(outcome.or_(seat.visitor.page.get_by_text(_REFUSAL)).first).to_be_visible()
    seat.visitor.settle()


def _every_tab(seat: Seat) -> None:
    """Visitors start on different pages, so that they ask for different results at once."""
    titles = [entry.title for entry in PAGES.values()]
    first = 2 * seat.number
    for title in titles[first:] + titles[:first]:
        seat.visitor.go(title)
        list(seat.visitor.each_tab())


def _own_seed(seat: Seat) -> None:
    """A seed of their own has each visitor train networks that nobody else can share."""
    seat.visitor.go("Liking prediction")
    if not _refusal(seat):
        seat.visitor.click("More settings")
        seat.visitor.type("Random seed", str(seat.number + 1))
        seat.visitor.page.keyboard.press("Escape")


def _report(format: str) -> Stage:
    def make(seat: Seat) -> None:
        seat.visitor.go("Report")
        seat.visitor.choose("Format", FORMATS[format])
        _fetch_report(seat, "Make the report")

    return make


def _directors_deck(seat: Seat) -> None:
    seat.visitor.go("Report")
    _fetch_report(seat, "Make a director's deck")


def _fetch_report(seat: Seat, button: str) -> None:
    if _refusal(seat):
        return
    page = seat.visitor.page
    page.get_by_role("button", name=button).click()
    _wait_for(seat, page.get_by_role("button", name="Download the report"))
    if not _refusal(seat):
        seat.visitor.download("Download the report")


def _arrive(seat: Seat) -> None:
    seat.visitor.open()


def _upload(seat: Seat) -> None:
    files = sorted(seat.folder.iterdir())
    page = seat.visitor.page
    page.locator("input[type=file]").set_input_files(files[seat.number % len(files)])
    offer = seat.visitor.main.get_by_role("button", name=re.compile("^(Import|Open .*tdscore)"))
    _wait_for(seat, offer)


def _import(seat: Seat) -> None:
    """This ends on the overview, with all its analyses."""
    seat.visitor.click(re.compile("^(Import|Open .*tdscore)"))


_SCENES: dict[str, tuple[int, dict[str, Stage]]] = {
    "five": (
        5,
        {
            "open the demo": _open_the_demo,
            "open every tab": _every_tab,
            "make slides of all the usual sections": _report("pptx"),
            "make the web page": _report("html"),
            "make the workbook": _report("xlsx"),
        },
    ),
    "twenty": (
        20,
        {
            "open the demo": _open_the_demo,
            "train their own networks": _own_seed,
            "make a director's deck": _directors_deck,
        },
    ),
    "uploads": (
        20,
        {
            "arrive": _arrive,
            "upload a file at the limits": _upload,
            "import it": _import,
            "make a director's deck": _directors_deck,
        },
    ),
}


def run(names: Collection[str] = ()) -> None:
    if not shutil.which("chromium"):
        print("chromium is not on the PATH, so nobody can visit.")
        return
    expect.set_options(timeout=1000 * _LONGEST_WAIT)
    with tempfile.TemporaryDirectory() as folder:
        for name in names or _SCENES:
            if name == "uploads":
                _write_files_at_the_limits(Path(folder))
            show(_play(*_SCENES[name], Path(folder)))


def _write_files_at_the_limits(folder: Path) -> None:
    """Each is just under the limit on an upload's size, or on a workspace's rows."""
    usual = sized_design(1)
    clicks = making.as_clicks(demo.simulate_tds(replace(usual, n_panelists=4000)))
    text = clicks.to_csv(index=False)
    (folder / "20_mb.csv").write_text(text[: text.rindex("\n", 0, _UPLOAD_LIMIT)])
    reviews = demo.simulate_reviews(replace(usual, n_reviewers=900))
    making.as_wide(reviews).to_csv(folder / "475000_rows.csv", index=False)
    making.as_wide(reviews).to_excel(folder / "475000_rows.xlsx", index=False)
    tdscore.save_study(demo.demo_study(usual), folder / "usual_size.tdscore")


def _play(n_visitors: int, stages: dict[str, Stage], folder: Path) -> list[dict[str, Any]]:
    peaks, times = [0.0], [time.monotonic()]

    def next_stage() -> None:
        print(f"{list(stages)[len(peaks) - 1]}: {peaks[-1]:.0f} MB", flush=True)
        peaks.append(0)
        times.append(time.monotonic())

    with server(HOSTED) as running, ThreadPoolExecutor(n_visitors) as visitors:
        together = Barrier(n_visitors, next_stage)
        visits = [
            visitors.submit(_visit, running.url, number, folder, stages, together)
            for number in range(n_visitors)
        ]
        while wait(visits, _SAMPLE_SECONDS).not_done:
            peaks[-1] = max(peaks[-1], family_mb(running.pid))
        served = Counter(stage for visit in visits for stage in visit.result())
    return [
        {f"{n_visitors} visitors": stage, "served": served[stage], "peak, MB": peaks[position]}
        | {"seconds": times[position + 1] - times[position]}
        for position, stage in enumerate(stages)
    ]


def _refusal(seat: Seat) -> str:
    alerts = seat.visitor.main.get_by_test_id("stAlert").all_inner_texts()
    return next(filter(_REFUSAL.search, alerts), "")


def _visit(
    url: str, number: int, folder: Path, stages: dict[str, Stage], together: Barrier
) -> list[str]:
    """Return the stages that were served. A visitor who is refused stays, and does no more."""
    served: list[str] = []
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        seat = Seat(Analyst(browser, url, height=768, patience=_LONGEST_WAIT), number, folder)
        seat.visitor.page.set_default_timeout(1000 * _LONGEST_CLICK)
        try:
            for position, (name, stage) in enumerate(stages.items()):
                if len(served) == position:
                    stage(seat)
                    if refusal := _refusal(seat):
                        print(f"Visitor {number}: {refusal.splitlines()[-1]}", flush=True)
                    else:
                        served.append(name)
                together.wait()
        except BrokenBarrierError:
            pass  # Another visitor has the error.
        except BaseException as error:
            together.abort()
            print(f"Visitor {number}: {error}", flush=True)
            print(f"They were left at: {seat.visitor.main.inner_text()}", flush=True)
            raise
    return served


if __name__ == "__main__":
    run(sys.argv[1:])
