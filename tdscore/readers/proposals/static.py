"""Propose how to read a table with no time in it, one step after another."""

from tdscore.data import require
from tdscore.readers import roles
from tdscore.readers.hints import mentions
from tdscore.readers.plan import MEASURES, how_to_name
from tdscore.readers.proposals.draft import Draft
from tdscore.readers.proposals.key import crossed_pair, find_key, take_named_key
from tdscore.readers.proposals.layout import choose_layout, product_columns, row_label
from tdscore.readers.proposals.matrix import propose_matrix
from tdscore.readers.proposals.measures import type_measures
from tdscore.readers.proposals.placing import place_others
from tdscore.readers.proposals.summaries import skip_summary_rows
from tdscore.readers.proposals.survey import find_blocks, propose_survey


def propose_static(draft: Draft) -> None:
    """Settle the draft's layout and kind, and the use of each column that has one."""
    skip_summary_rows(draft)
    take_named_key(draft)
    if draft.layout in ("", "long", "attributes_in_rows", "information"):
        _take_attribute_names(draft)
    label, blocks = row_label(draft), find_blocks(draft)
    draft.layout = draft.layout or choose_layout(draft, label, blocks)
    if draft.layout in ("wide", "long"):
        _propose_tastings(draft, label)
    elif draft.layout == "attributes_in_rows":
        _propose_attributes_in_rows(draft, label or draft.table.columns[0])
    elif draft.layout == "information":
        _propose_information(draft, label or draft.table.columns[0])
    else:
        draft.uses = {c: use for c, use in draft.uses.items() if c in draft.said.uses or c == label}
        if draft.layout == "survey":
            propose_survey(draft, blocks, label)
        else:
            propose_matrix(draft, label)
    kinds = [kind for use, kind in MEASURES.items() if draft.having(use)]
    draft.kind = draft.kind or next(iter(kinds), "qda")


def _take_attribute_names(draft: Draft) -> None:
    named = draft.named("attribute")
    if draft.is_open("attribute") and named:
        is_coded = draft.profile[named[0]].is_numeric and not draft.named("score")
        if not is_coded:
            draft.uses[named[0]] = "attribute"


def _propose_tastings(draft: Draft, label: str | None) -> None:
    is_unkeyed = not draft.having("panelist", "product") and draft.is_open("product")
    if draft.column("attribute"):
        draft.take_named("score")
    draft.take_named("experience", "date", "batch", "quality")
    if is_unkeyed and label and not _has_repeats(draft, label):
        draft.uses[label] = "product"
    find_key(draft, tuple(draft.having("attribute")))
    place_others(draft)
    if draft.column("attribute"):
        draft.layout = "long"
        _find_score(draft)
        return
    draft.layout = "wide"
    if score := draft.column("score"):
        draft.uses[score] = "liking" if draft.kind in ("", "liking") else _use_of_kind(draft.kind)
        if draft.kind == "liking":
            return
    type_measures(draft)
    _settle_reviews(draft)


def _propose_attributes_in_rows(draft: Draft, label: str) -> None:
    if draft.is_open("attribute"):
        draft.uses[label] = "attribute"
    draft.uses |= dict.fromkeys(draft.said.values or product_columns(draft), "intensity")


def _use_of_kind(kind: str) -> str:
    return next(use for use, own in MEASURES.items() if own == kind)


def _has_repeats(draft: Draft, label: str) -> bool:
    """Whether a column unique to each row is only a stamp or a counter beside the real key."""
    is_counter = draft.profile[label].is_numeric or mentions(label, "person")
    grouped = [c for c in draft.free if c != label and not draft.profile[c].holds_answers]
    if is_counter and any(1 < draft.profile[c].n_levels <= len(draft.table) / 3 for c in grouped):
        return True
    return crossed_pair(draft) is not None and len(draft.table) > 20


def _find_score(draft: Draft) -> None:
    if draft.having("score", *MEASURES):
        return
    answers = [column for column in draft.free if draft.profile[column].holds_answers]
    require(answers, f"No column is recognised as the score. {how_to_name('score')}")
    if len(answers) > 1:
        hint = how_to_name("score", answers[-1])
        answers = [draft.doubts.ask("score", "Which column has the scores?", answers[::-1], hint)]
    draft.uses[answers[0]] = "score"


def _settle_reviews(draft: Draft) -> None:
    """Only intensities keep what is known of a review, and product means have no consumers."""
    unsettled = [c for c in draft.table.columns if c not in draft.said.uses]
    if not draft.having("intensity"):
        instead = {"experience": "descriptor", "quality": "intensity", "date": "unused"}
        instead["batch"] = "unused"
        draft.uses |= {c: instead[draft.uses[c]] for c in unsettled if draft.uses.get(c) in instead}
    elif _has_means(draft) and draft.kind != "liking":
        draft.uses |= {c: "factor" for c in unsettled if draft.uses.get(c) == "liking"}


def _has_means(draft: Draft) -> bool:
    product = draft.column("product")
    return product is not None and draft.profile[product].is_unique and not draft.column("panelist")


def _propose_information(draft: Draft, label: str) -> None:
    draft.kind = "information"
    modality = [column for column in draft.free if mentions(column, "modality")]
    if not draft.having("panelist", "product", "attribute"):
        about_attributes = modality or any(
            roles.role_of(word.removesuffix("s")) == "attribute" for word in draft.title.split()
        )
        draft.uses[label] = "attribute" if about_attributes else "product"
    if modality and draft.column("attribute") and draft.is_open("modality"):
        draft.uses[modality[0]] = "modality"
    use = "descriptor" if draft.column("panelist") else "factor"
    draft.uses |= {
        c: use for c in draft.free if draft.table.headers[c] and draft.profile[c].n_filled
    }
