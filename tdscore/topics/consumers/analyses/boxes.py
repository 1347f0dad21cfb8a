"""How each product's scores spread over the scale, with the top-two and bottom-two boxes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from tdscore.data import (
    LikingScores,
    Note,
    Outcome,
    Result,
    analysis,
    called,
    described,
    in_a_headline,
    listing,
    require,
)

_WHOLE_SCALES = ((1, 9), (0, 10), (0, 100))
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


def known_scale(liking: LikingScores) -> tuple[float, float] | None:
    """Return the ends that the file states or the scores span. 3 to 7 could be of 1–7 or 1–9."""
    used = liking.ratings["score"].min(), liking.ratings["score"].max()
    if liking.scale and liking.scale[0] <= used[0] and used[1] <= liking.scale[1]:
        return liking.scale
    return used if used in _WHOLE_SCALES else None


@analysis
def liking_boxes(
    liking: LikingScores, lowest: float | None = None, highest: float | None = None
) -> LikingBoxes:
    """Count the scores of `liking` at each point of a scale from `lowest` to `highest`.

    An end that is not given comes from the file's labels or header, or from scores that span 1–9,
    0–10 or 0–100. Without both ends there is only the distribution, and the boxes' shares are NaN.
    A scale of over 11 points is cut into nine equal bands.
    """
    scores, known = liking.scores["score"], known_scale(liking)
    is_known = bool(known) or None not in (lowest, highest)
    start, end = known or (np.floor(scores.min()), np.ceil(scores.max()))
    low, high = start if lowest is None else lowest, end if highest is None else highest
    used = f"Scores run from {scores.min():g} to {scores.max():g}"
    require(scores.between(low, high).all(), f"{used}. Set the scale's ends to hold them.")
    require(
        high - low >= 3 or not is_known,
        "Top-two and bottom-two boxes need a scale of four points or more.",
    )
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
    if is_known:
        outcome = described(
            _largest(boxes["top_two"], "top"),
            _largest(boxes["bottom_two"], "bottom"),
            f"The scale runs from {low:g} to {high:g}.",
            method="Top-two and bottom-two boxes",
        )
    else:
        boxes[["top_two", "bottom_two"]] = np.nan
        outcome = Outcome(
            "cannot tell",
            "Enter the two ends of the scale to get the top-two box.",
            details=(f"{used}, but the scale may be longer.",),
        )
    shares = counts.div(n, axis=0).rename_axis(columns="box").stack().rename("share").reset_index()
    shares.insert(2, "score", np.take(labels, shares["box"]))
    notes = []
    if n.min() < 0.9 * len(liking.people):
        notes.append(
            Note("Not everyone rated every product, and shares are not adjusted for that.")
        )
    return LikingBoxes(
        boxes.reset_index(),
        shares,
        len(liking.people),
        outcome=outcome,
        method=f"Scores were counted in {len(labels)} boxes from {low:g} to {high:g}.",
        settings={"lowest": low, "highest": high} if is_known else {},
        notes=tuple(notes),
    )


def _boxes_of(scores: pd.Series, low: float, high: float) -> tuple[np.ndarray, list[str]]:
    """Return each score's box, and the boxes' labels.

    A score halfway between two points, such as a mean of replicates, goes towards the middle.
    """
    if high - low >= _MOST_POINTS:
        edges = np.linspace(low, high, _BANDS_OF_A_LINE + 1)
        labels = [f"{start:.3g}–{end:.3g}" for start, end in pairwise(edges)]
        return np.digitize(scores, edges[1:-1]), labels
    steps = scores - low
    box = np.where(scores > (low + high) / 2, np.ceil(steps - 0.5), np.floor(steps + 0.5))
    return box.astype(int), [f"{low + step:g}" for step in range(round(high - low) + 1)]


def _largest(shares: pd.Series, end: str) -> str:
    if not shares.max():
        return f"No score is in the {end}-two box."
    leaders = [called("product", name) for name in shares.index[shares == shares.max()]]
    return in_a_headline(
        lambda n: f"The {end}-two box is largest for {listing(leaders, n)} ({shares.max():.0%})."
    )
