"""Charts of JAR shares and their penalties."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.glance import small_rows
from tdscore.charts.labels import label_layer, place_labels
from tdscore.charts.sizes import full_width, scaled
from tdscore.charts.theme import BLUE, DISLIKED, GREY, LIKED, PALE, RED, scale_of
from tdscore.data import Claim, called
from tdscore.topics.consumers.analyses.complaints import (
    LEAST_SHARE,
    JarShares,
    complaint,
    without_jar,
)
from tdscore.topics.consumers.analyses.penalties import Penalties
from tdscore.topics.consumers.charts.shapes import stacked_shares, ungrouped
from tdscore.topics.profiles.charts.table import shaded_table


def _worded(rows: pd.DataFrame) -> pd.DataFrame:
    level = rows["level"].str.replace("_", " ").str.capitalize()
    return rows.assign(level=level, complaint=level + " " + rows["attribute"].map(without_jar))


def shares(rows: pd.DataFrame, product: str) -> Figure:
    colours = {"Too little": BLUE, "Just right": "#C9CCD3", "Too much": RED}
    drawn = stacked_shares(_worded(rows).drop(columns="complaint"), "attribute", "level", colours)
    caption = f"n = {rows.groupby('attribute')['n'].sum().max():,.0f} consumers."
    return Figure(f"JAR answers for {called('product', product)}", *drawn, caption, compact=True)


def _caption(rows: pd.DataFrame) -> str:
    n = rows.groupby("attribute").agg({"n": "sum", "n_just_right": "max"}).sum(axis=1).max()
    return f"n = {n:,.0f} consumers."


def penalty_plot(rows: pd.DataFrame, product: str) -> Figure:
    points = _worded(rows.dropna(subset="drop")).sort_values("weighted_drop", ascending=False)
    points["side"] = np.select(
        [points["differs"], parts.is_alone(points)],
        [points["level"], parts.ONLY_ALONE],
        "No penalty shown",
    )
    size = full_width(), scaled(280)
    across = (0.0, 1.15 * max(points["share"].max(), LEAST_SHARE))
    low, high = parts.padded(np.append(points["drop"], 0), 0.12)
    sides = scale_of(
        ["Too little", "Too much", parts.ONLY_ALONE, "No penalty shown"], [BLUE, RED, PALE, GREY]
    )
    chart = alt.layer(
        parts.rule("x", LEAST_SHARE, (4, 3)),
        parts.rule("y", 0),
        source("points")
        .mark_circle(size=100, opacity=1)
        .encode(
            x=alt.X(
                "share:Q",
                title="Share of consumers who say so",
                axis=alt.Axis(format=".0%", grid=False),
                scale=alt.Scale(domain=list(across), nice=False),
            ),
            y=alt.Y(
                "drop:Q",
                title="Mean drop in liking",
                axis=alt.Axis(grid=False),
                scale=alt.Scale(domain=[low, high], nice=False),
            ),
            color=parts.legend_colour("side", sides),
            tooltip=parts.tips(points, "complaint", "share", "drop", "p_adjusted"),
        ),
        label_layer("labels"),
        height=size[1],
    )
    labels = place_labels(points, "share", "drop", "complaint", (across, (low, high)), size)
    caption = (
        f"{_caption(rows)} The upper right costs most. Left of the dashed line, too few complain "
        "for a claim."
    )
    return Figure(
        f"Penalty plot of {called('product', product)}",
        chart,
        {"points": points, "labels": labels},
        caption,
    )


def drops(rows: pd.DataFrame, product: str, alpha: float) -> Figure:
    common = _worded(rows.dropna(subset="p_adjusted")).sort_values("drop", ascending=False)
    sides = {"Drop": DISLIKED, "Gain": LIKED}
    drawn = parts.effect_bars(common, "complaint", "drop", "Mean drop in liking", sides)
    caption = (
        f"{_caption(rows)} The tested complaints, each with its own {1 - alpha:.0%} interval. One "
        "that is significant alone could be chance, or only that generous raters complain less."
    )
    return Figure(f"Mean drops of {called('product', product)}", *drawn, caption, compact=True)


def costs(result: Penalties) -> Figure:
    rows = _worded(result.penalties)
    cells = rows[["product", "share", "drop", "p_adjusted"]].assign(
        attribute=rows["complaint"],
        text=rows["weighted_drop"].map("{:z.2f}".format).where(rows["p_adjusted"].notna(), "")
        + parts.alone_marks(rows),
        shade=rows["weighted_drop"].where(rows["differs"]),
    )
    limit = float(cells["shade"].abs().fillna(0).max()) or 1.0
    drawn = shaded_table(cells, ungrouped(cells["attribute"]), {}, limit, "Share × drop in liking")
    caption = (
        f"n = {result.n_consumers:,} consumers. A cell is the share who complain × their drop in "
        f"liking{_example(result.penalties)}. Grey: no penalty found. No number: too few to "
        f"test.{parts.alone_caption(rows)}"
    )
    return Figure("Weighted penalties", *drawn, caption)


def complaints(result: JarShares) -> Figure:
    sides = _worded(result.shares[result.shares["level"] != "just_right"].dropna(subset="share"))
    rows = sides.merge(
        _worded(result.complaints)[["product", "complaint", "differs", "significance"]], "left"
    )
    cells = rows[["product", "share"]].assign(
        attribute=rows["complaint"],
        text=rows["share"].map("{:.0%}".format) + parts.alone_marks(rows),
        shade=100 * rows["share"].where(rows["differs"].eq(True)),
    )
    drawn = shaded_table(cells, ungrouped(cells["attribute"]), {}, 100, "Percent of consumers")
    n = result.shares.groupby(["product", "attribute"])["n"].sum().max()
    caption = (
        f"n = {n:,.0f} consumers. A complaint has colour if {LEAST_SHARE:.0%} make it, and it "
        f"clearly outnumbers its opposite.{parts.alone_caption(rows)}"
    )
    return Figure("Complaints", *drawn, caption)


def glance(counted: JarShares, claims: Sequence[Claim]) -> Figure | None:
    """Draw the complaints about the product of the first claim, with those claimed in colour."""
    sides = counted.shares[counted.shares["level"] != "just_right"].dropna(subset="share")
    keys = sides["product"] + "/" + sides["attribute"] + "/" + sides["level"]
    claimed = [claim.key.partition("/")[2] for claim in claims]
    if not keys.isin(claimed[:1]).any():
        return None
    product = sides["product"][keys == claimed[0]].iloc[0]
    own = _worded(sides.assign(is_claimed=keys.isin(claimed))[sides["product"] == product])
    own = own[own["share"] > 0].sort_values(["is_claimed", "share"], ascending=False)
    rows = own.assign(
        label=own["complaint"],
        value=own["share"],
        colour=np.where(own["is_claimed"], BLUE, GREY),
        text=own["share"].map("{:.0%}".format),
    )
    return small_rows(rows, f"Complaints about {called('product', product)}")


def _example(rows: pd.DataFrame) -> str:
    """Work out the costliest cell, since its claim quotes the drop and not the cell's number."""
    claimed = rows[rows["differs"]]
    if claimed.empty:
        return ""
    row = claimed.nlargest(1, "weighted_drop").to_dict("records")[0]
    return (
        f": for {complaint(row)} in {called('product', row['product'])}, "
        f"{row['share']:.0%} × a drop of {row['drop']:.1f} ≈ {row['weighted_drop']:.2f}"
    )
