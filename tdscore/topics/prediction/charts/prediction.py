"""Figures of predicted liking, and of how well it is predicted."""

from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source, thinned
from tdscore.charts.shortening import label_expression
from tdscore.charts.sizes import scaled
from tdscore.charts.theme import BY_LIKING, COLOURS, GREY, Palette, scale_of
from tdscore.data import called
from tdscore.topics.prediction.analyses.prediction import LikingPrediction
from tdscore.topics.prediction.analyses.scenarios import WhatIf
from tdscore.topics.prediction.analyses.sensitivity import Sensitivity
from tdscore.topics.prediction.analyses.validation import MODELS, ModelComparison
from tdscore.topics.prediction.analyses.verdicts import ALPHA

_MOST_RIVAL_CURVES = 4
_MOST_RANKED = 25
_MOST_FACETS = 12
MEAN_CURVE = MODELS["mean_curve"]
_AS_TASTED = "As tasted"
AMONG_RATERS = "Liking is the mean of those who have rated."


def _melted(wide: pd.DataFrame, names: Mapping[str, str], keep: Sequence[str] = ()) -> pd.DataFrame:
    if "rated" in wide:
        wide = wide.assign(observed=wide["observed"].where(wide["rated"] > 0))
    long = thinned(wide).melt([*keep, "time"], list(names), "curve", "value")
    return long.assign(curve=long["curve"].map(names)).rename(columns={"value": "liking"})


def _scale(liking: pd.DataFrame) -> alt.Scale:
    """Reach whole points on both sides, so that a tiny difference does not fill the chart."""
    values = liking.filter(["liking", "lower", "upper"]).to_numpy()
    lowest, highest = np.nanmin(values) - 0.25, np.nanmax(values) + 0.25
    return alt.Scale(zero=False, domain={"unionWith": [np.floor(lowest), np.ceil(highest)]})


def _lines(curves: pd.DataFrame) -> alt.Chart:
    """Draw the data named "curves". What the others are measured against is grey."""
    names, colours = list(dict.fromkeys(curves["curve"])), iter(COLOURS)
    scale = scale_of(
        names, [GREY if name in (MEAN_CURVE, _AS_TASTED) else next(colours) for name in names]
    )
    return (
        source("curves")
        .mark_line(strokeWidth=2.5)
        .encode(
            x=parts.time_x(),
            y=alt.Y("liking:Q", title="Liking", axis=alt.Axis(tickCount=5), scale=_scale(curves)),
            color=parts.legend_colour("curve", scale),
            tooltip=parts.tips(curves, "curve", "time", "liking"),
        )
    )


def tl_lines(title: str, wide: pd.DataFrame, names: Mapping[str, str], caption: str) -> Figure:
    """Draw some columns of a frame over its `time`."""
    curves = _melted(wide, names)
    return Figure(
        title,
        _lines(curves).properties(height=scaled(240)),
        {"curves": curves},
        f"{caption} Normalized time. {AMONG_RATERS}",
    )


def tl_facets(title: str, wide: pd.DataFrame, names: Mapping[str, str], caption: str) -> Figure:
    """Draw some columns over `time`, in a facet for each value of `heading`."""
    headings = list(dict.fromkeys(wide["heading"]))[:_MOST_FACETS]
    curves = parts.with_facet(
        _melted(wide[wide["heading"].isin(headings)], names, ["heading"]), "heading", headings
    )
    columns, width, height = parts.grid_size(len(headings))
    facets = [
        parts.in_facet(_lines(curves), number).properties(
            width=width, height=height, title=parts.facet_title(text, width)
        )
        for number, text in enumerate(headings)
    ]
    chart = parts.small_multiples(facets, columns, ("color", "y"))
    return Figure(title, chart, {"curves": curves}, f"{caption} Normalized time. {AMONG_RATERS}")


def _nearest(result: LikingPrediction, n_rivals: int) -> pd.DataFrame:
    """Return the rows of the product and of the rivals closest to it, in order of rank."""
    ranking = result.ranking
    position = list(ranking["product"]).index(result.product)
    distance = (ranking.index.to_series() - position).abs()
    return ranking.loc[distance.nsmallest(n_rivals + 1).index].sort_index()


def ranking(result: LikingPrediction, palette: Palette) -> Figure:
    rows = _nearest(result, _MOST_RANKED)
    rows = rows.assign(is_own=rows["product"] == result.product)
    own_colour = palette.products([result.product]).to_dict()["range"][0]
    base = source("ranking").encode(
        y=parts.rows_y("product", rows["product"]),
        color=alt.when("datum.is_own").then(alt.value(own_colour)).otherwise(alt.value(GREY)),
        tooltip=parts.tips(rows, "product", "basis", "liking", "lower", "upper"),
    )
    x = alt.X("liking:Q", title="Mean liking over the tasting", scale=_scale(rows))
    shapes = alt.Scale(domain=["Measured", "Predicted"], range=["circle", "diamond"])
    chart = alt.layer(
        base.mark_rule(strokeWidth=3).encode(x="lower:Q", x2="upper:Q"),
        base.mark_point(size=130, filled=True, opacity=1).encode(
            x=x, shape=alt.Shape("basis:N", scale=shapes, title=None)
        ),
        height=parts.rows_height(len(rows)),
    )
    caption = f"Learned from n = {result.n_products} rated products."
    if rows["lower"].notna().any():
        caption += f" A line holds what the panel would give, {result.level:.0%} of the time."
    if len(rows) < len(result.ranking):
        caption += f" Only the {_MOST_RANKED} nearest rivals are drawn."
    title = f"Where {called('product', result.product)} is expected to stand"
    return Figure(title, chart, {"ranking": rows}, caption)


def prediction(result: LikingPrediction, palette: Palette) -> Figure:
    band = thinned(result.curve).assign(product=result.product)
    near = _nearest(result, _MOST_RIVAL_CURVES if len(result.ranking) <= 5 else 2)["product"]
    rivals = result.rival_curves[result.rival_curves["product"].isin(near)]
    own = band[["product", "time"]]
    curves = pd.concat(
        [
            own.assign(liking=band["liking"], basis="Predicted"),
            own.assign(liking=band["measured"], basis="Measured"),
            thinned(rivals),
        ]
    ).dropna()
    colour = parts.legend_colour("product", palette.products(near))
    # A long name must differ from those of the rivals that are not drawn, too.
    colour["legend"].labelExpr = label_expression(set(result.ranking["product"]))
    scale = _scale(pd.concat([curves, band]))
    dashes = alt.Scale(domain=["Measured", "Predicted"], range=[[1, 0], [7, 4]])
    # A short key would not show its dashes.
    long_keys = alt.Legend(symbolSize=700, symbolStrokeWidth=2.5, clipHeight=12)
    layers = [
        source("curves")
        .mark_line(strokeWidth=2.5)
        .encode(
            x=parts.time_x(),
            y=alt.Y("liking:Q", title="Liking", axis=alt.Axis(tickCount=5), scale=scale),
            color=colour,
            strokeDash=alt.StrokeDash("basis:N", scale=dashes, title=None, legend=long_keys),
            tooltip=parts.tips(curves),
        )
    ]
    caption = f"From n = {result.n_trials:,} trials, in normalized time, with the nearest rivals."
    if band["lower"].notna().all():
        area = source("band").mark_area(opacity=0.18)
        layers.insert(0, area.encode(x="time:Q", y="lower:Q", y2="upper:Q", color=colour))
        caption += (
            f" At any one moment, the band holds what the panel would give {result.level:.0%} of "
            "the time."
        )
    return Figure(
        f"Predicted liking of {called('product', result.product)}",
        alt.layer(*layers, height=scaled(300)),
        {"curves": curves, "band": band},
        f"{caption} {AMONG_RATERS}",
    )


def model_errors(result: ModelComparison, palette: Palette) -> Figure:
    summary = result.summary.assign(model=result.summary["model"].map(MODELS))
    by_product = result.by_product.assign(model=result.by_product["model"].map(MODELS))
    y = parts.rows_y("model", summary["model"])
    chart = alt.layer(
        source("summary")
        .mark_bar(color=GREY, opacity=0.35, height=20)
        .encode(
            x=alt.X("rmse:Q", title="Error on unseen data, in points of liking"),
            y=y,
            tooltip=parts.tips(summary, "model", "rmse", "skill"),
        ),
        parts.rule("x", summary["rmse"].iloc[0], (6, 3)),
        source("by_product")
        .mark_circle(size=70, opacity=0.9)
        .encode(
            x="rmse:Q",
            y=y,
            color=parts.legend_colour("product", palette.products(by_product["product"])),
            tooltip=parts.tips(by_product, "model", "product", "rmse", "skill"),
        ),
        height=32 * len(summary),
    )
    caption = (
        f"n = {by_product['whole_product'].nunique()} products, with a dot for each sample, in "
        "normalized time. Bars are means. To be of use, a model must end left of the dashed line."
    )
    return Figure(
        "Error of each model", chart, {"summary": summary, "by_product": by_product}, caption
    )


def observed_and_predicted(result: ModelComparison, model: str) -> Figure:
    own = result.curves[result.curves["model"] == model]
    baseline = result.curves[result.curves["model"] == "mean_curve"]
    wide = own.assign(
        mean_curve=baseline["predicted"].to_numpy(),
        heading=[called("product", p) for p in own["product"]],
    )
    held = (
        "Each product is predicted by a model that never saw it."
        if result.settings["holdout"] == "product"
        else "The first split of the panelists."
    )
    names = {"predicted": "Predicted", "observed": "Observed", "mean_curve": MEAN_CURVE}
    return tl_facets(
        "Observed against predicted",
        wide,
        names,
        f"n = {own['product'].nunique()} products. {held}",
    )


def _of(result: Sensitivity) -> str:
    return "" if result.product is None else f" of {called('product', result.product)}"


def sensitivity(result: Sensitivity) -> Figure:
    overall = result.effects[result.effects["phase"] == "whole"].sort_values(
        "effect", ascending=False
    )
    cells = overall[["attribute"]].merge(result.effects)
    is_stated = (cells["p_adjusted"] < ALPHA) & bool(result.claims)
    cells = cells.assign(
        text=cells["effect"].map("{:+z.2f}".format) + np.where(is_stated, " *", ""),
        phase=cells["phase"].replace("whole", "throughout"),
    )
    caption = (
        "Change in mean predicted liking from 10 points more of an attribute, throughout or in "
        f"one third of normalized time; learned from n = {result.n_products} products. A star "
        "marks a significant effect of the attribute itself. The others could be chance, or come "
        "from what it displaces."
    )
    return Figure(
        f"What moves liking{_of(result)}",
        parts.heatmap(cells, "phase", "attribute", "effect", text="text", colours=BY_LIKING),
        {"cells": cells},
        caption,
    )


def sensitivity_over_time(result: Sensitivity, palette: Palette) -> Figure:
    effects, selection = thinned(result.over_time), parts.highlight("attribute")
    lines = (
        source("effects")
        .mark_line(strokeWidth=2)
        .encode(
            x=parts.time_x(),
            y=alt.Y("effect:Q", title="Change in predicted liking"),
            color=parts.legend_colour("attribute", palette.attributes(effects["attribute"])),
            opacity=parts.emphasis(selection),
            tooltip=parts.tips(effects),
        )
    )
    caption = (
        f"From 10 points more of an attribute throughout; n = {result.n_products} products, in "
        "normalized time."
    )
    return Figure(
        f"When it moves liking{_of(result)}",
        alt.layer(parts.rule("y", 0), lines.add_params(selection), height=scaled(260)),
        {"effects": effects},
        caption,
        hint=parts.POINTING,
    )


def what_if(result: WhatIf) -> list[Figure]:
    """Draw the curves, after the gains where there are several to compare."""
    table, product = result.scenarios, called("product", result.product)
    names = {"as_tasted": _AS_TASTED} | {name: name for name in table["scenario"]}
    key = " ".join(f"{row.scenario}: {row.changes}." for row in table.itertuples())
    curves = tl_lines(
        f"What if {product} were changed",
        result.curves,
        names,
        f"{key} All are predictions, from n = {result.n_trials:,} trials, by the model that "
        "learned from every rated product.",
    )
    if len(table) == 1:
        return [curves]
    base = source("gains").encode(
        y=parts.rows_y("scenario", table["scenario"]),
        color=alt.Color("scenario:N", scale=scale_of(table["scenario"]), legend=None),
        tooltip=parts.tips(table, "scenario", "changes", "gain", "lower", "upper"),
    )
    chart = alt.layer(
        parts.rule("x", 0),
        base.mark_rule(strokeWidth=3).encode(x="lower:Q", x2="upper:Q"),
        base.mark_circle(size=130, opacity=1).encode(
            x=alt.X("gain:Q", title="Change in predicted mean liking")
        ),
        height=parts.rows_height(len(table)),
    )
    caption = f"{key} Lines are 95% intervals; n = {result.n_trials:,} trials."
    return [Figure(f"Scenarios for {product}", chart, {"gains": table}, caption), curves]
