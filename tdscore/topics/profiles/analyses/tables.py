"""The study's information, laid beside its profiles."""

import pandas as pd

from tdscore.data import Outcome, Profiles, count, described, in_a_headline, listing
from tdscore.data.information import MODALITY, Information
from tdscore.topics.profiles.analyses.product_tests import QdaMeans

_TEST_HEADINGS = {"f": "F", "p": "p", "p_adjusted": "Adjusted p", "significance": "Significance"}


def modalities(qda: Profiles, information: Information) -> pd.Series:
    """Return each attribute's modality, with each modality together. All are "" if none has one."""
    known = information.values("attribute", MODALITY).reindex(list(qda.attributes))
    others = known[known.isna()].fillna("Other" if known.notna().any() else "")
    named = pd.concat([known.dropna(), others]).astype("str")
    return named.iloc[pd.factorize(named)[0].argsort(kind="stable")]


def sample_factors(qda: Profiles, information: Information) -> pd.DataFrame:
    """Return the factors that vary among the samples, a row each, with product and condition."""
    samples = qda.evaluations.set_axis(qda.sample_labels())[["product", "condition"]]
    samples = samples[~samples.index.duplicated()].loc[qda.samples]
    factors = information.table("product").reindex(samples["product"]).set_axis(samples.index)
    if len(qda.samples) > len(qda.products):
        factors = factors.assign(Product=samples["product"], Condition=samples["condition"])
    return factors.loc[:, factors.nunique() > 1]


def wide_means(result: QdaMeans, modality: pd.Series) -> pd.DataFrame:
    """Return the table to present: a row per attribute, with means, letters, F and p.

    An attribute that is not significant even alone has no letters, as in the chart.
    """
    means, tests = result.means, result.anova.set_index("attribute")
    letters = means["letters"].where(means["attribute"].map(tests["significance"]) != "", "")
    text = means["mean"].map("{:z.2f} ".format, na_action="ignore").fillna("") + letters
    cells = means.assign(text=text.str.strip())
    wide = cells.pivot(index="attribute", columns="product", values="text")
    columns = [
        wide[means["product"].unique()],
        tests[list(_TEST_HEADINGS)].rename(columns=_TEST_HEADINGS),
    ]
    if modality.any():
        columns.insert(0, modality.to_frame(MODALITY))
    table = pd.concat(columns, axis=1).loc[modality.index]
    # A product may be named "F".
    names = table.columns.where(~table.columns.duplicated(), table.columns + " ")
    return table.set_axis(names, axis=1).rename_axis(index="Attribute", columns=None)


def widest_gaps(means: pd.DataFrame) -> Outcome:
    """Say where a few products' means, as attribute × product, lie furthest apart."""
    gaps = (means.max(axis=1) - means.min(axis=1)).round(1)
    if not (gaps > 0).any():
        return described(f"These are the mean scores on {count(len(means), 'attribute')}.")
    widest = gaps[gaps > 0].nlargest(3)
    return described(
        in_a_headline(
            lambda n: f"These products lie furthest apart on {listing(widest.index[:n])}."
        ),
        f"The widest gap is {widest.iloc[0]:g} points, and the ANOVA tests it.",
        method="Adjusted means",
    )
