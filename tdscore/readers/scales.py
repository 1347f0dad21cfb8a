"""Scores on their scale: codes for "missing", values far outside, and scales that run backwards."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tdscore.data import BoolArray, FloatArray, IntArray, Note, count, listing, require
from tdscore.readers.identities import Reading
from tdscore.readers.scores import MISSING_CODES, parse_score

_USUAL_TOPS = (5, 7, 9, 10, 15, 100)
_LONGEST_SHORT_SCALE = 20
_MOST_ROWS_IN_A_NOTE = 1000
_MANY_BLANKS = 0.2
_OPPOSED = -0.3
_FEWEST_TO_SEE_RANKS = 6


def read_scores(
    reading: Reading, columns: Sequence[str], rows: IntArray | None = None
) -> FloatArray:
    """Return a row × column array of scores, checked against the scale of their bulk.

    `rows` has each cell's source row, where that is not its table row's.
    """
    scores = reading.table.numbers(columns, parse_score)
    rows = np.broadcast_to(reading.table.rows[:, None], scores.shape) if rows is None else rows
    bulks = np.array([_bulk(column) for column in scores.T]).reshape(-1, 2)
    if np.isnan(bulks).all():
        return scores
    # One attribute may use little of the scale, and one column may have a scale of its own.
    low = np.fmin(bulks[:, 0], np.nanmin(bulks[:, 0]))
    top = np.fmax(bulks[:, 1], np.nanquantile(bulks[:, 1], 0.75, method="higher"))
    is_far = (scores > np.maximum(2 * top, 10)) | ((scores < 0) & (low >= 0) & (top > 2))
    is_far &= (top <= _LONGEST_SHORT_SCALE) | (scores < 0) | (scores > 100)
    is_far |= scores < -np.maximum(2 * np.maximum(top, -low), 5)
    if not is_far.any():
        return scores
    is_code = is_far & np.isin(scores, MISSING_CODES)
    codes = listing(f"{code:g}" for code in np.unique(scores[is_code]))
    note_cells(reading, f"Codes for no answer ({codes}), read as missing", is_code, rows)
    is_odd = is_far & ~is_code
    if is_odd.any() and _drops_odd_values(reading, scores, is_odd, columns, rows):
        note_cells(reading, "Values far off the scale, read as missing", is_odd, rows)
        is_code |= is_odd
    scores[is_code] = np.nan
    return scores


def with_blanks_settled(reading: Reading, scores: FloatArray) -> FloatArray:
    """Ask whether many blanks mean 0, as they do in rate-all-that-apply, and fill them if so."""
    is_blank = np.isnan(scores)
    is_answered = np.count_nonzero(~is_blank, axis=1) > 0
    if reading.plan.corrections.kind or not is_answered.any() or np.nanmin(scores) != 1:
        return scores
    if (share := np.median(is_blank[is_answered].mean(axis=0))) <= _MANY_BLANKS:
        return scores
    text = f"About {share:.0%} of the intensities are blank, and none is 0. What is a blank?"
    meanings = {"Not perceived, so 0 (rate-all-that-apply)": 0.0, "Not asked, so missing": np.nan}
    blank = reading.doubts.choose("blanks", text, meanings)
    return np.where(is_blank & is_answered[:, None], blank, scores)


def note_cells(reading: Reading, text: str, marked: BoolArray, rows: IntArray) -> None:
    if n_cells := int(marked.sum()):
        listed = np.unique(rows[marked])[:_MOST_ROWS_IN_A_NOTE]
        reading.notes.append(Note(f"{text}: {n_cells:,}.", tuple(listed.tolist())))


def _bulk(scores: FloatArray) -> tuple[float, float]:
    """Return the lowest and highest score, without codes and without a few beyond a wide gap."""
    points, counts = np.unique(scores[~np.isnan(scores)], return_counts=True)
    is_code = np.isin(points, MISSING_CODES) & ((points != -1) | ((points < 0).sum() == 1))
    points, counts = points[~is_code], counts[~is_code]
    if not len(points):
        return np.nan, np.nan
    few = max(0.03 * counts.sum(), 1) if counts.sum() >= 3 else 0
    below, n_above = points[:-1], counts.sum() - counts.cumsum()[:-1]
    is_gap = (points[1:] > np.maximum(2 * below, 10)) & (n_above <= few)
    is_gap &= (below <= _LONGEST_SHORT_SCALE) | (points[1:] > 100)
    top = below[is_gap.argmax()] if is_gap.any() else points[-1]
    is_stray = counts.sum() >= 20 and counts[points < 0].sum() <= few and points[0] <= -1
    return (0.0 if is_stray and points[-1] >= 0 else points[0]), top


def _drops_odd_values(
    reading: Reading, scores: FloatArray, is_odd: BoolArray, columns: Sequence[str], rows: IntArray
) -> bool:
    row, column = np.argwhere(is_odd)[0]
    others = scores[~is_odd & ~np.isin(scores, MISSING_CODES)]
    text = (
        f"Row {rows[row, column]}, column “{columns[column]}”: {scores[row, column]:g} is far off "
    )
    text += f"the scale of the others ({np.nanmin(others):g}–{np.nanmax(others):g})"
    n_more = int(is_odd.sum()) - 1
    text += f", like {count(n_more, 'more value')}." if n_more else "."
    meanings = {"Treat as missing": True, "Keep as it is": False}
    key = f"value:{columns[column]}:{scores[row, column]:g}"
    hint = "Correct the file, or answer with read_files(ask=…)."
    return reading.doubts.choose(key, f"{text} What should be done?", meanings, hint)


def reversed_if_asked(reading: Reading, scores: pd.Series) -> pd.Series:
    if not (ends := reading.plan.options.reverse):
        return scores
    lowest, highest = sorted(ends)
    require(
        scores.dropna().between(lowest, highest).all(),
        f"The scale is said to run from {lowest:g} to {highest:g}, but the scores run from "
        f"{scores.min():g} to {scores.max():g}.",
    )
    return lowest + highest - scores


def ranks_turned(reading: Reading, ratings: pd.DataFrame) -> pd.DataFrame:
    """Ask whether 1…k once each from every consumer are ranks, and reverse them if 1 is best."""
    scores = ratings["score"]
    if reading.plan.options.reverse or scores.min() != 1:
        return ratings
    by_consumer = scores.groupby([ratings[c] for c in ("consumer", "condition") if c in ratings])
    if by_consumer.ngroups < _FEWEST_TO_SEE_RANKS or (scores != by_consumer.rank()).mean() > 0.05:
        return ratings
    text = "Each consumer numbers the products from 1, as in a ranking."
    if reading.plan.corrections.kind:
        reading.notes.append(Note(f"{text} If 1 is the most liked, reverse the scale."))
        return ratings
    meanings = {"Rank 1": True, "The highest number": False}
    if not reading.doubts.choose("ranks", f"{text} Which is the most liked?", meanings):
        return ratings
    reading.notes.append(Note("Ranks are reversed, so that high means liked."))
    return ratings.assign(score=by_consumer.transform("size") + 1 - scores)


def one_way_round(reading: Reading, likings: pd.DataFrame) -> pd.DataFrame:
    """Where measures of liking oppose each other, ask which is reversed, and turn it."""
    correlations = likings.corr(min_periods=10).iloc[0]
    is_opposed = correlations < min(_OPPOSED, -3 / np.sqrt(len(likings)))
    if reading.plan.options.reverse or not is_opposed.any():
        return likings
    sides = [list(likings.columns[is_opposed]), list(likings.columns[correlations > -_OPPOSED])]
    sides.sort(key=len)
    meanings: dict[str, list[str]] = {f"In {listing(side)}": side for side in sides}
    meanings["In neither"] = []
    text = f"High scores in {listing(sides[0])} go with low ones in {listing(sides[1])}."
    text += " Where does low mean liked?"
    turned = likings.copy()
    for measure in reading.doubts.choose("reversed", text, meanings):
        lowest, highest = _ends(likings[measure])
        turned[measure] = lowest + highest - likings[measure]
        note = f"“{measure}” is reversed ({lowest:g}–{highest:g}), so that high means liked."
        reading.notes.append(Note(note))
    return turned


def _ends(scores: pd.Series) -> tuple[float, float]:
    if scores.min() < 0:
        return -scores.abs().max(), scores.abs().max()
    highest = next((top for top in _USUAL_TOPS if top >= scores.max()), scores.max())
    return (1 if scores.min() >= 1 and highest < 15 else 0), highest
