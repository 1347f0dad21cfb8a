"""Synergies: the few paired patterns of TDS and liking of which all the curves are mixtures."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    AttributeTrials,
    DataError,
    FloatArray,
    LikingTrials,
    Progress,
    Result,
    no_progress,
    slow_analysis,
    split_progress,
)
from tdscore.methods.synergies import MAX_ITERATIONS, Motions, matched_cosines, stack
from tdscore.stats.arrays import long_frame
from tdscore.stats.grid import TimeAxis
from tdscore.stats.resampling import stream
from tdscore.topics.prediction.analyses.sample_curves import (
    PairedTasks,
    SampleCurves,
    pair_tasks,
    product_curves,
)
from tdscore.topics.prediction.analyses.splits import SYNERGY_SPLITS
from tdscore.topics.prediction.analyses.synergy_models import NumberSearch, usual_holdout
from tdscore.topics.prediction.analyses.targets import (
    Curves,
    TrainingMean,
    mean_curves,
    mean_liking,
    resample,
    stack_of,
)
from tdscore.topics.synergies.analyses import wording

_CURVES_AT_ONCE = 100


@dataclass(frozen=True, eq=False)
class Synergies(Result):
    """`tds`: synergy, attribute, time, weight. `liking`: synergy, time, weight.

    `components`: synergy, vaf, stability, reach, led_by, liking_gap (from the average product's
    liking), description. `scores`: product, synergy, score.
    `fit`: measure, value; the paper's uncentred VAF, and each block's centred VAF.
    `whole_products` maps each sample to its product. Motions describe, and make no claim.
    """

    tds: pd.DataFrame
    liking: pd.DataFrame
    components: pd.DataFrame
    scores: pd.DataFrame
    fit: pd.DataFrame
    motions: Motions
    attributes: tuple[str, ...]
    axis: TimeAxis
    mean: TrainingMean
    whole_products: dict[str, str]

    def predict(self, tds: AttributeTrials) -> pd.DataFrame:
        """Return product, time and liking, from the products' TDS alone."""
        products, curves = product_curves(tds, self.attributes, self.axis)
        liking = self.mean.as_liking(self.motions(curves), self.motions.published)
        return long_frame({"liking": liking}, product=products, time=self.axis.starts)


@slow_analysis("Extracting synergies", is_kept=True)
def extract_synergies(
    tds: AttributeTrials,
    tl: LikingTrials,
    n_synergies: int | None = None,
    seed: int = 0,
    *,
    products: Sequence[str] | None = None,
    published: bool = False,
    sparseness: float = 0.0,
    n_intervals: int = 100,
    n_resamples: int = 100,
    n_stability: int = 10,
    max_iterations: int = MAX_ITERATIONS,
    progress: Progress = no_progress,
) -> Synergies:
    """Pool bootstrap curves of the products, and factorize them into `n_synergies` motions.

    By default that is the number which `compare_synergy_counts` suggests.
    A high VAF is no evidence of a link between TDS and liking: it is 0.99 on unrelated data. For
    that, see `compare_synergy_counts`. `stability` is a motion's median cosine with its match in
    `n_stability` resampled panels.

    `tds` and `tl` hold TDS or TCATA, and temporal liking. `seed` fixes the random draws.
    `products` limits it to those named. `published` follows the paper: resampled trials,
    unweighted blocks, and liking from 0. `sparseness` is the L1 penalty. Time is cut into
    `n_intervals`. Training uses `n_resamples` bootstrap curves a product. The factorization stops
    after `max_iterations`. `progress` is called with the share done.
    """
    pairing = pair_tasks(tds, tl, n_intervals, products, with_trials=published)
    samples = pairing.samples
    if n_synergies is None:
        searching, progress = split_progress(progress, [1, 1])
        holdout = usual_holdout(samples)
        search = NumberSearch(
            samples, holdout, n_resamples, SYNERGY_SPLITS, seed, published, sparseness
        )
        n_synergies = search.run(searching).suggested
    numbers = range(1, n_synergies + 1)

    def resampled(panel: Sequence[SampleCurves]) -> Curves:
        return resample([sample.by_trial for sample in panel], n_resamples, seed, "synergies")

    def fit(curves: Curves) -> Motions:
        stacked = stack_of(samples, curves, published)
        return stacked.factorized(n_synergies, sparseness, max_iterations)

    def refit(repeat: int) -> Motions:
        progress((repeat + 1) / (n_stability + 1))
        return fit(resampled(_other_panel(pairing, seed, repeat)))

    curves = resampled(samples)
    motions = fit(curves)
    vaf, fit_table = _variance_accounted_for(motions, curves.tds, curves.target(published))
    del curves
    stability = _stability(motions, refit, n_stability if n_synergies > 1 else 0)
    names = [sample.product for sample in samples]
    means, mean = mean_curves(samples), TrainingMean.of(samples)
    scores = motions.joint_scores(means.tds, means.target(published))
    levels = mean_liking(mean.as_liking(motions.liking, published), mean.rated)
    gaps = levels - mean_liking(mean.liking, mean.rated)
    shaped = motions.tds.reshape(n_synergies, len(pairing.attributes), -1)
    _, of_tds, of_tl = fit_table["value"]
    components = pd.DataFrame(
        {
            "synergy": numbers,
            "vaf": vaf,
            "stability": stability,
            "reach": [wording.reach(column, names) for column in scores.T],
            "led_by": [wording.led_by(motion, pairing.attributes) for motion in shaped],
            "liking_gap": gaps,
            "description": [
                wording.describe(motion, means.tds.mean(axis=0).T, gap, pairing.attributes)
                for motion, gap in zip(shaped, gaps, strict=True)
            ],
        }
    )
    return Synergies(
        long_frame(
            {"weight": shaped},
            synergy=numbers,
            attribute=pairing.attributes,
            time=pairing.axis.starts,
        ),
        long_frame({"weight": motions.liking}, synergy=numbers, time=pairing.axis.starts),
        components,
        long_frame({"score": scores}, product=names, synergy=numbers),
        fit_table,
        motions,
        pairing.attributes,
        pairing.axis,
        mean,
        {sample.product: sample.whole_product for sample in samples},
        outcome=wording.fit(n_synergies, pairing.task, of_tds, of_tl),
        method=wording.method(motions, n_resamples, n_intervals, seed, sparseness),
        settings={"n_synergies": n_synergies},
        notes=(*pairing.notes, *wording.caveats(motions, components, pairing, means.tds)),
    )


def _stability(motions: Motions, refit: Callable[[int], Motions], n_repeats: int) -> FloatArray:
    """Return each motion's median cosine with its match in the refits, or NaN with none."""
    n_synergies = len(motions.liking)
    if not n_repeats:
        return np.full(n_synergies, np.nan)
    own = motions.joint(motions.liking_weight)
    cosines = np.zeros((n_repeats, n_synergies))
    for repeat in range(n_repeats):
        with suppress(DataError):  # A panel that cannot carry the motions does not confirm them.
            cosines[repeat] = matched_cosines(own, refit(repeat).joint(motions.liking_weight))
    medians: FloatArray = np.median(cosines, axis=0)
    return medians


def _other_panel(pairing: PairedTasks, seed: int, repeat: int) -> list[SampleCurves]:
    """Return the study as another draw of panelists might have given it."""
    return [
        sample.of(
            np.repeat(
                np.arange(len(sample.panelists)),
                sample.draw(stream(seed, "stability", repeat), 1)[0].astype(int),
            )
        )
        for sample in pairing.samples
    ]


def _sums_of_squares(block: FloatArray, scores: FloatArray, basis: FloatArray) -> FloatArray:
    """Return that of the curves, of what the motions miss, and of the curves about their mean."""
    sums, mean = np.zeros(3), block.mean(axis=0)
    for first in range(0, len(block), _CURVES_AT_ONCE):
        rows = slice(first, first + _CURVES_AT_ONCE)
        sums += [np.square(block[rows] - fit).sum() for fit in (0, scores[rows] @ basis, mean)]
    return sums


def _variance_accounted_for(
    motions: Motions, tds: FloatArray, liking: FloatArray
) -> tuple[FloatArray, pd.DataFrame]:
    blocks = [(stack(tds), motions.tds), (liking, motions.liking)]
    whole, missed, spread = np.transpose(
        [_sums_of_squares(block, motions.scores, basis) for block, basis in blocks]
    )
    total = 1 - missed.sum() / whole.sum()
    centred = (1 - missed / spread.clip(min=1e-12)).clip(min=0)
    # Each motion's part of the fitted sum of squares, cross terms included, so the parts add up.
    overlap = sum(basis @ basis.T for _, basis in blocks) * (motions.scores.T @ motions.scores)
    measures = ["Uncentred VAF (the paper's)", "Centred VAF of TDS", "Centred VAF of liking"]
    table = pd.DataFrame({"measure": measures, "value": [total, *centred]})
    return total * overlap.sum(axis=1) / overlap.sum(), table
