"""The liking models where liking follows other rules than a fading memory."""

from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

import tdscore
from benchmarks.calibration.truths import RULES, Truth
from benchmarks.measuring import show
from tdscore import Study
from tdscore.demo import Design
from tdscore.topics.brief.analyses.models import over_time
from tdscore.topics.brief.analyses.weighing import SUPPORTS, judged
from tdscore.topics.prediction.analyses import training
from tdscore.topics.prediction.analyses.gains import Change, shifted
from tdscore.topics.prediction.analyses.reservoir import CheckedModel, fit_reservoir_with_check

_FIRST_SEED, _N_STUDIES, _N_WITH_SYNERGIES = 50_000, 40, 20
_QUICK: dict[str, Any] = {"n_networks": 2, "n_resamples": 20}
_N_ADVISED_PRODUCTS = 3


def _shown(checked: CheckedModel, product: str) -> list[tuple[Change, float, float]]:
    """Return the changes that Next product supports, each with its interval."""
    steps = judged([over_time(checked, product, None)])
    return [
        (Change(row.attribute, row.target - row.level, row.phase), row.lower, row.upper)
        for row in steps[steps["verdict"] == SUPPORTS].itertuples()
    ]


def _n_held(truth: Truth, checked: CheckedModel, product: str) -> tuple[int, int]:
    """Count the intervals that are shown for a product, and those that hold the true gain."""
    if not (shown := _shown(checked, product)):
        return 0, 0
    attributes, rates = checked.model.attributes, checked.expected[product].rates
    changed = np.stack([shifted(rates, attributes, [change], False)[0] for change, _, _ in shown])
    order = [attributes.index(name) for name in truth.design.attributes]
    gains = truth.gains(rates[:, order], changed[..., order])
    return len(shown), sum(
        low <= gain <= high for gain, (_, low, high) in zip(gains, shown, strict=True)
    )


def _share_of_error(summary: pd.DataFrame) -> float:
    baseline, error = summary["rmse"]
    return float(error / baseline)


def _other_model(study: Study, model: str) -> float:
    assert study.tds and study.tl
    return _share_of_error(
        tdscore.compare_liking_models(study.tds, study.tl, models=[model]).summary
    )


def _one_study(truth: Truth, with_synergies: bool) -> dict[str, float]:
    study = truth.study()
    assert study.tds and study.tl
    checked = fit_reservoir_with_check(study.tds, study.tl, **_QUICK)
    with patch.object(training, "weight_of_levels", return_value=1.0):
        trusting = fit_reservoir_with_check(study.tds, study.tl, **_QUICK)
    assert checked.check and trusting.check
    products = truth.design.products[:_N_ADVISED_PRODUCTS]
    n_shown, n_held = np.sum([_n_held(truth, checked, product) for product in products], axis=0)
    return {
        "reservoir": _share_of_error(checked.check.summary),
        "with no random levels": _share_of_error(trusting.check.summary),
        "linear": _other_model(study, "linear"),
        "synergies": _other_model(study, "synergies") if with_synergies else np.nan,
        "link shown": bool(checked.claims),
        "gain shown": n_shown > 0,
        "intervals": n_shown,
        "held": n_held,
    }


def _row(rule: str, n_products: int) -> dict[str, Any]:
    first = _FIRST_SEED + _N_STUDIES * list(RULES).index(rule)
    studies = pd.DataFrame(
        _one_study(
            Truth(rule, Design(n_products=n_products, seed=first + number)),
            with_synergies=n_products == 10 and number < _N_WITH_SYNERGIES,
        )
        for number in range(_N_STUDIES)
    )
    n_shown, n_held = studies[["intervals", "held"]].sum()
    coverage = {"intervals": n_shown, "held": n_held / n_shown if n_shown else np.nan}
    return {"truth": rule, "products": n_products, **studies.mean(), **coverage}


def run() -> None:
    for n_products in (10, 5):
        show([_row(rule, n_products) for rule in RULES])
