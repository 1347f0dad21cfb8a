"""Liking models compared on the same held-out data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    FloatArray,
    LikingTrials,
    Note,
    Progress,
    Result,
    TdsTrials,
    analysis,
    no_progress,
    require_choice,
)
from tdscore.stats.frames import long_frame
from tdscore.topics.prediction.analyses import baselines
from tdscore.topics.prediction.analyses.holdout import (
    N_TEST_RESAMPLES,
    Candidate,
    HeldOut,
    hold_out,
    holdout_method,
    summarise,
)
from tdscore.topics.prediction.analyses.network import PUBLISHED, ReservoirSettings
from tdscore.topics.prediction.analyses.sample_curves import Pairing, mean_tds, pair_tasks
from tdscore.topics.prediction.analyses.splits import (
    Holdout,
    count_folds,
    folds,
    half_panel_folds,
    products_of,
)
from tdscore.topics.prediction.analyses.synergy_counts import synergy_candidate
from tdscore.topics.prediction.analyses.targets import score_range
from tdscore.topics.prediction.analyses.tuning import ReservoirTrainer
from tdscore.topics.prediction.analyses.verdicts import (
    Verdict,
    tested_summary,
    verdicts,
    within_products,
)

MODELS = {
    "mean_curve": "Mean curve",
    "linear": "Linear",
    "reservoir": "Reservoir",
    "reservoir_published": "Reservoir, as published",
    "synergies": "Synergies",
    "synergies_published": "Synergies, as published",
}
_LEAD_ORDER = ("reservoir", "reservoir_published", "synergies", "linear", "synergies_published")


@dataclass(frozen=True, eq=False)
class ModelComparison(Result):
    """`summary`: model, rmse, skill, r2, rmse_settled, rmse_paper, baseline_rmse, p.

    `by_product`: the errors per sample, with its whole_product and the bias of its mean liking.
    `curves`: model, product, time, observed, predicted, rated. `resamples`: model, product, rmse.
    `within`, of the intra-brand test alone: product, n_panelists, p, p_adjusted.
    """

    summary: pd.DataFrame
    by_product: pd.DataFrame
    curves: pd.DataFrame
    resamples: pd.DataFrame
    within: pd.DataFrame | None
    verdicts: dict[str, Verdict]

    def is_linked(self, model: str) -> bool:
        return bool(self.verdicts[model].claims)

    def verdict(self, model: str) -> str:
        return self.verdicts[model].text


@analysis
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
    half_panels: bool = False,
    progress: Progress = no_progress,
) -> ModelComparison:
    """Measure how well each of `models` predicts liking that it has not seen.

    `holdout="product"` leaves out one product with all its conditions, and `"panelists"` lets half
    of one product's panel predict the other half, `n_splits` times. `half_panels` runs the first
    on those same halves, so that the two can be compared. Tuning stays inside each fold.

    Read `skill` first: 0 is the mean curve's, and 1 is perfect. `rmse_settled` is the error once
    90% have rated, and `rmse_paper` that on curves which start from 0. The finding is about one
    model chosen in advance: the reservoir, if it is among them.

    `tds` and `tl` hold the TDS and temporal liking trials. `holdout` is "product" or "panelists".
    `seed` fixes the random draws. `products` limits it to those named. `n_networks` are averaged.
    Training uses `n_resamples` bootstrap curves a product. Time is cut into `n_intervals`. The
    synergy model has `n_synergies`. `tune` searches for the reservoir's settings. `progress` is
    called with the share done.
    """
    wanted = list(dict.fromkeys([models] if isinstance(models, str) else models or MODELS))
    for model in wanted:
        require_choice("A model", model, MODELS)
    pairing = pair_tasks(tds, tl, n_intervals, products)
    samples = pairing.samples
    caveats: set[str] = set()
    if models is None and score_range(samples)[0] < 0:
        wanted = [model for model in wanted if not model.startswith("synergies")]
        caveats.add("Synergies are left out, since the liking scale has negative scores.")
    centre = mean_tds(tds, pairing)
    candidates = _candidates(centre, n_networks, n_resamples, n_synergies, tune, seed, caveats)
    candidates = {model: candidates[model] for model in candidates if model in wanted}
    if half_panels and holdout == "product":
        splits = half_panel_folds(samples, n_splits, seed)
        n_folds = 2 * n_splits * len(products_of(samples))
    else:
        splits = folds(samples, holdout, n_splits, seed)
        n_folds = count_folds(samples, holdout, n_splits)
    held = hold_out(splits, n_folds, candidates, seed, progress)
    errors = held.errors()
    within = within_products(samples) if holdout == "panelists" else None
    summary = tested_summary(errors, within)
    subjects = {model: model_subject(model) for model in candidates}
    judged = verdicts(summary, subjects, samples, within, "prediction")
    judged["mean_curve"] = Verdict(f"The mean curve's error is {summary['rmse'][0]:.2f} points.")
    lead = judged[next((model for model in _LEAD_ORDER if model in wanted), "mean_curve")]
    return ModelComparison(
        summary.drop(columns="most_gain", errors="ignore"),
        summarise(errors, ["model", "product", "whole_product"]),
        _first_curves(held, pairing),
        _resample_errors(held),
        within,
        judged,
        finding=lead.text,
        claims=lead.claims,
        method=holdout_method(holdout, n_splits, seed),
        notes=(*pairing.notes, *map(Note, sorted(caveats))),
    )


def _candidates(
    centre: FloatArray,
    n_networks: int,
    n_resamples: int,
    n_synergies: int,
    tune: bool,
    seed: int,
    caveats: set[str],
) -> dict[str, Candidate]:
    def reservoir(start: ReservoirSettings) -> Candidate:
        trainer = ReservoirTrainer(start, centre, n_networks, n_resamples, tune, seed)
        return Candidate(trainer, published=not start.deviations)

    return {
        "linear": Candidate(lambda samples, _: baselines.linear(samples, n_resamples, seed)),
        "reservoir": reservoir(ReservoirSettings()),
        "reservoir_published": reservoir(PUBLISHED),
        "synergies": synergy_candidate(n_synergies, n_resamples, seed, caveats),
        "synergies_published": synergy_candidate(
            n_synergies, n_resamples, seed, caveats, published=True
        ),
    }


def model_subject(model: str) -> str:
    name, _, form = MODELS[model].lower().partition(", as ")
    return " ".join(filter(None, ["The", form, name, "model"]))


def _first_curves(held: HeldOut, pairing: Pairing) -> pd.DataFrame:
    """Return the observed and predicted mean curves of each product's first fold."""
    first = held.tests.drop_duplicates("product")
    predicted = np.stack([curves[first.index, 0] for curves in held.predicted.values()])
    columns = {
        "observed": np.broadcast_to(held.observed[first.index, 0], predicted.shape),
        "predicted": predicted,
        "rated": np.broadcast_to(held.rated[first.index, 0], predicted.shape),
    }
    return long_frame(
        columns, model=list(held.predicted), product=first["product"], time=pairing.axis.starts
    )


def _resample_errors(held: HeldOut) -> pd.DataFrame:
    rmse = np.stack([held.rmse(model)[:, 1:] for model in held.predicted])
    return long_frame(
        {"rmse": rmse},
        model=list(held.predicted),
        product=held.tests["product"],
        resample=range(N_TEST_RESAMPLES),
    ).drop(columns="resample")


def cross_against_intra(cross: ModelComparison, intra: ModelComparison, model: str) -> pd.DataFrame:
    """Return the paper's Table 5, without its p-value: resamples are not independent.

    Give `cross` with `half_panels`, so that both have panels of the same size.
    `u` is the Mann–Whitney statistic, and `share_cross_larger` is U over the number of pairs.
    """
    rows = []
    own_cross = cross.resamples[cross.resamples["model"] == model]
    own_intra = intra.resamples[intra.resamples["model"] == model]
    for product, errors in own_cross.groupby("product", sort=False)["rmse"]:
        others = np.sort(own_intra["rmse"][own_intra["product"] == product])
        if len(others):
            u = sum(np.searchsorted(others, errors, side).sum() for side in ("left", "right")) / 2
            rows.append((product, errors.mean(), others.mean(), u, u / (len(errors) * len(others))))
    columns = ["product", "cross_brand_rmse", "intra_brand_rmse", "u", "share_cross_larger"]
    return pd.DataFrame(rows, columns=columns)
