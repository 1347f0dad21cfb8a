"""The graph of transitions between attributes."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.shortening import shortened
from tdscore.charts.sizes import scaled
from tdscore.charts.theme import GREY, INK, Palette, scale_of
from tdscore.stats.arrays import long_frame
from tdscore.topics.curves.analyses.transitions import START, STOP, Transitions

_WIDTH, _HEIGHT = 820, 370
_X_REACH, _Y_REACH = 1.4, 1.25
_STRETCH = _WIDTH / _X_REACH / (_HEIGHT / _Y_REACH)
_FEWEST_SEEN = 2
_MOST_ARROWS = 400


def transition_graph(result: Transitions, palette: Palette, least: float) -> Figure:
    """Draw transitions of probability `least` or more, from start on the left to stop."""
    edges = result.transitions
    edges = edges[
        (edges["probability"] >= least) & (edges["count"] >= min(_FEWEST_SEEN, result.n_trials))
    ]
    edges = edges.nlargest(_MOST_ARROWS, "count").reset_index(drop=True)
    nodes = _from_start_to_stop(result.states[result.states["share_of_trials"] > 0])
    position = nodes.set_index("state")["x"] + 1j * nodes.set_index("state")["y"]
    start = position[edges["source"]].to_numpy()[:, None]
    end = position[edges["target"]].to_numpy()[:, None]
    # Every arrow bends to its right, so the two directions of a pair stay apart.
    bend = (start + end) / 2 - 0.12j * (end - start)
    clear = np.minimum(0.11 / np.abs(end - start), 0.4)
    t = clear + (1 - 2 * clear) * np.linspace(0, 1, 12)
    curve = (1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end
    paths = long_frame({"x": curve.real, "y": curve.imag}, edge=edges.index, step=range(12)).join(
        edges, on="edge"
    )
    heads = edges.assign(
        x=curve[:, -1].real, y=curve[:, -1].imag, from_x=curve[:, -2].real, from_y=curve[:, -2].imag
    )
    wide = heads.assign(x=heads["x"] * _STRETCH, from_x=heads["from_x"] * _STRETCH)
    heads["angle"] = parts.with_angle(wide, ["from_x", "from_y"], ["x", "y"])["angle"]

    attributes = [state for state in nodes["state"] if state not in (START, STOP)]
    scale = scale_of(
        [*attributes, START, STOP], [*palette.attributes(attributes)["range"], GREY, GREY]
    )
    place = {
        "x": alt.X("x:Q", axis=None, scale=alt.Scale(domain=[-_X_REACH, _X_REACH], nice=False)),
        "y": alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[-_Y_REACH, _Y_REACH], nice=False)),
    }
    hovered = alt.selection_point(
        name="hovered", fields=["source"], on="pointerover", clear="pointerout"
    )
    styled: dict[str, Any] = {
        **place,
        "color": alt.Color("source:N", scale=scale, legend=None),
        "opacity": parts.emphasis(hovered, 0.85),
    }
    width = alt.StrokeWidth(
        "probability:Q", scale=alt.Scale(domain=[0, 1], range=[0, 12]), legend=None
    )
    size = alt.Size(
        "share_of_trials:Q", scale=alt.Scale(domain=[0, 1], range=[60, 900]), legend=None
    )
    names = [
        source("nodes")
        .transform_filter(side)
        .mark_text(color=INK, fontSize=12, align=alt.Align(align))
        .encode(x="label_x:Q", y="label_y:Q", text="label:N")
        for side, align in (
            ("datum.x < -0.2", "right"),
            ("abs(datum.x) <= 0.2", "center"),
            ("datum.x > 0.2", "left"),
        )
    ]
    chart = alt.layer(
        source("paths")
        .mark_line()
        .encode(
            **styled, detail="edge:N", order="step:Q", strokeWidth=width, tooltip=parts.tips(edges)
        ),
        parts.arrowheads("heads", 150).encode(**styled),
        source("nodes")
        .mark_circle()
        .encode(**styled | {"opacity": alt.value(1)}, size=size, tooltip=parts.tips(result.states))
        .add_params(hovered),
        *names,
        width=scaled(_WIDTH),
        height=scaled(_HEIGHT),
    )
    return Figure(
        "Transitions",
        chart,
        {"paths": paths, "heads": heads, "nodes": nodes.assign(source=nodes["state"])},
        f"n = {result.n_trials:,} trials; the further right, the later an attribute is first "
        f"chosen. Arrows carry at least {least:.0%} "
        "of the departures from their attribute, and wider ones more. A circle's size is the "
        "share of trials that cite it.",
        hint="Point at a circle to see its arrows alone.",
    )


def _from_start_to_stop(states: pd.DataFrame) -> pd.DataFrame:
    """Order states by time from left to right, above and below in turn, so no arrow hits one."""
    states = states.sort_values("mean_time", kind="stable")
    side = (-1) ** (np.arange(len(states)) + 1)
    point = np.exp(1j * side * np.arccos(np.linspace(-1, 1, len(states))))
    return states.assign(
        x=point.real,
        y=point.imag,
        label_x=1.08 * point.real,
        label_y=1.17 * point.imag,
        label=states["state"].map(shortened(states["state"], 22)),
    )
