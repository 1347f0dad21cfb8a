"""Each panelist's discrimination, repeatability and agreement."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import Note, Profiles, Result, called, require
from tdscore.panel.means import panelist_means

_FEWEST_PRODUCTS_TO_CORRELATE = 3


@dataclass(frozen=True, eq=False)
class PanelPerformance(Result):
    """`panelists`: panelist, n_reviews, discrimination, repeatability, agreement.

    `by_attribute`: panelist, attribute, f, p, repeatability, agreement.
    """

    panelists: pd.DataFrame
    by_attribute: pd.DataFrame


def panel_performance(qda: Profiles, alpha: float = 0.05) -> PanelPerformance:
    """Discrimination is the share of attributes on which a panelist tells the products apart.

    Repeatability is the SD between their replicates, so lower is better. Agreement is the
    correlation of their product means with the other panelists', averaged over attributes.
    """
    require(len(qda.people) > 1, "Panelist performance needs scores from at least two panelists.")
    values = pd.DataFrame(qda.values, columns=qda.attributes)
    panelist, cells = qda.reviews["panelist"], panelist_means(qda)
    cell_mean = values.groupby([qda.reviews["product"], panelist]).transform("mean")
    within = ((values - cell_mean) ** 2).groupby(panelist).sum().round(12)
    between = (
        ((cell_mean - values.groupby(panelist).transform("mean")).where(values.notna()) ** 2)
        .groupby(panelist)
        .sum()
        .round(12)
    )
    n_products = cells.groupby(level="panelist").count()
    df_between, df_within = n_products - 1, values.groupby(panelist).count() - n_products
    error = within / df_within.where(df_within > 0)
    f = between / df_between.where(df_between > 0) / error
    # One score for every product and replicate is a failure to discriminate, not a missing test.
    f = f.mask((between == 0) & (df_between > 0) & error.notna(), 0)
    measures = {
        "f": f,
        "p": special.fdtrc(df_between, df_within, f),
        "repeatability": error**0.5,
        "agreement": _agreement(cells),
    }
    by_attribute = pd.DataFrame(
        {name: table.reindex(qda.people).stack() for name, table in measures.items()}
    )

    p = measures["p"]
    panelists = pd.DataFrame(
        {
            "n_reviews": panelist.value_counts(),
            "discrimination": (p < alpha).sum(axis=1) / p.count(axis=1).replace(0, np.nan),
            "repeatability": error.mean(axis=1) ** 0.5,
            "agreement": measures["agreement"].mean(axis=1),
        }
    ).reindex(qda.people)
    clauses = [
        f"{called('panelist', (column * sign).idxmin())} {what} "
        f"({(column * sign).min() * sign:{style}}; median {column.median():{style}})"
        for column, sign, what, style in (
            (panelists["agreement"], 1, "agrees least", ".2f"),
            (panelists["discrimination"], 1, "discriminates least", ".0%"),
            (panelists["repeatability"], -1, "varies most between replicates", ".2f"),
        )
        if column.notna().any()
    ]
    require(
        clauses, "Panelist performance needs replicates, or three products tasted by each panelist."
    )
    notes = []
    if error.isna().all(axis=None):
        notes.append(Note("Discrimination and repeatability need replicates, and there are none."))
    if panelists["agreement"].isna().all():
        notes.append(Note(f"Agreement needs {_FEWEST_PRODUCTS_TO_CORRELATE} products."))
    return PanelPerformance(
        panelists.rename_axis("panelist").reset_index(),
        by_attribute.rename_axis(["panelist", "attribute"]).reset_index(),
        finding=f"{'. '.join(clauses)}.",
        method=(
            "For each panelist and attribute, products were tested against replicates by one-way "
            f"ANOVA. Discrimination is the share of attributes with p < {alpha:g}, and "
            "repeatability the root mean square error. Agreement is the mean, over attributes, "
            "of the correlation between the panelist's product means and those of the rest of "
            "the panel."
        ),
        settings={"alpha": alpha},
        notes=tuple(notes),
    )


def _agreement(cells: pd.DataFrame) -> pd.DataFrame:
    by_product = cells.groupby(level="product")
    others = (by_product.transform("sum") - cells) / (by_product.transform("count") - 1).replace(
        0, np.nan
    )
    own, rest = (
        t - t.groupby(level="panelist").transform("mean")
        for t in (cells.where(others.notna()), others)
    )
    own_squares, rest_squares, cross = (
        t.groupby(level="panelist").sum() for t in (own**2, rest**2, own * rest)
    )
    enough = own.groupby(level="panelist").count() >= _FEWEST_PRODUCTS_TO_CORRELATE
    return (cross / np.sqrt(own_squares * rest_squares)).where(
        enough & (own_squares * rest_squares > 1e-18)
    )
