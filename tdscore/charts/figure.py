"""A chart with its data kept beside it."""

import json
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import altair as alt
import pandas as pd

from tdscore.charts.shortening import with_short_labels
from tdscore.charts.theme import CONFIG, FULL_WIDTH

MAX_ROWS = 25_000
Spec = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Figure:
    """`chart`, in Altair or as a spec, refers by name to the frames of `data`, of fixed columns.

    Building on names keeps Altair's global data transformer, which threads race on, out of it.
    `caption` states n and how to read the figure, and `hint` what to do with it where it is live.
    `pick` is the column that a click selects, and a `compact` figure fills half a row.
    """

    title: str
    chart: Any
    data: dict[str, pd.DataFrame]
    caption: str
    pick: str = ""
    compact: bool = False
    hint: str = ""
    has_heading: bool = False

    def titled(self) -> "Figure":
        """Return the figure with its title and caption drawn in it, to be read without its page."""
        return replace(self, has_heading=True)

    def spec(self) -> dict[str, Any]:
        """Return the Vega-Lite spec without data. It has no width if it can take any."""
        spec = with_short_labels(spec_of(self.chart), self.data.values())
        spec |= {"$schema": alt.SCHEMA_URL, "config": CONFIG}
        if not can_stretch(spec):
            spec["autosize"] = {"type": "pad"}
        elif isinstance(spec.get("height"), int):
            spec["autosize"] = {"type": "fit-x", "contains": "padding"}
        return spec

    def standalone(self, *, data_as_text: bool = False) -> dict[str, Any]:
        """Return the spec with its data and a size, for a file.

        Vega also takes a table as JSON text, which is not copied row by row on its way there.
        """
        spec = self.spec()
        if can_stretch(spec):
            spec["width"] = FULL_WIDTH // 2 if self.compact else FULL_WIDTH
        datasets = {
            name: frame.to_json(orient="records", force_ascii=False)
            for name, frame in self.data.items()
        }
        if not data_as_text:
            datasets = {name: json.loads(rows) for name, rows in datasets.items()}
        if self.has_heading:
            spec = self._under_heading(spec)
        return spec | {"datasets": datasets, "background": "white", "padding": 8}

    def _under_heading(self, spec: Spec) -> Spec:
        line = 70 if self.compact else 130
        heading = {
            "text": textwrap.wrap(self.title, line * 3 // 4),
            "subtitle": textwrap.wrap(self.caption, line),
            "fontSize": 15,
            "frame": "bounds",
            "offset": 12,
        }
        if "title" not in spec:
            return spec | {"title": heading}
        outer = {name: spec.pop(name) for name in ("$schema", "config")}
        spec.pop("autosize", None)
        return outer | {"title": heading, "vconcat": [spec]}


def spec_of(chart: Any) -> Spec:
    """Return the Vega-Lite of an Altair object, or a spec as it is."""
    if isinstance(chart, dict):
        return chart
    return chart.to_dict(validate=False, context={"top_level": False})


def in_rows(figures: Sequence[Figure]) -> list[list[Figure]]:
    """Lay figures out in order, with compact ones two to a row."""
    rows: list[list[Figure]] = []
    for figure in figures:
        if figure.compact and rows and [other.compact for other in rows[-1]] == [True]:
            rows[-1].append(figure)
        else:
            rows.append([figure])
    return rows


def can_stretch(spec: dict[str, Any]) -> bool:
    return "width" not in spec and not spec.keys() & {"concat", "hconcat", "vconcat", "facet"}


def source(name: str) -> alt.Chart:
    return alt.Chart(alt.NamedData(name))


def thinned(frame: pd.DataFrame, most: int = MAX_ROWS, along: str | None = "time") -> pd.DataFrame:
    """Keep about 100 points a line and at most `most` rows, dropping `along` values evenly."""
    position = frame[along].rank(method="dense") - 1 if along else pd.RangeIndex(len(frame))
    every = max(-(-len(frame) // most), frame[along].nunique() // 100 if along else 1, 1)
    return frame if every == 1 else frame[position % every == 0]
