"""Tables with a column for each moment: a 0/1 matrix, or slices."""

import numpy as np

from tdscore.data import FloatArray, require
from tdscore.readers import roles
from tdscore.readers.plan import how_to_name
from tdscore.readers.proposals.draft import Draft
from tdscore.readers.proposals.ratings_over_time import settle_rating
from tdscore.readers.proposals.trial_key import find_trial_key, named_identities
from tdscore.readers.scores import parse_score
from tdscore.readers.states import parse_state
from tdscore.readers.time_units import Moment, moment_columns

_SAMPLE_ROWS = 500
_PERSISTENT = 0.6


def place_time_columns(draft: Draft) -> bool:
    """Place every column and return True, if the table has a column for each moment."""
    if draft.layout not in ("", "matrix", "slices"):
        return False
    given = [*draft.having("moment"), *(draft.said.values or ())]
    found = moment_columns(draft.table, draft.having("moment") + draft.free)
    columns = list(draft.said.values or found or given)
    is_settled = bool(draft.layout or draft.having("moment") or (draft.kind and given))
    has_time_rows = draft.having("time", "start") or draft.named("time") or draft.named("start")
    if not is_settled and len(found) < (2 if draft.kind and not has_time_rows else 3):
        return False
    require(columns, "No columns are headed by times, such as 0.5 or time_0.5s.")
    block = draft.table.block(columns)[:: max(len(draft.table) // _SAMPLE_ROWS, 1)]
    used = draft.table.words_in(block)
    words = [word for word in draft.table.words[used] if not draft.table.is_blank(word)]
    numbers = np.full(len(draft.table.words), np.nan)
    numbers[used] = [parse_score(word) for word in draft.table.words[used]]
    is_numeric = 2 * np.isfinite(numbers[block]).sum() > np.count_nonzero(block) and all(
        word == "0" or np.isfinite(parse_score(word)) for word in words[:3]
    )
    states = np.array([parse_state(word) for word in words])
    is_switch = bool(np.isin(states, (0, 1)).all())
    persists = _persists(numbers[block] if is_numeric else block, is_numeric)
    if not (is_settled or draft.kind or _are_moments(draft, found, persists)):
        return False
    is_sure = is_settled or draft.kind or persists
    if is_switch and not is_sure and len(draft.table.columns) - len(columns) <= 2:
        return False  # Ticks of numbered terms.
    draft.uses |= dict.fromkeys(columns, "moment")
    if draft.said.values is None:
        _refuse_gap_in_times(draft, columns)
    draft.take_named("attribute")
    has_attribute = bool(draft.column("attribute")) and draft.kind in ("tds", "tcata")
    if not draft.layout:
        is_matrix = draft.kind != "tl" and (is_switch or has_attribute)
        draft.layout = "matrix" if is_matrix else "slices"
    if draft.layout == "matrix":
        _find_attribute(draft)
    elif is_numeric and not _settle_numbers(draft, found, numbers[block]):
        return False
    attribute = draft.having("attribute") if draft.layout == "matrix" else []
    find_trial_key(draft, [c for c in draft.free if not attribute or _is_of_trial(draft, c)])
    return True


def _persists(values: np.ndarray, is_numeric: bool) -> bool:
    """Whether neighbouring columns agree far better than distant ones, as moments do."""
    n_columns = values.shape[1]
    if n_columns < 6:
        return False

    def change(lag: int) -> float:
        early, late = values[:, :-lag], values[:, lag:]
        return float((np.nan_to_num(np.abs(late - early)) if is_numeric else late != early).mean())

    return change(1) < _PERSISTENT * change(n_columns // 2)


def _are_moments(draft: Draft, found: dict[str, Moment], persists: bool) -> bool:
    """Tell moments from numbered products, consumers or questions."""
    moments = list(found.values())
    label = moments[0].label
    if any(moment.unit for moment in moments) or roles.role_of(label) == "time":
        # "Aftertaste 10s" and "Aftertaste 30s" may be attributes among others.
        is_plain = label in ("", "t") or roles.role_of(label) == "time"
        n_others = sum(draft.profile[c].is_numeric for c in draft.free if c not in found)
        return is_plain or persists or n_others <= len(named_identities(draft)) // 2
    others = [c for c in draft.table.columns if c not in found and draft.table.headers[c]]
    # A liking matrix has a column that names each row. Trials need a person and a product.
    names_rows = any(draft.profile[c].n_levels == len(draft.table) for c in others[:2])
    is_named = all(draft.named(role) or draft.column(role) for role in ("panelist", "product"))
    has_trials = is_named or (len(others) >= 2 and not names_rows)
    counts_time = any(moment.time == 0 or moment.time % 1 for moment in moments)
    if label in ("", "t"):
        return has_trials and (counts_time or persists)
    return has_trials and counts_time and persists


def _settle_numbers(draft: Draft, found: dict[str, Moment], values: FloatArray) -> bool:
    names = [moment.label for moment in found.values()][:1]
    for column in draft.having("attribute"):
        names += draft.profile[column].filled_words
    scores = values[np.isfinite(values)]
    is_coded = bool((scores % 1 == 0).all())
    last = np.nan_to_num(values[:, -1], nan=np.inf)
    fades = not is_coded and bool(np.median(last) < np.median(scores) / 2)
    return settle_rating(
        draft, names, fades=fades, may_be=("tds", "static") if is_coded else ("static",)
    )


def _find_attribute(draft: Draft) -> None:
    if not draft.is_open("attribute"):
        return
    identities = named_identities(draft)
    spare = [c for c in draft.free if c not in identities and draft.profile[c].n_levels > 1]
    spare = [c for c in spare if draft.profile[c].n_levels < len(draft.table) or len(spare) == 1]
    if len(identities) >= 2:
        spare = [c for c in spare if not draft.profile.fixes(identities, c)]
    require(
        spare,
        "The file has 0 and 1 over time, and no column that names the attribute. Add one, with a "
        "row for each attribute of each trial.",
    )
    # The attribute is the innermost label, so it tends to be text, and to stand last.
    spare.reverse()
    ranked = sorted(spare, key=lambda column: draft.profile[column].is_numeric)
    if len(ranked) > 1 or draft.profile[ranked[0]].is_numeric:
        text, hint = "Which column names the attributes?", how_to_name("attribute", ranked[0])
        ranked = [draft.doubts.ask("attribute", text, ranked, hint)]
    draft.uses[ranked[0]] = "attribute"


def _is_of_trial(draft: Draft, column: str) -> bool:
    """Row numbers, the attribute's code and sums over a row say nothing of the trial."""
    if column in named_identities(draft):
        return True
    own, attribute = draft.profile[column], draft.having("attribute")
    n_attributes = draft.profile[attribute[0]].n_levels
    is_crossed = draft.profile.n_groups([column, *attribute]) >= 0.7 * len(own.words) * n_attributes
    return is_crossed or own.n_levels <= 1


def _refuse_gap_in_times(draft: Draft, columns: list[str]) -> None:
    """A column amid the time columns is one of them, and skipping it would move events."""
    if len(columns) <= 2:
        return
    table = draft.table
    known = {*draft.uses, *named_identities(draft)}
    for column in table.columns[table.columns.index(columns[0]) : table.columns.index(columns[-1])]:
        require(
            column in known or (table.headers[column] and roles.role_of(column)),
            f"The header “{column}” stands among times, and is no time. Correct it.",
        )
