"""Charts of mean liking."""

import altair as alt

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.theme import INK, Palette, scale_of
from tdscore.data import count
from tdscore.topics.consumers.analyses.liking import LikingMeans
from tdscore.topics.consumers.analyses.segments import Segments


def liking_means(result: LikingMeans, palette: Palette) -> Figure:
    means = result.means.assign(
        text=result.means["liking"].map("{:.2f}  ".format) + result.means["letters"]
    )
    scale = alt.Scale(
        domain=[min(0, 1.15 * means["liking"].min()), max(0, 1.15 * means["liking"].max())]
    )
    base = source("means").encode(
        x=alt.X("liking:Q", title="Mean liking", scale=scale),
        y=parts.rows_y("product", means["product"]),
        tooltip=parts.tips(result.means),
    )
    chart = alt.layer(
        base.mark_bar().encode(
            color=alt.Color("product:N", scale=palette.products(means["product"]), legend=None)
        ),
        base.mark_text(color=INK, align="left", dx=5).encode(text="text:N"),
        height=parts.rows_height(len(means)),
    )
    return Figure(
        "Liking means",
        chart,
        {"means": means},
        f"n = {count(result.n_consumers, 'consumer')}. Products that share a letter are not shown "
        "to differ.",
    )


def segment_means(result: Segments) -> Figure:
    means = result.means.assign(
        segment=[
            f"Segment {s} (n = {n:,})"
            for s, n in result.means[["segment", "n_consumers"]].to_numpy()
        ]
    )
    order = means[result.means["segment"] == 1].sort_values("liking", ascending=False)["product"]
    selection = parts.highlight("segment")
    chart = (
        source("means")
        .mark_line(point=True, strokeWidth=2)
        .encode(
            x=alt.X(
                "product:N",
                title=None,
                scale=alt.Scale(domain=list(order)),
                axis=alt.Axis(labelAngle=-30),
            ),
            y=alt.Y("liking:Q", title="Mean liking", scale=alt.Scale(zero=False)),
            color=parts.legend_colour("segment", scale_of(means["segment"].unique())),
            opacity=parts.emphasis(selection),
            tooltip=parts.tips(means),
        )
    )
    caption = (
        f"n = {len(result.consumers):,} consumers. Products are in the largest segment's order."
        f"{'' if result.claims else ' Clustering draws such lines from noise too.'}"
    )
    return Figure(
        "Liking by segment",
        chart.add_params(selection).properties(height=280),
        {"means": means},
        caption,
    )
