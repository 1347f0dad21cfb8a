"""What if: a product as tasted, beside what some changes would make of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from tdscore.data import (
    SIZE,
    AttributeTrials,
    Claim,
    FloatArray,
    Note,
    Outcome,
    Result,
    analysis,
    called,
    cannot_tell,
    count,
    described,
    listing,
    not_found,
    p_text,
    spoken,
    tested,
)
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.prediction.analyses.gains import (
    WHEN,
    Change,
    gains_of,
    own_gains,
    p_of_own_effect,
    rates_of,
    shifted,
)
from tdscore.topics.prediction.analyses.reservoir import ReservoirModel
from tdscore.topics.prediction.analyses.sensitivity import (
    FOR_AN_INTERVAL,
    SMALLEST_SHOWN,
    checked,
    how_it_is_tested,
    what_others_do,
)
from tdscore.topics.prediction.analyses.verdicts import ALPHA

_ONE_TEST = Note(
    "This tests only the changes that you chose. “What moves predicted liking” corrects for "
    "looking at every attribute, so it may call the same change significant alone."
)


@dataclass(frozen=True, eq=False)
class WhatIf(Result):
    """`curve`: time, as_tasted, changed. `gain` is in mean liking, from `lower` to `upper`.

    `applied` is the mean change in rate that the curves allowed, over the chosen phase. All those
    are of the first scenario, and `applied` of its first change.

    `scenarios`: scenario, changes, gain, lower, upper, p, own_gain (without what is displaced),
    p_checked (that both hold), p_adjusted. `curves`: time, as_tasted, and a column for each
    scenario.
    """

    product: str
    curve: pd.DataFrame
    applied: float
    gain: float
    lower: float
    upper: float
    n_trials: int
    scenarios: pd.DataFrame
    curves: pd.DataFrame


@analysis
def what_if(
    model: ReservoirModel,
    tds: AttributeTrials,
    product: str,
    attribute: str,
    change: float,
    phase: str = "whole",
    verdict: Outcome | None = None,
    *,
    also: Sequence[Change] = (),
    beside: Sequence[Sequence[Change]] = (),
) -> WhatIf:
    """Predict a product as tasted, and with an attribute's rate moved by up to `change`.

    A rate stays between 0 and 1, and in TDS cannot take more than the other attributes have.

    `model` is from `fit_reservoir`. `product` names one product of the trials in `tds`. `attribute`
    is the one to move. `phase` is "whole", "early", "middle" or "late". `verdict` is as in
    `liking_sensitivity`. The changes in `also` are made together with that one. `beside` holds
    further scenarios, each a list of `Change`.
    """
    first = [Change(attribute, change, phase), *also]
    rates = rates_of(model, tds, product)
    asked = [[one for one in first if one.amount] or first[:1], *beside]
    names = ["Being tried", *(f"Scenario {n}" for n in range(1, len(asked)))]
    if beside and not asked[0][0].amount:
        asked, names = asked[1:], names[1:]
    gains = gains_of(model, rates, asked)
    as_tasted = model.each_network(rates[None]).mean(axis=0)[0]
    changed = np.clip(as_tasted + gains.curves, *model.mean.scale)
    table = gains.table().rename(columns={"effect": "gain"})
    table.insert(0, "scenario", names)
    table.insert(1, "changes", list(map(_applied_text, asked, gains.applied)))
    own = own_gains(model, rates, gains.applied)
    table["own_gain"] = own["own_gain"]
    table["p_checked"] = p_of_own_effect(table["gain"], table["p"], own)
    table["p_adjusted"] = benjamini_hochberg(table["p_checked"].to_numpy())
    said = _outcome(product, table, asked, gains.applied, verdict)
    curves = pd.DataFrame({"time": model.axis.starts, "as_tasted": as_tasted})
    return WhatIf(
        product,
        curves.assign(changed=changed[0]),
        gains.applied[0][0].amount,
        float(table["gain"][0]),
        float(table["lower"][0]),
        float(table["upper"][0]),
        int(tds.answered[tds.sample_labels() == product].sum()),
        table,
        curves.assign(**dict(zip(names, changed, strict=True))),
        outcome=said,
        method=(
            f"Rates are moved as far as the curves allow, {what_others_do(model)}. "
            f"{how_it_is_tested(model)} "
            "Over several scenarios, p has Benjamini–Hochberg's adjustment."
        ),
        notes=(*model.notes, *_beyond_the_tasted(model, rates, asked), _ONE_TEST),
    )


def _beyond_the_tasted(
    model: ReservoirModel, rates: FloatArray, scenarios: Sequence[Sequence[Change]]
) -> list[Note]:
    beyond = dict.fromkeys(
        name
        for changes in scenarios
        for name in model.outside(shifted(rates, model.attributes, changes, model.is_tcata)[0])
    )
    if not beyond:
        return []
    levels = f"No rated product has such a level of {listing(beyond)}"
    return [Note(f"{levels} as the changed product would have, so this is less sure.")]


def _outcome(
    product: str,
    table: pd.DataFrame,
    asked: Sequence[Sequence[Change]],
    applied: Sequence[Sequence[Change]],
    validation: Outcome | None,
) -> Outcome:
    """Judge the first scenario, and each other one that makes a claim."""
    first, *others = (
        checked(
            _gain(product, row, changes),
            validation,
            f"With {row.changes}, it gives {row.gain:+z.2f} points, which is only a guess.",
        )
        for row, changes in zip(table.itertuples(), asked, strict=True)
    )
    if all(abs(one.amount) < SMALLEST_SHOWN for one in applied[0]):
        first = _nothing_applied(product, asked[0])
    return reduce(Outcome.beside, [other for other in others if other.claims], first)


def _gain(product: str, row: Any, changes: Sequence[Change]) -> Outcome:
    name, verb = called("product", product), "rises" if row.gain > 0 else "falls"
    given = f"With {row.changes}, the model gives {row.gain:+z.2f} points"
    if np.isnan(row.p):
        return cannot_tell("how sure this gain is", FOR_AN_INTERVAL, f"{given}.")
    what = "+".join(f"{one.attribute}/{one.phase}/{_direction(one)}" for one in changes)
    is_noticeable = abs(row.gain) >= SMALLEST_SHOWN
    changed = _what(changes[0]) if len(changes) == 1 else f"these {len(changes)} changes"
    given = f"{given} (95% interval {row.lower:+z.2f} to {row.upper:+z.2f})."
    if is_noticeable and row.p < ALPHA <= row.p_checked:
        return not_found(
            f"No effect of {changed} was found, apart from displacing other attributes.",
            given,
            test=f"Jackknife over products, against the middle attribute; {p_text(row.p_checked)}",
        )
    claim = Claim(
        f"what_if/{product}/{what}/{verb}",
        f"Predicted liking of {name}",
        f"{verb} {SIZE} with",
        changed,
        row.p_adjusted if is_noticeable else 1.0,
        row.p_checked if is_noticeable else 1.0,
        row.gain,
        row.lower,
        row.upper,
    )
    return tested(
        [claim],
        ALPHA,
        sought=f"change in the predicted liking of {name}",
        test="Jackknife over products",
        details=[given],
    )


def _direction(change: Change) -> str:
    return "less" if change.amount < 0 else "more"


def _what(change: Change) -> str:
    when = WHEN[change.phase]
    return f"{_direction(change)} {spoken(change.attribute)} {when}"


def _nothing_applied(product: str, changes: Sequence[Change]) -> Outcome:
    if all(abs(change.amount) < SMALLEST_SHOWN for change in changes):
        return described("Choose a change other than 0.")
    wanted = listing(map(_what, changes))
    return described(
        "Nothing changes.", f"{called('product', product)} has next to no room for {wanted}."
    )


def _applied_text(asked: Sequence[Change], applied: Sequence[Change]) -> str:
    parts = []
    for wish, done in zip(asked, applied, strict=True):
        wished, points = round(abs(wish.amount) * 100), round(abs(done.amount) * 100)
        limit = f" (all that the curves allow of the {wished} asked for)" if points < wished else ""
        parts.append(f"{count(points, 'percentage point')} {_what(wish)}{limit}")
    return listing(parts, len(parts))
