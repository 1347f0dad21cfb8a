"""Figures of the panelists in the temporal task: their verdicts, and a strip for each measure."""

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import MAX_ROWS, Figure, source, thinned
from tdscore.charts.sizes import full_width
from tdscore.charts.theme import BLUE, GREY, INK, ORANGE, RED, scale_of
from tdscore.stats.verdicts import GOOD, RETRAIN, WATCH
from tdscore.topics.curves.analyses.panel_check import NOT_JUDGED, TemporalPanel

_MOST_ROWS = 20
_TITLES = {
    "repeatability": "Repeats (similarity)",
    "discrimination": "Tells products apart (F; 1 by chance)",
    "agreement": "Agrees with the panel (r)",
}


def verdict_rows(result: TemporalPanel) -> list[Figure]:
    """Return one figure, or none where nobody could be judged."""
    judged = result.panelists[result.panelists["verdict"] != NOT_JUDGED]
    if judged.empty:
        return []
    by_agreement = judged.sort_values("agreement")
    rows = by_agreement.sort_values("verdict", key=lambda words: words == GOOD, kind="stable")
    rows = rows.head(_MOST_ROWS)
    measures = [measure for measure in _TITLES if rows[measure].notna().any()]
    colours = scale_of([RETRAIN, WATCH, GOOD], [RED, ORANGE, GREY])
    on_top = alt.Axis(orient="top", tickCount=4, grid=False)
    panels: list[parts.Layers] = []
    for measure in measures:
        y = parts.rows_y("panelist", rows["panelist"])
        dots = source("panelists").mark_circle(size=80, opacity=1)
        dots = dots.encode(
            x=alt.X(f"{measure}:Q", title=_TITLES[measure], axis=on_top),
            y=y.axis(labels=not panels, labelOverlap=False, ticks=False, grid=True),
            color=parts.legend_colour("verdict", colours),
            tooltip=parts.tips(rows),
        )
        median = parts.rule("x", judged[measure].median(), (6, 3))
        width = (full_width() - 140) // len(measures)
        panels.append(alt.layer(median, dots, width=width, height=max(16 * len(rows), 100)))
    which = f"The {len(rows)} weakest of " if len(rows) < len(judged) else ""
    caption = f"{which}n = {len(judged):,} panelists. Dashed line: the panel's median."
    chart = parts.small_multiples(panels, len(panels))
    return [Figure("Verdicts on the panelists", chart, {"panelists": rows}, caption)]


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
            alt.layer(points.add_params(hovered), names, width=full_width() // 2 - 20, height=70)
        )
    return Figure(
        title,
        alt.concat(*strips, columns=2, spacing=24),
        data,
        caption,
        hint="Point at a panelist to find them in every strip.",
    )
