"""Products compared on their means: in pairs, by letters, at the ends and against a control."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    FloatArray,
    Note,
    called,
    listing,
    require,
)
from tdscore.stats.mixed import Differences, MixedFit
from tdscore.stats.tukey import dunnett_p, letters, post_hoc_p

ADJUSTED = Note("Means are adjusted for who rated what, so they differ from plain averages.")


UNLINKED = "Products that no taster links could not be compared."
ONE_PRODUCT = "There is one product, so nothing to compare it with."


def pair_tests(fit: MixedFit, post_hoc: str = "tukey") -> FloatArray:
    """Return the p of every two products: NaN with no test, and 1 where nobody links them."""
    pairs = fit.differences()
    n_scored = max(2, int(np.isfinite(fit.means).sum()))
    p = post_hoc_p(pairs.estimate / pairs.se, n_scored, pairs.df, post_hoc)
    is_tested = np.isfinite(p).any(axis=0)
    is_scored = fit.sets >= 0
    is_unlinked = np.not_equal.outer(fit.sets, fit.sets) & np.outer(is_scored, is_scored)
    return np.where(is_unlinked & is_tested.any(), 1.0, p)


@dataclass(frozen=True, eq=False)
class AgainstControl(Differences):
    """Each product minus the control, with `p_dunnett`, which is corrected over the products.

    The control itself has NaN for its `se` and every p, as has a product not linked to it.
    """

    p_dunnett: FloatArray

    def p_within(self, margin: float) -> FloatArray:
        """Test that each lies within ± `margin` of the control, by two one-sided tests."""
        return stats.t.cdf((np.abs(self.estimate) - margin) / self.se, self.df)


def control_position(products: Sequence[str], control: str, margin: float | None) -> int:
    """Return where the control is among the products, or refuse a comparison that cannot be."""
    require(control in products, f"There is no product named {control}.")
    require(len(products) > 1, ONE_PRODUCT)
    require(margin is None or margin > 0, "The margin must be above 0, or left empty.")
    return products.index(control)


def against_control(fit: MixedFit, control: int) -> AgainstControl:
    """Compare every product with the one at the position `control`, by Dunnett's test."""
    pairs = fit.differences()
    estimate, se, df = pairs.estimate[:, control], pairs.se[:, control], pairs.df[:, control]
    tested = np.flatnonzero(np.isfinite(se))
    p = np.full(len(se), np.nan)
    if len(tested):
        variance = se[tested] ** 2
        covariance = (np.add.outer(variance, variance) - pairs.se[np.ix_(tested, tested)] ** 2) / 2
        common = np.nanmean(covariance) if len(tested) > 1 else 0.0
        p[tested] = dunnett_p(estimate[tested] / se[tested], common / variance, df[tested])
    return AgainstControl(estimate, se, df, p)


def unlinked_notes(fits: Sequence[MixedFit], products: Sequence[str]) -> tuple[Note, ...]:
    """Name the sets of products that no taster links, if there are any."""
    sets = max((fit.sets for fit in fits), key=lambda own: len(np.unique(own[own >= 0])))
    names = [listing(np.array(products)[sets == n], 3) for n in np.unique(sets[sets >= 0])]
    if len(names) < 2:
        return ()
    return (
        Note(
            f"No taster links these sets of products: {'; '.join(names[:6])}. Products are tested "
            "only within a set, since a gap between sets may be one between their tasters. To "
            "compare them, have some people taste from each."
        ),
    )


def pair_letters(fit: MixedFit, pair_p: FloatArray, alpha: float) -> np.ndarray:
    tested = np.isfinite(pair_p).sum(axis=0) > 0
    lettered = np.array([""] * len(tested), dtype=object)
    lettered[tested] = letters(fit.means[tested], pair_p[np.ix_(tested, tested)] < alpha)
    return lettered


def widest_difference(fits: Sequence[MixedFit], alpha: float) -> float:
    """Return the largest confidence limit of a difference between two products, or NaN."""
    limits = [
        np.abs(pairs.estimate) + pairs.half_width(1 - alpha)
        for pairs in (fit.differences() for fit in fits)
    ]
    return float(np.fmax.reduce(limits, axis=None))


class Scale(NamedTuple):
    """The words that compare products on a measure."""

    verb: str
    more: str
    most: str
    least: str
    unit: str = ""


INTENSITY = Scale("is", "higher", "highest", "lowest")
TICKS = Scale("is ticked", "more", "most", "least", "%")
DURATION = Scale("lasts", "longer", "longest", "shortest")


def extremes(table: pd.DataFrame, attribute: str, measure: str, scale: Scale) -> str:
    """Say where an attribute is highest and lowest: "Sweet is highest in A (6.1)."

    `table` has attribute, product, letters and the column `measure`. A product is the highest or
    lowest only if it is told from every other. Returns "" if not even the two ends are told apart.
    """
    own = table[table["attribute"] == attribute].set_index("product")
    groups = {name: set(re.findall(r"[a-z]\d*", cell)) for name, cell in own["letters"].items()}
    means = own[measure][[bool(group) for group in groups.values()]].dropna().round(9)
    if means.empty or groups[means.idxmax()] & groups[means.idxmin()]:
        return ""

    digits = 0 if scale.unit == "%" else 1 if means.max() >= 1 else 2

    def stands_alone(name: object) -> bool:
        others = [group for other, group in groups.items() if other != name]
        return len(others) > 1 and all(group and not group & groups[name] for group in others)

    def at(end: object) -> str:
        tied = (called("product", name) for name in means.index[means == means[end]])
        return f"in {listing(tied, 2)} ({means[end]:z.{digits}f}{scale.unit})"

    top, bottom = means.idxmax(), means.idxmin()
    ends = [(scale.most, top), (scale.least, bottom)]
    clear = " and ".join(f"{words} {at(end)}" for words, end in ends if stands_alone(end))
    return f"{attribute} {scale.verb} {clear or f'{scale.more} {at(top)} than {at(bottom)}'}."
