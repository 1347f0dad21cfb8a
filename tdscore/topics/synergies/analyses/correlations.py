"""What the synergies mean in terms of QDA attributes, or of numbers known of the products."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import Claim, Note, Profiles, Result, analysis, listing, match_names, require
from tdscore.data.information import Information
from tdscore.stats.frames import long_frame
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.prediction.analyses.synergies import Synergies
from tdscore.topics.prediction.analyses.verdicts import ALPHA, Verdict
from tdscore.topics.profiles.analyses.means import adjusted_means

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
    p = special.betainc((n - 2) / 2, 0.5, 1 - r**2)
    columns = {"r": r, "p": p, "p_adjusted": benjamini_hochberg(np.ravel(p)), "n_products": n}
    table = long_frame(columns, synergy=scores.columns, attribute=values.columns)
    verdict = _verdict(table, int(n.max()), key, what)
    uneven = Note(f"Each correlation rests on {n.min()} to {n.max()} products.")
    return SynergyCorrelations(
        table,
        int(n.max()),
        what,
        finding=verdict.text,
        claims=verdict.claims,
        method=f"Product scores were correlated with {what} (Pearson; Benjamini–Hochberg).",
        notes=(uneven,) if n.min() < n.max() else (),
    )


def _verdict(table: pd.DataFrame, n_products: int, key: str, what: str) -> Verdict:
    shown = table[table["p_adjusted"] < ALPHA].sort_values("p")
    if shown.empty:
        needed = np.sqrt(1 - special.betaincinv((n_products - 2) / 2, 0.5, ALPHA / len(table)))
        return Verdict(
            f"No synergy is shown to go with the {what}, though with {n_products} products "
            f"a correlation of up to {min(needed, 0.99):.2f} could be missed."
        )
    claims, partners = [], defaultdict(list)
    for synergy, attribute, r, p in shown[["synergy", "attribute", "r", "p_adjusted"]].to_numpy():
        partner = f"{'higher' if r > 0 else 'lower'} {attribute} (r = {r:.2f})"
        partners[synergy].append(partner)
        sentence = f"Synergy {synergy} goes with {partner}."
        claims.append(Claim(f"{key}/{synergy}/{attribute}", sentence, p))
    sentences = (f"Synergy {n} goes with {listing(partners[n])}." for n in sorted(partners))
    return Verdict(" ".join(sentences), tuple(claims))
