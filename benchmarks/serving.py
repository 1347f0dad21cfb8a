"""The dashboard on a stored study, without a browser."""

import logging
import os
from pathlib import Path
from typing import Any

from benchmarks.studies import sized_study
from db import Store
from tdscore.cli import STORE_VARIABLE


def stored(times: int, folder: Path) -> Path:
    path = folder / f"size_{times}.duckdb"
    store = Store(path)
    store.create(sized_study(times))
    store.close()
    return path


def dashboard_on(store: Path) -> Any:
    """Start as the `tdscore` command does. The pages read the variable when first imported."""
    os.environ[STORE_VARIABLE] = str(store)
    logging.disable(logging.WARNING)
    from tests.pages.driving import Dashboard

    dashboard = Dashboard()
    assert dashboard.visit.study.datasets, "The pages were imported before the store was named."
    return dashboard
