"""One trial beside its panel's curves, and those curves without it."""

import altair as alt

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.shortening import shortened
from tdscore.charts.sizes import scaled
from tdscore.charts.theme import Palette
from tdscore.topics.curves.analyses.curves import CitationCurves
from tdscore.topics.curves.charts.curves import RateFacets, limit_lines, notable_rates
from tdscore.topics.outliers.analyses.explanation import ExclusionEffect, TrialExplanation

_LANE_NAMES_WIDTH = 110


def trial_over_panel(result: TrialExplanation, palette: Palette) -> Figure:
    curves, limits = result.curves, result.curves.limits.iloc[0]
    facets = RateFacets(
        curves.rates.assign(facet=0),
        "smoothed",
        curves.axis,
        palette,
        notable_rates(curves),
        10_000,
        measure=curves.MEASURE,
    )
    if isinstance(curves, CitationCurves):
        facets.width -= _LANE_NAMES_WIDTH
    facets.height = scaled(240)
    events = result.events.assign(middle=(result.events["start"] + result.events["stop"]) / 2)
    room = (events["stop"] - events["start"]) * facets.width
    names = events["attribute"].map(shortened(curves.rates["attribute"])).astype("str")
    events["label"] = names.where(room > 6.5 * names.str.len(), "")
    events_chart = source("events").encode(
        x=parts.time_x(field="start").axis(None),
        x2="stop:Q",
        color=facets.colour,
        tooltip=parts.tips(result.events),
    )
    used = [name for name in curves.rates["attribute"].unique() if name in set(events["attribute"])]
    above = (
        _lanes(events_chart, used)
        if isinstance(curves, CitationCurves)
        else _one_strip(events_chart)
    )
    above = above.properties(width=facets.width, title=f"Trial {result.trial}")
    return Figure(
        "The trial over the panel's curves",
        parts.stacked(
            above, facets.facet(0, "The panel", under=limit_lines(curves, 0)), spacing=10
        ),
        facets.data | {"events": events},
        f"The panel is n = {limits['n_trials']:,} trials, in normalized time.",
    )


def _one_strip(events_chart: alt.Chart) -> parts.Layers:
    names = source("events").mark_text(color="white", fontWeight=600)
    return alt.layer(
        events_chart.mark_rect(), names.encode(x="middle:Q", text="label:N"), height=28
    )


def _lanes(events_chart: alt.Chart, attributes: list[str]) -> parts.Layers:
    """Draw a lane for each attribute, since several can apply at once."""
    bars = events_chart.mark_bar(height=11).encode(y=parts.rows_y("attribute", attributes))
    return alt.layer(bars, height=15 * max(len(attributes), 1))


def before_and_after(result: ExclusionEffect, palette: Palette) -> Figure:
    facets = RateFacets(
        result.rates.assign(facet=0),
        "after",
        result.axis,
        palette,
        [1 / result.rates["attribute"].nunique()],
        10_000,
        measure=result.measure,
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
