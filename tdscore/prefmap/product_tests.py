"""Product means of liking and of each QDA attribute, with their tests and Tukey letters."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import (
    Claim,
    FloatArray,
    LikingScores,
    Note,
    Profiles,
    Result,
    called,
    codes_of,
    count,
    listing,
)
from tdscore.panel.means import attribute_fits
from tdscore.stats.anova import ProductEffect, product_effect
from tdscore.stats.frames import long_frame
from tdscore.stats.mixed import MixedFit, ProductTest, fit_mixed
from tdscore.stats.testing import benjamini_hochberg, p_text
from tdscore.stats.tukey import letters, tukey_p

_ADJUSTED = Note("Means are adjusted for who rated what, so they differ from plain averages.")
_ONE_PRODUCT = "There is one product, so nothing to compare it with."


@dataclass(frozen=True, eq=False)
class LikingMeans(Result):
    """`means`: product, n, liking (adjusted), letters; the highest first.

    `anova`: f, df1, df2, p.
    """

    means: pd.DataFrame
    anova: pd.DataFrame
    n_consumers: int


@dataclass(frozen=True, eq=False)
class QdaMeans(Result):
    """`means`: product, attribute, mean (adjusted), z among the products, letters.

    `anova`: attribute, f, df1, df2, p, p_adjusted (over the attributes); NaN where untestable.
    `alike` names the attributes that were tested with no difference found.
    """

    means: pd.DataFrame
    anova: pd.DataFrame
    n_reviews: int
    alike: tuple[str, ...]


def liking_means(liking: LikingScores, alpha: float = 0.05) -> LikingMeans:
    """Compare the products' mean liking, adjusted for who rated what, at the level `alpha`.

    Products that share a letter are not shown to differ. Pairs are compared only where the
    products differ overall.
    """
    scores = liking.scores
    product = codes_of(scores["product"], liking.products)
    consumer = codes_of(scores["consumer"], liking.people)
    [fit] = fit_mixed(scores[["score"]].to_numpy(), product, consumer)
    test = fit.product_test()
    is_adjusted = fit.within_people and len(scores) < len(liking.products) * len(liking.people)
    if is_adjusted:
        test = _weaker(test, product_effect(scores[["score"]].to_numpy(), product, consumer))
    pair_p = np.maximum(_pair_p(fit), test.p)
    means = pd.DataFrame(
        {
            "product": liking.products,
            "n": np.bincount(product),
            "liking": fit.means.round(10),
            "letters": _letters(fit, pair_p, alpha),
        }
    ).sort_values("liking", ascending=False, kind="stable")
    if test.p < alpha:
        finding, claims = _liking_differs(means, test.p, pair_p, alpha)
    else:
        finding, claims = _liking_alike(fit, test.p, alpha), []
    return LikingMeans(
        means.reset_index(drop=True),
        pd.DataFrame([asdict(test)]),
        len(liking.people),
        finding=finding,
        method=(
            "Liking was analysed by "
            + (
                "a mixed model with consumers as a random effect (REML, Satterthwaite's df)"
                if fit.within_people
                else "one-way ANOVA"
            )
            + f", followed by Tukey's test (α = {alpha:g})."
            + (" The products had to differ within consumers too." if is_adjusted else "")
        ),
        settings={"alpha": alpha},
        notes=(_ADJUSTED,) if is_adjusted else (),
        claims=tuple(claims),
    )


def _weaker(mixed: ProductTest, within: ProductEffect) -> ProductTest:
    """The mixed model also compares between people, which misleads where groups of generous raters
    got certain products. So a difference has to show within people as well.
    """
    if within.within_people and within.p[0] > mixed.p:
        return ProductTest(within.f[0], within.df_product, within.df_error, within.p[0])
    return mixed


def _liking_differs(
    means: pd.DataFrame, p: float, pair_p: FloatArray, alpha: float
) -> tuple[str, list[Claim]]:
    """`means` is sorted, and its index gives each product's place in `pair_p`."""
    names = means["product"].map(lambda name: called("product", name))
    highest = means["liking"].iloc[0]
    leaders = means.index[means["liking"] == highest]
    others = means.index[len(leaders) :]
    p_against = pd.Series(pair_p[np.ix_(leaders, others)].max(axis=0), others)
    beaten, rivals = others[p_against < alpha], others[p_against >= alpha]
    overall = Claim("liking_means/products", f"The products differ in liking ({p_text(p)}).", p)
    claims = [overall] + [
        Claim(
            f"liking_means/{means['product'][leader]}/{means['product'][other]}",
            f"{names[leader]} is liked more than {names[other]}.",
            float(pair_p[leader, other]),
        )
        for leader in leaders
        for other in beaten
    ]
    if beaten.empty:
        standing = "but not clearly above any other product"
    elif rivals.empty:
        standing = f"clearly above {'all others' if len(beaten) > 1 else names[beaten[0]]}"
    else:
        standing = f"clearly above all others except {listing(names[rivals], 12)}"
        if len(beaten) <= len(rivals):
            standing = f"but is clearly above only {listing(names[beaten], 12)}"
    lead = f"{listing(names[leaders])} {'has' if len(leaders) == 1 else 'share'} the highest mean"
    return f"{overall.sentence} {lead} ({highest:.2f}), {standing}.", claims


def _liking_alike(fit: MixedFit, p: float, alpha: float) -> str:
    if len(fit.means) == 1:
        return f"Mean liking is {fit.means[0]:.2f}. {_ONE_PRODUCT}"
    if fit.is_constant:
        return f"Every score is {fit.means[0]:g}, so nothing tells the products apart."
    if np.isnan(p):
        return "This design cannot tell whether liking differs, and needs several consumers."
    return f"No difference in liking was found ({p_text(p)}){_could_be_missed([fit], alpha)}."


def qda_means(qda: Profiles, alpha: float = 0.05) -> QdaMeans:
    """Give each product's adjusted mean on each attribute, and test whether the products differ.

    The letters and `p` are each attribute's own, at the level `alpha`. Claims rest on
    `p_adjusted`. Checked against lmerTest.
    """
    fits = attribute_fits(qda)
    anova = pd.DataFrame([asdict(fit.product_test()) for fit in fits])
    anova.insert(0, "attribute", list(qda.attributes))
    anova["p_adjusted"] = benjamini_hochberg(anova["p"].to_numpy())
    table = pd.DataFrame(np.column_stack([fit.means for fit in fits]))
    columns = {
        "mean": table,
        "z": (table - table.mean()) / table.std().where(table.std() > 1e-9),
        "letters": np.column_stack([_letters(fit, _pair_p(fit), alpha) for fit in fits]),
    }
    differing = anova[anova["p_adjusted"] < alpha].sort_values(["p", "f"], ascending=[True, False])
    return QdaMeans(
        long_frame(columns, product=qda.products, attribute=qda.attributes),
        anova,
        len(qda),
        tuple(anova["attribute"][anova["p_adjusted"] >= alpha]),
        finding=_qda_finding(qda, fits, anova, list(differing["attribute"]), alpha),
        method=_qda_method(fits, anova, alpha),
        settings={"alpha": alpha},
        notes=_qda_notes(qda, fits),
        claims=tuple(
            Claim(f"qda_means/{attribute}", f"The products differ in {attribute}.", p)
            for attribute, p in zip(differing["attribute"], differing["p_adjusted"], strict=True)
        ),
    )


def _qda_finding(
    qda: Profiles, fits: list[MixedFit], anova: pd.DataFrame, differing: list[str], alpha: float
) -> str:
    n_tested = int(anova["p"].count())
    if len(qda.products) == 1:
        return _ONE_PRODUCT
    if all(fit.is_constant for fit in fits):
        return "No attribute's scores vary, so nothing tells the products apart."
    if not n_tested:
        return (
            "With one score a product, this design cannot tell whether the products differ. That "
            "needs several panelists' scores of each."
        )
    tested = count(n_tested, "attribute") + (" tested" if n_tested < len(anova) else "")
    if not differing:
        return (
            f"No difference between the products was found on the {tested}"
            f"{_could_be_missed(fits, alpha)}."
        )
    named = ", most clearly" if len(differing) > 3 else ":"
    is_one_person = len(qda.people) == 1 and qda.people != [""]
    subject = "To this one panelist, the products" if is_one_person else "The products"
    return f"{subject} differ on {len(differing)} of {tested}{named} {listing(differing[:3])}."


def _qda_method(fits: list[MixedFit], anova: pd.DataFrame, alpha: float) -> str:
    if anova["p"].isna().all():
        return "The scores are shown without a test."
    model = (
        "a mixed model with random effects of panelist and, where there are replicates, of "
        "product × panelist (REML, Satterthwaite's df)"
        if any(fit.within_people or fit.has_interaction for fit in fits)
        else "one-way ANOVA"
    )
    return (
        f"Each attribute was analysed by {model}, with Tukey's letters (α = {alpha:g}). The count "
        "of attributes that differ is corrected by Benjamini and Hochberg's method."
    )


def _qda_notes(qda: Profiles, fits: list[MixedFit]) -> tuple[Note, ...]:
    notes = []
    n_scores = qda.scores.groupby(["attribute", "product", "panelist"]).size()
    n_cells = len(qda.attributes) * len(qda.products) * len(qda.people)
    is_balanced = len(n_scores) == n_cells and n_scores.nunique() == 1
    if not is_balanced and any(fit.within_people for fit in fits):
        notes.append(_ADJUSTED)
    constant = [name for name, fit in zip(qda.attributes, fits, strict=True) if fit.is_constant]
    if constant and len(qda) > 1:
        notes.append(Note(f"Not tested, since the scores never vary: {listing(constant, 12)}."))
    return tuple(notes)


def _pair_p(fit: MixedFit) -> FloatArray:
    """Return Tukey's p for every two products, and NaN where there is no test."""
    pairs = fit.differences()
    n_scored = max(2, int(np.isfinite(fit.means).sum()))
    return tukey_p(pairs.estimate / pairs.se, n_scored, pairs.df)


def _letters(fit: MixedFit, pair_p: FloatArray, alpha: float) -> np.ndarray:
    tested = np.isfinite(pair_p).sum(axis=0) > 0
    lettered = np.array([""] * len(tested), dtype=object)
    lettered[tested] = letters(fit.means[tested], pair_p[np.ix_(tested, tested)] < alpha)
    return lettered


def _could_be_missed(fits: list[MixedFit], alpha: float) -> str:
    """Word the largest confidence limit of a difference, as the end of a sentence."""
    limits = [
        np.abs(pairs.estimate) + special.stdtrit(pairs.df, 1 - alpha / 2) * pairs.se
        for pairs in (fit.differences() for fit in fits)
    ]
    largest = np.nanmax(limits)
    return f", though one of up to {largest:.2f} points could be missed" if largest > 0.005 else ""
