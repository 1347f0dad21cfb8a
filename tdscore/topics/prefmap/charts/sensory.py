"""The sensory map, and the classic views of liking on it."""

import altair as alt
import numpy as np
import pandas as pd
from scipy import ndimage

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.labels import label_layer, place_labels
from tdscore.charts.sizes import map_size
from tdscore.charts.theme import (
    BLUE,
    GREY,
    LIKED,
    ORANGE,
    Palette,
    scale_of,
)
from tdscore.topics.prefmap.analyses.space import PreferenceSpace
from tdscore.topics.prefmap.analyses.surfaces import PreferenceSurfaces

_FINER = 4
# From few satisfied to many. All are light, so that black labels show on them in both themes.
_CONTOUR_COLOURS = [
    *("#E8823F", "#F2A261", "#F8C18D", "#FBDCBB", "#FBF0E4"),
    *("#E6F4F1", "#C2E5DF", "#99D4CB", "#6CC1B4", "#3FAE9E"),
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
        [parts.PRODUCT_PICK],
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


def _bands(grid: pd.DataFrame) -> pd.DataFrame:
    """Smooth the shares, and cut each fine row of them into runs of one tenth."""
    shares = grid.pivot(index="pc2", columns="pc1", values="share").to_numpy()
    fine = ndimage.zoom(ndimage.gaussian_filter(shares, 1.2, mode="nearest"), _FINER, order=1)
    tenth = (10 * fine).astype(int).clip(0, 9)
    edges = np.linspace(grid["pc1"].min(), grid["pc1"].max(), len(fine) + 1)
    row, start = np.nonzero(np.diff(tenth, prepend=-1))
    # Each run is drawn to the edge and under the next ones, so that no seams show.
    return pd.DataFrame(
        {
            "left": edges[start],
            "right": edges[-1],
            "bottom": edges[row],
            "top": edges[np.minimum(row + 3, len(fine))],
            "share": (tenth[row, start] + 0.5) / 10,
        }
    )


def product_shares(result: PreferenceSurfaces) -> Figure:
    point = "Best point" if result.claims else "Highest point"
    peak = pd.DataFrame({"product": [point], "share": result.best_share})
    table = pd.concat([peak, result.products], ignore_index=True)
    table["kind"] = [point, *["Fitted by the map"] * len(result.products)]
    colours = [LIKED if result.claims else GREY, BLUE, ORANGE]
    base = source("shares").encode(
        y=parts.rows_y("product", table["product"]), tooltip=parts.tips(table.drop(columns="kind"))
    )
    x = alt.X(
        "share:Q",
        title="Consumers above their own mean",
        scale=alt.Scale(domain=[0, 1]),
        axis=alt.Axis(format=".0%", tickCount=5),
    )
    colour = parts.legend_colour(
        "kind", scale_of([point, "Fitted by the map", "As rated"], colours)
    )
    chart = alt.layer(
        base.mark_bar().encode(x=x, color=colour),
        base.mark_circle(size=60, color=ORANGE, opacity=1).encode(x="observed_share:Q"),
        height=parts.rows_height(len(table)),
    )
    caption = (
        f"n = {len(result.consumers):,} consumers. Fitted shares are more extreme than real "
        "ones, so quote the dots."
    )
    return Figure("Each product beside the point", chart, {"shares": table}, caption, compact=True)


def contour_map(result: PreferenceSurfaces) -> Figure:
    grid, products = result.grid, result.space.products
    plane = parts.Plane.of_components([grid["pc1"].max() / 1.18], result.space.explained)
    cells = _bands(grid)
    projected = result.space.projected
    on_map = projected[projected[["pc1", "pc2"]].abs().max(axis=1) < plane.extent]
    products = pd.concat([products, on_map]).merge(result.products[["product", "share"]])
    scale = alt.Scale(
        type="threshold", domain=[step / 10 for step in range(1, 10)], range=_CONTOUR_COLOURS
    )
    best = pd.DataFrame(
        [("Best point" if result.claims else "Highest point", *result.best, result.best_share)],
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
                legend=alt.Legend(format=".0%", gradientLength=map_size(), orient="bottom"),
                title=None,
            ),
        ),
        source("products")
        .mark_circle(size=45, color="#222", opacity=1)
        .encode(**plane.at(), tooltip=parts.tips(products)),
        source("best")
        .mark_point(shape="cross", size=170, color="#04463E", filled=True, opacity=1)
        .encode(**plane.at()),
        label_layer("labels").encode(color=alt.value("#222")),
        width=map_size(),
        height=map_size(),
    ).resolve_scale(color="independent")
    labels = place_labels(pd.concat([best, products]), "pc1", "pc2", "product", *plane.frame)
    labels["product"] = labels["product"].where(labels["product"].isin(products["product"]))
    caption = (
        f"Share of n = {len(result.consumers):,} consumers predicted above their own mean, "
        f"smoothed. Beyond the products it is extrapolation. Random liking peaks at "
        f"{result.noise_share:.0%}."
    )
    return Figure(
        "Satisfied consumers",
        chart,
        {"cells": cells, "products": products, "best": best, "labels": labels},
        caption,
        [parts.PRODUCT_PICK],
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
        chart.properties(height=height),
        {"profile": table},
        caption,
        compact=True,
    )
