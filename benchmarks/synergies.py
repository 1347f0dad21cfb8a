"""Leaving each product out at 1–5 components, against plain NMF on the K = 1000 stack."""

import warnings
from functools import partial

import numpy as np

import tdscore
from benchmarks.measuring import against, best_times, show
from tdscore import demo
from tdscore.methods.synergies import stack
from tdscore.topics.prediction.analyses.sample_curves import pair_tasks
from tdscore.topics.prediction.analyses.splits import folds
from tdscore.topics.prediction.analyses.targets import resample

_PAPER_K = 1000


def run() -> None:
    from sklearn.decomposition import NMF

    design = demo.Design(n_products=6, n_replicates=3)
    tds, tl = demo.simulate_tds(design), demo.simulate_tl(design)
    validate = partial(tdscore.compare_synergy_counts, tds, tl, most=5)
    stacks = []
    for fold in folds(pair_tasks(tds, tl, _PAPER_K).samples, "product", 0, 0):
        curves = resample(fold.train, 100, 0, "synergies")
        stacks.append(np.hstack([stack(curves.tds), curves.from_zero]))

    def plain() -> None:
        """Only the factorizations count for the peer; resampling and scoring are free."""
        with warnings.catch_warnings(action="ignore"):
            for joint in stacks:
                for n_synergies in range(1, 6):
                    NMF(n_synergies, random_state=0).fit(joint)

    show([against("6 folds × 5 sizes", "scikit-learn NMF", *best_times(validate, plain, rounds=2))])
    default = validate(n_intervals=100).errors["rmse"]
    fine = validate(n_intervals=_PAPER_K).errors["rmse"]
    show(
        [
            {
                "synergies": n,
                "RMSE": default[n],
                "at K = 1000": fine[n],
                "gap": default[n] - fine[n],
            }
            for n in range(1, 6)
        ]
    )
