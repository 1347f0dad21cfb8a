"""Changes valued by consumers' own answers. Liking colours those, so a gain is an upper bound."""

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import CataTicks, LikingScores, count
from tdscore.stats.arrays import ratio
from tdscore.topics.brief.analyses.evidence import (
    CATA,
    JAR,
    LEVEL,
    Evidence,
    level_frame,
    require_described,
    step_frame,
    steps_within_range,
)
from tdscore.topics.brief.analyses.weighing import ABOUT_AS_MUCH, ALPHA
from tdscore.topics.consumers.analyses.cata_counts import real_ticks
from tdscore.topics.consumers.analyses.cata_lift import CataLift
from tdscore.topics.consumers.analyses.complaints import LEAST_SHARE, MAJORITY, JarShares, complaint
from tdscore.topics.consumers.analyses.penalties import Penalties
from tdscore.topics.consumers.analyses.tables import FEWEST_CONSUMERS, mean_of

_SIDES = {"too_little": ("more", "too_much"), "too_much": ("less", "too_little")}
# In standard errors. The example is picked among several products, so two would be too few.
_CLEAR_GAP = 2.5
_RAREST = 0.01


def from_complaints(
    counted: JarShares, penalties: Penalties, product: str, benchmark: str | None
) -> Evidence:
    """Mend each common complaint that outnumbers its opposite. A level is the share just right."""
    shares = counted.shares.pivot(index="product", columns=["level", "attribute"], values="share")
    n_answers = counted.shares.groupby(["product", "attribute"])["n"].sum()
    require_described(shares, product, benchmark)
    own = penalties.penalties[penalties.penalties["product"] == product]
    steps, has_thin_group = [], False
    for row in own[own["share"].round(9) >= LEAST_SHARE].to_dict("records"):
        attribute, share = row["attribute"], row["share"]
        direction, opposite = _SIDES[row["level"]]
        if share <= shares[opposite, attribute][product]:
            continue
        if min(row["n"], row["n_just_right"]) < FEWEST_CONSUMERS:
            has_thin_group = True
            continue
        right, n = shares["just_right", attribute], n_answers.xs(attribute, level="attribute")
        variance = right * (1 - right) / n
        is_better = right - right[product] > _CLEAR_GAP * np.sqrt(variance + variance[product])
        is_better &= shares[row["level"], attribute] < share
        if benchmark and not is_better[benchmark]:
            continue
        error = np.hypot(share * row["se"], row["drop"] * np.sqrt(share * (1 - share) / n[product]))
        # People who rate low also complain more, so the drop has to hold within people too.
        holds_within = row["drop"] * row["adjusted_drop"] > 0
        p = max(row["p"], row["p_within"]) if holds_within else 1.0
        steps.append(
            {
                "attribute": attribute,
                "direction": direction,
                "phase": "whole",
                "example": benchmark or (right[is_better].idxmax() if is_better.any() else ""),
                "level": right[product],
                "target": right[product] + share,
                **_gain(row["weighted_drop"], error, row["n"] + row["n_just_right"] - 2, p),
            }
        )
    too_few = (
        f"A complaint needs {FEWEST_CONSUMERS} consumers with a liking score, and as many who find "
        "it just right."
    )
    return Evidence(
        JAR,
        _allowing_for_the_pick(step_frame(steps)),
        level_frame(shares["just_right"]),
        size=f"{count(penalties.n_consumers, 'consumer')} with JAR",
        doubt=too_few if has_thin_group and not steps else "",
        opposed=_opposed(own, steps),
        split=_split(own, steps),
        unmeasured=_unmeasured(counted.complaints, own),
    )


def _unmeasured(complaints: pd.DataFrame, penalties: pd.DataFrame) -> dict[str, float]:
    """Find the complaints that are so general that they leave no just-right group."""
    clear = complaints.loc[complaints["differs"], ["product", "attribute", "level"]]
    rows = penalties.merge(clear).sort_values("share", ascending=False, kind="stable")
    general = rows[(rows["share"] > MAJORITY) & (rows["n_just_right"] < FEWEST_CONSUMERS)]
    return {complaint(row): row["share"] for row in general.to_dict("records")}


def _opposed(penalties: pd.DataFrame, steps: list[dict]) -> dict[str, tuple[float, float]]:
    """Find the costly complaints that a step would make worse."""
    directions = {step["attribute"]: step["direction"] for step in steps}
    costly = penalties[(penalties["p_adjusted"] < ALPHA) & (penalties["drop"] > 0)]
    return {
        row["attribute"]: (row["share"], row["weighted_drop"])
        for row in costly.to_dict("records")
        if directions.get(row["attribute"]) not in (None, _SIDES[row["level"]][0])
    }


def _split(penalties: pd.DataFrame, steps: list[dict]) -> dict[str, dict[str, tuple[float, float]]]:
    """Find the steps whose opposite complaint is credible, and costs about as much or more.

    This can only withhold advice, so its test is uncorrected, and it needs no least share.
    """
    rows = penalties.assign(direction=[_SIDES[level][0] for level in penalties["level"]])
    is_credible = (rows[["p", "p_within"]] < ALPHA).all(axis=1) & (rows["adjusted_drop"] > 0)
    split = {}
    for step in steps:
        is_own = rows["attribute"] == step["attribute"]
        is_opposite = is_own & (rows["direction"] != step["direction"])
        costs_as_much = rows["weighted_drop"] >= ABOUT_AS_MUCH * step["gain"]
        if step["gain"] > 0 and (is_opposite & is_credible & costs_as_much).any():
            split[step["attribute"]] = {
                row["direction"]: (row["share"], row["weighted_drop"])
                for row in rows[is_own].sort_values("share", ascending=False).to_dict("records")
            }
    return split


def _allowing_for_the_pick(steps: pd.DataFrame) -> pd.DataFrame:
    """Make the lower limits hold all at once, since the drops that stand out are partly luck."""
    together = stats.norm.ppf(1 - (1 - LEVEL) / max(len(steps), 2))
    margin = (steps["gain"] - steps["lower"]) * together / stats.norm.ppf((1 + LEVEL) / 2)
    return steps.assign(lower=steps["gain"] - margin)


def from_ticks(
    cata: CataTicks, liking: LikingScores, lift: CataLift, product: str, benchmark: str | None
) -> Evidence:
    """Move each attribute's share of ticks to that of a product where it clearly differs."""
    products, ticks = real_ticks(cata.by_sample())
    shares = pd.DataFrame(mean_of(ticks, 0)[0], products, list(cata.attributes))
    variance = shares * (1 - shares) * ratio(np.ones(shares.shape), np.isfinite(ticks).sum(axis=0))
    require_described(shares, product, benchmark)
    lifts = lift.lift.dropna(subset="p").set_index("attribute")
    rated = liking.table().mean(axis=1).reindex(products).dropna()
    steps = []
    for step in steps_within_range(shares[lifts.index], rated, product, benchmark):
        own, gap = lifts.loc[step["attribute"]], step["target"] - step["level"]
        gap_error = np.sqrt(variance.loc[[product, step["example"]], step["attribute"]].sum())
        if abs(gap) > _CLEAR_GAP * gap_error:
            error = np.hypot(gap * own["adjusted_se"], own["adjusted_lift"] * gap_error)
            gain = _gain(gap * own["adjusted_lift"], error, lift.n_consumers - 1, own["p"])
            stretch = _threshold_factor(shares[step["attribute"]], step["level"], step["target"])
            # The threshold is only a rough model, so the step and the lift both go to their limits.
            reach = stats.norm.ppf((1 + LEVEL) / 2) * np.array([-1, 1])
            most = np.outer(
                gap + reach * gap_error, own["adjusted_lift"] + reach * own["adjusted_se"]
            ).max()
            limits = {
                "gain": gain["gain"] * stretch,
                "lower": min(gain["lower"], gain["lower"] * stretch),
                "upper": max(gain["upper"], most * stretch),
            }
            steps.append(step | gain | limits)
    doubt = ""
    if lifts.empty:
        doubt = f"A lift needs over {FEWEST_CONSUMERS} consumers who tick where others do not."
    elif len(rated) < 2:
        doubt = "Ticks need a second rated product to move towards."
    size = f"{count(lift.n_consumers, 'consumer')} with CATA"
    return Evidence(CATA, step_frame(steps), level_frame(shares), size, doubt)


def _threshold_factor(shares: pd.Series, level: float, target: float) -> float:
    """Return how much more a change gives if a tick is an intensity above a threshold.

    Then those whose tick stays as it was notice the change too, which share × lift leaves out.
    """
    every = shares.dropna().clip(_RAREST, 1 - _RAREST).to_numpy()
    density = stats.norm.pdf(stats.norm.ppf(every))
    start, end = stats.norm.ppf(np.clip([level, target], _RAREST, 1 - _RAREST))
    per_sd = (every * (1 - every)).sum() / density.sum()
    return max(float(per_sd * (end - start) / (target - level)), 1.0)


def _gain(gain: float, error: float, df: float, p: float) -> dict[str, float]:
    margin = stats.t.ppf((1 + LEVEL) / 2, df) * error
    return {"gain": gain, "lower": gain - margin, "upper": gain + margin, "p": p}
