"""TDS, TCATA and temporal liking from any of their layouts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tdscore.data import (
    BoolArray,
    LikingTrials,
    Note,
    TcataTrials,
    TdsTrials,
    Trials,
    count,
    in_order,
    listing,
    require,
)
from tdscore.data.dataset import check_limits
from tdscore.readers import grids, roles
from tdscore.readers.events import RawEvents, from_clicks, from_intervals
from tdscore.readers.identities import Reading, rival_spellings, trial_name
from tdscore.readers.numbers import is_missing, parse_number
from tdscore.readers.overlaps import to_events, to_ticks
from tdscore.readers.scales import read_scores, reversed_if_asked
from tdscore.readers.states import parse_state, read_states


def read_temporal(reading: Reading) -> list[Trials]:
    """Return the table's data sets: rows of liking among selections are one of their own."""
    plan, table = reading.plan, reading.table
    if plan.kind == "tl":
        return [_read_tl(reading)]
    read = _read_tds if plan.kind == "tds" else _read_tcata
    is_liking = _liking_rows(reading)
    if plan.corrections.kind or not is_liking.any():
        return [read(reading)]
    is_marker = table.text(plan.column("attribute"), roles.marker_of) != ""
    rated = replace(
        reading, table=table.where(is_liking | is_marker), plan=replace(plan, kind="tl")
    )
    return [read(replace(reading, table=table.where(~is_liking))), _read_tl(rated)]


def _liking_rows(reading: Reading) -> BoolArray:
    plan = reading.plan
    if plan.layout not in ("clicks", "intervals") or not {"attribute", "score"} <= set(
        plan.columns
    ):
        return np.zeros(len(reading.table), dtype=bool)
    return reading.table.text(plan.column("attribute"), roles.is_liking).astype(bool)


def _read_tds(reading: Reading) -> TdsTrials:
    read, attributes = attribute_events(reading)
    events = to_events(reading, read).rename(columns={"value": "attribute"})
    tds = TdsTrials(read.trials, events, attributes=tuple(attributes))
    return replace(tds, notes=_silent_trials(tds, "selection"))


def _read_tcata(reading: Reading) -> TcataTrials:
    read, attributes = attribute_events(reading)
    events = to_ticks(reading, read).rename(columns={"value": "attribute"})
    return TcataTrials(read.trials, events, attributes=tuple(attributes))


def attribute_events(reading: Reading) -> tuple[RawEvents, list[str]]:
    """Return the events of TDS or TCATA, and the attributes that were offered."""
    reading.plan.column("panelist")
    by_layout = {"matrix": _tds_matrix, "slices": _tds_slices, "moments": _tds_moments}
    return by_layout.get(reading.plan.layout, _tds_rows)(reading)


def _attribute_list(names: pd.Series) -> list[str]:
    attributes = in_order(names.dropna().unique())
    check_limits(attributes)
    return attributes


def _tds_rows(reading: Reading) -> tuple[RawEvents, list[str]]:
    table, plan = reading.table, reading.plan
    names = reading.required_names("attribute")
    markers = table.text(plan.column("attribute"), roles.marker_of)
    scored = "score" in plan.columns and plan.layout == "clicks"
    is_liking = _liking_rows(reading)
    require(
        not is_liking.any() or not (is_liking | (markers != "")).all(),
        f"This is temporal liking, not {plan.kind.upper()}. Import it as that kind.",
    )
    reading.repair("Liking rows, left for an import of this file as temporal liking", is_liking)
    names = reading.one_spelling(names.where((markers == "") & ~is_liking))
    attributes = _attribute_list(names)
    if plan.layout == "intervals":
        return from_intervals(reading, names, markers), attributes
    releases = np.zeros(len(table), dtype=bool)
    if scored:
        releases = read_states(reading, names.notna().to_numpy()) == 0
    return from_clicks(reading, names, markers, releases), attributes


def _tds_moments(reading: Reading) -> tuple[RawEvents, list[str]]:
    table, plan = reading.table, reading.plan
    rows = np.arange(len(table))
    if columns := plan.having("cata"):
        names = pd.Series(np.tile(columns, len(table)), dtype="str")
        is_on = table.switches(columns, parse_state).ravel() == 1
        rows, parts = rows.repeat(len(columns)), names
    elif "score" in plan.columns:
        names = parts = reading.one_spelling(reading.required_names("attribute"))
        is_on = read_states(reading, np.ones(len(table), dtype=bool)) > 0
    else:
        names = reading.names("attribute")
        is_on = np.array([_is_attribute(name) for name in names.unique()])[pd.factorize(names)[0]]
        names = reading.one_spelling(names.where(is_on))
        parts = names.fillna("")
    states = pd.DataFrame({"row": rows, "part": parts, "value": names.where(is_on)})
    return grids.from_moments(reading, states), _attribute_list(names)


def _is_attribute(word: str) -> bool:
    return not (is_missing(word) or parse_number(word) == 0 or roles.marker_of(word))


def _tds_matrix(reading: Reading) -> tuple[RawEvents, list[str]]:
    table = reading.table
    columns, edges = grids.time_axis(reading)
    names = reading.one_spelling(reading.required_names("attribute"))
    attributes = _attribute_list(names)
    on = table.switches(columns, parse_state)
    who = reading.identities(share=1 / len(attributes))
    read = grids.from_time_columns(reading, who, on, edges, names)
    named = read.events.assign(value=names.to_numpy()[read.events["row"]])
    return replace(read, events=named), attributes


def _tds_slices(reading: Reading) -> tuple[RawEvents, list[str]]:
    table = reading.table
    columns, edges = grids.time_axis(reading)
    block = table.block(columns)
    used = table.words_in(block)
    labels = table.labels.get("attribute", {})
    words = pd.Series([labels.get(word, word) for word in table.words[used]], used, dtype="str")
    words = words[words.map(_is_attribute).astype(bool)]
    uses = pd.Series(np.bincount(block.ravel())[words.index]).groupby(words.to_numpy()).sum()
    for commonest, *others in rival_spellings(uses):
        rows = np.isin(block, words.index[words.isin(others)]).any(axis=1)
        reading.repair(f"Rows with another spelling of “{commonest}”", rows)
        words = words.mask(words.isin(others), commonest)
    attributes = _attribute_list(words)
    state_of_word = np.zeros(len(table.words), dtype=np.int16)
    state_of_word[words.index] = [attributes.index(word) + 1 for word in words]
    one_row = pd.Series(0, range(len(table)))
    read = grids.from_time_columns(
        reading, reading.identities(), state_of_word[block], edges, one_row
    )
    named = read.events.assign(value=np.array(attributes, dtype=object)[read.events["value"] - 1])
    return replace(read, events=named), attributes


def _read_tl(reading: Reading) -> LikingTrials:
    reading.plan.column("panelist")
    read = _tl_slices(reading) if reading.plan.layout == "slices" else _tl_rows(reading)
    events = to_events(reading, read)
    tl = LikingTrials(read.trials, events.assign(score=reversed_if_asked(reading, events["value"])))
    return replace(tl, notes=_silent_trials(tl, "rating"))


def _tl_rows(reading: Reading) -> RawEvents:
    table, plan = reading.table, reading.plan
    score_column = plan.column("score")
    markers = table.text(plan.columns.get("attribute", score_column), roles.marker_of)
    is_rating = markers == ""
    if "attribute" in plan.columns:
        names = reading.one_spelling(reading.names("attribute").where(is_rating))
        distinct = [name for name in names.dropna().unique() if name]
        if len(distinct) > 1:
            liking = [name for name in distinct if roles.is_liking(name)]
            require(
                len(liking) == 1,
                f"Temporal liking has one scale, but this file scores {listing(distinct)}. "
                "Import it as TDS, or keep the rows of one scale.",
            )
            other = is_rating & (names != liking[0]).to_numpy()
            reading.repair(f"Rows about other things than “{liking[0]}”, skipped", other)
            is_rating &= ~other
    scores = np.full(len(table), np.nan)
    rated = replace(reading, table=table.where(is_rating))
    scores[is_rating] = read_scores(rated, [score_column])[:, 0]
    reading.repair("Ratings with no score, skipped", is_rating & np.isnan(scores))
    if plan.layout == "moments":
        rows = np.flatnonzero(is_rating)
        return grids.from_moments(
            reading, pd.DataFrame({"row": rows, "part": "", "value": scores[rows]})
        )
    if plan.layout == "intervals":
        return from_intervals(reading, pd.Series(scores), markers)
    return from_clicks(reading, pd.Series(scores), markers, np.zeros(len(table), dtype=bool))


def _tl_slices(reading: Reading) -> RawEvents:
    columns, edges = grids.time_axis(reading)
    scores = pd.DataFrame(read_scores(reading, columns))
    rated = scores.where(scores != 0)
    is_inside = rated.ffill(axis=1).notna() & rated.bfill(axis=1).notna()
    if not ((scores == 0) & is_inside).any(axis=None):
        reading.repair(
            "Rows that open or close with 0, read as no rating", (scores == 0).any(axis=1)
        )
        scores = rated
    held = scores.ffill(axis=1, limit_area="inside")
    reading.repair(
        "Rows with gaps, in which the last score holds", held.count(axis=1) > scores.count(axis=1)
    )
    codes, distinct = pd.factorize(held.to_numpy().ravel())
    states, one_row = codes.reshape(held.shape) + 1, pd.Series(0, scores.index)
    read = grids.from_time_columns(reading, reading.identities(), states, edges, one_row)
    return replace(read, events=read.events.assign(value=distinct[read.events["value"] - 1]))


def _silent_trials(data: Trials, what: str) -> tuple[Note, ...]:
    silent = np.flatnonzero(~data.answered)
    if not len(silent):
        return ()
    names = listing(trial_name(data.trials, int(trial)) for trial in silent)
    return (Note(f"Analyses leave out {count(len(silent), 'trial')} with no {what}: {names}."),)
