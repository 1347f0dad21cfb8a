"""What the synergies mean in terms of the descriptive panel's attributes."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import Claim, Note, Profiles, Result, analysis, listing, match_names, require
from tdscore.stats.frames import long_frame
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.prediction.analyses.synergies import Synergies
from tdscore.topics.prediction.analyses.verdicts import ALPHA, Verdict
from tdscore.topics.profiles.analyses.means import adjusted_means

_FEWEST_PRODUCTS = 4


@dataclass(frozen=True, eq=False)
class SynergyCorrelations(Result):
    """`correlations`: synergy, attribute, r, p, and p_adjusted over the whole table."""

    correlations: pd.DataFrame
    n_products: int


@analysis
def correlate_with_qda(synergies: Synergies, qda: Profiles) -> SynergyCorrelations:
    """Correlate the products' synergy scores with their mean QDA scores.

    A product's conditions are averaged, so that it counts once.
    """
    require(
        len(synergies.components) > 1,
        "With 1 synergy, all products have the same score. Set Synergies to 2 or more.",
    )
    by_sample = synergies.scores.pivot(index="product", columns="synergy", values="score")
    scores = by_sample.groupby(synergies.whole_products).mean()
    means = adjusted_means(qda).rename(index=match_names(qda.products, scores.index))
    shared = scores.index.intersection(means.index)
    require(
        len(shared) >= _FEWEST_PRODUCTS,
        f"A correlation needs {_FEWEST_PRODUCTS} products with both synergy scores and QDA; "
        f"there are {len(shared)}.",
    )
    scores, means = scores.loc[shared], means.loc[shared].dropna(axis=1)
    scores = scores.loc[:, scores.std() > 1e-09]
    means = means.loc[:, means.std() > 1e-09]
    require(
        scores.size and means.size,
        "The synergy scores or the QDA means are the same for all products.",
    )
    z_scores = ((scores - scores.mean()) / scores.std(ddof=0)).to_numpy()
    z_means = ((means - means.mean()) / means.std(ddof=0)).to_numpy()
    r = (z_scores.T @ z_means / len(shared)).clip(-1, 1)
    p = special.betainc((len(shared) - 2) / 2, 0.5, 1 - r**2)
    columns = {"r": r, "p": p, "p_adjusted": benjamini_hochberg(np.ravel(p))}
    table = long_frame(columns, synergy=scores.columns, attribute=means.columns)
    verdict = _verdict(table, len(shared))
    return SynergyCorrelations(
        table,
        len(shared),
        finding=verdict.text,
        claims=verdict.claims,
        method="Product scores were correlated with mean QDA scores (Pearson; Benjamini–Hochberg).",
        notes=(Note(f"Each correlation rests on {len(shared)} products."),),
    )


def _verdict(table: pd.DataFrame, n_products: int) -> Verdict:
    shown = table[table["p_adjusted"] < ALPHA].sort_values("p")
    if shown.empty:
        needed = np.sqrt(1 - special.betaincinv((n_products - 2) / 2, 0.5, ALPHA / len(table)))
        return Verdict(
            f"No synergy is shown to go with a QDA attribute, though with {n_products} products "
            f"a correlation of up to {min(needed, 0.99):.2f} could be missed."
        )
    claims, partners = [], defaultdict(list)
    for synergy, attribute, r, p in shown[["synergy", "attribute", "r", "p_adjusted"]].to_numpy():
        partner = f"{'more' if r > 0 else 'less'} {attribute} (r = {r:.2f})"
        partners[synergy].append(partner)
        sentence = f"Synergy {synergy} goes with {partner}."
        claims.append(Claim(f"synergy_qda/{synergy}/{attribute}", sentence, p))
    sentences = (f"Synergy {n} goes with {listing(partners[n])}." for n in sorted(partners))
    return Verdict(" ".join(sentences), tuple(claims))
