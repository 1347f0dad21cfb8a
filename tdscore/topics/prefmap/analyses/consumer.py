"""One consumer in detail: quantile lines, coefficients by quantile, and fitted planes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, Note, Result, analysis, called, described, require
from tdscore.methods.quantile_regression import fit_quantiles
from tdscore.stats.arrays import long_frame
from tdscore.topics.prefmap.analyses import patterns
from tdscore.topics.prefmap.analyses.quantile_map import PreferenceMap

_QUANTILES = np.arange(2, 19) / 20
_MEANINGS = {
    "concordant": "concordant: their low and high quantiles point the same way",
    "discordant": "discordant: their low and high quantiles point different ways",
}
_LINES = {
    "diverging": "lines diverge towards the products they like most",
    "converging": "lines converge towards the products they like most",
    "parallel": "lines are about parallel",
    patterns.NO_DIRECTION: "liking has no direction on the map",
}


@dataclass(frozen=True, eq=False)
class ConsumerDetail(Result):
    """`ratings`: product, pc1, pc2, liking, s. `lines`: fit, s, liking.

    `by_quantile`: quantile, component, coefficient, least_squares. `planes`: fit, intercept, pc1,
    pc2. `contours`: fit, level, pc1, pc2; the two ends of each line of equal liking.
    """

    consumer: str
    ratings: pd.DataFrame
    lines: pd.DataFrame
    by_quantile: pd.DataFrame
    planes: pd.DataFrame
    contours: pd.DataFrame


@analysis
def consumer_detail(result: PreferenceMap, consumer: str) -> ConsumerDetail:
    """Return what the paper's Figures 10, 12 and 13 show.

    `result` is from `preference_map`. `consumer` names one of its consumers.
    """
    space, pair = result.space, np.array(result.pair)
    require(consumer in space.liking, f"Consumer {consumer} is not on the map.")
    rated = space.liking[consumer].notna().to_numpy()
    design, scores = space.design[rated], space.liking[consumer].to_numpy()[None, rated]
    plane = patterns.least_squares(design, scores)
    s = (
        patterns.along_preference(design[:, 1:], plane[:, 1:])[0]
        if plane[:, 1:].any()
        else design[:, 1]
    )
    ends = np.array([s.min(), s.max()])
    lines = patterns.directions(design, scores, pair).lines[0]
    pair_names = [f"Quantile {quantile:g}" for quantile in pair]

    fits = fit_quantiles(design, scores, np.array([*pair, 0.5, *_QUANTILES])).coefficients[0, :, 0]
    at_lower, at_upper, at_median = fits[:3]
    named = {
        "Least squares": plane[0],
        "Median": at_median,
        **dict(zip(pair_names, (at_lower, at_upper), strict=True)),
    }
    columns = {
        "coefficient": fits[3:, 1:],
        "least_squares": np.tile(plane[:, 1:], (len(_QUANTILES), 1)),
    }
    row = result.consumers.set_index("consumer").loc[consumer]
    notes = (
        [Note("The two quantile lines cross, a sign of too few products for them.")]
        if row["crossing"]
        else []
    )
    if row["largest_se"] > np.linalg.norm(plane[0, 1:]):
        notes.append(
            Note(f"Standard errors reach {row['largest_se']:.2f}, more than the slope itself.")
        )
    concordance = _MEANINGS.get(row["concordance"], row["concordance"])
    return ConsumerDetail(
        consumer,
        space.products[rated].assign(liking=scores[0], s=s),
        long_frame({"liking": lines[:, :1] + lines[:, 1:] * ends}, fit=pair_names, s=ends),
        long_frame(columns, quantile=_QUANTILES, component=["PC1", "PC2"]),
        pd.DataFrame(
            [(name, *fit) for name, fit in named.items()],
            columns=["fit", "intercept", "pc1", "pc2"],
        ),
        _contours(named, np.abs(design[:, 1:]).max() * 1.15, np.ptp(scores)),
        outcome=described(
            f"{called('consumer', consumer)} is {concordance}.",
            f"Their {_LINES[row['pattern']]}.",
            caution=f"With {rated.sum()} ratings, noise alone often gives such a pattern.",
            method="Quantile regression",
        ),
        method="Centred liking was regressed on the map, and on the direction of steepest ascent.",
        notes=tuple(notes),
    )


def _contours(planes: dict[str, FloatArray], radius: float, liking_range: float) -> pd.DataFrame:
    """Cut each plane's level lines to a circle around the products."""
    unit = 10.0 ** np.floor(np.log10(liking_range / 5))
    step = unit * min((1, 2, 5, 10), key=lambda multiple: abs(multiple * unit - liking_range / 5))
    rows = []
    for name, (intercept, *slopes) in planes.items():
        if not (steepness := float(np.linalg.norm(slopes))):
            continue
        uphill = np.array(slopes) / steepness
        for level in step * np.arange(-8, 9):
            if abs(offset := (level - intercept) / steepness) < radius:
                half = np.sqrt(radius**2 - offset**2) * np.array([-uphill[1], uphill[0]])
                rows += [(name, level, *(offset * uphill + sign * half)) for sign in (-1, 1)]
    return pd.DataFrame(rows, columns=["fit", "level", "pc1", "pc2"])
