"""Which attributes lead each product's curves, in turn, by more than chance would give."""

from functools import partial
from itertools import chain, compress, groupby

import numpy as np
import pandas as pd
from scipy import ndimage, special

from tdscore.data import (
    AttributeTrials,
    BoolArray,
    FloatArray,
    IntArray,
    called,
    codes_of,
    count,
    listing,
)
from tdscore.stats.grid import TimeAxis, dominance_sums, in_blocks
from tdscore.topics.curves.analyses.wording import named

# As shares of the product's median trial. In seconds the axis can be many times that long.
_STEP = 0.01
_SMOOTHING = 0.02
_SHORTEST_LEAD = 0.05
_MOST_INTERVALS = 1000
_MOST_DESCRIBED = 4
# About how many separate looks a tasting gives at a smoothed curve.
_N_MOMENTS = 10
_NONE = "(none clearly)"
LEADERS_METHOD = (
    "An attribute is said to lead only if its peak passes a binomial test against equally likely "
    f"attributes, corrected over products, attributes and {_N_MOMENTS} moments (Bonferroni). "
    "Beside such a leader, one that passes only the uncorrected test is said to lead less surely."
)


def leading_attributes(
    data: AttributeTrials, time: str, alpha: float, floors: FloatArray
) -> pd.DataFrame:
    """Return product and led_by: the attributes on top for a noticeable time, beyond chance.

    A rate counts only above its product's entry in `floors`.
    """
    product = codes_of(data.trials["product"], data.products)
    span, lengths = TimeAxis.of(data, time, 1).span, np.ones(len(data.products))
    if time == "seconds":
        lengths = data.trials["duration"].groupby(product).median().to_numpy()
    axis = TimeAxis(time, min(round(span / (_STEP * lengths.min())), _MOST_INTERVALS), span)
    strict = alpha / (len(data.products) * len(data.attributes) * _N_MOMENTS)
    sequences = []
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
    return pd.DataFrame({"product": data.products, "led_by": sequences})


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
    return special.betainc(counts.clip(min=1e-9), beyond, at_once / len(counts))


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
    """The likely leaders are named too, or like products would seem to have unlike ones."""
    if not clear:
        return _NONE
    in_turn = ", then ".join(" with ".join(names) for names in clear)
    others = [name for name in dict.fromkeys(chain(*likely)) if name not in chain(*clear)]
    return f"{in_turn}, and less surely by {listing(others)}" if others else in_turn


def describe_leaders(leaders: pd.DataFrame) -> str:
    """Give the first products that have a leader a sentence each, and name those that have none."""
    has_none = leaders["led_by"] == _NONE
    if len(leaders) > 1 and has_none.all():
        return "No attribute clearly leads in any product: peaks this high could be chance."
    led, unled = leaders[~has_none], leaders["product"][has_none]
    described = led.head(_MOST_DESCRIBED) if len(led) > _MOST_DESCRIBED + 1 else led
    sentences = [
        f"{called('product', row.product)} is led by {row.led_by}."
        for row in described.itertuples()
    ]
    if n_others := len(led) - len(described):
        sentences.append(f"The chart shows what leads {count(n_others, 'other product')}.")
    if len(unled):
        sentences.append(f"No attribute clearly leads in {named('product', unled)}.")
    return " ".join(sentences)
