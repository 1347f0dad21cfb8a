"""For how long each attribute is selected, and whether products differ in that."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import (
    AttributeTrials,
    Claim,
    FloatArray,
    Note,
    Result,
    analysis,
    codes_of,
    listing,
    require_choice,
    require_range,
)
from tdscore.stats.anova import ProductEffect, product_effect
from tdscore.stats.extremes import DURATION, extremes
from tdscore.stats.frames import long_frame
from tdscore.stats.grid import (
    PHASES,
    TimeAxis,
    TimeMode,
    dominance_sums,
    panelist_cells,
)
from tdscore.stats.testing import benjamini_hochberg, p_text
from tdscore.topics.curves.analyses.behaviour import delay_notes
from tdscore.topics.curves.analyses.usable import usable
from tdscore.topics.curves.analyses.wording import highest, product_range


@dataclass(frozen=True, eq=False)
class DurationComparison(Result):
    """`anova`: attribute, f, p, p_adjusted, df1, df2. Claims follow `p_adjusted`.

    `means`: attribute, product, duration, letters. The letters are each attribute's own.
    """

    anova: pd.DataFrame
    means: pd.DataFrame
    n_trials: int
    unit: str
    measure: str


@analysis
def compare_durations(
    tds: AttributeTrials, time: TimeMode = "seconds", *, phase: str = "whole", alpha: float = 0.05
) -> DurationComparison:
    """Test each attribute's duration for a product effect. Checked against R's `lm`.

    `phase` is `whole`, or the `early`, `middle` or `late` third of each trial. Products that
    share a letter are not shown to differ. Claims are corrected over the attributes.

    `tds` holds TDS or TCATA trials. `time` is "normalized", "seconds" or "from_first_click".
    `alpha` is the tests' level.
    """
    require_choice("phase", phase, ("whole", *PHASES))
    require_choice("time", time, ("seconds", "normalized", "from_first_click"))
    require_range("alpha", alpha, 0.0001, 0.5)
    subject = "Samples" if tds.multi_condition_products else "Products"
    tds, notes = usable(tds)
    durations = _trial_durations(tds, time, phase)
    cells, cell = panelist_cells(tds)
    cell_means = pd.DataFrame(durations).groupby(cell).mean().to_numpy()
    effect = product_effect(
        cell_means,
        codes_of(cells["product"], tds.products),
        codes_of(cells["panelist"], tds.people),
        alpha,
    )
    anova = pd.DataFrame({"attribute": tds.attributes, "f": effect.f, "p": effect.p})
    anova = anova.assign(
        p_adjusted=benjamini_hochberg(effect.p), df1=effect.df_product, df2=effect.df_error
    )
    columns = {"duration": effect.means.T, "letters": np.array(effect.letters)}
    means = long_frame(columns, attribute=tds.attributes, product=tds.products)

    notes += _design_notes(tds, cells, effect)
    unit = "seconds" if time == "seconds" else "share of the trial"
    when = "" if phase == "whole" else f" in the {phase} third"
    differing = anova[anova["p_adjusted"] < alpha].sort_values("f", ascending=False)
    claims = tuple(
        Claim(
            f"durations/{row.attribute}",
            _difference_in(str(row.attribute), means, subject, when),
            float(row.p_adjusted),
        )
        for row in differing.itertuples()
    )
    if claims:
        finding = _difference_found(subject, when, time, differing, means)
        notes += delay_notes(tds, time, alpha)
    elif effect.df_product < 1 or effect.df_error < 1:
        finding = _cannot_tell(tds.STATE, when, time, means)
    else:
        missed = _largest_possible_gap(cell_means, cells, effect, alpha)
        longest = tds.trials["duration"].max() if time == "seconds" else 1.0
        finding = _none_found(
            subject, when, time, missed, longest if phase == "whole" else longest / 3
        )
    notes += _uncorrected_notes(anova, alpha)
    return DurationComparison(
        anova,
        means,
        len(tds),
        unit,
        tds.MEASURE,
        finding=finding,
        claims=claims,
        method=_method(f"{tds.MEASURE} durations{when}", unit, effect, alpha),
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
    margin = special.stdtrit(effect.df_error, 1 - alpha / 2) * error
    return float((np.ptp(effect.means, axis=0) + margin).max())


def _number_format(time: TimeMode) -> tuple[int, str]:
    """Return a duration's decimals, and the words after it."""
    return (1, " s") if time == "seconds" else (2, " of the trial")


def _difference_in(attribute: str, means: pd.DataFrame, subject: str, when: str) -> str:
    own = means[means["attribute"] == attribute].set_index("product")
    if ends := extremes(own["duration"], own["letters"], DURATION):
        return f"{attribute}{when} {ends}."
    return f"{subject} differ in the duration of {attribute}{when}."


def _difference_found(
    subject: str, when: str, time: TimeMode, differing: pd.DataFrame, means: pd.DataFrame
) -> str:
    digits, suffix = _number_format(time)
    clearest = differing.iloc[0]
    durations = means[means["attribute"] == clearest["attribute"]].set_index("product")["duration"]
    return (
        f"{subject} differ in the duration of {listing(differing['attribute'], 8)}{when}. "
        f"The mean for {clearest['attribute']} ({p_text(float(clearest['p_adjusted']))}) "
        f"{product_range(durations, digits, suffix)}."
    )


def _cannot_tell(state: str, when: str, time: TimeMode, means: pd.DataFrame) -> str:
    digits, _ = _number_format(time)
    longest = highest(means.groupby("attribute")["duration"].mean(), digits)
    return (
        f"{state.capitalize()} longest{when}: {listing(longest)}. This design cannot tell whether "
        "products differ: that needs two products and two panelists."
    )


def _none_found(subject: str, when: str, time: TimeMode, missed: float, longest: float) -> str:
    digits, suffix = _number_format(time)
    finding = f"No difference in duration{when} was found between the {subject.lower()}"
    if missed >= longest:
        finding += ", but with so few panelists one of any size could be missed"
    elif round(missed, digits):
        finding += f", though one of up to {missed:.{digits}f}{suffix} could be missed"
    return f"{finding}."


def _uncorrected_notes(anova: pd.DataFrame, alpha: float) -> list[Note]:
    lone = anova["attribute"][(anova["p"] < alpha) & (anova["p_adjusted"] >= alpha)]
    if lone.empty:
        return []
    return [
        Note(
            f"Taken alone, {listing(lone)} would pass the test, and the letters may differ. "
            "Among this many attributes, that could be chance."
        )
    ]


def _design_notes(tds: AttributeTrials, cells: pd.DataFrame, effect: ProductEffect) -> list[Note]:
    balanced = (
        len(cells) == len(tds.products) * len(tds.people) and cells["n_trials"].nunique() == 1
    )
    if len(tds.products) > 1 and not effect.within_people:
        return [Note("Panelists do not link all products, so they count as separate groups.")]
    if not balanced:
        return [Note("The panel is unbalanced. Means are adjusted for who tasted what.")]
    return []


def _method(what: str, unit: str, effect: ProductEffect, alpha: float) -> str:
    return (
        f"{what} ({unit}; 0 where an attribute was not chosen) were "
        "averaged within panelist and product. Product was tested against "
        f"{'product × panelist' if effect.within_people else 'the variation within products'}, "
        f"and means were compared by Tukey's test on the same error term (α = {alpha:g}). "
        "Claims were corrected over the attributes by Benjamini and Hochberg's method."
    )
