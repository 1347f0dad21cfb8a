"""Dominance curves of TDS, and citation curves of TCATA."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    AttributeTrials,
    FloatArray,
    Note,
    Result,
    TcataTrials,
    TdsTrials,
    analysis,
    codes_of,
    count,
    listing,
    require,
    require_range,
)
from tdscore.stats.arrays import long_frame
from tdscore.stats.fisher import fisher_p
from tdscore.stats.grid import (
    TimeAxis,
    TimeMode,
    answered_only,
    dominance_sums,
    panelist_cells,
)
from tdscore.stats.resampling import bootstrap_counts, stream
from tdscore.topics.curves.analyses.leaders import (
    LEADERS_METHOD,
    leading_attributes,
)
from tdscore.topics.curves.analyses.smoothing import smooth
from tdscore.topics.curves.analyses.usable import usable


@dataclass(frozen=True, eq=False)
class RateCurves(Result):
    """`rates`: product, attribute, time, rate, smoothed, and with bands, lower and upper.

    `time` is the start of the interval that `rate` averages.
    `limits`: product, n_trials, n_panelists.
    `leaders`: product, led_by; the attributes that are on top in turn, in words.
    `trial_notes` are those of its notes that are about the trials, and not about a test.
    """

    MEASURE: ClassVar[str]

    rates: pd.DataFrame
    limits: pd.DataFrame
    axis: TimeAxis
    leaders: pd.DataFrame
    trial_notes: tuple[Note, ...]


@dataclass(frozen=True, eq=False)
class DominanceCurves(RateCurves):
    """`limits` also has chance and significance."""

    MEASURE: ClassVar = TdsTrials.MEASURE


@dataclass(frozen=True, eq=False)
class CitationCurves(RateCurves):
    """`rates` also has rest_rate, p and significant, against the other products' pooled trials."""

    MEASURE: ClassVar = TcataTrials.MEASURE


def significance_limit(n_attributes: int, n_trials: FloatArray, alpha: float = 0.05) -> FloatArray:
    """Return the rate that chance exceeds with probability alpha (Pineau et al., 2009)."""
    chance = 1 / n_attributes
    return chance + stats.norm.ppf(1 - alpha) * np.sqrt(chance * (1 - chance) / n_trials)


@analysis
def dominance_curves(
    tds: TdsTrials,
    time: TimeMode = "normalized",
    n_intervals: int = 100,
    *,
    products: Sequence[str] | None = None,
    alpha: float = 0.05,
    smoothing: float = 0.0,
    n_boot: int = 0,
    seed: int = 0,
) -> DominanceCurves:
    """Return the share of each product's trials in which each attribute is dominant, over time.

    A rate above `significance` is more than panelists choosing at random would give. With
    `n_boot`, 95% bands come from resampling panelists. Checked against tempR.

    `tds` holds the TDS trials. `time` is "normalized", "seconds" or "from_first_click". Time is cut
    into `n_intervals`. `products` limits it to those named. `alpha` is the tests' level.
    `smoothing` sets how much the `smoothed` column is smoothed; 0 is not at all. `seed` fixes the
    random draws.
    """
    require(not tds.ALLOWS_OVERLAP, "TCATA has no dominant attribute. Use citation_curves.")
    require_range("alpha", alpha, 0.0001, 0.5)
    answered_only(tds)
    axis = TimeAxis.of(tds, time, n_intervals)
    tds, trial_notes = usable(tds, products)
    notes = list(trial_notes)
    limits, columns = _rates(tds, axis, smoothing, n_boot, seed)
    n_trials, chance = limits["n_trials"].to_numpy(), 1 / len(tds.attributes)
    significance = significance_limit(len(tds.attributes), n_trials, alpha)
    limits = limits.assign(chance=chance, significance=significance)
    if few := list(limits["product"][n_trials * chance * (1 - chance) < 5]):
        needed = int(np.ceil(5 / (chance * (1 - chance)))) if chance < 1 else 0
        notes.append(
            Note(
                f"The significance line is approximate for {listing(few)}: with "
                f"{count(len(tds.attributes), 'attribute')} it assumes {needed} trials or more."
            )
        )
    leaders, sequences = leading_attributes(tds, time, alpha, significance)
    return DominanceCurves(
        long_frame(columns, product=tds.products, attribute=tds.attributes, time=axis.starts),
        limits,
        axis,
        leaders,
        tuple(trial_notes),
        outcome=sequences,
        method=(
            f"Dominance rates are exact averages over {n_intervals} equal intervals of "
            f"{axis.label}. Chance is 1/{len(tds.attributes)}, and the significance line is its "
            f"one-sided binomial limit at α = {alpha:g} (normal approximation), tested at each "
            f"time without correction. {_drawing_method(smoothing, n_boot, seed)}"
        ),
        notes=tuple(notes),
    )


@analysis
def citation_curves(
    tcata: TcataTrials,
    time: TimeMode = "seconds",
    n_intervals: int | None = None,
    *,
    products: Sequence[str] | None = None,
    alpha: float = 0.05,
    smoothing: float = 0.0,
    n_boot: int = 0,
    seed: int = 0,
) -> CitationCurves:
    """Return the share of each product's trials in which each attribute is ticked, over time.

    Each rate is tested against that of all the other products, drawn or not, by Fisher's test.
    With `n_boot`, 95% bands come from resampling panelists. Checked against tempR.

    `tcata` holds the TCATA trials. `time` is "seconds", "normalized" or "from_first_click". Time is
    cut into `n_intervals`, or else into whole seconds or hundredths. `products` limits it to those
    named. `alpha` is the tests' level. `smoothing` sets how much the `smoothed` column is smoothed;
    0 is not at all. `seed` fixes the random draws.
    """
    require(tcata.ALLOWS_OVERLAP, "TDS has one attribute at a time. Use dominance_curves.")
    require_range("alpha", alpha, 0.0001, 0.5)
    answered_only(tcata)
    axis = TimeAxis.of(tcata, time, n_intervals)
    (of_all,), n_all = dominance_sums(tcata, axis, np.zeros(len(tcata), int)), tcata.answered.sum()
    tcata, notes = usable(tcata, products)
    limits, columns = _rates(tcata, axis, smoothing, n_boot, seed)
    rest_rate, p = np.full((2, *columns["rate"].shape), np.nan)
    for row, n_own in enumerate(limits["n_trials"]):
        if n_rest := n_all - n_own:
            own = columns["rate"][row] * n_own
            rest = (of_all - own).round(9)
            rest_rate[row], p[row] = rest / n_rest, fisher_p(own.round(9), n_own, rest, n_rest)
    columns |= {"rest_rate": rest_rate, "p": p, "significant": p < alpha}
    leaders, sequences = leading_attributes(tcata, time, alpha, np.zeros(len(limits)))
    return CitationCurves(
        long_frame(columns, product=tcata.products, attribute=tcata.attributes, time=axis.starts),
        limits,
        axis,
        leaders,
        tuple(notes),
        outcome=sequences,
        method=(
            f"Citation rates are exact averages over {axis.n_intervals} equal intervals of "
            f"{axis.label}. Each was compared with the other products' pooled trials by a "
            f"two-sided Fisher test (α = {alpha:g}), at each time without correction. "
            f"{_drawing_method(smoothing, n_boot, seed)}"
        ),
        notes=tuple(notes),
    )


def curves_for(data: AttributeTrials) -> Callable[..., RateCurves]:
    """Return the analysis that gives this task's curves."""
    return citation_curves if data.ALLOWS_OVERLAP else dominance_curves


def _rates(
    data: AttributeTrials, axis: TimeAxis, smoothing: float, n_boot: int, seed: int
) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """Return the products' sizes, and columns of shape (products, attributes, intervals)."""
    require_range("n_boot", n_boot, 0, 10_000)
    cells, _ = panelist_cells(data)
    sizes = cells.groupby("product", sort=False, as_index=False).agg(
        n_trials=("n_trials", "sum"), n_panelists=("panelist", "size")
    )
    product = codes_of(data.trials["product"], data.products)
    rates = dominance_sums(data, axis, product) / np.bincount(product)[:, None, None]
    columns = {"rate": rates, "smoothed": smooth(rates, smoothing)}
    if n_boot:
        bands = [_band(data, name, axis, smoothing, n_boot, seed) for name in data.products]
        columns["lower"], columns["upper"] = np.stack(bands, axis=1)
    return sizes, columns


def _drawing_method(smoothing: float, n_boot: int, seed: int) -> str:
    sentences = [LEADERS_METHOD]
    if smoothing:
        sentences.append(
            f"Curves are drawn with Gaussian smoothing (SD {smoothing:.1%} of the axis)."
        )
    if n_boot:
        sentences.append(f"Bands hold 95% of {n_boot} resamples of panelists (seed {seed}).")
    return " ".join(sentences)


def _band(
    tds: AttributeTrials, product: str, axis: TimeAxis, smoothing: float, n_boot: int, seed: int
) -> FloatArray:
    trials = tds.take(tds.trials["product"] == product)
    cells, cell = panelist_cells(trials)
    sums = smooth(dominance_sums(trials, axis, cell), smoothing)
    draws = bootstrap_counts(stream(seed, "bands", product), len(cells), n_boot)
    weights = draws / (draws @ cells["n_trials"].to_numpy())[:, None]
    resampled = np.tensordot(sums, weights, axes=(0, 1))
    resampled.sort()  # Several times faster than `np.quantile`, which partitions.
    tail = int(0.025 * n_boot)
    return np.stack([resampled[..., tail], resampled[..., -1 - tail]])
