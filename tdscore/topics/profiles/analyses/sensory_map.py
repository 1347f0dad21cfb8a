"""The sensory map of a descriptive panel, by PCA or CVA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tdscore.data import (
    Claim,
    FloatArray,
    Limit,
    Note,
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
    tested,
)
from tdscore.stats.comparisons import unlinked_notes, widest_difference
from tdscore.stats.mixed import MixedFit
from tdscore.stats.pca import principal_components
from tdscore.topics.profiles.analyses.cva import (
    FEWEST_FOR_AN_ELLIPSE,
    Scatter,
    Variates,
    canonical_variates,
    scatter_around,
)
from tdscore.topics.profiles.analyses.means import attribute_fits, product_p, table_of_means

METHODS = {"pca": "PCA", "cva": "CVA"}
_CLOSE_TO_AN_AXIS = 0.6


@dataclass(frozen=True, eq=False)
class SensoryMap(Result):
    """`products`: product, axis1, axis2…. `attributes`: attribute, and its correlation with each.

    `variance`: axis, percent and, for CVA, eigenvalue and p. `ellipses`: product, step, and the
    outline's place on the two `axes`. `pairs`, empty for PCA: product, other, t2, p, p_adjusted.
    """

    products: pd.DataFrame
    attributes: pd.DataFrame
    variance: pd.DataFrame
    ellipses: pd.DataFrame
    pairs: pd.DataFrame
    axes: tuple[int, ...]
    n_evaluations: int


@analysis
def sensory_map(
    qda: Profiles,
    method: str = "pca",
    *,
    axes: Sequence[int] = (1, 2),
    standardize: bool = True,
    alpha: float = 0.05,
) -> SensoryMap:
    """Map the products of `qda` from their adjusted means.

    `method` is "pca", which describes the means, or "cva", which weighs them against the panel's
    disagreement and tests the axes and the pairs. `standardize` gives each attribute of a PCA the
    same weight; its scores have unit SD. The finding and the ellipses are of the two `axes`,
    counted from 1. Tests are at the level `alpha`, and ellipses at 1 − `alpha`.
    """
    require_choice("method", method, METHODS)
    fits = attribute_fits(qda)
    means, notes = _mappable(table_of_means(qda, fits))
    unlinked = unlinked_notes(fits, qda.products)
    scatter = scatter_around(means, qda.take(qda.evaluations["product"].isin(means.index)))
    variates = None
    if method == "cva":
        is_linked = not unlinked and not any(fit.thinly_linked for fit in fits)
        require(is_linked, "CVA needs more panelists who link all the products. Use PCA.")
        variates = canonical_variates(means, scatter)
        projection, shares = variates.axes, variates.eigenvalues / variates.eigenvalues.sum()
    else:
        projection, shares = _principal_axes(means, standardize)
    require(len(shares) > 1, "The products lie on one line, so there is no map. See their means.")
    numbers = range(1, len(shares) + 1)
    require(
        len(set(axes)) == len(axes) == 2 and all(axis in numbers for axis in axes),
        f"Choose two different axes from 1 to {len(shares)}.",
    )
    scores = ((means - means.mean()) @ projection).set_axis([f"axis{n}" for n in numbers], axis=1)
    correlations = _standard(means).T @ _standard(scores) / (len(means) - 1)
    variance = pd.DataFrame({"axis": numbers, "percent": 100 * shares})
    shown = [axis - 1 for axis in axes]
    ellipses = _ellipses(scores.iloc[:, shown], projection[:, shown], scatter, 1 - alpha)
    if ellipses["product"].nunique() < len(means):
        notes.append(Note(f"An ellipse needs {FEWEST_FOR_AN_ELLIPSE} panelists' own scores."))
    alike = [
        name
        for name, fit in zip(qda.attributes, fits, strict=True)
        if fit.product_test().p >= alpha
    ]
    description = _description(correlations.drop(alike, errors="ignore"), scores, variance, axes)
    if variates is None:
        outcome = replace(description, caution=_caution(fits, alpha, bool(unlinked)))
        pairs = pd.DataFrame(columns=["product", "other", "t2", "p", "p_adjusted"])
    else:
        limit = Limit.of_scores(widest_difference(fits, alpha), qda.ratings["score"])
        outcome, pairs = _separation(variates, limit, description, alpha), variates.pairs
        variance = variance.assign(eigenvalue=variates.eigenvalues, p=variates.p)
    return SensoryMap(
        scores.reset_index(),
        correlations.reset_index(),
        variance,
        ellipses,
        pairs,
        tuple(axes),
        len(qda),
        outcome=outcome,
        method=_method(method, standardize, alpha),
        notes=(*unlinked, *notes),
    )


def _standard(table: pd.DataFrame) -> pd.DataFrame:
    return (table - table.mean()) / table.std()


def _mappable(means: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    means = means.dropna(how="all")
    require(len(means) > 2, "A map needs three products or more. See the table of means.")
    reasons = {
        "some product has no score": means.isna().any(),
        "the products' means are equal": means.std() < 1e-9,
    }
    notes = [
        Note(f"Left off the map, since {reason}: {listing(means.columns[applies], 12)}.")
        for reason, applies in reasons.items()
        if applies.any()
    ]
    means = means.loc[:, ~pd.DataFrame(reasons).any(axis=1)]
    require(
        means.shape[1] > 1,
        "A map needs two attributes that vary and were scored for every product. See the table "
        "of means.",
    )
    return means, notes


def _principal_axes(means: pd.DataFrame, standardize: bool) -> tuple[FloatArray, FloatArray]:
    """Return what takes a centred profile to scores of unit SD, and each axis' share."""
    spread = means.std().to_numpy() if standardize else np.ones(means.shape[1])
    scores, loadings, shares = principal_components(means.to_numpy() / spread)
    return loadings / spread[:, None] / scores.std(axis=0, ddof=1), shares


def _ellipses(
    centres: pd.DataFrame, projection: FloatArray, scatter: Scatter, level: float
) -> pd.DataFrame:
    outlines = {
        name: pd.DataFrame(
            centre.to_numpy() + scatter.ellipse(position, projection, level),
            columns=centres.columns,
        )
        for position, (name, centre) in enumerate(centres.iterrows())
    }
    return pd.concat(outlines, names=["product", "step"]).reset_index()


def _description(
    correlations: pd.DataFrame, scores: pd.DataFrame, variance: pd.DataFrame, axes: Sequence[int]
) -> Outcome:
    percent = variance["percent"][variance["axis"].isin(axes)].sum()
    ends = []
    for axis, low, high in zip(axes, ("left", "bottom"), ("right", "top"), strict=True):
        own = correlations[f"axis{axis}"].sort_values(key=abs, ascending=False)
        for side, towards in ((high, own), (low, -own)):
            if names := listing(own.index[towards > _CLOSE_TO_AN_AXIS][:2]):
                ends.append(f"{names} to the {side}")
    across = scores[f"axis{axes[0]}"]
    left, right = (called("product", name) for name in (across.idxmin(), across.idxmax()))
    return described(
        f"The main contrast is between {left} and {right}."
        if axes[0] == 1
        else f"Axis {axes[0]} runs from {left} to {right}.",
        f"Scores rise for {'; '.join(ends)}." if ends else "",
        f"Axes {axes[0]} and {axes[1]} hold {percent:.0f}% of the variance.",
        method=f"PCA biplot, {percent:.0f}% of the variance",
    )


def _caution(fits: list[MixedFit], alpha: float, is_unlinked: bool) -> str:
    if is_unlinked:
        return "Some products share no panelist, so a gap on the map may be one between panels."
    p = product_p(fits)
    if np.isnan(p).all():
        return "With no panelists' own scores, the gaps cannot be tested."
    if not (p < alpha).any():
        return "No attribute was found to differ, so the map may show only noise."
    return ""


def _separation(variates: Variates, limit: Limit, description: Outcome, alpha: float) -> Outcome:
    n_axes = max(int((variates.p < alpha).sum()), 1)
    pairs = variates.pairs.sort_values("t2", ascending=False)
    apart = pairs[pairs["p_adjusted"] < alpha]
    on_axes = f"separate on {count(n_axes, 'axis', 'axes')}"
    effects = [Claim("profile_map/axes", "The products", on_axes, "", variates.p[n_axes - 1])]
    effects += [
        Claim(
            f"profile_map/pair/{row.product}/{row.other}",
            called("product", row.product),
            "differs from",
            called("product", row.other),
            max(row.p_adjusted, variates.p[0]),
        )
        for row in apart.itertuples()
    ]
    n_apart = f"The panel tells {len(apart)} of {count(len(pairs), 'pair')} apart."
    return tested(
        effects,
        alpha,
        sought="overall difference",
        test="CVA, Bartlett's test; pairs by Hotelling's T², Holm",
        limit=limit,
        details=[n_apart, *description.details] if variates.p[0] < alpha else (),
    )


def _method(method: str, standardize: bool, alpha: float) -> str:
    if method == "cva":
        mapping = (
            "Canonical variate analysis of the adjusted means against the product × panelist "
            "interaction, with Bartlett's test of the axes and Hotelling's T² for pairs, corrected "
            f"by Holm's method (α = {alpha:g})."
        )
    else:
        scaling = "standardised" if standardize else "centred"
        mapping = f"PCA of the {scaling} adjusted means, with scores scaled to unit SD."
    return (
        f"{mapping} Attributes are drawn as their correlations with the axes. Ellipses are "
        f"Hotelling's {1 - alpha:.0%} regions for the mean of the panelists' own profiles, "
        "projected on the fixed axes."
    )
