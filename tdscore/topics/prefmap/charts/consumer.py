"""Figures of one consumer."""

import altair as alt
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.labels import label_layer, place_labels
from tdscore.charts.sizes import map_size
from tdscore.charts.theme import BLUE, INK, ORANGE, scale_of
from tdscore.topics.prefmap.analyses.consumer import ConsumerDetail

_HEIGHT = 270


def quantile_lines(detail: ConsumerDetail) -> Figure:
    ratings, lines = detail.ratings, detail.lines.dropna()
    across, up = (
        parts.padded(ratings["s"], 0.12),
        parts.padded([*ratings["liking"], *lines["liking"]], 0.12),
    )
    place = {
        "x": alt.X(
            "s:Q",
            title="Along the direction of preference",
            scale=alt.Scale(domain=across, nice=False),
            axis=alt.Axis(grid=False),
        ),
        "y": alt.Y("liking:Q", title="Centred liking", scale=alt.Scale(domain=up, nice=False)),
    }
    chart = alt.layer(
        source("lines")
        .mark_line(strokeWidth=2)
        .encode(
            **place,
            color=parts.legend_colour(
                "fit", scale_of(detail.lines["fit"].unique(), [BLUE, ORANGE])
            ),
        ),
        source("ratings")
        .mark_circle(color=INK, size=45, opacity=1)
        .encode(**place, tooltip=parts.tips(ratings, "product", "liking")),
        label_layer("labels"),
        width=map_size(),
        height=_HEIGHT,
    )
    labels = place_labels(
        ratings,
        "s",
        "liking",
        "product",
        ((across[0], across[1]), (up[0], up[1])),
        (map_size(), _HEIGHT),
    )
    return Figure(
        "Quantile lines",
        chart,
        {"ratings": ratings, "lines": lines, "labels": labels},
        f"n = {len(ratings)} products.",
        compact=True,
    )


def coefficients_by_quantile(detail: ConsumerDetail) -> Figure:
    base = source("coefficients").encode(
        x=alt.X(
            "quantile:Q",
            title="Quantile",
            scale=alt.Scale(domain=[0, 1]),
            axis=alt.Axis(grid=False),
        ),
        color=parts.legend_colour("component", scale_of(["PC1", "PC2"], [BLUE, ORANGE])),
    )
    chart = alt.layer(
        parts.rule("y", 0),
        base.mark_line(strokeDash=[5, 4], strokeWidth=1).encode(y="least_squares:Q"),
        base.mark_line(point=True, strokeWidth=2).encode(
            y=alt.Y("coefficient:Q", title="Slope"), tooltip=parts.tips(detail.by_quantile)
        ),
        width=map_size(),
        height=_HEIGHT,
    )
    caption = f"n = {len(detail.ratings)} products. Dashed: least squares."
    return Figure(
        "Coefficients by quantile",
        chart,
        {"coefficients": detail.by_quantile},
        caption,
        compact=True,
    )


def planes(detail: ConsumerDetail) -> list[Figure]:
    """Return least squares against the median, and the lower quantile against the upper."""
    ratings, figures = detail.ratings, []
    plane = parts.Plane.square(ratings[["pc1", "pc2"]], ["PC1", "PC2"], margin=1.3)
    labels = place_labels(ratings, "pc1", "pc2", "product", *plane.frame)
    for names in (list(detail.planes["fit"][:2]), list(detail.planes["fit"][2:])):
        contours = detail.contours[detail.contours["fit"].isin(names)]
        contours = contours.assign(text=contours["level"].map("{:+g}".format))
        ends = pd.concat(
            contours[contours["fit"] == name][side::2] for side, name in enumerate(names)
        )
        styled = {
            **plane.at(),
            "color": parts.legend_colour("fit", scale_of(names, [BLUE, ORANGE])),
        }
        chart = plane.draw(
            source("contours")
            .mark_line(strokeWidth=1.2, opacity=0.7)
            .encode(**styled, detail="level:N"),
            source("ends").mark_text(fontWeight=600).encode(**styled, text="text:N"),
            source("ratings")
            .mark_circle(color=INK, size=45, opacity=1)
            .encode(**plane.at(), tooltip=parts.tips(ratings, "product", "liking")),
            label_layer("labels"),
        )
        data = {"contours": contours, "ends": ends, "ratings": ratings, "labels": labels}
        caption = f"n = {len(ratings)} products. Lines join points of equal centred liking."
        figures.append(
            Figure(
                f"Fitted planes: {names[0].lower()} and {names[1].lower()}",
                chart,
                data,
                caption,
                compact=True,
            )
        )
    return figures
