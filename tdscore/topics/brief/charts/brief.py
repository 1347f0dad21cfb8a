"""What each change would gain by each source, and where it takes the product."""

import altair as alt
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import Figure, source
from tdscore.charts.shortening import shortened
from tdscore.charts.theme import BLUE, GREY, INK, ORANGE, TEAL, scale_of
from tdscore.data import listing
from tdscore.topics.brief.analyses.brief import Brief
from tdscore.topics.brief.analyses.evidence import (
    CATA,
    DURATIONS,
    JAR,
    LEVEL,
    OVER_TIME,
    PROFILE,
    SHARES,
    TIMED,
)
from tdscore.topics.brief.analyses.weighing import (
    DISPLACES,
    OPPOSES,
    SPLIT,
    SUPPORTS,
    UNCHECKED,
    UNCLEAR,
    disputed,
)
from tdscore.topics.brief.analyses.wording import instruction

_MOST_UNADVISED = 6
_VERDICTS = {
    SUPPORTS: ("Gain shown", TEAL),
    OPPOSES: ("Points to a loss", ORANGE),
    UNCLEAR: ("No gain shown", GREY),
    DISPLACES: ("May only displace others", GREY),
    SPLIT: ("Consumers are split", GREY),
    UNCHECKED: ("Unproven model", GREY),
}
_MEASURES = {
    OVER_TIME: "{:.0%} of the time",
    PROFILE: "score {:.1f}",
    DURATIONS: "{:.0f}% of the time",
    SHARES: "{:.0f}% tick it",
    JAR: "{:.0%} just right",
    CATA: "{:.0%} tick it",
}


def figures(result: Brief) -> list[Figure]:
    drawn = [gains(result)] if result.considered["gain"].gt(0).any() else []
    return [*drawn, levels(result)] if len(result.changes) else drawn


def _label(row: dict) -> str:
    words = instruction(row)
    return words[0].upper() + words[1:]


def _size(result: Brief) -> str:
    return f"n = {listing(filter(None, result.sources['size']))}."


def _rows_to_show(result: Brief) -> pd.DataFrame:
    """Return each source's view of the advised and disputed changes, or else the nearest misses."""
    every = result.considered
    key = ["attribute", "direction"]
    disputes = every[every["attribute"].isin(disputed(every)) & (every["verdict"] == SUPPORTS)]
    chosen = pd.concat([result.changes[[*key, "phase"]], disputes[[*key, "phase"]]])
    if chosen.empty:
        gaining = every[every["gain"] > 0].sort_values(["p", "gain"], ascending=[True, False])
        return gaining.drop_duplicates([*key, "source"]).head(_MOST_UNADVISED)
    rows = chosen.drop_duplicates(key).merge(every, on=key, suffixes=("_chosen", ""))
    is_same = ~rows["source"].isin(TIMED) | (rows["phase"] == rows["phase_chosen"])
    return rows[is_same & (rows["verdict"] != UNCHECKED)]


def gains(result: Brief) -> Figure:
    shown = _rows_to_show(result)
    rows = shown[["source", "example", "gain", "lower", "upper"]].assign(
        change=[
            _label(row) if row["source"] in TIMED else f"{_label(row)}, by {row['source']}"
            for row in shown.to_dict("records")
        ],
        verdict=[_VERDICTS[verdict][0] for verdict in shown["verdict"]],
    )
    colours = {word: colour for word, colour in _VERDICTS.values() if word in set(rows["verdict"])}
    base = source("rows").encode(
        y=parts.rows_y("change", rows["change"]),
        color=parts.legend_colour("verdict", scale_of(colours, list(colours.values()))),
        tooltip=parts.tips(rows),
    )
    title = "Expected gain, in points of liking"
    chart = alt.layer(
        base.mark_rule(strokeWidth=2).encode(x=alt.X("lower:Q", title=title), x2="upper:Q"),
        base.mark_circle(size=90, opacity=1).encode(x="gain:Q"),
        parts.rule("x", 0),
        height=parts.rows_height(len(rows)),
    )
    caption = f"{_size(result)} Lines are {LEVEL:.0%} intervals."
    if rows["source"].isin([JAR, CATA]).any():
        caption += " Gains by JAR and CATA tend to be too high."
    if rows["source"].nunique() > 1:
        caption += " Each source takes a step of its own size."
    return Figure(f"What changes to {result.product} would gain", chart, {"rows": rows}, caption)


def _measured(change: dict) -> str:
    """Name what an example is measured by. For JAR that is the share just right."""
    if change["source"] == JAR:
        return f"{change['attribute']}: share just right"
    return _label(change)


def _places(result: Brief, change: dict) -> pd.DataFrame:
    """Return each product's place from the lowest level to the highest, for one change."""
    key = ["source", "attribute", "phase"]
    own = result.levels[(result.levels[key] == [change[name] for name in key]).all(axis=1)]
    level = own.set_index("product")["level"].astype(float)
    roles = {result.product: "Your product", change["example"]: "Example"}
    measure = _MEASURES[change["source"]]
    return pd.DataFrame(
        {
            "change": _measured(change),
            "product": level.index,
            "place": ((level - level.min()) / (level.max() - level.min())).fillna(0.5).to_numpy(),
            "role": [roles.get(name, "Others") for name in level.index],
            "level": [measure.format(value) for value in level],
        }
    )


def levels(result: Brief) -> Figure:
    rows = pd.concat([_places(result, change) for change in result.changes.to_dict("records")])
    rows["text"] = rows["product"].map(shortened(rows["product"])) + ": " + rows["level"]
    colours = {"Your product": BLUE, "Example": TEAL, "Others": GREY}
    ends = alt.Axis(values=[0, 1], labelExpr="datum.value ? 'Highest' : 'Lowest'")
    base = source("places").encode(
        x=alt.X(
            "place:Q",
            title="Level, among these products",
            axis=ends,
            scale=alt.Scale(domain=[-0.05, 1.05], nice=False),
        ),
        y=parts.rows_y("change", rows["change"]),
        tooltip=parts.tips(rows[["product", "level"]]),
    )
    # A label runs inwards from an outer dot, so that the chart's edge does not cut it.
    inwards = alt.expr("datum.place < 0.3 ? 'left' : datum.place > 0.7 ? 'right' : 'center'")
    labels = [
        base.transform_filter(alt.FieldEqualPredicate(field="role", equal=role))
        .mark_text(dy=offset, color=INK, align=inwards)
        .encode(text="text:N")
        for role, offset in {"Your product": 15, "Example": -14}.items()
    ]
    dots = base.mark_circle(size=110, opacity=0.85).encode(
        color=parts.legend_colour("role", scale_of(colours, list(colours.values())))
    )
    chart = alt.layer(dots, *labels, height=64 * len(result.changes))
    caption = f"{_size(result)} A dot is a product."
    return Figure("Which product already has that level", chart, {"places": rows}, caption)
