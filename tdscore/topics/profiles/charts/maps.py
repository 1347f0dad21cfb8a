"""The sensory map: its biplot, its ellipses and its scree."""

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.labels import label_layer, place_labels
from tdscore.charts.shortening import shortened
from tdscore.charts.sizes import scaled
from tdscore.charts.theme import BLUE, GREY, INK, Palette, scale_of
from tdscore.data import FloatArray
from tdscore.data.names import in_order
from tdscore.topics.profiles.analyses.sensory_map import METHODS, SensoryMap

# The least height fits a laptop's screen. Many attributes need more, for their names.
_WIDTH, _LEAST_HEIGHT, _LINE = 720, 320, 13
_MOST_A_SIDE = 33
_MOST_AXES = 12


def _on_axes(frame: pd.DataFrame, result: SensoryMap, *kept: str) -> pd.DataFrame:
    across, up = result.axes
    return frame[list(kept)].assign(x=frame[f"axis{across}"], y=frame[f"axis{up}"])


def _titles(result: SensoryMap) -> list[str]:
    percent = result.variance.set_index("axis")["percent"]
    return [f"Axis {axis} ({percent[axis]:.0f}%)" for axis in result.axes]


def _grouped(frame: pd.DataFrame, factor: pd.Series | None) -> pd.DataFrame:
    group = frame["product"] if factor is None else frame["product"].map(factor).fillna("Unknown")
    return frame.assign(group=group)


def _colour(products: pd.DataFrame, factor: pd.Series | None, palette: Palette) -> alt.Color:
    if factor is None:
        return alt.Color("group:N", scale=palette.products(products["product"]), legend=None)
    scale = scale_of(in_order(products["group"].unique()))
    legend = alt.Legend(orient="right", direction="vertical", columns=1)
    return alt.Color("group:N", scale=scale, title=str(factor.name), legend=legend)


def biplot(result: SensoryMap, factor: pd.Series | None, palette: Palette) -> Figure:
    """Draw the map, with the attributes' names in a ring outside the products."""
    products = _grouped(_on_axes(result.products, result, "product"), factor)
    reach = float(np.hypot(products["x"], products["y"]).max()) * 1.08
    arrows = _on_axes(result.attributes, result, "attribute")
    sides = [side for _, side in arrows.groupby(arrows["x"] >= 0)]
    n_lines = min(max(map(len, sides)), _MOST_A_SIDE) + 1
    width, height = scaled(_WIDTH), max(scaled(_LEAST_HEIGHT), n_lines * _LINE)
    radius = height / 2 - 2 * _LINE
    pixel = reach / radius
    ringed = pd.concat(_in_a_ring(side, radius + _LINE) for side in sides)
    ringed["label"] = ringed["attribute"].map(shortened(arrows["attribute"]))
    ringed[["x", "y"]] *= reach
    ringed[["label_x", "label_y"]] *= pixel
    half_width, half_height = width / 2 * pixel, height / 2 * pixel
    domain = ((-half_width, half_width), (-half_height, half_height))
    plane = parts.Plane(domain, (width, height), _titles(result))
    at = plane.at("x", "y")
    tips = source("attributes").encode(**at)
    chart = plane.draw(
        tips.mark_rule(color=GREY, opacity=0.55).encode(x2=alt.datum(0), y2=alt.datum(0)),
        tips.mark_rule(color=GREY, opacity=0.5, strokeDash=[1, 3]).encode(
            x2="label_x:Q", y2="label_y:Q"
        ),
        tips.mark_circle(color=GREY, size=16, opacity=1).encode(
            tooltip=parts.tips(ringed, "attribute")
        ),
        source("attributes")
        .mark_text(
            color=INK,
            opacity=0.75,
            baseline="middle",
            align=alt.expr("datum.label_x > 0 ? 'left' : 'right'"),
        )
        .encode(x="label_x:Q", y="label_y:Q", text="label:N"),
        source("products")
        .mark_circle(size=110, opacity=1)
        .encode(
            **at, color=_colour(products, factor, palette), tooltip=parts.tips(products, "product")
        ),
        label_layer("labels").mark_text(color=INK, baseline="middle", fontWeight="bold"),
    )
    labels = place_labels(products, "x", "y", "product", *plane.frame)
    caption = (
        f"n = {len(products)} products. A product scores high on the attributes that point its "
        "way. A short solid line is an attribute that these axes show poorly."
    )
    if len(ringed) < len(arrows):
        caption += f" The {len(ringed)} best shown of {len(arrows)} attributes are drawn."
    data = {"products": products, "attributes": ringed, "labels": labels}
    title = f"Sensory map ({METHODS[result.settings['method']]})"
    return Figure(title, chart, data, caption, [parts.PRODUCT_PICK])


def _in_a_ring(side: pd.DataFrame, radius: float) -> pd.DataFrame:
    """Place the labels of one half of the map, in pixels from the centre."""
    side = side.assign(length=np.hypot(side["x"], side["y"]).clip(1e-9))
    side = side.nlargest(_MOST_A_SIDE, "length")
    side = side.assign(label_y=radius * side["y"] / side["length"]).sort_values("label_y")
    height = _spread_out(side["label_y"].to_numpy(), radius)
    across = np.sqrt(((radius + _LINE) ** 2 - height**2).clip(min=20**2))
    return side.assign(
        label_x=np.where(side["x"] >= 0, across, -across),
        label_y=height,
    )


def _spread_out(heights: FloatArray, limit: float) -> FloatArray:
    """Move sorted heights a line apart, within ± `limit`."""
    steps = _LINE * np.arange(len(heights))
    upwards = np.maximum.accumulate(heights - steps)
    downwards = np.minimum.accumulate((heights - steps)[::-1])[::-1]
    return ((upwards + downwards) / 2).clip(-limit, limit - steps[-1]) + steps


def ellipses(result: SensoryMap, factor: pd.Series | None, palette: Palette) -> Figure:
    products = _grouped(_on_axes(result.products, result, "product"), factor)
    outlines = _grouped(_on_axes(result.ellipses, result, "product", "step"), factor)
    plane = parts.Plane.square(
        pd.concat([products, outlines])[["x", "y"]], _titles(result), margin=1.05
    )
    marks = plane.at("x", "y") | {"color": _colour(products, factor, palette)}
    chart = plane.draw(
        source("outlines")
        .mark_line(strokeWidth=1.2, opacity=0.8)
        .encode(**marks, detail="product:N", order="step:Q"),
        source("products")
        .mark_circle(size=55, opacity=1)
        .encode(**marks, tooltip=parts.tips(products, "product")),
        label_layer("labels"),
    )
    labels = place_labels(products, "x", "y", "product", *plane.frame)
    caption = (
        f"n = {result.n_evaluations:,} evaluations. Where another such panel might put each "
        "product. The axes were chosen to spread these products, so a gap is not a test."
    )
    return Figure(
        f"{1 - result.settings['alpha']:.0%} confidence ellipses",
        chart,
        {"products": products, "outlines": outlines, "labels": labels},
        caption,
        [parts.PRODUCT_PICK],
        compact=True,
    )


def scree(result: SensoryMap) -> Figure:
    axes = result.variance.head(_MOST_AXES)
    axes = axes.assign(is_shown=axes["axis"].isin(result.axes))
    base = source("axes").encode(
        x=alt.X("axis:O", title="Axis", axis=alt.Axis(labelAngle=0)),
        y=alt.Y("percent:Q", title="Share of the spread (%)"),
        tooltip=parts.tips(result.variance),
    )
    colour = alt.ColorValue(GREY, condition={"test": "datum.is_shown", "value": BLUE})
    chart = alt.layer(
        base.mark_bar().encode(color=colour),
        base.mark_text(color=INK, dy=-7).encode(text=alt.Text("percent:Q", format=".0f")),
        height=300,
    )
    caption = f"n = {len(result.products)} products. Blue axes are those of the map."
    return Figure("What each axis holds", chart, {"axes": axes}, caption, compact=True)
