"""For how long each attribute is selected, and whether products differ in that."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    AttributeTrials,
    Claim,
    FloatArray,
    Limit,
    Note,
    Outcome,
    Result,
    analysis,
    cannot_tell,
    codes_of,
    listing,
    require_choice,
    require_range,
    tested,
)
from tdscore.stats.anova import ProductEffect, product_effect
from tdscore.stats.arrays import long_frame
from tdscore.stats.comparisons import DURATION, extremes
from tdscore.stats.grid import (
    PHASES,
    TimeAxis,
    TimeMode,
    dominance_sums,
    panelist_cells,
)
from tdscore.stats.mixed import f_text
from tdscore.stats.testing import corrected, correction, correction_over
from tdscore.stats.tukey import POST_HOC
from tdscore.topics.curves.analyses.behaviour import delay_notes
from tdscore.topics.curves.analyses.usable import usable
from tdscore.topics.curves.analyses.wording import highest


@dataclass(frozen=True, eq=False)
class DurationComparison(Result):
    """`anova`: attribute, f, p, p_adjusted, significance, df1, df2. Claims follow `p_adjusted`.

    `means`: attribute, product, duration, letters. The letters are each attribute's own.
    """

    anova: pd.DataFrame
    means: pd.DataFrame
    n_trials: int
    unit: str
    measure: str


@analysis
def compare_durations(
    tds: AttributeTrials,
    time: TimeMode = "seconds",
    *,
    phase: str = "whole",
    alpha: float = 0.05,
    post_hoc: str = "tukey",
    correct: bool = True,
) -> DurationComparison:
    """Test each attribute's duration for a product effect. Checked against R's `lm`.

    `phase` is `whole`, or the `early`, `middle` or `late` third of each trial. Products that
    share a letter are not shown to differ. With `correct`, claims are corrected over the
    attributes. `post_hoc` is "tukey" for Tukey HSD or "lsd" for Fisher's LSD.

    `tds` holds TDS or TCATA trials. `time` is "normalized", "seconds" or "from_first_click".
    `alpha` is the tests' level.
    """
    require_choice("phase", phase, ("whole", *PHASES))
    require_choice("time", time, ("seconds", "normalized", "from_first_click"))
    require_range("alpha", alpha, 0.0001, 0.5)
    noun = "samples" if tds.multi_condition_products else "products"
    tds, notes = usable(tds)
    durations = _trial_durations(tds, time, phase)
    cells, cell = panelist_cells(tds)
    cell_means = pd.DataFrame(durations).groupby(cell).mean().to_numpy()
    effect = product_effect(
        cell_means,
        codes_of(cells["product"], tds.products),
        codes_of(cells["panelist"], tds.people),
        alpha,
        post_hoc,
    )
    anova = pd.DataFrame({"attribute": tds.attributes, "f": effect.f, "p": effect.p})
    anova = corrected(anova, alpha, correct).drop(columns="differs")
    anova = anova.assign(df1=effect.df_product, df2=effect.df_error)
    columns = {"duration": effect.means.T, "letters": np.array(effect.letters)}
    means = long_frame(columns, attribute=tds.attributes, product=tds.products)

    notes += _design_notes(tds, cells, effect)
    unit = "seconds" if time == "seconds" else "share of the trial"
    when = "" if phase == "whole" else f" in the {phase} third"
    if effect.df_product < 1 or effect.df_error < 1:
        longest = listing(highest(means.groupby("attribute")["duration"].mean(), 2))
        outcome = cannot_tell(
            "whether durations differ",
            "two products and two panelists",
            f"{tds.STATE.capitalize()} longest{when}: {longest}.",
        )
    else:
        span = tds.trials["duration"].median() if time == "seconds" else 1.0
        limit = Limit(
            _largest_possible_gap(cell_means, cells, effect, alpha),
            span if phase == "whole" else span / 3,
            "s" if time == "seconds" else "of the trial",
        )
        test = f"ANOVA of durations, {POST_HOC[post_hoc]}, {correction(correct)}"
        outcome = _outcome(anova, means, noun, when, limit, alpha, test)
    if outcome.claims:
        notes += delay_notes(tds, time, alpha)
    return DurationComparison(
        anova,
        means,
        len(tds),
        unit,
        tds.MEASURE,
        outcome=outcome,
        method=_method(f"{tds.MEASURE} durations{when}", unit, effect, alpha, post_hoc, correct),
        notes=tuple(notes),
    )


def _trial_durations(tds: AttributeTrials, time: TimeMode, phase: str) -> FloatArray:
    """Return (trials, attributes), in seconds or as a share of the trial."""
    axis = TimeAxis.of(tds, "normalized" if time == "seconds" else time, 3)
    thirds = dominance_sums(tds, axis, np.arange(len(tds))) / 3
    durations: FloatArray = (
        thirds.sum(axis=2) if phase == "whole" else thirds[:, :, PHASES.index(phase)]
    )
    if time == "seconds":
        durations = durations * tds.trials["duration"].to_numpy()[:, None]
    return durations


def _largest_possible_gap(
    cell_means: FloatArray, cells: pd.DataFrame, effect: ProductEffect, alpha: float
) -> float:
    """Return the upper confidence limit of the widest gap between two products' means."""
    residuals = pd.DataFrame(cell_means - effect.means[pd.factorize(cells["product"])[0]])
    if effect.within_people:
        residuals -= residuals.groupby(cells["panelist"]).transform("mean")
    variance = np.square(residuals.to_numpy()).sum(axis=0) / effect.df_error
    error = np.sqrt(2 * variance / cells["product"].value_counts().min())
    margin = stats.t.ppf(1 - alpha / 2, effect.df_error) * error
    return float((np.ptp(effect.means, axis=0) + margin).max())


def _outcome(
    anova: pd.DataFrame,
    means: pd.DataFrame,
    noun: str,
    when: str,
    limit: Limit,
    alpha: float,
    test: str,
) -> Outcome:
    ranked = anova.sort_values("f", ascending=False)
    spans = means.groupby("attribute")["duration"].agg(np.ptp)
    effects = [
        Claim(
            f"durations/{row.attribute}",
            f"Durations{when}",
            f"differ between {noun} for",
            row.attribute,
            row.p_adjusted,
            row.p,
            spans[row.attribute],
            unit=limit.unit,
            statistic=f_text(row.f, row.df1, row.df2),
        )
        for row in ranked.itertuples()
    ]
    scale = DURATION._replace(unit=f" {limit.unit}")
    clearest = ranked["attribute"][ranked["p_adjusted"] < alpha][:2]
    return tested(
        effects,
        alpha,
        sought=f"difference in duration{when}",
        test=test,
        needs="durations that vary",
        limit=limit,
        details=[extremes(means, name, "duration", scale) for name in clearest],
        counted="attribute",
    )


def _design_notes(tds: AttributeTrials, cells: pd.DataFrame, effect: ProductEffect) -> list[Note]:
    balanced = (
        len(cells) == len(tds.products) * len(tds.people) and cells["n_trials"].nunique() == 1
    )
    if len(tds.products) > 1 and not effect.within_people:
        return [Note("Panelists do not link all products, so they count as separate groups.")]
    if not balanced:
        return [Note("The panel is unbalanced. Means are adjusted for who tasted what.")]
    return []


def _method(
    what: str, unit: str, effect: ProductEffect, alpha: float, post_hoc: str, correct: bool
) -> str:
    return (
        f"{what} ({unit}; 0 where an attribute was not chosen) were "
        "averaged within panelist and product. Product was tested against "
        f"{'product × panelist' if effect.within_people else 'the variation within products'}, "
        f"{correction_over('the attributes', alpha, correct)}. Means were compared by "
        f"{POST_HOC[post_hoc]} on the same error term."
    )
