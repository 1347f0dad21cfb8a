"""Figures of each reviewer's trust."""

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.theme import BLUE, GREY
from tdscore.methods.trust import LOW_TRUST
from tdscore.topics.trust.analyses.trends import ReviewerTrends

_MOST_ROWS = 40


def _odd_evaluations(panelists: pd.DataFrame) -> Figure:
    rows = panelists.nlargest(_MOST_ROWS, "n_low").sort_index()
    x = alt.X(
        "n_low:Q",
        title=f"Evaluations under {LOW_TRUST}",
        axis=alt.Axis(tickMinStep=1, format="d"),
    )
    chart = (
        source("reviewers")
        .mark_bar(color=GREY)
        .encode(x=x, y=parts.rows_y("panelist", rows["panelist"]), tooltip=parts.tips(rows))
    )
    some = f"The {len(rows)} with most, of " if len(rows) < len(panelists) else ""
    return Figure(
        "Odd evaluations by panelist",
        alt.layer(chart, height=parts.rows_height(len(rows))),
        {"reviewers": rows},
        f"{some}n = {len(panelists):,} panelists, over all products.",
    )


def reviewer_trends(result: ReviewerTrends) -> Figure:
    if result.is_panel:
        return _odd_evaluations(result.reviewers)
    rows = result.reviewers.sort_values("trust").head(_MOST_ROWS)
    rows = rows.assign(
        **{
            end: (rows["trust"] + sign * rows["trend"] / 2).clip(0, 100)
            for end, sign in (("first", -1), ("last", 1))
        }
    )
    rows["angle"] = np.where(rows["trend"] > 0, 90, 270)
    y = parts.rows_y("panelist", rows["panelist"])
    x = alt.X("trust:Q", title="Mean trust", scale=alt.Scale(domain=[0, 100]))
    chart = alt.layer(
        source("reviewers").mark_rule(color=GREY).encode(x="first:Q", x2="last:Q", y=y),
        parts.arrowheads("reviewers").encode(x="last:Q", y=y, color=alt.value(GREY)),
        source("reviewers")
        .mark_circle(size=70, opacity=1, color=BLUE)
        .encode(x=x, y=y, tooltip=parts.tips(result.reviewers)),
        height=parts.rows_height(len(rows)),
    )
    arrows = (
        " An arrow runs along their trend, from first review to last."
        if rows["trend"].notna().any()
        else ""
    )
    lowest = f"The lowest {len(rows)} of " if len(rows) < len(result.reviewers) else ""
    caption = f"{lowest}n = {len(result.reviewers):,} reviewers, over all products.{arrows}"
    return Figure("Each reviewer", chart, {"reviewers": rows}, caption)
