"""One panelist: their feedback card, and what excluding them would change."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    Outcome,
    Profiles,
    Result,
    analysis,
    called,
    count,
    described,
    listing,
    require,
    require_choice,
    spoken,
)
from tdscore.topics.profiles.analyses.means import attribute_fits, product_p, table_of_means
from tdscore.topics.trust.analyses.performance import PanelPerformance

_N_TO_PRACTISE = 3
_MISSES_TO_PRACTISE = 2


@dataclass(frozen=True, eq=False)
class FeedbackCard(Result):
    """`attributes` and `grid` are the panelist's rows of the panel check. Nobody else is named."""

    panelist: str
    n_reviews: int
    attributes: pd.DataFrame
    grid: pd.DataFrame


@dataclass(frozen=True, eq=False)
class ExclusionEffect(Result):
    """`attributes`: attribute, p_adjusted, p_adjusted_without, change, largest_shift (of a mean).

    `change` is "gained" or "lost" where the product difference crosses the level, and else empty.
    """

    attributes: pd.DataFrame
    n_panelists: int


@analysis
def feedback_card(check: PanelPerformance, panelist: str) -> FeedbackCard:
    """Give a panelist their verdict, and the attributes that they do best and should practise."""
    require_choice("The panelist", panelist, check.panelists["panelist"])
    own = check.panelists.set_index("panelist").loc[panelist]
    rows = check.by_attribute[check.by_attribute["panelist"] == panelist].set_index("attribute")
    grid = check.grid[check.grid["panelist"] == panelist]
    misses = grid[grid["is_judged"]].groupby("attribute")["is_missed"].agg(["sum", "mean"])
    ranked = misses.join(rows["agreement"]).sort_values(
        ["sum", "agreement"], ascending=[True, False]
    )
    best = ranked.index[ranked["sum"] == 0][:_N_TO_PRACTISE]
    is_weak = (ranked["sum"] >= _MISSES_TO_PRACTISE) | (ranked["mean"] >= 0.5)
    weakest = ranked.index[is_weak][::-1][:_N_TO_PRACTISE]
    advice = [
        f"{verb} {listing(map(spoken, names))}"
        for verb, names in (("Weakest, to practise:", weakest), ("Strongest:", best))
        if len(names)
    ]
    columns = ["p", "relative_repeatability", "agreement", "scale_use", "level", "products_differ"]
    return FeedbackCard(
        panelist,
        int(own["n_reviews"]),
        rows[columns].reset_index(),
        grid,
        outcome=described(
            f"The verdict on {called('panelist', panelist)} is: {own['verdict']}.",
            own["reason"],
            f"{' · '.join(advice)}." if advice else "",
            method="Panel performance",
        ),
        method=check.method,
    )


@analysis
def exclusion_effect(qda: Profiles, panelist: str, alpha: float = 0.05) -> ExclusionEffect:
    """Refit every attribute's mixed model without `panelist`, and compare at the level `alpha`."""
    require(len(qda.people) > 1, "Excluding someone needs several panelists' own scores.")
    require_choice("The panelist", panelist, qda.people)
    require(len(qda.people) > 2, "Excluding one of two panelists would leave no panel.")
    is_kept = qda.evaluations["panelist"] != panelist
    fits, refits = attribute_fits(qda), attribute_fits(qda, is_kept.to_numpy(float))
    p = pd.Series(product_p(fits), list(qda.attributes))
    without = pd.Series(product_p(refits), p.index)
    is_found, is_found_without = p < alpha, without < alpha
    table = pd.DataFrame(
        {
            "p_adjusted": p,
            "p_adjusted_without": without,
            "change": np.select(
                [is_found_without & ~is_found, is_found & ~is_found_without], ["gained", "lost"], ""
            ),
            "largest_shift": (table_of_means(qda, refits) - table_of_means(qda, fits)).abs().max(),
        },
        p.index,
    )
    scored = set(qda.evaluations["product"][is_kept].unique())
    unscored = [name for name in qda.products if name not in scored]
    return ExclusionEffect(
        table.rename_axis("attribute").reset_index(),
        len(qda.people),
        outcome=_describe_change(table, panelist, alpha, unscored),
        method=(
            "Every attribute's mixed model was fitted with and without the panelist, with "
            f"Benjamini–Hochberg's correction over attributes (p < {alpha:g}). Exclude someone for "
            "how they score, never for the result that it gives: p is then too small."
        ),
    )


def _describe_change(
    table: pd.DataFrame, panelist: str, alpha: float, unscored: list[str]
) -> Outcome:
    changes = [
        f"{listing(names, 3)} would be {change}"
        for change in ("gained", "lost")
        if (names := list(table.index[table["change"] == change]))
    ]
    n_found = int((table["p_adjusted_without"] < alpha).sum())
    same = "" if changes else "still "
    return described(
        f"Without {called('panelist', panelist)}, the products would {same}differ in "
        f"{count(n_found, 'attribute')}.",
        f"{'; '.join(changes)}." if changes else "",
        f"No product's mean would move by more than {table['largest_shift'].max():.2f} points.",
        caution=f"Nobody else scored {listing(unscored, 3)}." if unscored else "",
    )
