"""How each product's scores spread over the scale, with the top-two and bottom-two boxes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from tdscore.data import LikingScores, Note, Result, analysis, called, listing, require

_USUAL_SCALES = ((1, 5), (1, 7), (1, 9), (1, 10), (0, 10), (0, 15), (0, 100))
_MOST_POINTS = 11
_BANDS_OF_A_LINE = 9


@dataclass(frozen=True, eq=False)
class LikingBoxes(Result):
    """`boxes`: product, n, top_two, bottom_two, as shares; the highest top-two first.

    `distribution`: product, box (from 0), score (its label), share.
    """

    boxes: pd.DataFrame
    distribution: pd.DataFrame
    n_consumers: int


def likely_scale(liking: LikingScores) -> tuple[float, float]:
    """Return the ends of the shortest usual scale that holds every score."""
    low, high = liking.ratings["score"].min(), liking.ratings["score"].max()
    if low < 0:
        end = float(np.ceil(max(-low, high)))
        return -end, end
    if low == 0 and 3 < high < 10:
        return 0, float(np.ceil(high))
    fitting = (scale for scale in _USUAL_SCALES if scale[0] <= low and high <= scale[1])
    return next(fitting, (0, float(np.ceil(high))))


@analysis
def liking_boxes(
    liking: LikingScores, lowest: float | None = None, highest: float | None = None
) -> LikingBoxes:
    """Count the scores of `liking` at each point of a scale from `lowest` to `highest`.

    An end that is not given is inferred. A scale of over 11 points is cut into nine equal bands.
    """
    likely_lowest, likely_highest = likely_scale(liking)
    low = likely_lowest if lowest is None else lowest
    high = likely_highest if highest is None else highest
    scores = liking.scores["score"]
    require(
        scores.between(low, high).all(),
        f"Scores run from {scores.min():g} to {scores.max():g}. Set the scale's ends to hold them.",
    )
    require(high - low >= 3, "Top-two and bottom-two boxes need a scale of four points or more.")
    box, labels = _boxes_of(scores, low, high)
    counts = pd.crosstab(liking.scores["product"], box)
    counts = counts.reindex(index=liking.products, columns=range(len(labels)), fill_value=0)
    n = counts.sum(axis=1)
    boxes = pd.DataFrame(
        {
            "n": n,
            "top_two": counts.iloc[:, -2:].sum(axis=1) / n,
            "bottom_two": counts.iloc[:, :2].sum(axis=1) / n,
        }
    ).sort_values("top_two", ascending=False, kind="stable")
    shares = counts.div(n, axis=0).rename_axis(columns="box").stack().rename("share").reset_index()
    shares.insert(2, "score", np.take(labels, shares["box"]))
    notes = []
    if (lowest is None and scores.min() > low) or (highest is None and scores.max() < high):
        notes.append(Note("The scale is inferred, since nobody used one of its ends."))
    if n.min() < 0.9 * len(liking.people):
        notes.append(
            Note("Not everyone rated every product, and shares are not adjusted for that.")
        )
    return LikingBoxes(
        boxes.reset_index(),
        shares,
        len(liking.people),
        finding=(
            f"On a scale from {low:g} to {high:g}, {_largest(boxes['top_two'], 'top')}, and "
            f"{_largest(boxes['bottom_two'], 'bottom')}. These shares are not tested."
        ),
        method=f"Scores were counted in {len(labels)} boxes from {low:g} to {high:g}.",
        settings={"lowest": low, "highest": high},
        notes=tuple(notes),
    )


def _boxes_of(scores: pd.Series, low: float, high: float) -> tuple[np.ndarray, list[str]]:
    """A score halfway between two points, such as a mean of replicates, goes towards the middle."""
    if high - low >= _MOST_POINTS:
        edges = np.linspace(low, high, _BANDS_OF_A_LINE + 1)
        labels = [f"{start:.3g}–{end:.3g}" for start, end in pairwise(edges)]
        return np.digitize(scores, edges[1:-1]), labels
    steps = scores - low
    box = np.where(scores > (low + high) / 2, np.ceil(steps - 0.5), np.floor(steps + 0.5))
    return box.astype(int), [f"{low + step:g}" for step in range(round(high - low) + 1)]


def _largest(shares: pd.Series, end: str) -> str:
    if not shares.max():
        return f"no score is in the {end} two boxes"
    leaders = [called("product", name) for name in shares.index[shares == shares.max()]]
    return f"the {end}-two share is largest for {listing(leaders, 3)} ({shares.max():.0%})"
