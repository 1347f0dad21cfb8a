"""The page's tabs, and exact quantile regression against statsmodels and R's quantreg."""

import shutil
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import tdscore
from benchmarks.calibration.consumer_tests import ConsumerTest
from benchmarks.measuring import against, best_times, process_mb, show
from benchmarks.studies import reference_data
from tdscore import demo
from tdscore.data import FloatArray, no_progress
from tdscore.methods.quantile_regression import fit_quantiles, full_rank_draws
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tdscore.topics.prefmap.analyses.space import PreferenceSpace, preference_space
from tdscore.topics.prefmap.sections import TOPIC

_QUANTILES = np.array([0.25, 0.5, 0.75])
_DRAWS = 1000


def run() -> None:
    show(list(_tabs()))
    if shutil.which("Rscript"):
        show([_bootstrap_race(n_products) for n_products in (8, 16, 25, 30, 40)])
    show([row for name, space in _maps() for row in _races(name, space)])
    show([{"job": "25 products × 3,000 consumers", "process, MB": process_mb(_large_map)}])


def _cpu_seconds(work: Callable[[], Any]) -> float:
    """Count all threads, so that neither more cores nor a busy machine changes the figure."""
    start = time.process_time()
    work()
    return time.process_time() - start


def _tabs() -> Iterator[dict[str, Any]]:
    """Build each section with its charts, from nothing kept."""
    study = tdscore.demo_study(demo.Design(n_products=12, n_consumers=300))

    def build(key: str) -> None:
        view = TOPIC.sections[key].build(Context(study, partial(Memo(), no_progress)))
        for figure in view.figures:
            figure.spec()

    for key, section in TOPIC.sections.items():
        if section.applies(Context(study, partial(Memo(), no_progress))):
            seconds = min(_cpu_seconds(partial(build, key)) for _ in range(2))
            yield {"12 products × 300 consumers": key, "CPU, s": seconds}


def _bootstrap_race(n_products: int) -> dict[str, Any]:
    study = ConsumerTest(n_products=n_products, n_consumers=20, slope=1).study(0)
    space = preference_space(study.first("qda"), study.first("liking"))
    design, scores = space.design, space.liking.to_numpy().T
    ours = min(_cpu_seconds(partial(_bootstrap, design, scores)) for _ in range(2))
    return against(f"{n_products} products, CPU time", "boot.rq", ours, _boot_rq(design, scores))


def _bootstrap(design: FloatArray, scores: FloatArray) -> None:
    draws = full_rank_draws(np.random.default_rng(0), design, _DRAWS)
    fit_quantiles(design, scores, _QUANTILES[[0, 2]], draws)


def _simulated(n_products: int, n_consumers: int) -> tuple[Any, Any]:
    design = demo.Design(n_products=n_products, n_consumers=n_consumers)
    return demo.simulate_reviews(design), demo.simulate_consumers(design)


def _large_map() -> None:
    tdscore.preference_map(*_simulated(25, 3000))


def _maps() -> Iterator[tuple[str, PreferenceSpace]]:
    if not (folder := reference_data("real")):
        print("TDSCORE_REFERENCE_DIR is not set, so a simulated study stands in for the real ones.")
        yield "simulated", preference_space(*_simulated(8, 106))
        return
    for name, columns in {"wine": {"panelist": "NJ", "replicate": "NR"}, "cocktail": {}}.items():
        qda = tdscore.read_qda(folder / f"{name}_qda.csv", columns=columns)
        liking = tdscore.read_liking(folder / f"{name}_liking.csv", qda.products)
        yield name, preference_space(qda, liking)


def _races(name: str, space: PreferenceSpace) -> Iterator[dict[str, Any]]:
    from statsmodels.regression.quantile_regression import QuantReg

    design, scores = space.design, space.liking.to_numpy().T

    def by_statsmodels() -> None:
        with warnings.catch_warnings(action="ignore"):
            for own in scores:
                for quantile in _QUANTILES:
                    QuantReg(own, design).fit(quantile)

    times = best_times(lambda: fit_quantiles(design, scores, _QUANTILES), by_statsmodels)
    yield against(f"{name}: fits at 3 quantiles", "QuantReg", *times)
    if not shutil.which("Rscript"):
        print("R is not on the PATH, so the bootstrap has no peer. Install r-cran-quantreg.")
        return
    ours = min(_cpu_seconds(partial(_bootstrap, design, scores)) for _ in range(3))
    theirs = min(_boot_rq(design, scores) for _ in range(3))
    yield against(f"{name}: {_DRAWS:,} draws at 2 quantiles", "boot.rq", ours, theirs)


def _boot_rq(design: FloatArray, scores: FloatArray) -> float:
    """R times itself, so its start-up does not count."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/design.csv", f"{folder}/scores.csv"]
        for path, values in zip(paths, (design, scores), strict=True):
            np.savetxt(path, values, delimiter=",")
        script = str(Path(__file__).with_name("boot_rq.R"))
        return float(subprocess.check_output(["Rscript", script, *paths, str(_DRAWS)]))
