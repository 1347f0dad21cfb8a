"""The pieces that figures are made of."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, Literal

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts.figure import Pick, Spec, source, spec_of
from tdscore.charts.labels import Box
from tdscore.charts.sizes import full_width, map_size, scaled
from tdscore.charts.theme import (
    DIVERGING,
    GREY,
    INK,
    PALE,
    heading,
    scale_of,
)
from tdscore.data import FloatArray
from tdscore.stats.grid import TimeAxis
from tdscore.stats.testing import ALONE

Layers = alt.LayerChart | alt.FacetChart
HIGHLIGHT = "highlight"
NO_DIFFERENCE, ONLY_ALONE = "No difference found", "Significant alone"
ALONE_MARK = " °"
MARK_CAPTION = " ° Significant alone, before correction."
PRODUCT_PICK = Pick("product", "products", "Click a product for its profile.")
POINTING = "Point at a line to light it."
ROW_HEIGHT = 22
_WIDE_MAP, _WIDE_MARGIN = (720, 330), 1.15


def tips(frame: pd.DataFrame, *columns: str) -> list[alt.Tooltip]:
    """Return tooltips for some columns, or for all."""
    return [
        alt.Tooltip(f"{column}:Q", title=heading(column), format=".3~f")
        if pd.api.types.is_float_dtype(frame[column])
        else alt.Tooltip(f"{column}:N", title=heading(column))
        for column in columns or frame.columns
    ]


def time_x(axis: TimeAxis | None = None, field: str = "time") -> alt.X:
    axis = axis or TimeAxis("normalized", 1)
    scale = alt.Scale(domain=[0, axis.span], nice=False)
    return alt.X(
        f"{field}:Q",
        title=axis.label.capitalize(),
        scale=scale,
        axis=alt.Axis(tickCount=5, grid=False),
    )


def at_midpoints(frame: pd.DataFrame, axis: TimeAxis) -> pd.DataFrame:
    """Draw each interval's average at its middle."""
    return frame.assign(time=frame["time"] + axis.width / 2)


def rate_y(field: str, top: float, title: str = "Dominance rate") -> alt.Y:
    return alt.Y(
        f"{field}:Q",
        title=title,
        scale=alt.Scale(domain=[0, top]),
        axis=alt.Axis(format=".0%", tickCount=5),
    )


def padded(values: Any, share: float = 0.08) -> list[float]:
    """Return a domain with room around the values."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = (high - low) * share or 0.5
    return [low - margin, high + margin]


def rows_y(field: str, names: Iterable[str]) -> alt.Y:
    """Return an axis with one row per name, in the order given."""
    scale = alt.Scale(domain=list(dict.fromkeys(names)))
    axis = alt.Axis(labelOverlap=False, ticks=False)
    return alt.Y(f"{field}:N", title=None, scale=scale, axis=axis)


def rows_height(n_rows: int) -> int:
    return max(ROW_HEIGHT if n_rows <= 30 else 14, 60 // max(n_rows, 1)) * max(n_rows, 1)


def legend_colour(field: str, scale: alt.Scale, columns: int = 12) -> alt.Color:
    """The legend has at most so many `columns`, and fewer where the figure lacks the room."""
    legend = alt.Legend(columns=columns, symbolStrokeWidth=3, symbolLimit=60)
    return alt.Color(f"{field}:N", scale=scale, legend=legend, title=None)


def highlight(field: str) -> alt.Parameter:
    """Return the selection that a click on the legend makes. Live, pointing does the same."""
    return alt.selection_point(name=HIGHLIGHT, fields=[field], bind="legend")


def emphasis(selection: alt.Parameter, full: float = 1.0) -> alt.OpacityValue:
    # Altair takes five milliseconds to find the class of an `alt.when`, and facets have many.
    return alt.OpacityValue(full * 0.12, condition={"param": selection.name, "value": full})


def rule(channel: str, position: float, dash: Sequence[int] = ()) -> alt.Chart:
    """Return a reference line across the chart, at `x` or `y`."""
    line = alt.Chart(alt.sequence(0, 1)).mark_rule(color=GREY, strokeDash=list(dash))
    at = float(position)
    return line.encode(alt.XDatum(at) if channel == "x" else alt.YDatum(at))


def grid_size(n_facets: int, narrowest: int = 220) -> tuple[int, int, int]:
    """Return the columns, width and height of small multiples that fill the page in even rows."""
    n_rows = ceil(max(n_facets, 1) / max(full_width() // narrowest, 1))
    columns = ceil(max(n_facets, 1) / n_rows)
    width = (full_width() + 50) // columns - 57
    return columns, width, int(np.clip(width * 0.65, 110, scaled(300 if columns == 1 else 260)))


def rows_of_facet(number: int) -> alt.FieldEqualPredicate:
    """Pick the rows of one small multiple. A number, unlike a name, is safe in an expression."""
    return alt.FieldEqualPredicate(field="facet", equal=number)


def in_facet(chart: alt.Chart, number: int) -> alt.Chart:
    return chart.transform_filter(rows_of_facet(number))


def with_facet(frame: pd.DataFrame, column: str, names: Sequence[object]) -> pd.DataFrame:
    return frame.assign(facet=pd.Index(names).get_indexer(frame[column]))


def small_multiples(
    facets: Sequence[Any], columns: int, shared: Sequence[str] = ("color",)
) -> Spec:
    """Join facets as specs. Altair would copy each one thrice, which takes longer than all else."""
    resolve = {"scale": dict.fromkeys(shared, "shared")}
    specs = [spec_of(facet) for facet in facets]
    return {"concat": specs, "columns": columns, "spacing": 18, "resolve": resolve}


def stacked(*facets: Any, spacing: int = 6) -> Spec:
    return small_multiples(facets, 1) | {"spacing": spacing}


def facet_title(text: str, width: int) -> alt.Title:
    return alt.Title(text, limit=width)


@dataclass(frozen=True)
class Plane:
    """A map on which a unit is equally long on both axes. `size` is its width and height."""

    domain: Box
    size: tuple[int, int]
    titles: Sequence[str]

    @classmethod
    def square(cls, points: Any, titles: Sequence[str], margin: float = 1.18) -> "Plane":
        """Centre it on the origin."""
        extent = float(np.nanmax(np.abs(points), initial=0)) * margin or 1.0
        return cls(((-extent, extent), (-extent, extent)), (map_size(), map_size()), titles)

    @classmethod
    def of_components(cls, points: Any, explained: Sequence[float]) -> "Plane":
        return cls.square(points, component_titles(explained))

    @classmethod
    def wide(cls, points: FloatArray, titles: Sequence[str]) -> "Plane":
        """Fit it around `points` (points, 2), low enough for a laptop's screen."""
        width, height = map(scaled, _WIDE_MAP)
        size = np.array([width, height])
        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        half = size * (np.ptp(points, axis=0) / size).max() * _WIDE_MARGIN / 2
        (left, bottom), (right, top) = (centre - half).tolist(), (centre + half).tolist()
        return cls(((left, right), (bottom, top)), (width, height), titles)

    @property
    def extent(self) -> float:
        """How far a square one reaches from the origin."""
        return self.domain[0][1]

    @property
    def frame(self) -> tuple[Box, tuple[float, float]]:
        """The domain and size, as `place_labels` takes them."""
        return self.domain, self.size

    def at(self, x: str = "pc1", y: str = "pc2") -> dict[str, Any]:
        across, up = (alt.Scale(domain=list(limits), nice=False) for limits in self.domain)
        axis = alt.Axis(grid=False, tickCount=5)
        return {
            "x": alt.X(f"{x}:Q", title=self.titles[0], scale=across, axis=axis),
            "y": alt.Y(f"{y}:Q", title=self.titles[1], scale=up, axis=axis),
        }

    def draw(self, *layers: Any) -> Layers:
        axes = [rule(channel, 0).encode(opacity=alt.value(0.4)) for channel in "xy"]
        width, height = self.size
        return alt.layer(*axes, *layers, width=width, height=height)


def component_titles(explained: Sequence[float]) -> list[str]:
    return [f"PC{number} ({share:.0%})" for number, share in enumerate(explained, 1)]


def with_angle(arrows: pd.DataFrame, start: Sequence[str], end: Sequence[str]) -> pd.DataFrame:
    """Add the clockwise angle from straight up, by which a triangle becomes an arrowhead."""
    dx = arrows[end[0]] - arrows[start[0]]
    dy = arrows[end[1]] - arrows[start[1]]
    return arrows.assign(angle=np.degrees(np.arctan2(dx, dy)) % 360)


def arrowheads(data: str, size: int = 45) -> alt.Chart:
    turned = alt.Angle("angle:Q", scale=alt.Scale(domain=[0, 360], range=[0, 360]))
    return (
        source(data)
        .mark_point(shape="triangle", filled=True, size=size, opacity=1)
        .encode(angle=turned)
    )


def is_alone(rows: pd.DataFrame) -> pd.Series:
    """Mark the rows of a table of tests that are significant only before correction."""
    return rows.get("significance", pd.Series("", rows.index)) == ALONE


def alone_marks(rows: pd.DataFrame) -> pd.Series:
    """Return what follows each row's number in a cell. `alone_caption` explains it."""
    return is_alone(rows).map({True: ALONE_MARK, False: ""}).astype("str")


def alone_caption(rows: pd.DataFrame) -> str:
    return MARK_CAPTION if is_alone(rows).any() else ""


def effect_bars(
    rows: pd.DataFrame, label: str, value: str, title: str, sides: Mapping[str, str]
) -> tuple[Layers, dict[str, pd.DataFrame]]:
    """Draw `value` with lower and upper, grey unless it `differs`.

    `sides` has the name and the colour of values above 0, and then of those below.
    """
    above, below = sides
    colours = {**sides, ONLY_ALONE: PALE, NO_DIFFERENCE: GREY}
    side = np.select(
        [is_alone(rows), ~rows["differs"], rows[value] > 0],
        [ONLY_ALONE, NO_DIFFERENCE, above],
        below,
    )
    if ONLY_ALONE not in side:
        del colours[ONLY_ALONE]
    base = source("rows").encode(y=rows_y(label, rows[label]), tooltip=tips(rows))
    chart = alt.layer(
        base.mark_bar().encode(
            x=alt.X(f"{value}:Q", title=title),
            color=legend_colour("side", scale_of(colours, list(colours.values()))),
        ),
        base.mark_rule(color=INK, opacity=0.55).encode(x="lower:Q", x2="upper:Q"),
        rule("x", 0),
        height=rows_height(len(rows)),
    )
    return chart, {"rows": rows.assign(side=side)}


def shade_key(title: str, orient: Literal["right", "bottom"] = "right") -> alt.Legend:
    """Return swatches for a continuous colour. A gradient goes blank when the address changes."""
    return alt.Legend(
        type="symbol", symbolType="square", symbolSize=200, title=title, orient=orient
    )


def heatmap(
    cells: pd.DataFrame,
    column: str,
    row: str,
    value: str,
    *,
    text: str | None = None,
    limit: float | None = None,
    colours: Sequence[str] = DIVERGING,
) -> Layers:
    """Colour the data named "cells" around 0, and write `text` in each cell that has room."""
    columns = list(dict.fromkeys(cells[column]))
    rows = list(dict.fromkeys(cells[row]))
    limit = limit or float(np.nan_to_num(cells[value].abs().max())) or 1.0
    width = min(full_width() - 200, scaled(95) * len(columns))
    slanted = 7 * max(len(str(name)) for name in columns) * len(columns) > width
    axis = alt.Axis(orient="top", labelAngle=-40 if slanted else 0, ticks=False, labelOverlap=False)
    base = source("cells").encode(
        x=alt.X(f"{column}:N", title=None, scale=alt.Scale(domain=columns), axis=axis),
        y=rows_y(row, rows),
        tooltip=tips(cells),
    )
    scale = alt.Scale(domain=[-limit, 0, limit], range=colours, interpolate="rgb", clamp=True)
    colour = alt.Color(
        f"{value}:Q",
        scale=scale,
        legend=shade_key(heading(value)),
    )
    layers = [base.mark_rect(opacity=0.95).encode(color=colour)]
    if text and width / len(columns) >= 36:
        ink = (
            alt.when(f"abs(datum.{value}) > {0.6 * limit}")
            .then(alt.value("white"))
            .otherwise(alt.value("#222"))
        )
        layers.append(base.mark_text().encode(text=f"{text}:N", color=ink))
    return alt.layer(*layers, width=width, height=rows_height(len(rows)))
