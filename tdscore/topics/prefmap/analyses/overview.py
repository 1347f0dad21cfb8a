"""Products, attributes and consumers on one map, and the way in which liking runs across it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import Claim, FloatArray, Result, analysis, called, tested
from tdscore.stats.resampling import stream
from tdscore.stats.testing import holm
from tdscore.topics.prefmap.analyses.patterns import least_squares
from tdscore.topics.prefmap.analyses.space import PreferenceSpace, markers_of, meaning_of

_SHUFFLES = 1999
_ROOM = 9


@dataclass(frozen=True, eq=False)
class PreferenceOverview(Result):
    """`consumers`: consumer, pc1, pc2, r2. Each lies in the direction of their preference, at
    the distance √r2.

    `rise` is the unit direction in which mean liking rises, if that is claimed. `markers` are
    the attributes that mark it, or the direction in which tastes differ.
    """

    consumers: pd.DataFrame
    rise: tuple[float, float] | None
    markers: list[str]
    space: PreferenceSpace


@analysis
def preference_overview(space: PreferenceSpace, alpha: float = 0.05) -> PreferenceOverview:
    """Test, at `alpha`, whether mean liking and differences in taste follow the map `space`."""
    consumers = _consumers(space)
    plane, mean = space.design[:, 1:], space.liking.mean(axis=1).fillna(0)
    rise, explained, p_mean = mean_direction(plane, mean.to_numpy() - mean.mean())
    split, p_split = _split(plane, space.liking.sub(mean, axis=0).fillna(0).to_numpy())
    p_mean, p_split = holm(np.array([p_mean, p_split]))
    leanings = consumers[["pc1", "pc2"]].to_numpy()
    telling = space.loadings[~space.loadings["attribute"].isin(space.alike)]

    effects = [
        Claim(
            "overview/direction",
            "Liking",
            f"rises towards {meaning_of(telling, rise, _ROOM)}",
            "",
            p_mean,
            statistic=f"R² = {explained:.2f}",
        ),
        Claim(
            "overview/tastes",
            "Consumers",
            f"differ in their taste for {meaning_of(telling, split, _ROOM)}",
            "",
            p_split,
        ),
    ]
    if p_mean < alpha:
        furthest = called("product", space.products["product"][(plane @ rise).argmax()])
        share = (leanings @ rise > 0).mean()
        details = [
            f"{share:.0%} of consumers lean that way, and {furthest} lies furthest along it."
        ]
        details += [effects[1].sentence] if p_split < alpha else []
    else:
        details = [
            "No direction was found to raise mean liking." if p_split < alpha else "",
            f"The best direction explains {explained:.0%} of mean liking, but with "
            f"{len(plane)} products it needs {_limit(len(plane), alpha):.0%} to be significant.",
        ]
    return PreferenceOverview(
        consumers,
        (float(rise[0]), float(rise[1])) if p_mean < alpha else None,
        [
            name
            for direction in (rise, split)
            for names in markers_of(telling, direction).values()
            for name in names
        ],
        space,
        outcome=tested(
            effects,
            alpha,
            sought="direction of liking on this map",
            test="External preference map: F test of mean liking, permutation test of tastes, Holm",
            details=details,
        ),
        method=(
            f"{space.method} Mean liking was regressed on the map (an F test over products), and "
            f"the consumers' departures from it were tested against {_SHUFFLES:,} shuffles of the "
            f"products, with Holm's correction (α = {alpha:g})."
        ),
        notes=space.notes,
    )


def _consumers(space: PreferenceSpace) -> pd.DataFrame:
    ratings = space.liking.to_numpy().T
    slopes, r2 = np.zeros((len(ratings), 2)), np.zeros(len(ratings))
    for rows, rated in space.rating_groups():
        design, scores = space.design[rated], ratings[np.ix_(rows, rated)]
        planes = least_squares(design, scores)
        slopes[rows], r2[rows] = planes[:, 1:], (planes @ design.T).var(axis=1) / scores.var(axis=1)
    pc1, pc2 = slopes.T * np.sqrt(r2) / np.linalg.norm(slopes, axis=1).clip(min=1e-12)
    return pd.DataFrame({"consumer": space.liking.columns, "pc1": pc1, "pc2": pc2, "r2": r2})


def mean_direction(plane: FloatArray, mean: FloatArray) -> tuple[FloatArray, float, float]:
    """Return the direction of the centred `mean`, the share of it that is explained, and p."""
    slopes = mean @ plane / (len(plane) - 1)
    if np.linalg.norm(slopes) < 1e-9:
        return slopes, 0.0, 1.0
    explained = min(float((plane @ slopes).var() / mean.var()), 1.0)
    return slopes / np.linalg.norm(slopes), explained, (1 - explained) ** ((len(plane) - 3) / 2)


def _limit(n_products: int, alpha: float) -> float:
    """Return the R² from which mean liking is sure to pass."""
    return float(stats.beta.ppf(1 - alpha / 2, 1, (n_products - 3) / 2))


def _split(plane: FloatArray, tastes: FloatArray) -> tuple[FloatArray, float]:
    """Return the axis along which `tastes` (products, consumers) differ most, and p.

    Products are shuffled for all consumers together, since tastes may differ off the map.
    """
    # In an order of the map's own, so that what the products are called changes no draw.
    order = np.argsort(np.square(plane).sum(axis=1))
    plane, tastes = plane[order], tastes[order]
    n, products = len(plane), (tastes @ tastes.T).round(9)
    orders = stream(0, "tastes").permuted(np.tile(np.arange(n), (_SHUFFLES, 1)), axis=1)
    axes = plane.T[:, np.vstack([np.arange(n), orders])]
    held = (axes @ products * axes).sum(axis=(0, 2))
    axis = np.linalg.eigh(plane.T @ products @ plane).eigenvectors[:, -1]
    return axis * np.sign(axis[np.abs(axis).argmax()]), float((held >= held[0] - 1e-9).mean())
