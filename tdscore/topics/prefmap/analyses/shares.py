"""How many consumers are discordant, diverging or converging, against what noise gives."""

from dataclasses import dataclass
from functools import partial
from math import comb

import numpy as np
import pandas as pd

from tdscore.data import (
    BoolArray,
    Claim,
    FloatArray,
    IntArray,
    Limit,
    Outcome,
    Progress,
    cannot_tell,
    listing,
    not_found,
    tested,
)
from tdscore.methods.quantile_regression import fit_quantiles
from tdscore.stats.resampling import against_noise
from tdscore.topics.prefmap.analyses import patterns
from tdscore.topics.prefmap.analyses.overview import mean_direction
from tdscore.topics.prefmap.analyses.space import PreferenceSpace, rating_groups

TESTED = ("discordant", "diverging", "converging")
_GROUPS = {
    **dict.fromkeys(patterns.CONCORDANCES, "concordance"),
    **dict.fromkeys(patterns.PATTERNS[:3], "pattern"),
}
_ALPHA = 0.05
_LARGEST_PANEL = 150
_MOST_PANELS = 200
_RESIDUALS_AFFORDED = 45_000_000


@dataclass(frozen=True)
class Classifier:
    """The two quantiles that are compared, and how nearly parallel counts as parallel."""

    pair: tuple[float, float]
    parallel_within: float

    def classify(self, design: FloatArray, ratings: FloatArray) -> pd.DataFrame:
        """Return concordance, delta, pattern and crossing for each consumer, panel after panel.

        `ratings` is (panels, consumers, products), with NaN where a product was not rated.
        """
        quantiles, scores = np.array(self.pair), ratings.reshape(-1, len(design))
        concordance = np.empty(len(scores), dtype=object)
        delta, gap = np.zeros((2, len(scores)))
        crossing = np.zeros(len(scores), dtype=bool)
        for rows, rated in rating_groups(scores):
            own = scores[np.ix_(rows, rated)]
            slopes = fit_quantiles(design[rated], own, quantiles).coefficients[:, :, 0, 1:]
            concordance[rows] = patterns.concordance(slopes[:, 0], slopes[:, 1])
            lines = patterns.directions(design[rated], own, quantiles)
            delta[rows], gap[rows], crossing[rows] = lines.delta, lines.gap, lines.crossing
        pattern = [
            patterns.pattern(delta[panel], gap[panel], self.parallel_within)
            for panel in np.arange(len(scores)).reshape(len(ratings), -1)
        ]
        return pd.DataFrame(
            {
                "concordance": concordance,
                "delta": delta,
                "pattern": np.concatenate(pattern),
                "crossing": crossing,
            }
        )


def share_of(consumers: pd.DataFrame, group: str) -> float:
    """Return the share of the consumers who are, for instance, "diverging"."""
    return float((consumers[_GROUPS[group]] == group).mean())


def membership(consumers: pd.DataFrame) -> BoolArray:
    """Mark, as (consumers, `TESTED`), who is in which group."""
    return np.column_stack([consumers[_GROUPS[group]] == group for group in TESTED])


def shares_against_noise(
    space: PreferenceSpace, consumers: pd.DataFrame, classifier: Classifier, progress: Progress
) -> pd.DataFrame:
    """Return group, share, noise, limit, p, beyond_noise, borderline.

    `limit` is the share from which a group is beyond noise. It and `p` are corrected over the
    groups in `TESTED`, and blank for the rest.
    """
    n_products, panel_size = len(space.products), min(len(consumers), _LARGEST_PANEL)
    afforded = _RESIDUALS_AFFORDED // (panel_size * n_products * comb(n_products, 3))
    most_panels = min(afforded, _MOST_PANELS)
    simulated: list[pd.DataFrame] = []

    def simulate(rng: np.random.Generator, n_panels: int) -> FloatArray:
        progress(sum(map(len, simulated)) / max(most_panels, 1) / panel_size)
        panels = _noise_panels(rng, space, n_panels, panel_size)
        simulated.append(classifier.classify(space.design, panels))
        return membership(simulated[-1]).reshape(n_panels, panel_size, -1).mean(axis=1)

    observed = np.array([share_of(consumers, group) for group in TESTED])
    level = _ALPHA / len(TESTED)
    test = against_noise(observed, simulate, level, most_panels, least_sd=1 / panel_size)
    is_pattern = np.array([_GROUPS[group] == "pattern" for group in TESTED])
    if (test.p[is_pattern] < level).any() and not _follows_the_map(space):
        shuffled = partial(_on_shuffled_products, space, classifier, panel_size)
        second = against_noise(observed, shuffled, level, most_panels, least_sd=1 / panel_size)
        test = test.or_harder(second, is_pattern)
    p = (test.p * len(TESTED)).clip(max=1)
    noise = pd.concat(simulated)
    shares = pd.DataFrame(
        [(group, share_of(consumers, group), share_of(noise, group)) for group in _GROUPS],
        columns=["group", "share", "noise"],
    ).join(pd.DataFrame({"limit": test.limit, "p": p}, index=list(TESTED)), on="group")
    shares["noise"] = (
        shares["group"].map(dict(zip(TESTED, test.noise, strict=True))).fillna(shares["noise"])
    )
    borderline = shares["group"].isin(np.array(TESTED)[test.is_borderline])
    return shares.assign(beyond_noise=(shares["p"] < _ALPHA) & ~borderline, borderline=borderline)


def _follows_the_map(space: PreferenceSpace) -> bool:
    """Mean liking that follows the map has beaten shuffled products already."""
    mean = space.liking.mean(axis=1).fillna(0).to_numpy()
    return mean_direction(space.design[:, 1:], mean - mean.mean())[2] < _ALPHA


def _on_shuffled_products(
    space: PreferenceSpace,
    classifier: Classifier,
    panel_size: int,
    rng: np.random.Generator,
    n_panels: int,
) -> FloatArray:
    """Return the shares of panels whose liking goes with other products than it was given to.

    Liking that bunches at the top of its scale converges along any direction at all.
    """
    ratings = space.liking.to_numpy().T
    members = (rng.choice(len(ratings), panel_size, replace=False) for _ in range(n_panels))
    panels = np.array([rng.permutation(ratings[own], axis=1) for own in members])
    groups = membership(classifier.classify(space.design, panels))
    return groups.reshape(n_panels, panel_size, -1).mean(axis=1)


def _noise_panels(
    rng: np.random.Generator, space: PreferenceSpace, n_panels: int, panel_size: int
) -> FloatArray:
    """Return panels whose consumers keep their plane and error, and have no quantile effect.

    A panel's residuals are all mixed by one rotation. A product that everyone likes for reasons
    off the map then weighs as one product, and not as a hundred consumers' evidence.
    """
    ratings = space.liking.to_numpy().T
    fitted = np.full(ratings.shape, np.nan)
    for rows, rated in space.rating_groups():
        design, cells = space.design[rated], np.ix_(rows, rated)
        fitted[cells] = patterns.least_squares(design, ratings[cells]) @ design.T
    members: IntArray = np.array(
        [rng.choice(len(ratings), panel_size, replace=False) for _ in range(n_panels)]
    )
    n_products = ratings.shape[1]
    residuals = np.nan_to_num(ratings - fitted)[members]
    rotations, triangles = np.linalg.qr(rng.normal(size=(n_panels, n_products, n_products)))
    rotations *= np.sign(np.diagonal(triangles, axis1=1, axis2=2))[:, None]
    mixed = (residuals @ rotations).reshape(-1, n_products)
    sizes = np.linalg.norm(residuals, axis=2).reshape(-1, 1)
    panels = fitted[members.ravel()]
    for rows, rated in rating_groups(panels):
        # Mixing turns some noise into slope, and such consumers are discordant too seldom.
        design, own = space.design[rated], mixed[np.ix_(rows, rated)]
        own -= own @ design @ np.linalg.pinv(design)
        own *= sizes[rows] / np.linalg.norm(own, axis=1, keepdims=True).clip(min=1e-9)
        panels[np.ix_(rows, rated)] += own
    scores = _as_rated(panels + space.mean_liking.to_numpy()[members].reshape(-1, 1), space)
    return (scores - np.nanmean(scores, axis=1, keepdims=True)).reshape(residuals.shape)


def _as_rated(scores: FloatArray, space: PreferenceSpace) -> FloatArray:
    """Put scores on the scale's steps, within its ends. Ties are what put consumers on an axis."""
    used = (space.liking + space.mean_liking).stack().dropna().round(9)
    # A stray half point or a filled-in mean does not make the scale finer.
    for step in (10, 5, 1, 0.5, 0.1):
        if np.isclose(used / step, (used / step).round()).mean() > 0.9:
            scores = (scores / step).round() * step
            break
    return scores.clip(used.min(), used.max())


def share_outcome(shares: pd.DataFrame, groups: tuple[str, ...] = TESTED) -> Outcome:
    """Judge some groups' shares against noise."""
    rows = shares.set_index("group").loc[list(groups)]
    figures = listing(
        f"{row.share:.0%} are {row.Index} ({row.noise:.0%} by chance)" for row in rows.itertuples()
    )
    details = [f"Of all consumers, {figures}."]
    if not rows["beyond_noise"].any() and rows["limit"].max() >= 1:
        question = f"whether more consumers are {' or '.join(groups)} than by chance"
        return cannot_tell(question, "more products or people", *details)
    effects = [
        Claim(f"prefmap/{row.Index}", "More consumers than noise gives", "are", row.Index, row.p)
        for row in rows[~rows["borderline"]].itertuples()
    ]
    borderline = listing(rows.index[rows["borderline"]])
    caution = (
        borderline and f"The share of {borderline} consumers is borderline, so do not act on it."
    )
    test, sought = "Shares against simulated noise, Bonferroni", "quantile pattern beyond noise"
    if groups != TESTED:
        sought = f"excess of {' or '.join(groups)} consumers over noise"
    if not effects:
        return not_found(f"No {sought} was found.", *details, test=test, caution=caution)
    limit = Limit((rows["limit"] - rows["noise"]).max(), 1, "percentage points")
    return tested(
        effects,
        _ALPHA,
        sought=sought,
        test=test,
        limit=None if caution else limit,
        details=details,
        caution=caution,
    )
