"""The memory that work says it will need, against what it takes, on data of several shapes.

`python -m benchmarks.needs files "many people"` runs some of the cases.
"""

import io
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
import psutil

import tdscore
from benchmarks.measuring import peak_mb, show
from benchmarks.studies import sized_design
from db import Store
from pages.server import memory
from pages.server.cache import Shelf
from pages.server.memory import GAUGE, memo_on, room_for
from pages.server.needs import to_edit, to_read, to_write
from pages.server.uploads import open_study_file, open_upload
from pages.server.workspaces import Workspace
from tdscore import demo
from tdscore.data import editing, no_progress
from tdscore.data.files import MB
from tdscore.data.study_file import study_bytes
from tdscore.readers import Upload, read_uploads
from tdscore.report.writing import make_report
from tdscore.sections import Context
from tdscore.topics.catalogue import SECTIONS
from tests import making

_USUAL = sized_design(1)
_SHAPES = {
    "usual": _USUAL,
    "many people": demo.Design(n_products=5, n_panelists=600, n_reviewers=900, n_consumers=4000),
    "many attributes": demo.Design(n_attributes=60, n_panelists=40, n_consumers=200),
    "many products": demo.Design(n_products=50, n_panelists=12, n_consumers=150),
}
_HEAVIEST = {
    "curves": {"n_intervals": 500},
    "outliers": {"n_intervals": 100},
    "liking": {"preset": "paper", "n_resamples": 500},
    "synergies": {"n_resamples": 500},
}
_N_SHOWN = 12


class _Meter:
    """A gate that admits everything, and notes each piece of work's need and peak."""

    def __init__(self) -> None:
        self.label = ""
        self.rows: list[dict[str, Any]] = []
        self._later_needs: list[float] | None = None

    @contextmanager
    def room_for(self, n_bytes: float, lasting: bool = False) -> Iterator[None]:
        if self._later_needs is not None:
            self._later_needs.append(n_bytes)
            yield
            return
        self._later_needs = [0]
        before = _settled_mb()
        try:
            yield
        finally:
            said, took = (n_bytes + max(self._later_needs)) / MB, peak_mb() - before
            self.rows.append({"work": self.label, "said, MB": said, "took, MB": took})
            self._later_needs = None


def _settled_mb() -> float:
    """Give freed memory back, as the server does, and start the peak afresh."""
    GAUGE.tidy()
    Path("/proc/self/clear_refs").write_text("5")
    return psutil.Process().memory_info().rss / MB


def run(names: Collection[str] = ()) -> None:
    cases: dict[str, Callable[[_Meter], None]] = {
        "files": _read_files,
        "reports": _make_reports,
        **{name: partial(_analyse, design, {}) for name, design in _SHAPES.items()},
        "heaviest settings": partial(_analyse, demo.Design(), _HEAVIEST),
    }
    _warm_up()
    for name in names or cases:
        meter = _Meter()
        with patch.object(memory, "ADMISSION", meter):
            cases[name](meter)
        table = pd.DataFrame(meter.rows).assign(short=lambda t: t["took, MB"] - t["said, MB"])
        print(f"\n{name}: {(table['short'] > 0).sum()} of {len(table)} took more than they said.")
        closest = table.sort_values("short", ascending=False).drop_duplicates("work")
        largest = table.nlargest(_N_SHOWN // 3, "said, MB")
        shown = pd.concat([closest.head(_N_SHOWN), largest]).drop_duplicates()
        show(shown.drop(columns="short").to_dict("records"))


def _warm_up() -> None:
    """Libraries load at their first use, and the server counts them in its own size."""
    study = demo.demo_study(making.SMALL)
    make_report(study, "xlsx", list(SECTIONS))
    Store().create(tdscore.load_study(io.BytesIO(study_bytes(study))))
    tdscore.read_files(making.file(making.as_wide(study.qda)), ask=_likeliest)


def _likeliest(question: Any) -> Any:
    return question.choices[0]


def _read_files(meter: _Meter) -> None:
    tds = demo.simulate_tds(replace(_USUAL, n_panelists=600))
    few_trials = tds.take(tds.trials.index < 2000)
    qda = demo.simulate_reviews(replace(_USUAL, n_reviewers=900))
    wide = making.as_wide(qda)
    noise = np.random.default_rng(0).random(qda.values.shape).round(6)
    files = {
        "clicks": making.file(making.as_clicks(tds)),
        "time slices": making.file(making.as_slices(few_trials, 0.1)),
        "0/1 matrix": making.file(making.as_matrix(few_trials)),
        "TDbear": making.as_tdbear(few_trials),
        "wide scores": making.file(wide),
        "long scores": making.file(qda.scores),
        "scores that all differ": making.file(
            wide.assign(**dict(zip(qda.attributes, (qda.values + noise).T, strict=True)))
        ),
        "workbook": making.workbook(Data=wide.head(15_000)),
    }
    for meter.label, file in files.items():
        with suppress(tdscore.DataError):
            opened = open_upload(file, None)
            with room_for(to_read([opened])):
                read_uploads([Upload(opened)], None)


def _make_reports(meter: _Meter) -> None:
    study, memo = demo.demo_study(), memo_on(Shelf("reports"))
    for meter.label in ("xlsx", "html", "pptx"):
        make_report(
            study,
            meter.label,
            memo=memo,
            admit=lambda report: room_for(to_write(report, meter.label)),
        )


def _analyse(design: demo.Design, settings: dict[str, Any], meter: _Meter) -> None:
    study, memo = demo.demo_study(design).changed(settings=settings), memo_on(Shelf(object()))

    def run_labelled(analysis: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        meter.label = analysis.__name__
        return memo(no_progress, analysis, *args, **kwargs)

    for section in SECTIONS.values():
        with suppress(tdscore.DataError):
            section.build(Context(study, run_labelled))
    _keep(study, meter)


def _keep(study: tdscore.Study, meter: _Meter) -> None:
    workspace = Workspace(Store())
    meter.label = "store"
    workspace.create(study)
    [entry] = workspace.store.studies()
    meter.label = "load"
    workspace.load(entry)
    meter.label = "edit"
    left_out = tdscore.Exclusion("panelist", "J01")
    workspace.change(entry, lambda stored: editing.exclude(stored, left_out))
    with tempfile.TemporaryDirectory() as folder:
        meter.label = "save a study file"
        with room_for(to_edit(study)):
            tdscore.save_study(study, Path(folder) / "study.tdscore")
        meter.label = "open a study file"
        open_study_file((Path(folder) / "study.tdscore").read_bytes())


if __name__ == "__main__":
    run(sys.argv[1:])
