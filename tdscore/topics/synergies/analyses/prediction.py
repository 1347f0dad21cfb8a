"""One product's liking as the synergies predict it, in both forms."""

from dataclasses import dataclass

import pandas as pd

from tdscore.data import Result, TdsTrials, analysis, called
from tdscore.topics.curves.analyses.pairing import whole_products
from tdscore.topics.prediction.analyses.synergies import Synergies
from tdscore.topics.prediction.analyses.targets import mean_liking


@dataclass(frozen=True, eq=False)
class SynergyPrediction(Result):
    """`curves`: product, time, default_form, equation_5, mean_curve."""

    curves: pd.DataFrame
    n_trials: int


@analysis
def predict_by_synergies(
    default: Synergies, published: Synergies, tds: TdsTrials, product: str
) -> SynergyPrediction:
    """Predict a product by the default synergies, and by the paper's from the same products."""
    own = tds.of_samples([product])
    curves = default.predict(own).rename(columns={"liking": "default_form"})
    curves["equation_5"] = published.predict(own)["liking"]
    curves["mean_curve"] = default.mean.liking
    by_default, by_equation, usual = mean_liking(
        curves[["default_form", "equation_5", "mean_curve"]].to_numpy().T, default.mean.rated
    )
    has_seen = whole_products(tds)[product] in default.whole_products.values()
    seen = "has seen its liking, so this is a fit" if has_seen else "has not seen its liking"
    return SynergyPrediction(
        curves,
        int(own.answered.sum()),
        finding=(
            f"The predicted mean liking of {called('product', product)} is {by_default:.2f}, or "
            f"{by_equation:.2f} by the paper's equation; the training products average "
            f"{usual:.2f}. The model {seen}."
        ),
        method=default.method,
        notes=default.notes,
    )
