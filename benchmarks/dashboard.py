"""Every tab of each page, on a cold server, at the usual size and at ten times it."""

import tempfile
from pathlib import Path
from typing import Any

from app import PAGES
from benchmarks.measuring import in_fresh_process, peak_mb, show, timed
from benchmarks.serving import dashboard_on, stored
from benchmarks.studies import SIZES


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        stores = [stored(times, Path(folder)) for times in SIZES]
        show([_compare(page, *stores) for page in PAGES])


def _compare(page: str, *stores: Path) -> dict[str, Any]:
    usual, large = (in_fresh_process(_open_every_tab, page, store) for store in stores)
    return {
        "every tab of": page,
        "usual, s": usual[0],
        "10×, s": large[0],
        "time ×": large[0] / usual[0],
        "usual, MB": usual[1],
        "10×, MB": large[1],
        "memory ×": large[1] / usual[1],
        "most rows": max(usual[2], large[2]),
    }


def _open_every_tab(page: str, store: Path) -> tuple[float, float, int]:
    dashboard = dashboard_on(store)
    seconds, rows = timed(lambda: max(dashboard.rows_sent() for _ in dashboard.walk([page])))
    return seconds, peak_mb(), rows
