"""Training on 300 curves × 1,000 steps × 128 units, against reservoirpy."""

from functools import partial

import numpy as np

import tdscore
from benchmarks.measuring import against, best_times, process_mb, show, timed
from tdscore import demo
from tdscore.methods.reservoir import PUBLISHED, draw_weights
from tdscore.topics.prediction.analyses.sample_curves import pair_tasks
from tdscore.topics.prediction.analyses.targets import resample

_NETWORKS, _STEPS, _RESAMPLES = 16, 1000, 100
_DESIGN = demo.Design(n_products=3)


def _train() -> None:
    tds, tl = demo.simulate_tds(_DESIGN), demo.simulate_tl(_DESIGN)
    tdscore.fit_reservoir(tds, tl, _NETWORKS, _RESAMPLES, _STEPS, published=True)


def run() -> None:
    from reservoirpy.nodes import Reservoir, Ridge

    samples = pair_tasks(demo.simulate_tds(_DESIGN), demo.simulate_tl(_DESIGN), _STEPS).samples
    curves = resample(samples, _RESAMPLES, 0, "benchmark")
    tds, liking = curves.tds, curves.from_zero
    weights = draw_weights(PUBLISHED, tds.shape[2], 0, 0).T.astype(float)
    recurrent, entering, bias = np.split(weights, [PUBLISHED.units, -1], axis=1)

    def by_reservoirpy(workers: int) -> None:
        states = Reservoir(W=recurrent, Win=entering, bias=bias[:, 0], lr=PUBLISHED.leak)
        (states >> Ridge(1.0)).fit(tds.astype(float), liking[..., None], workers=workers)

    ours, one_core, all_cores = best_times(
        _train, partial(by_reservoirpy, 1), partial(by_reservoirpy, -1)
    )
    show(
        [
            against("a network, of 16", "reservoirpy fit", ours / _NETWORKS, one_core),
            against("a network, of 16", "the same, workers=-1", ours / _NETWORKS, all_cores),
        ]
    )
    show([{"job": "16 networks", "process, MB": process_mb(_train)}])

    six = demo.Design(n_products=6, n_replicates=3)
    validate = partial(tdscore.compare_liking_models, demo.simulate_tds(six), demo.simulate_tl(six))
    show(
        [
            {"validation, 6 products × 24 panelists × 3": name, "s": timed(work)[0]}
            for name, work in {
                "the default reservoir": partial(validate, models=["reservoir"]),
                "all six models": validate,
            }.items()
        ]
    )
