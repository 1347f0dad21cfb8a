"""Liking models compared on the same held-out data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import (
    FloatArray,
    LikingTrials,
    Note,
    Progress,
    Result,
    TdsTrials,
    no_progress,
    part_of,
    require_choice,
)
from tdscore.liking import baselines
from tdscore.liking.factorization import factorize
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
from tdscore.liking.splits import Holdout, count_folds, folds
from tdscore.stats.frames import long_frame
from tdscore.stats.resampling import stream

MODELS = {
    "mean_curve": "Mean curve",
    "linear": "Linear",
    "reservoir": "Reservoir",
    "reservoir_published": "Reservoir, as published",
    "synergies": "Synergies",
    "synergies_published": "Synergies, as published",
}
Trainer = Callable[[Sequence[Panel], Progress], baselines.Predictor]
N_TEST_RESAMPLES = 20
_SETTLED_SHARE = 0.9
_WORTHWHILE_SKILL = 0.05


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A *test* is one product in one fold. Curve 0 is its mean, and the rest are its resamples.

    `observed` and each model's `predicted` are (tests, curves, intervals).
    """

    tests: pd.DataFrame
    observed: FloatArray
    predicted: dict[str, FloatArray]
    settled: np.ndarray

    def rmse(self, model: str) -> FloatArray:
        return np.sqrt(np.mean((self.predicted[model] - self.observed) ** 2, axis=2))

    def errors(self) -> pd.DataFrame:
        """Return a row per model and test, measured on the held-out mean curve."""
        observed, frames = self.observed[:, 0], []
        for model, predicted in self.predicted.items():
            squares = (predicted[:, 0] - observed) ** 2
            mse, variance = squares.mean(axis=1), observed.var(axis=1)
            settled = (squares * self.settled).sum(axis=1) / pd.Series(
                self.settled.sum(axis=1)
            ).replace(0, np.nan)
            r2 = 1 - mse / np.where(variance > 1e-12, variance, np.nan)
            frames.append(
                self.tests.assign(
                    model=model, mse=mse, rmse=np.sqrt(mse), r2=r2, rmse_settled=np.sqrt(settled)
                )
            )
        errors = pd.concat(frames, ignore_index=True)
        return errors.assign(baseline_mse=np.tile(frames[0]["mse"], len(frames)))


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


def is_linked(row: pd.Series) -> bool:
    return bool(row["skill"] > _WORTHWHILE_SKILL and row["p"] < 0.05)


def verdict(subject: str, row: pd.Series, holdout: str) -> str:
    """Say whether a row of `summarise` shows that TDS predicts liking."""
    unseen = "unseen products" if holdout == "product" else "unseen panelists"
    figures = f"RMSE {row['rmse']:.2f} against {row['baseline_rmse']:.2f}, skill {row['skill']:.2f}"
    if is_linked(row):
        return f"{subject} beats the mean curve on {unseen} ({figures})."
    if row["skill"] > _WORTHWHILE_SKILL:
        outcome = f"is ahead of the mean curve on {unseen} ({figures}), but that could be luck"
    else:
        outcome = f"does not beat the mean curve on {unseen} ({figures})"
    return f"{subject} {outcome}, so no link from TDS to liking is shown."


def hold_out(
    pairing: Pairing,
    trainers: Mapping[str, Trainer],
    holdout: str,
    n_splits: int,
    seed: int,
    progress: Progress,
) -> HeldOut:
    """Train each model, after the mean curve, on each fold, and predict what the fold holds out."""
    trainers = {"mean_curve": lambda panels, _: baselines.mean_curve(panels), **trainers}
    n_steps = count_folds(pairing.panels, holdout, n_splits) * len(trainers)
    tests, observed, settled = [], [], []
    predicted: dict[str, list[FloatArray]] = {model: [] for model in trainers}
    for number, fold in enumerate(folds(pairing.panels, holdout, n_splits, seed)):
        inputs = []
        for panel in fold.test:
            draws = panel.draw(stream(seed, "test", fold.name, panel.product), N_TEST_RESAMPLES)
            tds, liking = panel.curves(np.vstack([np.ones(draws.shape[1]), draws]))
            inputs.append(tds)
            observed.append(liking)
            tests.append((fold.name, panel.product))
            settled.append(panel.rated[panel.did_tl].mean(axis=0) >= _SETTLED_SHARE)
        for position, (model, train) in enumerate(trainers.items()):
            step = part_of(progress, number * len(trainers) + position, n_steps)
            step(0)
            outputs = train(fold.train, step)(np.concatenate(inputs))
            predicted[model].extend(np.split(outputs, len(inputs)))
    return HeldOut(
        pd.DataFrame(tests, columns=["fold", "product"]),
        np.stack(observed),
        {model: np.stack(curves) for model, curves in predicted.items()},
        np.stack(settled),
    )


def summarise(errors: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Average errors over folds. Skill is 1 − ΣMSE / ΣMSE of the mean curve."""
    means = (
        errors.assign(baseline_rmse=np.sqrt(errors["baseline_mse"]))
        .groupby(by, sort=False)
        .mean(numeric_only=True)
    )
    skill = 1 - means["mse"] / means["baseline_mse"].where(means["baseline_mse"] > 1e-20)
    return means.assign(skill=skill.fillna(0))[
        ["rmse", "skill", "r2", "rmse_settled", "baseline_rmse"]
    ].reset_index()


def summarise_models(errors: pd.DataFrame) -> pd.DataFrame:
    """Add a one-sided t test over products. Folds of one product are not independent."""
    gain = (
        (np.sqrt(errors["baseline_mse"]) - errors["rmse"])
        .groupby([errors["model"], errors["product"]])
        .mean()
    )
    gains = gain.groupby("model").agg(["mean", "sem", "size"])
    p = special.stdtr(gains["size"] - 1, -gains["mean"] / gains["sem"])
    return summarise(errors, ["model"]).join(p.rename("p"), on="model")


def synergy_trainer(
    n_synergies: int, n_resamples: int, seed: int, unconverged: list[int], **options: Any
) -> Trainer:
    """Each fit that does not converge is added to `unconverged`."""

    def train(panels: Sequence[Panel], _: Progress) -> baselines.Predictor:
        curves = resample(panels, n_resamples, seed, "synergies")
        motions = factorize(
            *curves,
            n_synergies,
            score_range(panels),
            reliability=liking_reliability(panels),
            **options,
        )
        if not motions.converged:
            unconverged.append(n_synergies)
        return motions

    return train


def holdout_method(holdout: str, n_splits: int, seed: int) -> str:
    split = (
        "Each product was left out in turn"
        if holdout == "product"
        else (
            f"Panelists were split in two at random {n_splits} times, each half predicting the "
            "other"
        )
    )
    return (
        f"{split} (seed {seed}), and all models shared these splits. RMSE is the mean over folds "
        "of the error against the held-out mean liking curve. Skill is 1 − ΣMSE / ΣMSE of the "
        "training mean curve; a model counts as beating it if skill exceeds 0.05 and a one-sided "
        "t test over products gives p < 0.05. No fold was dropped."
    )


def unconverged_notes(unconverged: Sequence[int]) -> list[Note]:
    text = f"Factorizations that did not converge, and were used as they stood: {len(unconverged)}."
    return [Note(text)] if unconverged else []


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
    unconverged: list[int] = []

    def reservoir(start: ReservoirSettings) -> Trainer:
        return lambda panels, step: train_reservoir(
            panels, start, n_networks, n_resamples, tune, seed, step
        )[0]

    trainers: dict[str, Trainer] = {
        "linear": lambda panels, _: baselines.linear(panels, n_resamples, seed),
        "reservoir": reservoir(ReservoirSettings()),
        "reservoir_published": reservoir(PUBLISHED),
        "synergies": synergy_trainer(n_synergies, n_resamples, seed, unconverged),
        "synergies_published": synergy_trainer(
            n_synergies, n_resamples, seed, unconverged, published=True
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
        notes=(*pairing.notes, *unconverged_notes(unconverged)),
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
