"""Every tab of each page, on a cold server, at the usual size and at ten times it."""

import tempfile
from pathlib import Path
from typing import Any

from benchmarks.measuring import growth, in_fresh_process, peak_mb, show, timed
from benchmarks.serving import dashboard_on, stored
from benchmarks.studies import SIZES
from tdscore.topics.layout import PAGES


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        stores = [stored(times, Path(folder)) for times in SIZES]
        show([_compare(page, *stores) for page in ("overview", "data", "report", *PAGES)])


def _compare(page: str, *stores: Path) -> dict[str, Any]:
    costs = (in_fresh_process(_open_every_tab, page, store) for store in stores)
    seconds, megabytes, rows = zip(*costs, strict=True)
    return growth(page, seconds, megabytes) | {"most rows": max(rows)}


def _open_every_tab(page: str, store: Path) -> tuple[float, float, int]:
    dashboard = dashboard_on(store)
    seconds, rows = timed(lambda: max(dashboard.rows_sent() for _ in dashboard.walk([page])))
    return seconds, peak_mb(), rows
