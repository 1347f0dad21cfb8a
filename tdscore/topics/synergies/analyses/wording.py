"""What is said of the synergies: their descriptions, finding, method and caveats."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tdscore.data import (
    FloatArray,
    Note,
    Outcome,
    called,
    described,
    listing,
)
from tdscore.methods.synergies import RANK, Motions
from tdscore.stats.grid import PHASES
from tdscore.topics.prediction.analyses.sample_curves import (
    PairedTasks,
)

CITATION = (
    "“Synergy Analysis Between the Temporal Dominance of Sensations and Temporal Liking Curves "
    "of Strawberries”"
)
NOT_CONVERGED = "The factorization did not converge, so the motions are rough. Ask for fewer."
_BETWEEN_PANELISTS = "Differences between panelists"
_STABLE = 0.8
_PRESENT = 0.2
_SAME_LIKING = 0.1


def fit(n_synergies: int, task: str, of_tds: float, of_liking: float) -> Outcome:
    subject = "1 synergy rebuilds" if n_synergies == 1 else f"{n_synergies} synergies rebuild"
    return described(
        f"{subject} {of_tds:.0%} of the variance in {task}, and {of_liking:.0%} in liking.",
        method="NMF",
    )


def method(
    motions: Motions, n_resamples: int, n_intervals: int, seed: int, sparseness: float
) -> str:
    penalty = f", with an L1 penalty of {sparseness:g}" if sparseness else ""
    factorized = (
        f"factorized into {len(motions.liking)} non-negative components from a deterministic "
        f"start{penalty}"
    )
    curves = (
        f"{n_resamples} bootstrap curves a product (seed {seed}; {n_intervals} intervals of "
        "normalized time) were stacked attribute by attribute"
    )
    if motions.regression is None:
        return (
            f"After {CITATION}, single trials were resampled, and {curves}, with liking from 0 "
            f"below. The whole stack, unweighted, was {factorized}. Liking is predicted by the "
            "pseudo-inverse (equation 5)."
        )
    return (
        f"After {CITATION}, panelists were resampled, and {curves}, with the liking of those who "
        f"have rated below. The two blocks were scaled to equal variance, and a rank-{RANK} sketch "
        f"of the stack was {factorized}. The scores are predicted from the curves by ridge "
        f"regression, and shrunk by a factor of {motions.regression.reliability:.2f} for panel "
        "noise and for causes of liking that the curves do not show."
    )


def reach(scores: FloatArray, products: list[str]) -> str:
    """Say whether a motion is common to the products or belongs to one."""
    carriers = [products[i] for i in np.argsort(-scores, kind="stable") if scores[i] >= _PRESENT]
    if len(products) == 1 or not carriers:
        return _BETWEEN_PANELISTS
    if len(carriers) == 1:
        return f"Specific to {carriers[0]}"
    return (
        "Common to all products"
        if len(carriers) == len(products)
        else f"Shared by {listing(carriers, 4)}"
    )


def reaches(scores: pd.DataFrame) -> Outcome:
    """Say which product has most of each synergy. `scores` is as in `Synergies`."""
    if scores["product"].nunique() == 1:
        return described("With one product, the synergies describe differences between panelists.")
    if scores["synergy"].nunique() == 1:
        return described("With one synergy, all products have the same score.")
    tops = scores.loc[scores.groupby("synergy")["score"].idxmax()].itertuples()
    first, *others = (
        f"{called('product', row.product)} scores highest on synergy {row.synergy}" for row in tops
    )
    return described(f"{first}.", f"{listing(others, 4)}.")


def led_by(motion: FloatArray, attributes: Sequence[str]) -> str:
    """Name the top attribute of each third of a motion, which is (attributes, intervals)."""
    thirds = np.array_split(np.arange(motion.shape[1]), 3)
    leaders = [attributes[motion[:, third].sum(axis=1).argmax()] for third in thirds]
    when = dict(zip(PHASES, ("early", "in the middle", "late"), strict=True))
    spans: dict[str, list[str]] = {}
    for leader, phase in zip(leaders, PHASES, strict=True):
        spans.setdefault(leader, []).append(when[phase])
    return ", ".join(
        f"{name} {'throughout' if len(at) == 3 else listing(at)}" for name, at in spans.items()
    )


def describe(motion: FloatArray, average: FloatArray, gap: float, attributes: Sequence[str]) -> str:
    excess = (motion - average).mean(axis=1)
    stands_out = (
        f", with more {attributes[excess.argmax()]} than average" if excess.max() > 0.02 else ""
    )
    level = (
        "about average"
        if abs(gap) < 0.05
        else f"{abs(gap):.1f} {'above' if gap > 0 else 'below'} average"
    )
    return f"Led by {led_by(motion, attributes)}{stands_out}. Liking is {level}."


def extremes(components: pd.DataFrame) -> Outcome:
    """Describe the synergies of the highest and the lowest liking."""
    ranked = list(components.sort_values("liking_gap", kind="stable").itertuples())
    least, most = ranked[0], ranked[-1]
    if len(ranked) == 1:
        return described("There is one synergy.", f"It is led by {most.led_by}.")
    if most.liking_gap - least.liking_gap < _SAME_LIKING:
        return described(f"The {len(ranked)} synergies have about the same liking.")
    return described(
        f"Liking is highest in synergy {most.synergy}, and lowest in synergy {least.synergy}.",
        f"Synergy {most.synergy} has {most.led_by}; synergy {least.synergy} has {least.led_by}.",
    )


def caveats(
    motions: Motions, components: pd.DataFrame, pairing: PairedTasks, product_tds: FloatArray
) -> list[Note]:
    notes, n_products = [], len(pairing.samples)
    if not motions.converged:
        notes.append(Note(NOT_CONVERGED))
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
