"""Each panelist's verdict in the temporal task, beside the measures that it rests on."""

import altair as alt

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.theme import FULL_WIDTH, GREY, ORANGE, RED, scale_of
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
        width = (FULL_WIDTH - 140) // len(measures)
        panels.append(alt.layer(median, dots, width=width, height=max(16 * len(rows), 100)))
    which = f"The {len(rows)} weakest of " if len(rows) < len(judged) else ""
    caption = f"{which}n = {len(judged):,} panelists. Dashed line: the panel's median."
    chart = parts.small_multiples(panels, len(panels))
    return [Figure("Verdicts on the panelists", chart, {"panelists": rows}, caption)]
