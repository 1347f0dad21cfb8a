"""QR-PREFMAP, from "A quantile regression perspective on external preference mapping"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    FloatArray,
    LikingScores,
    Note,
    Profiles,
    Progress,
    Result,
    count,
    no_progress,
    part_of,
    require,
    require_range,
)
from tdscore.prefmap import patterns
from tdscore.prefmap.solver import MOST_ENUMERATED, fit_quantiles, full_rank_draws
from tdscore.prefmap.space import SensoryMap, sensory_map
from tdscore.stats.resampling import stream

CITATION = "“A quantile regression perspective on external preference mapping”"
_SIMULATED_CONSUMERS = 2000
_DRAWS_AT_ONCE = 2_000_000
_IQR_OF_A_NORMAL = 1.349
_Z_OF_THREE_TESTS = 2.13  # One-sided, at 0.05 / 3.
_COLUMNS = ["intercept", "pc1", "pc2", "pc1_se", "pc2_se", "pc1_spread", "pc2_spread", "tied"]


@dataclass(frozen=True, eq=False)
class PreferenceMap(Result):
    """`products`: product, pc1, pc2.

    `coefficients`: consumer, quantile (NaN for least squares), intercept, pc1, pc2, their
    bootstrap SD (`_se`; the classical one for least squares) and IQR / 1.349 (`_spread`), tied.
    `consumers`: consumer, pc1, pc2 and quadrant by least squares, the same at the `lower_` and
    `upper_` quantile, arrow_length, concordance, delta, pattern, crossing, largest_se.
    `shares`: group, share, noise, beyond_noise.
    """

    products: pd.DataFrame
    coefficients: pd.DataFrame
    consumers: pd.DataFrame
    shares: pd.DataFrame
    space: SensoryMap
    pair: tuple[float, float]

    def quadrant_table(self) -> pd.DataFrame:
        """Return the paper's Table 3: row percentages, with counts in brackets."""
        counts = pd.crosstab(self.consumers["lower_quadrant"], self.consumers["upper_quadrant"])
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


def preference_map(
    qda: Profiles,
    liking: LikingScores,
    quantiles: Sequence[float] = (0.25, 0.5, 0.75),
    n_boot: int = 200,
    seed: int = 0,
    *,
    pair: tuple[float, float] | None = None,
    parallel_within: float = 0.5,
    standardize: bool = True,
    trust_weighted: bool = False,
    progress: Progress = no_progress,
) -> PreferenceMap:
    """Regress each consumer's liking on the sensory map, by least squares and at each quantile.

    `pair` is the two quantiles to compare, by default the outermost. Noise alone makes about half
    of all consumers discordant, so read each share against `noise`. Checked against quantreg.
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
    space = sensory_map(qda, liking, standardize=standardize, trust_weighted=trust_weighted)
    fitted = np.unique([*levels, lower, upper])
    table = _coefficients(space, fitted, n_boot, seed, part_of(progress, 0, 2))

    ends = table[:, 1 + np.searchsorted(fitted, [lower, upper])]
    consumers = pd.DataFrame({"consumer": space.liking.columns})
    for prefix, fit in (("", table[:, 0]), ("lower_", ends[:, 0]), ("upper_", ends[:, 1])):
        consumers[[f"{prefix}pc1", f"{prefix}pc2"]] = fit[:, 1:3]
        consumers[f"{prefix}quadrant"] = patterns.quadrant(fit[:, 1:3])
    consumers["arrow_length"] = np.linalg.norm(ends[:, 1, 1:3] - ends[:, 0, 1:3], axis=1)
    consumers = consumers.join(
        _classify(space, space.liking.to_numpy().T, (lower, upper), parallel_within)
    )
    consumers["largest_se"] = ends[:, :, 3:5].max(axis=(1, 2))
    shares = _shares(
        space, consumers, (lower, upper), parallel_within, seed, part_of(progress, 1, 2)
    )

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
        finding=_finding(shares),
        method=(
            f"{space.method} After {CITATION}, it was regressed on the two scores by least "
            f"squares and by exact quantile regression, and the {lower:g} and {upper:g} quantiles "
            "compared. "
            + (
                f"Standard errors come from {n_boot} xy-pair bootstrap draws with the PCA fixed. "
                if n_boot
                else ""
            )
            + (
                "Lines along the direction of preference count as parallel if their gap changes "
                f"by at most {parallel_within:g} × the panel's median gap. Noise shares come from "
                "permuting each consumer's least-squares residuals, with their fit and error "
                f"held (seed {seed})."
            )
        ),
        settings={
            "quantiles": levels.tolist(),
            "n_boot": n_boot,
            "seed": seed,
            "parallel_within": parallel_within,
            **space.settings,
        },
        notes=(*space.notes, *_caveats(space, coefficients)),
    )


def _coefficients(
    space: SensoryMap, quantiles: FloatArray, n_boot: int, seed: int, progress: Progress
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
            table[rows, 0, :3] = plane = patterns.least_squares(design, scores)
            variance = np.square(scores - plane @ design.T).sum(axis=1) / (len(design) - 3)
            table[rows, 0, 3:5] = np.sqrt(
                np.outer(variance, np.diag(np.linalg.inv(design.T @ design))[1:])
            )
            table[rows, 0, 7] = False
            step = part_of(progress, done / len(rows), len(ratings) / len(rows))
            step(0)
            fits = fit_quantiles(design, scores, quantiles, counts, step)
            table[rows, 1:, :3], table[rows, 1:, 7] = fits.coefficients[:, :, 0], fits.tied[:, :, 0]
            if n_boot:
                slopes = fits.coefficients[:, :, 1:, 1:]
                first, third = np.quantile(slopes, [0.25, 0.75], axis=2)
                table[rows, 1:, 3:5] = slopes.std(axis=2, ddof=1)
                table[rows, 1:, 5:7] = (third - first) / _IQR_OF_A_NORMAL
            done += len(rows)
    return table


def _classify(
    space: SensoryMap, ratings: FloatArray, pair: tuple[float, float], parallel_within: float
) -> pd.DataFrame:
    """`ratings` is (consumers, products), or several such panels stacked."""
    n_consumers, quantiles = space.liking.shape[1], np.array(pair)
    concordance = np.empty(len(ratings), dtype=object)
    delta, gap, crossing = np.zeros((3, len(ratings)))
    for members, rated in space.rating_groups():
        rows = np.add.outer(np.arange(0, len(ratings), n_consumers), members).ravel()
        design, scores = space.design[rated], ratings[np.ix_(rows, rated)]
        slopes = fit_quantiles(design, scores, quantiles).coefficients[:, :, 0, 1:]
        concordance[rows] = patterns.concordance(slopes[:, 0], slopes[:, 1])
        lines = patterns.directions(design, scores, quantiles)
        delta[rows], gap[rows], crossing[rows] = lines.delta, lines.gap, lines.crossing
    pattern = patterns.pattern(delta, gap, parallel_within)
    return pd.DataFrame(
        {"concordance": concordance, "delta": delta, "pattern": pattern, "crossing": crossing > 0}
    )


def _shares(
    space: SensoryMap,
    consumers: pd.DataFrame,
    pair: tuple[float, float],
    parallel_within: float,
    seed: int,
    progress: Progress,
) -> pd.DataFrame:
    """Set each observed share beside that of the same consumers with their residuals shuffled."""
    ratings, rng = space.liking.to_numpy().T, stream(seed, "noise")
    n_panels = int(np.ceil(_SIMULATED_CONSUMERS / max(len(ratings), 50)))
    simulated = np.full((n_panels, *ratings.shape), np.nan)
    for members, rated in space.rating_groups():
        design, scores = space.design[rated], ratings[np.ix_(members, rated)]
        fitted = patterns.least_squares(design, scores) @ design.T
        shuffled = rng.permuted(np.tile(scores - fitted, (n_panels, 1, 1)), axis=2)
        # A shuffle turns some noise into slope, and such consumers are discordant too seldom.
        # Taking that part out again, and restoring the size, keeps each one's fit and its error.
        shuffled -= shuffled @ (design @ np.linalg.pinv(design))
        size, wanted = (
            np.linalg.norm(r, axis=-1, keepdims=True) for r in (shuffled, scores - fitted)
        )
        simulated[np.ix_(np.arange(n_panels), members, rated)] = (
            fitted + shuffled * wanted / size.clip(min=1e-6)
        )
    progress(0)
    noise = _classify(space, simulated.reshape(-1, ratings.shape[1]), pair, parallel_within)
    groups = [("concordance", name) for name in patterns.CONCORDANCES] + [
        ("pattern", name) for name in patterns.PATTERNS[:3]
    ]
    shares = pd.DataFrame(
        [
            (name, (consumers[column] == name).mean(), (noise[column] == name).mean())
            for column, name in groups
        ],
        columns=["group", "share", "noise"],
    )
    pooled = (shares["share"] + n_panels * shares["noise"]) / (1 + n_panels)
    error = np.sqrt(pooled * (1 - pooled) * (1 / len(ratings) + 1 / len(noise)))
    # Shuffled residuals leave the integer scale, so exact zeros have no counterpart in the noise.
    comparable = shares["group"].isin(["discordant", "diverging", "converging"])
    return shares.assign(
        beyond_noise=comparable & (shares["share"] - shares["noise"] > _Z_OF_THREE_TESTS * error)
    )


def _finding(shares: pd.DataFrame) -> str:
    row = shares.set_index("group")
    figures = {
        name: f"{row['share'][name]:.0%} (noise alone: {row['noise'][name]:.0%})"
        for name in row.index
    }
    beyond = " and ".join(row.index[row["beyond_noise"]])
    verdict = (
        f"There are more {beyond} consumers than noise explains."
        if beyond
        else "None of these shares is more than noise would give."
    )
    return (
        f"Discordant consumers make up {figures['discordant']}, diverging ones "
        f"{figures['diverging']} and converging ones {figures['converging']}. {verdict}"
    )


def _caveats(space: SensoryMap, coefficients: pd.DataFrame) -> list[Note]:
    if len(space.products) > MOST_ENUMERATED:
        return [
            Note(
                f"With over {MOST_ENUMERATED} products, a fit with tied optima shows one of them, "
                "unflagged."
            )
        ]
    n_tied = int(coefficients["tied"].sum())
    return [Note(f"{count(n_tied, 'fit')} had tied optima, and show their mean.")] if n_tied else []
