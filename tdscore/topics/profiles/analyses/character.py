"""What sets a product apart from the others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import Claim, Profiles, Result, analysis, called, listing, require
from tdscore.stats.comparisons import ONE_PRODUCT, unlinked_notes
from tdscore.stats.frames import long_frame
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.profiles.analyses.means import attribute_fits


@dataclass(frozen=True, eq=False)
class ProductCharacter(Result):
    """`differences` are the product's from the others' average, from the highest to the lowest.

    Columns: attribute, mean, difference, lower, upper, p, p_adjusted, stands_out.
    """

    product: str
    differences: pd.DataFrame
    n_evaluations: int


@analysis
def product_character(qda: Profiles, product: str, alpha: float = 0.05) -> ProductCharacter:
    """Compare one `product` of `qda` with the average of the others, at the level `alpha`.

    `p_adjusted` is corrected over all products and attributes, so that looking at each product in
    turn adds no false alarms.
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
        "p_adjusted": benjamini_hochberg(p.ravel()),
    }
    every = long_frame(columns, attribute=qda.attributes, product=qda.products)
    own = every[every["product"] == product].drop(columns="product")
    own = own.assign(stands_out=own["p_adjusted"] < alpha)
    name = called("product", product)
    clear = own[own["stands_out"]].sort_values("difference", key=abs, ascending=False)
    return ProductCharacter(
        product,
        own.sort_values("difference", ascending=False, ignore_index=True),
        int((qda.evaluations["product"] == product).sum()),
        finding=_finding(name, own, clear),
        method=(
            "Each product's adjusted mean was compared with the average of the other products' "
            "in the mixed model of each attribute, with Benjamini and Hochberg's correction over "
            f"all products and attributes (α = {alpha:g})."
        ),
        notes=unlinked_notes(fits, qda.products),
        claims=tuple(
            Claim(
                f"product_character/{product}/{row['attribute']}",
                f"{name} is {'higher' if row['difference'] > 0 else 'lower'} in "
                f"{row['attribute']} than the others' average.",
                row["p_adjusted"],
            )
            for row in clear.to_dict("records")
        ),
    )


def _finding(name: str, own: pd.DataFrame, clear: pd.DataFrame) -> str:
    if own["p"].isna().all():
        return (
            f"This design cannot tell what sets {name} apart. That needs scores that vary, from "
            "several panelists who also tasted other products."
        )
    if clear.empty:
        largest = own[["lower", "upper"]].abs().max().max()
        return (
            f"Nothing was found to set {name} apart from the other products' average, though a "
            f"difference of up to {largest:.2f} points could be missed."
        )
    sides = {"higher": clear[clear["difference"] > 0], "lower": clear[clear["difference"] < 0]}
    phrases = [
        f"{side} in {listing(rows['attribute'], 3)}" for side, rows in sides.items() if len(rows)
    ]
    return f"Against the other products' average, {name} is {', and '.join(phrases)}."
