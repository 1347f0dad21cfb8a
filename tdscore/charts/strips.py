"""A strip of panelists for each measure."""

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import MAX_ROWS, Figure, source, thinned
from tdscore.charts.theme import BLUE, FULL_WIDTH, INK, RED


def panelist_strips(
    table: pd.DataFrame, titles: dict[str, str], title: str, caption: str
) -> Figure:
    """Show each measure as a strip of panelists, with the two at its ends named."""
    table = thinned(table, MAX_ROWS // 5, along=None)
    table = table.assign(jitter=np.arange(len(table)) * 0.618 % 1)
    hovered = alt.selection_point(
        name="hovered", fields=["panelist"], on="pointerover", empty=False
    )
    data, strips = {"panelists": table}, []
    for column in (column for column in titles if table[column].notna().any()):
        ends = table.loc[[table[column].idxmin(), table[column].idxmax()], ["panelist", column]]
        data[f"{column}_ends"] = ends.assign(jitter=1)
        place = {
            "x": alt.X(
                f"{column}:Q",
                title=titles[column],
                scale=alt.Scale(domain=parts.padded(table[column]), nice=False),
            ),
            "y": alt.Y("jitter:Q", axis=None, scale=alt.Scale(domain=[-0.2, 1.6])),
        }
        points = (
            source("panelists")
            .mark_circle(opacity=0.75)
            .encode(
                **place,
                color=alt.when(hovered).then(alt.value(RED)).otherwise(alt.value(BLUE)),
                size=alt.when(hovered)
                .then(alt.value(180))
                .otherwise(alt.value(55 if len(table) < 300 else 12)),
                tooltip=parts.tips(table.drop(columns="jitter")),
            )
        )
        names = (
            source(f"{column}_ends").mark_text(color=INK, dy=-11).encode(**place, text="panelist:N")
        )
        strips.append(
            alt.layer(points.add_params(hovered), names, width=FULL_WIDTH // 2 - 20, height=70)
        )
    return Figure(
        title,
        alt.concat(*strips, columns=2, spacing=24),
        data,
        caption,
        hint="Point at a panelist to find them in every strip.",
    )
