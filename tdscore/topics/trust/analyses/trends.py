"""Each reviewer's trust, its trend, and its link with experience."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    Claim,
    Limit,
    Outcome,
    Result,
    analysis,
    called,
    cannot_tell,
    described,
    in_a_headline,
    in_order,
    listing,
    tested,
)
from tdscore.methods.trust import ALPHA, LOW_TRUST
from tdscore.topics.trust.analyses.experience import CLASS_NAMES
from tdscore.topics.trust.analyses.trust import TrustScores

_FEWEST_FOR_A_TREND = 4
_FEWEST_TO_CORRELATE = 8
_N_LOWEST = 3


@dataclass(frozen=True, eq=False)
class ReviewerTrends(Result):
    """`reviewers`: panelist, n_reviews, n_low (under 50), experience, trust, trend (from first
    review to last). A trained panel has the first three only, since trust does not rank its people.
    """

    reviewers: pd.DataFrame
    is_panel: bool


@analysis
def reviewer_trends(trust: TrustScores) -> ReviewerTrends:
    """Average each reviewer's trust, and fit its line through their reviews in order."""
    scored = trust.reviews.dropna(subset="trust")
    scored = scored.assign(is_low=scored["trust"] < LOW_TRUST)
    table = scored.groupby("panelist").agg(
        n_reviews=("trust", "size"),
        n_low=("is_low", "sum"),
        experience=("experience", "mean"),
        trust=("trust", "mean"),
    )
    table = table.reindex(in_order(table.index))
    if trust.cuts is None:
        return ReviewerTrends(
            table[["n_reviews", "n_low"]].reset_index(),
            is_panel=True,
            outcome=described(
                "For a trained panel, judge people under Panel performance, not by trust.",
                f"The chart counts each panelist's evaluations under {LOW_TRUST}, which even a "
                "flawless panel has.",
            ),
            method=f"Each panelist's evaluations under {LOW_TRUST} were counted over all products.",
        )
    table["trend"] = _trends(scored).where(table["n_reviews"] >= _FEWEST_FOR_A_TREND)
    # The medoid is chosen to lie near the experts, so their trust is high even in noise.
    experts = scored["panelist"][scored["experience_class"] == CLASS_NAMES[-1]]
    link = _link_with_experience(table.drop(index=experts.unique()))
    return ReviewerTrends(
        table.reset_index(),
        is_panel=False,
        outcome=described(_describe_lowest(table["trust"])).beside(link),
        method=(
            "Each reviewer's scores were averaged over all products, and correlated by rank with "
            "their mean experience, leaving out the most experienced class, which sets the medoid. "
            "The trend is the change along a least-squares line of trust on experience, from their "
            "first review to their last."
        ),
    )


def _trends(scored: pd.DataFrame) -> pd.Series:
    panelist = scored["panelist"]
    experience = scored["experience"].groupby(panelist)
    time = scored["experience"] - experience.transform("mean")
    squares = (time**2).groupby(panelist).sum()
    slope = (time * scored["trust"]).groupby(panelist).sum() / squares.where(squares > 0)
    return slope * (experience.max() - experience.min())


def _describe_lowest(trust: pd.Series) -> str:
    """Name nobody who is tied with someone left unnamed."""
    shown = trust.round().sort_values(kind="stable")
    if shown.nunique() == 1:
        return f"Every reviewer's mean trust is {shown.iloc[0]:.0f}."
    lowest = shown[shown < shown.iloc[min(_N_LOWEST, len(shown) - 1)]]
    if lowest.empty:
        n_tied = (shown == shown.min()).sum()
        return f"{n_tied:,} reviewers share the lowest mean trust, {shown.min():.0f}."
    names = [f"{called('reviewer', name)} ({mean:.0f})" for name, mean in lowest.items()]
    return in_a_headline(lambda n: f"Mean trust is lowest for {listing(names[:n])}.")


def _link_with_experience(table: pd.DataFrame) -> Outcome:
    known = table[["experience", "trust"]].dropna().round(9)
    if len(known) < _FEWEST_TO_CORRELATE or (known.nunique() < 2).any():
        needs = f"{_FEWEST_TO_CORRELATE} reviewers below the top class who differ in both"
        return cannot_tell("whether trust follows experience", needs)
    r = known["trust"].rank().corr(known["experience"].rank())
    z, se = np.arctanh(np.clip(r, -0.999999, 0.999999)), np.sqrt(1.06 / (len(known) - 3))
    p = float(2 * stats.norm.sf(abs(z) / se))
    direction = f"{'rises' if r > 0 else 'falls'} with"
    return tested(
        [Claim("reviewers/experience", "Trust", direction, "experience", p, size=r, unit="r")],
        ALPHA,
        sought="link between trust and experience",
        test="Spearman's correlation, without those who set the standard",
        limit=Limit(np.tanh(abs(z) + stats.norm.ppf(1 - ALPHA / 2) * se), 2, "r"),
    )
