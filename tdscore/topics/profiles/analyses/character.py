"""What sets a product apart from the others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    Claim,
    Limit,
    Outcome,
    Profiles,
    Result,
    analysis,
    called,
    require,
    tested,
)
from tdscore.stats.arrays import long_frame
from tdscore.stats.comparisons import ONE_PRODUCT, unlinked_notes
from tdscore.stats.testing import adjusted, correction, correction_over, graded
from tdscore.topics.profiles.analyses.means import attribute_fits


@dataclass(frozen=True, eq=False)
class ProductCharacter(Result):
    """`differences` are the product's from the others' average, from the highest to the lowest.

    Columns: attribute, mean, difference, lower, upper, p, p_adjusted, stands_out, significance.
    """

    product: str
    differences: pd.DataFrame
    n_evaluations: int


@analysis
def product_character(
    qda: Profiles, product: str, alpha: float = 0.05, *, correct: bool = True
) -> ProductCharacter:
    """Compare one `product` of `qda` with the average of the others, at the level `alpha`.

    With `correct`, `p_adjusted` is corrected over all products and attributes, so that looking at
    each product in turn adds no false alarms.
    """
    require(product in qda.products, f"There is no product named {product}.")
    require(len(qda.products) > 1, ONE_PRODUCT)
    fits = attribute_fits(qda)
    contrasts = [fit.against_the_others() for fit in fits]
    difference = np.array([one.estimate for one in contrasts]).round(10)
    half_width = np.array([one.half_width(1 - alpha) for one in contrasts])
    p = np.array([one.p for one in contrasts])
    columns = {
        "mean": np.array([fit.means for fit in fits]),
        "difference": difference,
        "lower": difference - half_width,
        "upper": difference + half_width,
        "p": p,
        "p_adjusted": adjusted(p.ravel(), correct),
    }
    every = long_frame(columns, attribute=qda.attributes, product=qda.products)
    own = every[every["product"] == product].drop(columns="product")
    own = graded(own, alpha).rename(columns={"differs": "stands_out"})
    return ProductCharacter(
        product,
        own.sort_values("difference", ascending=False, ignore_index=True),
        int((qda.evaluations["product"] == product).sum()),
        outcome=against_the_average("product_character", product, own, qda, alpha, correct),
        method=(
            "Each product's adjusted mean was compared with the average of the other products' "
            "in the mixed model of each attribute, "
            f"{correction_over('all products and attributes', alpha, correct)}."
        ),
        notes=unlinked_notes(fits, qda.products),
    )


def against_the_average(
    topic: str, product: str, rows: pd.DataFrame, qda: Profiles, alpha: float, correct: bool
) -> Outcome:
    """Judge a product's `rows`, which are as `ProductCharacter.differences`."""
    name = called("product", product)
    effects = [
        Claim(
            f"{topic}/{product}/{row.attribute}",
            name,
            f"is {'above' if row.difference > 0 else 'below'} average in",
            row.attribute,
            row.p_adjusted,
            row.p,
            row.difference,
            row.lower,
            row.upper,
        )
        for row in rows.sort_values("difference", key=abs, ascending=False).itertuples()
    ]
    return tested(
        effects,
        alpha,
        sought=f"attribute that sets {name} apart",
        test=f"Contrast with the other products in the mixed ANOVA, {correction(correct)}",
        needs="scores that vary, from several panelists who also tasted other products",
        limit=Limit.of_scores(rows[["lower", "upper"]].abs().max(axis=None), qda.ratings["score"]),
    )
