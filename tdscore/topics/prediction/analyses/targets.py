"""What the models learn: mean curves of a panel, with liking among those who have rated."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, IntArray, require
from tdscore.methods.random_levels import level_weight
from tdscore.methods.synergies import Stack
from tdscore.stats.resampling import stream
from tdscore.topics.prediction.analyses.sample_curves import SampleCurves

# The weight of the levels at which the synergies are credited with half of what they fit.
_HALF_CREDITED = 0.03


@dataclass(frozen=True, eq=False)
class Curves:
    """`tds` is (curves, intervals, attributes), and the others are (curves, intervals).

    `liking` is that of those who have rated, and `rated` is their share. `from_zero` is the
    papers' curve, in which liking is 0 before the first rating.
    """

    tds: FloatArray
    liking: FloatArray
    from_zero: FloatArray
    rated: FloatArray

    @classmethod
    def joined(cls, parts: Sequence["Curves"]) -> "Curves":
        return cls(
            np.concatenate([part.tds for part in parts]),
            np.concatenate([part.liking for part in parts]),
            np.concatenate([part.from_zero for part in parts]),
            np.concatenate([part.rated for part in parts]),
        )

    def target(self, published: bool) -> FloatArray:
        return self.from_zero if published else self.liking


@dataclass(frozen=True, eq=False)
class TrainingMean:
    """The training products' mean curves, their usual panel size, and the scores that they got."""

    liking: FloatArray
    rated: FloatArray
    n_panelists: float
    scale: tuple[float, float]

    @classmethod
    def of(cls, samples: Sequence[SampleCurves]) -> "TrainingMean":
        curves, weights = mean_curves(samples), weights_of(samples)
        return cls(
            np.average(curves.liking, axis=0, weights=moment_weights(curves, weights)),
            np.average(curves.rated, axis=0, weights=weights),
            float(np.median([sample.did_tl.sum() for sample in samples])),
            score_range(samples),
        )

    def unclipped(self, output: FloatArray, published: bool) -> FloatArray:
        """Divide a published model's output by the share who have rated, so that all read alike."""
        return among_raters(output, self.rated, self.n_panelists) if published else output

    def as_liking(self, output: FloatArray, published: bool) -> FloatArray:
        """Turn a model's output into liking among those who have rated, within the scale."""
        return np.clip(self.unclipped(output, published), *self.scale)

    def from_zero(self, output: FloatArray, published: bool) -> FloatArray:
        """Turn a model's output into the papers' curve."""
        if published:
            return np.clip(output, min(0, self.scale[0]), max(0, self.scale[1]))
        return self.as_liking(output, published) * self.rated


def among_raters(from_zero: FloatArray, rated: FloatArray, n_panelists: float) -> FloatArray:
    """Return the mean of those who have rated, drawn towards the tasting's mean where few have.

    The tasting's mean counts as one more panelist at the start, and as none once all have rated.
    """
    overall = from_zero.sum(axis=-1, keepdims=True) / rated.sum(axis=-1, keepdims=True)
    pull = (1 - rated) / n_panelists
    return (from_zero + pull * overall) / (rated + pull)


def mean_liking(liking: FloatArray, rated: FloatArray) -> FloatArray:
    """Average over the tasting, weighting each moment by the share who have rated."""
    return (liking * rated).sum(axis=-1) / rated.sum(axis=-1)


def curves_of(sample: SampleCurves, counts: FloatArray) -> Curves:
    """Average the panelists, each counted as often as a row of `counts` says."""
    tds_share = counts * sample.did_tds / (counts @ sample.did_tds)[:, None]
    tl_share = counts * sample.did_tl / (counts @ sample.did_tl)[:, None]
    from_zero, rated = tl_share @ sample.liking, tl_share @ sample.rated
    return Curves(
        np.tensordot(tds_share.astype(sample.tds.dtype), sample.tds, 1),
        among_raters(from_zero, rated, sample.did_tl.sum()),
        from_zero,
        rated,
    )


# Every fold asks for these again, and a sample never changes.
_means: WeakKeyDictionary[SampleCurves, Curves] = WeakKeyDictionary()


def mean_curves(samples: Sequence[SampleCurves]) -> Curves:
    """Return one curve for each sample."""
    for sample in samples:
        if sample not in _means:
            _means[sample] = curves_of(sample, np.ones((1, len(sample.panelists))))
    return Curves.joined([_means[sample] for sample in samples])


def weights_of(samples: Sequence[SampleCurves]) -> FloatArray:
    """Weigh the samples. One with only a few liking panelists counts for less than a full one."""
    sizes = np.array([sample.did_tl.sum() for sample in samples])
    return np.minimum(1, sizes / np.median(sizes))


def moment_weights(curves: Curves, weights: FloatArray) -> FloatArray:
    """Weigh each curve's moments by the share who have rated, and never by exactly 0."""
    return weights[:, None] * curves.rated.clip(min=1e-9)


def bootstrap(sample: SampleCurves, n_resamples: int, seed: int, purpose: object) -> Curves:
    require(1 <= n_resamples <= 2000, "n_resamples must be from 1 to 2000.")
    return curves_of(sample, sample.draw(stream(seed, purpose, sample.label), n_resamples))


def each_resampled(
    samples: Sequence[SampleCurves], n_resamples: int, seed: int, purpose: object
) -> Iterator[Curves]:
    """Yield each sample's bootstrap curves, with fewer of those that count for less."""
    sizes = np.ceil(n_resamples * weights_of(samples)).astype(int)
    for sample, size in zip(samples, sizes, strict=True):
        yield bootstrap(sample, size, seed, purpose)


def resample(
    samples: Sequence[SampleCurves], n_resamples: int, seed: int, purpose: object
) -> Curves:
    """Stack the curves of `each_resampled`."""
    return Curves.joined(list(each_resampled(samples, n_resamples, seed, purpose)))


def own_deviations(sample: SampleCurves) -> FloatArray:
    """Return each panelist's liking minus the panel's, times their share of trials rated."""
    return sample.liking - sample.rated * mean_curves([sample]).liking


def tl_reliability(samples: Sequence[SampleCurves]) -> float:
    """Return the share of the products' differences in liking that is not panel noise.

    It is 1 − noise / spread, where noise is product × panelist variance over the panel's size.
    """
    if len({sample.whole_product for sample in samples}) < 2:
        return 1.0
    person, people = pd.factorize(np.concatenate([sample.panelists for sample in samples]))
    rows = np.split(person, np.cumsum([len(sample.panelists) for sample in samples])[:-1])
    n_tasted, habits = np.zeros(len(people)), np.zeros((len(people), samples[0].liking.shape[1]))
    for sample, own in zip(samples, rows, strict=True):
        n_tasted[own] += sample.did_tl
        habits[own] += own_deviations(sample)
    habits = np.where(n_tasted[:, None] > 1, habits / n_tasted.clip(min=1)[:, None], 0)

    def noise_of(sample: SampleCurves, own: IntArray) -> float:
        # A resampled panel holds some people twice, and they count once.
        first = np.unique(own, return_index=True)[1]
        residual = own_deviations(sample) - sample.did_tl[:, None] * habits[own]
        n_raters = sample.did_tl[first].sum()
        return float(np.square(residual[first]).sum() / n_raters / max(n_raters - 1, 1))

    noise = np.mean(list(map(noise_of, samples, rows)))
    curves = mean_curves(samples)
    spread = curves.liking.var(axis=0) @ curves.rated.mean(axis=0) ** 2
    return float(max(0, 1 - noise / spread)) if spread > 0 else 1.0


def weight_of_levels(samples: Sequence[SampleCurves]) -> float:
    """Return how much the products' levels of liking count, beside the shapes of their curves."""
    if len(samples) < 2:
        return 1.0
    curves = mean_curves(samples)
    return level_weight(curves.tds, curves.liking, curves.rated.mean(axis=0))


def score_range(samples: Sequence[SampleCurves]) -> tuple[float, float]:
    """Return the lowest and the highest score that these products got."""
    return min(p.lowest_score for p in samples), max(p.highest_score for p in samples)


def _part_that_tds_predicts(samples: Sequence[SampleCurves]) -> float:
    """Return the share of the products' differences that is not noise, nor of unmeasured causes."""
    levels = weight_of_levels(samples)
    return tl_reliability(samples) * levels / (levels + _HALF_CREDITED)


def stack_of(samples: Sequence[SampleCurves], curves: Curves, published: bool) -> Stack:
    """Stack resampled curves of the samples, for the synergies."""
    lowest, highest = score_range(samples)
    require(
        lowest >= 0 < highest,
        "Synergies need a liking scale with no negative scores, such as 1 to 9.",
    )
    return Stack.of(
        curves.tds,
        curves.target(published),
        rated=curves.rated.mean(axis=0),
        reliability=1.0 if published else _part_that_tds_predicts(samples),
        published=published,
    )
