"""Synergies: the few paired patterns of TDS and liking of which all the curves are mixtures."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    DataError,
    FloatArray,
    LikingTrials,
    Note,
    Progress,
    Result,
    TdsTrials,
    analysis,
    listing,
    no_progress,
)
from tdscore.stats.frames import long_frame
from tdscore.stats.grid import PHASES, TimeAxis
from tdscore.stats.resampling import stream
from tdscore.topics.prediction.analyses.factorization import (
    MAX_ITERATIONS,
    Motions,
    factorize_samples,
    matched_cosines,
    stack,
)
from tdscore.topics.prediction.analyses.sample_curves import (
    Pairing,
    SampleCurves,
    pair_tasks,
    product_curves,
)
from tdscore.topics.prediction.analyses.targets import (
    Curves,
    TrainingMean,
    mean_curves,
    mean_liking,
    resample,
)

CITATION = (
    "“Synergy Analysis Between the Temporal Dominance of Sensations and Temporal Liking Curves "
    "of Strawberries”"
)
_STABLE = 0.8
_PRESENT = 0.2


@dataclass(frozen=True, eq=False)
class Synergies(Result):
    """`tds`: synergy, attribute, time, weight. `liking`: synergy, time, weight.

    `components`: synergy, vaf, stability, reach, description. `scores`: product, synergy, score.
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

    def predict(self, tds: TdsTrials) -> pd.DataFrame:
        """Return product, time and liking, from the products' TDS alone."""
        products, curves = product_curves(tds, self.attributes, self.axis)
        liking = self.mean.as_liking(self.motions(curves), self.motions.published)
        return long_frame({"liking": liking}, product=products, time=self.axis.starts)


@analysis
def extract_synergies(
    tds: TdsTrials,
    tl: LikingTrials,
    n_synergies: int = 3,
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

    A high VAF is no evidence of a link between TDS and liking: it is 0.99 on unrelated data. For
    that, see `compare_synergy_counts`. `stability` is a motion's median cosine with its match in
    `n_stability` resampled panels.

    `tds` and `tl` hold the TDS and temporal liking trials. `seed` fixes the random draws.
    `products` limits it to those named. `published` follows the paper: unweighted blocks, and
    liking from 0. `sparseness` is the L1 penalty. Time is cut into `n_intervals`. Training uses
    `n_resamples` bootstrap curves a product. The factorization stops after `max_iterations`.
    `progress` is called with the share done.
    """
    pairing = pair_tasks(tds, tl, n_intervals, products)
    samples, numbers = pairing.samples, range(1, n_synergies + 1)

    def fit(curves: Curves) -> Motions:
        return factorize_samples(
            samples,
            curves,
            n_synergies,
            published=published,
            sparseness=sparseness,
            max_iterations=max_iterations,
        )

    curves = resample(samples, n_resamples, seed, "synergies")
    motions = fit(curves)
    cosines: list[FloatArray] = []
    for repeat in range(n_stability if n_synergies > 1 else 0):
        progress(repeat / n_stability)
        cosines.append(np.zeros(n_synergies))
        with suppress(DataError):  # A panel that cannot carry the motions does not confirm them.
            other = fit(
                resample(_other_panel(pairing, seed, repeat), n_resamples, seed, "synergies")
            )
            cosines[-1] = matched_cosines(
                *(m.joint(motions.liking_weight) for m in (motions, other))
            )

    names = [sample.product for sample in samples]
    means, mean = mean_curves(samples), TrainingMean.of(samples)
    scores = motions.joint_scores(means.tds, means.target(published))
    levels = mean_liking(mean.as_liking(motions.liking, published), mean.rated)
    gaps = levels - mean_liking(mean.liking, mean.rated)
    shaped = motions.tds.reshape(n_synergies, len(pairing.attributes), -1)
    vaf, fit_table = _variance_accounted_for(motions, curves.tds, curves.target(published))
    components = pd.DataFrame(
        {
            "synergy": numbers,
            "vaf": vaf,
            "stability": np.median(cosines, axis=0) if cosines else np.nan,
            "reach": [_reach(column, names) for column in scores.T],
            "description": [
                _describe(motion, means.tds.mean(axis=0).T, gap, pairing.attributes)
                for motion, gap in zip(shaped, gaps, strict=True)
            ],
        }
    )
    mixed = (
        "from non-negative scores that sum to 1, shrunk towards their mean by the reliability of "
        f"the products' differences in liking ({motions.reliability:.2f})"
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
        finding=_rebuilt_text(n_synergies, *fit_table["value"][1:]),
        method=(
            f"After {CITATION}, {n_resamples} panelist bootstrap curves a product (seed {seed}; "
            f"{n_intervals} intervals of normalized time) were stacked attribute by attribute "
            f"with {'liking from 0' if published else 'the liking of those who have rated'} below, "
            f"{'unweighted' if published else 'the two blocks scaled to equal norm'}, and "
            f"factorized into {n_synergies} non-negative components from a deterministic "
            f"start{f', with an L1 penalty of {sparseness:g}' if sparseness else ''}. Liking is "
            f"predicted {'by the pseudo-inverse (equation 5)' if published else mixed}."
        ),
        notes=(*pairing.notes, *_caveats(motions, components, pairing, means.tds)),
    )


def _rebuilt_text(n_synergies: int, of_tds: float, of_liking: float) -> str:
    subject = "1 synergy rebuilds" if n_synergies == 1 else f"{n_synergies} synergies rebuild"
    return f"{subject} {of_tds:.0%} of the variation in TDS and {of_liking:.0%} of that in liking."


def _other_panel(pairing: Pairing, seed: int, repeat: int) -> list[SampleCurves]:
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


def _variance_accounted_for(
    motions: Motions, tds: FloatArray, liking: FloatArray
) -> tuple[FloatArray, pd.DataFrame]:
    blocks = [(stack(tds), motions.tds), (liking, motions.liking)]
    missed = [np.square(block - motions.scores @ basis).sum() for block, basis in blocks]
    total = 1 - sum(missed) / sum(np.square(block).sum() for block, _ in blocks)
    centred = [
        max(0, 1 - error / max(np.square(block - block.mean(axis=0)).sum(), 1e-12))
        for error, (block, _) in zip(missed, blocks, strict=True)
    ]
    # Each motion's part of the fitted sum of squares, cross terms included, so the parts add up.
    overlap = sum(basis @ basis.T for _, basis in blocks) * (motions.scores.T @ motions.scores)
    measures = ["Uncentred VAF (the paper's)", "Centred VAF of TDS", "Centred VAF of liking"]
    table = pd.DataFrame({"measure": measures, "value": [total, *centred]})
    return total * overlap.sum(axis=1) / overlap.sum(), table


def _reach(scores: FloatArray, products: list[str]) -> str:
    """Say whether a motion is common to the products or belongs to one."""
    carriers = [products[i] for i in np.argsort(-scores, kind="stable") if scores[i] >= _PRESENT]
    if len(products) == 1 or not carriers:
        return "Differences between panelists"
    if len(carriers) == 1:
        return f"Specific to {carriers[0]}"
    return (
        "Common to all products"
        if len(carriers) == len(products)
        else f"Shared by {listing(carriers, 4)}"
    )


def _describe(
    motion: FloatArray,
    average: FloatArray,
    gap: float,
    attributes: Sequence[str],
) -> str:
    thirds = np.array_split(np.arange(motion.shape[1]), 3)
    leaders = [attributes[motion[:, third].sum(axis=1).argmax()] for third in thirds]
    when = dict(zip(PHASES, ("early", "in the middle", "late"), strict=True))
    spans: dict[str, list[str]] = {}
    for leader, phase in zip(leaders, PHASES, strict=True):
        spans.setdefault(leader, []).append(when[phase])
    led = ", ".join(
        f"{name} {'throughout' if len(at) == 3 else listing(at)}" for name, at in spans.items()
    )
    excess = (motion - average).mean(axis=1)
    stands_out = (
        f", with more {attributes[excess.argmax()]} than average" if excess.max() > 0.02 else ""
    )
    level = (
        "about average"
        if abs(gap) < 0.05
        else f"{abs(gap):.1f} {'above' if gap > 0 else 'below'} average"
    )
    return f"Led by {led}{stands_out}. Liking is {level}."


def _caveats(
    motions: Motions, components: pd.DataFrame, pairing: Pairing, product_tds: FloatArray
) -> list[Note]:
    notes, n_products = [], len(pairing.samples)
    if not motions.converged:
        notes.append(
            Note("The factorization did not converge, so the motions are rough. Ask for fewer.")
        )
    if n_products == 1:
        notes.append(
            Note("With one product, the synergies describe differences between panelists.")
        )
    elif len(components) > n_products:
        notes.append(
            Note(
                "There are more synergies than products, so some describe differences between "
                "panelists."
            )
        )
    if shaky := list(components["synergy"][components["stability"] < _STABLE]):
        notes.append(
            Note(
                f"Another panel would not give the same synergy {listing(shaky)} (stability under "
                f"{_STABLE})."
            )
        )
    if unused := [
        a
        for a, used in zip(pairing.attributes, product_tds.sum(axis=(0, 1)), strict=True)
        if not used
    ]:
        notes.append(Note(f"Never chosen, and so 0 in every synergy: {listing(unused)}."))
    return notes
