"""The mixed assessor model, which tells a wide or narrow use of the scale from disagreement."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    Claim,
    FloatArray,
    Note,
    Outcome,
    Profiles,
    Result,
    analysis,
    require,
    tested,
)
from tdscore.stats.arrays import long_frame, ratio
from tdscore.stats.mixed import f_text
from tdscore.stats.testing import holm
from tdscore.topics.trust.analyses.panel_cells import (
    PanelCells,
    centred,
    panel_cells,
    squares,
)

EFFECTS = ("product", "scaling", "disagreement")


@dataclass(frozen=True, eq=False)
class AssessorModel(Result):
    """`tests`: attribute, effect, ss, df1, df2, f, p, p_adjusted. The last allows for panelists'
    unequal noise, and has Holm's correction over the whole table.

    `slopes`: panelist, attribute, slope. 1 is the panel's range, and under 0 the reverse order.
    """

    tests: pd.DataFrame
    slopes: pd.DataFrame


def scaling_slopes(cells: PanelCells) -> FloatArray:
    """Return the slope of each panelist's means on the panel's, by attribute."""
    panel = _panel_effects(cells)
    return ratio(np.nansum(centred(cells.mean) * panel, axis=1), squares(panel))


def _panel_effects(cells: PanelCells) -> FloatArray:
    return centred(np.where(cells.count > 0, cells.effect, np.nan))


def assessor_tests(cells: PanelCells, attributes: list[str]) -> pd.DataFrame:
    """Return `AssessorModel.tests`. Unequal replicates count as their harmonic mean."""
    panel, slope = _panel_effects(cells), scaling_slopes(cells)
    n_cells = cells.n_products.sum(axis=0)
    replicates = ratio(n_cells, np.nansum(ratio(np.ones(1), cells.count), axis=(0, 1)))
    product = squares(panel).sum(axis=0)
    scaling = np.nansum(squares(panel) * (slope - 1) ** 2, axis=0)
    interaction = squares(centred(cells.mean) - panel).sum(axis=0)
    ss = replicates * np.array([product, scaling, (interaction - scaling).round(10).clip(min=0)])

    df_scaling = (np.isfinite(slope).sum(axis=0) - 1).clip(min=0)
    df_interaction = n_cells - (cells.n_products > 0).sum(axis=0) - cells.df_product
    df_disagreement = df_interaction - df_scaling
    df_error = cells.df_within.sum(axis=0)
    df1 = np.array([cells.df_product, df_scaling, df_disagreement])
    df2 = np.array([df_disagreement, df_disagreement, df_error])
    against = np.array([ss[2], ss[2], cells.within.sum(axis=0)])
    f = ratio(ratio(ss, df1), ratio(against, df2))
    columns = {"ss": ss.T, "df1": df1.T, "df2": df2.T, "f": f.T, "p": stats.f.sf(f, df1, df2).T}
    tests = long_frame(columns, attribute=attributes, effect=EFFECTS)
    p = _p_with_unequal_noise(cells, f, df1, df2, replicates)
    return tests.assign(p_adjusted=holm(p.T.ravel()))


def _p_with_unequal_noise(
    cells: PanelCells, f: FloatArray, df1: FloatArray, df2: FloatArray, replicates: FloatArray
) -> FloatArray:
    """Apply Box's correction, since a few noisy panelists make up most of a sum of squares.

    `f` and its degrees of freedom are effect × attribute. Each panelist's noise is measured
    against the panel's, over all attributes.
    """
    pooled = ratio(cells.within.sum(axis=0), cells.df_within.sum(axis=0))
    relative = ratio(cells.within, pooled)
    df_own = np.where(np.isfinite(relative), cells.df_within, 0).sum(axis=1)
    noise = np.nan_to_num(ratio(np.nansum(relative, axis=1), df_own), nan=1)[:, None]
    of_cell_mean = np.nansum(ratio(noise[:, None], cells.count), axis=1) / cells.n_products.clip(1)
    in_means, kept = _mean_and_evenness(of_cell_mean, (cells.n_products - 2).clip(min=0))
    in_error, kept_error = _mean_and_evenness(noise, cells.df_within)
    product, scaling, disagreement = f
    same = np.ones_like(kept)
    return stats.f.sf(
        np.array([product, scaling, disagreement * ratio(in_error, replicates * in_means)]),
        df1 * [same, kept, kept],
        df2 * [kept, kept, kept_error],
    )


def _mean_and_evenness(variance: FloatArray, df: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Pool the panelists' variances, and give the share of degrees of freedom that they keep."""
    mean = ratio((df * variance).sum(axis=0), df.sum(axis=0))
    return mean, ratio(mean**2, ratio((df * variance**2).sum(axis=0), df.sum(axis=0)))


@analysis
def assessor_model(qda: Profiles, alpha: float = 0.05) -> AssessorModel:
    """Split each attribute's product × panelist interaction into scaling and disagreement."""
    cells = panel_cells(qda)
    tests = assessor_tests(cells, list(qda.attributes))
    require(
        tests["f"].notna().any(),
        "Telling scale use from disagreement needs panelists who each tasted three products, and "
        "scores that vary.",
    )
    notes = []
    if len(np.unique(cells.count[..., cells.count.any(axis=(0, 1))])) > 1:
        notes.append(Note("Not everyone scored everything equally often, so F is approximate."))
    slope = scaling_slopes(cells)
    is_product = tests["effect"] == "product"
    differs = (tests["p_adjusted"][is_product] < alpha).to_numpy()
    return AssessorModel(
        tests,
        long_frame({"slope": slope}, panelist=qda.people, attribute=qda.attributes),
        outcome=_outcome(
            tests,
            list(np.array(qda.attributes)[differs]),
            bool((slope[:, differs] < 0).any()),
            alpha,
        ),
        method=(
            "The mixed assessor model (Brockhoff, Schlich and Skovgaard, 2015) splits the product "
            "× panelist interaction into scaling, the panelists' slopes on the product means, and "
            "disagreement. Product and scaling were tested against disagreement, and disagreement "
            "against replicates. The adjusted p has Box's correction for the panelists' unequal "
            f"noise, and Holm's over all tests (p < {alpha:g}). Scaling is reported only where the "
            "products differ."
        ),
        notes=tuple(notes),
    )


def _outcome(
    tests: pd.DataFrame, differing: list[str], has_reversal: bool, alpha: float
) -> Outcome:
    """Judge the panelists' disagreement and scaling.

    Where the products are alike, a slope only follows the panelist's own noise.
    """
    ranked = tests.sort_values("p")
    disagreement = ranked[ranked["effect"] == "disagreement"]
    scaling = ranked[(ranked["effect"] == "scaling") & ranked["attribute"].isin(differing)]
    effects = [
        Claim(
            f"{row.effect}/{row.attribute}",
            "Panelists",
            direction,
            row.attribute,
            row.p_adjusted,
            row.p,
            statistic=f"{row.effect} {f_text(row.f, row.df1, row.df2)}",
        )
        for rows, direction in (
            (disagreement, "disagree on"),
            (scaling, "use the scale differently for"),
        )
        for row in rows.itertuples()
    ]
    caution = (
        "This model counts a crossover as scale use, so see the verdicts too."
        if has_reversal
        else ""
    )
    is_measured = disagreement["p_adjusted"].notna().any()
    return tested(
        effects,
        alpha,
        sought="disagreement or difference in scale use"
        if is_measured
        else "difference in scale use",
        test="Mixed assessor model (MAM), Holm",
        needs="replicates, or products that differ",
        caution=caution if is_measured else "Telling disagreement from noise needs replicates.",
    )
