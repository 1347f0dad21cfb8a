"""Models trained and tested on the same folds, and what their errors show."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import (
    FloatArray,
    Progress,
    part_of,
)
from tdscore.liking import baselines
from tdscore.liking.panels import (
    Pairing,
    Panel,
)
from tdscore.liking.splits import count_folds, folds
from tdscore.stats.resampling import stream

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
