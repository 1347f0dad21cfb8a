"""The sensory map, and the classic views of liking on it."""

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.labels import label_layer, place_labels
from tdscore.charts.theme import BLUE, GREY, Palette
from tdscore.topics.prefmap.analyses.space import PreferenceSpace
from tdscore.topics.prefmap.analyses.surfaces import PreferenceSurfaces

_CONTOUR_COLOURS = [
    "#5B9BD0",
    "#7DB1DB",
    "#A3C8E6",
    "#C8DEF0",
    "#E8F0F6",
    "#FBF0E4",
    "#FBDCBB",
    "#F8C18D",
    "#F2A261",
    "#E8823F",
]


def product_map(space: PreferenceSpace, palette: Palette) -> Figure:
    products = space.products
    plane = parts.Plane.of_components(products[["pc1", "pc2"]], space.explained)
    colour = alt.Color("product:N", scale=palette.products(products["product"]), legend=None)
    dots = (
        source("products")
        .mark_circle(size=70, opacity=1)
        .encode(**plane.at(), color=colour, tooltip=parts.tips(products))
    )
    data = {
        "products": products,
        "labels": place_labels(products, "pc1", "pc2", "product", *plane.frame),
    }
    return Figure(
        "Sensory scores",
        plane.draw(dots, label_layer("labels")),
        data,
        f"n = {len(products)} products, scaled to unit SD.",
        compact=True,
    )


def loadings(space: PreferenceSpace, palette: Palette) -> Figure:
    table = space.loadings[["attribute", "pc1", "pc2"]]
    table = table.iloc[np.argsort(-np.hypot(table["pc1"], table["pc2"]))]
    plane = parts.Plane.of_components([1.08], space.explained)
    turn = np.linspace(0, 2 * np.pi, 73)
    circle = pd.DataFrame({"pc1": np.cos(turn), "pc2": np.sin(turn), "turn": turn})
    base = source("loadings").encode(
        **plane.at(),
        color=alt.Color("attribute:N", scale=palette.attributes(table["attribute"]), legend=None),
    )
    chart = plane.draw(
        source("circle")
        .mark_line(color=GREY, strokeWidth=0.7)
        .encode(**plane.at(), order="turn:Q"),
        base.mark_rule(opacity=0.45).encode(x2=alt.datum(0), y2=alt.datum(0)),
        base.mark_circle(size=35, opacity=1).encode(tooltip=parts.tips(table)),
        label_layer("labels"),
    )
    data = {
        "loadings": table,
        "circle": circle,
        "labels": place_labels(table, "pc1", "pc2", "attribute", *plane.frame),
    }
    caption = f"Correlations with the components, over n = {len(space.products)} products."
    return Figure("Sensory loadings", chart, data, caption, compact=True)


def contour_map(result: PreferenceSurfaces) -> Figure:
    grid, products = result.grid, result.space.products
    half = np.diff(grid["pc1"].unique())[0] / 2
    plane = parts.Plane.of_components([(grid["pc1"].max() + half) / 1.18], result.space.explained)
    # Cells overlap a little, or seams show between them.
    cells = grid.assign(
        left=grid["pc1"] - half,
        right=grid["pc1"] + 1.3 * half,
        bottom=grid["pc2"] - half,
        top=grid["pc2"] + 1.3 * half,
    )
    scale = alt.Scale(
        type="threshold", domain=[step / 10 for step in range(1, 10)], range=_CONTOUR_COLOURS
    )
    best = pd.DataFrame(
        [("Best point" if result.claims else "Highest point", *result.best)],
        columns=products.columns,
    )
    chart = alt.layer(
        source("cells")
        .mark_rect(clip=True)
        .encode(
            **plane.at("left", "bottom"),
            x2="right:Q",
            y2="top:Q",
            color=alt.Color(
                "share:Q",
                scale=scale,
                legend=alt.Legend(format=".0%", gradientLength=plane.size),
                title=None,
            ),
            tooltip=parts.tips(grid, "pc1", "pc2", "share"),
        ),
        source("products")
        .mark_circle(size=45, color="#222", opacity=1)
        .encode(**plane.at(), tooltip=parts.tips(products)),
        source("best")
        .mark_point(shape="cross", size=170, color="#B00020", filled=True, opacity=1)
        .encode(**plane.at()),
        label_layer("labels").encode(color=alt.value("#222")),
        width=plane.size,
        height=plane.size,
    ).resolve_scale(color="independent")
    labels = place_labels(pd.concat([best, products]), "pc1", "pc2", "product", *plane.frame)
    caption = (
        f"Share of n = {len(result.consumers):,} consumers predicted above their own mean. Beyond "
        f"the products it is extrapolation. Random liking peaks at {result.noise_share:.0%}."
    )
    return Figure(
        "Satisfied consumers",
        chart,
        {"cells": cells, "products": products, "best": best, "labels": labels},
        caption,
        compact=True,
    )


def best_profile(result: PreferenceSurfaces) -> Figure:
    table = result.best_profile
    chart = (
        source("profile")
        .mark_bar(color=BLUE if result.claims else GREY)
        .encode(
            x=alt.X("change:Q", title="Score at the best point, minus the mean product's"),
            y=parts.rows_y("attribute", table["attribute"]),
            tooltip=parts.tips(table),
        )
    )
    caption = (
        f"Rebuilt from the two components, which rest on n = {len(result.space.products)} products."
        f"{'' if result.claims else ' Grey: the data do not support this point as a target.'}"
    )
    height = min(parts.rows_height(len(table)), max(400, 14 * len(table)))
    return Figure(
        "Profile at the best point",
        chart.properties(width=290, height=height),
        {"profile": table},
        caption,
        compact=True,
    )
