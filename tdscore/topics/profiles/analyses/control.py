"""Every product against the control: where does it differ, and does it match?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import Claim, Note, Profiles, Result, analysis, called, count, listing, require
from tdscore.stats.comparisons import ONE_PRODUCT, against_control, unlinked_notes
from tdscore.stats.mixed import MixedFit
from tdscore.stats.testing import holm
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
    qda: Profiles, control: str, margin: float | None = None, alpha: float = 0.05
) -> ControlComparison:
    """Compare each product of `qda` with the `control` by Dunnett's test, at the level `alpha`.

    `margin` is the largest gap that does not matter, in scale points. A product matches if every
    attribute is shown to lie within it. Finding no difference is not a match.
    """
    require(control in qda.products, f"There is no product named {control}.")
    require(len(qda.products) > 1, ONE_PRODUCT)
    require(margin is None or margin > 0, "The margin must be above 0, or left empty.")
    position = qda.products.index(control)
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
    rows["p_adjusted"] = (rows["p"] * n_tested).clip(upper=1)
    rows["differs"] = rows["p_adjusted"] < alpha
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
        finding=_finding(name, rows, products, margin),
        method=_method(margin, alpha),
        notes=notes,
        claims=(*_match_claims(name, products, margin), *_difference_claims(name, rows)),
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
        beyond = [special.stdtr(gaps.df, (edge - size) / gaps.se) for edge in (margin, -margin)]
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


def _match_claims(control: str, products: pd.DataFrame, margin: float | None) -> list[Claim]:
    if margin is None:
        return []
    decided = products[products["verdict"] != UNDECIDED].sort_values("verdict", ascending=False)
    return [
        Claim(
            f"qda_control/{'match' if row['verdict'] == MATCHES else 'miss'}/{row['product']}",
            f"{called('product', row['product'])} {row['verdict']} {control} within ±{margin:g}.",
            row["p_adjusted"],
        )
        for row in decided.to_dict("records")
    ]


def _difference_claims(control: str, rows: pd.DataFrame) -> list[Claim]:
    clear = rows[rows["differs"]].sort_values("difference", key=abs, ascending=False)
    return [
        Claim(
            f"qda_control/differs/{row['product']}/{row['attribute']}",
            f"{called('product', row['product'])} is "
            f"{'higher' if row['difference'] > 0 else 'lower'} in {row['attribute']} "
            f"than {control}.",
            row["p_adjusted"],
        )
        for row in clear.to_dict("records")
    ]


def _finding(control: str, rows: pd.DataFrame, products: pd.DataFrame, margin: float | None) -> str:
    tested = products[products["product"].isin(rows["product"][rows["p"].notna()])]
    if tested.empty:
        return (
            f"This design cannot tell how the products compare with {control}. That needs scores "
            "that vary, from several panelists who tasted both."
        )
    differing = tested[tested["n_differences"] > 0].sort_values("n_differences", ascending=False)
    if differing.empty:
        found = (
            f"No product was found to differ from {control}, though a gap of up to "
            f"{rows['limit'].max():.2f} points could be missed."
        )
    else:
        named = [
            f"{called('product', name)} ({count(n, 'attribute')})"
            for name, n in zip(differing["product"], differing["n_differences"], strict=True)
        ]
        lead = ", including" if len(named) > 3 else ":"
        found = (
            f"{len(differing)} of {count(len(tested), 'product')} tested "
            f"{'differs' if len(differing) == 1 else 'differ'} from {control}{lead} "
            f"{listing(named[:3])}."
        )
    if margin is None:
        return f"{found} With no margin given, no product is tested for a match."
    return f"{_verdicts(control, products, margin)} {found}"


def _verdicts(control: str, products: pd.DataFrame, margin: float) -> str:
    names = products["product"].map(lambda name: called("product", name))
    matching, missing, undecided = (
        names[products["verdict"] == verdict] for verdict in (MATCHES, MISSES, UNDECIDED)
    )
    lead = "No product is shown to match"
    if len(matching):
        lead = f"{listing(matching, 4)} {'matches' if len(matching) == 1 else 'match'}"
    rest = []
    if len(missing):
        rest.append(f"{listing(missing, 3)} {'is' if len(missing) == 1 else 'are'} outside it")
    if len(undecided):
        rest.append(f"for {listing(undecided, 3)} these data cannot tell")
    ending = f"; {', and '.join(rest)}" if rest else ""
    return f"{lead} {control} within a margin of ±{margin:g} on every attribute{ending}."


def _method(margin: float | None, alpha: float) -> str:
    method = (
        "Each product's adjusted means were compared with the control's by Dunnett's test in the "
        f"mixed model, with Bonferroni's correction over the attributes (α = {alpha:g})."
    )
    if margin is None:
        return method
    return (
        f"{method} A match needed two one-sided tests against ±{margin:g} to pass on every "
        "attribute, with Bonferroni's correction over the products. A product does not match if "
        "an attribute lies beyond the margin, after Holm's correction over all of them."
    )
