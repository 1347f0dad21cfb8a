"""Does one product differ from another, on what, and when?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from tdscore.data import (
    BORDERLINE,
    AttributeTrials,
    Claim,
    FloatArray,
    Limit,
    Outcome,
    Result,
    analysis,
    called,
    cannot_tell,
    not_found,
    p_text,
    require,
    require_range,
    tested,
)
from tdscore.stats.arrays import long_frame
from tdscore.stats.fisher import fisher_p
from tdscore.stats.grid import TimeAxis, TimeMode, dominance_sums
from tdscore.topics.curves.analyses.bands import spans
from tdscore.topics.curves.analyses.behaviour import delay_notes
from tdscore.topics.curves.analyses.permutation_test import (
    PairTest,
    Permutations,
    cell_curves,
    verdicts,
)
from tdscore.topics.curves.analyses.smoothing import smooth
from tdscore.topics.curves.analyses.usable import usable


@dataclass(frozen=True, eq=False)
class ProductDifference(Result):
    """`differences`: attribute, time, difference, smoothed, limit, significant.

    For TCATA, Fisher's p stands in place of limit.
    `spans`: attribute, higher_in, start, stop, peak, peak_time. `p` is the overall verdict's.
    """

    differences: pd.DataFrame
    spans: pd.DataFrame
    names: tuple[str, str]
    n_trials: tuple[int, int]
    p: float
    axis: TimeAxis
    measure: str


def difference_limit(
    count_a: ArrayLike,
    n_a: int,
    count_b: ArrayLike,
    n_b: int,
    alpha: float = 0.05,
    *,
    one_sided: bool = False,
) -> FloatArray:
    """Return the least significant difference of two rates. tempR's is the one-sided one."""
    pooled = (np.add(count_a, count_b) / (n_a + n_b)).clip(0, 1)
    z = stats.norm.ppf(1 - alpha / (1 if one_sided else 2))
    return z * np.sqrt(pooled * (1 - pooled) * (1 / n_a + 1 / n_b))


def rate_differences(
    data: AttributeTrials,
    count_a: FloatArray,
    n_a: int,
    count_b: FloatArray,
    n_b: int,
    alpha: float,
    smoothing: float,
    *,
    one_sided: bool = False,
) -> dict[str, np.ndarray]:
    """Return the columns of `ProductDifference.differences`, by the test that suits `data`."""
    difference = count_a / n_a - count_b / n_b
    columns = {"difference": difference, "smoothed": smooth(difference, smoothing)}
    if data.ALLOWS_OVERLAP:
        p = fisher_p(count_a, n_a, count_b, n_b)
        return columns | {"p": p, "significant": p < alpha}
    limit = difference_limit(count_a, n_a, count_b, n_b, alpha, one_sided=one_sided)
    return columns | {"limit": limit, "significant": np.abs(difference) > limit + 1e-9}


def widest_gap(count_a: FloatArray, n_a: int, count_b: FloatArray, n_b: int, alpha: float) -> float:
    """Return the upper confidence limit of the largest difference in rate."""
    limit = difference_limit(count_a, n_a, count_b, n_b, alpha)
    return min(float((np.abs(count_a / n_a - count_b / n_b) + limit).max()), 1)


def moments_method(
    data: AttributeTrials, axis: TimeAxis, alpha: float, *, one_sided: bool = False
) -> str:
    test = f"a {'one' if one_sided else 'two'}-sided z test on the pooled rate"
    if data.ALLOWS_OVERLAP:
        test = "a two-sided Fisher test"
    return (
        f"Differences in {data.MEASURE.lower()} rate were tested in each of {axis.n_intervals} "
        f"intervals of {axis.label} with {test} (α = {alpha:g})."
    )


@analysis
def compare_products(
    tds: AttributeTrials,
    product: str,
    other: str | None = None,
    *,
    time: TimeMode = "normalized",
    n_intervals: int | None = 100,
    alpha: float = 0.05,
    one_sided: bool = False,
    smoothing: float = 0.0,
    n_permutations: int = 1999,
    seed: int = 0,
) -> ProductDifference:
    """Compare a product with another, or with all the rest.

    The one claim is that the curves differ overall. Its `p` comes from swapping products within
    each panelist, `n_permutations` times or until it is clearly to one side of `alpha`; a small
    panel's swaps are all counted. The spans are tested at every attribute and time, so some appear
    by chance.

    `product` names one product of the TDS or TCATA trials in `tds`. With no `other`, the rest are
    pooled. `time` is "normalized", "seconds" or "from_first_click". Time is cut into
    `n_intervals`; None gives whole seconds. `one_sided` takes the limit of TDS from a one-sided
    test. `smoothing` sets how much the `smoothed` column is smoothed; 0 is not at all. `seed`
    fixes the random draws.
    """
    require_range("alpha", alpha, 0.0001, 0.5)
    require_range("n_permutations", n_permutations, 1, 100_000)
    require(len(tds.samples) > 1, "A comparison needs two products or conditions; there is one.")
    require(product != other, "Choose two different products.")
    axis = TimeAxis.of(tds, time, n_intervals)
    tds, notes = usable(tds, [product, other] if other else [product, *tds.samples])
    names = (called("product", product), called("product", other) if other else "the rest")
    side = (tds.trials["product"] != product).to_numpy().astype(int)
    n_a, n_b = np.bincount(side, minlength=2).tolist()
    require(n_a and n_b, f"{names[bool(n_a)]} has no trial with a selection.")

    counts = dominance_sums(tds, axis, side)
    columns = rate_differences(
        tds, counts[0], n_a, counts[1], n_b, alpha, smoothing, one_sided=one_sided
    )
    frame = long_frame(columns, attribute=tds.attributes, time=axis.starts)
    marked = frame[frame["significant"]].assign(
        higher_in=lambda rows: np.where(rows["difference"] > 0, *names),
        size=lambda rows: rows["difference"].abs(),
    )
    marked = marked.sort_values(["attribute", "higher_in", "time"])
    found = spans(marked, ["attribute", "higher_in"], "size", axis)
    found = found.iloc[np.argsort(-found["peak"] * (found["stop"] - found["start"]), kind="stable")]

    test = Permutations(*cell_curves(tds, axis), product, seed)
    (verdict,) = verdicts([test], alpha, n_permutations)
    limit = Limit(widest_gap(counts[0], n_a, counts[1], n_b, alpha), 1, "percentage points")
    claim = Claim(
        f"differences/{product}/{other or 'the rest'}",
        names[0],
        "differs over time from",
        names[1],
        verdict.p,
    )
    outcome = _outcome(claim, verdict, found, axis, limit, alpha)
    if outcome.claims:
        notes += delay_notes(tds, time, alpha)
    return ProductDifference(
        frame,
        found.reset_index(drop=True),
        names,
        (n_a, n_b),
        verdict.p,
        axis,
        tds.MEASURE,
        outcome=outcome,
        method=(
            f"{moments_method(tds, axis, alpha, one_sided=one_sided)} The overall verdict compares "
            "the squared distance between the curves with permutations of products within "
            f"panelist ({_draws(verdict, seed)})."
        ),
        notes=tuple(notes),
    )


def _draws(verdict: PairTest, seed: int) -> str:
    if verdict.is_exact:
        return f"all {verdict.n_permutations:,}, so p is exact"
    if not verdict.n_permutations:
        return "none drawn, since p is an upper bound that holds over them all"
    return f"{verdict.n_permutations:,} drawn, seed {seed}"


def _outcome(
    claim: Claim, verdict: PairTest, found: pd.DataFrame, axis: TimeAxis, limit: Limit, alpha: float
) -> Outcome:
    """Judge the overall test, which vouches for none of the spans that are `found`."""
    pair, test = (
        f"{claim.subject} and {claim.about}",
        "Permutation test of the curves within panelist",
    )
    if verdict.outcome == "untestable":
        return cannot_tell(f"whether {pair} differ", "more panelists who taste both")
    if verdict.outcome == "borderline":
        unclear = f"No clear difference between {pair} was found."
        return not_found(unclear, test=f"{test}; {p_text(claim.p)}", caution=BORDERLINE)
    largest = [
        f"{'more' if span.higher_in == claim.subject else 'less'} {span.attribute} "
        f"{axis.phrase(span.start, span.stop)}"
        for span in found.drop_duplicates("attribute").head(2).itertuples()
    ]
    where = "The bold spans may be chance."
    if verdict.outcome == "differ":
        where = f"As observed, it has {', and '.join(largest)}."
    return tested(
        [claim],
        alpha,
        sought=f"difference between {pair}",
        test=test,
        limit=limit,
        details=[where] if largest else (),
    )
