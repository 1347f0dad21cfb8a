"""The effects of product factors and of conditions."""

import altair as alt
import numpy as np

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.theme import GREY, Palette, scale_of
from tdscore.topics.profiles.analyses.conditions import PRODUCT, ConditionEffects
from tdscore.topics.profiles.analyses.factors import FactorEffects

_MOST_PLOTS = 6


def factor(result: FactorEffects, name: str) -> Figure:
    tests = result.tests[result.tests["factor"] == name].dropna(subset="p").sort_values("p")
    rows = result.effects.merge(
        tests[["factor", "attribute", "p_adjusted", "differs", "significance"]]
    )
    levels = scale_of(rows["level"].unique())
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
        for number, name in enumerate(shown)
    ]
    caption = (
        f"n = {tests['n_panelists'].max()} panelists. The attributes with most evidence of an "
        "effect of the condition. Lines that are not parallel mean that it varies by product."
    )
    chart = parts.small_multiples(facets, columns)
    return Figure("Means by condition", chart, {"means": means}, caption)
