"""The spider chart."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.shortening import shortened
from tdscore.charts.sizes import scaled
from tdscore.charts.theme import GREY, INK, Palette
from tdscore.topics.profiles.analyses.product_tests import QdaMeans

# The least radius fits a laptop's screen. Many attributes need more, for their names.
_LEAST_RADIUS, _MOST_RADIUS, _RADIUS_A_NAME = 125, 220, 4.2
_NAME_WIDTH = 160


def spider(
    result: QdaMeans, products: Sequence[str], attributes: Sequence[str], palette: Palette
) -> Figure:
    """Draw a spider chart. Positions are in pixels from the centre."""
    means = result.means.dropna(subset="mean")
    lowest = min(0.0, float(np.floor(means["mean"].min() + 0.25)))
    rings = _rings(lowest, means["mean"].max())
    reach = round(np.clip(_RADIUS_A_NAME * len(attributes), scaled(_LEAST_RADIUS), _MOST_RADIUS))
    turn = pd.Series(np.linspace(0, 2 * np.pi, len(attributes), endpoint=False), list(attributes))

    def placed(frame: pd.DataFrame, beyond: float = 0) -> pd.DataFrame:
        angle = frame["attribute"].map(turn)
        radius = (frame["mean"] - lowest).clip(0) / (rings[-1] - lowest) * reach + beyond
        return frame.assign(x=radius * np.sin(angle), y=radius * np.cos(angle), turn=angle)

    web = placed(pd.DataFrame(product(attributes, rings), columns=["attribute", "mean"]))
    spokes = web[web["mean"] == rings[-1]]
    tips = placed(spokes, beyond=10)
    labels = tips.assign(
        label=tips["attribute"].map(shortened(attributes)),
        is_alike=tips["attribute"].isin(result.alike),
        # Spokes crowd at the top and the bottom, so their labels fan out there.
        y=tips["y"] + 18 * np.cos(tips["turn"]) ** 61,
    )
    shown = means[means["product"].isin(products) & means["attribute"].isin(attributes)]
    points = placed(shown[["product", "attribute", "mean"]])
    width, height = 2 * (reach + _NAME_WIDTH + 15), 2 * (reach + 34)
    at: dict[str, Any] = {
        "x": alt.X("x:Q", axis=None, scale=_centred(width)),
        "y": alt.Y("y:Q", axis=None, scale=_centred(height)),
    }
    faint: dict[str, Any] = {"color": GREY, "strokeWidth": 0.6, "opacity": 0.5}
    legend = alt.Legend(
        orient="right",
        direction="vertical",
        columns=1,
        title=None,
    )
    profile = source("points").encode(
        **at, color=alt.Color("product:N", scale=palette.products(products), legend=legend)
    )
    chart = alt.layer(
        source("web")
        .mark_line(interpolate="linear-closed", **faint)
        .encode(**at, detail="mean:N", order="turn:Q"),
        source("spokes").mark_rule(**faint).encode(**at, x2=alt.datum(0), y2=alt.datum(0)),
        profile.mark_line(interpolate="linear-closed", strokeWidth=2).encode(order="turn:Q"),
        profile.mark_circle(size=22, opacity=1).encode(
            tooltip=parts.tips(points, "product", "attribute", "mean")
        ),
        source("ticks").mark_text(color=GREY, align="left", dx=3, dy=6).encode(**at, text="mean:Q"),
        source("labels")
        .mark_text(
            color=INK,
            align=alt.expr("datum.x > 1 ? 'left' : datum.x < -1 ? 'right' : 'center'"),
        )
        .encode(
            **at,
            text="label:N",
            opacity=alt.OpacityValue(1, condition={"test": "datum.is_alike", "value": 0.5}),
        ),
        width=width,
        height=height,
    )
    data = {"web": web, "spokes": spokes, "points": points, "labels": labels}
    caption = (
        f"Adjusted means, from n = {result.n_reviews:,} evaluations. The centre is {lowest:g}."
    )
    if labels["is_alike"].any():
        caption += " Grey attributes showed no difference between the study's products."
    return Figure("Spider chart", chart, data | {"ticks": web[web["turn"] == 0]}, caption)


def _centred(pixels: int) -> alt.Scale:
    return alt.Scale(domain=[-pixels / 2, pixels / 2], nice=False)


def _rings(lowest: float, highest: float) -> list[float]:
    """Return up to five round values that reach the highest."""
    span = highest - lowest or 1.0
    unit = 10 ** np.floor(np.log10(span / 5))
    step = next(unit * size for size in (1, 2, 5, 10) if 5 * unit * size >= span)
    return [round(lowest + step * ring, 10) for ring in range(1, int(np.ceil(span / step)) + 1)]
