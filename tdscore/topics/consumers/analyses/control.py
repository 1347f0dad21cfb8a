"""Each product's liking against the control's."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tdscore.data import (
    Claim,
    LikingScores,
    Limit,
    Outcome,
    Result,
    analysis,
    called,
    listing,
    tested,
)
from tdscore.stats.comparisons import (
    ADJUSTED,
    against_control,
    control_position,
    unlinked_notes,
)
from tdscore.topics.consumers.analyses.liking import fit_liking


@dataclass(frozen=True, eq=False)
class LikingControl(Result):
    """`differences`: product, difference (from the control), lower, upper, p (Dunnett's), differs.

    With a margin they add p_match, which is corrected over the products, and matches.
    """

    control: str
    differences: pd.DataFrame
    n_consumers: int


@analysis
def liking_against_control(
    liking: LikingScores, control: str, margin: float | None = None, alpha: float = 0.05
) -> LikingControl:
    """Compare each product of `liking` with the `control` by Dunnett's test, at the level `alpha`.

    A product matches if its liking is shown to lie within ± `margin` points of the control's.
    """
    position = control_position(liking.products, control, margin)
    fit, test, is_adjusted = fit_liking(liking)
    gaps = against_control(fit, position)
    rows = pd.DataFrame(
        {
            "product": liking.products,
            "difference": gaps.estimate,
            "lower": gaps.estimate - gaps.half_width(1 - alpha),
            "upper": gaps.estimate + gaps.half_width(1 - alpha),
            # In an incomplete design, the products have to differ within consumers too.
            "p": np.maximum(gaps.p_dunnett, test.p if is_adjusted else 0),
        }
    )
    rows["differs"] = rows["p"] < alpha
    method = f"Adjusted means were compared with the control's by Dunnett's test (α = {alpha:g})."
    if margin is not None:
        rows["p_match"] = (gaps.p_within(margin) * (len(rows) - 1)).clip(max=1)
        rows["matches"] = rows["p_match"] < alpha
        method += f" A match needed two one-sided tests against ±{margin:g}, after Bonferroni."
    rows = rows.drop(index=position).sort_values("difference", ascending=False, ignore_index=True)
    name = called("product", control)
    return LikingControl(
        control,
        rows,
        len(liking.people),
        outcome=_outcome(rows, name, margin, alpha, liking.ratings["score"]),
        method=method,
        notes=((ADJUSTED,) if is_adjusted else ()) + unlinked_notes([fit], liking.products),
    )


def _outcome(
    rows: pd.DataFrame, control: str, margin: float | None, alpha: float, scores: pd.Series
) -> Outcome:
    rows = rows.assign(name=rows["product"].map(lambda name: called("product", name)))
    effects = [
        Claim(
            f"liking_control/differs/{row.product}",
            f"Against {control}, liking",
            f"is {'higher' if row.difference > 0 else 'lower'} for",
            row.name,
            row.p,
            row.p,
            row.difference,
            row.lower,
            row.upper,
        )
        for row in rows.sort_values("difference", key=abs, ascending=False).itertuples()
    ]
    rest = listing(rows["name"][~rows["differs"] & rows["p"].notna()], 3)
    differences = tested(
        effects,
        alpha,
        sought=f"difference in liking from {control}",
        test="Dunnett's test",
        needs="scores that vary, from several consumers who tasted both",
        limit=Limit.of_scores(rows[["lower", "upper"]].abs().max(axis=None), scores),
        caution=f"No difference was found for {rest}." if rest and rows["differs"].any() else "",
    )
    if margin is None or differences.kind == "cannot tell":
        return differences
    within = f"Within ±{margin:g} in liking, {control}"
    matches = [
        Claim(f"liking_control/match/{row.product}", within, "is matched by", row.name, row.p_match)
        for row in rows.sort_values("p_match").itertuples()
    ]
    sought, test = f"match to {control} within ±{margin:g}", "Equivalence by two one-sided tests"
    return tested(matches, alpha, sought=sought, test=test).beside(replace(differences, caution=""))
