"""Figures of all products at once: every pair, each against a control, and one attribute."""

from collections.abc import Mapping

import altair as alt
import pandas as pd

from tdscore.charts import glance, parts
from tdscore.charts.figure import Figure, Pick, source, spec_of
from tdscore.charts.shortening import shortened
from tdscore.charts.sizes import full_width, scaled
from tdscore.charts.theme import BLUE, GREY, ORANGE, Palette, scale_of
from tdscore.data import called
from tdscore.topics.curves.analyses.all_pairs import (
    BORDERLINE,
    CANNOT_TELL,
    DIFFER,
    NOT_SHOWN,
    AllComparisons,
)
from tdscore.topics.curves.analyses.curves import RateCurves
from tdscore.topics.curves.analyses.one_attribute import AttributeCurves
from tdscore.topics.curves.charts.curves import bold_spans
from tdscore.topics.curves.charts.lines import (
    clock,
    drawn_rows,
    panel_names,
    product_colour,
    with_short_names,
)

# On a chart, "not shown" would read as not drawn.
_NONE_FOUND = "no difference found"
_COLOURS = {DIFFER: BLUE, BORDERLINE: ORANGE, _NONE_FOUND: GREY, CANNOT_TELL: "#5A5F69"}
_ON_A_PAIR = "Click a pair to see on what, and when, it differs."
_NARROWEST_WRITTEN = 44
# The names are short already, and shortening the rows again would cut off their letters.
_WITH_LETTERS = alt.Axis(labelExpr="datum.label", labelLimit=0, ticks=False, labelOverlap=False)


def pair_matrix(result: AllComparisons) -> Figure:
    names = shortened(result.products["product"])
    rows = {
        row.product: f"{called('product', names[row.product])} · {row.letters}".removesuffix(" · ")
        for row in result.products.itertuples()
    }
    mirrored = result.pairs.rename(columns={"product": "other", "other": "product"})
    pairs = pd.concat([result.pairs, mirrored], ignore_index=True)
    pairs["verdict"] = pairs["verdict"].replace(NOT_SHOWN, _NONE_FOUND)
    cells = pairs.assign(
        row=pairs["product"].map(rows),
        column=pairs["other"].map(names),
        text=pairs["p_adjusted"].map(lambda p: "< 0.001" if p < 0.001 else f"{p:.3f}"),
    )
    width = min(full_width() - 200, scaled(90) * len(names))
    is_slanted = 6.5 * max(map(len, names.values())) * len(names) > width
    axis = alt.Axis(
        orient="top", labelAngle=-35 if is_slanted else 0, ticks=False, labelOverlap=False
    )
    base = source("pairs").encode(
        x=alt.X("column:N", title=None, scale=alt.Scale(domain=list(names.values())), axis=axis),
        y=parts.rows_y("row", rows.values()).axis(_WITH_LETTERS),
        tooltip=parts.tips(pairs),
    )
    shown = {word: colour for word, colour in _COLOURS.items() if word in set(pairs["verdict"])}
    colour = parts.legend_colour("verdict", scale_of(shown, list(shown.values())))
    layers = [base.mark_rect(stroke="white", strokeWidth=1).encode(color=colour)]
    if width / len(names) >= _NARROWEST_WRITTEN:
        layers.append(base.mark_text(color="white").encode(text="text:N"))
    return Figure(
        "Which products differ over time",
        alt.layer(*layers, width=width, height=min(scaled(28) * len(names), scaled(420))),
        {"pairs": cells},
        f"n = {result.products['n_trials'].sum():,} trials, in {result.axis.label}. Each p is "
        "adjusted for all pairs. Products that share a letter are not shown to differ.",
        [Pick("pair", "pairs", _ON_A_PAIR, {"product": "product", "other": "other"})],
    )


def leaders_at_a_glance(curves: RateCurves, palette: Palette) -> Figure:
    """Draw a strip for each product, in the colour of the attribute that leads at each moment."""
    products = list(curves.limits["product"])[: glance.MOST_ROWS]
    rates = curves.rates[curves.rates["product"].isin(products) & (curves.rates["rate"] > 0)]
    rates = rates[rates["time"] < curves.axis.drawn.span]
    leads = rates.loc[rates.groupby(["product", "time"])["smoothed"].idxmax()]
    leads = leads[["product", "attribute", "time"]].assign(stop=curves.axis.drawn.span)
    # A lead is drawn to the end and under the later ones, so that no seams show.
    leads = leads[leads["attribute"] != leads.groupby("product")["attribute"].shift()]
    title = "Leading attribute over time"
    if len(products) < len(curves.limits):
        title += f", {len(products)} of {len(curves.limits)}"
    bare = alt.Axis(labels=False, ticks=False, grid=False, domain=False, titlePadding=2)
    legend = alt.Legend(columns=8, labelFontSize=10, symbolSize=40, columnPadding=6, offset=4)
    colour = alt.Color("attribute:N", scale=palette.attributes(leads["attribute"]), legend=legend)
    chart = (
        source("leads")
        .mark_bar()
        .encode(
            x=parts.time_x(curves.axis.drawn).title(title).axis(bare),
            x2="stop:Q",
            y=parts.rows_y("product", products),
            color=colour,
            tooltip=parts.tips(leads, "product", "attribute"),
        )
    )
    return Figure(title, chart.properties(height=glance.HEIGHT - 25), {"leads": leads}, "")


def control_grid(
    result: AllComparisons, palette: Palette, titles: Mapping[str, str] | None = None
) -> Figure:
    assert result.differences is not None
    products = list(result.pairs["product"])
    curves = parts.with_facet(drawn_rows(result.differences, result.axis), "product", products)
    differs = curves["product"].isin(result.pairs["product"][result.pairs["verdict"] == DIFFER])
    curves = curves.assign(marked=curves["smoothed"].where(curves["significant"] & differs))
    top = 1.1 * max(curves["smoothed"].abs().max(), 0.05)
    columns, width, height = parts.grid_size(len(products))
    names, selection = panel_names(result.products["product"], titles), parts.highlight("attribute")
    base = source("differences").encode(
        x=parts.time_x(result.axis.drawn),
        color=parts.legend_colour("attribute", palette.attributes(curves["attribute"])),
        tooltip=parts.tips(curves, "product", "attribute", "time", "difference"),
    )
    y = alt.Y(
        "smoothed:Q",
        title=f"Difference in {result.measure.lower()} rate",
        scale=alt.Scale(domain=[-top, top]),
        axis=alt.Axis(format="+.0%", tickCount=5),
    )
    thin = base.mark_line(strokeWidth=1).encode(y=y, opacity=parts.emphasis(selection, 0.45))
    zero, lines, bold = map(spec_of, (parts.rule("y", 0), thin, bold_spans(base, selection)))
    facets = []
    for number, pair in enumerate(result.pairs.itertuples()):
        own = {"transform": [{"filter": spec_of(parts.rows_of_facet(number))}]}
        legend = {} if number else {"params": [spec_of(selection.param)]}
        verdict = {DIFFER: "differs", NOT_SHOWN: _NONE_FOUND}.get(pair.verdict, pair.verdict)
        title = f"{called('product', names[pair.product])} · {verdict}"
        facets.append(
            {
                "layer": [zero, lines | own | legend, bold | own],
                "width": width - 10,
                "height": height,
                "title": spec_of(parts.facet_title(title, width)),
            }
        )
    control = called("product", result.control)
    return Figure(
        f"Each product minus {control}",
        parts.small_multiples(facets, columns),
        {"differences": curves},
        f"n = {result.products['n_trials'].sum():,} trials, in {clock(result.axis)}. Above 0 means "
        f"more than in {control}. Where a product differs, bold spans hint at how.",
        hint=parts.POINTING,
    )


def one_attribute(result: AttributeCurves, palette: Palette) -> Figure:
    names, selection = shortened(result.peaks["product"]), parts.highlight("name")
    rates = drawn_rows(result.rates, result.axis)
    top = 1.1 * max(rates["smoothed"].max(), 0.05)
    chart = (
        source("rates")
        .mark_line(strokeWidth=2)
        .encode(
            x=parts.time_x(result.axis.drawn),
            y=parts.rate_y("smoothed", top, f"{result.measure} rate"),
            color=product_colour(names, palette),
            opacity=parts.emphasis(selection),
            tooltip=parts.tips(rates),
        )
    )
    return Figure(
        f"{result.attribute} in each product",
        chart.add_params(selection).properties(height=scaled(260)),
        {"rates": with_short_names(rates, names)},
        f"n = {result.peaks['n_trials'].sum():,} trials, in {clock(result.axis)}.",
        hint=parts.POINTING,
    )
