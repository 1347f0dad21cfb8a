"""Models and their baselines, trained and tested on the same folds, and their errors."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from tdscore.data import (
    FloatArray,
    Progress,
    part_of,
)
from tdscore.methods.random_levels import fading_averages
from tdscore.methods.reservoir import Ensemble, solve_ridge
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
    weight_of_levels,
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
    `from_zero` has those curves as observed, and `by_network` as each network of a published
    reservoir predicts them: (tests, networks, curves, intervals).
    """

    tests: pd.DataFrame
    observed: FloatArray
    rated: FloatArray
    predicted: dict[str, FloatArray]
    paper_rmse: dict[str, FloatArray]
    from_zero: FloatArray
    by_network: FloatArray | None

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
    candidates = {"mean_curve": Candidate(lambda samples, _: mean_curve(samples)), **candidates}
    return _joined(
        [
            _tested(fold, candidates, seed, part_of(progress, number, n_folds))
            for number, fold in enumerate(folds)
        ]
    )


def _tested(
    fold: Fold, candidates: Mapping[str, Candidate], seed: int, progress: Progress
) -> HeldOut:
    test = Curves.joined([_test_curves(sample, seed) for sample in fold.test])
    training = TrainingMean.of(fold.train)

    def by_test(curves: FloatArray) -> FloatArray:
        return curves.reshape(len(fold.test), -1, *curves.shape[1:])

    predicted, paper_rmse, by_network = {}, {}, None
    for position, (model, candidate) in enumerate(candidates.items()):
        step = part_of(progress, position, len(candidates))
        step(0)
        if training.scale[0] == training.scale[1]:
            # One score is all that any model could learn.
            share = training.rated if candidate.published else 1
            output = np.tile(training.liking * share, (len(test.tds), 1))
        elif isinstance(predictor := candidate.train(fold.train, step), Ensemble):
            outputs = predictor.each_network(test.tds)
            output = outputs.mean(axis=0)
            if candidate.published:
                from_zero = training.from_zero(outputs, published=True).astype(np.float32)
                by_network = by_test(from_zero.swapaxes(0, 1)).swapaxes(1, 2)
        else:
            output = predictor(test.tds)
        predicted[model] = by_test(training.as_liking(output, candidate.published))
        paper_error = training.from_zero(output, candidate.published) - test.from_zero
        paper_rmse[model] = by_test(np.sqrt(np.mean(paper_error**2, axis=1)))[:, 0]
    tests = [(fold.name, sample.product, sample.whole_product) for sample in fold.test]
    return HeldOut(
        pd.DataFrame(tests, columns=["fold", "product", "whole_product"]),
        by_test(test.liking),
        by_test(test.rated),
        predicted,
        paper_rmse,
        by_test(test.from_zero),
        by_network,
    )


def _joined(parts: Sequence[HeldOut]) -> HeldOut:
    models = parts[0].predicted
    by_network = [part.by_network for part in parts if part.by_network is not None]
    return HeldOut(
        pd.concat([part.tests for part in parts], ignore_index=True),
        np.concatenate([part.observed for part in parts]),
        np.concatenate([part.rated for part in parts]),
        {model: np.concatenate([part.predicted[model] for part in parts]) for model in models},
        {model: np.concatenate([part.paper_rmse[model] for part in parts]) for model in models},
        np.concatenate([part.from_zero for part in parts]),
        np.concatenate(by_network) if len(by_network) == len(parts) else None,
    )


def tds_of_tests(folds: Iterable[Fold], picks: Sequence[tuple[int, int]], seed: int) -> FloatArray:
    """Return the TDS of some (test, curve) of `hold_out` on these folds, which it does not keep."""
    wanted = {test for test, _ in picks}
    samples = enumerate(chain.from_iterable(fold.test for fold in folds))
    curves = {test: _test_curves(sample, seed).tds for test, sample in samples if test in wanted}
    return np.stack([curves[test][curve] for test, curve in picks])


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
            "predicting the other, with the networks shared out over the halves"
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


def mean_curve(samples: Sequence[SampleCurves]) -> Predictor:
    """Ignore the TDS, and give every product the training products' mean liking curve."""
    liking = TrainingMean.of(samples).liking
    return lambda tds: np.tile(liking, (len(tds), 1))


def linear(samples: Sequence[SampleCurves], n_resamples: int, seed: int) -> Predictor:
    """Ridge from fading averages of the TDS deviations to the liking deviation."""
    means = mean_curves(samples)
    weights = moment_weights(means, weights_of(samples))
    centre_tds = np.einsum("pt,pta->ta", weights / weights.sum(axis=0), means.tds)
    centre_liking = np.average(means.liking, axis=0, weights=weights)

    def deviations(curves: Curves) -> FloatArray:
        inputs = fading_averages((curves.tds - centre_tds).astype(np.float32))
        return np.dstack([inputs, (curves.liking - centre_liking).astype(np.float32)])

    levels = np.einsum("pt,pti->pi", weights, deviations(means))
    discounted = (1 - weight_of_levels(samples)) * (levels.T / weights.sum(axis=1)) @ levels
    sums, total = np.zeros_like(discounted), 0.0
    for curves in each_resampled(samples, n_resamples, seed, "linear"):
        rows = deviations(curves).reshape(curves.rated.size, -1)
        sums += (rows.T * curves.rated.ravel()) @ rows
        total += curves.rated.sum()
    covariance = sums / total - discounted / weights.sum()
    slopes = solve_ridge(covariance[:-1, :-1], covariance[:-1, -1], _LINEAR_RIDGE)
    return lambda tds: centre_liking + fading_averages(tds - centre_tds) @ slopes
