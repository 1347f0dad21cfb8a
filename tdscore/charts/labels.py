"""Labels placed so that they cover neither each other nor the points."""

import unicodedata

import altair as alt
import numpy as np
import pandas as pd

from tdscore.charts.figure import source
from tdscore.charts.shortening import shortened
from tdscore.charts.theme import INK

_LINE, _LETTER, _CAPITAL, _LONGEST = 13, 6.0, 7.8, 22
_MOST_LABELS = 60
_COVERED = 5  # Covering a lesser mark costs as much as so many square pixels of another label.
_DIRECTIONS = np.array([(0, 1), (1, 0), (-1, 0), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])

Box = tuple[tuple[float, float], tuple[float, float]]


def half_size(text: str) -> np.ndarray:
    """Return half of a label's width and height, in pixels."""
    return np.array([sum(map(_width_of, text)), _LINE]) / 2


def _width_of(letter: str) -> float:
    if unicodedata.east_asian_width(letter) == "W":
        return 2 * _LETTER
    return _CAPITAL if letter.isupper() else _LETTER


def place_labels(
    points: pd.DataFrame,
    x: str,
    y: str,
    name: str,
    domain: Box,
    size: tuple[float, float],
    avoid: np.ndarray | None = None,
    *,
    rather_not: np.ndarray | None = None,
) -> pd.DataFrame:
    """Add `label`, `label_x` and `label_y`. Earlier rows choose first; some may not fit.

    `avoid` holds other marks to keep clear of, such as points along a line: (marks, 2). Of the
    places that are clear, a label takes the one that covers fewest of the marks `rather_not`.
    """
    origin = np.array([domain[0][0], domain[1][0]])
    scale = np.array(size) / np.ptp(domain, axis=1)
    points = points.head(_MOST_LABELS)
    pixels = (points[[x, y]].to_numpy(float) - origin) * scale
    short = shortened(map(str, points[name]), _LONGEST)
    texts = [short[text] for text in map(str, points[name])]
    centres = list(pixels) if avoid is None else [*pixels, *((avoid - origin) * scale)]
    halves = [np.array([3.0, 3.0])] * len(centres)
    crowd = np.empty((0, 2)) if rather_not is None else (rather_not - origin) * scale
    placed = np.full(pixels.shape, np.nan)
    for row, (point, text) in enumerate(zip(pixels, texts, strict=True)):
        half = half_size(text)
        options = np.vstack([point + _DIRECTIONS * (half + gap) for gap in (4, 15)])
        options = options.clip(half, np.maximum(np.array(size) - half, half))
        overlap = (half + np.array(halves) - np.abs(options[:, None] - np.array(centres))).clip(
            min=0
        )
        cost = overlap.prod(axis=2).sum(axis=1)
        if (is_clear := cost < 0.6 * half.prod()).any():
            n_covered = (np.abs(options[:, None] - crowd) < half + 2).all(axis=2).sum(axis=1)
            placed[row] = options[np.where(is_clear, cost + _COVERED * n_covered, np.inf).argmin()]
            centres.append(placed[row])
            halves.append(half)
    label_x, label_y = (placed / scale + origin).T
    return points.assign(label=texts, label_x=label_x, label_y=label_y).dropna(subset="label_x")


def label_layer(data: str) -> alt.Chart:
    return (
        source(data)
        .mark_text(color=INK, baseline="middle")
        .encode(alt.X("label_x:Q"), alt.Y("label_y:Q"), alt.Text("label:N"))
    )
