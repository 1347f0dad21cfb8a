"""A chart with its data kept beside it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd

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

    def spec(self) -> dict[str, Any]:
        """Return the Vega-Lite spec without data. It has no width if it can take any."""
        spec = spec_of(self.chart) | {"$schema": alt.SCHEMA_URL, "config": CONFIG}
        if not can_stretch(spec):
            spec["autosize"] = {"type": "pad"}
        elif isinstance(spec.get("height"), int):
            spec["autosize"] = {"type": "fit-x", "contains": "padding"}
        return spec

    def standalone(self) -> dict[str, Any]:
        """Return the spec with its data and a size, for a file."""
        spec = self.spec()
        if can_stretch(spec):
            spec["width"] = FULL_WIDTH // 2 if self.compact else FULL_WIDTH
        datasets = {
            name: json.loads(frame.to_json(orient="records")) for name, frame in self.data.items()
        }
        return spec | {"datasets": datasets, "background": "white", "padding": 8}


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
