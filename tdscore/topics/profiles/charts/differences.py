"""Charts of differences: from the other products or the control, by factor and by condition."""

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.shortening import shortened
from tdscore.charts.theme import (
    BLUE,
    GREY,
    ORANGE,
    RED,
    TEAL,
    Palette,
    scale_of,
)
from tdscore.data import called, in_order
from tdscore.topics.profiles.analyses.character import ProductCharacter
from tdscore.topics.profiles.analyses.conditions import PRODUCT, ConditionEffects
from tdscore.topics.profiles.analyses.control import MATCHES, MISSES, UNDECIDED, ControlComparison
from tdscore.topics.profiles.analyses.factors import FactorEffects
from tdscore.topics.profiles.charts.table import shaded_table

_MOST_PLOTS = 6


def character(result: ProductCharacter) -> Figure:
    rows = result.differences.dropna(subset="difference").rename(columns={"stands_out": "differs"})
    name = called("product", result.product)
    title = f"{name} minus the other products' average, in scale points"
    sides = {"Higher": RED, "Lower": BLUE}
    chart, data = parts.effect_bars(rows, "attribute", "difference", title, sides)
    caption = (
        f"n = {result.n_evaluations:,} evaluations of {name}. Lines are each attribute's own "
        f"{1 - result.settings['alpha']:.0%} interval; colour allows for the number of tests."
    )
    return Figure(f"What sets {name} apart", chart, data, caption)


def control_table(result: ControlComparison, modality: pd.Series) -> Figure:
    rows = result.differences.dropna(subset="difference")
    cells = rows[["product", "attribute", "difference", "p", "p_adjusted"]].assign(
        shade=rows["difference"].where(rows["differs"]),
        text=rows["difference"].map("{:+z.1f}".format) + parts.alone_marks(rows),
    )
    limit = float(cells["difference"].abs().max()) or 1.0
    chart, data = shaded_table(cells, modality, {}, limit, "Scale points")
    name = called("product", result.control)
    caption = (
        f"Each product's mean minus that of {name}, from n = {result.n_evaluations:,} evaluations. "
        f"Grey: no difference found, which is not a match.{parts.alone_caption(rows)}"
    )
    return Figure(f"Differences from {name}", chart, data, caption)


def matches(result: ControlComparison) -> Figure:
    rows = result.products.sort_values("limit")
    name = called("product", result.control)
    verdicts = scale_of([MATCHES, MISSES, UNDECIDED], [TEAL, ORANGE, GREY])
    base = source("products").encode(
        x=alt.X("largest_difference:Q", title=f"Largest gap from {name}, in scale points"),
        y=parts.rows_y("product", rows["product"]),
        color=parts.legend_colour("verdict", verdicts),
        tooltip=parts.tips(rows),
    )
    chart = alt.layer(
        base.mark_rule(strokeWidth=2).encode(x2="limit:Q"),
        base.mark_circle(size=80, opacity=1),
        parts.rule("x", result.margin or 0, (4, 3)),
        height=parts.rows_height(len(rows)),
    )
    caption = (
        f"n = {result.n_evaluations:,} evaluations. A dot is the largest gap on any attribute, and "
        "its line runs to the most that a gap could be. A match needs all of it inside the dashed "
        "margin."
    )
    return Figure(f"Does it match {name}?", chart, {"products": rows}, caption)


def factor(result: FactorEffects, name: str) -> Figure:
    tests = result.tests[result.tests["factor"] == name].dropna(subset="p").sort_values("p")
    rows = result.effects.merge(
        tests[["factor", "attribute", "p_adjusted", "differs", "significance"]]
    )
    levels = scale_of(in_order(rows["level"].unique()))
    base = source("effects").encode(
        x=alt.X("effect:Q", title="Scale points from the average product"),
        y=parts.rows_y("attribute", tests["attribute"]),
    )
    dots = base.encode(
        shape=alt.Shape("level:N", scale=alt.Scale(domain=levels["domain"]), title=None),
        tooltip=parts.tips(rows, "attribute", "level", "effect", "p_adjusted", "significance"),
    )
    colour = alt.Color("level:N", scale=levels, title=None)
    chart = alt.layer(
        parts.rule("x", 0),
        base.mark_line(color=GREY, strokeWidth=1).encode(detail="attribute:N"),
        dots.transform_filter("!datum.differs").mark_point(filled=True, size=50, color=GREY),
        dots.transform_filter("datum.differs")
        .mark_point(filled=True, size=70, opacity=1)
        .encode(color=colour),
        height=parts.rows_height(len(tests)),
    )
    caption = f"n = {result.n_products} products. Clearest first. Grey: no effect found."
    return Figure(f"Attributes by {name}", chart, {"effects": rows}, caption, compact=True)


def conditions(result: ConditionEffects, palette: Palette) -> Figure:
    tests = result.tests[result.tests["effect"] != PRODUCT].sort_values("p")
    shown = list(tests["attribute"].unique()[:_MOST_PLOTS])
    means = parts.with_facet(
        result.means[result.means["attribute"].isin(shown)], "attribute", shown
    )
    columns, width, height = parts.grid_size(len(shown))
    order = alt.Scale(domain=list(means["condition"].unique()))
    lines = (
        source("means")
        .mark_line(point=True)
        .encode(
            x=alt.X("condition:N", title="Condition", scale=order, axis=alt.Axis(labelAngle=0)),
            y=alt.Y("mean:Q", title="Mean score", scale=alt.Scale(zero=False)),
            color=parts.legend_colour("product", palette.products(means["product"])),
            tooltip=parts.tips(means, "product", "condition", "mean"),
        )
    )
    is_clear = np.isin(shown, tests["attribute"][tests["differs"]])
    facets = [
        parts.in_facet(lines, number).properties(
            title=parts.facet_title(
                name if is_clear[number] else f"{name}: no effect found", width
            ),
            width=width - 20,
            height=height,
        )
        for number, name in enumerate(shortened(shown).values())
    ]
    caption = (
        f"n = {tests['n_panelists'].max()} panelists. The attributes with most evidence of an "
        "effect of the condition. Lines that are not parallel mean that it varies by product."
    )
    chart = parts.small_multiples(facets, columns)
    return Figure("Means by condition", chart, {"means": means}, caption)
