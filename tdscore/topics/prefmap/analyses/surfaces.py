"""The classic preference map: the share of consumers satisfied at each point, and the best one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import spatial

from tdscore.data import (
    BORDERLINE,
    Claim,
    FloatArray,
    IntArray,
    Note,
    Outcome,
    Result,
    analysis,
    called,
    cannot_tell,
    count,
    listing,
    not_found,
    p_text,
    require,
    require_choice,
    spoken,
    tested,
)
from tdscore.stats.arrays import long_frame
from tdscore.stats.resampling import NoiseTest, against_noise
from tdscore.topics.prefmap.analyses.models import (
    TERMS,
    Surfaces,
    carried_models,
    fit_surfaces,
    powers,
)
from tdscore.topics.prefmap.analyses.space import PreferenceSpace

_GRID = 61
_CONSUMERS_AT_ONCE = 500
_SCORES_AT_ONCE = 100_000
_MOST_SHUFFLES = 400
_CONSUMERS_AFFORDED = 80_000
_VISIBLE_CHANGE = 0.005


@dataclass(frozen=True, eq=False)
class PreferenceSurfaces(Result):
    """`consumers`: consumer, model, r2, p, point (ideal, anti-ideal, saddle), point_pc1, point_pc2.

    `grid`: pc1, pc2, share, among_products. `best_profile`: attribute, mean, at_best, change; the
    largest rise first. `best_share` is satisfied at `best`, and `noise_share` at the best point of
    shuffled liking. `products`: product, share (on the map, at its place), observed_share (who
    rated it above their own mean); the highest first, and with those that have no liking.
    """

    consumers: pd.DataFrame
    grid: pd.DataFrame
    best: tuple[float, float]
    best_profile: pd.DataFrame
    space: PreferenceSpace
    best_share: float
    noise_share: float
    products: pd.DataFrame


def available_models(space: PreferenceSpace) -> list[str]:
    """Return the models that the products can carry, with two degrees of freedom to spare."""
    return carried_models(space.design[:, 1:])


@analysis
def preference_surfaces(
    space: PreferenceSpace, model: str = "best", alpha: float = 0.05
) -> PreferenceSurfaces:
    """Fit each consumer's liking on the map `space`, and find the point that satisfies most.

    `model` is one of `available_models`, or `best`: for each consumer the richest one whose last
    term passes a nested F test. The best point is claimed, at the level `alpha`, if it beats
    shuffled liking and the products' mean liking follows the map.
    """
    require_choice("model", model, ("best", *TERMS))
    require(
        model == "best" or model in available_models(space),
        f"{len(space.products)} products cannot carry the {model} model. Use "
        f"{listing(available_models(space))}.",
    )
    points, ratings = space.design[:, 1:], space.liking.to_numpy().T
    surfaces = fit_surfaces(points, ratings, model, alpha)
    axis = np.linspace(-1, 1, _GRID) * np.abs(points).max() * 1.15
    grid = long_frame({}, pc1=axis, pc2=axis)
    spots = grid.to_numpy()
    grid["share"] = _satisfied(surfaces.coefficients, spots)
    grid["among_products"] = spatial.Delaunay(points).find_simplex(spots) >= 0
    candidates = np.vstack([points, spots[grid["among_products"]]])
    peak = candidates[_ranked(surfaces.coefficients, candidates)[0]]
    best = (float(peak[0]), float(peak[1]))
    share = float(_satisfied(surfaces.coefficients, peak[None])[0])
    products = _product_shares(space, surfaces.coefficients)
    profile = _profile_at(space, best)

    shuffled = _against_shuffles(space, share, candidates, model, alpha)
    mean_liking = space.liking.mean(axis=1).to_numpy()[None]
    p_map = fit_surfaces(points, mean_liking - np.nanmean(mean_liking), model, alpha).p[0]
    outcome = _outcome(space, products, best, share, profile, shuffled, p_map, alpha)
    return PreferenceSurfaces(
        _consumer_table(space, surfaces),
        grid,
        best,
        profile,
        space,
        share,
        float(shuffled.noise[0]),
        products,
        outcome=outcome,
        method=_method(space, model, alpha),
        notes=(
            *space.notes,
            Note(
                f"The map explains the liking of {(surfaces.p < alpha).mean():.0%} of "
                f"{count(len(ratings), 'consumer')}, where chance gives {alpha:.0%}. All count on "
                "the map."
            ),
        ),
    )


def _satisfied(coefficients: FloatArray, spots: FloatArray) -> FloatArray:
    """Return the share of consumers predicted above their own mean at each spot."""
    terms = powers(spots).T
    blocks = np.array_split(coefficients, 1 + len(coefficients) // _CONSUMERS_AT_ONCE)
    counts = [np.count_nonzero(block @ terms > 1e-9, axis=0) for block in blocks]
    return np.sum(counts, axis=0) / len(coefficients)


def _ranked(coefficients: FloatArray, spots: FloatArray) -> IntArray:
    """Order spots from the best. Shares tie over whole plateaus, where predicted liking decides."""
    liking = (powers(spots) @ coefficients.mean(axis=0)).round(9)
    return np.lexsort((-liking, -_satisfied(coefficients, spots)))


def _product_shares(space: PreferenceSpace, coefficients: FloatArray) -> pd.DataFrame:
    products = pd.concat([space.products, space.projected], ignore_index=True)
    places = products[["pc1", "pc2"]].to_numpy()
    observed = (space.liking > 1e-9).sum(axis=1) / space.liking.count(axis=1)
    shares = products[["product"]].assign(
        share=_satisfied(coefficients, places), observed_share=products["product"].map(observed)
    )
    return shares.iloc[_ranked(coefficients, places)].reset_index(drop=True)


def _against_shuffles(
    space: PreferenceSpace, share: float, spots: FloatArray, model: str, alpha: float
) -> NoiseTest:
    """Shuffle each consumer's scores, then choose the models and seek the best point again."""
    points, ratings = space.design[:, 1:], space.liking.to_numpy().T
    groups = space.rating_groups()

    def best_shares(rng: np.random.Generator, n_panels: int) -> FloatArray:
        panels = np.tile(ratings, (n_panels, 1, 1))
        for rows, rated in groups:
            cells = np.ix_(np.arange(n_panels), rows, rated)
            panels[cells] = rng.permuted(panels[cells], axis=2)
        blocks = np.array_split(panels.reshape(-1, len(points)), 1 + panels.size // _SCORES_AT_ONCE)
        fitted = np.vstack([fit_surfaces(points, own, model, alpha).coefficients for own in blocks])
        return np.array([[_satisfied(own, spots).max()] for own in np.split(fitted, n_panels)])

    most = min(_MOST_SHUFFLES, _CONSUMERS_AFFORDED // len(ratings))
    return against_noise(np.array([share]), best_shares, alpha, most, least_sd=0.5 / len(ratings))


def _profile_at(space: PreferenceSpace, point: tuple[float, float]) -> pd.DataFrame:
    loadings = space.loadings
    change = loadings[["pc1", "pc2"]] @ np.array(point) * loadings["sd"]
    profile = loadings[["attribute", "mean"]].assign(
        at_best=loadings["mean"] + change, change=change
    )
    return profile.sort_values("change", ascending=False, ignore_index=True)


def _recipe(profile: pd.DataFrame) -> str:
    """Name the longest bars of the profile's chart."""
    change = profile.set_index("attribute")["change"].rename(spoken)
    contrasts = [
        f"{word} {listing(sizes[sizes > _VISIBLE_CHANGE].nlargest(2).index)}"
        for word, sizes in (("more", change), ("less", -change))
        if sizes.max() > _VISIBLE_CHANGE
    ]
    if not contrasts:
        return "It has the mean product's profile."
    return f"It has {', and '.join(contrasts)} than the mean product."


def _outcome(
    space: PreferenceSpace,
    products: pd.DataFrame,
    best: tuple[float, float],
    share: float,
    profile: pd.DataFrame,
    shuffled: NoiseTest,
    p_map: float,
    alpha: float,
) -> Outcome:
    """Judge the best point.

    Consumers who agree beat the shuffles even if the map is not why, hence `p_map` too.

    A fitted share is far more extreme than any that is observed, so only the evidence quotes it.
    """
    observed = products.set_index("product")["observed_share"].dropna()
    nearest = space.products["product"][np.linalg.norm(space.design[:, 1:] - best, axis=1).argmin()]
    name, p = called("product", nearest), float(max(shuffled.p[0], p_map))
    rated = f"{observed[nearest]:.0%} of consumers rated above their own mean"
    near = f"The map's highest point is near {name}, which {rated}."
    test = f"Fitted share {share:.0%}, against {shuffled.noise[0]:.0%} for shuffled liking"
    if shuffled.limit[0] >= 1:
        return cannot_tell("where the best point is", "more consumers", near)
    if shuffled.is_borderline[0]:
        doubt = BORDERLINE
    elif shuffled.p[0] >= alpha:
        doubt = "Random liking gives a peak as high."
    elif observed[nearest] <= observed.median() < observed.max():
        doubt = "That contradicts the map, so the point is no safe target."
    elif p_map >= alpha:
        doubt = "Mean liking was not found to follow the map, so the point is no safe target."
    else:
        claim = Claim("contour/best_point", "The best point on the map", "is near", name, p)
        details = [
            _recipe(profile[~profile["attribute"].isin(space.alike)]),
            f"{observed[nearest]:.0%} of consumers rated {name} above their own mean.",
        ]
        return tested([claim], alpha, sought="best point", test=test, details=details)
    return not_found("No best point was found.", near, test=f"{test}; {p_text(p)}", caution=doubt)


def _method(space: PreferenceSpace, model: str, alpha: float) -> str:
    fitted_by = f"the {model} model"
    if model == "best":
        fitted_by = (
            f"the richest of the {listing(available_models(space))} models whose last term passed "
            f"an F test (α = {alpha:g} over the terms), with p corrected for that choice"
        )
    return (
        f"{space.method} Each was fitted by {fitted_by}. The map shows the share of consumers "
        "predicted above their own mean, and the best point is sought among the products, not "
        "beyond them, with ties going to the higher predicted liking. It was "
        "compared with that of liking shuffled within consumers, and the "
        "products' mean liking was tested on the map in the same way as a consumer's. The "
        "product nearest to the point had to satisfy more consumers than the median product."
    )


def _consumer_table(space: PreferenceSpace, surfaces: Surfaces) -> pd.DataFrame:
    _, x, y, xx, yy, xy = surfaces.coefficients.T
    determinant = 4 * xx * yy - xy**2
    determinant[(surfaces.model == "vector") | (np.abs(determinant) < 1e-12)] = np.nan
    point = np.select(
        [np.isnan(determinant), determinant < 0, xx < 0], ["", "saddle", "ideal"], "anti-ideal"
    )
    return pd.DataFrame(
        {
            "consumer": space.liking.columns,
            "model": surfaces.model,
            "r2": surfaces.r2,
            "p": surfaces.p,
            "point": point,
            "point_pc1": (xy * y - 2 * yy * x) / determinant,
            "point_pc2": (xy * x - 2 * xx * y) / determinant,
        }
    )
