"""An attribute × product table with shaded cells, grouped by modality."""

from collections.abc import Mapping

import altair as alt
import pandas as pd

from tdscore.charts import parts
from tdscore.charts.figure import MAX_ROWS, source
from tdscore.charts.shortening import shortened
from tdscore.charts.sizes import full_width, scaled
from tdscore.charts.theme import DIVERGING, GREY, INK

_ROW, _WIDEST_CELL, _NARROWEST_WITH_TEXT, _LETTER, _MARGIN = 18, 90, 36, 6, 46
_FEW_ROWS = 16


def shaded_table(
    cells: pd.DataFrame,
    modality: pd.Series,
    margins: Mapping[str, pd.Series],
    limit: float,
    legend: str,
) -> tuple[parts.Layers, dict[str, pd.DataFrame]]:
    """Return the chart and its data. `cells`: product, attribute, text, shade, and any tooltips.

    A cell with no `shade` is grey, and ± `limit` has the full colour. `modality` orders and groups
    the attributes. `margins` are further columns of text, by attribute.
    """
    cells = cells.head(MAX_ROWS)
    products = list(dict.fromkeys(cells["product"]))
    rows = _rows(modality[modality.index.isin(cells["attribute"])])
    row_of = rows[~rows["is_heading"]].set_index("label")["row"]
    rows["label"] = rows["label"].map(shortened(rows["label"]))
    beside = _LETTER * rows["label"].str.len().max() + _MARGIN * len(margins)
    cell_width = min(scaled(_WIDEST_CELL), int(full_width() - beside) // len(products))
    row_height = scaled(_ROW) if len(rows) <= _FEW_ROWS else _ROW
    width = cell_width * len(products)
    tooltip = parts.tips(cells.drop(columns=["text", "shade"]))
    cells = cells.assign(row=cells["attribute"].map(row_of))
    is_slanted = 6.5 * max(map(len, products)) > cell_width
    axis = alt.Axis(
        orient="top",
        labelAngle=-35 if is_slanted else 0,
        ticks=False,
        domain=False,
        labelOverlap=False,
    )
    y = alt.Y("row:O", axis=None, scale=alt.Scale(domain=rows["row"].tolist()))
    x = alt.X("product:N", title=None, scale=alt.Scale(domain=products), axis=axis)
    base = source("cells").encode(x=x, y=y, tooltip=tooltip)
    shaded = base.transform_filter("isValid(datum.shade)")
    plain = base.transform_filter("!isValid(datum.shade)")
    colour = alt.Color(
        "shade:Q",
        scale=alt.Scale(domain=[-limit, 0, limit], range=DIVERGING, interpolate="rgb", clamp=True),
        legend=parts.shade_key(legend, "bottom"),
    )
    names = source("rows").encode(x=alt.value(-8), y=y, text="label:N")
    layers = [
        plain.mark_rect(color=GREY, opacity=0.12),
        shaded.mark_rect().encode(color=colour),
        names.transform_filter("!datum.is_heading").mark_text(color=INK, align="right"),
        names.transform_filter("datum.is_heading").mark_text(
            color=INK, align="right", fontWeight="bold"
        ),
    ]
    if cell_width >= _NARROWEST_WITH_TEXT:
        is_dark = {"test": f"abs(datum.shade) > {0.7 * limit}", "value": "white"}
        layers += [
            plain.mark_text(color=GREY).encode(text="text:N"),
            shaded.mark_text().encode(
                text="text:N", color=alt.ColorValue("#222", condition=is_dark)
            ),
        ]
    data = {"cells": cells, "rows": rows}
    for position, (title, texts) in enumerate(margins.items(), 1):
        name, right = f"margin{position}", alt.value(width + _MARGIN * position)
        data[name] = pd.DataFrame({"row": row_of, "text": texts}).dropna().astype({"row": int})
        heading = alt.Chart(alt.sequence(0, 1)).mark_text(color=INK, align="right", text=title)
        layers += [
            source(name).mark_text(color=INK, align="right").encode(x=right, y=y, text="text:N"),
            heading.encode(x=right, y=alt.value(-8)),
        ]
    return alt.layer(*layers, width=width, height=max(row_height, _ROW) * len(rows)), data


def _rows(modality: pd.Series) -> pd.DataFrame:
    """Return each line's label, with a heading before each modality."""
    lines = []
    for name, own in modality.groupby(modality, sort=False):
        if name:
            lines.append((name, True))
        lines += [(attribute, False) for attribute in own.index]
    return pd.DataFrame(lines, columns=["label", "is_heading"]).reset_index(names="row")
