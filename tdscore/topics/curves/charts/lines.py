"""What the charts over time share: the stretch that is drawn, and names for lines and panels."""

from collections.abc import Iterable, Mapping

import altair as alt
import numpy as np
import pandas as pd
from scipy import ndimage

from tdscore.charts import parts
from tdscore.charts.figure import MAX_ROWS, thinned
from tdscore.charts.labels import Box, half_size
from tdscore.charts.shortening import shortened
from tdscore.charts.theme import Palette, scale_of
from tdscore.data import FloatArray, called
from tdscore.stats.grid import TimeAxis

# In pixels: the room around a label, and how far it may stand from its line.
_CLEARANCE, _REACH = 2, 10
_LONGEST_LABEL = 22


def drawn_rows(frame: pd.DataFrame, axis: TimeAxis, most: int = MAX_ROWS) -> pd.DataFrame:
    """Return the rows to draw of a frame over `axis`, each at its interval's middle."""
    inside = frame[frame["time"] < axis.drawn.span - axis.width / 2]
    return parts.at_midpoints(thinned(inside, most), axis)


def clock(axis: TimeAxis) -> str:
    """Name the time scale for a caption, and say where it is cut."""
    if axis.drawn == axis:
        return axis.label
    return f"{axis.label}, drawn to {axis.drawn.span:.0f} s, when 95% of trials have ended"


def panel_names(samples: Iterable[str], titles: Mapping[str, str] | None) -> dict[str, str]:
    """Map samples to short names. `titles` stand in for the names of some."""
    full = {sample: (titles or {}).get(sample, sample) for sample in samples}
    short = shortened(full.values())
    return {sample: short[title] for sample, title in full.items()}


def with_short_names(frame: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    return frame.assign(name=frame["product"].map(names))


def product_colour(names: dict[str, str], palette: Palette) -> alt.Color:
    """Colour the column `name` of `with_short_names` as its products are coloured."""
    return parts.legend_colour("name", scale_of(names.values(), palette.products(names)["range"]))


def panel_title(name: str, n_trials: int) -> str:
    return f"{called('product', name)} · n = {n_trials:,}"


def line_labels(
    curves: pd.DataFrame, field: str, spots: pd.DataFrame, domain: Box, size: tuple[float, float]
) -> pd.DataFrame:
    """Return a row of `spots` for each attribute with room, with `label`, `label_x` and `label_y`.

    A label stands beyond its line, as far from 0 as it can, and touches no line of `curves` and no
    other label. Where there is no such place, the legend names the line.
    """
    spots = spots.sort_values(field, key=abs, ascending=False).reset_index(drop=True)
    origin, scale = np.array(domain)[:, 0], np.array(size) / np.ptp(domain, axis=1)
    points = (spots[["time", field]].to_numpy(float) - origin) * scale
    across, names, heights = np.arange(size[0] + 1), [], []
    for name, own in curves.groupby("attribute"):
        names.append(name)
        heights.append(np.interp(across, *((own[["time", field]].to_numpy() - origin) * scale).T))
    lines, centres = np.array(heights), np.full(points.shape, np.nan)
    texts = shortened(spots["attribute"], _LONGEST_LABEL)
    taken: list[tuple[FloatArray, FloatArray]] = []
    for name, text in texts.items():
        rows, half = np.flatnonzero(spots["attribute"] == name), half_size(text) + _CLEARANCE
        own, is_below = names.index(name), spots[field].to_numpy()[rows] < 0
        x, y = points[rows, 0].clip(half[0], size[0] - half[0]), points[rows, 1]
        window, pixel = int(2 * half[0]) + 1, x.round().astype(int).clip(0, len(across) - 1)
        lows = ndimage.minimum_filter1d(lines, window)[:, pixel]
        highs = ndimage.maximum_filter1d(lines, window)[:, pixel]
        middle = np.where(is_below, lows[own] - half[1], highs[own] + half[1])
        bottom, top = np.minimum(middle - half[1], y), np.maximum(middle + half[1], y)
        is_free = ~np.delete((highs > bottom) & (lows < top), own, axis=0).any(axis=0)
        is_free &= (np.abs(middle - y) <= half[1] + _REACH) & (middle > 0) & (middle < size[1])
        options = np.column_stack([x, middle])
        for centre, other in taken:
            is_free &= (np.abs(options - centre) >= half + other).any(axis=1)
        if is_free.any():
            best = is_free.argmax()
            centres[rows[best]] = options[best]
            taken.append((options[best], half))
    label_x, label_y = (centres / scale + origin).T
    labelled = spots.assign(label=spots["attribute"].map(texts), label_x=label_x, label_y=label_y)
    return labelled.dropna(subset="label_x")
