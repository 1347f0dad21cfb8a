"""Each product's liking against the control's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import Claim, LikingScores, Result, analysis, called, listing, require
from tdscore.stats.comparisons import ADJUSTED, ONE_PRODUCT, against_control, unlinked_notes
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
    require(control in liking.products, f"There is no product named {control}.")
    require(len(liking.products) > 1, ONE_PRODUCT)
    require(margin is None or margin > 0, "The margin must be above 0, or left empty.")
    fit, test, is_adjusted = fit_liking(liking)
    position = liking.products.index(control)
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
        finding=_finding(rows, name, margin),
        method=method,
        notes=((ADJUSTED,) if is_adjusted else ()) + unlinked_notes([fit], liking.products),
        claims=_claims(rows, name, margin),
    )


def _claims(rows: pd.DataFrame, control: str, margin: float | None) -> tuple[Claim, ...]:
    claims = []
    for row in rows.sort_values("p").to_dict("records"):
        product, name = row["product"], called("product", row["product"])
        if row["differs"]:
            sentence = (
                f"{name} is liked {'more' if row['difference'] > 0 else 'less'} than {control}."
            )
            claims.append(Claim(f"liking_control/differs/{product}", sentence, row["p"]))
        if row.get("matches"):
            sentence = f"{name} is liked within ±{margin:g} of {control}."
            claims.append(Claim(f"liking_control/match/{product}", sentence, row["p_match"]))
    return tuple(claims)


def _finding(rows: pd.DataFrame, control: str, margin: float | None) -> str:
    if rows["p"].isna().all():
        return (
            f"This design cannot tell how the products compare with {control}. That needs scores "
            "that vary, from several consumers who tasted both."
        )
    names = rows["product"].map(lambda name: called("product", name))
    sides = {"more": rows["difference"] > 0, "less": rows["difference"] < 0}
    sentences = [
        f"Liked {word} than {control}: {listing(found, 4)}."
        for word, is_on_side in sides.items()
        if len(found := names[is_on_side & rows["differs"]])
    ]
    rest = rows[~rows["differs"] & rows["p"].notna()]
    if len(rest):
        sentences.append(
            f"No {'other ' if sentences else ''}product was found to differ from {control}, though "
            f"a gap of up to {rest[['lower', 'upper']].abs().max(axis=None):.2f} points could be "
            "missed."
        )
    if margin is not None:
        matching = listing(names[rows["matches"]], 4) or "none"
        sentences.append(f"Shown to lie within ±{margin:g} of it: {matching}.")
    return " ".join(sentences)
