"""What the synergies mean in terms of the descriptive panel's attributes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import Note, Profiles, Result, match_names, require
from tdscore.liking.synergies import Synergies
from tdscore.panel.means import product_means
from tdscore.stats.frames import long_frame
from tdscore.stats.testing import holm

_FEWEST_PRODUCTS = 4


@dataclass(frozen=True, eq=False)
class SynergyCorrelations(Result):
    """`correlations`: synergy, attribute, r, p, and p_adjusted over the whole table."""

    correlations: pd.DataFrame
    n_products: int


def correlate_with_qda(synergies: Synergies, qda: Profiles) -> SynergyCorrelations:
    """Correlate the products' synergy scores with their mean QDA scores."""
    scores = synergies.scores.pivot(index="product", columns="synergy", values="score")
    means = product_means(qda).rename(index=match_names(qda.products, scores.index))
    shared = scores.index.intersection(means.index)
    require(
        len(shared) >= _FEWEST_PRODUCTS,
        f"A correlation needs {_FEWEST_PRODUCTS} products with both synergy scores and QDA; "
        f"there are {len(shared)}.",
    )
    scores, means = scores.loc[shared], means.loc[shared].dropna(axis=1)
    scores, means = (table.loc[:, table.std() > 1e-9] for table in (scores, means))
    require(
        scores.size and means.size,
        "The synergy scores or the QDA means are the same for all products.",
    )
    z_scores, z_means = (((t - t.mean()) / t.std(ddof=0)).to_numpy() for t in (scores, means))
    r = (z_scores.T @ z_means / len(shared)).clip(-1, 1)
    p = special.betainc((len(shared) - 2) / 2, 0.5, 1 - r**2)
    columns = {"r": r, "p": p, "p_adjusted": holm(np.ravel(p))}
    table = long_frame(columns, synergy=scores.columns, attribute=means.columns)
    top = table.loc[table["r"].abs().idxmax()]
    strength = "" if top["p_adjusted"] < 0.05 else ", which chance could give among so many pairs"
    return SynergyCorrelations(
        table,
        len(shared),
        finding=(
            f"The closest match is synergy {top['synergy']} with {top['attribute']} (r = "
            f"{top['r']:.2f}){strength}."
        ),
        method="Product scores were correlated with mean QDA scores (Pearson; Holm's adjustment).",
        settings=synergies.settings,
        notes=(Note(f"Each correlation rests on {len(shared)} products."),),
    )
