"""Changes valued by the two models that compare products: over time, and from the profile."""

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import KINDS, FloatArray, LikingScores, count, listing
from tdscore.topics.brief.analyses.evidence import (
    DURATIONS,
    LEVEL,
    OVER_TIME,
    Evidence,
    level_frame,
    require_described,
    step_frame,
    steps_within_range,
)
from tdscore.topics.prediction.analyses.gains import (
    PERIODS,
    Change,
    during,
    gains_of,
    jackknife,
    own_gains,
)
from tdscore.topics.prediction.analyses.reservoir import CheckedModel
from tdscore.topics.prediction.analyses.targets import mean_liking
from tdscore.topics.prefmap.analyses.attributes import AttributeDrivers
from tdscore.topics.prefmap.analyses.conditions import comparable
from tdscore.topics.prefmap.analyses.drivers import SensoryDrivers
from tdscore.topics.prefmap.analyses.models import fit_pls
from tdscore.topics.prefmap.analyses.paired_products import pair_products
from tdscore.topics.prefmap.analyses.stand_ins import Described, attribute_and_phase

_NUDGE = 1e-3


def over_time(checked: CheckedModel, product: str, benchmark: str | None) -> Evidence:
    """Move each attribute's rate, throughout and in each third, to another product's."""
    model = checked.model
    curves = {name: own.rates for name, own in checked.expected.items()}
    tables = {
        phase: pd.DataFrame(
            [rates[during(phase, len(rates))].mean(axis=0) for rates in curves.values()],
            list(curves),
            list(model.attributes),
        )
        for phase in PERIODS
    }
    require_described(tables["whole"], product, benchmark)
    liking = _liking_of_peers(checked, product)
    steps = step_frame(
        [
            step | {"phase": phase}
            for phase, table in tables.items()
            for step in steps_within_range(table, liking, product, benchmark)
        ]
    )
    if len(steps):
        moves = zip(
            steps["attribute"], steps["target"] - steps["level"], steps["phase"], strict=True
        )
        gains = gains_of(model, curves[product], [[Change(*move)] for move in moves])
        steps = _with_gains(steps, gains.table(LEVEL))
        steps["target"] = steps["level"] + [change.amount for (change,) in gains.applied]
        steps = steps.assign(**own_gains(model, curves[product], gains.applied))
    shown = liking.index.union([product, benchmark or product], sort=False).unique()
    n_products = count(len(set(model.whole_products)), "product")
    return Evidence(
        OVER_TIME,
        steps,
        pd.concat(level_frame(table.loc[shown], phase) for phase, table in tables.items()),
        size=f"{n_products} with temporal liking",
        doubt="" if checked.claims else _unproven("the curves", n_products),
        beyond=_beyond(model.outside(curves[product]), "over time"),
    )


def _liking_of_peers(checked: CheckedModel, product: str) -> pd.Series:
    """Return the rated samples' liking. A second sip is no example for a first one."""

    def condition(name: str) -> str:
        return name.removeprefix(checked.expected[name].whole_product)

    training = checked.model.training
    liking = pd.Series(mean_liking(training.liking, training.rated), checked.model.products)
    rated = [name for name in liking.index if name in checked.expected]
    return liking[[name for name in rated if condition(name) == condition(product)] or rated]


def from_profile(
    source: str,
    data: Described,
    liking: LikingScores,
    drivers: SensoryDrivers,
    shapes: AttributeDrivers,
    product: str,
    benchmark: str | None,
) -> Evidence:
    """Move each attribute's mean score to another product's, but never away from a peak.

    An attribute on which the panel finds no difference stays as it is.
    """
    pairing = pair_products(*comparable(data, liking), False)
    tasted, levels = pairing.means, pd.concat([pairing.means, pairing.untasted])
    require_described(levels, product, benchmark)
    observed = drivers.predictions.set_index("product")["observed"][tasted.index]
    steps = step_frame(list(steps_within_range(levels, observed, product, benchmark)))
    peaks = shapes.drivers.query("p_optimum < 0.05").set_index("attribute")["optimum"]
    peak = peaks.reindex(steps["attribute"]).to_numpy()
    leaves_peak = (steps["target"] - peak).abs() > (steps["level"] - peak).abs()
    steps = steps[~leaves_peak & ~steps["attribute"].isin(pairing.alike)].reset_index(drop=True)

    column = tasted.columns.get_indexer(steps["attribute"])
    in_sds = (steps["target"] - steps["level"]).to_numpy() / tasted.std().to_numpy()[column]
    refits = drivers.refits.pivot(index="left_out", columns="attribute", values="coefficient")
    credit = _credit(tasted.to_numpy(), observed.to_numpy(), drivers.n_components)
    gains = jackknife(
        drivers.coefficients["coefficient"].to_numpy()[column] * in_sds,
        refits[tasted.columns].to_numpy()[:, column] * in_sds,
        credit.diagonal()[column],
        LEVEL,
    )
    gains = _widened(gains, _borrowed(credit, observed.std())[column] * np.abs(in_sds))
    beyond = np.maximum(levels.loc[product] - tasted.max(), tasted.min() - levels.loc[product])
    n_products = count(len(tasted), "product")
    steps, shown, kind = _with_gains(steps, gains), level_frame(levels), KINDS[data.kind].label
    if source == DURATIONS:
        steps, shown = _by_phase(steps), _by_phase(shown)
    return Evidence(
        source,
        steps,
        shown,
        size=f"{n_products} with {kind} and liking",
        doubt="" if drivers.can_predict else _unproven("the attributes", n_products),
        beyond=_beyond(list(tasted.columns[beyond > tasted.std() / 2]), f"in the {kind}"),
    )


def _by_phase(rows: pd.DataFrame) -> pd.DataFrame:
    parts = [attribute_and_phase(name) for name in rows["attribute"]]
    return rows.assign(attribute=[name for name, _ in parts], phase=[phase for _, phase in parts])


def _credit(profiles: FloatArray, liking: FloatArray, n_components: int) -> FloatArray:
    """Return the share of a small effect of each attribute (row) that PLS credits to each."""
    nudge = _NUDGE * liking.std()
    nudged = liking + nudge * (profiles / profiles.std(axis=0, ddof=1)).T
    coefficients = fit_pls(profiles, np.vstack([liking, nudged]), n_components).coefficients
    return (coefficients[1:] - coefficients[0]) / nudge


def _borrowed(credit: FloatArray, liking_sd: float) -> FloatArray:
    """Return the SD of what each coefficient owes to the effects of the other attributes.

    Every refit borrows alike, so the jackknife misses it. Each attribute is taken to have an
    effect of either sign, and an equal part in the variance of liking.
    """
    from_others = credit - np.diag(credit.diagonal())
    return np.asarray(liking_sd * np.sqrt(np.square(from_others).mean(axis=0)))


def _widened(gains: pd.DataFrame, error: FloatArray) -> pd.DataFrame:
    effect, margin = gains["effect"], stats.norm.ppf((1 + LEVEL) / 2) * error
    return gains.assign(
        lower=effect - np.hypot(effect - gains["lower"], margin),
        upper=effect + np.hypot(gains["upper"] - effect, margin),
    )


def _with_gains(steps: pd.DataFrame, gains: pd.DataFrame) -> pd.DataFrame:
    return steps.assign(
        gain=gains["effect"], lower=gains["lower"], upper=gains["upper"], p=gains["p"]
    )


def _unproven(cause: str, n_products: str) -> str:
    return f"With {n_products}, {cause} were not shown to predict a new product's liking."


def _beyond(attributes: list[str], where: str) -> str:
    return f"in {listing(attributes, 4)} {where}" if attributes else ""
