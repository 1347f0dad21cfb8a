"""Figures that compare products over time."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import MAX_ROWS, Figure, source, thinned
from tdscore.charts.labels import label_layer, place_labels
from tdscore.charts.strips import panelist_strips
from tdscore.charts.theme import BLUE, FULL_WIDTH, GREY, INK, RED, Palette, scale_of
from tdscore.data import called
from tdscore.topics.curves.analyses.bands import DominanceBands
from tdscore.topics.curves.analyses.behaviour import PanelistBehaviour
from tdscore.topics.curves.analyses.differences import ProductDifference
from tdscore.topics.curves.analyses.drivers import LikingDrivers
from tdscore.topics.curves.analyses.durations import DurationComparison
from tdscore.topics.curves.analyses.trajectories import Trajectories


def differences(result: ProductDifference, palette: Palette) -> Figure:
    curves = parts.at_midpoints(thinned(result.differences), result.axis)
    curves = curves.assign(marked=curves["smoothed"].where(curves["significant"]))
    top = 1.2 * max(curves["smoothed"].abs().max(), 0.05)
    peaks = (
        curves.dropna(subset="marked")
        .sort_values("marked", key=abs, ascending=False)
        .drop_duplicates("attribute")
    )
    labels = place_labels(
        peaks.head(8),
        "time",
        "marked",
        "attribute",
        ((0, result.axis.span), (-top, top)),
        (FULL_WIDTH - 60, 340),
        away_from_zero=True,
    )
    selection = parts.highlight("attribute")
    y = alt.Y(
        "smoothed:Q",
        title="Difference in dominance rate",
        scale=alt.Scale(domain=[-top, top]),
        axis=alt.Axis(format="+.0%"),
    )
    base = source("differences").encode(
        x=parts.time_x(result.axis),
        color=parts.legend_colour("attribute", palette.attributes(curves["attribute"])),
        tooltip=parts.tips(curves, "attribute", "time", "difference", "limit"),
    )
    bold = base.encode(y="marked:Q", opacity=parts.emphasis(selection))
    chart = alt.layer(
        parts.rule("y", 0),
        base.mark_line(strokeWidth=1)
        .encode(y=y, opacity=parts.emphasis(selection, 0.3))
        .add_params(selection),
        bold.mark_line(strokeWidth=3.5, strokeCap="round", invalid="break-paths-filter-domains"),
        bold.mark_circle(size=12),
        label_layer("labels").encode(opacity=parts.emphasis(selection)),
        height=340,
    )
    (first, second), (n_first, n_second) = result.names, result.n_trials
    return Figure(
        f"{first} minus {second}",
        chart,
        {"differences": curves, "labels": labels[["attribute", "label", "label_x", "label_y"]]},
        f"n = {n_first:,} and {n_second:,} trials, in {result.axis.label}. Bold where "
        f"significant at that moment alone, as some spans are by chance. "
        f"Above 0 means more in {first}.",
    )


def bands(result: DominanceBands, palette: Palette) -> Figure:
    spans = result.bands.head(MAX_ROWS)
    products = list(result.limits["product"])
    attributes = [name for name in palette.attribute_colours if name in set(spans["attribute"])]
    # Each product has a lane per attribute that is ever significant in it, the earliest on top.
    first_start = spans.groupby(["product", "attribute"])["start"].min().sort_values()
    lanes = first_start.groupby("product").cumcount().rename("lane")
    spans = parts.with_facet(spans.join(lanes, on=["product", "attribute"]), "product", products)
    selection, charts = parts.highlight("attribute"), []
    for number, product in enumerate(products):
        own = spans[spans["facet"] == number].sort_values("lane")
        x = parts.time_x(result.axis, "start")
        if number < len(products) - 1:
            x = x.axis(labels=False, ticks=False, title=None, tickCount=5, grid=True)
        bars = (
            parts.in_facet(source("bands"), number)
            .mark_bar(height=10, cornerRadius=2)
            .encode(
                x=x,
                x2="stop:Q",
                y=parts.rows_y("attribute", own["attribute"] if len(own) else ["(none)"]),
                color=parts.legend_colour("attribute", palette.attributes(attributes)),
                opacity=parts.emphasis(selection),
                tooltip=parts.tips(
                    spans, "product", "attribute", "start", "stop", "peak_rate", "peak_time"
                ),
            )
        )
        bars = bars.properties(
            width=FULL_WIDTH - 140,
            height=14 * max(own["attribute"].nunique(), 1),
            title=called("product", product),
        )
        charts.append(bars if number else bars.add_params(selection))
    return Figure(
        "Band plot",
        parts.stacked(*charts),
        {"bands": spans},
        f"n = {result.limits['n_trials'].sum():,} trials, in {result.axis.label}. A bar is a span "
        "above the significance line.",
    )


def durations(result: DurationComparison) -> Figure:
    means = result.means.head(MAX_ROWS)
    digits = 1 if result.unit == "seconds" else 2
    cells = means.assign(
        above_mean=means["duration"] - means.groupby("attribute")["duration"].transform("mean"),
        text=means["duration"].map(f"{{:.{digits}f}} ".format)
        + means["letters"].map(lambda s: s if len(s) < 5 else f"{s[0]}–{s[-1]}"),
    )
    return Figure(
        "Dominance durations",
        parts.heatmap(cells, "product", "attribute", "above_mean", text="text"),
        {"cells": cells},
        f"n = {result.n_trials:,} trials; durations in {result.unit}. In a row, products that "
        "share a letter are not shown to differ.",
    )


def trajectories(result: Trajectories, palette: Palette) -> Figure:
    paths = thinned(result.paths)
    size = 600
    plane = parts.Plane.of_components(paths[["pc1", "pc2"]], result.explained, size)
    reach = np.hypot(result.loadings["pc1"], result.loadings["pc2"])
    loadings = result.loadings[reach > 0.2 * reach.max()].copy()
    loadings[["pc1", "pc2"]] *= 0.8 * plane.extent / reach.max()
    by_product = paths.groupby("product", sort=False)
    previous = by_product[["pc1", "pc2"]].shift().add_prefix("from_")
    ends = parts.with_angle(paths.join(previous), ["from_pc1", "from_pc2"], ["pc1", "pc2"]).loc[
        by_product.tail(1).index
    ]
    named = pd.concat(
        [ends.assign(name=ends["product"]), loadings.assign(name=loadings["attribute"])]
    )
    labels = place_labels(named, "pc1", "pc2", "name", *plane.frame)[
        ["product", "label", "label_x", "label_y"]
    ]
    selection = parts.highlight("product")
    styled: dict[str, Any] = {
        "color": parts.legend_colour("product", palette.products(paths["product"]), 6),
        "opacity": parts.emphasis(selection),
    }
    chart = plane.draw(
        source("loadings")
        .mark_rule(color=GREY, strokeDash=[2, 3])
        .encode(**plane.at(), x2=alt.datum(0), y2=alt.datum(0)),
        source("paths")
        .mark_line(strokeWidth=2, interpolate="catmull-rom")
        .encode(**plane.at(), **styled, order="time:Q", tooltip=parts.tips(paths))
        .add_params(selection),
        parts.arrowheads("ends", 110).encode(**plane.at(), **styled),
        label_layer("labels")
        .transform_filter("!isValid(datum.product)")
        .mark_text(color=GREY, fontStyle="italic", baseline="middle"),
        label_layer("labels")
        .transform_filter("isValid(datum.product)")
        .mark_text(color=INK, fontWeight=600, baseline="middle"),
    )
    return Figure(
        "Product trajectories",
        chart,
        {"paths": paths, "ends": ends, "loadings": loadings, "labels": labels},
        f"n = {result.n_trials:,} trials, in {result.axis.label}. Each path ends at its "
        "arrowhead. Dotted lines point to where an attribute is dominant.",
    )


def drivers(result: LikingDrivers) -> Figure:
    rows = result.drivers.dropna(subset="effect")
    rows = rows.assign(cited_by=rows["n_panelists"].map("n = {:,}".format))
    base = source("drivers").encode(
        y=parts.rows_y("attribute", rows["attribute"]),
        color=parts.legend_colour(
            "direction",
            scale_of(["raises liking", "lowers liking", "not shown"], [BLUE, RED, GREY]),
        ),
        tooltip=parts.tips(result.drivers),
    )
    reach = (
        1.25 * float(np.nan_to_num(rows[["effect", "lower", "upper"]].abs().max(axis=None))) or 1
    )
    x = alt.X(
        "effect:Q",
        title="Liking while dominant, minus the usual for that panelist and moment",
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
        f"attribute. Lines are {level:.0%} intervals, before adjusting for several attributes."
    )
    return Figure("Temporal drivers of liking", chart, {"drivers": rows}, caption)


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
