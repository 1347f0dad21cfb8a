"""Synergy models on held-out data, and the number of synergies that predicts best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from tdscore.data import Progress
from tdscore.methods.synergies import (
    MAX_ITERATIONS,
    MAX_SYNERGIES,
    Motions,
    Stack,
    TooManyComponents,
)
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.prediction.analyses.holdout import Candidate, HeldOut, hold_out
from tdscore.topics.prediction.analyses.sample_curves import SampleCurves
from tdscore.topics.prediction.analyses.splits import (
    FEWEST_PRODUCTS,
    Fold,
    Holdout,
    count_folds,
    folds,
    products_of,
)
from tdscore.topics.prediction.analyses.targets import resample, stack_of
from tdscore.topics.prediction.analyses.verdicts import tested_summary, within_products

_AS_GOOD = 1.02
# A prediction settles long before the motions' shapes do.
_ITERATIONS_OF_A_FOLD, _ITERATIONS_AS_PUBLISHED = 15, 100


def resampled_stack(
    samples: Sequence[SampleCurves], n_resamples: int, seed: int, published: bool
) -> Stack:
    """Stack bootstrap curves: of panelists or, as published, of single trials."""
    units = [sample.by_trial for sample in samples] if published else samples
    return stack_of(samples, resample(units, n_resamples, seed, "synergies"), published)


def _at_most(n_synergies: int, stacked: Stack, sparseness: float, n_iterations: int) -> Motions:
    """Factorize into as many synergies as the curves carry, up to `n_synergies`."""
    while True:
        try:
            return stacked.factorized(n_synergies, sparseness, n_iterations)
        except TooManyComponents:
            n_synergies -= 1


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
    n_iterations = _ITERATIONS_AS_PUBLISHED if published else _ITERATIONS_OF_A_FOLD

    @lru_cache(1)
    def fit_all(samples: tuple[SampleCurves, ...]) -> dict[int, Motions]:
        """Fit every number of synergies to one stack, which is too large to keep."""
        stacked = resampled_stack(samples, n_resamples, seed, published)
        fits = {n: _at_most(n, stacked, sparseness, n_iterations) for n in numbers}
        if any(len(motions.tds) < n for n, motions in fits.items()):
            caveats.add("Some folds could not carry so many synergies, and used fewer.")
        return fits

    def train(n: int, samples: Sequence[SampleCurves], _: Progress) -> Motions:
        return fit_all(tuple(samples))[n]

    return [Candidate(partial(train, number), published) for number in numbers]


@dataclass(frozen=True, eq=False)
class NumbersTried:
    """`summary` is a `tested_summary` with a row for the mean curve and then for each number.

    It also has the lower, median and upper quartile of the error over held-out resamples.
    `suggested` is the fewest synergies whose median error is within 2% of the best.
    """

    held: HeldOut
    summary: pd.DataFrame
    within: pd.DataFrame | None
    caveats: set[str]
    suggested: int


@dataclass(frozen=True, eq=False)
class NumberSearch:
    """How numbers of synergies are tested on some samples."""

    samples: Sequence[SampleCurves]
    holdout: Holdout
    n_resamples: int
    n_splits: int
    seed: int
    published: bool = False
    sparseness: float = 0.0

    def folds(self) -> Iterator[Fold]:
        for fold in folds(self.samples, self.holdout, self.n_splits, self.seed):
            tested = [sample.by_trial for sample in fold.test] if self.published else fold.test
            yield Fold(fold.name, fold.train, tested)

    def run(self, progress: Progress, most: int = MAX_SYNERGIES) -> NumbersTried:
        numbers, caveats = range(1, most + 1), set[str]()
        models = synergy_candidates(
            numbers,
            self.n_resamples,
            self.seed,
            caveats,
            published=self.published,
            sparseness=self.sparseness,
        )
        candidates = dict(zip(map(str, numbers), models, strict=True))
        n_folds = count_folds(self.samples, self.holdout, self.n_splits)
        held = hold_out(self.folds(), n_folds, candidates, self.seed, progress)
        within = within_products(self.samples) if self.holdout == "panelists" else None
        summary = tested_summary(held.errors(), within)
        if within is None:
            # One synergy gives every product the same curve, so it can show no link.
            summary["p"] = benjamini_hochberg(summary["p"].mask(summary["model"] == "1").to_numpy())
        summary[["lower", "median", "upper"]] = [
            np.percentile(held.rmse(model)[:, 1:], [25, 50, 75]) for model in held.predicted
        ]
        return NumbersTried(held, summary, within, caveats, self._suggested(summary["median"][1:]))

    def _suggested(self, medians: pd.Series) -> int:
        number = int((medians <= _AS_GOOD * medians.min() + 1e-9).idxmax())
        if not self.sparseness:
            return number
        # A penalty can empty a synergy later than the folds stop.
        whole = resampled_stack(self.samples, self.n_resamples, self.seed, self.published)
        return len(_at_most(number, whole, self.sparseness, MAX_ITERATIONS).tds)


def usual_holdout(samples: Sequence[SampleCurves]) -> Holdout:
    return "product" if len(products_of(samples)) >= FEWEST_PRODUCTS else "panelists"
