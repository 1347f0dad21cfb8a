"""For how long each attribute is dominant, and whether products differ in that."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    Note,
    Result,
    TdsTrials,
    called,
    codes_of,
    listing,
    require_choice,
    require_range,
)
from tdscore.stats.anova import product_effect
from tdscore.stats.frames import long_frame
from tdscore.temporal.curves import usable
from tdscore.temporal.grid import PHASES, TimeAxis, TimeMode, dominance_sums, panelist_cells


@dataclass(frozen=True, eq=False)
class DurationComparison(Result):
    """`anova`: attribute, f, p, df1, df2. `means`: attribute, product, duration, letters."""

    anova: pd.DataFrame
    means: pd.DataFrame
    n_trials: int
    unit: str


def compare_durations(
    tds: TdsTrials, time: TimeMode = "seconds", *, phase: str = "whole", alpha: float = 0.05
) -> DurationComparison:
    """Test each attribute's dominance duration for a product effect. Checked against R's `lm`.

    `phase` is `whole`, or the `early`, `middle` or `late` third of each trial. Products that
    share a letter do not differ.
    """
    require_choice("phase", phase, ("whole", *PHASES))
    require_choice("time", time, ("seconds", "normalized", "from_first_click"))
    require_range("alpha", alpha, 0.0001, 0.5)
    tds, notes = usable(tds)
    axis = TimeAxis.of(tds, "normalized" if time == "seconds" else time, 3)
    thirds = dominance_sums(tds, axis, np.arange(len(tds))) / 3
    durations = thirds.sum(axis=2) if phase == "whole" else thirds[:, :, PHASES.index(phase)]
    if time == "seconds":
        durations = durations * tds.trials["duration"].to_numpy()[:, None]
    cells, cell = panelist_cells(tds)
    effect = product_effect(
        pd.DataFrame(durations).groupby(cell).mean().to_numpy(),
        codes_of(cells["product"], tds.products),
        codes_of(cells["panelist"], tds.people),
        alpha,
    )
    anova = pd.DataFrame({"attribute": tds.attributes, "f": effect.f, "p": effect.p})
    anova = anova.assign(df1=effect.df_product, df2=effect.df_error)
    columns = {"duration": effect.means.T, "letters": np.array(effect.letters)}
    means = long_frame(columns, attribute=tds.attributes, product=tds.products)

    balanced = (
        len(cells) == len(tds.products) * len(tds.people) and cells["n_trials"].nunique() == 1
    )
    if len(tds.products) > 1 and not effect.within_people:
        notes.append(Note("Panelists do not link all products, so they count as separate groups."))
    elif not balanced:
        notes.append(Note("The panel is unbalanced. Means are adjusted for who tasted what."))
    unit = "seconds" if time == "seconds" else "share of the trial"
    when = "" if phase == "whole" else f" in the {phase} third"
    return DurationComparison(
        anova,
        means,
        len(tds),
        unit,
        finding=_finding(anova, means, alpha, when),
        method=(
            f"Dominance durations{when} ({unit}; 0 where an attribute was not chosen) were "
            "averaged within panelist and product. Product was tested against "
            f"{'product × panelist' if effect.within_people else 'the variation within products'}, "
            f"and means were compared by Tukey's test on the same error term (α = {alpha:g})."
        ),
        settings={"time": time, "phase": phase, "alpha": alpha},
        notes=tuple(notes),
    )


def _finding(anova: pd.DataFrame, means: pd.DataFrame, alpha: float, when: str) -> str:
    if anova["p"].isna().all():
        longest = means.groupby("attribute")["duration"].mean().idxmax()
        return f"{longest} is dominant longest{when}. A test needs two products and two panelists."
    differing = anova[anova["p"] < alpha].sort_values("f", ascending=False)["attribute"]
    if differing.empty:
        return f"No attribute's duration{when} differs significantly between the products."
    clearest = means[means["attribute"] == differing.iloc[0]].set_index("product")["duration"]
    return (
        f"Products differ in the duration of {listing(differing, 5)}{when}. {differing.iloc[0]} "
        f"separates them best: longest in {called('product', clearest.idxmax())}, shortest in "
        f"{called('product', clearest.idxmin())}."
    )
