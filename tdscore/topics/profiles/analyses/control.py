"""Every product against the control: where does it differ, and does it match?"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    Claim,
    Limit,
    Note,
    Outcome,
    Profiles,
    Result,
    analysis,
    called,
    cannot_tell,
    count,
    listing,
    require,
    tested,
)
from tdscore.stats.comparisons import against_control, control_position, unlinked_notes
from tdscore.stats.mixed import MixedFit
from tdscore.stats.testing import graded, holm
from tdscore.topics.profiles.analyses.means import attribute_fits

MATCHES, MISSES, UNDECIDED = "matches", "does not match", "cannot tell"


@dataclass(frozen=True, eq=False)
class ControlComparison(Result):
    """`differences` are product minus control.

    Their columns: product, attribute, difference, se, p (Dunnett's), p_adjusted (over the
    attributes too), differs, and limit, the most that the gap could be. With a margin they add
    p_within and p_beyond, the evidence that the gap is inside it and outside it.

    `products`: product, n_differences, largest_difference, limit and, with a margin, verdict
    ("matches", "does not match" or "cannot tell") and that verdict's p_adjusted.
    """

    control: str
    margin: float | None
    differences: pd.DataFrame
    products: pd.DataFrame
    n_evaluations: int


@analysis
def compare_with_control(
    qda: Profiles,
    control: str,
    margin: float | None = None,
    alpha: float = 0.05,
    *,
    correct: bool = True,
) -> ControlComparison:
    """Compare each product of `qda` with the `control` by Dunnett's test, at the level `alpha`.

    `margin` is the largest gap that does not matter, in scale points. A product matches if every
    attribute is shown to lie within it. Finding no difference is not a match.
    Without `correct`, p is not corrected over the attributes.
    """
    position = control_position(qda.products, control, margin)
    fits = dict(zip(qda.attributes, attribute_fits(qda), strict=True))
    unscored = [name for name, fit in fits.items() if np.isnan(fit.means[position])]
    require(len(unscored) < len(fits), f"{control} has no scores. Choose another control.")
    rows = pd.concat(
        _gaps(fit, position, margin, alpha).assign(product=qda.products, attribute=name)
        for name, fit in fits.items()
        if name not in unscored
    ).drop(index=position)
    rows = rows.set_index(["product", "attribute"]).reset_index()
    n_tested = rows["attribute"][rows["p"].notna()].nunique()
    rows["p_adjusted"] = (rows["p"] * (n_tested if correct else 1)).clip(upper=1)
    rows = graded(rows, alpha)
    products = _by_product(rows, margin, alpha)
    notes = unlinked_notes(list(fits.values()), qda.products)
    if unscored:
        notes += (Note(f"Left out, since the control has no scores: {listing(unscored)}."),)
    name = called("product", control)
    return ControlComparison(
        control,
        margin,
        rows,
        products,
        len(qda),
        outcome=_outcome(name, rows, products, margin, alpha, qda.ratings["score"]),
        method=_method(margin, alpha, correct),
        notes=notes,
    )


def _gaps(fit: MixedFit, control: int, margin: float | None, alpha: float) -> pd.DataFrame:
    gaps = against_control(fit, control)
    is_same = fit.is_constant & ~np.isnan(gaps.estimate)
    size = np.abs(gaps.estimate)
    level = 1 - 2 * alpha / (len(size) - 1)
    table = pd.DataFrame(
        {
            "difference": gaps.estimate.round(10),
            "se": gaps.se,
            "p": gaps.p_dunnett,
            "limit": np.where(is_same, 0, size + gaps.half_width(level)),
        }
    )
    if margin is not None:
        table["p_within"] = np.where(is_same, 0, gaps.p_within(margin))
        beyond = [stats.t.cdf((edge - size) / gaps.se, gaps.df) for edge in (margin, -margin)]
        table["p_beyond"] = np.sum(beyond, axis=0).clip(max=1)
    return table


def _by_product(rows: pd.DataFrame, margin: float | None, alpha: float) -> pd.DataFrame:
    def largest(values: pd.Series) -> pd.Series:
        return values.groupby(rows["product"], sort=False).max(skipna=False)

    products = pd.DataFrame(
        {
            "n_differences": rows.groupby("product", sort=False)["differs"].sum(),
            "largest_difference": rows["difference"].abs().groupby(rows["product"]).max(),
            "limit": largest(rows["limit"]),
        },
        index=pd.Index(rows["product"].unique(), name="product"),
    )
    if margin is not None:
        # A match needs every attribute to pass, so its p is their largest. Bonferroni's
        # correction over the products makes a match the same as a limit inside the margin.
        p_match = largest(rows["p_within"]).to_numpy() * len(products)
        beyond = pd.Series(holm(rows["p_beyond"].to_numpy()))
        p_miss = beyond.groupby(rows["product"], sort=False).min().to_numpy()
        is_decided = [p_match < alpha, p_miss < alpha]
        products["verdict"] = np.select(is_decided, [MATCHES, MISSES], UNDECIDED)
        products["p_adjusted"] = np.select(is_decided, [p_match, p_miss], np.nan)
    return products.reset_index()


def _outcome(
    control: str,
    rows: pd.DataFrame,
    products: pd.DataFrame,
    margin: float | None,
    alpha: float,
    scores: pd.Series,
) -> Outcome:
    effects = [
        Claim(
            f"qda_control/differs/{row.product}/{row.attribute}",
            f"Against {control}, {called('product', row.product)}",
            f"is {'higher' if row.difference > 0 else 'lower'} in",
            row.attribute,
            row.p_adjusted,
            row.p,
            row.difference,
        )
        for row in rows.sort_values("difference", key=abs, ascending=False).itertuples()
    ]
    differing = products[products["n_differences"] > 0].sort_values(
        "n_differences", ascending=False
    )
    counts = (
        f"{called('product', row.product)} ({count(row.n_differences, 'attribute')})"
        for row in differing.itertuples()
    )
    overview = f"{len(differing)} products differ from it: {listing(counts, 3)}."
    differences = tested(
        effects,
        alpha,
        sought=f"difference from {control}",
        test="Dunnett's test in the mixed ANOVA",
        needs="scores that vary, from several panelists who tasted both",
        limit=Limit.of_scores(rows["limit"].max(), scores),
        details=[overview] if len(differing) > 1 else (),
    )
    if differences.kind == "cannot tell":
        return differences
    if margin is not None:
        return _matches(control, products, margin, alpha).beside(differences)
    alike = [
        called("product", name) for name in products["product"][products["n_differences"] == 0]
    ]
    if not alike:
        return differences
    unshown = f"No difference was found for {listing(alike, 3)}; to" if differences.claims else "To"
    caution = f"{unshown} test for equivalence, set a margin."
    return replace(differences, caution=caution)


def _matches(control: str, products: pd.DataFrame, margin: float, alpha: float) -> Outcome:
    effects = [
        Claim(
            f"qda_control/{key}/{row.product}",
            f"Within ±{margin:g}, {control}",
            direction,
            called("product", row.product),
            row.p_adjusted,
        )
        for verdict, key, direction in (
            (MATCHES, "match", "is matched by"),
            (MISSES, "miss", "is not matched by"),
        )
        for row in products[products["verdict"] == verdict]
        .sort_values("largest_difference", ascending=verdict == MATCHES)
        .itertuples()
    ]
    undecided = products["product"][products["verdict"] == UNDECIDED]
    if not effects:
        question = f"whether any product matches {control} within ±{margin:g}"
        return cannot_tell(question, "more panelists, or a wider margin")
    names = listing((called("product", name) for name in undecided), 3)
    return tested(
        effects,
        alpha,
        sought="match",
        test="Equivalence by two one-sided tests on every attribute",
        caution=names and f"For {names}, these data cannot tell.",
    )


def _method(margin: float | None, alpha: float, correct: bool) -> str:
    correction = "Bonferroni's" if correct else "no"
    method = (
        "Each product's adjusted means were compared with the control's by Dunnett's test in the "
        f"mixed model, with {correction} correction over the attributes (α = {alpha:g})."
    )
    if margin is None:
        return method
    return (
        f"{method} A match needed two one-sided tests against ±{margin:g} to pass on every "
        "attribute, with Bonferroni's correction over the products. A product does not match if "
        "an attribute lies beyond the margin, after Holm's correction over all of them."
    )
