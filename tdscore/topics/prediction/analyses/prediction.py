"""A product's predicted liking curve, put beside what is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import (
    FloatArray,
    LikingTrials,
    Note,
    Result,
    TdsTrials,
    analysis,
    called,
    in_order,
    listing,
)
from tdscore.stats.frames import long_frame
from tdscore.topics.curves.analyses.pairing import paired_samples, same_names, whole_products
from tdscore.topics.prediction.analyses.reservoir import ReservoirModel
from tdscore.topics.prediction.analyses.sample_curves import pair_tasks, product_curves
from tdscore.topics.prediction.analyses.targets import TrainingMean, mean_liking
from tdscore.topics.prediction.analyses.validation import ModelComparison
from tdscore.topics.prediction.analyses.verdicts import UNCHECKED

_RANGE_MARGIN = 0.05
_LEVEL = 0.8


@dataclass(frozen=True, eq=False)
class LikingPrediction(Result):
    """`curve`: time, liking, spread, mean_curve. `training`: product, time, liking.

    `liking` is the mean over the tasting, with its 80% `interval`, and `error` is the held-out
    RMSE. The last two are NaN where they cannot be measured.
    """

    product: str
    curve: pd.DataFrame
    training: pd.DataFrame
    liking: float
    interval: tuple[float, float]
    error: float
    n_trials: int


def samples_to_predict(tds: TdsTrials, tl: LikingTrials) -> list[str]:
    """Return the samples with TDS, those with no liking, or far less than the others, first."""
    products = whole_products(tds)
    n_rated = same_names(tds, tl)[1].trials["product"].value_counts()
    paired, few = paired_samples(tds, tl), n_rated.median() / 2
    by_product = n_rated.groupby(paired).sum()

    def amount(sample: str) -> tuple[float, float]:
        of_product = by_product.get(products[sample], 0)
        of_sample = n_rated.get(sample, of_product if sample == products[sample] else 0)
        return min(of_product, few), min(of_sample, few)

    return sorted(in_order(products), key=amount)


def training_samples(tds: TdsTrials, tl: LikingTrials, sample: str) -> list[str]:
    """Return the paired samples of all other products: no condition of this one is among them."""
    product = whole_products(tds).get(sample)
    return [name for name, whole in paired_samples(tds, tl).items() if whole != product]


def rated_samples(tds: TdsTrials, tl: LikingTrials, sample: str) -> list[str]:
    """Return the paired samples that hold this TDS sample's liking."""
    paired = paired_samples(tds, tl)
    return [sample] if sample in paired else [name for name in paired if paired[name] == sample]


def observed_tl(
    tds: TdsTrials, tl: LikingTrials, sample: str, n_intervals: int
) -> pd.DataFrame | None:
    """Return time and liking, missing before the first rating; or None if it was never rated."""
    if not (rated := rated_samples(tds, tl, sample)):
        return None
    pairing = pair_tasks(tds, tl, n_intervals, rated)
    mean = TrainingMean.of(pairing.samples)
    liking = np.where(mean.rated > 0, mean.liking, np.nan)
    return pd.DataFrame({"time": pairing.axis.starts, "liking": liking})


def outside_training(curves: FloatArray, model: ReservoirModel) -> list[str]:
    """Name the attributes whose mean rate lies clearly outside the training products' range."""
    known, new = model.training.tds.mean(axis=1), curves.mean(axis=0)
    outside = np.maximum(new - known.max(axis=0), known.min(axis=0) - new) > _RANGE_MARGIN
    return [name for name, is_outside in zip(model.attributes, outside, strict=True) if is_outside]


@analysis
def predict_product(
    model: ReservoirModel, tds: TdsTrials, product: str, check: ModelComparison | None, name: str
) -> LikingPrediction:
    """`check` is the cross-brand validation, in which the model is called `name`."""
    own = tds.of_samples([product])
    curve = model.predict(own).drop(columns="product").assign(mean_curve=model.mean.liking)
    liking = float(mean_liking(curve["liking"].to_numpy(), model.mean.rated))
    verdict, error, margin = UNCHECKED, np.nan, np.nan
    if check is not None:
        verdict = check.verdicts[name]
        error = float(check.summary.set_index("model").loc[name, "rmse"])
        margin = _margin(check, name, whole_products(tds)[product])
    lower, upper = np.clip([liking - margin, liking + margin], *model.mean.scale)
    interval = (
        f" ({_LEVEL:.0%} interval {lower:.2f} to {upper:.2f})" if upper - lower > 0.01 else ""
    )
    usual = mean_liking(model.mean.liking, model.mean.rated)
    description = (
        f"The predicted mean liking of {called('product', product)} is {liking:.2f}{interval}; "
        f"the training products average {usual:.2f}."
    )
    notes = list(model.notes)
    if outside := outside_training(product_curves(own, model.attributes, model.axis)[1][0], model):
        notes.append(
            Note(
                f"{product} lies outside the training products on {listing(outside)}, so the "
                "error may be larger than the held-out one."
            )
        )
    if whole_products(tds)[product] in model.whole_products:
        notes.append(Note(f"The model has seen {product}'s own liking, so this is partly a fit."))
    training = np.where(model.training.rated > 0, model.training.liking, np.nan)
    return LikingPrediction(
        product,
        curve,
        long_frame({"liking": training}, product=model.products, time=model.axis.starts),
        liking,
        (float(lower), float(upper)),
        error,
        int(own.answered.sum()),
        finding=verdict.around(description),
        claims=verdict.claims,
        method=(
            f"{model.method} The interval is t × the root mean square of the other products' "
            "held-out errors in mean liking. The spread is the SD between networks, and no "
            "prediction interval."
        ),
        notes=tuple(notes),
    )


def _margin(check: ModelComparison, name: str, product: str) -> float:
    rows = check.by_product
    others = rows[(rows["model"] == name) & (rows["whole_product"] != product)]
    squares = (others["bias"] ** 2).groupby(others["whole_product"]).mean()
    return float(special.stdtrit(len(squares) - 1, (1 + _LEVEL) / 2) * np.sqrt(squares.mean()))
