"""Which attributes lead each product's curves, in turn, by more than chance would give."""

from dataclasses import dataclass
from functools import partial
from itertools import chain, compress, groupby

import numpy as np
import pandas as pd
from scipy import ndimage, stats

from tdscore.data import (
    AttributeTrials,
    BoolArray,
    FloatArray,
    IntArray,
    Outcome,
    codes_of,
    count,
    described,
    in_a_headline,
    listing,
    not_found,
)
from tdscore.stats.grid import TimeAxis, dominance_sums, in_blocks
from tdscore.topics.curves.analyses.wording import named

# As shares of the product's median trial. In seconds the axis can be many times that long.
_STEP = 0.01
_SMOOTHING = 0.02
_SHORTEST_LEAD = 0.05
_MOST_INTERVALS = 1000
# About how many separate looks a tasting gives at a smoothed curve.
_N_MOMENTS = 10
_NONE = "(none clearly)"
_TEST = "Peaks against chance by the binomial test, Bonferroni"
LEADERS_METHOD = (
    "An attribute is said to lead only if its peak passes a binomial test against equally likely "
    f"attributes, corrected over products, attributes and {_N_MOMENTS} moments (Bonferroni). "
    "Beside such a leader, one that passes only the uncorrected test is significant alone."
)


@dataclass(frozen=True)
class _Course:
    """A product's first and last clear leaders. They `are_ends` unless a likely one lies beyond."""

    first: str
    last: str
    are_ends: bool

    @classmethod
    def of(cls, clear: list[tuple[str, ...]], likely: list[tuple[str, ...]]) -> "_Course":
        first, last = clear[0], clear[-1]
        are_ends = first == last or (first, last) == (likely[0], likely[-1])
        return cls(" with ".join(first), " with ".join(last), are_ends)

    def sentence(self, products: list[str], most: int) -> str:
        who, s = named("product", products, most), "s" if len(products) == 1 else ""
        if self.first == self.last:
            return f"{self.first} leads in {who}."
        if not self.are_ends:
            return f"{self.first} leads in {who}, and later {self.last}."
        return f"{who} start{s} {self.first} and end{s} {self.last}."


def leading_attributes(
    data: AttributeTrials, time: str, alpha: float, floors: FloatArray
) -> tuple[pd.DataFrame, Outcome]:
    """Return product and led_by, and their outcome: what is on top for a while, beyond chance.

    A rate counts only above its product's entry in `floors`.
    """
    product = codes_of(data.trials["product"], data.products)
    span, lengths = TimeAxis.of(data, time, 1).span, np.ones(len(data.products))
    if time == "seconds":
        lengths = data.trials["duration"].groupby(product).median().to_numpy()
    axis = TimeAxis(time, min(round(span / (_STEP * lengths.min())), _MOST_INTERVALS), span)
    strict = alpha / (len(data.products) * len(data.attributes) * _N_MOMENTS)
    sequences, courses = [], []
    sums, sizes = dominance_sums(data, axis, product), np.bincount(product)
    crowding = _squared_ticks(data, axis, product) if data.ALLOWS_OVERLAP else sums.sum(axis=1)
    for counts, squares, n_trials, length, floor in zip(
        sums, crowding, sizes, lengths / axis.width, floors, strict=True
    ):
        smoothed = partial(ndimage.gaussian_filter1d, sigma=_SMOOTHING * length, mode="nearest")
        curves = smoothed(counts)
        p = _p_by_chance(curves, smoothed(squares))
        is_top = (curves > curves.max(axis=0) - 1e-9) & (curves > floor * n_trials)
        shortest = _SHORTEST_LEAD * length
        clear = _in_turn(is_top, p < strict, data.attributes, shortest)
        likely = _in_turn(is_top, p < alpha, data.attributes, shortest)
        sequences.append(_worded(clear, likely))
        courses.append(_Course.of(clear, likely) if clear else None)
    return pd.DataFrame({"product": data.products, "led_by": sequences}), _outcome(data, courses)


def _squared_ticks(data: AttributeTrials, axis: TimeAxis, product: IntArray) -> FloatArray:
    """Sum the square of how many attributes each trial has ticked: (products, intervals)."""
    squares = np.zeros((len(data.products), axis.n_intervals))
    n_values = len(data.attributes) * axis.n_intervals
    for rows, part, trial in in_blocks(data, np.arange(len(data)), n_values):
        np.add.at(squares, product[rows], dominance_sums(part, axis, trial).sum(axis=1) ** 2)
    return squares


def _p_by_chance(counts: FloatArray, squares: FloatArray) -> FloatArray:
    """Return the chance of each count, were each trial's selections at that moment random ones.

    A trial with k of q attributes selected has any one with chance k / q. The binomial with the
    same mean and variance stands for their sum, given the `squares` of k. In TDS it is exact.
    """
    selections = counts.sum(axis=0).clip(min=1e-9)
    at_once = (squares / selections).clip(1, len(counts))
    beyond = (selections / at_once - counts + 1).clip(min=1e-9)
    return stats.beta.cdf(at_once / len(counts), counts.clip(min=1e-9), beyond)


def _in_turn(
    is_top: BoolArray, is_clear: BoolArray, attributes: tuple[str, ...], shortest: float
) -> list[tuple[str, ...]]:
    """Name one product's leaders. Attributes whose curves coincide lead together."""
    lasting = []
    for tops, run in groupby(range(is_top.shape[1]), lambda time: is_top[:, time].tolist()):
        times = list(run)
        if len(times) >= shortest and is_clear[tops][:, times].any():
            lasting.append(tuple(compress(attributes, tops)))
    return [names for names, _ in groupby(lasting)]


def _worded(clear: list[tuple[str, ...]], likely: list[tuple[str, ...]]) -> str:
    """Name the leaders in turn, and the likely ones, so that like products do not seem unlike."""
    if not clear:
        return _NONE
    in_turn = ", then ".join(" with ".join(names) for names in clear)
    others = [name for name in dict.fromkeys(chain(*likely)) if name not in chain(*clear)]
    return f"{in_turn} (significant alone: {listing(others)})" if others else in_turn


def _outcome(data: AttributeTrials, turns: list[_Course | None]) -> Outcome:
    """Describe the courses, the commonest first. Products that start and end alike share one."""
    courses: dict[_Course, list[str]] = {}
    for product, own in zip(data.products, turns, strict=True):
        if own:
            courses.setdefault(own, []).append(product)
    if not courses:
        where = "any product" if len(turns) > 1 else named("product", data.products)
        return not_found(
            f"No attribute clearly leads in {where}.",
            "Peaks this high could be chance.",
            test=_TEST,
        )

    (commonest, products), *others = sorted(courses.items(), key=lambda pair: -len(pair[1]))
    details = [own.sentence(names, 3) for own, names in others]
    if unled := [product for product, own in zip(data.products, turns, strict=True) if not own]:
        details.append(f"No attribute clearly leads in {named('product', unled)}.")
    if len(details) > 2:
        n_rest = len(turns) - len(products) - len(others[0][1])
        details[1:] = [f"The table of leaders has the other {count(n_rest, 'product')}."]
    opening = in_a_headline(partial(commonest.sentence, products))
    return described(opening, *details, method=_TEST)
