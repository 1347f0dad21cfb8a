"""Division where some divisors are empty."""

import numpy as np

from tdscore.data import FloatArray


def ratio(top: FloatArray, bottom: FloatArray) -> FloatArray:
    """Divide, with NaN where the divisor is not positive."""
    return top / np.where(bottom > 0, bottom, np.nan)
