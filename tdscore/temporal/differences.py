"""Does one product differ from another, on what, and when?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from tdscore.data import (
    BoolArray,
    FloatArray,
    IntArray,
    Note,
    Result,
    TdsTrials,
    called,
    require,
    require_range,
)
from tdscore.stats.frames import long_frame
from tdscore.stats.resampling import stream
from tdscore.stats.testing import p_text
from tdscore.temporal.bands import spans
from tdscore.temporal.curves import smooth, usable
from tdscore.temporal.grid import TimeAxis, TimeMode, dominance_sums, panelist_cells

_VERDICT_INTERVALS = 50
_FEWEST_PANELISTS = 6


@dataclass(frozen=True, eq=False)
class ProductDifference(Result):
    """`differences`: attribute, time, difference, smoothed, limit, significant.

    `spans`: attribute, higher_in, start, stop, peak, peak_time. `p` is the overall verdict's.
    """

    differences: pd.DataFrame
    spans: pd.DataFrame
    names: tuple[str, str]
    n_trials: tuple[int, int]
    p: float
    axis: TimeAxis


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
    z = special.ndtri(1 - alpha / (1 if one_sided else 2))
    return z * np.sqrt(pooled * (1 - pooled) * (1 / n_a + 1 / n_b))


def compare_products(
    tds: TdsTrials,
    product: str,
    other: str | None = None,
    *,
    time: TimeMode = "normalized",
    n_intervals: int = 100,
    alpha: float = 0.05,
    one_sided: bool = False,
    smoothing: float = 0.0,
    n_permutations: int = 1999,
    seed: int = 0,
) -> ProductDifference:
    """Compare a product with another, or with all the rest.

    Believe the spans only if `p` is small: they are tested at every attribute and time, so some
    appear by chance. `p` comes from swapping products within each panelist.
    """
    require_range("alpha", alpha, 0.0001, 0.5)
    require_range("n_permutations", n_permutations, 1, 100_000)
    require(len(tds.samples) > 1, "A comparison needs two products or conditions; there is one.")
    require(product != other, "Choose two different products.")
    axis = TimeAxis.of(tds, time, n_intervals)
    tds, notes = usable(tds, [product, other] if other else [product, *tds.samples])
    names = (called("product", product), called("product", other) if other else "the rest")
    side = (tds.trials["product"] != product).to_numpy().astype(int)
    n_a, n_b = (int(n) for n in np.bincount(side, minlength=2))
    require(n_a and n_b, f"{names[bool(n_a)]} has no trial with a selection.")

    count_a, count_b = dominance_sums(tds, axis, side)
    difference = count_a / n_a - count_b / n_b
    limit = difference_limit(count_a, n_a, count_b, n_b, alpha, one_sided=one_sided)
    columns = {"difference": difference, "smoothed": smooth(difference, smoothing), "limit": limit}
    frame = long_frame(columns, attribute=tds.attributes, time=axis.starts)
    frame["significant"] = frame["difference"].abs() > frame["limit"] + 1e-9
    marked = frame[frame["significant"]].assign(
        higher_in=lambda rows: np.where(rows["difference"] > 0, *names),
        size=lambda rows: rows["difference"].abs(),
    )
    marked = marked.sort_values(["attribute", "higher_in", "time"])
    found = spans(marked, ["attribute", "higher_in"], "size", axis)
    found = found.iloc[np.argsort(-found["peak"] * (found["stop"] - found["start"]), kind="stable")]

    p = _verdict(tds, product, axis, n_permutations, seed)
    if len(tds.people) < _FEWEST_PANELISTS:
        notes.append(
            Note(f"With under {_FEWEST_PANELISTS} panelists the verdict has little power.")
        )
    return ProductDifference(
        frame,
        found.reset_index(drop=True),
        names,
        (n_a, n_b),
        p,
        axis,
        finding=_finding(names, p, alpha, found, axis),
        method=(
            f"Differences in dominance rate were tested in each of {n_intervals} intervals of "
            f"{axis.label} with a {'one' if one_sided else 'two'}-sided z test on the pooled rate "
            f"(α = {alpha:g}). The overall verdict compares the squared distance between the "
            f"curves with {n_permutations:,} permutations of products within panelist (seed "
            f"{seed})."
        ),
        settings={
            "product": product,
            "other": other,
            "time": time,
            "n_intervals": n_intervals,
            "alpha": alpha,
            "one_sided": one_sided,
            "n_permutations": n_permutations,
            "seed": seed,
        },
        notes=tuple(notes),
    )


def _verdict(tds: TdsTrials, product: str, axis: TimeAxis, n_permutations: int, seed: int) -> float:
    """A panelist's replicates move together, so their own quirks on a product are no evidence."""
    cells, cell = panelist_cells(tds)
    coarse = TimeAxis(axis.mode, min(axis.n_intervals, _VERDICT_INTERVALS), axis.span)
    sums = dominance_sums(tds, coarse, cell).reshape(len(cells), -1)
    n_trials, total = cells["n_trials"].to_numpy(), sums.sum(axis=0)

    def distance(is_first: BoolArray) -> FloatArray:
        chosen = is_first.astype(float)
        n_first, first = (chosen @ n_trials)[:, None], chosen @ sums
        return ((first / n_first - (total - first) / (n_trials.sum() - n_first)) ** 2).sum(axis=1)

    panelist = pd.factorize(cells["panelist"])[0]
    observed = (cells["product"] == product).to_numpy()
    rng, threshold, as_large = stream(seed, "verdict"), distance(observed[None])[0] * (1 - 1e-9), 1
    for done in range(0, n_permutations, 250):
        shuffled = _shuffle(rng, observed, panelist, min(250, n_permutations - done))
        as_large += int((distance(shuffled) >= threshold).sum())
    return as_large / (n_permutations + 1)


def _shuffle(rng: np.random.Generator, labels: BoolArray, panelist: IntArray, n: int) -> BoolArray:
    """Shuffle labels within panelist. Those who tasted one product swap with each other."""
    block = np.where(np.bincount(panelist)[panelist] == 1, -1, panelist)
    by_block = np.argsort(block, kind="stable")
    shuffled = np.empty((n, len(labels)), dtype=bool)
    shuffled[:, by_block] = labels[np.argsort(block + rng.random((n, len(labels))), axis=1)]
    return shuffled


def _finding(
    names: tuple[str, str], p: float, alpha: float, found: pd.DataFrame, axis: TimeAxis
) -> str:
    if p > alpha:
        chance = " Treat the marked spans as chance." if len(found) else ""
        return (
            f"No overall difference is shown between {names[0]} and {names[1]} "
            f"({p_text(p)}).{chance}"
        )
    largest = [
        f"{'more' if span.higher_in == names[0] else 'less'} {span.attribute} "
        f"{axis.phrase(span.start, span.stop)}"
        for span in found.drop_duplicates("attribute").head(2).itertuples()
    ]
    detail = f": it has {', and '.join(largest)}" if largest else ""
    return f"{names[0]} differs from {names[1]} ({p_text(p)}){detail}."
