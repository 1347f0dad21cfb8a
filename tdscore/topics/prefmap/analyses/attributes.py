"""Liking against each attribute in turn: does it rise, fall or peak?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    Claim,
    FloatArray,
    LikingScores,
    Limit,
    Note,
    Outcome,
    Profiles,
    Result,
    analysis,
    described,
    listing,
    require,
    spoken,
    tested,
)
from tdscore.stats.testing import adjusted, correction, correction_over, graded
from tdscore.topics.consumers.analyses.segments import Segments
from tdscore.topics.prefmap.analyses.conditions import between_products
from tdscore.topics.prefmap.analyses.drivers import mean_liking
from tdscore.topics.prefmap.analyses.paired_products import FEWEST_PRODUCTS, pair_products
from tdscore.topics.prefmap.analyses.stand_ins import Described
from tdscore.topics.trust.analyses.trust import TrustScores

EVERYONE = "All consumers"
RISES, FALLS, PEAKS, UNCLEAR = SHAPES = ("rises", "falls", "peaks", "not shown")
_CURVE_POINTS = 21
_MIDDLE = 0.6  # The share of an attribute's range in which a peak needs a product.
_DISPLACEMENT = Note(
    "In TDS one attribute's time is another's absence, so an idle attribute can go with liking "
    "only because it stands where a liked or disliked one would."
)


@dataclass(frozen=True, eq=False)
class AttributeDrivers(Result):
    """`drivers`: group, attribute, r, slope (liking per scale point), p, optimum, p_optimum,
    p_adjusted (of the `shape`; blank where the panel finds no difference), shape, significance;
    the clearest first. `optimum` is blank unless a parabola
    peaks among the products.

    `points`: group, attribute, product, intensity, liking.
    `curves`: group, attribute, intensity, line, parabola.
    """

    drivers: pd.DataFrame
    points: pd.DataFrame
    curves: pd.DataFrame
    measure: str

    def of_attribute(self, name: str) -> Outcome:
        """Return one attribute's part of the outcome, still corrected over them all."""
        own = self.drivers[self.drivers["attribute"] == name]
        if self.outcome.kind == "described":
            return self.outcome
        if own["p_adjusted"].isna().all():
            return described(
                f"The panel found no difference in {spoken(name)}, so it is no driver."
            )
        return tested(
            map(_claim, own.itertuples()),
            self.outcome.alpha,
            sought=f"link between liking and {spoken(name)}",
            test=self.outcome.test,
            limit=self.outcome.limit,
        )


@between_products
@analysis
def attribute_drivers(
    qda: Described,
    liking: LikingScores,
    segments: Segments | None = None,
    alpha: float = 0.05,
    *,
    trust_weighted: bool | TrustScores = False,
    correct: bool = True,
) -> AttributeDrivers:
    """Fit mean `liking` on each attribute of `qda`, by a line and by a parabola, over products.

    With `segments`, from `consumer_segments`, each is fitted apart, and nothing is claimed unless
    they are distinct. An attribute on which the panel finds no difference is no driver. `alpha`
    holds over all the lines, and over all the peaks, unless `correct` is off. `trust_weighted` is
    as in `preference_map`. TDS, TCATA or CATA can stand in for `qda`.
    """
    pairing = pair_products(qda, liking, trust_weighted)
    groups = {EVERYONE: mean_liking(liking, pairing)}
    if segments:
        groups = {
            f"Segment {number}": own.set_index("product")["liking"].rename(pairing.names)
            for number, own in segments.means.groupby("segment")
        }
    fits = [
        _fit_group(name, pairing.means.loc[scores.index], scores)
        for name, own in groups.items()
        if len(scores := own.reindex(pairing.means.index).dropna()) >= FEWEST_PRODUCTS
    ]
    require(fits, f"No segment rated {FEWEST_PRODUCTS} of the products. Choose fewer segments.")
    drivers, points, curves = (
        pd.concat(frames, ignore_index=True) for frames in zip(*fits, strict=True)
    )
    may_claim = segments is None or segments.is_distinct
    drivers = _with_shapes(drivers, pairing.alike, alpha if may_claim else 0, correct)
    outcome = _outcome(drivers, len(pairing.means), alpha, correct)
    if not may_claim:
        outcome = described(
            "The segments are not distinct, so these correlations only describe them.",
            "Act on the drivers of all consumers.",
        )
    alike = [name for name in pairing.alike if name in pairing.means]
    unseen = Note(
        f"The panel found no difference in {listing(alike, 12)}, so these are no drivers."
    )
    notes = [*pairing.notes, *([_DISPLACEMENT] if qda.kind == "tds" and outcome.claims else [])]
    return AttributeDrivers(
        drivers,
        points,
        curves,
        "Intensity" if isinstance(qda, Profiles) else "Percent",
        outcome=outcome,
        method=(
            f"The adjusted mean liking of {len(pairing.means)} products was regressed on each "
            "attribute by a line and by a parabola. A peak needs the parabola both to rise at the "
            "weakest product and to fall at the strongest. Lines and peaks are two families, each "
            f"{correction_over('attributes and groups', alpha, correct)}. Attributes that go "
            "together share the credit, so a driver need not be a cause."
        ),
        settings={"trust_weighted": bool(trust_weighted)},
        notes=(*notes, *([unseen] if alike else [])),
    )


def _fit_group(
    group: str, means: pd.DataFrame, liking: pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return one group's rows of `drivers`, `points` and `curves`."""
    means = means.loc[:, means.std() > 1e-12]
    intensity, y, n = means.to_numpy().T, liking.to_numpy(), len(liking)
    centre, sd = intensity.mean(axis=1), intensity.std(axis=1)
    x = (intensity - centre[:, None]) / sd[:, None]
    slope = x @ (y - y.mean()) / n
    r = (slope / max(y.std(), 1e-12)).clip(-1, 1)
    parabola, p_optimum = _parabolas(x, y)
    _, linear, square = parabola.T
    vertex = -linear / (2 * np.where(p_optimum < 0.5, square, np.nan))
    drivers = {
        "attribute": means.columns,
        "r": r,
        "slope": slope / sd,
        "p": stats.beta.cdf(1 - r**2, n / 2 - 1, 0.5),
        "optimum": centre + sd * vertex,
        "p_optimum": p_optimum,
    }
    points = {
        "attribute": means.columns.repeat(n),
        "product": np.tile(means.index, len(x)),
        "intensity": intensity.ravel(),
        "liking": np.tile(y, len(x)),
    }
    along = np.linspace(x.min(axis=1), x.max(axis=1), _CURVE_POINTS)
    curves = {
        "attribute": np.tile(means.columns, _CURVE_POINTS),
        "intensity": (centre + sd * along).ravel(),
        "line": (y.mean() + slope * along).ravel(),
        "parabola": np.polynomial.polynomial.polyval(along, parabola.T, tensor=False).ravel(),
    }
    named = {"group": group}
    return pd.DataFrame(named | drivers), pd.DataFrame(named | points), pd.DataFrame(named | curves)


def _parabolas(x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return each row's parabola, and the p that it peaks. Liking that levels off is no peak."""
    design = x[..., None] ** np.arange(3)
    inverse, df = np.linalg.pinv(design, rcond=1e-10), len(y) - 3
    parabola = inverse @ y
    variance = np.square(y - np.einsum("anj,aj->an", design, parabola)).sum(axis=1) / df

    def t_of_slope(at: FloatArray) -> FloatArray:
        contrast = inverse[:, 1] + 2 * at[:, None] * inverse[:, 2]
        return contrast @ y / np.sqrt(variance.clip(min=1e-18) * np.square(contrast).sum(axis=1))

    weaker = np.minimum(t_of_slope(x.min(axis=1)), -t_of_slope(x.max(axis=1)))
    has_three_levels = np.linalg.matrix_rank(design, tol=1e-8) == 3
    # Between two clusters of products, a peak would rest on nothing but the slopes within them.
    place = (x - x.min(axis=1, keepdims=True)) / np.ptp(x, axis=1, keepdims=True).clip(min=1e-12)
    has_a_middle = (np.abs(place - 0.5) <= _MIDDLE / 2).any(axis=1)
    return parabola, np.where(has_three_levels & has_a_middle, stats.t.sf(weaker, df), np.nan)


def _with_shapes(
    drivers: pd.DataFrame, alike: Sequence[str], alpha: float, correct: bool
) -> pd.DataFrame:
    is_tested = ~drivers["attribute"].isin(alike)
    p_line, p_peak = (
        adjusted(drivers[p].where(is_tested).to_numpy(), correct) for p in ("p", "p_optimum")
    )
    peaks, is_line = p_peak < alpha, p_line < alpha
    shaped = drivers.assign(
        p_adjusted=np.where(peaks, p_peak, p_line),
        shape=np.select([peaks, ~is_line, drivers["r"] > 0], [PEAKS, UNCLEAR, RISES], FALLS),
    )
    shaped = graded(shaped, alpha).drop(columns="differs")
    return shaped.sort_values(["p_adjusted", "p"], kind="stable", ignore_index=True)


def _claim(row: Any) -> Claim:
    subject = "Liking" if row.group == EVERYONE else f"In {row.group.lower()}, liking"
    shape = PEAKS if row.shape == PEAKS else RISES if row.r > 0 else FALLS
    key = f"attribute_drivers/{row.group}/{row.attribute}/{shape}"
    if shape == PEAKS:
        level = f"{row.attribute} is about {row.optimum:.1f}"
        return Claim(key, subject, "peaks where", level, row.p_adjusted, row.p_optimum)
    return Claim(
        key, subject, f"{shape} with", row.attribute, row.p_adjusted, row.p, row.r, unit="r"
    )


def _outcome(drivers: pd.DataFrame, n_products: int, alpha: float, correct: bool) -> Outcome:
    df, n_tests = n_products - 2, max(drivers["p_adjusted"].count(), 1) if correct else 1
    t = stats.t.ppf(1 - alpha / (2 * n_tests), df)
    return tested(
        map(_claim, drivers.itertuples()),
        alpha,
        sought="driver of liking",
        test=f"Regression over {n_products} products, {correction(correct)}",
        needs="attributes on which the panel finds that the products differ",
        limit=Limit(t / np.sqrt(t**2 + df), 2, "r"),
    )
