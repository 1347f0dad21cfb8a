"""What the synergies mean in terms of QDA attributes, or of numbers known of the products."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    Claim,
    Limit,
    Note,
    Outcome,
    Profiles,
    Result,
    analysis,
    match_names,
    require,
    spoken,
    tested,
)
from tdscore.data.information import Information
from tdscore.stats.arrays import long_frame
from tdscore.stats.testing import benjamini_hochberg, correction
from tdscore.topics.prediction.analyses.verdicts import ALPHA
from tdscore.topics.profiles.analyses.means import adjusted_means
from tdscore.topics.synergies.analyses.synergies import Synergies

_FEWEST_PRODUCTS = 4


@dataclass(frozen=True, eq=False)
class SynergyCorrelations(Result):
    """`correlations`: synergy, attribute, r, p, p_adjusted over the whole table, and n_products."""

    correlations: pd.DataFrame
    n_products: int
    against: str


@analysis
def correlate_with_qda(synergies: Synergies, qda: Profiles) -> SynergyCorrelations:
    """Correlate the products' synergy scores with their mean QDA scores.

    A product's conditions are averaged, so that it counts once.
    """
    return _correlations(synergies, adjusted_means(qda), "synergy_qda", "QDA means")


def product_numbers(information: Information) -> pd.DataFrame:
    """Return the fields, such as price, in which every value is a number: a row per product."""
    table = information.table("product")
    numbers = table.apply(lambda values: pd.to_numeric(values.str.replace(",", "."), "coerce"))
    is_numeric = [np.isfinite(numbers[field]).sum() == table[field].count() for field in table]
    return numbers.loc[:, is_numeric].astype(float)


@analysis
def correlate_with_numbers(synergies: Synergies, numbers: pd.DataFrame) -> SynergyCorrelations:
    """Correlate the products' synergy scores with `product_numbers`, over those that have each."""
    return _correlations(synergies, numbers, "synergy_information", "product information")


def _correlations(
    synergies: Synergies, values: pd.DataFrame, key: str, what: str
) -> SynergyCorrelations:
    require(
        len(synergies.components) > 1,
        "With 1 synergy, all products have the same score. Set Synergies to 2 or more.",
    )
    by_sample = synergies.scores.pivot(index="product", columns="synergy", values="score")
    scores = by_sample.groupby(synergies.whole_products).mean()
    values = values.rename(index=match_names(values.index, scores.index)).reindex(scores.index)
    sizes = values.count()
    require(
        (sizes >= _FEWEST_PRODUCTS).any(),
        f"A correlation needs {_FEWEST_PRODUCTS} products with both synergy scores and {what}; "
        f"there are {max(sizes, default=0)}.",
    )
    scores = scores.loc[:, scores.std() > 1e-09]
    values = values.loc[:, (values.std() > 1e-09) & (sizes >= _FEWEST_PRODUCTS)]
    require(scores.size and values.size, f"All products have the same synergy scores or {what}.")
    both = pd.DataFrame(np.hstack([scores, values])).corr().to_numpy()
    r = np.nan_to_num(both[: scores.shape[1], scores.shape[1] :]).clip(-1, 1)
    n = np.broadcast_to(values.count(), r.shape)
    p = stats.beta.cdf(1 - r**2, (n - 2) / 2, 0.5)
    columns = {"r": r, "p": p, "p_adjusted": benjamini_hochberg(np.ravel(p)), "n_products": n}
    table = long_frame(columns, synergy=scores.columns, attribute=values.columns)
    uneven = Note(f"Each correlation rests on {n.min()} to {n.max()} products.")
    return SynergyCorrelations(
        table,
        int(n.max()),
        what,
        outcome=_outcome(table, int(n.max()), key, what),
        method=f"Product scores were correlated with {what} (Pearson; Benjamini–Hochberg).",
        notes=(uneven,) if n.min() < n.max() else (),
    )


def _outcome(table: pd.DataFrame, n_products: int, key: str, what: str) -> Outcome:
    effects = [
        Claim(
            f"{key}/{row.synergy}/{row.attribute}",
            f"Synergy {row.synergy}",
            f"goes with {'higher' if row.r > 0 else 'lower'}",
            spoken(row.attribute),
            row.p_adjusted,
            row.p,
            row.r,
            unit="r",
        )
        for row in table.sort_values("p").itertuples()
    ]
    needed = np.sqrt(1 - stats.beta.ppf(ALPHA / len(table), (n_products - 2) / 2, 0.5))
    return tested(
        effects,
        ALPHA,
        sought=f"link between a synergy and the {what}",
        test=f"Pearson's correlation over {n_products} products, {correction(True)}",
        limit=Limit(min(needed, 0.99), 2, "r"),
    )
