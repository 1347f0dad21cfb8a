"""Figures that compare products over time."""

import string
from collections.abc import Mapping
from typing import Any

import altair as alt
import numpy as np

from tdscore.charts import parts
from tdscore.charts.figure import MAX_ROWS, Figure, Pick, source
from tdscore.charts.labels import label_layer
from tdscore.charts.shortening import shortened
from tdscore.charts.sizes import full_width, scaled
from tdscore.charts.theme import DISLIKED, GREY, LIKED, Palette, scale_of
from tdscore.topics.curves.analyses.bands import DominanceBands
from tdscore.topics.curves.analyses.behaviour import PanelistBehaviour
from tdscore.topics.curves.analyses.differences import ProductDifference
from tdscore.topics.curves.analyses.drivers import LikingDrivers
from tdscore.topics.curves.analyses.durations import DurationComparison
from tdscore.topics.curves.charts.curves import bold_spans
from tdscore.topics.curves.charts.lines import (
    clock,
    drawn_rows,
    line_labels,
    panel_names,
    panel_title,
    with_short_names,
)
from tdscore.topics.curves.charts.panel import panelist_strips

_NO_OWN_EFFECT = "no effect of its own shown"
_LETTER_WIDTH = 6
_MOST_COLUMNS = 16


def differences(result: ProductDifference, palette: Palette) -> Figure:
    curves, axis = drawn_rows(result.differences, result.axis), result.axis.drawn
    curves = curves.assign(marked=curves["smoothed"].where(curves["significant"]))
    top, size = 1.2 * max(curves["smoothed"].abs().max(), 0.05), (full_width() - 60, scaled(290))
    domain = (0, axis.span), (-top, top)
    labels = line_labels(curves, "smoothed", curves.dropna(subset="marked"), domain, size).head(8)
    colour = parts.legend_colour("attribute", palette.attributes(curves["attribute"]))
    selection = parts.highlight("attribute")
    y = alt.Y(
        "smoothed:Q",
        title=f"Difference in {result.measure.lower()} rate",
        scale=alt.Scale(domain=[-top, top]),
        axis=alt.Axis(format="+.0%"),
    )
    base = source("differences").encode(
        x=parts.time_x(axis),
        color=colour,
        tooltip=parts.tips(curves.filter(["attribute", "time", "difference", "limit", "p"])),
    )
    chart = alt.layer(
        parts.rule("y", 0),
        base.mark_line(strokeWidth=1)
        .encode(y=y, opacity=parts.emphasis(selection, 0.3))
        .add_params(selection),
        bold_spans(base, selection),
        base.mark_circle(size=12).encode(y="marked:Q", opacity=parts.emphasis(selection)),
        label_layer("labels").encode(color=colour, opacity=parts.emphasis(selection)),
        height=size[1],
    )
    (first, second), (n_first, n_second) = result.names, result.n_trials
    return Figure(
        f"{first} minus {second}",
        chart,
        {"differences": curves, "labels": labels[["attribute", "label", "label_x", "label_y"]]},
        f"n = {n_first:,} and {n_second:,} trials, in {clock(result.axis)}. Bold where "
        f"significant at that moment alone, as some spans are by chance. "
        f"Above 0 means more in {first}.",
        hint=parts.POINTING,
    )


def bands(
    result: DominanceBands, palette: Palette, titles: Mapping[str, str] | None = None
) -> Figure:
    axis, products = result.axis.drawn, list(result.limits["product"])
    spans = result.bands[result.bands["start"] < axis.span].head(MAX_ROWS)
    spans = parts.with_facet(spans, "product", products)
    names, banded = panel_names(products, titles), set(spans["attribute"])
    colours = palette.attributes(name for name in result.attributes if name in banded)
    longest = max(map(len, shortened(banded).values()), default=6)
    columns = parts.grid_size(len(products), 280 + _LETTER_WIDTH * longest)[0]
    caption = f"A bar is a span {result.meaning}."
    thickness: Any = alt.value(11)
    if "direction" in spans:
        thickness = alt.when(alt.datum.direction == "lower").then(alt.value(3)).otherwise(thickness)
        caption += " Thick: ticked more. Thin: ticked less."
    selection, charts = parts.highlight("attribute"), []
    for number, limits in enumerate(result.limits.itertuples()):
        # A lane for each attribute that has a band, the earliest on top.
        lanes = spans[spans["facet"] == number].sort_values("start", kind="stable")["attribute"]
        bars = (
            parts.in_facet(source("bands"), number)
            .mark_rule(clip=True)
            .encode(
                x=parts.time_x(axis, "start").axis(tickCount=5, grid=True),
                x2="stop:Q",
                y=parts.rows_y("attribute", lanes if len(lanes) else ["(none)"]),
                strokeWidth=thickness,
                color=parts.legend_colour("attribute", colours),
                opacity=parts.emphasis(selection),
                tooltip=parts.tips(result.bands),
            )
            .properties(
                width=(full_width() + 50) // columns - _LETTER_WIDTH * longest - 40,
                height=15 * max(lanes.nunique(), 1),
                title=panel_title(names[limits.product], limits.n_trials),
            )
        )
        charts.append(bars if number else bars.add_params(selection))
    return Figure(
        "Band plot",
        parts.small_multiples(charts, columns),
        {"bands": spans},
        f"n = {result.limits['n_trials'].sum():,} trials, in {clock(result.axis)}. {caption}",
    )


def durations(result: DurationComparison) -> list[Figure]:
    """Draw as many tables as it takes for every cell to have room for its letters."""
    means = result.means.head(MAX_ROWS)
    digits = 1 if result.unit == "seconds" else 2
    names = shortened(means["product"])
    marks = means["attribute"].map(parts.alone_marks(result.anova.set_index("attribute")))
    cells = with_short_names(means, names).assign(
        above_mean=means["duration"] - means.groupby("attribute")["duration"].transform("mean"),
        text=means["duration"].map(f"{{:z.{digits}f}} ".format)
        + means["letters"].map(_as_range)
        + marks,
    )
    limit = float(cells["above_mean"].abs().max())
    n_fitting = max(3, (full_width() - 200) // (_LETTER_WIDTH * cells["text"].str.len().max() + 6))
    groups = np.array_split(list(names), -(-len(names) // min(n_fitting, _MOST_COLUMNS)))
    figures = []
    for number, products in enumerate(groups, 1):
        own = cells[cells["product"].isin(products)]
        part = f", {number} of {len(groups)}" if len(groups) > 1 else ""
        figures.append(
            Figure(
                f"{result.measure} durations{part}",
                parts.heatmap(own, "name", "attribute", "above_mean", text="text", limit=limit),
                {"cells": own},
                f"n = {result.n_trials:,} trials; durations in {result.unit}. In a row, products "
                f"that share a letter are not shown to differ.{parts.alone_caption(result.anova)}",
                [Pick("attribute", "cells", "Click a cell for its attribute over time.")],
            )
        )
    return figures


def _as_range(letters: str) -> str:
    """Write "abcdef" as "a–f", but only where no letter between is missing."""
    is_run = len(letters) > 4 and letters in string.ascii_lowercase
    return f"{letters[0]}–{letters[-1]}" if is_run else letters


def drivers(result: LikingDrivers) -> Figure:
    rows = result.drivers.dropna(subset="effect")
    rows = rows.assign(cited_by=rows["n_panelists"].map("n = {:,}".format))
    rows["direction"] = rows["direction"].replace("not shown", _NO_OWN_EFFECT)
    base = source("drivers").encode(
        y=parts.rows_y("attribute", rows["attribute"]),
        color=parts.legend_colour(
            "direction",
            scale_of(["raises liking", "lowers liking", _NO_OWN_EFFECT], [LIKED, DISLIKED, GREY]),
        ),
        tooltip=parts.tips(result.drivers),
    )
    reach = (
        1.25 * float(np.nan_to_num(rows[["effect", "lower", "upper"]].abs().max(axis=None))) or 1
    )
    title = "Temporal drivers of liking"
    measure = f"Liking while {result.state}, minus the usual for that panelist and moment"
    if result.is_overall:
        title = "Drivers of overall liking"
        measure = f"Points of liking, if {result.state} for a tenth more of the tasting"
    x = alt.X(
        "effect:Q",
        title=measure,
        scale=alt.Scale(domain=[-reach, reach]),
    )
    chart = alt.layer(
        parts.rule("x", 0),
        base.mark_rule(strokeWidth=2).encode(x="lower:Q", x2="upper:Q"),
        base.mark_circle(size=90, opacity=1).encode(x=x),
        base.mark_text(align="right").encode(
            x=alt.datum(reach), text="cited_by:N", color=alt.value(GREY)
        ),
        height=parts.rows_height(len(rows)),
    )
    level = 1 - result.settings["alpha"]
    caption = (
        f"{result.n_panelists:,} panelists, in normalized time; n is how many cited the "
        f"attribute. Lines are {level:.0%} intervals, before adjusting for several attributes. "
        "Grey: no effect of its own is shown."
    )
    return Figure(title, chart, {"drivers": rows}, caption)


def behaviour(result: PanelistBehaviour) -> Figure:
    titles = {
        "first_click": "Seconds to the first click",
        "duration": "Seconds a trial",
        "clicks": "Selections a trial",
        "attributes": "Attributes used a trial",
        "repeatability": "Similarity between replicates",
    }
    return panelist_strips(
        result.panelists,
        titles,
        "Panelist behaviour",
        f"n = {len(result.panelists):,} panelists, a point each.",
    )
