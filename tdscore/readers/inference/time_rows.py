"""Tables with a row for each event: clicks, intervals and moments."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tdscore.data import FloatArray
from tdscore.readers import roles
from tdscore.readers.inference import clocks
from tdscore.readers.inference.candidate import KEY, Candidate
from tdscore.readers.inference.names import weigh_column
from tdscore.readers.inference.other_kinds import instead
from tdscore.readers.inference.placing import share_explained
from tdscore.readers.inference.trials import as_ratings, named_key, with_trials
from tdscore.readers.inference.weights import FEWEST_MOMENTS
from tdscore.readers.states import parse_state

_MOST_LABELS, _MOST_OPTIONS = 210, 4
_LATEST_FIRST_TIME = 20_000  # Later times are stamps of the day or the date.


@dataclass(frozen=True, eq=False)
class _Rows:
    """Each row's time and marker, and the free columns that change within a trial.

    `is_sure` says whether the order of the rows, or the headers, show which those are.
    """

    time: FloatArray
    markers: np.ndarray
    varying: list[str]
    is_sure: bool


def events(base: Candidate) -> Iterator[Candidate]:
    marked = clocks.marker_column(base)
    for clock in clocks.clocks(base, marked):
        start = base.fork(clock)
        start.take_named("attribute")
        if marked in start.free:
            is_rating = start.profile[marked].is_numeric or start.column("attribute")
            if start.is_open(role := "score" if is_rating else "attribute"):
                start.uses[marked] = role
        rows = _survey(start, marked)
        is_plain = (
            base.corrections.kind or marked or start.column("stop") or start.column("attribute")
        )
        if not is_plain and not np.fmin.reduce(rows.time) < _LATEST_FIRST_TIME:
            continue
        if _has_a_column_per_person(start, rows):
            is_ticked = all(start.profile[column].is_ticks for column in start.free)
            yield instead(
                start, "one attribute" if is_ticked else "time-intensity", 30, is_sure=True
            )
        for valued in _with_values(start, rows):
            ends = max((rows.markers == "start", rows.markers == "stop"), key=np.count_nonzero)
            of_trials = [column for column in valued.free if column not in rows.varying]
            for reading in with_trials(valued, of_trials, ends if ends.any() else None):
                yield from _of_its_kind(reading, rows)


def _has_a_column_per_person(reading: Candidate, rows: _Rows) -> bool:
    is_bare = not named_key(reading) and len(reading.numeric) == len(reading.free) >= 3
    is_one_series = len(rows.time) >= FEWEST_MOMENTS and bool((np.diff(rows.time) > 0).all())
    return is_bare and is_one_series and roles.role_of(reading.having("time", "start")[0]) == "time"


def _survey(reading: Candidate, marked: str | None) -> _Rows:
    profile, key = reading.profile, named_key(reading)
    time = clocks.times_in(reading, reading.having("time", "start")[0])
    markers = clocks.markers_in(reading, marked) if marked else np.full(len(time), "")
    others = [c for c in reading.free if c not in key and profile[c].n_levels]
    ratings = [c for c in others if c in reading.named("score") or roles.is_liking(c)]
    has_key = all(reading.column(role) or reading.named(role) for role in ("panelist", "product"))
    others = [c for c in others if c not in ratings and not (has_key and profile.fixes(key, c))]
    goes_on = (np.diff(time) >= 0) & (np.diff(profile.groups(key)) == 0)
    goes_on &= (markers[:-1] != "stop") & (markers[1:] != "start")
    is_in_order = len(goes_on) > 0 and goes_on.mean() >= 0.62

    def labels_trials(column: str) -> bool:
        own = profile[column]
        if is_in_order:  # A trial's own columns keep their value while its time runs on.
            changes = np.diff(own.level) != 0
            between = changes[~goes_on].mean() if not goes_on.all() else 0
            return bool(changes[goes_on].mean() <= 0.1 * max(between, 0.3))
        is_label = (own.is_whole or not own.is_numeric) and 2 * own.n_levels <= len(time)
        return is_label and bool(own.filled[markers != ""].all())

    varying = [column for column in others if not labels_trials(column)]
    return _Rows(time, markers, [*ratings, *varying], is_in_order)


def _with_values(base: Candidate, rows: _Rows) -> Iterator[Candidate]:
    """Yield each way to place the attribute, and its state or the rating."""
    profile, key = base.profile, named_key(base)
    spare = [c for c in base.free[::-1] if c not in key and profile[c].n_filled]
    spare.sort(key=lambda column: column not in rows.varying)
    switches = [c for c in spare if _holds_states(base, c)]
    worded = [c for c in spare if not profile[c].is_numeric and c not in switches]
    worded = [c for c in worded if profile[c].n_levels <= _MOST_LABELS and not profile[c].is_dated]
    is_said = base.corrections.kind == "tl" or not base.is_open("attribute")
    for attribute in [base.column("attribute")] if is_said else [*worded[:_MOST_OPTIONS], None]:
        start = base.fork({attribute: "attribute"} if attribute else {})
        if attribute and not is_said:
            start.weigh("values vary within trials", attribute in rows.varying)
        if attribute:
            weigh_column(start, "attribute", attribute)
        elif len(ticks := [c for c in switches if c in rows.varying]) > 1 and not base.column(
            "start"
        ):
            unticked = [c for c in switches if profile[c].scale.tolist() == [0]]
            yield start.fork(dict.fromkeys([*ticks, *unticked], "cata"))
            continue
        for score in _scores(start, rows, [c for c in spare if c != attribute]):
            reading = start.fork({score: "score"} if score else {})
            reading.weigh("values vary within trials", score in rows.varying)
            if attribute or (score and (base.corrections.kind or score not in switches)):
                yield reading


def _scores(reading: Candidate, rows: _Rows, spare: list[str]) -> list[str | None]:
    profile, kind = reading.profile, reading.corrections.kind
    if not reading.is_open("score"):
        return [reading.column("score")]
    liking = [c for c in spare if roles.is_liking(c) and profile[c].is_numeric]
    if reading.column("attribute") and kind != "tl" and not _is_liking(reading):
        if reading.column("start"):
            return [None]
        two_valued = [c for c in spare if _holds_states(reading, c) or profile[c].n_levels == 2]
        varying = [c for c in two_valued if c in rows.varying and profile[c].n_levels > 1]
        named = [c for c in reading.named("score") if c in two_valued or not varying]
        key = named_key(reading)
        doubtful = [c for c in two_valued if not (rows.is_sure or profile.fixes(key, c))]
        return [*named[:1]] or [*(varying or doubtful)[:_MOST_OPTIONS], None]
    numeric = [
        c for c in spare if profile[c].is_numeric and (c in rows.varying or not rows.is_sure)
    ]
    liking.sort(key=lambda column: "overall" not in column.lower())
    return [*(liking or reading.named("score")[:1] or numeric[:_MOST_OPTIONS])] or [None]


def _holds_states(reading: Candidate, column: str) -> bool:
    own = reading.profile[column]
    return 1 <= own.n_levels <= 6 and all(parse_state(w) in (0, 1) for w in own.filled_words)


def _usual_attributes(reading: Candidate) -> list[str]:
    """Return the attributes, or just the one that nearly all rows name, beside a mistyped few."""
    own = reading.profile[reading.having("attribute")[0]]
    counts = {
        w: n for w, n in zip(own.words, own.counts, strict=True) if w and not roles.marker_of(w)
    }
    return [word for word, n in counts.items() if n >= 0.9 * sum(counts.values())] or list(counts)


def _is_liking(reading: Candidate) -> bool:
    names = _usual_attributes(reading)
    return bool(names) and all(map(roles.is_liking, names))


def _of_its_kind(reading: Candidate, rows: _Rows) -> Iterator[Candidate]:
    profile, key = reading.profile, reading.having(*KEY)
    kind, attribute, score = (
        reading.corrections.kind,
        reading.column("attribute"),
        reading.column("score"),
    )
    trial, n_trials = profile.groups(key), profile.n_groups(key)
    if not kind and n_trials == len(trial) > 1:
        return  # One time for each tasting is a response time.
    clocks.weigh_clock(reading, rows.time, rows.markers, trial)
    reading.names["time"] = [], f"in “{reading.having('time', 'start')[0]}”"
    is_scored = bool(score and profile[score].is_numeric and not _holds_states(reading, score))
    has_several = bool(attribute) and len(_usual_attributes(reading)) > 1
    is_rating = not attribute or _is_liking(reading) or (is_scored and not has_several)
    is_rating = kind == "tl" or (is_rating and not kind and not reading.having("cata"))
    is_switched = bool(score and has_several and len(profile[score].words) > 1 and not is_rating)
    is_grid = is_switched and _is_full_grid(reading, rows)
    if reading.corrections.layout or reading.column("start"):
        reading.layout = reading.corrections.layout or "intervals"
    else:
        is_stepped = is_grid if is_switched else _has_a_row_per_step(reading, rows, trial)
        is_stepped &= not (rows.markers != "").any()
        reading.layout = "moments" if is_stepped or reading.having("cata") else "clicks"
    if is_rating:
        fades = bool(score and 0 in profile[score].scale[:1]) and clocks.is_grid(rows.time)
        yield from as_ratings(reading, [score or ""], fades=fades)
    elif is_scored and is_grid and not kind:
        # TDS may score the intensity of each dominant attribute, but does not rate them all along.
        is_sure = not reading.has("times may be occasions")
        yield instead(reading, "time-intensity", 0, is_sure=is_sure)
    else:
        # A long table of scores has one row for each attribute of each tasting.
        n_cells = n_trials * profile[attribute].n_levels if attribute and n_trials > 2 else np.inf
        is_once_each = profile.n_groups([*key, attribute]) == len(trial) >= 0.9 * n_cells
        reading.weigh("times may be occasions", 3 * (is_once_each and not reading.column("start")))
        yield _with_overall_liking(reading.fork(kind=kind or "tds"), trial)


def _with_overall_liking(reading: Candidate, trial: np.ndarray) -> Candidate:
    """Use a column of liking that has one score for each trial, on all its rows or on one."""
    before = share_explained(reading)
    for column in filter(roles.is_liking, reading.free):
        own = reading.profile[column]
        scores = np.unique([trial[own.filled], own.level[own.filled]], axis=1)
        if own.n_levels > 1 and scores.shape[1] == len(set(scores[0])):
            reading.uses[column] = "liking"
    reading.weigh("columns are explained", share_explained(reading) - before)
    return reading


def _has_a_row_per_step(reading: Candidate, rows: _Rows, trial: np.ndarray) -> bool:
    """Tell moments, with a row at each step of an even grid, from clicks at each change."""
    moments = np.unique(rows.time[np.isfinite(rows.time)])
    if reading.column("duration") or reading.corrections.options.duration or len(moments) < 3:
        return False
    order = np.lexsort((rows.time, trial))
    steps = np.diff(rows.time[order])[np.diff(trial[order]) == 0]
    return len(steps) >= 4 and np.isclose(steps, np.diff(moments).min(), rtol=0.02).mean() > 0.8


def _is_full_grid(reading: Candidate, rows: _Rows) -> bool:
    """Whether every attribute has a row at every moment."""
    attribute = reading.profile[reading.having("attribute")[0]]
    is_usual = attribute.counts >= np.median(attribute.counts) / 5
    is_event = (rows.markers == "") & is_usual[attribute.level]
    moment = np.unique(rows.time[is_event], return_inverse=True)[1]
    names = np.unique(attribute.level[is_event], return_inverse=True)[1]
    n_names = names.max(initial=0) + 1
    if len(moment) < 2 * n_names or (moment.max() + 1) * n_names > 2 * len(moment):
        return False
    counts = np.bincount(moment * n_names + names, minlength=(moment.max() + 1) * n_names)
    grid = counts.reshape(-1, n_names)
    return bool((np.ptp(grid, axis=1) <= grid.max(axis=1) // 10).mean() > 0.8)
