"""Which attributes lead each product's curves, in turn, by more than chance would give."""

from itertools import compress, groupby

import numpy as np
import pandas as pd
from scipy import ndimage, special

from tdscore.data import AttributeTrials, BoolArray, FloatArray, called, codes_of, count
from tdscore.stats.grid import TimeAxis, dominance_sums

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
    f"attributes, corrected over products, attributes and {_N_MOMENTS} moments (Bonferroni)."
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
    for counts, n_trials, length, floor in zip(
        sums, sizes, lengths / axis.width, floors, strict=True
    ):
        curves = ndimage.gaussian_filter1d(counts, _SMOOTHING * length, mode="nearest")
        p = _p_by_chance(curves, n_trials, data)
        is_top = (curves > curves.max(axis=0) - 1e-9) & (curves > floor * n_trials)
        names = _in_turn(is_top, p < strict, data.attributes, _SHORTEST_LEAD * length)
        sequences.append(", then ".join(names) or _NONE)
    return pd.DataFrame({"product": data.products, "led_by": sequences})


def _p_by_chance(counts: FloatArray, n_trials: int, data: AttributeTrials) -> FloatArray:
    """Return the binomial chance of each count, were that moment's selections spread at random."""
    selections = counts.sum(axis=0).clip(min=1e-9)
    n, chance = selections, np.full_like(selections, 1 / len(counts))
    if data.ALLOWS_OVERLAP:
        n, chance = np.full_like(selections, n_trials), selections / (n_trials * len(counts))
    return special.betainc(counts.clip(min=1e-9), n - counts + 1, chance.clip(max=1))


def _in_turn(
    is_top: BoolArray, is_clear: BoolArray, attributes: tuple[str, ...], shortest: float
) -> list[str]:
    """Name one product's leaders. Attributes whose curves coincide lead together."""
    lasting = []
    for tops, run in groupby(range(is_top.shape[1]), lambda time: is_top[:, time].tolist()):
        times = list(run)
        if len(times) >= shortest and is_clear[tops][:, times].any():
            lasting.append(" with ".join(compress(attributes, tops)))
    return [names for names, _ in groupby(lasting)]


def describe_leaders(leaders: pd.DataFrame) -> str:
    """Give the first products a sentence each, and say where the others are."""
    if len(leaders) > 1 and (leaders["led_by"] == _NONE).all():
        return "No attribute clearly leads in any product: peaks this high could be chance."
    described = leaders.head(_MOST_DESCRIBED) if len(leaders) > _MOST_DESCRIBED + 1 else leaders
    sentences = [
        f"{called('product', row.product)} "
        + ("has no clear leading attribute." if row.led_by == _NONE else f"is led by {row.led_by}.")
        for row in described.itertuples()
    ]
    if n_others := len(leaders) - len(described):
        sentences.append(f"The table of leaders has the other {count(n_others, 'product')}.")
    return " ".join(sentences)
