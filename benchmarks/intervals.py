"""How often the liking model's intervals hold the truth, over simulated studies of five kinds."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.calibration import tastings
from benchmarks.measuring import show
from tdscore import Study, demo
from tdscore.data import FloatArray
from tdscore.topics.prediction.analyses.gains import PERIODS, Change, gains_of, shifted
from tdscore.topics.prediction.analyses.prediction import predictions_of
from tdscore.topics.prediction.analyses.reservoir import CheckedModel, fit_reservoir_with_check

_FIRST_SEED, _STUDIES_OF_A_KIND = 20_000, 20
# The nuisances, and the fields of `Design`.
_KINDS: dict[str, tuple[tuple[tastings.Nuisance, ...], dict[str, Any]]] = {
    "8 products": ((), {"n_products": 8}),
    "5 products, long memory": ((), {"n_products": 5, "memory": 0.4, "link": 4}),
    "10 products, one tasting": ((), {"n_products": 10, "simultaneous": True}),
    "6 products, incomplete blocks": (
        (tastings.scale_use, tastings.incomplete_blocks),
        {"n_products": 6},
    ),
    "6 products, unrelated liking": (
        (tastings.unrelated_liking_differences,),
        {"n_products": 6, "link": 0},
    ),
}


def _holds(table: pd.DataFrame, truth: pd.Series | FloatArray) -> float:
    return float(((table["lower"] <= truth) & (truth <= table["upper"])).mean())


def _true_gains(
    study: Study, design: demo.Design, attributes: Sequence[str], changes: FloatArray
) -> FloatArray:
    """Put changes of rate (changes, intervals, attributes) through the simulator's fading mood."""
    _, tl = tastings.tasks(study)
    values = np.array([demo.ATTRIBUTE_VALUES[name] for name in attributes])
    trial = tl.events["trial"].to_numpy()
    duration = tl.trials["duration"].to_numpy()[trial]
    start, stop = (tl.events[end].to_numpy() / duration for end in ("start", "stop"))
    pull = (changes @ values)[:, (start * changes.shape[1]).astype(int)]
    position, mood = tl.events.groupby("trial").cumcount().to_numpy(), np.zeros_like(pull)
    for step in range(position.max() + 1):
        rows = np.flatnonzero(position == step)
        before = mood[:, rows - 1] if step else 0
        forgetting = 1 - np.exp((start - stop)[rows] / design.memory)
        mood[:, rows] = before + forgetting * (pull[:, rows] - before)
    return design.link * np.average(mood, axis=1, weights=stop - start)


def _gains_held(study: Study, design: demo.Design, checked: CheckedModel) -> dict[str, float]:
    model, rates = checked.model, checked.expected[design.products[-1]].rates
    scenarios = [[Change(name, 0.1, phase)] for name in model.attributes for phase in PERIODS]
    changed = np.stack([shifted(rates, model.attributes, one, False)[0] for one in scenarios])
    truth = _true_gains(study, design, model.attributes, changed - rates)
    table = gains_of(model, rates, scenarios).table()
    is_shown = (table["p"] < 0.05).to_numpy() & bool(checked.claims)
    return {
        "gains, 95%": _holds(table, truth),
        "those shown": _holds(table[is_shown], truth[is_shown]),
    }


def _one_study(make: Callable[[int], Study], design: demo.Design) -> dict[str, float]:
    study = make(design.seed)
    checked = fit_reservoir_with_check(*tastings.tasks(study), n_networks=2, n_resamples=20)
    predicted = predictions_of(checked, 0.8, None)
    curves = predicted.curves.dropna()
    return {
        "mean liking, 80%": _holds(predicted.products, predicted.products["measured"]),
        "band, 80%": _holds(curves, curves["measured"]),
        **_gains_held(study, design, checked),
    }


def run() -> None:
    rows: list[dict[str, Any]] = []
    for kind, (nuisances, fields) in _KINDS.items():
        make = tastings.with_nuisances(*nuisances, **fields)
        for seed in range(_FIRST_SEED + len(rows), _FIRST_SEED + len(rows) + _STUDIES_OF_A_KIND):
            design = demo.Design(**fields, seed=seed)
            rows.append({"kind": kind, **_one_study(make, design)})
    table = pd.DataFrame(rows)
    shares = table.groupby("kind", sort=False).mean()
    shares.loc[f"all {len(table)} studies"] = table.mean(numeric_only=True)
    show(shares.reset_index().to_dict("records"))
