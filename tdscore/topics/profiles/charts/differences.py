"""A product against the others, and all products against the control."""

import altair as alt
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.theme import GREY, ORANGE, TEAL, scale_of
from tdscore.data import called
from tdscore.topics.profiles.analyses.character import ProductCharacter
from tdscore.topics.profiles.analyses.control import MATCHES, MISSES, UNDECIDED, ControlComparison
from tdscore.topics.profiles.charts.table import shaded_table


def character(result: ProductCharacter) -> Figure:
    rows = result.differences.dropna(subset="difference").rename(columns={"stands_out": "differs"})
    name = called("product", result.product)
    title = f"{name} minus the other products' average, in scale points"
    chart, data = parts.effect_bars(rows, "attribute", "difference", title, ("Higher", "Lower"))
    caption = (
        f"n = {result.n_evaluations:,} evaluations of {name}. Lines are each attribute's own "
        f"{1 - result.settings['alpha']:.0%} interval; colour allows for the number of tests."
    )
    return Figure(f"What sets {name} apart", chart, data, caption)


def control_table(result: ControlComparison, modality: pd.Series) -> Figure:
    rows = result.differences.dropna(subset="difference")
    cells = rows[["product", "attribute", "difference", "p", "p_adjusted"]].assign(
        shade=rows["difference"].where(rows["differs"]),
        text=rows["difference"].map("{:+z.1f}".format) + parts.alone_marks(rows),
    )
    limit = float(cells["difference"].abs().max()) or 1.0
    chart, data = shaded_table(cells, modality, {}, limit, "Scale points")
    name = called("product", result.control)
    caption = (
        f"Each product's mean minus that of {name}, from n = {result.n_evaluations:,} evaluations. "
        f"Grey: no difference found, which is not a match.{parts.alone_caption(rows)}"
    )
    return Figure(f"Differences from {name}", chart, data, caption)


def matches(result: ControlComparison) -> Figure:
    rows = result.products.sort_values("limit")
    name = called("product", result.control)
    verdicts = scale_of([MATCHES, MISSES, UNDECIDED], [TEAL, ORANGE, GREY])
    base = source("products").encode(
        x=alt.X("largest_difference:Q", title=f"Largest gap from {name}, in scale points"),
        y=parts.rows_y("product", rows["product"]),
        color=parts.legend_colour("verdict", verdicts),
        tooltip=parts.tips(rows),
    )
    chart = alt.layer(
        base.mark_rule(strokeWidth=2).encode(x2="limit:Q"),
        base.mark_circle(size=80, opacity=1),
        parts.rule("x", result.margin or 0, (4, 3)),
        height=parts.rows_height(len(rows)),
    )
    caption = (
        f"n = {result.n_evaluations:,} evaluations. A dot is the largest gap on any attribute, and "
        "its line runs to the most that a gap could be. A match needs all of it inside the dashed "
        "margin."
    )
    return Figure(f"Does it match {name}?", chart, {"products": rows}, caption)
