"""Which of all the changes considered are advised, and in what order."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, listing
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.brief.analyses.evidence import (
    JAR,
    OVER_TIME,
    STRAIGHT_LINES,
    UPPER_BOUNDS,
    Evidence,
)

ALPHA = 0.05
MOST_CHANGES = 3
SUPPORTS, OPPOSES, UNCLEAR, UNCHECKED = "supports", "opposes", "unclear", "cannot tell"
DISPLACES, SPLIT = "may only displace others", "consumers are split"
ABOUT_AS_MUCH = 0.8
"""The share of a complaint's weighted penalty at which its opposite stops the advice."""
CHANGE_COLUMNS = [
    *("attribute", "direction", "phase", "gain", "lower", "upper", "evidence", "example"),
    *("source", "level", "target", "is_upper_bound", "p_adjusted"),
]
# A third of the tasting is named where it holds this share of the gain over all of it.
_MOST_OF_THE_GAIN = 0.5
_CLOSE = 0.8
# A smaller gain, as a share of the scale, is one that no taster could notice.
_LEAST_WORTH = 0.005


def judged(sources: Sequence[Evidence]) -> pd.DataFrame:
    """Return every source's steps with source, p_adjusted and verdict.

    Each direction is a change of its own, so each has a one-sided test of a gain. The models
    have passed a test of prediction already. JAR and CATA have not, so theirs is at half the level.
    """
    rows = pd.concat([one.steps.assign(source=one.source) for one in sources], ignore_index=True)
    rows = _without_the_unasked(rows, sources)
    is_doubted = rows["source"].isin([one.source for one in sources if one.doubt])
    two_sided = rows["p"].mask(is_doubted).to_numpy()
    rows["p"] = np.where(rows["gain"] > 0, two_sided / 2, 1 - two_sided / 2)
    adjusted = _adjusted(rows["p"].to_numpy())
    is_answer = rows["source"].isin(UPPER_BOUNDS)
    rows["p_adjusted"] = np.where(is_answer, np.minimum(2 * adjusted, 1), adjusted)
    gains = (rows["p_adjusted"] < ALPHA) & (rows["lower"] > 0)
    # Unless a complaint is shown to cost liking, a straight line may run past the ideal.
    unshown = rows.loc[(rows["source"] == JAR) & ~gains, "attribute"]
    may_overshoot = rows["source"].isin(STRAIGHT_LINES) & rows["attribute"].isin(unshown)
    is_split = rows["attribute"].isin([name for one in sources for name in one.split])
    verdicts = {
        UNCHECKED: rows["p"].isna(),
        DISPLACES: gains & ((rows["own_gain"] <= 0) | (rows["own_p"] >= ALPHA)),
        SPLIT: gains & ~may_overshoot & is_split,
        SUPPORTS: gains & ~may_overshoot,
        OPPOSES: (two_sided < ALPHA) & (rows["gain"] < 0),
    }
    return rows.assign(verdict=np.select(list(verdicts.values()), list(verdicts), UNCLEAR))


def _without_the_unasked(rows: pd.DataFrame, sources: Sequence[Evidence]) -> pd.DataFrame:
    """Drop a straight line's advice where JAR shows no such complaint: it runs past the ideal."""
    jar = next((one for one in sources if one.source == JAR and not one.doubt), None)
    if jar is None:
        return rows
    key = ["attribute", "direction"]
    is_asked_for = rows.set_index(key).index.isin(jar.steps.set_index(key).index)
    is_judged = rows["source"].isin(STRAIGHT_LINES) & rows["attribute"].isin(
        jar.levels["attribute"]
    )
    return rows[~is_judged | is_asked_for].reset_index(drop=True)


def _adjusted(p: FloatArray) -> FloatArray:
    """Apply Benjamini and Hochberg's correction for the estimated number of idle changes.

    A harmful change is hardly ever a false alarm, so counting it would only hide real gains. A
    quarter of the idle ones have a p between 0.25 and 0.5, which is Storey's way to count them.
    """
    n_tested = max(np.isfinite(p).sum(), 1)
    n_idle = min(4 * (1 + ((p > 0.25) & (p <= 0.5)).sum()), n_tested)
    return np.maximum(benjamini_hochberg(p) * n_idle / n_tested, p)


def disputed(considered: pd.DataFrame) -> list[str]:
    """Name the attributes on which one source supports a change and another points away from it."""
    telling = considered[considered["verdict"].isin([SUPPORTS, OPPOSES])]
    is_up = (telling["direction"] == "more") == (telling["verdict"] == SUPPORTS)
    telling = telling.assign(is_up=is_up)
    pairs = telling[telling["verdict"] == SUPPORTS].merge(
        telling, on="attribute", suffixes=("", "_other")
    )
    # A loss in one third of the tasting, uncorrected, is too little to overrule a supported change.
    counts = (pairs["verdict_other"] == SUPPORTS) | (pairs["phase_other"] == "whole")
    clash = (pairs["source"] != pairs["source_other"]) & (pairs["is_up"] != pairs["is_up_other"])
    return list(pairs.loc[counts & clash, "attribute"].unique())


def advised(considered: pd.DataFrame, scale_widths: Mapping[str, float]) -> pd.DataFrame:
    """Return the undisputed changes worth most, as a share of each source's scale of liking."""
    worth = considered["gain"] / considered["source"].map(scale_widths).astype(float)
    is_sound = (considered["verdict"] == SUPPORTS) & (worth >= _LEAST_WORTH)
    is_sound &= ~considered["attribute"].isin(disputed(considered))
    rows = []
    for _, own in considered[is_sound].groupby("attribute", sort=False):
        lead = _leading(own)
        agreeing = own.loc[own["direction"] == lead["direction"], "source"].unique()
        rows.append(
            lead.to_dict()
            | {"evidence": listing(agreeing), "is_upper_bound": lead["source"] in UPPER_BOUNDS}
        )
    rows.sort(key=lambda row: row["gain"] / scale_widths[row["source"]], reverse=True)
    return pd.DataFrame(rows[:MOST_CHANGES], columns=CHANGE_COLUMNS)


def _leading(supported: pd.DataFrame) -> pd.Series:
    """Return the step that speaks for an attribute: the curves', JAR's, or the most modest."""
    timed = supported[supported["source"] == OVER_TIME]
    if timed.empty:
        complaint = supported[supported["source"] == JAR]
        # Of one source's thirds of the tasting, the clearest speaks.
        supported = supported.sort_values("p", kind="stable").drop_duplicates("source")
        return (complaint if len(complaint) else supported).nsmallest(1, "gain").iloc[0]
    best = timed.nlargest(1, "gain").iloc[0]
    thirds = timed[(timed["phase"] != "whole") & (timed["direction"] == best["direction"])]
    thirds = thirds[thirds["gain"] >= _MOST_OF_THE_GAIN * best["gain"]]
    return thirds.nlargest(1, "gain").iloc[0] if len(thirds) else best


def companions(levels: pd.DataFrame, change: Mapping[Any, Any]) -> list[str]:
    """Name the attributes that vary so closely with a change's that they may be the real cause."""
    own = levels[(levels["source"] == change["source"]) & (levels["phase"] == change["phase"])]
    table = own.pivot(index="product", columns="attribute", values="level").astype(float)
    r = table.corr()[change["attribute"]].drop(change["attribute"]).abs()
    return list(r[r > _CLOSE].sort_values(ascending=False).index)
