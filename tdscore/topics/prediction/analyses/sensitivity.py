"""Which attributes raise or lower predicted liking, and when."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import AttributeTrials, Claim, Note, Result, analysis, called, listing, require
from tdscore.stats.frames import long_frame
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.prediction.analyses.gains import PERIODS, Change, gains_of, jackknife, rates_of
from tdscore.topics.prediction.analyses.reservoir import ReservoirModel
from tdscore.topics.prediction.analyses.splits import FEWEST_PRODUCTS
from tdscore.topics.prediction.analyses.verdicts import ALPHA, Verdict

SMALLEST_SHOWN = 0.005
NO_INTERVAL = f"that needs {FEWEST_PRODUCTS} products with liking"
JACKKNIFE = (
    "Intervals (95%) and p come from the jackknife over the training products. The model draws "
    "effects towards 0, so each limit on the far side from 0 is divided by the share of a real "
    "effect that the ridge readout would recover."
)
_RAISE = 0.1
_DISPLACING = Note(
    "More of one attribute means less of the others. So one that does nothing itself can raise "
    "liking by displacing a disliked one, or lower it by displacing a liked one."
)


@dataclass(frozen=True, eq=False)
class Sensitivity(Result):
    """`effects`: attribute, phase, effect on mean liking, lower, upper, p, p_adjusted.

    Each effect is from raising the attribute in that phase alone, and only those of the whole
    tasting have p_adjusted. `over_time`: attribute, time, effect, from raising it throughout.
    `product` is None where the effects are means over the training products.
    """

    effects: pd.DataFrame
    over_time: pd.DataFrame
    n_products: int
    product: str | None


@analysis
def liking_sensitivity(
    model: ReservoirModel,
    verdict: Verdict | None = None,
    *,
    tds: AttributeTrials | None = None,
    product: str | None = None,
) -> Sensitivity:
    """Raise each attribute by 10 points, and give the change in predicted liking.

    `model` is from `fit_reservoir`. The change is that of `product`, whose trials are in `tds`, or
    else the mean over the training products. `verdict` is from the model's cross-brand
    validation. If it shows no link, nothing is claimed.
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
    effects["p_adjusted"] = benjamini_hochberg(effects["p"].where(is_whole).to_numpy())
    said = checked(
        _verdict(effects[is_whole], product), verdict, "No attribute is shown to matter."
    )
    curves = np.mean([gains.curves for gains in each], axis=0)[is_whole]
    return Sensitivity(
        effects,
        long_frame({"effect": curves}, attribute=model.attributes, time=model.axis.starts),
        len(model.whole_products),
        product,
        finding=said.text,
        claims=said.claims,
        method=(
            "Sensitivity (tdscore's definition) is the change in predicted liking when one "
            f"attribute's rate is raised by 10 points {what_others_do(model)}, "
            f"{'averaged over the training products' if product is None else f'in {product}'}. "
            "It describes the model: attributes that go together in these products share their "
            f"effect. {JACKKNIFE} Effects over the whole tasting are tested, with "
            "Benjamini–Hochberg's adjustment."
        ),
        notes=(*model.notes, *([_DISPLACING] if said.claims and not model.is_tcata else [])),
    )


def what_others_do(model: ReservoirModel) -> str:
    if model.is_tcata:
        return "and the others stay as they are"
    return "and the others are scaled to keep the sum"


def checked(own: Verdict, validation: Verdict | None, without_link: str) -> Verdict:
    """An explanation of a model that predicts nothing explains nothing."""
    if validation is None or validation.claims:
        return own
    return Verdict(f"{validation.text} {without_link}")


def _verdict(effects: pd.DataFrame, product: str | None) -> Verdict:
    if effects["p"].isna().all():
        return Verdict(f"This design cannot tell which attributes move liking: {NO_INTERVAL}.")
    liking = "liking" if product is None else f"liking of {called('product', product)}"
    size = effects["effect"].abs()
    shown = effects[(effects["p_adjusted"] < ALPHA) & (size >= SMALLEST_SHOWN)]
    if shown.empty:
        reach = effects[["lower", "upper"]].abs().max(axis=None)
        missed = f", though an effect of up to {reach:.2f} points could be missed"
        return Verdict(
            f"No attribute is shown to move the predicted {liking}"
            f"{missed if reach >= SMALLEST_SHOWN else ''}."
        )
    shown = shown.sort_values("effect", key=abs, ascending=False)
    prefix = "sensitivity" if product is None else f"sensitivity/{product}"
    clauses, claims = [], []
    for verb, rows in (
        ("rises", shown[shown["effect"] > 0]),
        ("falls", shown[shown["effect"] < 0]),
    ):
        named = []
        for attribute, effect, p in zip(
            rows["attribute"], rows["effect"], rows["p_adjusted"], strict=True
        ):
            named.append(f"{attribute} ({effect:+.2f})")
            sentence = f"Predicted {liking} {verb} with 10 points more {named[-1]}."
            claims.append(Claim(f"{prefix}/{attribute}/{verb}", sentence, float(p)))
        if named:
            clauses.append(f"{verb} with 10 points more {listing(named, len(named))}")
    return Verdict(f"Predicted {liking} {', and '.join(clauses)}.", tuple(claims))
