"""The coffee paper's Tables 3 and 4 and its Figure 6, from a published reservoir's predictions.

A *trial* is one network's prediction of one resampled held-out curve, with liking counted from 0.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import FloatArray
from tdscore.stats.arrays import long_frame
from tdscore.topics.prediction.analyses.holdout import HeldOut, tds_of_tests
from tdscore.topics.prediction.analyses.sample_curves import PairedTasks
from tdscore.topics.prediction.analyses.splits import Fold

_FENCE = 1.5


@dataclass(frozen=True, eq=False)
class PaperOutputs:
    """`errors`: product, n_trials, rmse, rmse_margin, r2, r2_margin. A margin is of a 95% interval.

    Each product's trial of median error has its `rates`: product, attribute, time, rate, and its
    `liking`: product, time, observed, predicted, rmse.
    """

    errors: pd.DataFrame
    rates: pd.DataFrame
    liking: pd.DataFrame


def paper_outputs(
    held: HeldOut, folds: Iterable[Fold], pairing: PairedTasks, seed: int
) -> PaperOutputs | None:
    """Summarise the trials of `held`, which is of `folds`, if it has a published reservoir."""
    if held.by_network is None:
        return None
    trials = _trials(held.by_network, held.from_zero, held.tests["product"])
    by_product = trials.groupby("product", sort=False)
    first, third = (by_product["rmse"].transform("quantile", q) for q in (0.25, 0.75))
    reach = _FENCE * (third - first)
    kept = trials[trials["rmse"].between(first - reach, third + reach)]
    from_median = (trials["rmse"] - by_product["rmse"].transform("median")).abs()
    typical = trials.loc[from_median.groupby(trials["product"], sort=False).idxmin()]
    test, network, curve = typical[["test", "network", "curve"]].to_numpy().T
    tds = tds_of_tests(folds, list(zip(test, curve, strict=True)), seed)
    products, time = typical["product"], pairing.axis.starts
    liking = {
        "observed": held.from_zero[test, curve],
        "predicted": held.by_network[test, network, curve],
        "rmse": np.repeat(typical[["rmse"]].to_numpy(), len(time), axis=1),
    }
    return PaperOutputs(
        _with_margins(kept),
        long_frame(
            {"rate": tds.swapaxes(1, 2)}, product=products, attribute=pairing.attributes, time=time
        ),
        long_frame(liking, product=products, time=time),
    )


def _trials(predicted: FloatArray, observed: FloatArray, products: pd.Series) -> pd.DataFrame:
    """Return test, network, curve, rmse, r2 and product. The mean curve is no trial."""
    mse = np.square(predicted - observed[:, None]).mean(axis=3)[..., 1:]
    variance = observed.var(axis=2)[:, None, 1:]
    n_tests, n_networks, n_resamples = mse.shape
    trials = long_frame(
        {"rmse": np.sqrt(mse), "r2": 1 - mse / np.where(variance > 1e-12, variance, np.nan)},
        test=range(n_tests),
        network=range(n_networks),
        curve=range(1, n_resamples + 1),
    )
    return trials.assign(product=products.to_numpy()[trials["test"]])


def _with_margins(trials: pd.DataFrame) -> pd.DataFrame:
    by_product = trials.groupby("product", sort=False)
    table = by_product.size().to_frame("n_trials")
    t = stats.t.ppf(0.975, table["n_trials"] - 1)
    for measure in ("rmse", "r2"):
        table[measure] = by_product[measure].mean()
        table[f"{measure}_margin"] = t * by_product[measure].sem()
    return table.reset_index()
