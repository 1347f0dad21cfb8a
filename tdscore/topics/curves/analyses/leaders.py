"""Which attributes lead each product's curves, in turn. This describes, and tests nothing."""

from itertools import groupby

import numpy as np
import pandas as pd
from scipy import ndimage

from tdscore.data import AttributeTrials, FloatArray, called, codes_of, count
from tdscore.stats.grid import TimeAxis, dominance_sums

# As shares of the product's median trial. In seconds the axis can be many times that long.
_STEP = 0.01
_SMOOTHING = 0.02
_SHORTEST_LEAD = 0.05
_MOST_INTERVALS = 1000
_MOST_DESCRIBED = 4
_NONE = "(none for long)"


def leading_attributes(tds: AttributeTrials, time: str, significance: FloatArray) -> pd.DataFrame:
    """Return product and led_by: the top attributes, each above the line for a noticeable time."""
    product = codes_of(tds.trials["product"], tds.products)
    span, lengths = TimeAxis.of(tds, time, 1).span, np.ones(len(tds.products))
    if time == "seconds":
        lengths = tds.trials["duration"].groupby(product).median().to_numpy()
    axis = TimeAxis(time, min(round(span / (_STEP * lengths.min())), _MOST_INTERVALS), span)
    rates = dominance_sums(tds, axis, product) / np.bincount(product)[:, None, None]
    sequences = [
        ", then ".join(_in_turn(curves, tds.attributes, limit, length / axis.width)) or _NONE
        for curves, limit, length in zip(rates, significance, lengths, strict=True)
    ]
    return pd.DataFrame({"product": tds.products, "led_by": sequences})


def _in_turn(
    rates: FloatArray, attributes: tuple[str, ...], limit: float, trial_intervals: float
) -> list[str]:
    """Name one product's leaders. Attributes whose curves coincide lead together."""
    curves = ndimage.gaussian_filter1d(rates, _SMOOTHING * trial_intervals, mode="nearest")
    leads = (curves > limit) & (curves > curves.max(axis=0) - 1e-9)
    lasting = [
        " with ".join(name for name, is_top in zip(attributes, tops, strict=True) if is_top)
        for tops, run in groupby(leads.T.tolist())
        if any(tops) and len(list(run)) >= _SHORTEST_LEAD * trial_intervals
    ]
    return [names for names, _ in groupby(lasting)]


def describe_leaders(leaders: pd.DataFrame) -> str:
    """Give the first products a sentence each, and say where the others are."""
    described = leaders.head(_MOST_DESCRIBED) if len(leaders) > _MOST_DESCRIBED + 1 else leaders
    sentences = [
        f"{called('product', row.product)} "
        + (
            "has no lasting dominant attribute."
            if row.led_by == _NONE
            else f"is led by {row.led_by}."
        )
        for row in described.itertuples()
    ]
    if n_others := len(leaders) - len(described):
        sentences.append(f"The table of leaders has the other {count(n_others, 'product')}.")
    return " ".join(sentences)
