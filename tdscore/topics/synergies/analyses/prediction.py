"""One product's liking as the synergies predict it, in both forms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    AttributeTrials,
    LikingTrials,
    Note,
    Progress,
    Result,
    analysis,
    called,
    described,
    no_progress,
)
from tdscore.methods.synergies import Motions
from tdscore.topics.curves.analyses.paired_samples import whole_products
from tdscore.topics.prediction.analyses.sample_curves import pair_tasks, product_curves
from tdscore.topics.prediction.analyses.splits import without
from tdscore.topics.prediction.analyses.synergy_models import resampled_stack
from tdscore.topics.prediction.analyses.targets import TrainingMean, mean_liking
from tdscore.topics.synergies.analyses import wording

_N_INTERVALS = 100
_COLUMNS = {False: "default_form", True: "equation_5"}


@dataclass(frozen=True, eq=False)
class SynergyPrediction(Result):
    """`curves`: product, time, default_form, equation_5, mean_curve and, if rated, observed."""

    curves: pd.DataFrame
    n_trials: int


@analysis
def predict_by_synergies(
    tds: AttributeTrials,
    tl: LikingTrials,
    product: str,
    n_synergies: int,
    seed: int,
    *,
    products: Sequence[str],
    sparseness: float,
    n_resamples: int,
    published: bool = False,
    progress: Progress = no_progress,
) -> SynergyPrediction:
    """Predict a sample in both forms, from those of `products` that are other products.

    The finding is of equation 5 if `published` is set.
    """
    whole = whole_products(tds)[product]
    pairing = pair_tasks(tds, tl, _N_INTERVALS, [*products, product], with_trials=True)
    known = [sample for sample in pairing.samples if sample.product in products]
    others = without(known, [whole])
    training = others or known
    names, rates = product_curves(tds, pairing.attributes, pairing.axis)
    mean, own_rates = TrainingMean.of(training), rates[[names.index(product)]]
    curves = {"product": product, "time": pairing.axis.starts}
    fits: dict[str, Motions] = {}
    for is_published, column in _COLUMNS.items():
        progress((len(fits) + 1) / 3)
        fits[column] = resampled_stack(training, n_resamples, seed, is_published).factorized(
            n_synergies, sparseness
        )
        curves[column] = mean.as_liking(fits[column](own_rates)[0], is_published)
    curves["mean_curve"] = mean.liking
    if own := [one for one in pairing.samples if product in (one.product, one.whole_product)]:
        measured = TrainingMean.of(own)
        curves["observed"] = np.where(measured.rated > 0, measured.liking, np.nan)
    table = pd.DataFrame(curves)
    chosen = _COLUMNS[published]
    predicted = mean_liking(table[chosen].to_numpy(), mean.rated)
    seen = f"The other products average {mean_liking(mean.liking, mean.rated):.2f}."
    if not others:
        seen = "The model has seen its liking, so this is a fit."
    rough = [] if fits[chosen].converged else [Note(wording.NOT_CONVERGED)]
    return SynergyPrediction(
        table,
        int(tds.answered[tds.sample_labels() == product].sum()),
        outcome=described(
            f"Predicted liking of {called('product', product)} is {predicted:.2f}.", seen
        ),
        method=wording.method(fits[chosen], n_resamples, _N_INTERVALS, seed, sparseness),
        notes=(*pairing.notes, *rough),
    )
