"""The small charts of the Overview's cards."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.shortening import shortened
from tdscore.charts.theme import BLUE, DISLIKED, INK, LIKED
from tdscore.data import Claim
from tdscore.data.claims import number_text

HEIGHT = 120
MOST_ROWS = 8
_LONGEST_LABEL = 22


def small_rows(rows: pd.DataFrame, title: str, *, as_bars: bool = True) -> Figure:
    """Draw the first rows' `value` by `label`, in their `colour` and with their `text`.

    Dots suit a scale that does not start at 0.
    """
    if len(rows) > MOST_ROWS:
        title += f", {MOST_ROWS} of {len(rows)}"
    rows = rows.head(MOST_ROWS)[["label", "value", "colour", "text"]]
    rows = rows.assign(
        label=rows["label"].map(shortened(rows["label"], _LONGEST_LABEL)),
        end=rows["value"].clip(lower=0) if as_bars else rows["value"],
    )
    low, high = parts.padded([*rows["value"], *rows["end"]] + [0] * as_bars, 0.25)
    scale = alt.Scale(domain=[min(0, rows["value"].min()) if as_bars else low, high], nice=False)
    bare = alt.Axis(labels=False, ticks=False, grid=False, domain=False, titlePadding=2)
    base = source("rows").encode(
        x=alt.X("value:Q", title=title, scale=scale, axis=bare),
        y=parts.rows_y("label", rows["label"]),
    )
    marks = base.mark_bar() if as_bars else base.mark_circle(size=90, opacity=1)
    chart = alt.layer(
        marks.encode(color=alt.Color("colour:N", scale=None)),
        base.mark_text(color=INK, align="left", dx=8).encode(x="end:Q", text="text:N"),
        *([parts.rule("x", 0)] if as_bars else []),
        height=min(HEIGHT, 30 * len(rows)),
    )
    return Figure(title, chart, {"rows": rows}, "")


def sizes_of(claims: Sequence[Claim], title: str, *, of_liking: bool = False) -> Figure | None:
    """Draw the sizes of the claims that one sentence can list. `title` says what they measure."""
    listed = [claim for claim in claims if claims[0].joins(claim) and claim.size is not None]
    if not listed:
        return None
    sizes = pd.Series([claim.size for claim in listed])
    rows = pd.DataFrame(
        {
            "label": [claim.about or claim.subject for claim in listed],
            "value": sizes,
            "text": sizes.map(lambda size: number_text(size, listed[0].unit)),
            "colour": sizes.gt(0).map({True: LIKED, False: DISLIKED}) if of_liking else BLUE,
        }
    )
    return small_rows(rows.drop_duplicates("label"), title)
