"""Models and their baselines, trained and tested on the same folds, and their errors."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from tdscore.data import (
    FloatArray,
    Progress,
    part_of,
)
from tdscore.methods.reservoir import solve_ridge
from tdscore.methods.synergies import Motions, Stack, TooManyComponents
from tdscore.stats.resampling import stream
from tdscore.topics.prediction.analyses.sample_curves import SampleCurves
from tdscore.topics.prediction.analyses.splits import Fold, products_of
from tdscore.topics.prediction.analyses.targets import (
    Curves,
    TrainingMean,
    curves_of,
    each_resampled,
    mean_curves,
    mean_liking,
    moment_weights,
    resample,
    stack_of,
    weights_of,
)

Predictor = Callable[[FloatArray], FloatArray]
"""From TDS curves (curves, intervals, attributes) to a model's output (curves, intervals)."""
Trainer = Callable[[Sequence[SampleCurves], Progress], Predictor]
N_TEST_RESAMPLES = 20
_SETTLED_SHARE = 0.9
_NO_VARIANCE = 1e-12
_LINEAR_RIDGE = 0.1


@dataclass(frozen=True)
class Candidate:
    """A model to test. A `published` one learns liking as 0 before the first rating."""

    train: Trainer
    published: bool = False

    @classmethod
    def refitted(cls, refits: Mapping[str, Predictor], published: bool) -> "Candidate":
        """Return a model that has been trained already, without each product of `refits`."""

        def pick(train: Sequence[SampleCurves], _: Progress) -> Predictor:
            (left_out,) = refits.keys() - products_of(train)
            return refits[left_out]

        return cls(pick, published)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A *test* is one sample in one fold. Curve 0 is its mean, and the rest are its resamples.

    `tests`: fold, product, whole_product. `observed`, `rated` and each model's `predicted` are
    (tests, curves, intervals). `paper_rmse` is each test's error on curves that start from 0.
    """

    tests: pd.DataFrame
    observed: FloatArray
    rated: FloatArray
    predicted: dict[str, FloatArray]
    paper_rmse: dict[str, FloatArray]

    def rmse(self, model: str) -> FloatArray:
        return np.sqrt(mean_liking((self.predicted[model] - self.observed) ** 2, self.rated))

    def errors(self) -> pd.DataFrame:
        """Return a row per model and test, measured on the held-out mean curve."""
        observed, rated, models = self.observed[:, 0], self.rated[:, 0], list(self.predicted)
        variance = mean_liking((observed - mean_liking(observed, rated)[:, None]) ** 2, rated)
        settled = rated >= _SETTLED_SHARE
        n_settled = np.where(settled.any(axis=1), settled.sum(axis=1), np.nan)
        error = np.stack([self.predicted[model][:, 0] for model in models]) - observed
        mse = mean_liking(error**2, rated)
        baseline_mse = np.broadcast_to(mse[models.index("mean_curve")], mse.shape)
        measures = {
            "mse": mse,
            "rmse": np.sqrt(mse),
            "r2": 1 - mse / np.where(variance > _NO_VARIANCE, variance, np.nan),
            "rmse_settled": np.sqrt((error**2 * settled).sum(axis=-1) / n_settled),
            "rmse_paper": np.stack([self.paper_rmse[model] for model in models]),
            "bias": mean_liking(error, rated),
            "baseline_mse": baseline_mse,
            "baseline_rmse": np.sqrt(baseline_mse),
        }
        return pd.DataFrame(
            {
                **{name: np.tile(self.tests[name], len(models)) for name in self.tests},
                "model": np.repeat(models, len(self.tests)),
                **{name: values.ravel() for name, values in measures.items()},
            }
        )


def hold_out(
    folds: Iterable[Fold],
    n_folds: int,
    candidates: Mapping[str, Candidate],
    seed: int,
    progress: Progress,
) -> HeldOut:
    """Train each model, after the mean curve, on each fold, and predict what the fold holds out."""
    baseline = Candidate(lambda samples, _: mean_curve(samples))
    candidates = {"mean_curve": baseline, **candidates}
    tests, observed, rated = [], [], []
    predicted: dict[str, list[FloatArray]] = {model: [] for model in candidates}
    paper_rmse: dict[str, list[FloatArray]] = {model: [] for model in candidates}
    for number, fold in enumerate(folds):
        test = Curves.joined([_test_curves(sample, seed) for sample in fold.test])
        training = TrainingMean.of(fold.train)
        tests += [(fold.name, sample.product, sample.whole_product) for sample in fold.test]
        observed.append(test.liking)
        rated.append(test.rated)
        for position, (model, candidate) in enumerate(candidates.items()):
            step = part_of(part_of(progress, number, n_folds), position, len(candidates))
            step(0)
            if training.scale[0] < training.scale[1]:
                output = candidate.train(fold.train, step)(test.tds)
            else:
                # One score is all that any model could learn.
                share = training.rated if candidate.published else 1
                output = np.tile(training.liking * share, (len(test.tds), 1))
            predicted[model].append(training.as_liking(output, candidate.published))
            paper_error = training.from_zero(output, candidate.published) - test.from_zero
            paper_rmse[model].append(np.sqrt(np.mean(paper_error**2, axis=1)))

    def by_test(parts: list[FloatArray]) -> FloatArray:
        return np.stack(np.split(np.concatenate(parts), len(tests)))

    return HeldOut(
        pd.DataFrame(tests, columns=["fold", "product", "whole_product"]),
        by_test(observed),
        by_test(rated),
        {model: by_test(parts) for model, parts in predicted.items()},
        {model: by_test(parts)[:, 0] for model, parts in paper_rmse.items()},
    )


def _test_curves(sample: SampleCurves, seed: int) -> Curves:
    draws = sample.draw(
        stream(seed, "test", sample.label, sample.places.tobytes()), N_TEST_RESAMPLES
    )
    return curves_of(sample, np.vstack([np.ones(draws.shape[1]), draws]))


def summarise(errors: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Average errors over folds. Skill is 1 − ΣMSE / ΣMSE of the mean curve."""
    means = errors.groupby(by, sort=False).mean(numeric_only=True)
    skill = 1 - means["mse"] / means["baseline_mse"].where(means["baseline_mse"] > _NO_VARIANCE)
    columns = ["rmse", "skill", "r2", "rmse_settled", "rmse_paper", "bias", "baseline_rmse"]
    return means.assign(skill=skill.fillna(0))[columns].reset_index()


def holdout_method(holdout: str, n_splits: int, seed: int) -> str:
    if holdout == "product":
        split = "Each product was left out in turn, with all its conditions"
        test = (
            "A model counts as beating it if skill exceeds 0.05, its error is lower by 0.5% "
            "of the range of scores, and a one-sided t test over products gives p < 0.05."
        )
    else:
        split = (
            f"Each product's panelists were split in two at random {n_splits} times, each half "
            "predicting the other, with the networks shared out over the splits"
        )
        test = (
            "The link within each product was tested by permuting whose liking goes with whose "
            "TDS, on the variance that a ridge readout of the panelists' own reservoir states "
            "explains (Benjamini–Hochberg over products)."
        )
    return (
        f"{split} (seed {seed}), and all models shared these splits. No fold was dropped. RMSE is "
        "the mean over folds of the error against the held-out mean liking of those who have "
        "rated, with each moment weighted by their share. Skill is 1 − ΣMSE / ΣMSE of the training "
        f"mean curve. {test}"
    )


def synergy_candidates(
    numbers: Sequence[int],
    n_resamples: int,
    seed: int,
    caveats: set[str],
    *,
    published: bool = False,
    sparseness: float = 0.0,
) -> list[Candidate]:
    """Return a model for each number. No fold is dropped: what goes wrong is added to `caveats`."""

    @lru_cache(1)
    def fit_all(samples: tuple[SampleCurves, ...]) -> dict[int, Motions]:
        """Fit every number of synergies to one stack, which is too large to keep."""
        curves = resample(samples, n_resamples, seed, "synergies")
        stacked = stack_of(samples, curves, published)
        return {n: fit(n, stacked) for n in numbers}

    def fit(n: int, stacked: Stack) -> Motions:
        while True:
            try:
                motions = stacked.factorized(n, sparseness)
            except TooManyComponents:
                n -= 1
                caveats.add("Some folds could not carry so many synergies, and used fewer.")
                continue
            if not motions.converged:
                caveats.add("Some factorizations did not converge, and were used as they stood.")
            return motions

    def train(n: int, samples: Sequence[SampleCurves], _: Progress) -> Motions:
        return fit_all(tuple(samples))[n]

    return [Candidate(partial(train, number), published) for number in numbers]


def mean_curve(samples: Sequence[SampleCurves]) -> Predictor:
    """Ignore the TDS, and give every product the training products' mean liking curve."""
    liking = TrainingMean.of(samples).liking
    return lambda tds: np.tile(liking, (len(tds), 1))


def linear(samples: Sequence[SampleCurves], n_resamples: int, seed: int) -> Predictor:
    """Ridge from this moment's TDS deviation to this moment's liking deviation, with no memory."""
    means = mean_curves(samples)
    weights = moment_weights(means, weights_of(samples))
    centre_tds = np.einsum("pt,pta->ta", weights / weights.sum(axis=0), means.tds)
    centre_liking = np.average(means.liking, axis=0, weights=weights)
    n_attributes, total = centre_tds.shape[1], 0.0
    gram, with_target = np.zeros((n_attributes, n_attributes)), np.zeros(n_attributes)
    for curves in each_resampled(samples, n_resamples, seed, "linear"):
        inputs = (curves.tds - centre_tds).reshape(-1, n_attributes)
        weighted = inputs.T * curves.rated.ravel()
        gram += weighted @ inputs
        with_target += weighted @ (curves.liking - centre_liking).ravel()
        total += curves.rated.sum()
    slopes = solve_ridge(gram / total, with_target / total, _LINEAR_RIDGE)
    return lambda tds: centre_liking + (tds - centre_tds) @ slopes
