"""Tables with a column for each moment: a 0/1 matrix, or slices."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tdscore.data import require
from tdscore.readers import roles
from tdscore.readers.inference.candidate import KEY, Candidate
from tdscore.readers.inference.names import weigh_column
from tdscore.readers.inference.trials import as_ratings, named_key, with_trials
from tdscore.readers.inference.weights import FEWEST_MOMENTS
from tdscore.readers.scores import parse_score
from tdscore.readers.states import parse_state
from tdscore.readers.time_units import moment_columns

_SAMPLE_ROWS = 500
_PERSISTENT = 0.6


def moments_in_columns(base: Candidate) -> Iterator[Candidate]:
    table, kind = base.table, base.corrections.kind
    found = moment_columns(table, base.having("moment") + base.free)
    columns = list(base.corrections.values or found or base.having("moment"))
    is_said = bool(
        base.corrections.layout or base.having("moment") or (kind and base.corrections.values)
    )
    if len(columns) < (1 if is_said else 2 if kind else 3):
        return
    reading = base.fork(dict.fromkeys(columns, "moment"))
    block = table.block(columns)[:: max(len(table) // _SAMPLE_ROWS, 1)]
    used = table.words_in(block)
    numbers = np.full(len(table.words), np.nan)
    numbers[used] = [parse_score(word) for word in table.words[used]]
    words = [word for word in table.words[used] if not table.is_blank(word)]
    is_numeric = 2 * np.isfinite(numbers[block]).sum() > np.count_nonzero(block) and all(
        word == "0" or np.isfinite(parse_score(word)) for word in words[:3]
    )
    is_switch = all(parse_state(word) in (0, 1) for word in words)
    moments = list(found.values())
    label = moments[0].label if moments else ""
    is_bare = label in ("", "t") or roles.role_of(label) == "time" or roles.is_liking(label)
    is_named = is_said or any(one.unit for one in moments) or roles.role_of(label) == "time"
    counts_time = any(one.time == 0 or one.time % 1 for one in moments)
    persists = _persists(numbers[block] if is_numeric else block, is_numeric)
    if not (kind or persists or ((is_named or counts_time) and is_bare)):
        return
    reading.weigh("time is named", is_named + (counts_time and is_bare) + (not is_numeric))
    reading.weigh("states last over many moments", persists)
    reading.names["time"] = columns, "in columns"
    if base.corrections.values is None:
        _refuse_gap_in_times(reading, columns)
    reading.take_named("attribute")
    is_matrix = kind != "tl" and (is_switch or bool(reading.column("attribute") and kind))
    reading.layout = base.corrections.layout or ("matrix" if is_matrix else "slices")
    if reading.layout == "matrix":
        yield from _with_attribute(reading)
        return
    for own in with_trials(reading, reading.free):
        if kind or not is_numeric:
            yield own.fork(kind=kind or "tds")
            continue
        values = numbers[block]
        is_whole = not np.nansum(values % 1)
        fades = not is_whole and pd.Series(values[:, -1]).median() < np.nanmedian(values) / 2
        yield from as_ratings(own, [label], fades=bool(fades), may_be_codes=is_whole)


def _persists(values: np.ndarray, is_numeric: bool) -> bool:
    """Whether neighbouring columns agree far better than distant ones, as moments do."""

    def change(lag: int) -> float:
        early, late = values[:, :-lag], values[:, lag:]
        return float((np.nan_to_num(np.abs(late - early)) if is_numeric else late != early).mean())

    n_columns = values.shape[1]
    return n_columns >= FEWEST_MOMENTS and change(1) < _PERSISTENT * change(n_columns // 2)


def _with_attribute(base: Candidate) -> Iterator[Candidate]:
    profile, key = base.profile, named_key(base)
    spare = [c for c in base.free[::-1] if c not in key and not profile[c].is_constant]
    spare = [c for c in spare if len(key) < 2 or not profile.fixes(key, c)]
    require(
        base.column("attribute") or spare or len(key) < 2,
        "The file has 0 and 1 over time, and no column that names the attribute. Add one, with a "
        "row for each attribute of each trial.",
    )
    spare.sort(key=lambda column: profile[column].is_numeric)
    for attribute in base.having("attribute") or spare[:4]:
        reading = base.fork({attribute: "attribute"}, kind=base.corrections.kind or "tds")
        weigh_column(reading, "attribute", attribute)
        # Row numbers, the attribute's code and sums over a row say nothing of the trial.
        n_attributes = profile[attribute].n_levels
        of_trials = [
            column
            for column in reading.free
            if profile.n_groups([column, attribute])
            >= 0.7 * len(profile[column].words) * n_attributes
        ]
        for own in with_trials(reading, of_trials):
            n_rows = profile.n_groups([*own.having(*KEY), attribute])
            own.weigh("values vary within trials", n_rows == len(own.table))
            yield own


def _refuse_gap_in_times(reading: Candidate, columns: list[str]) -> None:
    """Refuse a column amid the time columns that is no time. Skipping it would move events."""
    table, known = reading.table, {*reading.uses, *named_key(reading)}
    first, last = (table.columns.index(columns[end]) for end in (0, -1))
    for column in table.columns[first:last] if len(columns) > 2 else ():
        require(
            column in known or (table.headers[column] and roles.role_of(column)),
            f"The header “{column}” stands among times, and is no time. Correct it.",
        )
