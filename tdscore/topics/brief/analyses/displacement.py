"""What an attribute of TDS does to liking itself, apart from what it displaces.

One attribute's time is another's absence. Where Bitter fills much of a tasting, more of anything
else gains, though only less Bitter is a recipe. So each attribute is also valued in exchange for
the middle one, which is taken to be neutral, as in the drivers of liking.
"""

import numpy as np
import pandas as pd

from tdscore.data import FloatArray
from tdscore.stats.frames import long_frame
from tdscore.topics.prediction.analyses.gains import PERIODS, during, gains_of_curves, jackknife
from tdscore.topics.prediction.analyses.reservoir import ReservoirModel

_NUDGE = 0.1


def own_worth(model: ReservoirModel, rates: FloatArray) -> pd.DataFrame:
    """Return phase, attribute, effect and a two-sided p, for the product that has `rates`.

    `effect` is the gain in liking for each unit of rate that it takes from the middle attribute.
    """
    n_attributes, total = len(model.attributes), rates.sum(axis=1, keepdims=True)
    # Every attribute takes the same time from the same mixture, so what is displaced cancels.
    towards = total * np.eye(n_attributes)[:, None] - rates
    is_chosen = model.training.tds.any(axis=(0, 1))
    tables = []
    for phase in PERIODS:
        inside = during(phase, len(rates))
        gains = gains_of_curves(model, rates, rates + _NUDGE * towards * inside[:, None])
        ranked = np.flatnonzero(is_chosen)[np.argsort(gains.gain[is_chosen])]
        middle = ranked[[(len(ranked) - 1) // 2, len(ranked) // 2]]
        moved = max(_NUDGE * total[inside].mean(), 1e-9)
        own = (gains.gain - gains.gain[middle].mean()) / moved
        refits = (gains.refits - gains.refits[:, middle].mean(axis=1, keepdims=True)) / moved
        tables.append(jackknife(own, refits)[["effect", "p"]])
    names = long_frame({}, phase=PERIODS, attribute=model.attributes)
    return names.join(pd.concat(tables, ignore_index=True))
