"""Product means of liking and of each QDA attribute, with ANOVA and Tukey letters."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import LikingScores, Note, Profiles, Result, called, codes_of, listing
from tdscore.panel.means import panelist_means, product_means
from tdscore.stats.anova import product_effect
from tdscore.stats.testing import p_text


@dataclass(frozen=True, eq=False)
class LikingMeans(Result):
    """`means`: product, n, liking, letters; the best liked first."""

    means: pd.DataFrame
    n_consumers: int


@dataclass(frozen=True, eq=False)
class QdaMeans(Result):
    """`means`: product, attribute, mean, z among the products. `anova`: attribute, f, p."""

    means: pd.DataFrame
    anova: pd.DataFrame
    n_reviews: int


def liking_means(liking: LikingScores, alpha: float = 0.05) -> LikingMeans:
    """Products that share a letter do not differ."""
    scores = liking.scores
    product = codes_of(scores["product"], liking.products)
    effect = product_effect(
        scores[["score"]].to_numpy(), product, codes_of(scores["consumer"], liking.people), alpha
    )
    columns = {
        "n": np.bincount(product),
        "liking": effect.means[:, 0],
        "letters": effect.letters[0],
    }
    means = pd.DataFrame({"product": liking.products, **columns}).sort_values(
        "liking", ascending=False, ignore_index=True
    )
    best, p = means.iloc[0], effect.p[0]
    rivals = means["product"][1:][means["letters"][1:].str.contains(r"a(?!\d)")]
    finding = (
        f"{called('product', best['product'])} has the highest mean liking ({best['liking']:.2f})"
    )
    if not p < alpha:
        finding += ", but no difference between products is shown" + (
            f" ({p_text(p)})." if np.isfinite(p) else "."
        )
    else:
        finding += (
            f", not significantly above {listing(rivals)}."
            if len(rivals)
            else ", significantly above all others."
        )
    is_complete = len(scores) == len(liking.products) * len(liking.people)
    return LikingMeans(
        means,
        len(liking.people),
        finding=finding,
        method=(
            "Liking was analysed by "
            f"{'product + consumer' if effect.within_people else 'one-way'} ANOVA, with Tukey's "
            f"test (α = {alpha:g})."
        ),
        settings={"alpha": alpha},
        notes=()
        if is_complete or not effect.within_people
        else (Note("Means are adjusted for who rated what."),),
    )


def qda_means(qda: Profiles, alpha: float = 0.05) -> QdaMeans:
    """Average within and then over panelists, and test each attribute for a product effect."""
    table = product_means(qda).rename_axis(index="product", columns="attribute")
    z = (table - table.mean()) / table.std().replace(0, np.nan)
    tests = []
    for attribute, cells in panelist_means(qda).items():
        cells, f, p = cells.dropna(), np.nan, np.nan
        if len(cells):
            product, person = (
                pd.factorize(cells.index.get_level_values(level))[0] for level in (0, 1)
            )
            effect = product_effect(cells.to_numpy()[:, None], product, person, alpha)
            f, p = effect.f[0], effect.p[0]
        tests.append((attribute, f, p))
    anova = pd.DataFrame(tests, columns=["attribute", "f", "p"])
    differing = anova[anova["p"] < alpha].sort_values("f", ascending=False)["attribute"]
    finding = (
        "There is one product, so nothing to compare it with."
        if len(table) == 1
        else "Differences cannot be tested without several panelists' scores of each product."
    )
    if anova["p"].notna().any():
        most = f", most on {listing(differing[:3])}" if len(differing) else ""
        finding = f"The products differ on {len(differing)} of {len(anova)} attributes{most}."
    return QdaMeans(
        pd.DataFrame({"mean": table.stack(), "z": z.stack()}).reset_index(),
        anova,
        len(qda),
        finding=finding,
        method=(
            "Scores were averaged within and then over panelists. Product was tested against "
            "product × panelist."
        ),
        settings={"alpha": alpha},
    )
