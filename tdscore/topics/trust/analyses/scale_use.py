"""Taking a trained panelist's use of the scale out of their distances."""

import numpy as np
import pandas as pd

from tdscore.data import FloatArray

FEWEST_EVALUATIONS = 3


def shows_own_scale(panelist: pd.Series) -> pd.Series:
    """Mark the evaluations of those who gave enough to tell their habits from an odd one."""
    return panelist.groupby(panelist).transform("size") >= FEWEST_EVALUATIONS


def own_levels(values: FloatArray, reviews: pd.DataFrame, means: pd.DataFrame) -> FloatArray:
    """Return how far each evaluation's panelist usually scores above the panel, by attribute.

    It is measured from the products' `means`, so it does not depend on what they tasted.
    """
    above = pd.DataFrame(values - means.loc[reviews["product"]].to_numpy(), reviews.index)
    levels = above.groupby(reviews["panelist"]).transform("mean").fillna(0).to_numpy()
    return np.where(shows_own_scale(reviews["panelist"]).to_numpy()[:, None], levels, 0)


def usual_distances(distance: FloatArray, panelist: pd.Series, step: float) -> FloatArray:
    """Return the median distance of each evaluation's panelist. Occasional ones share theirs."""
    group = panelist.where(shows_own_scale(panelist))
    medians = pd.Series(distance, panelist.index).groupby(group, dropna=False).transform("median")
    return medians.clip(lower=step).to_numpy()
