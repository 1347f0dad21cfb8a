"""Drivers of liking: is liking higher or lower while, or where, an attribute is selected?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    TRIAL_KEY,
    AttributeTrials,
    Claim,
    FloatArray,
    IntArray,
    LikingScores,
    LikingTrials,
    Limit,
    Note,
    Outcome,
    Progress,
    Result,
    analysis,
    cannot_tell,
    count,
    in_order,
    listing,
    no_progress,
    require,
    require_range,
    tested,
)
from tdscore.stats.grid import TimeAxis, dominance_sums, in_blocks
from tdscore.stats.testing import adjusted, benjamini_hochberg, correction, correction_over
from tdscore.topics.curves.analyses.overall_liking import FEWEST_PEOPLE, RatedTastings
from tdscore.topics.curves.analyses.paired_samples import paired_samples, pairing_notes, same_names
from tdscore.topics.curves.analyses.time_course import coarse, own_effects, tl_departures
from tdscore.topics.curves.analyses.usable import usable

_AXIS = TimeAxis("normalized", 200)
_FEWEST_PANELISTS = 3
_FEWEST_PRODUCTS = 4
_SAME_LENGTH_SECONDS = 0.05
_SHARE_OF_SAME_LENGTH = 0.9
_NOT_SHOWN = "not shown"
_BETWEEN_PEOPLE = Note(
    "This compares people who perceived one product differently, and what they like may colour "
    "what they perceive. QR-PREFMAP compares the products."
)
_DIRECTIONS = {"higher": "raises liking", "lower": "lowers liking"}


@dataclass(frozen=True, eq=False)
class LikingDrivers(Result):
    """`drivers` has a row per attribute.

    Columns: attribute, n_panelists, effect, lower, upper, p, own_effect, p_checked (the largest p
    of all the checks), p_adjusted, direction.
    `own_effect` holds the other attributes fixed. `state` is "dominant" or "ticked".
    Where the liking `is_overall`, an effect is for a tenth more of the tasting.
    """

    drivers: pd.DataFrame
    n_panelists: int
    state: str
    is_overall: bool = False


@analysis
def liking_drivers(
    tds: AttributeTrials,
    tl: LikingTrials | LikingScores,
    *,
    products: Sequence[str] | None = None,
    alpha: float = 0.05,
    simultaneous: bool | None = None,
    correct: bool = True,
    progress: Progress = no_progress,
) -> LikingDrivers:
    """Return liking while each attribute is selected, minus the usual for that panelist and moment.

    The usual is their mean for the product, plus the time course that the `products` share. So an
    attribute gets no credit for coming early in tastings whose liking fades.

    `simultaneous` says whether one tasting recorded both tasks. Such tastings are paired one to
    one. Separate ones are paired through each panelist's mean curves in normalized time, which
    weakens every effect and makes products the unit of the test. With None, trials of the same
    name and length count as one tasting.

    With one overall score a product from the same people, liking is regressed on each attribute's
    share of the tasting, with person and product taken out.

    `tds` holds the TDS or TCATA trials, and `tl` temporal or overall liking. `alpha` is the tests'
    level. Without `correct`, p is not corrected over the attributes. `progress` is called with the
    share done.
    """
    require_range("alpha", alpha, 0.0001, 0.5)
    if isinstance(tl, LikingScores):
        return _of_overall_liking(tds, tl, products, alpha, correct)
    whole = paired_samples(tds, tl)
    tds, tl, notes = _with_both_tasks(tds, tl, products)
    at_once, pairing_note = _pairing(tds, tl, simultaneous)
    key = TRIAL_KEY if at_once else ["product", "panelist"]
    pairs = tds.trials[key].drop_duplicates().merge(tl.trials[key].drop_duplicates())
    require(len(pairs), f"No panelist did both {tds.TASK} and temporal liking on one product.")
    index = pd.MultiIndex.from_frame(pairs)
    of_tds = index.get_indexer(pd.MultiIndex.from_frame(tds.trials[key]))
    of_tl = index.get_indexer(pd.MultiIndex.from_frame(tl.trials[key]))
    if n_unpaired := int((of_tds < 0).sum() + (of_tl < 0).sum()):
        notes.append(
            Note(f"Left out, with no partner in the other task: {count(n_unpaired, 'trial')}.")
        )
    tds, of_tds = tds.take(of_tds >= 0), of_tds[of_tds >= 0]
    tl, of_tl = tl.take(of_tl >= 0), of_tl[of_tl >= 0]
    sums, departures, rated = _while_dominant(tds, of_tds, tl, of_tl, at_once, progress)
    tests, *checks = (
        _t_tests(effects, alpha) for effects in _by_panelist(sums, pairs, tds.attributes)
    )
    # A product whose liking fades faster moves all panelists alike, and credits whatever opens it.
    # One tasting can rule that out. Separate ones have their evidence between products.
    by_product = not at_once and pairs["product"].nunique() > 1
    unit = pd.factorize(pairs["product"].map(whole) if by_product else pairs["panelist"])[0]
    n_units = int(unit.max()) + 1
    is_cited = (tests["n_panelists"] >= _FEWEST_PANELISTS).to_numpy()
    df = n_units - 2 if by_product else n_units - 1
    own = own_effects(tds, of_tds, departures, rated, unit, df, is_cited)
    if by_product and n_units < _FEWEST_PRODUCTS:
        own["p"] = 1.0
    tests["own_effect"] = own["effect"].where(is_cited)
    drivers = _drivers(tests, [*checks, own], alpha, correct)
    if pairs["product"].nunique() == 1:
        notes.append(
            Note(
                "With one product, what everyone perceives at the same moment cannot be told from "
                "the passing of time. Only differences between tastings count."
            )
        )
    return LikingDrivers(
        drivers,
        pairs["panelist"].nunique(),
        tds.STATE,
        outcome=_outcome(
            drivers, tds.STATE, alpha, correct, n_units if by_product else None, tl.events["score"]
        ),
        method=_method(tds, alpha, at_once=at_once, by_product=by_product, correct=correct),
        settings={"simultaneous": at_once},
        notes=(*notes, *pairing_note),
    )


def _of_overall_liking(
    tds: AttributeTrials,
    liking: LikingScores,
    products: Sequence[str] | None,
    alpha: float,
    correct: bool,
) -> LikingDrivers:
    require(isinstance(tds, AttributeTrials), "This needs TDS or TCATA data, and there is none.")
    if tds.has_conditions and set(tds.samples).isdisjoint(liking.products):
        # One score stands for all of a product's sips.
        is_chosen = tds.sample_labels().isin(tds.samples if products is None else products)
        is_chosen |= tds.trials["product"].isin(products or ())
        tds, products = tds.take(is_chosen).over_conditions(), None
    tds, notes = usable(tds, products)
    tastings = RatedTastings.of(tds, liking)
    tests, own = tastings.effects(tds, alpha)
    tests["own_effect"] = own["effect"].where(tests["effect"].notna())
    drivers = _drivers(tests, [own], alpha, correct)
    reach = drivers[["lower", "upper"]].abs().max(axis=None)
    unit = f"Sizes are for an attribute that is {tds.STATE} for a tenth more of the tasting."
    outcome = tested(
        _claims(drivers, "Overall liking"),
        alpha,
        sought="driver of overall liking",
        test=f"Regression within person and product, alone and jointly, {correction(correct)}",
        needs=f"{FEWEST_PEOPLE} people who chose the same attribute",
        limit=Limit.of_scores(reach, liking.ratings["score"], "effect on liking"),
        caution=unit if np.isfinite(reach) else "",
    )
    baseline = "not being ticked" if tds.ALLOWS_OVERLAP else "the middle attribute"
    method = (
        f"Each person's overall liking of a product was regressed on the share of their tasting "
        f"for which an attribute was {tds.STATE}, averaged over replicates, with each person's and "
        f"each product's mean taken out. An attribute's own effect, against {baseline}, came from "
        "a regression on all attributes. Errors are by a jackknife over people. The larger p was "
        f"taken, {correction_over('the attributes', alpha, correct)}."
    )
    notes = [*notes, *tastings.notes, _BETWEEN_PEOPLE]
    n_people = len(tastings.liking)
    return LikingDrivers(
        drivers, n_people, tds.STATE, True, outcome=outcome, method=method, notes=tuple(notes)
    )


def _with_both_tasks(
    tds: AttributeTrials, tl: LikingTrials, products: Sequence[str] | None
) -> tuple[AttributeTrials, LikingTrials, list[Note]]:
    """Return the answered trials of the samples that have both tasks, and what was left out."""
    paired, notes = paired_samples(tds, tl), pairing_notes(tds, tl)
    chosen = [
        sample
        for sample, product in paired.items()
        if products is None or sample in products or product in products
    ]
    tds, tl = same_names(tds, tl)
    require(
        chosen,
        f"No product has both {tds.TASK} and temporal liking. {tds.TASK} has "
        f"{listing(tds.products)}; liking has {listing(tl.products)}. Pair the names on "
        "the Data page.",
    )
    if one_task := in_order({*tds.products, *tl.products} - set(paired)):
        notes.append(Note(f"Left out, with only one of the two tasks: {listing(one_task)}."))
    tds, tds_notes = usable(tds, chosen)
    tl, tl_notes = usable(tl, chosen)
    return tds, tl, [*notes, *tds_notes, *tl_notes]


def _pairing(
    tds: AttributeTrials, tl: LikingTrials, simultaneous: bool | None
) -> tuple[bool, list[Note]]:
    """Say whether to pair trials one to one, with what the analyst should know about that."""
    both = tds.trials.merge(tl.trials, on=TRIAL_KEY, suffixes=("_tds", "_tl"))
    require(
        len(both) or not simultaneous,
        f"No {tds.TASK} trial has a liking trial of the same panelist, product and replicate. Say "
        "that they were recorded in separate tastings.",
    )
    notes = []
    if simultaneous is None:
        agrees = (both["duration_tds"] - both["duration_tl"]).abs() < _SAME_LENGTH_SECONDS
        most_have_partners = len(both) > max(len(tds), len(tl)) / 2
        simultaneous = bool(most_have_partners and agrees.mean() >= _SHARE_OF_SAME_LENGTH)
        if simultaneous and np.ptp(both["duration_tds"]) < _SAME_LENGTH_SECONDS:
            notes.append(
                Note(
                    f"All trials are equally long, so each {tds.TASK} trial and the liking trial "
                    "of the same replicate are taken as one tasting."
                )
            )
    if not simultaneous:
        notes.append(
            Note(
                f"{tds.TASK} and liking are taken to come from separate tastings. That weakens "
                "every effect, and a driver shows only where its timing differs between "
                "products. Recording both in one tasting shows more."
            )
        )
    return simultaneous, notes


def _while_dominant(
    tds: AttributeTrials,
    of_tds: IntArray,
    tl: LikingTrials,
    of_tl: IntArray,
    at_once: bool,
    progress: Progress,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Sum curves over the time that an attribute dominates: (curves, pairs, attributes).

    The curves are the trials that have a rating, the departures of liking and, if `at_once`, those
    without each product's own slope. `of_tds` and `of_tl` give each trial's pair. Also return the
    `coarse` departures and trials that have a rating.
    """
    n_values = len(tds.attributes) * _AXIS.n_intervals
    likings = [tl_departures(tl, _AXIS, of_tl, n_values)]
    if at_once:
        likings.append(tl_departures(tl, _AXIS, of_tl, n_values, own_slopes=True))
    sums, coarse_departures, coarse_rated = [], [], []
    for rows, part, pair in in_blocks(tds, of_tds, n_values):
        progress(0.9 * rows.start / (of_tds.max() + 1))
        (departures, rated), *others = map(next, likings)
        curves = np.stack([rated, departures, *(other for other, _ in others)])
        sums.append(np.einsum("pat,cpt->cpa", dominance_sums(part, _AXIS, pair), curves))
        coarse_departures.append(coarse(departures))
        coarse_rated.append(coarse(rated))
    return np.concatenate(sums, axis=1), np.vstack(coarse_departures), np.vstack(coarse_rated)


def _by_panelist(
    sums: FloatArray, pairs: pd.DataFrame, attributes: Sequence[str]
) -> list[pd.DataFrame]:
    """Turn the sums of `_while_dominant` into means of liking, each panelists × attributes.

    Products count by how long the attribute dominates. The departures of all products sum to zero
    at each moment, so counted equally they would cancel any attribute's usual timing.
    """
    time, *gains = (
        pd.DataFrame(by_pair, columns=attributes).groupby(pairs["panelist"]).sum()
        for by_pair in sums
    )
    return [(gain / time.where(time > 1e-6)).round(9) for gain in gains]


def _t_tests(effects: pd.DataFrame, alpha: float) -> pd.DataFrame:
    n, mean = effects.count(), effects.mean()
    error = effects.sem().where(n >= _FEWEST_PANELISTS)
    margin = stats.t.ppf(1 - alpha / 2, n - 1) * error
    p = 2 * stats.t.sf(mean.abs().round(9) / error.round(9), n - 1)
    return pd.DataFrame(
        {"n_panelists": n, "effect": mean, "lower": mean - margin, "upper": mean + margin, "p": p}
    )


def _drivers(
    tests: pd.DataFrame, checks: Sequence[pd.DataFrame], alpha: float, correct: bool
) -> pd.DataFrame:
    """Add the largest p of all `checks`, corrected, and the direction that it supports."""
    p = tests["p"]
    for check in checks:
        p = np.maximum(p, check["p"].where(check["effect"] * tests["effect"] > 0).fillna(1.0))
    drivers, mean = (
        tests.assign(p_checked=p, p_adjusted=adjusted(np.asarray(p), correct)),
        tests["effect"],
    )
    direction = np.where(mean > 0, _DIRECTIONS["higher"], _DIRECTIONS["lower"])
    # An effect that reads as 0.00 points is no driver, however steady.
    is_shown = (drivers["p_adjusted"] < alpha) & (mean.round(2) != 0)
    drivers["direction"] = np.where(is_shown, direction, _NOT_SHOWN)
    return drivers.sort_values("effect", ascending=False).rename_axis("attribute").reset_index()


def _claims(drivers: pd.DataFrame, subject: str) -> list[Claim]:
    ranked = drivers.dropna(subset="effect").sort_values("effect", key=abs, ascending=False)
    return [
        Claim(
            f"drivers/{row.attribute}",
            subject,
            f"{'rises' if row.effect > 0 else 'falls'} with",
            row.attribute,
            row.p_adjusted if round(row.effect, 2) else 1.0,
            row.p_checked if round(row.effect, 2) else 1.0,
            row.effect,
            row.lower,
            row.upper,
        )
        for row in ranked.itertuples()
    ]


def _outcome(
    drivers: pd.DataFrame,
    state: str,
    alpha: float,
    correct: bool,
    n_products: int | None,
    scores: pd.Series,
) -> Outcome:
    """Judge the drivers. `n_products` is given where products are the unit of the test."""
    question = "what drives liking during a tasting"
    reach = drivers[["lower", "upper"]].abs().max(axis=None)
    if np.isnan(reach):
        needs = f"{_FEWEST_PANELISTS} panelists who did both tasks and chose the same attribute"
        return cannot_tell(question, needs)
    is_shown = drivers["direction"] != _NOT_SHOWN
    only_by_itself = (benjamini_hochberg(drivers["p"].to_numpy()) < alpha) & ~is_shown
    is_doubtful = n_products and (n_products < _FEWEST_PRODUCTS or only_by_itself.any())
    if round(reach, 2) and is_doubtful and not is_shown.any():
        return cannot_tell(
            question,
            "more products, or both tasks in one tasting",
            "In separate tastings, liking that fades faster in some products looks like a driver.",
        )
    shrunk = "Separate tastings shrink even a strong driver."
    return tested(
        _claims(drivers, "During a tasting, liking"),
        alpha,
        sought="driver of liking during a tasting",
        test=f"Liking while {state}, t test and joint regression, {correction(correct)}",
        # Separate tastings shrink an effect, so its interval bounds nothing.
        limit=None if n_products else Limit.of_scores(reach, scores, "effect on liking"),
        caution=shrunk if n_products and not is_shown.any() else "",
    )


def _method(
    data: AttributeTrials, alpha: float, *, at_once: bool, by_product: bool, correct: bool
) -> str:
    again = ", and again without each product's own linear trend" if at_once else ""
    baseline = "not being ticked" if data.ALLOWS_OVERLAP else "the middle attribute"
    return (
        "The time course that the products share was taken out of the liking ratings. For each "
        f"panelist and product, the time-weighted liking while an attribute was {data.STATE} was "
        "then centred on their mean liking, from the first rating on, in normalized time, with "
        f"the tasks paired by {'tasting' if at_once else 'panelist and product'}. These were "
        f"averaged within panelist, weighted by the time {data.STATE}, and tested against 0 across "
        f"panelists (t test){again}. An attribute's own effect, against {baseline}, came from a "
        "regression on all attributes, with a jackknife over "
        f"{'products' if by_product else 'panelists'}. The largest p was taken, "
        f"{correction_over('the attributes', alpha, correct)}."
    )
