"""Server time for each page, at the usual size and at ten times it, and for each control."""

import logging
import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from app import PAGES
from benchmarks.measuring import in_fresh_process, peak_mb, show, timed
from benchmarks.studies import SIZES, sized_study
from db import Store
from tdscore.cli import STORE_VARIABLE

_CONTROLS = ("selectbox", "multiselect", "slider", "number_input", "toggle")


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        usual, large = (_stored(times, Path(folder) / f"{times}.duckdb") for times in SIZES)
        show([_compare(page, usual, large) for page in PAGES])
        changes = pd.DataFrame(in_fresh_process(_change_every_control, usual))
    slowest = changes[~changes["progress"]].sort_values("s").groupby("page", sort=False).tail(1)
    print(
        f"\nOf {len(changes)} control changes at the usual size, {changes['progress'].sum()} "
        f"showed progress, within {changes['s'][changes['progress']].max():.2f} s. The most rows "
        f"sent were {changes['rows'].max():,}. Each page's slowest change without progress:"
    )
    show(slowest[["page", "tab", "control", "s"]].to_dict("records"))


def _stored(times: int, path: Path) -> Path:
    store = Store(path)
    store.create(sized_study(times))
    store.close()
    return path


def _dashboard(store: Path) -> Any:
    """Start as the `tdscore` command does. The pages read the variable when first imported."""
    os.environ[STORE_VARIABLE] = str(store)
    logging.disable(logging.WARNING)
    from tests.dashboard.driving import Dashboard

    return Dashboard()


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
    dashboard = _dashboard(store)
    seconds, rows = timed(lambda: max(dashboard.rows_sent() for _ in dashboard.walk([page])))
    return seconds, peak_mb(), rows


def _change_every_control(store: Path) -> list[dict[str, Any]]:
    dashboard, changes = _dashboard(store), []
    for page, tab in dashboard.walk():
        for label, before, after in list(_changes(dashboard.app.main)):
            seconds, _ = timed(partial(dashboard.set, label, after, wait=False))
            changes.append(
                {"page": page, "tab": tab, "control": label, "s": seconds}
                | {"progress": dashboard.is_busy, "rows": dashboard.rows_sent()}
            )
            dashboard.visit.workspace.jobs.cancel_all()
            dashboard.set(label, before)
    return changes


def _changes(block: Any) -> Iterator[tuple[str, Any, Any]]:
    """Yield each control's label, its value, and another value that it offers."""
    for control in (control for kind in _CONTROLS for control in block.get(kind)):
        value = control.value
        if control.type == "toggle":
            other = not value
        elif control.type == "selectbox":
            other = control.options[-1] if control.options[-1] != value else control.options[0]
        elif control.type == "multiselect":
            other = control.options[:4]
        elif value is None:
            other = 5
        else:
            other = type(value)(value + control.step)
        yield control.label, value, other
