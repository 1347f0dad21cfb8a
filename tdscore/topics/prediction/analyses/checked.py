"""The model and its test on unseen products, from one pass of each curve through each network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tdscore.data import (
    AttributeTrials,
    DataError,
    FloatArray,
    LikingTrials,
    Progress,
    Result,
    analysis,
    no_progress,
    part_of,
)
from tdscore.topics.curves.analyses.pairing import whole_products
from tdscore.topics.prediction.analyses.ensemble import Ensemble
from tdscore.topics.prediction.analyses.holdout import Candidate, hold_out
from tdscore.topics.prediction.analyses.network import ReservoirSettings
from tdscore.topics.prediction.analyses.reservoir import ReservoirModel, Training
from tdscore.topics.prediction.analyses.splits import FEWEST_PRODUCTS, folds, products_of, without
from tdscore.topics.prediction.analyses.targets import TrainingMean
from tdscore.topics.prediction.analyses.validation import ModelComparison, comparison_of
from tdscore.topics.prediction.analyses.verdicts import UNCHECKED


@dataclass(frozen=True, eq=False)
class Expected:
    """One sample's `liking` curve as predicted from its `rates`, by a model that knew `others`.

    `measured` is None where it was not rated. It `is_fit` if there was nothing else to learn from.
    """

    whole_product: str
    rates: FloatArray
    n_trials: int
    liking: FloatArray
    others: TrainingMean
    measured: TrainingMean | None
    is_fit: bool


@dataclass(frozen=True, eq=False)
class CheckedModel(Result):
    """`expected` has every sample with TDS, and `paired` the training samples' products.

    With too few products, there is no `check`.
    """

    model: ReservoirModel
    check: ModelComparison | None
    expected: dict[str, Expected]
    paired: dict[str, str]


@analysis
def fit_reservoir_with_check(
    tds: AttributeTrials,
    tl: LikingTrials,
    *,
    n_networks: int = 16,
    n_resamples: int = 100,
    n_intervals: int = 100,
    published: bool = False,
    seed: int = 0,
    products: Sequence[str] | None = None,
    tune: bool = False,
    reservoir: ReservoirSettings | None = None,
    progress: Progress = no_progress,
) -> CheckedModel:
    """Do as `fit_reservoir`, and predict each product by a model that has not seen its liking."""
    training = Training.of(
        tds, tl, n_networks, n_resamples, n_intervals, published, seed, products, tune, reservoir
    )
    samples = training.pairing.samples
    names = products_of(samples)
    # Stepping the curves is most of the work, unless each fold is tuned anew.
    n_parts = len(names) + 1 if tune else 1.25
    model, refits = training.fit(part_of(progress, 0, n_parts))
    rest = part_of(progress, 1 / (n_parts - 1), n_parts / (n_parts - 1))
    if len(names) > 1 and (tune or not refits):
        for number, name in enumerate(names):
            step = part_of(part_of(rest, 0, 1 / 0.9), number, len(names))
            refits[name] = training.trainer(without(samples, [name]), step)
        rest = part_of(rest, 9, 10)
    check, unseen = None, {}
    if len(names) >= FEWEST_PRODUCTS:
        candidates = {model.name: Candidate.refitted(refits, model.published)}
        held = hold_out(folds(samples, "product", 0, seed), len(refits), candidates, seed, rest)
        check = comparison_of(held, training.pairing, "product", 0, seed)
        unseen = dict(zip(held.tests["product"], held.predicted[model.name][:, 0], strict=True))
    verdict = check.verdicts[model.name] if check else UNCHECKED
    return CheckedModel(
        model,
        check,
        _expected(tds, training, model, refits, unseen),
        {sample.product: sample.whole_product for sample in samples},
        outcome=verdict,
        method=f"{model.method} {check.method}" if check else model.method,
        notes=model.notes,
    )


def _expected(
    tds: AttributeTrials,
    training: Training,
    model: ReservoirModel,
    refits: Mapping[str, Ensemble],
    unseen: Mapping[str, FloatArray],
) -> dict[str, Expected]:
    samples, products = training.pairing.samples, whole_products(tds)
    n_trials = tds.sample_labels()[tds.answered].value_counts()
    expected = {}
    for name, rates in training.rates.items():
        product = products[name]
        others = TrainingMean.of(without(samples, [product])) if product in refits else model.mean
        liking = unseen.get(name)
        if liking is None:
            output = refits.get(product, model.ensemble)(rates[None])[0]
            liking = others.as_liking(output, model.published)
        own = [sample for sample in samples if name in (sample.product, sample.whole_product)]
        expected[name] = Expected(
            whole_product=product,
            rates=rates,
            n_trials=int(n_trials[name]),
            liking=np.array(liking),
            others=others,
            measured=TrainingMean.of(own) if own else None,
            is_fit=product in model.whole_products and product not in refits,
        )
    return expected


def model_of(checked: CheckedModel) -> ReservoirModel:
    """Run this like an analysis, so that the part is remembered under a call of its own."""
    return checked.model


def check_of(checked: CheckedModel) -> ModelComparison:
    """As `model_of`."""
    if checked.check is None:
        raise DataError(checked.finding)
    return replace(checked.check, settings=checked.settings | {"holdout": "product"})
