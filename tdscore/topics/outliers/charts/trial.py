"""One trial beside its panel's curves, and those curves without it."""

import altair as alt

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.theme import Palette
from tdscore.topics.curves.charts.curves import RateFacets, limit_lines
from tdscore.topics.outliers.analyses.explanation import ExclusionEffect, TrialExplanation


def trial_over_panel(result: TrialExplanation, palette: Palette) -> Figure:
    curves, limits = result.curves, result.curves.limits.iloc[0]
    facets = RateFacets(
        curves.rates.assign(facet=0),
        "smoothed",
        curves.axis,
        palette,
        [limits["significance"]],
        10_000,
    )
    facets.height = 240
    events = result.events.assign(middle=(result.events["start"] + result.events["stop"]) / 2)
    has_room = (events["stop"] - events["start"]) * facets.width > 6.5 * events[
        "attribute"
    ].str.len()
    events = events.assign(label=events["attribute"].where(has_room, ""))
    strip = alt.layer(
        source("events")
        .mark_rect()
        .encode(
            x=parts.time_x(field="start").axis(None),
            x2="stop:Q",
            color=facets.colour,
            tooltip=parts.tips(result.events),
        ),
        source("events")
        .mark_text(color="white", fontWeight=600)
        .encode(x="middle:Q", text="label:N"),
        width=facets.width,
        height=28,
        title=f"Trial {result.trial}",
    )
    return Figure(
        "The trial over the panel's curves",
        parts.stacked(strip, facets.facet(0, "The panel", under=limit_lines(limits)), spacing=10),
        facets.data | {"events": events},
        f"The panel is n = {limits['n_trials']:,} trials, in normalized time.",
    )


def before_and_after(result: ExclusionEffect, palette: Palette) -> Figure:
    facets = RateFacets(
        result.rates.assign(facet=0),
        "after",
        result.axis,
        palette,
        [1 / result.rates["attribute"].nunique()],
        10_000,
    )
    before = (
        source("rates")
        .mark_line(strokeDash=[3, 3], strokeWidth=1, clip=True)
        .encode(
            x="time:Q", y="before:Q", color=facets.colour, opacity=parts.emphasis(facets.selection)
        )
    )
    n_before, n_after = result.n_trials
    caption = (
        f"Dashed: before (n = {n_before:,} trials). Solid: after (n = {n_after:,}). Normalized "
        "time."
    )
    return Figure(
        "Curves before and after excluding",
        facets.facet(0, "", under=[before]),
        facets.data,
        caption,
    )
