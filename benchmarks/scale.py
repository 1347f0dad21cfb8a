"""Import and each analysis, at the usual size and at ten times it."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import tdscore
from benchmarks.measuring import allocated_mb, best_times, growth, show, timed
from benchmarks.studies import SIZES, sized_study
from db import Store
from tdscore.readers import open_file, propose, read_plan
from tests.making import write_files

_QUICK_SECONDS = 2


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        usual_size, large_size = SIZES
        usual = _jobs(usual_size, Path(folder) / "usual")
        large = _jobs(large_size, Path(folder) / "large")
        show([_compare(name, usual[name], large[name]) for name in usual])


def _compare(name: str, usual: Callable[[], Any], large: Callable[[], Any]) -> dict[str, Any]:
    is_quick = timed(usual)[0] < _QUICK_SECONDS
    seconds = best_times(usual, large, rounds=3 if is_quick else 1)
    return growth(name, seconds, (allocated_mb(usual), allocated_mb(large)))


def _import(path: Path) -> None:
    opened = open_file(path)
    study = tdscore.Study("Imported", sources=read_plan(opened, propose(opened)))
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder) / "store.duckdb")
        store.load(store.create(study))
        store.close()


def _round_trip(study: tdscore.Study, path: Path) -> None:
    tdscore.save_study(study, path)
    tdscore.load_study(path)


def _jobs(times: int, folder: Path) -> dict[str, Callable[[], Any]]:
    folder.mkdir()
    study = sized_study(times)
    tds = study.first("tds")
    tl = study.first("tl")
    qda = study.first("qda")
    liking = study.first("liking")
    product = study.products[0]
    calls: list[Any] = [
        (tdscore.dominance_curves, tds),
        (tdscore.liking_curves, tl),
        (tdscore.compare_products, tds, product),
        (tdscore.compare_durations, tds),
        (tdscore.attribute_transitions, tds, product),
        (tdscore.panelist_behaviour, tds),
        (tdscore.liking_drivers, tds, tl),
        (tdscore.screen_outliers, tds),
        (tdscore.compare_resolutions, tds, product),
        (tdscore.explain_trial, tds, product, "J01/1"),
        (tdscore.cluster_trials, tds, product),
        (tdscore.score_trust, qda),
        (tdscore.panel_performance, qda),
        (tdscore.fit_reservoir, tds, tl),
        (tdscore.compare_liking_models, tds, tl),
        (tdscore.extract_synergies, tds, tl),
        (tdscore.compare_synergy_counts, tds, tl),
        (tdscore.preference_map, qda, liking),
        (tdscore.preference_surfaces, tdscore.preference_map(qda, liking, n_boot=0).space),
        (tdscore.liking_means, liking),
        (tdscore.qda_means, qda),
        (tdscore.consumer_segments, liking),
    ]
    files = write_files(study, folder)
    return {
        **{f"import {kind}": partial(_import, path) for kind, path in files.items()},
        "save and open a study file": partial(_round_trip, study, folder / "study.tdscore"),
        **{analysis.__name__: partial(analysis, *data) for analysis, *data in calls},
    }
