"""Product means of a descriptive panel."""

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, Profiles


def panelist_means(qda: Profiles) -> pd.DataFrame:
    """Return each panelist's mean over replicates, indexed by product and panelist."""
    values = pd.DataFrame(qda.values, columns=qda.attributes)
    return values.groupby([qda.reviews["product"], qda.reviews["panelist"]]).mean()


def product_means(qda: Profiles) -> pd.DataFrame:
    """Average within panelist and then over panelists, so that each counts once."""
    return panelist_means(qda).groupby(level="product").mean().reindex(qda.products)


def weighted_means(values: pd.DataFrame, weight: FloatArray, group: pd.Series) -> pd.DataFrame:
    """Average each column within groups. A missing value or weight counts for nothing."""
    weights = values.notna().mul(np.nan_to_num(weight), axis=0)
    return (values * weights).groupby(group).sum() / weights.groupby(group).sum()
