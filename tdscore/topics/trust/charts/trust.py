"""Figures of a product's reviews, their trust, and its batches."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import MAX_ROWS, Figure, Pick, source, thinned
from tdscore.charts.sizes import scaled
from tdscore.charts.theme import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    TEAL,
    scale_of,
)
from tdscore.data import called, in_order
from tdscore.methods.trust import LOW_TRUST
from tdscore.topics.trust.analyses.batch_check import BatchProfiles
from tdscore.topics.trust.analyses.experience import CLASS_NAMES
from tdscore.topics.trust.analyses.new_reviews import NewReviews
from tdscore.topics.trust.analyses.reviewers import (
    FlavourMap,
    ReviewDetail,
)
from tdscore.topics.trust.analyses.trust import NO_CLASS
from tdscore.topics.trust.analyses.trusted_profile import TrustedProfile

_MOST_POINTS = 4000
_REVIEW = Pick("review", "reviews", "Click a review to see it beside the typical one.")
_TRUST_Y = alt.Y("trust:Q", title="Trust", scale=alt.Scale(domain=[0, 100]))


def _sampled(reviews: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    shown = thinned(reviews, _MOST_POINTS, along=None)
    product = called("product", reviews["product"].iloc[0])
    return shown, f"n = {len(reviews):,} reviews of {product}" + (
        f", of which {len(shown):,} are drawn" if len(shown) < len(reviews) else ""
    )


def _dot_size(n_points: int) -> int:
    return 70 if n_points < 200 else 30 if n_points < 1500 else 14


def _dumbbells(
    table: pd.DataFrame, names: dict[str, str]
) -> tuple[parts.Layers, dict[str, pd.DataFrame]]:
    """Show each attribute's scores: a dot for the first, a tick for the second, then a diamond."""
    first, second, *_ = names
    points = table.melt("attribute", list(names), "which", "value").replace({"which": names})
    y = parts.rows_y("attribute", table["attribute"])
    dots = (
        source("points")
        .mark_point(filled=True, opacity=1)
        .encode(
            x=alt.X("value:Q", title="Score", scale=alt.Scale(padding=12, nice=False)),
            y=y,
            color=parts.legend_colour("which", scale_of(names.values(), [BLUE, ORANGE, GREY])),
            shape=alt.Shape(
                "which:N",
                scale=scale_of(names.values(), ["circle", "M-.2,-1.3H.2V1.3H-.2Z", "diamond"]),
                title=None,
            ),
            size=alt.value(150),
            tooltip=parts.tips(points),
        )
    )
    gap = source("table").mark_rule(color=GREY).encode(x=f"{first}:Q", x2=f"{second}:Q", y=y)
    return alt.layer(gap, dots, height=parts.rows_height(len(table))), {
        "table": table,
        "points": points,
    }


def profile(result: TrustedProfile) -> Figure:
    table = result.profile.dropna(subset="mean").sort_values("weighted_mean", ascending=False)
    names = {"weighted_mean": "Weighted by trust", "mean": "Plain mean"}
    if table["other_products"].notna().any():
        names["other_products"] = "Other products"
    chart, data = _dumbbells(table, names)
    product = called("product", result.reviews["product"].iloc[0])
    caption = f"n = {len(result.reviews):,} reviews of {product}, adjusted for who tasted what."
    return Figure("Objective flavour profile", chart, data, caption)


def review_against_medoid(result: ReviewDetail) -> Figure:
    table = result.attributes.sort_values("share_of_distance", ascending=False)
    typical = "Typical, at their level" if result.is_panel else "Typical expert review"
    chart, data = _dumbbells(table, {"score": "This review", "medoid": typical})
    return Figure(
        "The review against the typical one",
        chart,
        data,
        "n = 1 review. The attributes that cost it most trust come first.",
    )


def review_scores(scored: pd.DataFrame, chosen: str) -> Figure:
    """Show trust against experience, or by panelist where there is no experience."""
    reviews, size = _sampled(scored)
    has_experience = reviews["experience"].nunique() > 1
    reviews = pd.concat([reviews, scored[scored["review"] == chosen]]).drop_duplicates("review")
    reviews = reviews.assign(
        status=np.where(reviews["trust"] < LOW_TRUST, f"Under {LOW_TRUST}", "Trusted")
    )
    if has_experience:
        # A spread of a fraction of a step shows how many reviews share one level of experience.
        step = np.diff(np.unique(reviews["experience"].dropna())).min()
        reviews["position"] = reviews["experience"] + 0.6 * step * (
            np.arange(len(reviews)) * 0.618 % 1 - 0.5
        )
        x = alt.X("position:Q", title="Experience", axis=alt.Axis(grid=False))
    else:
        x = alt.X(
            "panelist:N",
            title="Panelist",
            scale=alt.Scale(domain=in_order(reviews["panelist"])),
            axis=alt.Axis(labelOverlap="greedy"),
        )
    about_experience = ["experience", "knn_class"] if has_experience else []
    dots = (
        source("reviews")
        .mark_circle(size=_dot_size(len(reviews)), opacity=0.7)
        .encode(
            x=x,
            y=_TRUST_Y,
            color=parts.legend_colour(
                "status", scale_of(["Trusted", f"Under {LOW_TRUST}"], [BLUE, RED])
            ),
            tooltip=parts.tips(reviews, "review", "trust", "distance", *about_experience),
        )
    )
    ring = (
        source("chosen")
        .mark_point(size=220, color=INK, strokeWidth=2, fill=None)
        .encode(x=x, y=_TRUST_Y)
    )
    return Figure(
        "Trust against experience" if has_experience else "Evaluations by panelist",
        alt.layer(
            parts.rule("y", LOW_TRUST, (6, 3)),
            dots,
            ring,
            height=scaled(260),
        ),
        {"reviews": reviews, "chosen": reviews[reviews["review"] == chosen]},
        f"{size}, a dot each.",
        [_REVIEW],
    )


def new_reviews(result: NewReviews) -> Figure:
    scored = result.reviews.dropna(subset="trust")
    reviews = thinned(scored, _MOST_POINTS, along=None)
    groups = ["Reference", "Trusted", f"Under {LOW_TRUST}"]
    is_trusted = reviews["trust"] >= LOW_TRUST
    reviews = reviews.assign(
        status=np.select([reviews["is_reference"], is_trusted], groups[:2], groups[2]),
        date=reviews["date"].dt.strftime("%Y-%m-%d"),
        jitter=np.arange(len(reviews)) * 0.618 % 1,
    )
    place: dict[str, Any] = {
        "x": alt.X("date:T", title="Date", scale=alt.Scale(type="utc", padding=12)).axis(
            format="%Y-%m-%d", tickCount=6
        )
    }
    if result.settings["batch"]:
        order = alt.Scale(domain=in_order(reviews["batch"]), paddingInner=0.4)
        place = {
            "x": alt.X("batch:N", title="Batch", scale=order).axis(labelAngle=0),
            "xOffset": "jitter:Q",
        }
    dots = (
        source("reviews")
        .mark_circle(size=_dot_size(len(reviews)), opacity=0.7)
        .encode(
            **place,
            y=_TRUST_Y,
            color=parts.legend_colour("status", scale_of(groups, [GREY, BLUE, RED])),
            tooltip=parts.tips(reviews, "product", "panelist", "batch", "date", "trust"),
        )
    )
    drawn = f", of which {len(reviews):,} are drawn" if len(reviews) < len(scored) else ""
    return Figure(
        "Trust against a fixed reference",
        alt.layer(parts.rule("y", LOW_TRUST, (6, 3)), dots, height=scaled(260)),
        {"reviews": reviews},
        f"n = {len(scored):,} reviews of all products{drawn}, a dot each.",
    )


def class_maps(result: FlavourMap) -> list[Figure]:
    reviews, size = _sampled(result.reviews)
    plane = parts.Plane.of_components(reviews[["pc1", "pc2"]], result.explained)
    is_tied = reviews.duplicated(["pc1", "pc2"], keep=False)
    turn = np.arange(len(reviews)) * 2.4
    spread = is_tied * plane.extent * 0.07 * np.sqrt(np.arange(len(reviews)) * 0.377 % 1)
    reviews = reviews.assign(
        pc1=reviews["pc1"] + spread * np.cos(turn), pc2=reviews["pc2"] + spread * np.sin(turn)
    )
    colour = scale_of([*CLASS_NAMES, NO_CLASS], [ORANGE, TEAL, BLUE, GREY])
    dot, tied = (
        _dot_size(len(reviews)),
        " Identical reviews are spread a little." if is_tied.any() else "",
    )
    triangles = ""
    if reviews["tastes_like_expert"].any():
        triangles = " Triangles are newcomers classed with the experts."
    figures = []
    for column, title, caption in (
        (
            "experience_class",
            "Classes by experience alone",
            f"{size}. The cross is the typical expert review.{tied}",
        ),
        ("knn_class", "Classes by taste", f"{size}.{triangles}"),
    ):
        shape = (
            alt.when("datum.tastes_like_expert")
            .then(alt.value("triangle"))
            .otherwise(alt.value("circle"))
        )
        dots = (
            source("reviews")
            .mark_point(filled=True, size=dot, opacity=0.75)
            .encode(
                **plane.at(),
                color=parts.legend_colour(column, colour, 3),
                shape=shape if column == "knn_class" else alt.value("circle"),
                tooltip=parts.tips(
                    reviews, "review", "experience", "experience_class", "knn_class", "trust"
                ),
            )
        )
        medoid = (
            source("medoid")
            .mark_point(shape="cross", size=160, color=INK, filled=True, opacity=1)
            .encode(**plane.at())
        )
        data = {"reviews": reviews, "medoid": result.reviews[result.reviews["is_medoid"]]}
        figures.append(
            Figure(
                title,
                plane.draw(dots, medoid),
                data,
                caption,
                [_REVIEW],
                compact=True,
            )
        )
    return figures


def batches(result: BatchProfiles) -> Figure:
    cells = result.deviations.head(MAX_ROWS).dropna(subset="deviation")
    order = {name: place for place, name in enumerate(in_order(cells["batch"]))}
    cells = cells.sort_values("batch", key=lambda names: names.map(order), kind="stable")
    cells = cells.assign(
        text=cells["deviation"].map("{:+z.1f}".format) + np.where(cells["varies"], " *", "")
    )
    chart = parts.heatmap(
        cells,
        "batch",
        "attribute",
        "deviation",
        text="text",
        limit=max(2, cells["deviation"].abs().max()),
    )
    standard = called("batch", result.reference) or "the other batches that are not off"
    caption = (
        f"n = {result.n_reviews:,} reviews. Each batch against {standard}, in points, by the "
        "trusted reviewers. A star marks a batch variation."
    )
    return Figure("Batches", chart, {"cells": cells}, caption)
