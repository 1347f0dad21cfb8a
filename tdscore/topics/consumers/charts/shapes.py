"""The kinds of chart that several of the page's figures share."""

from collections.abc import Mapping

import altair as alt
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import source
from tdscore.charts.sizes import scaled
from tdscore.charts.theme import DISLIKED, LIKED, scale_of

LIKING_SIDES = {"Liked more": LIKED, "Liked less": DISLIKED}


def stacked_shares(
    rows: pd.DataFrame, label: str, part: str, colours: Mapping[str, str]
) -> tuple[alt.Chart, dict[str, pd.DataFrame]]:
    """Draw a bar of `share` for each `label`, split by `part` in the order of `colours`."""
    chart = (
        source("shares")
        .mark_bar()
        .encode(
            x=alt.X(
                "share:Q",
                title="Share of consumers",
                axis=alt.Axis(format=".0%"),
                scale=alt.Scale(domain=[0, 1]),
            ),
            y=parts.rows_y(label, rows[label]),
            color=parts.legend_colour(part, scale_of(colours, list(colours.values())), 11),
            order="place:Q",
            tooltip=parts.tips(rows),
        )
        .properties(height=parts.rows_height(rows[label].nunique()))
    )
    return chart, {"shares": rows.assign(place=pd.Index(colours).get_indexer(rows[part]))}


def group_lines(means: pd.DataFrame, group: str) -> alt.Chart:
    """Draw the data named "means": a line of liking for each `group`, in the first one's order."""
    first = means[means[group] == means[group].iloc[0]]
    order = alt.Scale(domain=list(first.sort_values("liking", ascending=False)["product"]))
    selection = parts.highlight(group)
    return (
        source("means")
        .mark_line(point=True, strokeWidth=2)
        .encode(
            x=alt.X("product:N", title=None, scale=order, axis=alt.Axis(labelAngle=-30)),
            y=alt.Y("liking:Q", title="Mean liking", scale=alt.Scale(zero=False)),
            color=parts.legend_colour(group, scale_of(means[group].unique())),
            opacity=parts.emphasis(selection),
            tooltip=parts.tips(means),
        )
        .add_params(selection)
        .properties(height=scaled(280))
    )


def ungrouped(names: pd.Series) -> pd.Series:
    """Return the rows of a `shaded_table` that has no headings."""
    return pd.Series("", index=names.unique())
