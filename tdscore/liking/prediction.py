"""A product's predicted liking curve, put beside what is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, Note, Result, TdsTrials, called, listing
from tdscore.liking.panels import product_curves
from tdscore.liking.reservoir import ReservoirModel
from tdscore.liking.validation import ModelComparison
from tdscore.stats.frames import long_frame

_RANGE_MARGIN = 0.05


@dataclass(frozen=True, eq=False)
class LikingPrediction(Result):
    """`curve`: time, liking, spread, mean_curve. `training`: product, time, liking.

    `error` is the held-out RMSE, or NaN where it cannot be measured.
    """

    product: str
    curve: pd.DataFrame
    training: pd.DataFrame
    error: float
    n_trials: int


def outside_training(curves: FloatArray, model: ReservoirModel) -> list[str]:
    """Name the attributes whose mean rate lies clearly outside the training products' range."""
    known, new = model.training_tds.mean(axis=1), curves.mean(axis=0)
    outside = np.maximum(new - known.max(axis=0), known.min(axis=0) - new) > _RANGE_MARGIN
    return [name for name, is_outside in zip(model.attributes, outside, strict=True) if is_outside]


def predict_product(
    model: ReservoirModel, tds: TdsTrials, product: str, check: ModelComparison | None, name: str
) -> LikingPrediction:
    """`check` is the cross-brand validation, in which the model is called `name`."""
    own = tds.of_samples([product])
    curve = model.predict(own).drop(columns="product")
    curve["mean_curve"] = model.training_liking.mean(axis=0)
    gap = (curve["liking"] - curve["mean_curve"]).mean()
    finding = (
        f"{called('product', product)} is predicted to be liked {abs(gap):.2f} points "
        f"{'more' if gap > 0 else 'less'} than the training products, on average over the tasting."
    )
    notes, error = list(model.notes), np.nan
    if check is None:
        finding = f"This prediction cannot be checked: too few products have liking. {finding}"
    else:
        error = float(check.summary.set_index("model").loc[name, "rmse"])
        verdict = check.verdict(name)
        finding = (
            f"{finding} {verdict}"
            if check.is_linked(name)
            else f"{verdict} For what it is worth: {finding}"
        )
    if outside := outside_training(product_curves(own, model.attributes, model.axis)[1][0], model):
        notes.append(
            Note(
                f"{product} lies outside the training products on {listing(outside)}, so the "
                "error may be larger than the held-out one."
            )
        )
    if product in model.products:
        notes.append(Note(f"The model has seen {product}'s own liking, so this is partly a fit."))
    return LikingPrediction(
        product,
        curve,
        long_frame(
            {"liking": model.training_liking}, product=model.products, time=model.axis.starts
        ),
        error,
        int(own.answered.sum()),
        finding=finding,
        method=f"{model.method} The spread is the SD between networks, and no prediction interval.",
        settings=model.settings,
        notes=tuple(notes),
    )
