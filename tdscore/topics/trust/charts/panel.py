"""Figures of the panel check."""

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.labels import label_layer, place_labels
from tdscore.charts.sizes import full_width, scaled
from tdscore.charts.theme import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    RED,
    heading,
    scale_of,
)
from tdscore.data import called
from tdscore.stats.verdicts import VERDICTS, worst_first
from tdscore.topics.trust.analyses.assessor_model import EFFECTS, AssessorModel
from tdscore.topics.trust.analyses.one_attribute import AttributeAgreement
from tdscore.topics.trust.analyses.one_panelist import ExclusionEffect, FeedbackCard
from tdscore.topics.trust.analyses.performance import PanelPerformance

_MOST_PANELISTS = 40
_MET, _MISSED, _UNJUDGED = _STATES = ("Meets the threshold", "Falls short", "Not judged")
_STATE_COLOURS = ("#9CC8E4", "#F2A26E", "#D5D7DC")
_SMALLEST_P = 1e-4
_VALUES = {
    "discrimination": "the p of their own product test",
    "repeatability": "the SD between replicates over their own SD",
    "agreement": "the correlation with the others",
    "scale_use": "their SD over the median panelist's",
}
_BAR_TITLES = {
    "judged_agreement": "Agreement with the others, where the products differ",
    "scale_use": "Range, over the median panelist's",
    "repeatability": "SD between replicates",
}
_UNJUDGED_MEANS = "Grey is where the products were not found to differ, or nothing can be measured."


def _worst(check: PanelPerformance) -> tuple[pd.DataFrame, str]:
    rows = worst_first(check.panelists.sort_values(["judged_agreement", "agreement"])).head(
        _MOST_PANELISTS
    )
    some = f"The weakest {len(rows)} of " if len(rows) < len(check.panelists) else ""
    return rows, f"{some}n = {len(check.panelists):,} panelists"


def verdicts(check: PanelPerformance) -> Figure:
    rows, size = _worst(check)
    measure = next((name for name in _BAR_TITLES if rows[name].notna().any()), "scale_use")
    title = _BAR_TITLES[measure]
    value = rows[measure].fillna(0)
    rows = rows.assign(value=value, end=value.clip(lower=0))
    domain = [min(0, value.min() - 0.02), max(value.max(), 0.2) * 1.3]
    base = source("panelists").encode(
        y=parts.rows_y("panelist", rows["panelist"]),
        tooltip=parts.tips(rows, "panelist", "verdict", "reason", measure),
    )
    bars = base.mark_bar().encode(
        x=alt.X("value:Q", title=title, scale=alt.Scale(domain=domain, nice=False)),
        color=parts.legend_colour("verdict", scale_of(VERDICTS, [BLUE, ORANGE, RED])),
    )
    faults = base.mark_text(align="left", dx=6, color=INK).encode(x="end:Q", text="fault:N")
    return Figure(
        "Verdict on each panelist",
        alt.layer(bars, faults, height=parts.rows_height(len(rows))),
        {"panelists": rows},
        f"{size}. A verdict weighs discrimination, repeatability, agreement and scale use.",
        hint="Point at a bar for the reason.",
    )


def _threshold_grid(
    grid: pd.DataFrame, column: str, columns: list[str]
) -> tuple[parts.Layers, pd.DataFrame]:
    """Colour attributes × `columns` by whether they meet their threshold, judged ones first."""
    is_judged = grid.groupby("attribute")["is_judged"].transform("any")
    cells = grid.loc[is_judged.sort_values(ascending=False, kind="stable").index]
    text = cells["value"].map("{:z.2f}".format)
    p = cells["value"].map("{:.3f}".format).mask(cells["value"] < 0.001, "< 0.001")
    cells = cells.assign(
        state=np.select([cells["is_missed"], cells["is_judged"]], [_MISSED, _MET], _UNJUDGED),
        text=text.mask(cells["check"] == "discrimination", p).mask(cells["value"].isna(), ""),
        check=cells["check"].map(heading),
    )
    width = min(full_width() - 130, scaled(110) * len(columns))
    room = width / len(columns)
    is_slanted = 7 * max(map(len, columns)) > room
    axis = alt.Axis(
        orient="top", labelAngle=-40 if is_slanted else 0, ticks=False, labelOverlap=False
    )
    base = source("cells").encode(
        x=alt.X(
            f"{column}:N", title=None, scale=alt.Scale(domain=columns, paddingInner=0.03), axis=axis
        ),
        y=parts.rows_y("attribute", cells["attribute"]),
        tooltip=parts.tips(cells, "panelist", "attribute", "check", "value", "state"),
    )
    colour = parts.legend_colour("state", scale_of(_STATES, _STATE_COLOURS))
    layers = [base.mark_rect().encode(color=colour)]
    if room >= 6 * cells["text"].str.len().max():
        layers.append(base.mark_text(color="#222").encode(text="text:N"))
    height = parts.rows_height(cells["attribute"].nunique())
    return alt.layer(*layers, width=width, height=height), cells


def grid(check: PanelPerformance, name: str) -> Figure:
    rows, size = _worst(check)
    own = check.grid[(check.grid["check"] == name) & check.grid["panelist"].isin(rows["panelist"])]
    chart, cells = _threshold_grid(own, "panelist", list(rows["panelist"]))
    caption = f"{size}, the weakest first. A cell is {_VALUES[name]}. {_UNJUDGED_MEANS}"
    return Figure(f"{heading(name)} by panelist and attribute", chart, {"cells": cells}, caption)


def card(result: FeedbackCard) -> Figure:
    own = result.grid[result.grid.groupby("check")["value"].transform("count") > 0]
    own = own if len(own) else result.grid
    checks = list(own["check"].unique())
    chart, cells = _threshold_grid(own, "check", [heading(name) for name in checks])
    meanings = " ".join(f"{heading(name)} is {_VALUES[name]}." for name in checks)
    return Figure(
        f"Feedback for {called('panelist', result.panelist)}",
        chart,
        {"cells": cells},
        f"n = {result.n_reviews:,} evaluations. {meanings} {_UNJUDGED_MEANS}",
    )


def assessor_shares(result: AssessorModel, n_panelists: int) -> Figure:
    tests = result.tests.assign(
        share=result.tests["ss"] / result.tests.groupby("attribute")["ss"].transform("sum"),
        place=result.tests["effect"].map(EFFECTS.index),
    ).dropna(subset="share")
    claimed = {claim.key for claim in result.claims}
    is_product = tests["effect"] == "product"
    is_found = (tests["effect"] + "/" + tests["attribute"]).isin(claimed) | (
        is_product & (tests["p_adjusted"] < result.settings["alpha"])
    )
    tests["opacity"] = np.where(is_found, 1, 0.3)
    by_share = tests[is_product].sort_values("share", ascending=False)["attribute"]
    disagreed = tests["attribute"][is_found & (tests["effect"] == "disagreement")]
    order = by_share.sort_values(key=lambda names: ~names.isin(disagreed), kind="stable")
    bars = (
        source("tests")
        .mark_bar()
        .encode(
            x=alt.X(
                "share:Q",
                title="Share of the variation in panelists' product means",
                axis=alt.Axis(format=".0%"),
                scale=alt.Scale(domain=[0, 1]),
            ),
            y=parts.rows_y("attribute", order),
            color=parts.legend_colour("effect", scale_of(EFFECTS, [BLUE, PURPLE, ORANGE])),
            opacity=alt.Opacity("opacity:Q", scale=None),
            order="place:Q",
            tooltip=parts.tips(tests, "attribute", "effect", "share", "f", "p_adjusted"),
        )
    )
    return Figure(
        "Product differences, scale use and disagreement",
        alt.layer(bars, height=parts.rows_height(len(order))),
        {"tests": tests},
        f"n = {n_panelists:,} panelists. A pale part is not significant, or cannot be tested. The "
        "correction covers all three parts, so fewer attributes may pass than in the QDA means.",
    )


def profile_plot(result: AttributeAgreement, panelist: str) -> Figure:
    scores = result.scores
    names = [called("panelist", panelist), "Panel mean", "Other panelists"]
    scores = scores.assign(line=np.where(scores["panelist"] == panelist, names[0], names[2]))
    mean = scores.drop_duplicates("product").assign(line=names[1], panelist="")
    lines = pd.concat([scores, mean.assign(score=mean["panel_mean"])], ignore_index=True)
    is_other = lines["line"] == names[2]
    lines = lines.assign(width=np.where(is_other, 0.7, 3), rank=lines["panel_mean"].rank())
    chart = (
        source("lines")
        .mark_line()
        .encode(
            x=alt.X("score:Q", title=f"{result.attribute}, at the panel's level").scale(zero=False),
            y=parts.rows_y("product", mean["product"][::-1]),
            color=parts.legend_colour("line", scale_of(names, [ORANGE, BLUE, GREY])),
            strokeWidth=alt.StrokeWidth("width:Q", scale=None),
            detail="panelist:N",
            order="rank:Q",
            tooltip=parts.tips(lines, "panelist", "product", "score"),
        )
    )
    return Figure(
        f"Profile plot of {result.attribute}",
        alt.layer(chart, height=max(330, parts.rows_height(len(mean)))),
        {"lines": lines},
        f"n = {scores['panelist'].nunique():,} panelists, a line each.",
        compact=not result.loadings.empty,
    )


def tucker_plot(result: AttributeAgreement, panelist: str) -> Figure:
    plane = parts.Plane.of_components([1], result.explained)
    points = result.loadings.assign(
        colour=np.where(result.loadings["panelist"] == panelist, ORANGE, GREY)
    )
    turn = np.linspace(0, 2 * np.pi, 73)
    rings = pd.concat(
        pd.DataFrame({"pc1": r * np.cos(turn), "pc2": r * np.sin(turn), "turn": turn, "ring": r})
        for r in (0.5**0.5, 1)
    )
    chart = plane.draw(
        source("rings")
        .mark_line(color=GREY, strokeWidth=1)
        .encode(**plane.at(), order="turn:Q", detail="ring:N"),
        source("points")
        .mark_circle(size=80, opacity=1)
        .encode(
            **plane.at(),
            color=alt.Color("colour:N", scale=None),
            tooltip=parts.tips(result.loadings),
        ),
        label_layer("labels"),
    )
    labels = place_labels(points, "pc1", "pc2", "panelist", *plane.frame)
    return Figure(
        f"Tucker-1 plot of {result.attribute}",
        chart,
        {"rings": rings, "points": points, "labels": labels},
        f"n = {len(points):,} panelists. Those who agree lie together. Between the rings, the two "
        "axes explain over half of a panelist's differences between products.",
        compact=True,
    )


def exclusion(result: ExclusionEffect, panelist: str) -> Figure:
    names = {"p_adjusted": "With everyone", "p_adjusted_without": f"Without {panelist}"}
    rows = result.attributes.dropna(subset=list(names), how="all").sort_values("p_adjusted")
    points = rows.melt("attribute", list(names), "panel", "p").dropna()
    points = points.assign(panel=points["panel"].map(names), p=points["p"].clip(lower=_SMALLEST_P))
    dots = (
        source("points")
        .mark_point(size=80, opacity=1, strokeWidth=2)
        .encode(
            x=alt.X(
                "p:Q",
                title="Adjusted p that the products differ",
                scale=alt.Scale(type="log", domain=[_SMALLEST_P * 0.8, 1], nice=False),
                axis=alt.Axis(values=[0.001, 0.01, 0.1, 1], format="~g"),
            ),
            y=parts.rows_y("attribute", rows["attribute"]),
            color=parts.legend_colour("panel", scale_of(names.values(), [BLUE, ORANGE])),
            shape=alt.Shape(
                "panel:N", scale=scale_of(names.values(), ["circle", "cross"]), title=None
            ),
            tooltip=parts.tips(points),
        )
    )
    level = parts.rule("x", result.settings["alpha"], (6, 3))
    return Figure(
        f"Product differences with and without {called('panelist', panelist)}",
        alt.layer(dots, level, height=parts.rows_height(len(rows))),
        {"points": points},
        f"n = {result.n_panelists:,} panelists. Left of the dashed line the products differ. The "
        "smallest p are drawn at the edge.",
    )
