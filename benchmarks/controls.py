"""Server time for a change of each control on each tab, at the usual size."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.measuring import show, timed
from benchmarks.serving import dashboard_on, stored

_CONTROLS = ("selectbox", "multiselect", "slider", "number_input", "toggle")


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        changes = pd.DataFrame(_change_every_control(stored(1, Path(folder))))
    slowest = changes[~changes["progress"]].sort_values("s").groupby("page", sort=False).tail(1)
    print(
        f"\nOf {len(changes)} control changes, {changes['progress'].sum()} "
        f"showed progress, within {changes['s'][changes['progress']].max():.2f} s. The most rows "
        f"sent were {changes['rows'].max():,}. Each page's slowest change without progress:"
    )
    show(slowest[["page", "tab", "control", "s"]].to_dict("records"))


def _change_every_control(store: Path) -> list[dict[str, Any]]:
    dashboard, changes = dashboard_on(store), []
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
            other: Any = not value
        elif control.type == "selectbox":
            other = control.options[-1] if control.options[-1] != value else control.options[0]
        elif control.type == "multiselect":
            other = control.options[:4]
        elif value is None:
            other = 5
        else:
            other = type(value)(value + control.step)
        yield control.label, value, other
