"""Each product's expected liking, with an interval from the other products' held-out errors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    AttributeTrials,
    FloatArray,
    LikingTrials,
    Note,
    Outcome,
    Progress,
    Result,
    analysis,
    called,
    described,
    listing,
    no_progress,
    require,
)
from tdscore.methods.reservoir import ReservoirSettings
from tdscore.stats.arrays import long_frame
from tdscore.topics.curves.analyses.smoothing import smooth
from tdscore.topics.prediction.analyses.reservoir import (
    CheckedModel,
    Expected,
    fit_reservoir_with_check,
)
from tdscore.topics.prediction.analyses.targets import mean_liking
from tdscore.topics.prediction.analyses.verdicts import with_verdict

_SMOOTHING = 0.05
_DECIMALS_THAT_RANK = 2


@dataclass(frozen=True, eq=False)
class LikingPredictions(Result):
    """`products`: product, liking, lower, upper, measured, rank, best_rank, worst_rank, n_ranked.

    `liking` is the predicted mean over the tasting, and `measured` what the panel gave, if it did.
    The ranks are of `liking`, `upper` and `lower` among the `rivals` of other products, each of
    which stands at its measured liking, or else at its predicted one.

    `curves`: product, time, liking, lower, upper, measured. Limits are NaN with too few products.
    """

    products: pd.DataFrame
    curves: pd.DataFrame
    level: float
    rivals: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class LikingPrediction(Result):
    """`ranking`: product, liking, lower, upper, basis; the product and its rivals, best first.

    `curve` is its part of `LikingPredictions.curves`. `rival_curves`: product, time, liking, basis.
    """

    product: str
    ranking: pd.DataFrame
    curve: pd.DataFrame
    rival_curves: pd.DataFrame
    level: float
    n_trials: int
    n_products: int


@analysis
def predict_liking(
    tds: AttributeTrials,
    tl: LikingTrials,
    level: float = 0.8,
    *,
    rivals: Sequence[str] | None = None,
    n_networks: int = 16,
    n_resamples: int = 100,
    n_intervals: int = 100,
    published: bool = False,
    seed: int = 0,
    products: Sequence[str] | None = None,
    tune: bool = False,
    reservoir: ReservoirSettings | None = None,
    progress: Progress = no_progress,
) -> LikingPredictions:
    """Predict every product that has TDS or TCATA trials, each without its own liking.

    `tds` and `tl` hold those and the temporal liking trials. An interval holds the panel's mean
    for a share `level` of products, and the curves' band does so at each moment. Each product is
    ranked among the `rivals`, by default all the others.

    `n_networks`, `n_resamples`, `n_intervals`, `published`, `seed`, `products`, `tune`, `reservoir`
    and `progress` are as in `fit_reservoir`.
    """
    require(0 < level < 1, "level is a share between 0 and 1, such as 0.8.")
    checked = fit_reservoir_with_check(
        tds,
        tl,
        n_networks=n_networks,
        n_resamples=n_resamples,
        n_intervals=n_intervals,
        published=published,
        seed=seed,
        products=products,
        tune=tune,
        reservoir=reservoir,
        progress=progress,
    )
    return predictions_of(checked, level, rivals)


def predictions_of(
    checked: CheckedModel, level: float, rivals: Sequence[str] | None, fitted: str | None = None
) -> LikingPredictions:
    """Predict every sample with its interval. `fitted` names one whose own liking is known."""
    model, expected = checked.model, dict(checked.expected)
    rivals = list(dict.fromkeys([rivals] if isinstance(rivals, str) else rivals or expected))
    unknown = [name for name in rivals if name not in expected]
    require(not unknown, f"There is no product named {listing(unknown)}.")
    margins, bands = _margins(checked, level)
    if fitted is not None:
        liking = model.each_network(expected[fitted].rates[None]).mean(axis=0)[0]
        expected[fitted] = replace(expected[fitted], liking=liking, others=model.mean, is_fit=True)
    each = expected.values()
    curves = np.stack([one.liking for one in each])
    means = np.array([_predicted_mean(one) for one in each])
    scale = model.mean.scale
    table = pd.DataFrame(
        {
            "product": list(expected),
            "liking": means,
            "lower": np.clip(means - margins, *scale),
            "upper": np.clip(means + margins, *scale),
            "measured": [_measured_mean(one) for one in each],
        }
    )
    columns = {
        "liking": curves,
        "lower": np.clip(curves - bands, *scale),
        "upper": np.clip(curves + bands, *scale),
        "measured": np.stack([_measured_curve(one) for one in each]),
    }
    seen = [name for name, one in expected.items() if one.is_fit]
    fit_notes = [
        Note(f"The model has seen the liking of {listing(seen)}, so that is partly a fit.")
    ]
    return LikingPredictions(
        _with_ranks(table, np.array([one.whole_product for one in each]), rivals),
        long_frame(columns, product=list(expected), time=model.axis.starts),
        level,
        tuple(rivals),
        outcome=checked.outcome,
        method=(
            f"{checked.method} The {level:.0%} interval is t × the root mean square of the other "
            "products' held-out errors in mean liking. The band is the same at each moment, "
            "smoothed over time."
        ),
        notes=(*checked.notes, *(fit_notes if seen else ())),
    )


def _predicted_mean(one: Expected) -> float:
    return float(mean_liking(one.liking, one.others.rated))


def _measured_mean(one: Expected) -> float:
    return float(mean_liking(one.measured.liking, one.measured.rated)) if one.measured else np.nan


def _measured_curve(one: Expected) -> FloatArray:
    if one.measured is None:
        return np.full(len(one.liking), np.nan)
    return np.where(one.measured.rated > 0, one.measured.liking, np.nan)


def _margins(checked: CheckedModel, level: float) -> tuple[FloatArray, FloatArray]:
    """Return each sample's half width: of mean liking, and of its curve (samples, intervals)."""
    each = list(checked.expected.values())
    if checked.check is None:
        unknown = np.full((len(each), checked.model.axis.n_intervals), np.nan)
        return unknown[:, 0], unknown
    errors = pd.DataFrame(
        [
            [_predicted_mean(one) - _measured_mean(one), *(one.liking - one.measured.liking)]
            for one in each
            if one.measured
        ],
        index=[one.whole_product for one in each if one.measured],
    )
    squares = (errors**2).groupby(level=0).mean()
    is_other = np.array([[one.whole_product] for one in each]) != squares.index.to_numpy()
    n_others = is_other.sum(axis=1, keepdims=True)
    variances = is_other @ squares.to_numpy() / n_others
    t = stats.t.ppf((1 + level) / 2, n_others - 1)
    return t[:, 0] * np.sqrt(variances[:, 0]), t * np.sqrt(smooth(variances[:, 1:], _SMOOTHING))


def _with_ranks(table: pd.DataFrame, products: np.ndarray, rivals: Sequence[str]) -> pd.DataFrame:
    """Add each product's ranks among its rivals. Those that tie share the better one."""
    standing = table["measured"].fillna(table["liking"]).round(_DECIMALS_THAT_RANK).to_numpy()
    is_rival = table["product"].isin(rivals).to_numpy() & (products[:, None] != products)

    def rank(column: str) -> pd.Series:
        own = table[[column]].round(_DECIMALS_THAT_RANK).to_numpy()
        n_ahead = (is_rival & (standing > own)).sum(axis=1)
        return pd.Series(n_ahead + 1).where(table[column].notna())

    return table.assign(
        rank=rank("liking"),
        best_rank=rank("upper"),
        worst_rank=rank("lower"),
        n_ranked=is_rival.sum(axis=1) + 1,
    )


@analysis
def predict_product(
    checked: CheckedModel,
    product: str,
    rivals: Sequence[str] | None = None,
    level: float = 0.8,
    use_own_liking: bool = False,
) -> LikingPrediction:
    """Put one sample's prediction beside its rivals."""
    every = predictions_of(checked, level, rivals, product if use_own_liking else None)
    own, table = checked.expected[product], every.products
    others = [n for n in every.rivals if checked.expected[n].whole_product != own.whole_product]
    is_measured = table["measured"].notna() & (table["product"] != product)
    ranking = table[["product"]].assign(
        liking=table["liking"].mask(is_measured, table["measured"]),
        lower=table["lower"].mask(is_measured),
        upper=table["upper"].mask(is_measured),
        basis=np.where(is_measured, "Measured", "Predicted"),
    )
    ranking = ranking[ranking["product"].isin([product, *others])]
    ranking = ranking.sort_values("liking", ascending=False, kind="stable", ignore_index=True)
    curves = every.curves[every.curves["product"].isin(others)]
    was_rated = curves["product"].isin(table["product"][is_measured])
    rival_curves = curves[["product", "time"]].assign(
        liking=curves["liking"].mask(was_rated, curves["measured"]),
        basis=np.where(was_rated, "Measured", "Predicted"),
    )
    row = table.set_index("product").loc[product]
    description = _description(product, row, ranking, level, bool(checked.claims))
    outside = _outside(checked, product, use_own_liking)
    if outside and checked.claims and pd.isna(row["measured"]):
        description = replace(description, caution=f"It lies beyond the others in {outside}.")
    outcome = with_verdict(description, checked.outcome)
    notes = [
        Note(
            f"{product} lies outside the products that the model learned from on {outside}, "
            "so its prediction is less sure, and tends to be too near the average."
        )
    ]
    return LikingPrediction(
        product,
        ranking,
        every.curves[every.curves["product"] == product].drop(columns="product"),
        rival_curves,
        level,
        own.n_trials,
        len(checked.model.whole_products),
        outcome=outcome,
        method=every.method,
        notes=(*every.notes, *(notes if outside else [])),
    )


def _outside(checked: CheckedModel, product: str, use_own_liking: bool) -> str:
    """Name the attributes on which a product lies outside those that the model learned from."""
    own = checked.expected[product]
    unseen = [name for name, whole in checked.paired.items() if whole == own.whole_product]
    outside = checked.model.outside(own.rates, () if use_own_liking or own.is_fit else unseen)
    return listing(outside, 3)


def _description(
    product: str, row: pd.Series, ranking: pd.DataFrame, level: float, is_linked: bool
) -> Outcome:
    """Word a prediction. It gets a place among the rivals only if the model predicts."""
    liking = f"Predicted liking of {called('product', product)} is {row['liking']:.2f}"
    if row["upper"] - row["lower"] > 0.01:
        liking += f" ({level:.0%} interval {row['lower']:.2f} to {row['upper']:.2f})"
    clauses = [f"the panel gave it {row['measured']:.2f}"] if np.isfinite(row["measured"]) else []
    if is_linked and len(ranking) > 1:
        place = f"that is place {row['rank']:.0f} among {len(ranking)} products"
        if row["best_rank"] < row["worst_rank"]:
            place += f", or {row['best_rank']:.0f} to {row['worst_rank']:.0f} within its interval"
        clauses.append(place)
    return described(f"{liking}.", "; ".join(clauses).capitalize() + "." if clauses else "")
