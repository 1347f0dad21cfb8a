"""One job of `benchmarks.release`, as a script that runs under this version or the released one.

It is given the job's name and the folder of the studies, and prints its measurements as JSON.
"""

import importlib
import json
import sys
import time
from functools import partial
from pathlib import Path

import tdscore
from tdscore import demo
from tdscore.data import no_progress
from tdscore.report.sections import SECTIONS

PAGES = [
    *("prediction", "validation", "sensitivity", "what_if"),
    *("synergies", "synergy_counts", "synergy_scores", "synergy_prediction"),
]


def save(folder: Path) -> dict[str, float]:
    from benchmarks.studies import sized_study

    tdscore.save_study(demo.demo_study(), folder / "demo.tdscore")
    tdscore.save_study(sized_study(1), folder / "usual.tdscore")
    return {}


def validate(folder: Path) -> dict[str, float]:
    study = tdscore.load_study(folder / "usual.tdscore")
    assert study.tds is not None and study.tl is not None
    result = tdscore.compare_liking_models(study.tds, study.tl, models=["reservoir"])
    return {"error": float(result.summary["rmse_settled"].iloc[-1])}


def _show(study: tdscore.Study, keys: list[str]) -> dict[str, float]:
    """Build the sections and their figures, with one memo, as the pages do."""
    is_released = not hasattr(SECTIONS["prediction"], "build")
    package = "tdscore.views" if is_released else "tdscore.sections"
    memo_type = importlib.import_module(f"{package}.memo").Memo
    memo = memo_type(study) if is_released else memo_type()
    context = importlib.import_module(package).Context(study, partial(memo, no_progress))
    for section in (SECTIONS[key] for key in keys if key in SECTIONS):
        view = section.view(context, section.settings()) if is_released else section.build(context)
        assert view.figures
    return {}


def first_prediction(folder: Path) -> dict[str, float]:
    return _show(tdscore.load_study(folder / "demo.tdscore"), ["prediction"])


def walk(folder: Path) -> dict[str, float]:
    return _show(tdscore.load_study(folder / "usual.tdscore"), [*PAGES, "prediction_check"])


if __name__ == "__main__":
    job = {one.__name__: one for one in (save, validate, first_prediction, walk)}[sys.argv[1]]
    started, cpu_started = time.perf_counter(), time.process_time()
    measured = job(Path(sys.argv[2]))
    times = {"s": time.perf_counter() - started, "CPU s": time.process_time() - cpu_started}
    print(json.dumps(times | measured))
