"""The internal preference map and the correspondence map."""

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source, thinned
from tdscore.charts.labels import label_layer, place_labels
from tdscore.charts.theme import GREY, INK, Palette
from tdscore.topics.consumers.analyses.cata_map import CataMap
from tdscore.topics.consumers.analyses.internal_map import InternalMap

_AXES = ["axis1", "axis2"]


def _in_plane(points: pd.DataFrame, *names: str) -> pd.DataFrame:
    """Data with one axis lie along a line."""
    return points.reindex(columns=[*names, *_AXES], fill_value=0.0).dropna()


def _map(
    named: pd.DataFrame, dots: pd.DataFrame, variance: pd.DataFrame, palette: Palette
) -> tuple[parts.Layers, dict[str, pd.DataFrame]]:
    """Draw grey `dots` under the products of `named`, whose rows all get a label."""
    percent = variance["percent"].reindex(range(2), fill_value=0)
    titles = [f"Axis {number} ({share:.0f}%)" for number, share in enumerate(percent, 1)]
    plane = parts.Plane.wide(pd.concat([named, dots])[_AXES].to_numpy(), titles)
    at = plane.at(*_AXES) | {"tooltip": parts.tips(named, "name")}
    named = named.assign(product=named["name"].where(named["kind"] != "attribute"))
    products = named.dropna(subset="product")
    colour = alt.Color("name:N", scale=palette.products(products["name"]), legend=None)
    labels = label_layer("labels")
    chart = plane.draw(
        source("dots").mark_circle(color=GREY, size=22, opacity=0.7).encode(**at),
        source("products").mark_circle(size=120, opacity=1).encode(**at, color=colour),
        labels.transform_filter("datum.kind == 'attribute'").encode(opacity=alt.value(0.7)),
        labels.transform_filter("datum.kind != 'attribute'").mark_text(
            color=INK, baseline="middle", fontWeight="bold"
        ),
    )
    placed = place_labels(
        named, "axis1", "axis2", "name", *plane.frame, rather_not=dots[_AXES].to_numpy()
    )
    return chart, {"products": products, "dots": thinned(dots, 3000, None), "labels": placed}


def internal(result: InternalMap, palette: Palette) -> Figure:
    products = _in_plane(result.products.rename(columns={"product": "name"}), "name")
    consumers = _in_plane(result.consumers.rename(columns={"consumer": "name"}), "name")
    consumers[_AXES] *= np.hypot(products["axis1"], products["axis2"]).max()
    caption = (
        f"n = {len(consumers):,} consumers, a grey dot each. They like the products that lie their "
        "way from the centre. The further out a dot, the better the map shows that person."
    )
    drawn = _map(products.assign(kind="product"), consumers, result.variance, palette)
    return Figure("Internal preference map", *drawn, caption, [parts.PRODUCT_PICK])


def correspondence(result: CataMap, palette: Palette) -> Figure:
    points = _in_plane(result.points, "kind", "name").sort_values(
        "kind", ascending=False, kind="stable"
    )
    caption = (
        f"n = {result.n_consumers:,} consumers. A product gets more than its share of the ticks "
        "that lie its way from the centre. Rare attributes can lie far out by chance."
    )
    drawn = _map(points, points[points["kind"] == "attribute"], result.variance, palette)
    return Figure("Correspondence map of the ticks", *drawn, caption, [parts.PRODUCT_PICK])
