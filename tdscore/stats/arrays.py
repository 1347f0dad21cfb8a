"""Arrays as tidy frames, and division where some divisors are empty."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tdscore.data import FloatArray


def long_frame(values: Mapping[str, ArrayLike], **axes: object) -> pd.DataFrame:
    """Flatten arrays of one shape into a tidy frame, with a column per named axis."""
    index = pd.MultiIndex.from_product(list(axes.values()), names=list(axes))
    return index.to_frame(index=False).assign(**{k: np.ravel(v) for k, v in values.items()})


def ratio(top: FloatArray, bottom: FloatArray) -> FloatArray:
    """Divide, with NaN where the divisor is not positive."""
    return top / np.where(bottom > 0, bottom, np.nan)
