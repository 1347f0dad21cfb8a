"""Which attributes raise or lower predicted liking, and when."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tdscore.data import (
    AttributeTrials,
    Claim,
    Limit,
    Note,
    Outcome,
    Result,
    analysis,
    called,
    listing,
    require,
    spoken,
    tested,
)
from tdscore.stats.arrays import long_frame
from tdscore.stats.testing import benjamini_hochberg, correction
from tdscore.topics.prediction.analyses.gains import (
    PERIODS,
    Change,
    gains_of,
    jackknife,
    own_gains,
    p_of_own_effect,
    rates_of,
)
from tdscore.topics.prediction.analyses.reservoir import ReservoirModel
from tdscore.topics.prediction.analyses.splits import FEWEST_PRODUCTS
from tdscore.topics.prediction.analyses.verdicts import ALPHA

SMALLEST_SHOWN = 0.005
FOR_AN_INTERVAL = f"{FEWEST_PRODUCTS} products with liking"
_JACKKNIFE = (
    "Intervals (95%) and p come from the jackknife over the training products. The model draws "
    "effects towards 0, so each limit on the far side from 0 is divided by 0.6 of the share of a "
    "real effect that the ridge readout would recover."
)
_RAISE = 0.1
_OWN_EFFECT = (
    "More of one attribute is less of the others, so an effect must also hold where the time is "
    "taken from the middle attribute. The larger p counts."
)


@dataclass(frozen=True, eq=False)
class Sensitivity(Result):
    """`effects`: attribute, phase, effect on mean liking, lower, upper, p, own_effect, p_checked,
    p_adjusted.

    Each effect is from raising the attribute in that phase alone. Only those of the whole tasting
    have the last three: the effect without what it displaces, the p that both hold, and its
    adjustment. `over_time`: attribute, time, effect, from raising it throughout.
    `product` is None where the effects are means over the training products.
    """

    effects: pd.DataFrame
    over_time: pd.DataFrame
    n_products: int
    product: str | None


@analysis
def liking_sensitivity(
    model: ReservoirModel,
    verdict: Outcome | None = None,
    *,
    tds: AttributeTrials | None = None,
    product: str | None = None,
) -> Sensitivity:
    """Raise each attribute by 10 points, and give the change in predicted liking.

    `model` is from `fit_reservoir`. The change is that of `product`, whose trials are in `tds`, or
    else the mean over the training products. `verdict` is the `outcome` of the model's
    cross-brand validation. If it shows no link, nothing is claimed.
    """
    require(product is None or tds is not None, "Give the trials of the product as tds.")
    starts = model.training.tds.astype(float)
    if tds is not None and product is not None:
        starts = rates_of(model, tds, product)[None]
    scenarios = [[Change(name, _RAISE, phase)] for name in model.attributes for phase in PERIODS]
    each = [gains_of(model, rates, scenarios) for rates in starts]
    effects = long_frame({}, attribute=model.attributes, phase=PERIODS).join(
        jackknife(
            np.mean([gains.gain for gains in each], axis=0),
            np.mean([gains.refits for gains in each], axis=0),
            np.mean([gains.recovered for gains in each], axis=0),
        )
    )
    is_whole = effects["phase"] == "whole"
    whole = effects[is_whole]
    own = own_gains(model, starts.mean(axis=0), scenarios[:: len(PERIODS)]).set_axis(whole.index)
    effects["own_effect"] = own["own_gain"]
    effects["p_checked"] = p_of_own_effect(whole["effect"], whole["p"], own)
    effects["p_adjusted"] = benjamini_hochberg(effects["p_checked"].to_numpy())
    said = checked(
        _outcome(effects[is_whole], product, model), verdict, "So no attribute is shown to matter."
    )
    curves = np.mean([gains.curves for gains in each], axis=0)[is_whole]
    return Sensitivity(
        effects,
        long_frame({"effect": curves}, attribute=model.attributes, time=model.axis.starts),
        len(model.whole_products),
        product,
        outcome=said,
        method=(
            "Sensitivity (tdscore's definition) is the change in predicted liking when one "
            f"attribute's rate is raised by 10 points {what_others_do(model)}, "
            f"{'averaged over the training products' if product is None else f'in {product}'}. "
            "It describes the model: attributes that go together in these products share their "
            f"effect. {how_it_is_tested(model)} Effects over the whole tasting are tested, with "
            "Benjamini–Hochberg's adjustment."
        ),
        notes=(*model.notes, *(_displacing(effects) if said.claims else [])),
    )


def _displacing(effects: pd.DataFrame) -> list[Note]:
    is_borrowed = (effects["p"] < ALPHA) & (effects["p_checked"] >= ALPHA)
    if not is_borrowed.any():
        return []
    names = listing(map(spoken, effects["attribute"][is_borrowed]))
    return [
        Note(f"More {names} moves predicted liking too, but perhaps only by displacing others.")
    ]


def how_it_is_tested(model: ReservoirModel) -> str:
    return _JACKKNIFE if model.is_tcata else f"{_JACKKNIFE} {_OWN_EFFECT}"


def what_others_do(model: ReservoirModel) -> str:
    if model.is_tcata:
        return "and the others stay as they are"
    return "and the others are scaled to keep the sum"


def checked(own: Outcome, validation: Outcome | None, without_link: str) -> Outcome:
    """Return an explanation's outcome, or the validation's if the model predicts nothing."""
    if validation is None or validation.claims:
        return own
    return replace(validation, details=(without_link, *validation.details))


def _outcome(effects: pd.DataFrame, product: str | None, model: ReservoirModel) -> Outcome:
    prefix = "sensitivity" if product is None else f"sensitivity/{product}"
    subject = "Predicted liking" + ("" if product is None else f" of {called('product', product)}")
    claims = []
    for row in effects.sort_values("effect", key=abs, ascending=False).itertuples():
        verb = "rises" if row.effect > 0 else "falls"
        p = [
            own if abs(row.effect) >= SMALLEST_SHOWN else max(own, 1)
            for own in (row.p_adjusted, row.p_checked)
        ]
        key, sizes = f"{prefix}/{row.attribute}/{verb}", (row.effect, row.lower, row.upper)
        claims.append(
            Claim(key, subject, f"{verb} with more", spoken(row.attribute), p[0], p[1], *sizes)
        )
    outcome = tested(
        claims,
        ALPHA,
        sought="attribute's effect on predicted liking",
        test=f"Each rate raised by 0.1, jackknife over products, {correction(True)}",
        needs=FOR_AN_INTERVAL,
        limit=Limit(
            effects[["lower", "upper"]].abs().max(axis=None),
            np.ptp(model.mean.scale),
            noun="effect on liking",
        ),
    )
    step = "“More” is 10 percentage points."
    return replace(outcome, caution=step) if outcome.claims else outcome
