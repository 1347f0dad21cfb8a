"""Tables with a row for each tasting, each score, each product or each thing described."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tdscore.readers import roles
from tdscore.readers.hints import mentions
from tdscore.readers.inference.candidate import Candidate
from tdscore.readers.inference.keys import row_label, with_keys
from tdscore.readers.inference.measures import type_measures
from tdscore.readers.inference.names import is_sensory, share, weigh_column, weigh_names
from tdscore.readers.inference.placing import aside_use, place_others, weigh_columns
from tdscore.readers.inference.repeats import labels
from tdscore.readers.inference.weights import MOST_PRODUCTS, TOP_OF_ANY_SCALE
from tdscore.readers.plan import MEASURES

_USE_OF_KIND = {kind: use for use, kind in MEASURES.items()}


def wide(base: Candidate) -> Iterator[Candidate]:
    """Yield readings with a row per tasting, or per product, and a column per question."""
    for reading in [] if base.column("attribute") else with_keys(_with_reviews(base, "wide")):
        product, person = reading.column("product"), reading.column("panelist")
        are_means = bool(product and not person and reading.profile[product].is_unique)
        reading.weigh("named column is passed over", 0.5 * (not (product or person)))
        may_be_cut = (
            are_means and not base.corrections.values and base.corrections.kind in (None, "qda")
        )
        if may_be_cut and (others := _beside_the_means(reading)):
            yield from _typed(reading.fork(dict.fromkeys(others, "factor")), are_means=True)
        yield from _typed(reading, are_means=are_means)


def long(base: Candidate) -> Iterator[Candidate]:
    """Yield readings with a row per score, and a column that names the attribute."""
    profile, answers = base.profile, [c for c in base.free if base.profile[c].holds_answers]
    named = [c for c in base.named("attribute") if not profile[c].is_numeric or base.named("score")]
    unnamed = [c for c in labels(base) if not profile[c].is_numeric and not roles.role_of(c)]
    n_scores = sum(not profile[column].is_even for column in answers)
    is_narrow = n_scores <= 4 and not any(map(is_sensory, answers))
    for attribute in base.having("attribute") or named[:1] or (unnamed[:4] if is_narrow else []):
        start = _with_reviews(base.fork({attribute: "attribute"}), "long")
        start.take_named("score")
        weigh_column(start, "attribute", attribute)
        for reading in with_keys(start, [attribute]):
            place_others(reading)
            scores = reading.having("score", *MEASURES)[:1]
            scores = scores or [c for c in reading.free[::-1] if profile[c].holds_answers][:3]
            for score in scores or [c for c in reading.table.columns if mentions(c, "rank")]:
                own = reading.fork({} if score in base.uses else {score: "score"})
                own.kind = own.corrections.kind or MEASURES.get(own.uses[score], "qda")
                own.weigh("header names another role", roles.role_of(score) not in (None, "score"))
                weigh_columns(own, [score])
                yield own


def information(base: Candidate) -> Iterator[Candidate]:
    """Yield readings with a row per product, attribute or person, and what is known of it."""
    label = row_label(base) or (base.table.columns[0] if base.corrections.is_told else "")
    filled = [c for c in base.free if base.table.headers[c] and base.profile[c].n_filled]
    others = [column for column in filled if label and column != label]
    modality = [column for column in others if mentions(column, "modality")]
    stated = base.uses.get(label) or roles.role_of(label)
    for role in [stated] if stated else ["product", "panelist", "attribute"]:
        if role not in ("product", "panelist", "attribute") or not others:
            continue
        use = "descriptor" if role == "panelist" else "factor"
        reading = base.fork({label: role} | dict.fromkeys(others, use), kind="information")
        reading.layout = "information"
        if modality and role == "attribute" and base.is_open("modality"):
            reading.uses[modality[0]] = "modality"
            reading.identified |= {role}
            reading.weigh("header names the role")
        weigh_column(reading, role, label)
        reading.evidence.pop("too many products", None)
        plain = share(others, partial(_describes, base, use))
        reading.weigh("columns describe their row", 2 * plain - 1)
        reading.weigh("title names the kind", mentions(base.title, "information"))
        reading.weigh("tastings are told apart")
        reading.weigh("sensory words are taken for something else", share(others, is_sensory))
        weigh_columns(reading, [])
        yield reading


def _describes(reading: Candidate, topic: str, column: str) -> bool:
    own = reading.profile[column]
    is_off_scale = own.is_numeric and float(np.median(own.points)) > TOP_OF_ANY_SCALE
    # Nobody tastes dozens of products, but an instrument reads them.
    is_off_scale |= own.is_measured and topic == "factor" and len(own.level) > MOST_PRODUCTS
    is_named = mentions(column, topic) or _is_instrumental(column)
    is_named |= topic == "descriptor" and column.endswith("?") and not is_sensory(column)
    return not own.holds_answers or own.is_graded or is_named or is_off_scale


def _is_instrumental(column: str) -> bool:
    return mentions(column, "instrument") or "%" in column


def _with_reviews(base: Candidate, layout: str) -> Candidate:
    reading = base.fork(layout=layout)
    for role in ("experience", "date", "batch", "quality"):
        for column in reading.named(role)[:1] if reading.is_open(role) else ():
            own = reading.profile[column]
            is_a_score = {"date": own.is_numeric and not own.is_dated, "batch": own.is_measured}
            if not is_a_score.get(role):
                reading.uses[column] = role
    return reading


def _beside_the_means(reading: Candidate) -> list[str]:
    """Sensory means stand together and share a scale. Return the columns outside that run."""
    columns = [c for c in reading.numeric if not aside_use(reading, c) and not roles.is_hedonic(c)]
    if not columns:
        return []
    tops = np.array([reading.profile[column].points[-1] for column in columns])
    is_named = np.array(
        [_is_instrumental(c) or (mentions(c, "factor") and not is_sensory(c)) for c in columns]
    )
    is_worded = np.array([is_sensory(column) for column in columns]) & ~is_named
    usual = np.median(tops[is_worded] if is_worded.any() else tops)
    is_other = is_named | (tops > max(3 * usual, 10))
    totals = np.cumsum([0, *np.where(is_other, -2, np.where(is_worded, 2, 1))])
    stop = int((totals - np.minimum.accumulate(totals)).argmax())
    start = int(totals[: stop + 1].argmin())
    return [c for n, c in enumerate(columns) if is_other[n] or not start <= n < stop]


def _typed(start: Candidate, *, are_means: bool) -> Iterator[Candidate]:
    reading, profile = start.fork(), start.profile
    place_others(reading)
    if score := reading.column("score"):
        reading.uses[score] = _USE_OF_KIND.get(reading.corrections.kind or "", "liking")
    if not (score and reading.corrections.kind == "liking"):
        type_measures(reading)
    unsaid = [column for column in reading.table.columns if column not in reading.corrections.uses]
    instead = {"experience": "descriptor", "quality": "intensity", "date": "unused"}
    instead["batch"] = "unused"  # Only intensities keep what is known of a review.
    if reading.having("intensity"):
        instead = {"liking": "factor"} if are_means and reading.corrections.kind != "liking" else {}
    reading.uses |= {c: instead[reading.uses[c]] for c in unsaid if reading.uses.get(c) in instead}
    measures, scores = reading.having(*MEASURES), reading.having("intensity")
    if not measures and not reading.corrections.kind:
        return
    kinds = [kind for use, kind in MEASURES.items() if reading.having(use)]
    reading.kind = reading.corrections.kind or kinds[0]
    weigh_names(reading, "attribute", measures, "", "")
    weigh_columns(reading, scores)
    if are_means:
        reading.weigh("scores suit the kind", share(scores, lambda c: not profile[c].is_whole))
        reading.weigh("title names the kind", mentions(reading.title, "profile"))
        reading.weigh("sensory words are taken for something else", share(scores, _is_instrumental))
    yield from (reading, *_by_sheet(reading))


def _by_sheet(base: Candidate) -> Iterator[Candidate]:
    """Yield a reading in which each sheet of a series is the person or product that it lacks."""
    sheet, lacking = base.table.name_in_series, {"panelist", "product"} - base.names.keys()
    is_other = any(mentions(sheet, t) for t in ("replicate", "calendar", "month", "summary"))
    if sheet and len(lacking) == 1 and not is_other:
        reading = base.fork(sheet_role=(role := lacking.pop()))
        reading.weigh("sheets form a series", 1 + mentions(sheet, role))
        reading.names[role] = [sheet], "this sheet"
        yield reading
