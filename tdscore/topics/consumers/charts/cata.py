"""Charts of CATA counts, lift and the gaps from the ideal."""

import altair as alt
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.theme import INK, Palette
from tdscore.data import called
from tdscore.sections.numbers import p_cell
from tdscore.topics.consumers.analyses.cata_counts import CataCounts
from tdscore.topics.consumers.analyses.cata_ideal import IdealGaps
from tdscore.topics.consumers.analyses.cata_lift import CataLift
from tdscore.topics.consumers.charts.shapes import LIKING_SIDES, ungrouped
from tdscore.topics.profiles.charts.table import shaded_table


def counts(result: CataCounts) -> Figure:
    tests = result.tests.sort_values("p").set_index("attribute")
    rows = result.counts.dropna(subset="share")
    percent = 100 * rows["share"]
    differs = rows["attribute"].map(tests["differs"])
    cells = rows.assign(
        text=percent.map("{:.0f} ".format)
        + rows["letters"].where(rows["attribute"].map(tests["significance"]) != "", ""),
        shade=(percent - percent.groupby(rows["attribute"]).transform("mean")).where(differs),
    )
    limit = float(cells["shade"].abs().fillna(1).max())
    p = (tests["p"].map(p_cell).astype("str") + parts.alone_marks(tests))[tests["p"].notna()]
    drawn = shaded_table(
        cells,
        ungrouped(tests.index.to_series()),
        {"p": p},
        limit,
        "Above the row's mean",
    )
    caption = (
        f"n = {result.n_consumers:,} consumers. The percentage who ticked. In a row, products that "
        f"share a letter are not shown to differ. Grey: not significant."
        f"{parts.alone_caption(tests)}"
    )
    return Figure("Ticks by product", *drawn, caption)


def one_product(rows: pd.DataFrame, product: str, palette: Palette) -> Figure:
    """Draw a product's `share` of ticks for each attribute, beside that of the `others`."""
    base = source("shares").encode(
        y=parts.rows_y("attribute", rows["attribute"]),
        tooltip=parts.tips(rows, "attribute", "share", "others"),
    )
    x = alt.X("share:Q", title="Share of consumers who tick it", axis=alt.Axis(format=".0%"))
    chart = alt.layer(
        base.mark_bar(color=palette.products([product])["range"][0]).encode(x=x),
        base.mark_tick(color=INK, thickness=2).encode(x="others:Q"),
        height=parts.rows_height(len(rows)),
    )
    caption = f"n = {rows['n'].max():,.0f} consumers. A stroke is the other products' average."
    return Figure(f"Ticks for {called('product', product)}", chart, {"shares": rows}, caption)


def lift(result: CataLift) -> Figure:
    rows = result.lift.dropna(subset="lift").sort_values("lift", ascending=False)
    title = "Mean liking where ticked minus where not"
    caption = (
        f"n = {result.n_consumers:,} consumers. Lines are each lift's own "
        f"{1 - result.settings['alpha']:.0%} interval. A lift has colour if it also holds within "
        "consumers and products."
    )
    return Figure(
        "Lift in liking",
        *parts.effect_bars(rows, "attribute", "lift", title, LIKING_SIDES),
        caption,
    )


def distances(result: IdealGaps, palette: Palette) -> Figure:
    rows = result.distances
    chart = (
        source("distances")
        .mark_bar()
        .encode(
            x=alt.X(
                "distance:Q", title="Mean gap from the ideal's ticks", axis=alt.Axis(format=".0%")
            ),
            y=parts.rows_y("product", rows["product"]),
            color=alt.Color("product:N", scale=palette.products(rows["product"]), legend=None),
            tooltip=parts.tips(rows),
        )
        .properties(height=parts.rows_height(len(rows)))
    )
    caption = f"n = {result.n_consumers:,} consumers. Shorter is nearer. The order is not tested."
    return Figure("Distance from the ideal", chart, {"distances": rows}, caption)


def gaps(result: IdealGaps) -> Figure:
    rows = result.gaps.dropna(subset="gap")
    points = 100 * rows["gap"]
    cells = rows.assign(
        text=points.map("{:+z.0f}".format) + parts.alone_marks(rows),
        shade=points.where(rows["differs"]),
    )
    drawn = shaded_table(
        cells, ungrouped(rows["attribute"]), {}, points.abs().max() or 1, "Percentage points"
    )
    caption = (
        f"n = {result.n_consumers:,} consumers. The percentage who ticked it for the product, "
        f"minus that for their ideal. Grey: not significant.{parts.alone_caption(rows)}"
    )
    return Figure("Gaps from the ideal", *drawn, caption)
