"""Liking models compared on the same held-out data."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from tdscore.data import (
    AttributeTrials,
    LikingTrials,
    Note,
    Outcome,
    Progress,
    Result,
    codes_of,
    described,
    listing,
    no_progress,
    part_of,
    require_choice,
    require_range,
    slow_analysis,
    split_progress,
)
from tdscore.methods.reservoir import PUBLISHED, ReservoirSettings
from tdscore.stats.arrays import long_frame
from tdscore.topics.prediction.analyses.holdout import (
    N_TEST_RESAMPLES,
    Candidate,
    HeldOut,
    hold_out,
    holdout_method,
    linear,
    summarise,
)
from tdscore.topics.prediction.analyses.paper_outputs import PaperOutputs, paper_outputs
from tdscore.topics.prediction.analyses.sample_curves import (
    PairedTasks,
    SampleCurves,
    mean_tds,
    pair_tasks,
)
from tdscore.topics.prediction.analyses.splits import (
    COFFEE_SPLITS,
    FEWEST_PRODUCTS,
    SYNERGY_SPLITS,
    Fold,
    Holdout,
    count_folds,
    folds,
    half_panel_folds,
    products_of,
)
from tdscore.topics.prediction.analyses.synergy_models import (
    NumberSearch,
    synergy_candidates,
    usual_holdout,
)
from tdscore.topics.prediction.analyses.targets import score_range
from tdscore.topics.prediction.analyses.training import ReservoirTrainer
from tdscore.topics.prediction.analyses.verdicts import (
    tested_summary,
    verdicts,
    within_products,
)

MODELS = {
    "mean_curve": "Average product",
    "linear": "Linear",
    "reservoir": "Reservoir",
    "reservoir_published": "Reservoir, as published",
    "synergies": "Synergies",
    "synergies_published": "Synergies, as published",
}
# The finding is about the first of these that was tested.
_SUBJECTS = {
    "reservoir": "The reservoir model",
    "reservoir_published": "The paper's reservoir model",
    "synergies": "The synergy model",
    "linear": "The linear model",
    "synergies_published": "The paper's synergy model",
}
_RESERVOIRS = {"reservoir": ReservoirSettings(), "reservoir_published": PUBLISHED}


@dataclass(frozen=True, eq=False)
class ModelComparison(Result):
    """`summary`: model, rmse, skill, r2, rmse_settled, rmse_paper, baseline_rmse, p.

    `by_product`: the errors per sample, with its whole_product and the bias of its mean liking.
    `curves`: model, product, time, observed, predicted, rated. `resamples`: model, product, rmse.
    `within`, of the intra-brand test alone: product, n_panelists, p, p_adjusted. `errors` has a
    row for each model, fold and sample. `as_published` has the paper's own table and figure, if
    its reservoir was tested.
    """

    summary: pd.DataFrame
    by_product: pd.DataFrame
    curves: pd.DataFrame
    resamples: pd.DataFrame
    within: pd.DataFrame | None
    verdicts: dict[str, Outcome]
    errors: pd.DataFrame
    as_published: PaperOutputs | None

    def is_linked(self, model: str) -> bool:
        return bool(self.verdicts[model].claims)

    def verdict(self, model: str) -> str:
        return self.verdicts[model].finding


@slow_analysis("Testing on held-out data", is_kept=True)
def compare_liking_models(
    tds: AttributeTrials,
    tl: LikingTrials,
    holdout: Holdout = "product",
    models: Sequence[str] | None = None,
    seed: int = 0,
    *,
    products: Sequence[str] | None = None,
    n_networks: int = 16,
    n_resamples: int = 100,
    n_intervals: int = 100,
    n_synergies: int | None = None,
    n_splits: int = COFFEE_SPLITS,
    tune: bool = False,
    half_panels: bool = False,
    known: ModelComparison | None = None,
    progress: Progress = no_progress,
) -> ModelComparison:
    """Measure how well each of `models` predicts liking that it has not seen.

    A `holdout` of "product" leaves out one product with all its conditions, and "panelists" lets
    half of one product's panel predict the other half, `n_splits` times. `half_panels` runs the
    first on those same halves, so that the two can be compared. Tuning stays inside each fold.

    Read `skill` first: 0 is the mean curve's, and 1 is perfect. `rmse_settled` is the error once
    90% have rated, and `rmse_paper` that on curves which start from 0. The finding is about one
    model chosen in advance: the reservoir, if it is among them.

    `tds` holds TDS or TCATA trials, and `tl` temporal liking. `seed` fixes the random draws.
    `products` limits it to those named. `n_networks` are averaged, or shared out over the halves of
    a panel. Training uses `n_resamples` bootstrap curves a product. Time is cut into `n_intervals`.
    The synergy models have `n_synergies`, by default the number that `compare_synergy_counts`
    suggests. `tune` searches for the reservoir's settings. `known` is an earlier result of the same
    call with fewer models, which are not trained again. `progress` is called with the share done.
    """
    wanted = list(dict.fromkeys([models] if isinstance(models, str) else models or MODELS))
    for model in wanted:
        require_choice("A model", model, MODELS)
    require_range("n_splits", n_splits, 1, 200)
    pairing = pair_tasks(
        tds, tl, n_intervals, products, with_trials="synergies_published" in wanted
    )
    samples = pairing.samples
    caveats: set[str] = set()
    if models is None and score_range(samples)[0] < 0:
        wanted = [model for model in wanted if not model.startswith("synergies")]
        caveats.add("Synergies are left out, since the liking scale has negative scores.")
    if known is not None:
        wanted = [model for model in wanted if model not in known.verdicts]
    in_halves = half_panels or holdout == "panelists"
    if half_panels and holdout == "product":
        splits = partial(half_panel_folds, samples, n_splits, seed)
        n_folds = 2 * n_splits * len(products_of(samples))
    else:
        splits = partial(folds, samples, holdout, n_splits, seed)
        n_folds = count_folds(samples, holdout, n_splits)
    # Every half panel has new curves to step, and the splits already average over much.
    n_networks = math.ceil(n_networks / (2 * n_splits)) if in_halves else n_networks
    centre = mean_tds(tds, pairing)
    trainers = {
        model: ReservoirTrainer(start, centre, n_networks, n_resamples, tune, seed)
        for model, start in _RESERVOIRS.items()
        if model in wanted
    }
    candidates = {
        "linear": Candidate(lambda samples, _: linear(samples, n_resamples, seed)),
        **{
            model: Candidate(trainer, published=not _RESERVOIRS[model].deviations)
            for model, trainer in trainers.items()
        },
    }
    can_refit = n_folds >= FEWEST_PRODUCTS and np.ptp(score_range(samples))
    if trainers and can_refit and not in_halves and not tune:
        candidates |= _refitted(trainers, samples, part_of(progress, 0, 2))
        progress = part_of(progress, 1, 2)
    synergies, least_p = [model for model in wanted if model.startswith("synergies")], {}
    if synergies and n_synergies is None:
        searching, progress = split_progress(progress, [1, 3])
        search = NumberSearch(samples, usual_holdout(samples), n_resamples, SYNERGY_SPLITS, seed)
        tried = search.run(searching)
        n_synergies = tried.suggested
        if holdout == "product":
            # The number was picked on these same products, so its p allows for the others.
            least_p["synergies"] = tried.summary["p"].fillna(1)[n_synergies]
    for model in synergies:
        (candidates[model],) = synergy_candidates(
            [n_synergies or 0], n_resamples, seed, caveats, published=model != "synergies"
        )
    candidates = {model: one for model, one in candidates.items() if model in wanted}
    held = hold_out(splits(), n_folds, candidates, seed, progress)
    result = comparison_of(held, splits(), pairing, holdout, n_splits, seed, known, least_p)
    if synergies:
        settings = result.settings | {"n_synergies": n_synergies}
        method = f"{result.method} Synergies: {n_synergies}."
        result = replace(result, method=method, settings=settings)
    return replace(result, notes=(*result.notes, *map(Note, sorted(caveats))))


def _refitted(
    trainers: Mapping[str, ReservoirTrainer], samples: Sequence[SampleCurves], progress: Progress
) -> dict[str, Candidate]:
    """Train each reservoir for every product left out, all in one pass."""
    candidates = {}
    for number, (model, trainer) in enumerate(trainers.items()):
        start, share = _RESERVOIRS[model], part_of(progress, number, len(trainers))
        _, refits, _ = trainer.networks(start).train_and_refit(samples, products_of(samples), share)
        candidates[model] = Candidate.refitted(refits, not start.deviations)
    return candidates


def comparison_of(
    held: HeldOut,
    splits: Iterable[Fold],
    pairing: PairedTasks,
    holdout: Holdout,
    n_splits: int,
    seed: int,
    known: ModelComparison | None = None,
    least_p: Mapping[str, float] | None = None,
) -> ModelComparison:
    """Judge the models of predictions held out by `splits`, with any `known` from the same."""
    as_published = paper_outputs(held, splits, pairing, seed)
    errors, curves, resamples = held.errors(), _first_curves(held, pairing), _resample_errors(held)
    if known is None:
        within = within_products(pairing.samples) if holdout == "panelists" else None
    else:
        within, as_published = known.within, as_published or known.as_published
        errors = _joined(errors, known.errors)
        curves = _joined(curves, known.curves)
        resamples = _joined(resamples, known.resamples)
    summary = tested_summary(errors, within)
    summary["p"] = summary["p"].clip(lower=summary["model"].map(least_p or {}))
    subjects = {model: _SUBJECTS[model] for model in summary["model"] if model in _SUBJECTS}
    judged = verdicts(summary, subjects, pairing, within, "prediction")
    judged["mean_curve"] = described(
        f"The products' average is off by {summary['rmse'][0]:.2f} points."
    )
    lead = judged[next((model for model in _SUBJECTS if model in judged), "mean_curve")]
    return ModelComparison(
        summary,
        summarise(errors, ["model", "product", "whole_product"]),
        curves,
        resamples,
        within,
        judged,
        errors,
        as_published,
        outcome=lead,
        method=holdout_method(holdout, n_splits, seed),
        settings={"holdout": holdout},
        notes=pairing.notes,
    )


def standing_of(result: ModelComparison, model: str) -> Outcome:
    """Return the verdict on one model, with which of several came closest."""
    errors, verdict = result.summary.set_index("model")["rmse"].round(2), result.verdicts[model]
    if len(errors) <= 2 or errors.nunique() == 1:
        return verdict
    best = listing(f"“{MODELS[name]}”" for name in errors.index[errors == errors.min()])
    closest = f"Of {len(errors)} models, {best} came closest ({errors.min():.2f} points off)."
    return replace(verdict, details=(*verdict.details, closest))


def _joined(new: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """Put two frames of several models together, in the order of `MODELS`."""
    both = pd.concat([known, new[~new["model"].isin(known["model"].unique())]])
    return both.iloc[np.argsort(codes_of(both["model"], list(MODELS)), kind="stable")].reset_index(
        drop=True
    )


def _first_curves(held: HeldOut, pairing: PairedTasks) -> pd.DataFrame:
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
