"""Figures of predicted liking, and of how well it is predicted."""

from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source, thinned
from tdscore.charts.theme import BLUE, DIVERGING, GREY, ORANGE, PURPLE, Palette, scale_of
from tdscore.data import called
from tdscore.topics.prediction.analyses.prediction import LikingPrediction
from tdscore.topics.prediction.analyses.scenarios import WhatIf
from tdscore.topics.prediction.analyses.sensitivity import Sensitivity
from tdscore.topics.prediction.analyses.validation import MODELS, ModelComparison
from tdscore.topics.prediction.analyses.verdicts import ALPHA

_LINE_COLOURS = (BLUE, ORANGE, PURPLE)
_MOST_FACETS = 12
MEAN_CURVE = "Training mean"
AMONG_RATERS = "Liking is the mean of those who have rated."


def _melted(wide: pd.DataFrame, names: Mapping[str, str], keep: Sequence[str] = ()) -> pd.DataFrame:
    if "rated" in wide:
        wide = wide.assign(observed=wide["observed"].where(wide["rated"] > 0))
    long = thinned(wide).melt([*keep, "time"], list(names), "curve", "value")
    return long.assign(curve=long["curve"].map(names)).rename(columns={"value": "liking"})


def _scale(curves: pd.DataFrame) -> alt.Scale:
    """Reach whole points on both sides, so that a tiny difference does not fill the chart."""
    lowest, highest = curves["liking"].min() - 0.25, curves["liking"].max() + 0.25
    return alt.Scale(zero=False, domain={"unionWith": [np.floor(lowest), np.ceil(highest)]})


def _lines(curves: pd.DataFrame) -> alt.Chart:
    """Draw the data named "curves". The mean curve is always grey."""
    names, colours = list(dict.fromkeys(curves["curve"])), iter(_LINE_COLOURS)
    scale = scale_of(names, [GREY if name == MEAN_CURVE else next(colours) for name in names])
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
        _lines(curves).properties(height=280),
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


def prediction(result: LikingPrediction, observed: pd.DataFrame | None = None) -> Figure:
    band = thinned(result.curve)
    curves = _melted(band, {"liking": "Predicted", "mean_curve": MEAN_CURVE})
    if observed is not None:
        curves = pd.concat([curves, _melted(observed, {"liking": "Observed"})])
    layers = [
        source("training")
        .mark_line(color=GREY, strokeWidth=1, opacity=0.35)
        .encode(x="time:Q", y="liking:Q", detail="product:N", tooltip=parts.tips(result.training))
    ]
    for name, half_width, opacity in (
        ("error", result.error, 0.14),
        ("spread", 2 * band["spread"], 0.35),
    ):
        if np.isfinite(half_width).all():
            band = band.assign(
                **{
                    f"{name}_low": band["liking"] - half_width,
                    f"{name}_high": band["liking"] + half_width,
                }
            )
            layers.append(
                source("band")
                .mark_area(color=BLUE, opacity=opacity)
                .encode(x="time:Q", y=f"{name}_low:Q", y2=f"{name}_high:Q")
            )
    error = (
        f"Pale band: ± the held-out RMSE ({result.error:.2f}). "
        if np.isfinite(result.error)
        else ""
    )
    return Figure(
        f"Predicted liking of {called('product', result.product)}",
        alt.layer(*layers, _lines(curves), height=340),
        {"curves": curves, "band": band, "training": thinned(result.training, 10_000)},
        f"From n = {result.n_trials:,} TDS trials, in normalized time. {error}Dark band: ± 2 SD "
        "between networks, which is no prediction interval. Thin lines: the training products. "
        f"{AMONG_RATERS}",
    )


def model_errors(result: ModelComparison, palette: Palette) -> Figure:
    summary = result.summary.assign(model=result.summary["model"].map(MODELS))
    by_product = result.by_product.assign(model=result.by_product["model"].map(MODELS))
    y = parts.rows_y("model", summary["model"])
    chart = alt.layer(
        source("summary")
        .mark_bar(color=GREY, opacity=0.35, height=20)
        .encode(
            x=alt.X("rmse:Q", title="Held-out RMSE, in points of liking"),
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
    names = {"predicted": MODELS[model], "observed": "Observed", "mean_curve": MEAN_CURVE}
    return tl_facets(
        "Observed against predicted",
        wide,
        names,
        f"n = {own['product'].nunique()} products. {held}",
    )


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
        f"one third of normalized time; averaged over n = {result.n_products} products. A star "
        "marks an effect that the finding states; the others could be chance."
    )
    return Figure(
        "What moves liking",
        parts.heatmap(cells, "phase", "attribute", "effect", text="text", colours=DIVERGING[::-1]),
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
        "When it moves liking",
        alt.layer(parts.rule("y", 0), lines.add_params(selection), height=260),
        {"effects": effects},
        caption,
    )


def what_if(result: WhatIf) -> Figure:
    names = {"as_tasted": "As tasted", "changed": "With the change"}
    return tl_lines(
        "What if",
        result.curve,
        names,
        f"Both are predictions, from n = {result.n_trials:,} TDS trials.",
    )
