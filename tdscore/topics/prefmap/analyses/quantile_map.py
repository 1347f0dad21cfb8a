"""QR-PREFMAP, from "A quantile regression perspective on external preference mapping"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    FloatArray,
    LikingScores,
    Note,
    Progress,
    Result,
    count,
    no_progress,
    part_of,
    require,
    require_range,
    slow_analysis,
    split_progress,
)
from tdscore.methods.quantile_regression import MOST_ENUMERATED, fit_quantiles, full_rank_draws
from tdscore.stats.resampling import stream
from tdscore.topics.prefmap.analyses import patterns
from tdscore.topics.prefmap.analyses.conditions import between_products
from tdscore.topics.prefmap.analyses.shares import (
    Classifier,
    share_outcome,
    shares_against_noise,
)
from tdscore.topics.prefmap.analyses.space import PreferenceSpace, preference_space
from tdscore.topics.prefmap.analyses.stand_ins import Described
from tdscore.topics.trust.analyses.trust import TrustScores

CITATION = "“A quantile regression perspective on external preference mapping”"
_DRAWS_AT_ONCE = 200_000
_IQR_OF_A_NORMAL = 1.349
_COLUMNS = ["intercept", "pc1", "pc2", "pc1_se", "pc2_se", "pc1_spread", "pc2_spread", "tied"]


def _columns(first: str, last: str) -> slice:
    return slice(_COLUMNS.index(first), _COLUMNS.index(last) + 1)


_PLANE = _columns("intercept", "pc2")
_SLOPES = _columns("pc1", "pc2")
_ERRORS = _columns("pc1_se", "pc2_se")
_SPREADS = _columns("pc1_spread", "pc2_spread")
_TIED = _COLUMNS.index("tied")
# Each consumer's fits: least squares, and then one for each quantile.
_LEAST_SQUARES = 0
_QUANTILES = slice(1, None)


@dataclass(frozen=True, eq=False)
class PreferenceMap(Result):
    """`products`: product, pc1, pc2.

    `coefficients`: consumer, quantile (NaN for least squares), intercept, pc1, pc2, their
    bootstrap SD (`_se`; the classical one for least squares) and IQR / 1.349 (`_spread`), tied.
    `consumers`: consumer, pc1, pc2 and quadrant by least squares, the same at the `lower_` and
    `upper_` quantile, arrow_length, concordance, delta, pattern, crossing, largest_se.
    `shares`: group, share, noise, limit, p, beyond_noise, borderline.
    """

    products: pd.DataFrame
    coefficients: pd.DataFrame
    consumers: pd.DataFrame
    shares: pd.DataFrame
    space: PreferenceSpace
    pair: tuple[float, float]

    def quadrant_table(self, largest_se: float | None = None) -> pd.DataFrame:
        """Return the paper's Table 3 for the `reliable` consumers: row percentages and counts."""
        kept = self.reliable(largest_se)
        counts = pd.crosstab(kept["lower_quadrant"], kept["upper_quadrant"])
        names = [
            q
            for q in patterns.QUADRANTS
            if q != patterns.ON_AN_AXIS or q in {*counts.index, *counts}
        ]
        counts = counts.reindex(index=names, columns=names, fill_value=0)
        shares = counts.div(counts.sum(axis=1), axis=0).fillna(0)
        table = shares.map("{:.1%}".format) + counts.map(" ({})".format)
        return table.rename_axis(
            index=f"Rows: {self.pair[0]:g}, columns: {self.pair[1]:g}", columns=None
        )

    def reliable(self, largest_se: float | None) -> pd.DataFrame:
        """Return the consumers whose standard errors at the two quantiles are within the limit."""
        return (
            self.consumers
            if largest_se is None
            else self.consumers[~(self.consumers["largest_se"] > largest_se)]
        )


@between_products
@slow_analysis("Fitting each consumer")
def preference_map(
    qda: Described,
    liking: LikingScores,
    quantiles: Sequence[float] = (0.25, 0.5, 0.75),
    n_boot: int = 200,
    seed: int = 0,
    *,
    pair: tuple[float, float] | None = None,
    parallel_within: float = 0.5,
    standardize: bool = True,
    trust_weighted: bool | TrustScores = False,
    progress: Progress = no_progress,
) -> PreferenceMap:
    """Regress each consumer's liking on the sensory map, by least squares and at each quantile.

    `pair` is the two quantiles to compare, by default the outermost. Noise alone makes about half
    of all consumers discordant, so read each share against `noise`. `n_boot` and `seed` concern
    the standard errors alone. `standardize` and `trust_weighted` are those of `preference_space`.
    Checked against quantreg.

    `qda` holds the descriptive scores. `liking` holds the consumers' scores. `quantiles` lie
    between 0 and 1. Lines are parallel if their gap changes by at most `parallel_within` × the
    median gap. `progress` is called with the share done.
    """
    levels = np.unique(np.asarray([*quantiles, *(pair or ())], dtype=float))
    require(
        len(levels) and ((levels > 0) & (levels < 1)).all(),
        "Each quantile must lie strictly between 0 and 1.",
    )
    lower, upper = pair or ((levels[0], levels[-1]) if len(levels) > 1 else (0.25, 0.75))
    require(lower < upper, "The lower quantile must be below the upper one.")
    require(n_boot == 0 or 2 <= n_boot <= 10_000, "n_boot is 0, or from 2 to 10,000.")
    require_range("parallel_within", parallel_within, 0, 10)
    space = preference_space(qda, liking, standardize=standardize, trust_weighted=trust_weighted)
    fitted = np.unique([*levels, lower, upper])
    table = _coefficients(space, fitted, n_boot, seed, part_of(progress, 0, 2))

    classifier = Classifier((lower, upper), parallel_within)
    at_lower, at_upper = 1 + np.searchsorted(fitted, [lower, upper])
    consumers = _consumers(
        space, classifier, table[:, _LEAST_SQUARES], table[:, at_lower], table[:, at_upper]
    )
    shares = shares_against_noise(space, consumers, classifier, part_of(progress, 1, 2))

    index = pd.MultiIndex.from_product(
        [space.liking.columns, [np.nan, *fitted]], names=["consumer", "quantile"]
    )
    coefficients = pd.DataFrame(table.reshape(-1, len(_COLUMNS)), index, _COLUMNS).reset_index()
    coefficients = coefficients[coefficients["quantile"].isin([np.nan, *levels])].astype(
        {"tied": bool}
    )
    return PreferenceMap(
        space.products,
        coefficients.reset_index(drop=True),
        consumers,
        shares,
        space,
        (float(lower), float(upper)),
        outcome=share_outcome(shares),
        method=_method(space, lower, upper, n_boot, seed, parallel_within),
        settings={**space.settings, "quantiles": levels.tolist()},
        notes=(*space.notes, *_caveats(space, coefficients)),
    )


def _coefficients(
    space: PreferenceSpace, quantiles: FloatArray, n_boot: int, seed: int, progress: Progress
) -> FloatArray:
    """Return (consumers, least squares and each quantile, `_COLUMNS`)."""
    ratings = space.liking.to_numpy().T
    table = np.full((len(ratings), 1 + len(quantiles), len(_COLUMNS)), np.nan)
    size, done = max(1, _DRAWS_AT_ONCE // (len(quantiles) * (n_boot + 1))), 0
    for members, rated in space.rating_groups():
        design = space.design[rated]
        draws = full_rank_draws(stream(seed, "bootstrap", rated.tobytes()), design, n_boot)
        counts = np.vstack([np.ones(len(design)), draws])
        for rows in np.split(members, range(size, len(members), size)):
            scores = ratings[np.ix_(rows, rated)]
            table[rows, _LEAST_SQUARES, _PLANE] = plane = patterns.least_squares(design, scores)
            variance = np.square(scores - plane @ design.T).sum(axis=1) / (len(design) - 3)
            table[rows, _LEAST_SQUARES, _ERRORS] = np.sqrt(
                np.outer(variance, np.diag(np.linalg.inv(design.T @ design))[1:])
            )
            table[rows, _LEAST_SQUARES, _TIED] = False
            _, step, _ = split_progress(
                progress, [done, len(rows), len(ratings) - done - len(rows)]
            )
            step(0)
            fits = fit_quantiles(design, scores, quantiles, counts, step)
            table[rows, _QUANTILES, _PLANE] = fits.coefficients[:, :, 0]
            table[rows, _QUANTILES, _TIED] = fits.tied[:, :, 0]
            if n_boot:
                slopes = fits.coefficients[:, :, 1:, 1:]
                first, third = np.quantile(slopes, [0.25, 0.75], axis=2)
                table[rows, _QUANTILES, _ERRORS] = slopes.std(axis=2, ddof=1)
                table[rows, _QUANTILES, _SPREADS] = (third - first) / _IQR_OF_A_NORMAL
            done += len(rows)
    return table


def _caveats(space: PreferenceSpace, coefficients: pd.DataFrame) -> list[Note]:
    if len(space.products) > MOST_ENUMERATED:
        return [
            Note(
                f"With over {MOST_ENUMERATED} products, a fit with tied optima shows one of them, "
                "unflagged."
            )
        ]
    n_tied = int(coefficients["tied"].sum())
    return [Note(f"{count(n_tied, 'fit')} had tied optima, and show their mean.")] if n_tied else []


def _consumers(
    space: PreferenceSpace,
    classifier: Classifier,
    least_squares: FloatArray,
    lower: FloatArray,
    upper: FloatArray,
) -> pd.DataFrame:
    """Describe each consumer from three fits, each (consumers, `_COLUMNS`)."""
    consumers = pd.DataFrame({"consumer": space.liking.columns})
    for prefix, fit in (("", least_squares), ("lower_", lower), ("upper_", upper)):
        consumers[[f"{prefix}pc1", f"{prefix}pc2"]] = fit[:, _SLOPES]
        consumers[f"{prefix}quadrant"] = patterns.quadrant(fit[:, _SLOPES])
    consumers["arrow_length"] = np.linalg.norm(upper[:, _SLOPES] - lower[:, _SLOPES], axis=1)
    consumers = consumers.join(classifier.classify(space.design, space.liking.to_numpy().T[None]))
    consumers["largest_se"] = np.maximum(lower[:, _ERRORS], upper[:, _ERRORS]).max(axis=1)
    return consumers


def _method(
    space: PreferenceSpace,
    lower: float,
    upper: float,
    n_boot: int,
    seed: int,
    parallel_within: float,
) -> str:
    return (
        f"{space.method} After {CITATION}, it was regressed on the two scores by least "
        f"squares and by exact quantile regression, and the {lower:g} and {upper:g} quantiles "
        "compared. "
        + (
            f"Standard errors come from {n_boot} xy-pair bootstrap draws with the PCA fixed "
            f"(seed {seed}). "
            if n_boot
            else ""
        )
        + (
            "Lines along the direction of preference count as parallel if their gap changes "
            f"by at most {parallel_within:g} × the panel's median gap. Noise shares come from "
            "rotating the panel's least-squares residuals over the products, with each "
            "consumer's fit and error held and the scores rounded as the data are. Diverging and "
            "converging also had to beat the same liking on shuffled products, unless mean "
            "liking followed the map."
        )
    )
