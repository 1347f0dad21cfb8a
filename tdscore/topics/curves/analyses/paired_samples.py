"""Which samples of TDS or TCATA and of temporal liking go together."""

from collections.abc import Collection
from dataclasses import replace

from tdscore.data import (
    AttributeTrials,
    LikingTrials,
    Note,
    Trials,
    in_order,
    listing,
    match_names,
    require,
)
from tdscore.stats.grid import AnyTrials


def same_conditions(
    tds: AttributeTrials, tl: LikingTrials
) -> tuple[AttributeTrials, LikingTrials, list[Note]]:
    """Spell both tasks' names alike, and give a task without conditions those of the other."""
    require(isinstance(tds, AttributeTrials), "This needs TDS or TCATA data, and there is none.")
    require(isinstance(tl, LikingTrials), "This needs temporal liking (TL), and there is none.")
    for column in ("product", "panelist", "condition"):
        tl = tl.relabel(
            column, match_names(tl.trials[column].unique(), tds.trials[column].unique())
        )
    tl, tl_notes = _in_conditions_of(tl, tds, "liking", tds.TASK)
    tds, tds_notes = _in_conditions_of(tds, tl, tds.TASK, "liking")
    return tds, tl, [*tl_notes, *tds_notes]


def _in_conditions_of(
    data: AnyTrials, other: Trials, task: str, other_task: str
) -> tuple[AnyTrials, list[Note]]:
    """Repeat a product's trials for each condition, where only the other task has conditions."""
    if not other.multi_condition_products:
        return data, []
    named = set(data.trials["product"][data.trials["condition"] != ""])
    products = other.multi_condition_products.intersection(data.products) - named
    if not products:
        return data, []
    wanted = other.trials[other.trials["product"].isin(products)]
    repeated = data.take(~data.trials["product"].isin(products))
    for condition, trials in wanted.groupby("condition"):
        copies = data.take(data.trials["product"].isin(trials["product"]))
        repeated = repeated.followed_by(copies.with_units(condition=condition))
    note = Note(
        f"The {other_task} of {listing(in_order(products))} has several conditions, such as sips, "
        f"and the {task} does not say which it belongs to. Each is paired with the same {task}."
    )
    return replace(repeated, notes=data.notes), [note]


def same_names(tds: AttributeTrials, tl: LikingTrials) -> tuple[AttributeTrials, LikingTrials]:
    """Return both tasks with each sample as a product of its own, under the same names.

    Where one task has a product in several conditions and the other names none, the other's
    trials stand for each of them.
    """
    tds, tl, _ = same_conditions(tds, tl)
    return by_sample_alike(tds, tl)


def by_sample_alike(tds: AttributeTrials, tl: LikingTrials) -> tuple[AttributeTrials, LikingTrials]:
    if all((data.trials["condition"] == "").all() for data in (tds, tl)):
        return tds, tl
    split = tds.multi_condition_products | tl.multi_condition_products
    return tds.by_sample(split), tl.by_sample(split)


def pairing_notes(tds: AttributeTrials, tl: LikingTrials) -> list[Note]:
    """Say where `same_names` lets one task's trials stand for several conditions."""
    _, _, notes = same_conditions(tds, tl)
    return notes


def whole_products(data: Trials, also_split: Collection[str] = ()) -> dict[str, str]:
    """Map each sample that has an answered trial to its product."""
    samples, products = data.sample_labels(also_split), data.trials["product"]
    answered = samples[data.answered].drop_duplicates()
    return dict(zip(answered, products[answered.index], strict=True))


def paired_samples(tds: AttributeTrials, tl: LikingTrials) -> dict[str, str]:
    """Map each sample that has answered trials of both tasks to its product, in order."""
    tds, tl, _ = same_conditions(tds, tl)
    return _paired(tds, tl)


def _paired(tds: AttributeTrials, tl: LikingTrials) -> dict[str, str]:
    split = tds.multi_condition_products | tl.multi_condition_products
    with_tds, with_tl = whole_products(tds, split), whole_products(tl, split)
    return {sample: with_tds[sample] for sample in in_order(with_tds.keys() & with_tl.keys())}


def paired_products(tds: AttributeTrials, tl: LikingTrials) -> list[str]:
    """Return the samples that have answered trials of both tasks."""
    return list(paired_samples(tds, tl))
