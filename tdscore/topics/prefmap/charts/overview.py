"""Products, attributes and consumers on one map."""

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source, thinned
from tdscore.charts.labels import label_layer, place_labels
from tdscore.charts.theme import (
    BLUE,
    GREY,
    INK,
    LIKED,
    ORANGE,
    PURPLE,
    scale_of,
)
from tdscore.topics.prefmap.analyses.drivers import SensoryDrivers
from tdscore.topics.prefmap.analyses.overview import PreferenceOverview
from tdscore.topics.prefmap.charts.consumer_maps import CONSUMER

_MOST_ATTRIBUTES = 14
_MOST_CONSUMERS = 3000
_AXES = ["pc1", "pc2"]
_COLOURS = {
    "Product": BLUE,
    "Not tasted": ORANGE,
    "Attribute": PURPLE,
    "Consumer": GREY,
    "Liking rises": LIKED,
}


def joint_map(result: PreferenceOverview, model: SensoryDrivers | None) -> Figure:
    """Draw the map. `model` predicts the liking of products that consumers did not taste."""
    space = result.space
    radius = float(np.linalg.norm(space.products[_AXES], axis=1).max())
    untasted = space.projected.assign(kind="Not tasted", name=space.projected["product"])
    if model:
        predicted = untasted["product"].map(model.untasted.set_index("product")["liking"])
        untasted["name"] = untasted["name"] + predicted.map(" ≈ {:.1f}".format)
    tasted = space.products.assign(kind="Product", name=space.products["product"])
    products = pd.concat([untasted, tasted], ignore_index=True)[["product", "name", "kind", *_AXES]]
    is_marker, held = (
        space.loadings["attribute"].isin(result.markers),
        np.linalg.norm(space.loadings[_AXES], axis=1),
    )
    strongest = np.lexsort((-held, ~is_marker))[:_MOST_ATTRIBUTES]
    attributes = space.loadings.iloc[strongest].rename(columns={"attribute": "name"})
    attributes = _stretched(attributes[["name", *_AXES]], radius).assign(kind="Attribute")
    consumers = _stretched(thinned(result.consumers, _MOST_CONSUMERS, along=None), radius)
    rise = pd.DataFrame([result.rise] if result.rise else [], columns=_AXES, dtype=float)
    rise = _stretched(rise, radius).assign(kind="Liking rises", zero=0.0)
    named = pd.concat([products, attributes], ignore_index=True)
    drawn = pd.concat([named, consumers, rise])[_AXES].to_numpy()
    plane = parts.Plane.wide(drawn, parts.component_titles(space.explained))
    data = {
        "products": products,
        "attributes": attributes,
        "consumers": consumers.assign(kind="Consumer"),
        "rise": parts.with_angle(rise, ["zero", "zero"], _AXES),
        "labels": place_labels(
            named, "pc1", "pc2", "name", *plane.frame, rather_not=consumers[_AXES].to_numpy()
        ),
    }
    present = {kind for frame in data.values() for kind in frame["kind"]}
    kinds = [kind for kind in _COLOURS if kind in present]
    scale = scale_of(kinds, [_COLOURS[kind] for kind in kinds])
    legend = alt.Legend(orient="right", direction="vertical", columns=1)
    placed = {**plane.at(), "color": alt.Color("kind:N", scale=scale, title=None, legend=legend)}
    from_centre = {**placed, "x2": alt.datum(0), "y2": alt.datum(0)}
    is_attribute = alt.FieldEqualPredicate(field="kind", equal="Attribute")
    labels = label_layer("labels")
    chart = plane.draw(
        source("attributes").mark_rule(opacity=0.4).encode(**from_centre),
        source("consumers")
        .mark_circle(size=34 if len(consumers) < 400 else 14, opacity=0.5)
        .encode(**placed, tooltip=parts.tips(consumers, "consumer", "r2")),
        source("rise").mark_rule(strokeWidth=3).encode(**from_centre),
        parts.arrowheads("rise", 160).encode(**placed),
        source("products")
        .mark_square(size=90, opacity=1)
        .encode(**placed, tooltip=parts.tips(products, "name", *_AXES)),
        labels.transform_filter(is_attribute).mark_text(color=PURPLE, fontStyle="italic"),
        labels.transform_filter(~is_attribute).mark_text(color=INK, fontWeight="bold"),
    )
    caption = (
        f"n = {len(result.consumers):,} consumers and {len(tasted)} products. A consumer likes the "
        "products that lie in their direction, and is further out the better the map explains them."
    )
    if len(attributes) < len(space.loadings):
        caption += f" It draws {len(attributes)} of the {len(space.loadings)} attributes."
    if model:
        caption += f" ≈ is {'predicted' if model.can_predict else 'an unreliable guess at'} liking."
    return Figure(
        "Products, attributes and consumers",
        chart,
        data,
        caption,
        [parts.PRODUCT_PICK, CONSUMER],
    )


def _stretched(correlations: pd.DataFrame, radius: float) -> pd.DataFrame:
    """Make a correlation of 1 reach as far as the furthest product."""
    return correlations.assign(pc1=correlations["pc1"] * radius, pc2=correlations["pc2"] * radius)
