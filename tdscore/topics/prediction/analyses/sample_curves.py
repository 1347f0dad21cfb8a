"""TDS and temporal liking, paired by sample and panelist."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tdscore.data import (
    AttributeTrials,
    BoolArray,
    FloatArray,
    IntArray,
    LikingTrials,
    Note,
    Trials,
    codes_of,
    count,
    in_order,
    listing,
    match_names,
    require,
)
from tdscore.stats.grid import (
    AnyTrials,
    TimeAxis,
    answered_only,
    dominance_sums,
    in_blocks,
    tl_sums,
)
from tdscore.stats.resampling import bootstrap_counts
from tdscore.topics.curves.analyses.paired_samples import (
    by_sample_alike,
    paired_samples,
    same_conditions,
)

_MOST_VALUES = 150_000_000
_DIFFERENT_LENGTH = 1.5


@dataclass(frozen=True, eq=False)
class SampleCurves:
    """One sample. Each row is a panelist's mean over replicates, or zeros for a task not done.

    `product` is the sample's name, and `whole_product` that name without its condition.
    `tds` is (panelists, intervals, attributes). `liking` is (panelists, intervals) and counts as 0
    before the first rating, as in the papers; `rated` is the share of trials past that point.

    Random draws follow the data, and never its names: `label` stands for the sample in them, and
    `places` gives each panelist's place in an order of the whole panel, which the rows follow.

    `trials`, if it was asked for, is the same sample with a row for each trial.
    """

    product: str
    whole_product: str
    label: str
    panelists: np.ndarray
    places: IntArray
    tds: FloatArray
    liking: FloatArray
    rated: FloatArray
    did_tds: BoolArray
    did_tl: BoolArray
    highest_score: float
    lowest_score: float
    trials: "SampleCurves | None" = None

    @property
    def by_trial(self) -> "SampleCurves":
        return self.trials or self

    def of(self, rows: np.ndarray) -> "SampleCurves":
        """Return some panelists, by mask or by position."""
        by_panelist = ("panelists", "places", "tds", "liking", "rated", "did_tds", "did_tl")
        trials = self.trials
        if trials:
            trials = trials.of(np.nonzero(self.places[rows, None] == trials.places)[1])
        return replace(
            self, trials=trials, **{name: getattr(self, name)[rows] for name in by_panelist}
        )

    def draw(self, rng: np.random.Generator, n_draws: int) -> FloatArray:
        """Resample those who did both tasks, and those who did one, each among themselves."""
        counts = np.zeros((n_draws, len(self.panelists)))
        tds, tl = self.did_tds, self.did_tl
        for group in (~tds & ~tl, tds & ~tl, ~tds & tl, tds & tl):
            if group.any():
                counts[:, group] = bootstrap_counts(rng, group.sum(), n_draws)
        return counts


@dataclass(frozen=True, eq=False)
class PairedTasks:
    """The samples that have both tasks, in the study's order. The commonest attribute is first."""

    samples: list[SampleCurves]
    attributes: tuple[str, ...]
    axis: TimeAxis
    notes: tuple[Note, ...]
    task: str


def pair_tasks(
    tds: AttributeTrials,
    tl: LikingTrials,
    n_intervals: int,
    products: Collection[str] | None = None,
    *,
    with_trials: bool = False,
) -> PairedTasks:
    """Pair the tasks by sample and panelist, in normalized time.

    `products` names samples, or products with all their conditions. `with_trials` gives each sample
    its single `trials` too, which the synergy paper resamples.
    """
    tds, tl, notes = same_conditions(tds, tl)
    paired = {
        sample: product
        for sample, product in paired_samples(tds, tl).items()
        if products is None or sample in products or product in products
    }
    tds, tl = by_sample_alike(tds, tl)
    require(
        paired,
        f"No product has both {tds.TASK} and temporal liking. {tds.TASK} has "
        f"{listing(tds.products)}; liking has {listing(tl.products)}. Pair the names on the Data "
        "page.",
    )
    paired = {sample: paired[sample] for sample in tds.products if sample in paired}
    tl_only = [product for product in tl.products if product not in tds.products]
    tds = _commonest_first(tds)
    people = _people_by_content(tds, tl)
    tds, tds_notes = _answered(tds, paired)
    tl, tl_notes = _answered(tl, paired)
    axis = TimeAxis.of(tds, "normalized", n_intervals)
    samples = _sample_curves(tds, tl, paired, people, axis)
    if with_trials:
        replicates = in_order([*tds.trials["replicate"].unique(), *tl.trials["replicate"].unique()])
        trials = _sample_curves(tds, tl, paired, people, axis, replicates)
        samples = [replace(one, trials=own) for one, own in zip(samples, trials, strict=True)]
    notes += [*tds_notes, *tl_notes]
    if tl_only:
        notes.append(Note(f"Left out, with liking but no {tds.TASK}: {listing(tl_only)}."))
    if one_task := in_order(name for p in samples for name in p.panelists[p.did_tds != p.did_tl]):
        notes.append(
            Note(
                f"{count(len(one_task), 'panelist')} did only one task for some product, and "
                f"count for that task alone: {listing(one_task)}."
            )
        )
    lengths = [data.trials["duration"].median() for data in (tds, tl)]
    if max(lengths) > _DIFFERENT_LENGTH * min(lengths):
        notes.append(
            Note(
                f"{tds.TASK} trials last about {lengths[0]:.0f} s and liking trials "
                f"{lengths[1]:.0f} s. Both are stretched from start to stop, so check that they "
                "cover the same tasting."
            )
        )
    return PairedTasks(samples, tds.attributes, axis, tuple(notes), tds.TASK)


def _answered(data: AnyTrials, samples: Collection[str]) -> tuple[AnyTrials, tuple[Note, ...]]:
    """Keep the answered trials of some samples. Copying is slow, so it is done only if need be."""
    if not set(data.products) <= set(samples):
        data = data.take(data.trials["product"].isin(list(samples)))
    notes = answered_only(data)
    return (data if data.answered.all() else data.take(data.answered)), notes


def _commonest_first(tds: AttributeTrials) -> AttributeTrials:
    """Order the attributes by their time, since each place has random weights of its own."""
    weight = tds.events["stop"] ** 2 - tds.events["start"] ** 2
    seconds = tds.events["stop"] - tds.events["start"]
    totals = (
        pd.DataFrame({"seconds": seconds, "weight": weight}).groupby(tds.events["attribute"]).sum()
    )
    totals = totals.reindex(tds.attributes, fill_value=0).round(6)
    ranked = totals.sort_values(["seconds", "weight"], ascending=False, kind="stable")
    return replace(tds, attributes=tuple(ranked.index))


def _fingerprints(data: Trials, by: str) -> pd.Series:
    """Sum each panelist's or product's events into a number that no renaming changes."""
    events = data.events
    if isinstance(data, LikingTrials):
        what = events["score"].to_numpy()
    else:
        what = codes_of(events["attribute"], data.attributes)
    values = np.sqrt(events["start"] + 2 * events["stop"]) * np.cos(what + 1)
    return values.groupby(data.trials[by].to_numpy()[events["trial"]]).sum().round(6)


def _people_by_content(tds: AttributeTrials, tl: LikingTrials) -> list[str]:
    prints = pd.concat(
        [_fingerprints(data, "panelist") for data in (tds, tl)], axis=1, keys=["tds", "tl"]
    )
    prints = prints.reindex(in_order([*tds.people, *tl.people]))
    return list(prints.sort_values(["tds", "tl"], kind="stable").index)


def _sample_curves(
    tds: AttributeTrials,
    tl: LikingTrials,
    paired: Mapping[str, str],
    people: list[str],
    axis: TimeAxis,
    replicates: Sequence[str] = (),
) -> list[SampleCurves]:
    """Average the trials of each *cell*: one sample, one panelist and, if given, one replicate."""
    labels, n_replicates = _fingerprints(tds, "product"), max(len(replicates), 1)

    def cell_codes(data: Trials) -> IntArray:
        sample = codes_of(data.trials["product"], list(paired))
        cell = sample * len(people) + codes_of(data.trials["panelist"], people)
        if not replicates:
            return cell
        return cell * n_replicates + codes_of(data.trials["replicate"], list(replicates))

    tds_codes, tl_codes = cell_codes(tds), cell_codes(tl)
    cells = np.union1d(tds_codes, tl_codes)
    require(
        len(cells) * len(tds.attributes) * axis.n_intervals <= _MOST_VALUES,
        f"Panelists × products × attributes × intervals is past the limit of {_MOST_VALUES:,}. "
        "Use fewer intervals.",
    )
    in_tds = np.searchsorted(cells, tds_codes)
    in_tl = np.searchsorted(cells, tl_codes)

    dominance = np.zeros((len(cells), axis.n_intervals, len(tds.attributes)), np.float32)
    for rows, described, cell in in_blocks(tds, in_tds, dominance[0].size):
        sums = dominance_sums(described, axis, cell).transpose(0, 2, 1)
        np.divide(sums, np.bincount(cell).clip(min=1)[:, None, None], out=dominance[rows])
    liking, rated = np.zeros((2, len(cells), axis.n_intervals))
    for rows, scored_trials, cell in in_blocks(tl, in_tl, 4 * axis.n_intervals):
        n_trials = np.bincount(cell).clip(min=1)[:, None]
        liking[rows], rated[rows] = (sums / n_trials for sums in tl_sums(scored_trials, axis, cell))
    did_tds, did_tl = np.isin(cells, tds_codes), np.isin(cells, tl_codes)
    sample_of, panelist_of = np.divmod(cells // n_replicates, len(people))
    scores, scored = tl.events["score"].to_numpy(), sample_of[in_tl][tl.events["trial"]]
    lowest, highest = np.full(len(paired), np.inf), np.full(len(paired), -np.inf)
    np.minimum.at(lowest, scored, scores)
    np.maximum.at(highest, scored, scores)
    samples = []
    for number, (sample, product) in enumerate(paired.items()):
        rows = slice(*np.searchsorted(sample_of, [number, number + 1]))
        samples.append(
            SampleCurves(
                product=sample,
                whole_product=product,
                label=f"{labels.get(sample, 0):.4f}",
                places=panelist_of[rows],
                panelists=np.array(people, dtype=object)[panelist_of[rows]],
                tds=dominance[rows],
                liking=liking[rows],
                rated=rated[rows],
                did_tds=did_tds[rows],
                did_tl=did_tl[rows],
                highest_score=float(highest[number]),
                lowest_score=float(lowest[number]),
            )
        )
    return samples


def product_curves(
    tds: AttributeTrials, attributes: Sequence[str], axis: TimeAxis
) -> tuple[list[str], FloatArray]:
    """Return each product's mean TDS on a model's attributes, each panelist counting alike."""
    tds = tds.relabel("attribute", match_names(tds.attributes, attributes))
    require(tds.answered.any(), f"No trial of {listing(tds.samples)} has a response.")
    unknown = in_order(set(tds.events["attribute"].unique()) - set(attributes))
    require(
        not unknown,
        f"The model was trained without {listing(unknown)}. Train on the same attribute list, "
        "or exclude what it lacks.",
    )
    sample = codes_of(tds.sample_labels(), tds.samples)
    cell = sample * len(tds.people) + codes_of(tds.trials["panelist"], tds.people)
    replicates = np.bincount(cell, tds.answered, len(tds.samples) * len(tds.people))
    panelists = (replicates.reshape(len(tds.samples), -1) > 0).sum(axis=1)
    weight = 1 / (replicates[cell] * panelists[sample]).clip(min=1)
    sums = dominance_sums(tds, axis, sample, weight)[panelists > 0]
    names = [tds.samples[n] for n in np.flatnonzero(panelists)]
    column = pd.Index(tds.attributes).get_indexer(attributes)
    return names, np.where(column >= 0, sums.transpose(0, 2, 1)[..., column], 0)


def mean_tds(tds: AttributeTrials, pairing: PairedTasks) -> FloatArray:
    """Return the mean TDS of all products, with liking or without: (intervals, attributes)."""
    return product_curves(tds, pairing.attributes, pairing.axis)[1].mean(axis=0)
