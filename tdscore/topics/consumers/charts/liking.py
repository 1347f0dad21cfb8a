"""Charts of liking: means, boxes, and its tests against control, factors, people and order."""

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.glance import MOST_ROWS, small_rows
from tdscore.charts.labels import label_layer, place_labels
from tdscore.charts.sizes import full_width, scaled
from tdscore.charts.theme import (
    BLUE,
    BY_LIKING,
    DISLIKED,
    GREY,
    INK,
    LIKED,
    Palette,
)
from tdscore.data import called, count, spoken
from tdscore.data.names import in_order
from tdscore.stats.factors import as_factor
from tdscore.topics.consumers.analyses.boxes import LikingBoxes
from tdscore.topics.consumers.analyses.control import LikingControl
from tdscore.topics.consumers.analyses.descriptors import DescriptorLiking
from tdscore.topics.consumers.analyses.factors import LikingFactors
from tdscore.topics.consumers.analyses.liking import LikingMeans
from tdscore.topics.consumers.analyses.position import FirstPosition
from tdscore.topics.consumers.charts.shapes import LIKING_SIDES, group_lines, stacked_shares

_LEAST_LIKED = 3


def liking_means(result: LikingMeans, palette: Palette) -> Figure:
    means = result.means.assign(
        text=result.means["liking"].map("{:.2f}  ".format) + result.means["letters"],
        end=result.means["upper"].fillna(result.means["liking"]),
    )
    scale = alt.Scale(domain=parts.padded(means[["lower", "liking", "end"]], 0.15), nice=False)
    base = source("means").encode(
        x=alt.X("liking:Q", title="Mean liking", scale=scale),
        y=parts.rows_y("product", means["product"]),
        tooltip=parts.tips(result.means),
    )
    colour = alt.Color("product:N", scale=palette.products(means["product"]), legend=None)
    chart = alt.layer(
        base.mark_circle(size=110, opacity=1).encode(color=colour),
        base.mark_rule(strokeWidth=2).encode(x="lower:Q", x2="upper:Q", color=colour),
        base.mark_text(color=INK, align="left", dx=8).encode(x="end:Q", text="text:N"),
        height=parts.rows_height(len(means)),
    )
    caption = (
        f"n = {count(result.n_consumers, 'consumer')}. Lines are "
        f"{1 - result.settings['alpha']:.0%} intervals for comparing products. Those that share a "
        "letter are not shown to differ."
    )
    return Figure("Liking means", chart, {"means": means}, caption)


def glance(result: LikingMeans, palette: Palette) -> Figure:
    means = result.means.dropna(subset="liking")
    rows = means.assign(
        label=means["product"],
        value=means["liking"],
        colour=palette.products(means["product"])["range"],
        text=means["liking"].map("{:.1f}  ".format) + means["letters"],
    )
    if len(rows) <= MOST_ROWS:
        return small_rows(rows, "Mean liking", as_bars=False)
    ends = pd.concat([rows.head(MOST_ROWS - _LEAST_LIKED), rows.tail(_LEAST_LIKED)])
    title = f"Mean liking: top {MOST_ROWS - _LEAST_LIKED} and bottom {_LEAST_LIKED} of {len(rows)}"
    return small_rows(ends, title, as_bars=False)


def _diverging(n_colours: int) -> list[str]:
    anchors = np.array([list(bytes.fromhex(colour[1:])) for colour in BY_LIKING])
    steps = np.linspace(0, 2, n_colours)
    mixed = np.column_stack([np.interp(steps, [0, 1, 2], channel) for channel in anchors.T])
    return [f"#{colour.astype(np.uint8).tobytes().hex()}" for colour in mixed]


def distribution(result: LikingBoxes) -> Figure:
    rows = result.boxes[["product"]].merge(result.distribution.drop(columns="box"))
    labels = result.distribution["score"].unique()
    colours = dict(zip(labels, _diverging(len(labels)), strict=True))
    caption = f"n = {count(result.n_consumers, 'consumer')}. The share who gave each score."
    return Figure(
        "Distribution of liking", *stacked_shares(rows, "product", "score", colours), caption
    )


def boxes(result: LikingBoxes) -> Figure:
    rows = result.boxes.assign(below=-result.boxes["bottom_two"])
    base = source("boxes").encode(
        y=parts.rows_y("product", rows["product"]), tooltip=parts.tips(result.boxes)
    )
    scale = alt.Scale(domain=parts.padded(rows[["below", "top_two"]], 0.1), nice=False)
    axis = alt.Axis(labelExpr="format(abs(datum.value), '.0%')")
    top = base.encode(
        x=alt.X("top_two:Q", title="← Bottom two boxes · Top two boxes →", scale=scale, axis=axis)
    )
    bottom = base.encode(x="below:Q")
    chart = alt.layer(
        top.mark_bar(color=LIKED),
        bottom.mark_bar(color=DISLIKED),
        top.mark_text(color=INK, align="left", dx=4).encode(
            text=alt.Text("top_two:Q", format=".0%")
        ),
        bottom.mark_text(color=INK, align="right", dx=-4).encode(
            text=alt.Text("bottom_two:Q", format=".0%")
        ),
        height=parts.rows_height(len(rows)),
    )
    caption = f"n = {count(result.n_consumers, 'consumer')}. Shares at the two ends of the scale."
    return Figure("Top-two and bottom-two boxes", chart, {"boxes": rows}, caption)


def against_control(result: LikingControl) -> Figure:
    name = called("product", result.control)
    title = f"Mean liking minus that of {name}"
    caption = (
        f"n = {count(result.n_consumers, 'consumer')}. Lines are each product's own "
        f"{1 - result.settings['alpha']:.0%} interval; colour allows for the number of tests."
    )
    return Figure(
        f"Liking against {name}",
        *parts.effect_bars(result.differences, "product", "difference", title, LIKING_SIDES),
        caption,
    )


def by_factor(result: LikingFactors, name: str) -> Figure:
    rows = result.products[result.products["factor"] == name]
    differs = result.tests.set_index("factor")["differs"][name]
    verdict = "" if differs else " No effect is significant."
    if (amounts := as_factor(rows["level"])).dtype.kind == "f":
        return _by_amount(rows.assign(level=amounts), name, BLUE if differs else GREY, verdict)
    base = source("products").encode(
        x=alt.X("liking:Q", title="Mean liking", scale=alt.Scale(zero=False, padding=15)),
        y=parts.rows_y("level", in_order(rows["level"])),
    )
    chart = alt.layer(
        base.mark_circle(size=110, color=BLUE if differs else GREY).encode(
            tooltip=parts.tips(rows)
        ),
        base.mark_tick(color=INK, thickness=2, size=26).encode(
            x=alt.X("mean(liking):Q", title="Mean liking")
        ),
        height=2 * parts.rows_height(rows["level"].nunique()),
    )
    caption = f"n = {count(len(rows), 'product')}, a dot each. A stroke is their mean.{verdict}"
    return Figure(f"Liking by {name}", chart, {"products": rows}, caption)


def _by_amount(rows: pd.DataFrame, name: str, colour: str, verdict: str) -> Figure:
    """Draw liking against a factor that is a quantity, and so is tested as a slope."""
    (left, right), (bottom, top) = (parts.padded(rows[column]) for column in ("level", "liking"))
    size = full_width(), scaled(260)
    base = source("products").encode(
        x=alt.X("level:Q", title=spoken(name), scale=alt.Scale(domain=[left, right], nice=False)),
        y=alt.Y("liking:Q", title="Mean liking", scale=alt.Scale(domain=[bottom, top], nice=False)),
    )
    chart = alt.layer(
        base.transform_regression("level", "liking").mark_line(color=colour, clip=True),
        base.mark_circle(size=110, color=colour).encode(tooltip=parts.tips(rows)),
        label_layer("labels"),
        height=size[1],
    )
    labels = place_labels(rows, "level", "liking", "product", ((left, right), (bottom, top)), size)
    caption = f"n = {count(len(rows), 'product')}, a dot each, with their straight line.{verdict}"
    return Figure(f"Liking by {name}", chart, {"products": rows, "labels": labels}, caption)


def by_descriptor(result: DescriptorLiking, name: str) -> Figure:
    means = result.means[result.means["descriptor"] == name]
    n = means.drop_duplicates("group")["n_consumers"].sum()
    means = means.assign(group=means["group"] + means["n_consumers"].map(" (n = {:,})".format))
    differs = result.tests["differs"][result.tests["descriptor"] == name].any()
    caption = f"n = {n:,} consumers.{'' if differs else ' These groups are not shown to differ.'}"
    return Figure(f"Liking by {name}", group_lines(means, "group"), {"means": means}, caption)


def by_position(result: FirstPosition) -> Figure:
    rows = result.positions
    rows = rows.assign(
        lower=rows["difference"] - 2 * rows["se"],
        upper=rows["difference"] + 2 * rows["se"],
        stands_out=(rows.index == 0) & bool(result.claims),
    )
    base = source("positions").encode(
        x=alt.X("position:O", title="Serving position", axis=alt.Axis(labelAngle=0)),
        y=alt.Y("difference:Q", title="Liking above the expected"),
        color=alt.ColorValue(GREY, condition={"test": "datum.stands_out", "value": BLUE}),
        tooltip=parts.tips(result.positions),
    )
    chart = alt.layer(
        parts.rule("y", 0),
        base.mark_circle(size=90, opacity=1),
        base.mark_rule().encode(y="lower:Q", y2="upper:Q"),
        height=260,
    )
    caption = (
        f"n = {count(result.n_consumers, 'consumer')}. Liking after allowing for product and "
        "consumer, ± 2 standard errors. Only the first position is tested."
    )
    return Figure("Liking by serving position", chart, {"positions": rows}, caption)
