"""Liking models compared on the same held-out data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tdscore.data import (
    LikingTrials,
    Note,
    Progress,
    Result,
    TdsTrials,
    no_progress,
    require_choice,
)
from tdscore.liking import baselines
from tdscore.liking.factorization import TooManyComponents, factorize
from tdscore.liking.holdout import (
    N_TEST_RESAMPLES,
    HeldOut,
    Trainer,
    hold_out,
    holdout_method,
    is_linked,
    summarise,
    summarise_models,
    verdict,
)
from tdscore.liking.network import PUBLISHED, ReservoirSettings
from tdscore.liking.panels import (
    Pairing,
    Panel,
    liking_reliability,
    pair_tasks,
    resample,
    score_range,
)
from tdscore.liking.reservoir import train_reservoir
from tdscore.liking.splits import Holdout
from tdscore.stats.frames import long_frame

MODELS = {
    "mean_curve": "Mean curve",
    "linear": "Linear",
    "reservoir": "Reservoir",
    "reservoir_published": "Reservoir, as published",
    "synergies": "Synergies",
    "synergies_published": "Synergies, as published",
}


@dataclass(frozen=True, eq=False)
class ModelComparison(Result):
    """`summary`: model, rmse, skill, r2, rmse_settled, p. `by_product`: the same, per product.

    `curves`: model, product, time, observed, predicted. `resamples`: model, product, rmse.
    `p` tests, across products, whether a model's error is below the mean curve's.
    """

    summary: pd.DataFrame
    by_product: pd.DataFrame
    curves: pd.DataFrame
    resamples: pd.DataFrame

    def is_linked(self, model: str) -> bool:
        return is_linked(self.summary.set_index("model").loc[model])

    def verdict(self, model: str) -> str:
        row = self.summary.set_index("model").loc[model]
        return verdict(model_subject(model), row, self.settings["holdout"])


def synergy_trainer(
    n_synergies: int, n_resamples: int, seed: int, caveats: set[str], **options: Any
) -> Trainer:
    """No fold is dropped, so what goes wrong in one is added to `caveats`."""

    def train(panels: Sequence[Panel], _: Progress) -> baselines.Predictor:
        curves, n = resample(panels, n_resamples, seed, "synergies"), n_synergies
        while True:
            try:
                motions = factorize(
                    *curves,
                    n,
                    score_range(panels),
                    reliability=liking_reliability(panels),
                    **options,
                )
            except TooManyComponents:
                n -= 1
                caveats.add("Some folds could not carry so many synergies, and used fewer.")
                continue
            if not motions.converged:
                caveats.add("Some factorizations did not converge, and were used as they stood.")
            return motions

    return train


def compare_liking_models(
    tds: TdsTrials,
    tl: LikingTrials,
    holdout: Holdout = "product",
    models: Sequence[str] | None = None,
    seed: int = 0,
    *,
    products: Sequence[str] | None = None,
    n_networks: int = 16,
    n_resamples: int = 100,
    n_intervals: int = 100,
    n_synergies: int = 3,
    n_splits: int = 20,
    tune: bool = False,
    progress: Progress = no_progress,
) -> ModelComparison:
    """Measure how well each model predicts liking that it has not seen.

    Read `skill` first: 0 is the mean curve's, and 1 is perfect. R² flatters every model, since all
    curves rise from 0; `rmse_settled` is the error once 90% have rated. Tuning stays in each fold.
    """
    wanted = list(dict.fromkeys([models] if isinstance(models, str) else models or MODELS))
    for model in wanted:
        require_choice("A model", model, MODELS)
    pairing = pair_tasks(tds, tl, n_intervals, products)
    caveats: set[str] = set()
    if models is None and score_range(pairing.panels)[0] < 0:
        wanted = [model for model in wanted if not model.startswith("synergies")]
        caveats.add("Synergies are left out, since the liking scale has negative scores.")

    def reservoir(start: ReservoirSettings) -> Trainer:
        return lambda panels, step: train_reservoir(
            panels, start, n_networks, n_resamples, tune, seed, step
        )[0]

    trainers: dict[str, Trainer] = {
        "linear": lambda panels, _: baselines.linear(panels, n_resamples, seed),
        "reservoir": reservoir(ReservoirSettings()),
        "reservoir_published": reservoir(PUBLISHED),
        "synergies": synergy_trainer(n_synergies, n_resamples, seed, caveats),
        "synergies_published": synergy_trainer(
            n_synergies, n_resamples, seed, caveats, published=True
        ),
    }
    held = hold_out(
        pairing,
        {m: trainers[m] for m in trainers if m in wanted},
        holdout,
        n_splits,
        seed,
        progress,
    )
    errors = held.errors()
    summary = summarise_models(errors)
    by_skill = summary[summary["model"] != "mean_curve"].sort_values("skill")["model"]
    lead = next(
        (m for m in ("reservoir", "reservoir_published", *by_skill[::-1]) if m in wanted), ""
    )
    row = summary.set_index("model")
    return ModelComparison(
        summary,
        summarise(errors, ["model", "product"]),
        _first_curves(held, pairing),
        pd.concat(
            held.tests[["product"]]
            .loc[held.tests.index.repeat(N_TEST_RESAMPLES)]
            .assign(model=model, rmse=held.rmse(model)[:, 1:].ravel())
            for model in held.predicted
        ).reset_index(drop=True),
        finding=(
            verdict(model_subject(lead), row.loc[lead], holdout)
            if lead
            else f"The mean curve's RMSE is {row.loc['mean_curve', 'rmse']:.2f}."
        ),
        method=holdout_method(holdout, n_splits, seed),
        settings={
            "holdout": holdout,
            "n_networks": n_networks,
            "n_resamples": n_resamples,
            "n_intervals": n_intervals,
            "n_synergies": n_synergies,
            "n_splits": n_splits,
            "tune": tune,
            "seed": seed,
        },
        notes=(*pairing.notes, *map(Note, sorted(caveats))),
    )


def model_subject(model: str) -> str:
    name, _, form = MODELS[model].lower().partition(", as ")
    return " ".join(filter(None, ["The", form, name, "model"]))


def _first_curves(held: HeldOut, pairing: Pairing) -> pd.DataFrame:
    """Return the observed and predicted mean curves of each product's first fold."""
    first = held.tests.drop_duplicates("product")
    predicted = np.stack([curves[first.index, 0] for curves in held.predicted.values()])
    observed = np.broadcast_to(held.observed[first.index, 0], predicted.shape)
    columns = {"observed": observed, "predicted": predicted}
    return long_frame(
        columns, model=list(held.predicted), product=first["product"], time=pairing.axis.starts
    )


def cross_against_intra(cross: ModelComparison, intra: ModelComparison, model: str) -> pd.DataFrame:
    """Return the paper's Table 5, without its p-value: resamples are not independent.

    `u` is the Mann–Whitney statistic, and `share_cross_larger` is U over the number of pairs.
    """
    rows = []
    own_cross, own_intra = (c.resamples[c.resamples["model"] == model] for c in (cross, intra))
    for product, errors in own_cross.groupby("product", sort=False)["rmse"]:
        others = np.sort(own_intra["rmse"][own_intra["product"] == product])
        if len(others):
            u = sum(np.searchsorted(others, errors, side).sum() for side in ("left", "right")) / 2
            rows.append((product, errors.mean(), others.mean(), u, u / (len(errors) * len(others))))
    columns = ["product", "cross_brand_rmse", "intra_brand_rmse", "u", "share_cross_larger"]
    return pd.DataFrame(rows, columns=columns)
