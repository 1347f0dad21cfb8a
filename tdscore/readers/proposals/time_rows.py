"""Tables with a row for each event: clicks, intervals and moments."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from tdscore.data import BoolArray, DataError, FloatArray, name_key
from tdscore.readers import roles
from tdscore.readers.plan import how_to_name
from tdscore.readers.proposals import time_evidence as evidence
from tdscore.readers.proposals.draft import Draft
from tdscore.readers.proposals.ratings_over_time import TIME_INTENSITY, settle_rating
from tdscore.readers.proposals.time_finding import find_times
from tdscore.readers.proposals.trial_key import find_trial_key, named_identities

_MOST_LABELS = 210
_NO_ATTRIBUTE = "None: the rows hold ratings"


@dataclass(frozen=True, eq=False)
class _Rows:
    """Each row's time and marker, and the free columns that change within a trial."""

    time: FloatArray
    markers: np.ndarray
    varying: list[str]
    is_sure: bool
    """Whether the order of the rows or the headers show which columns vary."""

    @property
    def is_event(self) -> BoolArray:
        return self.markers == ""


def place_time_rows(draft: Draft) -> bool:
    """Place every column and return True, if the table has a row for each timed event."""
    marked = evidence.marker_column(draft)
    if not find_times(draft, marked):
        return False
    draft.take_named("attribute")
    if marked in draft.free:
        is_rating = draft.profile[marked].is_numeric or draft.column("attribute")
        if draft.is_open(role := "score" if is_rating else "attribute"):
            draft.uses[marked] = role
    rows = _survey(draft, marked)
    _refuse_column_per_person(draft, rows)
    if not _place_values(draft, rows):
        return False
    draft.layout = draft.layout or _layout(draft, rows)
    of_trials = [column for column in draft.free if column not in rows.varying]
    ends = max((rows.markers == "start", rows.markers == "stop"), key=np.count_nonzero)
    find_trial_key(draft, of_trials, ends if ends.any() else None)
    return True


def _survey(draft: Draft, marked: str | None) -> _Rows:
    time = evidence.times_in(draft, (draft.having("time") or draft.having("start"))[0])
    markers = evidence.markers_in(draft, marked) if marked else np.full(len(time), "")
    identities = named_identities(draft)
    others = [c for c in draft.free if c not in identities and draft.profile[c].n_levels]
    has_key = all(draft.column(role) or draft.named(role) for role in ("panelist", "product"))
    if has_key:
        others = [
            c for c in others if not draft.profile.fixes(identities, c) or _is_rating(draft, c)
        ]
    goes_on = evidence.running_on(draft, time, markers)
    if goes_on is not None:
        varying = [c for c in others if not evidence.holds_through(draft, c, goes_on)]
    elif has_key and not _has_twin_trials(draft, identities, time, markers):
        varying = others
    else:
        varying = [c for c in others if not _may_label_trials(draft, c, markers)]
    varying += [c for c in others if c not in varying and _is_rating(draft, c)]
    return _Rows(time, markers, varying, is_sure=has_key or goes_on is not None)


def _is_rating(draft: Draft, column: str) -> bool:
    return column in draft.named("score") or (
        roles.is_liking(column) and draft.profile[column].is_numeric
    )


def _has_twin_trials(
    draft: Draft, identities: list[str], time: FloatArray, markers: np.ndarray
) -> bool:
    """Whether the named columns leave several trials under one name."""
    if (is_stop := markers == "stop").any():
        return bool(np.bincount(draft.profile.groups(identities)[is_stop]).max() > 1)
    group = draft.profile.groups([*identities, *draft.having("attribute")])
    order = np.lexsort((time, group))
    stops = draft.having("stop")
    reach = evidence.times_in(draft, stops[0])[order] if stops else time[order] + 1e-9
    overlaps = (np.diff(group[order]) == 0) & (time[order][1:] < reach[:-1])
    return bool(overlaps.sum() > 0.03 * len(overlaps))


def _may_label_trials(draft: Draft, column: str, markers: np.ndarray) -> bool:
    own = draft.profile[column]
    is_label = not own.is_numeric or own.is_whole
    is_marked = own.filled[markers != ""].all()
    return is_label and is_marked and 2 * own.n_levels <= len(own.level)


def _refuse_column_per_person(draft: Draft, rows: _Rows) -> None:
    numeric = [column for column in draft.free if draft.profile[column].is_numeric]
    has_labels = (
        len(numeric) < len(draft.free) or named_identities(draft) or draft.column("attribute")
    )
    if has_labels or len(numeric) < 3 or not (np.diff(rows.time) > 0).all():
        return
    if not all(evidence.holds_states(draft, column) for column in numeric):
        raise DataError(TIME_INTENSITY)
    raise DataError(
        "The file has a row for each moment and columns of 0 and 1, but does not name the "
        "panelist, product and attribute of each. Put all the attributes in one table, with the "
        "columns Panelist, Product, Attribute, Time and State."
    )


def _place_values(draft: Draft, rows: _Rows) -> bool:
    """Place the attribute, and its state or the rating. Return False if there is neither."""
    if draft.kind != "tl":
        _find_attribute(draft, rows)
    attribute = draft.column("attribute")
    names = _usual_names(draft, attribute) if attribute else []
    if draft.kind in ("tds", "tcata"):
        _find_state(draft, rows)
        return True
    if draft.kind == "tl" or (names and all(map(roles.is_liking, names))):
        _find_rating(draft, rows)
        draft.kind = "tl"
        return True
    _find_state(draft, rows)
    if draft.having("cata"):
        return True
    score = draft.column("score")
    is_state = score and (
        evidence.holds_states(draft, score) or not draft.profile[score].is_numeric
    )
    if is_state and attribute:
        return True
    if len(names) > 1:
        # TDS may score the intensity of each dominant attribute, but does not rate them all along.
        if score and _is_full_grid(draft, rows):
            raise DataError(TIME_INTENSITY)
        return True
    _find_rating(draft, rows)
    if not (score := draft.column("score")):
        return bool(attribute)
    own = draft.profile[score]
    fades = bool(len(own.scale)) and own.scale[0] == 0 and evidence.is_grid(rows.time)
    may_be = ("static",) if rows.is_event.all() else ()
    return settle_rating(draft, [score, *names], fades=fades, may_be=may_be)


def _usual_names(draft: Draft, attribute: str) -> list[str]:
    """Return the attributes, or just the one that nearly all rows name, beside a mistyped few."""
    own = draft.profile[attribute]
    counts: Counter[str] = Counter()
    for word, n_rows in zip(own.words, own.counts, strict=True):
        if word and not roles.marker_of(word):
            counts[name_key(word)] += n_rows
    usual = [name for name, n_rows in counts.items() if n_rows >= 0.9 * counts.total()]
    return usual or list(counts)


def _find_attribute(draft: Draft, rows: _Rows) -> None:
    if not draft.is_open("attribute"):
        return
    spare = [
        c for c in draft.free if c not in named_identities(draft) and draft.profile[c].n_filled
    ]
    labels = [
        column
        for column in (spare if not rows.is_sure else [c for c in spare if c in rows.varying])
        if 1 < draft.profile[column].n_levels <= _MOST_LABELS
        and not draft.profile[column].is_numeric
        and not evidence.holds_states(draft, column)
        and not evidence.holds_times(draft, column)
    ]
    if not labels and any(evidence.holds_states(draft, column) for column in rows.varying):
        # Rows that run through the moments of one attribute after another keep it meanwhile.
        labels = [c for c in spare if not draft.profile[c].is_numeric and c not in rows.varying]
    elif not labels and not rows.varying:
        labels = [c for c in spare if not draft.profile[c].is_numeric]
    is_wide = sum(evidence.holds_states(draft, column) for column in rows.varying) > 1
    if not labels or is_wide:
        return
    if len(labels) > 1 or labels[0] not in rows.varying:
        text, hint = "Which column names the attributes?", how_to_name("attribute", labels[-1])
        choices = labels[::-1] if draft.kind else [*labels[::-1], _NO_ATTRIBUTE]
        labels = [draft.doubts.ask("attribute", text, choices, hint)]
    if labels[0] != _NO_ATTRIBUTE:
        draft.uses[labels[0]] = "attribute"


def _find_state(draft: Draft, rows: _Rows) -> None:
    """Place the column that switches attributes on and off, or the 0/1 column of each."""
    if draft.column("start") or not draft.is_open("score"):
        return
    spare = [c for c in draft.free if c not in named_identities(draft)]
    switches = [c for c in spare if evidence.holds_states(draft, c)]
    varying = [c for c in switches if c in rows.varying]
    if not draft.column("attribute"):
        if len(varying) > 1:
            unticked = [c for c in switches if draft.profile[c].scale.tolist() == [0]]
            draft.uses |= dict.fromkeys([*varying, *unticked], "cata")
        return
    two_valued = [c for c in switches if draft.profile[c].n_levels > 1] + [
        column
        for column in spare
        if column in rows.varying
        and column not in switches
        and draft.profile[column].n_levels == 2
        and not draft.profile.fixes(draft.having("attribute"), column)
    ]
    named = [c for c in draft.named("score") if c in switches or not varying]
    if named or len(varying) == 1:
        draft.uses[(named or varying)[0]] = "score"
    elif doubtful := [c for c in two_valued if c in rows.varying or not rows.is_sure]:
        text = "Which column says whether an attribute is selected or released?"
        choices = {column: column for column in doubtful} | {"None: each row selects one": ""}
        if column := draft.doubts.choose("state", text, choices, how_to_name("score", doubtful[0])):
            draft.uses[column] = "score"


def _find_rating(draft: Draft, rows: _Rows) -> None:
    if not draft.is_open("score"):
        return
    spare = [c for c in draft.free if c not in named_identities(draft)]
    numeric = [column for column in spare if draft.profile[column].is_numeric]
    liking = [column for column in numeric if roles.is_liking(column)]
    named = liking or draft.named("score")[:1]
    varying = [
        c for c in numeric if c in rows.varying and draft.profile[c].n_levels < len(rows.time)
    ]
    candidates = named or (varying if rows.is_sure else []) or numeric[::-1]
    if not (named or varying or draft.kind or not rows.is_sure):
        return
    if len(candidates) > 1:
        candidates.sort(key=lambda column: "overall" not in column.lower())
        text, hint = "Which column holds the ratings?", how_to_name("score", candidates[0])
        candidates = [draft.doubts.ask("rating", text, candidates, hint)]
    draft.uses |= dict.fromkeys(candidates, "score")


def _is_full_grid(draft: Draft, rows: _Rows) -> bool:
    """Whether every attribute has a row at every moment."""
    attribute = draft.profile[draft.having("attribute")[0]]
    is_usual = attribute.counts >= np.median(attribute.counts) / 5
    is_event = rows.is_event & is_usual[attribute.level]
    moment = np.unique(rows.time[is_event], return_inverse=True)[1]
    names = np.unique(attribute.level[is_event], return_inverse=True)[1]
    n_names = names.max(initial=0) + 1
    if len(moment) < 2 * n_names or (moment.max() + 1) * n_names > 2 * len(moment):
        return False
    counts = np.bincount(moment * n_names + names, minlength=(moment.max() + 1) * n_names)
    grid = counts.reshape(-1, n_names)
    return bool((np.ptp(grid, axis=1) <= grid.max(axis=1) // 10).mean() > 0.8)


def _layout(draft: Draft, rows: _Rows) -> str:
    if draft.column("start"):
        return "intervals"
    if draft.having("cata"):
        return "moments"
    if not rows.is_event.all():
        return "clicks"
    attribute, score = draft.column("attribute"), draft.column("score")
    if draft.kind != "tl" and attribute and score and draft.profile[attribute].n_levels > 1:
        is_switched = draft.profile[score].n_levels > 1 or not draft.profile[score].filled.all()
        if is_switched:
            return "moments" if _is_full_grid(draft, rows) else "clicks"
    if draft.column("duration") or draft.options.duration:
        return "clicks"
    return "moments" if _has_row_per_moment(draft, rows) else "clicks"


def _has_row_per_moment(draft: Draft, rows: _Rows) -> bool:
    """Whether trials have a row at each step of an even grid, and not only at each change."""
    moments = np.unique(rows.time[np.isfinite(rows.time)])
    if len(moments) < 3:
        return False
    of_trials = [c for c in draft.free if c not in rows.varying] + named_identities(draft)
    group = draft.profile.groups(of_trials)
    order = np.lexsort((rows.time, group))
    steps = np.diff(rows.time[order])[np.diff(group[order]) == 0]
    return len(steps) >= 4 and np.isclose(steps, np.diff(moments).min(), rtol=0.02).mean() > 0.8
