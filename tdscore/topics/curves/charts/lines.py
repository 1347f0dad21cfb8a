"""What the charts over time share: the stretch that is drawn, and names for lines and panels."""

from collections.abc import Iterable
from itertools import takewhile

import altair as alt
import numpy as np
import pandas as pd
from scipy import ndimage

from tdscore.charts import parts
from tdscore.charts.figure import MAX_ROWS, thinned
from tdscore.charts.labels import shorten
from tdscore.charts.theme import Palette, scale_of
from tdscore.data import called
from tdscore.stats.grid import TimeAxis

_LABEL_HEIGHT, _LABEL_WIDTH = 22, 60


def drawn_rows(frame: pd.DataFrame, axis: TimeAxis, most: int = MAX_ROWS) -> pd.DataFrame:
    """Return the rows to draw of a frame over `axis`, each at its interval's middle."""
    inside = frame[frame["time"] < axis.drawn.span - axis.width / 2]
    return parts.at_midpoints(thinned(inside, most), axis)


def clock(axis: TimeAxis) -> str:
    """Name the time scale for a caption, and say where it is cut."""
    if axis.drawn == axis:
        return axis.label
    return f"{axis.label}, drawn to {axis.drawn.span:.0f} s, when 95% of trials have ended"


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Map names to ones that fit a label, by dropping the words that long ones all share."""
    full = list(dict.fromkeys(names))
    if len(full) < 2 or all(shorten(name) == name for name in full):
        return {name: name for name in full}
    words = [name.split(" ") for name in full]
    fewest = min(map(len, words))
    head = min(_n_shared(words), fewest - 1)
    tail = min(_n_shared([own[::-1] for own in words]), fewest - 1 - head)
    rests = [" ".join(own[head : len(own) - tail]) for own in words]
    return dict(zip(full, rests, strict=True))


def _n_shared(names: list[list[str]]) -> int:
    """Count the words with which all the names open."""
    places = (len(set(words)) == 1 for words in zip(*names, strict=False))
    return len(list(takewhile(bool, places)))


def with_short_names(frame: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    return frame.assign(name=frame["product"].map(names))


def product_colour(names: dict[str, str], palette: Palette) -> alt.Color:
    """Colour the column `name` of `with_short_names` as its products are coloured."""
    return parts.legend_colour(
        "name", scale_of(names.values(), palette.products(names)["range"]), 6
    )


def panel_title(name: str, n_trials: int) -> str:
    return f"{called('product', name)} · n = {n_trials:,}"


def clear_spots(
    curves: pd.DataFrame, line: str, field: str, top: float, size: tuple[float, float]
) -> pd.DataFrame:
    """Return, for each line that has one, its furthest row from 0 with room for a label beyond it.

    `top` is the span of values over the chart's height. The furthest rows come first.
    """
    if curves.empty:
        return curves
    table = curves.pivot(index=line, columns="time", values=field)
    height = table.to_numpy() * size[1] / top
    window = max(1, round(table.shape[1] * _LABEL_WIDTH / size[0]))
    lows = ndimage.minimum_filter1d(height, window)
    highs = ndimage.maximum_filter1d(height, window)
    floor = np.where(height < 0, height - _LABEL_HEIGHT, height)[:, None]
    crosses = (highs > floor) & (lows < floor + _LABEL_HEIGHT)
    crosses[np.diag_indices(len(table))] = False
    free = pd.DataFrame(~crosses.any(axis=1), table.index, table.columns).stack()
    spots = curves[free[pd.MultiIndex.from_frame(curves[[line, "time"]])].to_numpy()]
    return spots.sort_values(field, key=abs, ascending=False).drop_duplicates(line)
