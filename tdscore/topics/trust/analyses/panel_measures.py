"""What is measured of each panelist, on each attribute and over all of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import BoolArray, FloatArray, IntArray, Profiles, codes_of, require
from tdscore.stats.arrays import long_frame, ratio
from tdscore.topics.trust.analyses.assessor_model import scaling_slopes
from tdscore.topics.trust.analyses.panel_cells import PanelCells, centred, squares

FEWEST_TO_CORRELATE = 3
CHECKS = ("discrimination", "repeatability", "agreement", "scale_use")
_HALF = 0.5


@dataclass(frozen=True)
class Thresholds:
    """What a panelist has to meet on an attribute. `panel_performance` describes them."""

    alpha: float
    least_agreement: float
    most_noise: float
    least_range: float

    def __post_init__(self) -> None:
        require(0 < self.alpha < 1, "alpha is between 0 and 1.")
        require(-1 <= self.least_agreement <= 1, "least_agreement is between -1 and 1.")
        require(self.most_noise > 0, "most_noise is above 0.")
        require(0 <= self.least_range <= 1, "least_range is between 0 and 1.")


def attribute_measures(qda: Profiles, cells: PanelCells, differs: BoolArray) -> pd.DataFrame:
    """Return a row per panelist and attribute. `differs` marks where the products differ."""
    n_scores = cells.count.sum(axis=1)
    own_mean = ratio(np.nansum(cells.count * cells.mean, axis=1), n_scores)
    between = squares(np.sqrt(cells.count) * (cells.mean - own_mean[:, None]))
    df_between = cells.n_products - 1
    error = ratio(cells.within, cells.df_within)
    with np.errstate(divide="ignore", invalid="ignore"):
        f = ratio(between, df_between) / error
    # One score for every product and replicate is a failure to discriminate, not a missing test.
    f[(between == 0) & (df_between > 0) & np.isfinite(error)] = 0
    sd = np.sqrt(ratio(between + cells.within, np.where(df_between > 0, n_scores - 1, 0)))
    measures = {
        "f": f,
        "p": stats.f.sf(f, df_between, cells.df_within),
        "repeatability": np.sqrt(error),
        "relative_repeatability": ratio(np.sqrt(error), sd),
        **_against_the_others(cells),
        "sd": sd,
        "scale_use": ratio(sd, pd.DataFrame(sd).median().to_numpy()),
        "slope": scaling_slopes(cells),
        "level": cells.level - pd.DataFrame(cells.level).mean().to_numpy(),
        "n_products": cells.n_products,
        "products_differ": np.broadcast_to(differs, sd.shape),
    }
    return long_frame(measures, panelist=qda.people, attribute=qda.attributes)


def _against_the_others(cells: PanelCells) -> dict[str, FloatArray]:
    """Return the correlation with the other panelists, and the p that the order is reversed."""
    aligned = cells.aligned
    rest = centred(ratio(np.nansum(aligned, axis=0) - aligned, (cells.count > 0).sum(axis=0) - 1))
    own = centred(np.where(np.isnan(rest), np.nan, aligned))
    n_shared = np.isfinite(own).sum(axis=1)
    cross = np.nansum(own * rest, axis=1)
    agreement = ratio(cross, np.sqrt(squares(own) * squares(rest)))
    slope = ratio(cross, squares(rest))

    # A few products say little of one panelist's noise, so it is at least the panel's.
    has_line = n_shared >= FEWEST_TO_CORRELATE
    residual = squares(own - np.where(has_line, slope, 1)[:, None] * rest)
    df = (n_shared - np.where(has_line, 2, 1)).clip(min=0)
    df_others = df.sum(axis=0) - df
    others_noise = ratio(residual.sum(axis=0) - residual, df_others)
    noise = np.fmax(others_noise, np.where(has_line, ratio(residual, df), np.nan))
    t = slope * np.sqrt(squares(rest) / noise.clip(min=1e-12))
    return {
        "agreement": np.where(has_line, agreement, np.nan),
        "p_reversed": stats.t.cdf(t, df_others),
    }


def shortfalls(by_attribute: pd.DataFrame, limits: Thresholds) -> pd.DataFrame:
    """Return a row per panelist, attribute and check: its `value`, and whether it `is_missed`.

    It `is_judged` only where the products differ: elsewhere a flawless panelist would miss too.
    """
    rows = by_attribute.set_index(["panelist", "attribute"])
    values = rows[["p", "relative_repeatability", "agreement", "scale_use"]].set_axis(
        CHECKS, axis=1
    )
    is_missed = pd.DataFrame(
        {
            "discrimination": values["discrimination"] >= limits.alpha,
            "repeatability": values["repeatability"] > limits.most_noise,
            "agreement": values["agreement"] < limits.least_agreement,
            "scale_use": values["scale_use"] < limits.least_range,
        }
    )
    is_judged = values.notna().to_numpy() & rows[["products_differ"]].to_numpy()
    grid = values.rename_axis(columns="check").stack().rename("value").reset_index()
    return grid.assign(
        is_judged=is_judged.ravel(), is_missed=(is_missed.to_numpy() & is_judged).ravel()
    )


def varied_attributes(by_attribute: pd.DataFrame) -> list[str]:
    """Name the attributes on which anybody's scores vary."""
    varies = (by_attribute[["sd", "repeatability"]] > 0).any(axis=1)
    return list(by_attribute["attribute"][varies].unique())


def panelist_measures(qda: Profiles, by_attribute: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """Sum up each panelist over the attributes that anybody varies on. Indexed by panelist."""
    varied = varied_attributes(by_attribute)
    rows = by_attribute[by_attribute["attribute"].isin(varied)]
    rows = rows.assign(
        separates=(rows["p"] < alpha).astype(float).where(rows["p"].notna()),
        error=rows["repeatability"] ** 2,
        variance=rows["sd"] ** 2,
        replicated_variance=(rows["sd"] ** 2).where(rows["repeatability"].notna()),
    )
    means = rows.drop(columns="attribute").groupby("panelist").mean()
    spread = means["variance"] ** 0.5
    table = {
        "n_reviews": qda.evaluations["panelist"].value_counts(),
        "n_products": by_attribute.groupby("panelist")["n_products"].max(),
        "discrimination": means["separates"],
        "repeatability": means["error"] ** 0.5,
        "relative_repeatability": (means["error"] / means["replicated_variance"]) ** 0.5,
        "agreement": means["agreement"],
        "judged_agreement": rows[rows["products_differ"]].groupby("panelist")["agreement"].mean(),
        "scale_use": spread / (spread.median() or np.nan),
        "same_score_share": _same_score_shares(qda, varied),
        "level": means["level"],
    }
    return pd.DataFrame(table).reindex(qda.people).rename_axis("panelist")


def _same_score_shares(qda: Profiles, attributes: list[str]) -> pd.Series:
    """Return how often each panelist gives their commonest score of an attribute."""
    person = codes_of(qda.evaluations["panelist"], qda.people)
    commonest, given = np.zeros((2, len(qda.people)))
    for name in attributes:
        scores = pd.Series(qda.values[:, qda.attributes.index(name)])
        commonest += np.bincount(person, scores == commonest_scores(scores, person)[person])
        given += np.bincount(person, scores.notna())
    return pd.Series(ratio(commonest, given), qda.people)


def flatness_p(qda: Profiles, attributes: list[str]) -> pd.DataFrame:
    """Test two measures of each panelist on `attributes`, with Bonferroni's correction.

    `p_same_score` is of how often they leave their commonest score, and `p_narrow` of how far
    their scores lie from their mean. An evaluation counts once, since its attributes go together.
    """
    person = codes_of(qda.evaluations["panelist"], qda.people)
    n_left, distance, n_ratings = np.zeros((3, len(qda)))
    for name in attributes:
        scores = pd.Series(qda.values[:, qda.attributes.index(name)])
        n_left += (scores.notna() & (scores != commonest_scores(scores, person)[person])).to_numpy()
        distance += np.nan_to_num((scores - scores.groupby(person).transform("mean")).abs())
        n_ratings += scores.notna().to_numpy()
    given = pd.Series(n_ratings, qda.evaluations["panelist"])
    tests = pd.DataFrame(
        {
            "p_same_score": _p_under_half(n_left / given, given, lambda share: share * (1 - share)),
            # The variance of a half-normal distance.
            "p_narrow": _p_under_half(
                distance / given, given, lambda mean: (np.pi / 2 - 1) * mean**2
            ),
        }
    )
    return (tests * tests.size).clip(upper=1)


def commonest_scores(scores: pd.Series, person: IntArray) -> FloatArray:
    """Return each person's commonest score: the lowest of tied ones, and NaN if they gave none."""
    counts = scores.groupby([person, scores]).size().sort_values(ascending=False, kind="stable")
    ranked = counts.index.to_frame(index=False, name=["person", "score"])
    return ranked.groupby("person")["score"].first().reindex(range(person.max() + 1)).to_numpy()


def _p_under_half(
    measure: pd.Series, n_given: pd.Series, variance_at: Callable[[float], float]
) -> pd.Series:
    """Give the one-sided p that a panelist's mean is under half the median panelist's.

    `measure` is each evaluation's mean over its `n_given` ratings, never negative, and indexed by
    panelist. A few evaluations can be alike by chance, so a second test takes a single rating's
    `variance_at` that half.
    """
    own = measure.groupby("panelist").agg(["mean", "sem", "count"])
    limit = _HALF * own["mean"].median()
    gap = own["mean"] - limit
    n_ratings = n_given.groupby("panelist").sum()
    least_se = np.sqrt(variance_at(limit) / n_ratings)
    by_own_spread = stats.t.cdf(gap / own["sem"], own["count"] - 1)
    return pd.Series(np.maximum(by_own_spread, stats.norm.cdf(gap / least_se)), own.index)
