"""Charts of the consumer segments."""

import altair as alt

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.glance import small_rows
from tdscore.charts.theme import BLUE, COLOURS, GREY, scale_of
from tdscore.topics.consumers.analyses.segment_people import SegmentPeople
from tdscore.topics.consumers.analyses.segments import Segments
from tdscore.topics.consumers.charts.shapes import group_lines, stacked_shares


def segment_means(result: Segments) -> Figure:
    sizes = result.means[["segment", "n_consumers"]].to_numpy()
    means = result.means.assign(segment=[f"Segment {number} (n = {n:,})" for number, n in sizes])
    caption = (
        f"n = {len(result.consumers):,} consumers. Products are in the largest segment's order."
        f"{'' if result.claims else ' Clustering draws such lines from noise too.'}"
    )
    return Figure("Liking by segment", group_lines(means, "segment"), {"means": means}, caption)


def glance(result: Segments) -> Figure:
    sizes = result.means.drop_duplicates("segment")
    rows = sizes.assign(
        label=sizes["segment"].map("Segment {}".format),
        value=sizes["n_consumers"],
        colour=list(COLOURS[: len(sizes)]),
        text=sizes["n_consumers"].map("{:,}".format),
    )
    return small_rows(rows, "Consumers")


def dendrogram(result: Segments) -> Figure:
    numbers = ["0", *map(str, result.means["segment"].unique())]
    chart = (
        source("tree")
        .mark_line(strokeWidth=1.5)
        .encode(
            x=alt.X("x:Q", axis=None),
            y=alt.Y("height:Q", title="Distance between groups", axis=alt.Axis(grid=False)),
            color=alt.Color("segment:N", scale=scale_of(numbers, [GREY, *COLOURS]), legend=None),
            detail="link:N",
            order="step:Q",
        )
        .properties(height=240)
    )
    caption = (
        f"n = {len(result.consumers):,} consumers, coloured by segment. A tip can be several "
        f"people. The suggested cut is into {result.suggested}"
        f"{'.' if result.is_distinct else ', but noise has a best cut too.'}"
    )
    return Figure(
        "Dendrogram", chart, {"tree": result.tree.astype({"segment": str})}, caption, compact=True
    )


def separation(result: Segments) -> Figure:
    rows = result.separation
    chart = (
        source("gaps")
        .mark_bar(color=BLUE if result.claims else GREY)
        .encode(
            x=alt.X("gap:Q", title="Widest gap between segments, in points"),
            y=parts.rows_y("product", rows["product"]),
            tooltip=parts.tips(rows),
        )
        .properties(height=max(240, parts.rows_height(len(rows))))
    )
    caption = (
        f"n = {len(result.consumers):,} consumers. Liking is relative to each segment's average."
    )
    return Figure("What separates the segments", chart, {"gaps": rows}, caption, compact=True)


def people(result: SegmentPeople, name: str) -> Figure:
    rows = result.shares[result.shares["descriptor"] == name]
    rows = rows.assign(segment=rows["segment"].map("Segment {}".format))
    colours = dict(zip(rows["group"].unique(), COLOURS[::-1], strict=False))
    verdict = "" if rows["differs"].any() else " The segments are not shown to differ in this."
    caption = f"n = {rows['n'].sum():,} consumers.{verdict}"
    return Figure(
        f"Segments by {name}",
        *stacked_shares(rows, "segment", "group", colours),
        caption,
        compact=True,
    )
