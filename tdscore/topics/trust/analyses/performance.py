"""Each panelist's discrimination, repeatability and agreement."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import Claim, Note, Profiles, Result, analysis, called, listing, require
from tdscore.topics.profiles.analyses.means import panelist_means

_FEWEST_PRODUCTS_TO_CORRELATE = 3
_FEWEST_PANELISTS = 5
_LEAST_PANEL_AGREEMENT = 0.2


@dataclass(frozen=True, eq=False)
class PanelPerformance(Result):
    """`panelists`: panelist, n_reviews, discrimination, repeatability,
    relative_repeatability, agreement.

    `by_attribute`: panelist, attribute, f, p, repeatability, agreement.
    """

    panelists: pd.DataFrame
    by_attribute: pd.DataFrame


@analysis
def panel_performance(qda: Profiles, alpha: float = 0.05) -> PanelPerformance:
    """Discrimination is the share of attributes on which a panelist tells the products apart.

    Repeatability is the SD between their replicates. The relative one is over the SD of all their
    scores, so that a wide use of the scale does not raise it. Agreement is the correlation of their
    product means with the other panelists', averaged over attributes. `alpha` is the tests' level.

    `qda` holds the descriptive scores.
    """
    require(len(qda.people) > 1, "Panelist performance needs scores from at least two panelists.")
    values = pd.DataFrame(qda.values, columns=qda.attributes)
    panelist, cells = qda.evaluations["panelist"], panelist_means(qda)
    cell_mean = values.groupby([qda.evaluations["product"], panelist]).transform("mean")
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
    spread = values.groupby(panelist).var().where(error.notna()).mean(axis=1).round(12)
    panelists = pd.DataFrame(
        {
            "n_reviews": panelist.value_counts(),
            "discrimination": (p < alpha).sum(axis=1) / p.count(axis=1).replace(0, np.nan),
            "repeatability": error.mean(axis=1) ** 0.5,
            "relative_repeatability": (error.mean(axis=1) / spread.where(spread > 0)) ** 0.5,
            "agreement": measures["agreement"].mean(axis=1),
        }
    ).reindex(qda.people)
    require(
        panelists[["agreement", "repeatability"]].notna().any(axis=None),
        "Panelist performance needs replicates, or three products tasted by each panelist.",
    )
    # Fisher's z of one correlation has a variance of 1 / (n - 3).
    precision = (n_products - 3).clip(lower=1).where(measures["agreement"].notna()).sum(axis=1)
    verdict, claims = _judge_agreement(panelists["agreement"].dropna(), precision, alpha)
    notes = []
    if error.isna().all(axis=None):
        notes.append(Note("Discrimination and repeatability need replicates, and there are none."))
    if panelists["agreement"].isna().all():
        notes.append(Note(f"Agreement needs {_FEWEST_PRODUCTS_TO_CORRELATE} products."))
    is_flat = (values.groupby(panelist).nunique().max(axis=1) == 1) & (n_products.max(axis=1) > 1)
    if flat := [called("panelist", name) for name in is_flat.index[is_flat]]:
        notes.append(Note(f"{listing(flat)} gave every product the same scores."))
    return PanelPerformance(
        panelists.rename_axis("panelist").reset_index(),
        by_attribute.rename_axis(["panelist", "attribute"]).reset_index(),
        finding=f"{verdict} {_describe_typical(panelists)}".strip(),
        claims=tuple(claims),
        method=(
            "For each panelist and attribute, products were tested against replicates by one-way "
            f"ANOVA. Discrimination is the share of attributes with p < {alpha:g}, and "
            "repeatability the root mean square error. Agreement is the mean, over attributes, "
            "of the correlation between the panelist's product means and those of the rest of "
            "the panel. A panelist is named if theirs is under half the panel's median, and an "
            "outlier among those above them (t test on Fisher's z, with Bonferroni's correction)."
        ),
        notes=tuple(notes),
    )


def _judge_agreement(
    agreement: pd.Series, precision: pd.Series, alpha: float
) -> tuple[str, list[Claim]]:
    """Name those who agree far less than the rest. A correlation ignores level and range."""
    cannot_tell = "This design cannot tell whether anyone is out of line with the panel, and needs"
    if len(agreement) < _FEWEST_PANELISTS:
        return f"{cannot_tell} {_FEWEST_PANELISTS} panelists who each tell 3 products apart.", []
    median = agreement.median()
    if median < _LEAST_PANEL_AGREEMENT:
        return f"{cannot_tell} products on which the panel agrees more.", []
    tests = _outlier_tests(agreement, precision, alpha)
    named = tests[(tests["p"] < alpha) & (agreement[tests.index] < median / 2)]
    if named.empty:
        limit = min(tests["limit"].iloc[0], median / 2)
        if limit <= 0:
            return f"{cannot_tell} more products or attributes, or a more even panel.", []
        return (
            "No panelist was found to be out of line with the panel, though an agreement as low as "
            f"{limit:.2f} could be missed.",
            [],
        )
    labels = {name: f"{called('panelist', name)} ({agreement[name]:z.2f})" for name in named.index}
    less = "with the panel far less than the others do."
    claims = [
        Claim(f"performance/{name}", f"{labels[name]} agrees {less}", p)
        for name, p in named["p"].items()
    ]
    return f"{listing(labels.values())} {'agrees' if len(claims) == 1 else 'agree'} {less}", claims


def _outlier_tests(agreement: pd.Series, precision: pd.Series, alpha: float) -> pd.DataFrame:
    """Test each of the lowest quarter against those above, so that two cannot hide each other.

    Returns the corrected p, and the `limit` under which an agreement is significant.
    """
    z = np.arctanh(agreement.clip(-0.999, 0.999)).sort_values()
    n_tested = len(z) // 4
    rows = []
    for rank, name in enumerate(z.index[:n_tested]):
        above = z.to_numpy()[rank + 1 :]
        variance = max(above.var(ddof=1), 1 / precision[name])
        se = np.sqrt(variance * (1 + 1 / len(above)))
        df, n_tests = len(above) - 1, n_tested * (len(above) + 1)
        p = n_tests * special.stdtr(df, (z[name] - above.mean()) / se)
        limit = np.tanh(above.mean() + special.stdtrit(df, alpha / n_tests) * se)
        rows.append({"p": min(p, 1), "limit": limit})
    tests = pd.DataFrame(rows, z.index[:n_tested])
    return tests.assign(p=tests["p"][::-1].cummin())


def _describe_typical(panelists: pd.DataFrame) -> str:
    median = panelists.median()
    clauses = []
    if np.isfinite(median["agreement"]):
        clauses.append(f"has an agreement of {median['agreement']:z.2f}")
    if np.isfinite(median["discrimination"]):
        clauses.append(f"separates the products on {median['discrimination']:.0%} of attributes")
    return f"The median panelist {' and '.join(clauses)}." if clauses else ""


def _agreement(cells: pd.DataFrame) -> pd.DataFrame:
    by_product = cells.groupby(level="product")
    others = (by_product.transform("sum") - cells) / (by_product.transform("count") - 1).replace(
        0, np.nan
    )
    shared = cells.where(others.notna())
    own = shared - shared.groupby(level="panelist").transform("mean")
    rest = others - others.groupby(level="panelist").transform("mean")
    own_squares = (own**2).groupby(level="panelist").sum()
    rest_squares = (rest**2).groupby(level="panelist").sum()
    cross = (own * rest).groupby(level="panelist").sum()
    enough = own.groupby(level="panelist").count() >= _FEWEST_PRODUCTS_TO_CORRELATE
    return (cross / np.sqrt(own_squares * rest_squares)).where(
        enough & (own_squares * rest_squares > 1e-18)
    )
