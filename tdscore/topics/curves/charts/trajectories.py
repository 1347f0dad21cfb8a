"""The map of each product's path through the tasting."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, Pick, source
from tdscore.charts.labels import label_layer, place_labels
from tdscore.charts.shortening import shortened
from tdscore.charts.theme import GREY, Palette
from tdscore.data import FloatArray
from tdscore.stats.grid import TimeAxis
from tdscore.topics.curves.analyses.trajectories import Trajectories
from tdscore.topics.curves.charts.lines import clock, drawn_rows, product_colour, with_short_names

_PLACE, _LAST_PLACE = ["pc1", "pc2"], ["from_pc1", "from_pc2"]
_MOST_TIMED_PATHS = 6
_CORNERS = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])
_PIXELS_APART = 3


def trajectory_map(result: Trajectories, palette: Palette) -> Figure:
    names = shortened(result.paths["product"])
    paths = with_short_names(drawn_rows(result.paths, result.axis), names)
    by_product = paths.groupby("product", sort=False)
    steps = paths.join(by_product[_PLACE].shift().add_prefix("from_"))
    ends = parts.with_angle(steps, _LAST_PLACE, _PLACE).loc[by_product.tail(1).index]
    loadings = _rays(result.loadings, paths)
    plane = parts.Plane.wide(
        np.vstack([paths[_PLACE], loadings[_PLACE]]), parts.component_titles(result.explained)
    )
    named = pd.concat(
        [
            ends.assign(role="product", text=ends["name"]),
            loadings.assign(role="attribute", text=loadings["attribute"]),
            _time_marks(paths, result.axis).assign(role="time"),
        ]
    )
    labels = place_labels(named, "pc1", "pc2", "text", *plane.frame, _inked(steps, ends, plane))
    selection = parts.highlight("name")
    styled: dict[str, Any] = {
        "color": product_colour(names, palette),
        "opacity": parts.emphasis(selection),
    }

    def labelled(role: str, **style: Any) -> alt.Chart:
        own = label_layer("labels").transform_filter(alt.datum.role == role)
        return own.mark_text(baseline="middle", **style)

    chart = plane.draw(
        source("loadings")
        .mark_rule(color=GREY, strokeDash=[2, 3])
        .encode(**plane.at(), x2=alt.datum(0), y2=alt.datum(0)),
        source("paths")
        .mark_line(strokeWidth=2, strokeJoin="round")
        .encode(**plane.at(), **styled, order="time:Q", tooltip=parts.tips(paths))
        .add_params(selection),
        parts.arrowheads("ends", 110).encode(**plane.at(), **styled),
        source("paths").mark_circle(size=28).encode(**plane.at(), **styled),
        labelled("attribute", color=GREY, fontStyle="italic"),
        labelled("time", fontSize=9).encode(**styled),
        labelled("product", fontWeight=600, fontSize=12).encode(**styled),
    )
    drawn = labels[["product", "name", "role", "label", "label_x", "label_y"]]
    return Figure(
        "Product trajectories",
        chart,
        {"paths": paths, "ends": ends, "loadings": loadings, "labels": drawn},
        f"n = {result.n_trials:,} trials, in {clock(result.axis)}. Dots are equal steps of time, "
        "and a path ends at its arrowhead. Dotted lines point to more of an attribute.",
        [Pick("product", "paths", "Click a path for its product's curves.")],
    )


def _rays(loadings: pd.DataFrame, paths: pd.DataFrame) -> pd.DataFrame:
    """Return the attributes that show in this plane, the longest reaching as far as the paths."""
    reach = np.hypot(loadings["pc1"], loadings["pc2"])
    rays = loadings[reach > 0.2 * reach.max()].copy()
    rays[_PLACE] *= paths[_PLACE].abs().max(axis=None) / reach.max()
    return rays


def _inked(steps: pd.DataFrame, ends: pd.DataFrame, plane: parts.Plane) -> FloatArray:
    """Return points along the paths and around their arrowheads, for labels to keep clear of."""
    spacing = _PIXELS_APART * np.ptp(plane.domain[0]) / plane.size[0]
    starts = steps[_LAST_PLACE].fillna(steps[_PLACE].add_prefix("from_")).to_numpy()
    along = [
        np.linspace(start, stop, 1 + int(np.linalg.norm(stop - start) / spacing))
        for start, stop in zip(starts, steps[_PLACE].to_numpy(), strict=True)
    ]
    around = [ends[_PLACE].to_numpy() + spacing * corner for corner in _CORNERS]
    return np.vstack([*along, *around])


def _time_marks(paths: pd.DataFrame, axis: TimeAxis) -> pd.DataFrame:
    """Return the points whose time is written: every third, unless the paths are many."""
    step = paths.groupby("product", sort=False).cumcount()
    has_room = paths["product"].nunique() <= _MOST_TIMED_PATHS
    marks = paths[has_room & (step % 3 == 1) & (step < step.max())]
    form = "{:.0f} s" if axis.mode == "seconds" else "{:.0%}"
    return marks.assign(text=marks["time"].map(form.format))
