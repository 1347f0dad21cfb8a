"""Products crossed with conditions: does the condition matter, and equally for all products?"""

from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd
from scipy import linalg, stats

from tdscore.data import (
    Claim,
    FloatArray,
    Limit,
    Note,
    Outcome,
    Profiles,
    Result,
    called,
    count,
    listing,
    require,
    size_text,
    tested,
)
from tdscore.data.names import in_order
from tdscore.stats.arrays import long_frame
from tdscore.stats.mixed import ProductTest, f_text, rounding_variance
from tdscore.stats.testing import corrected, correction, correction_over

CONDITION, PRODUCT, INTERACTION = "condition", "product", "interaction"
_FEWEST_PANELISTS = 3
_WORDS = {
    CONDITION: ("The {}", "changes"),
    INTERACTION: ("The effect of the {}", "depends on the product for"),
    PRODUCT: ("The products", "differ in"),
}


@dataclass(frozen=True, eq=False)
class ConditionEffects(Result):
    """`tests`: attribute, effect, n_panelists, f, df1, df2, p, p_adjusted, differs, significance.

    The effects are "condition", "product" and "interaction". `means`: attribute, product,
    condition, mean, over the panelists that were tested.
    """

    tests: pd.DataFrame
    means: pd.DataFrame


def condition_effects(
    qda: Profiles, alpha: float = 0.05, *, correct: bool = True
) -> ConditionEffects:
    """Test condition, product and their interaction on each attribute, at the level `alpha`.

    It uses the products of `qda` that were tasted in every condition, and the panelists who scored
    all of those samples. It is not an `@analysis`, which would make each sample a product.
    Without `correct`, p is not corrected over the attributes.
    """
    served = pd.crosstab(qda.evaluations["product"], qda.evaluations["condition"]) > 0
    conditions = in_order(served[served.sum(axis=1) > 1].any().loc[lambda used: used].index)
    products = [name for name in qda.products if served.loc[name, conditions].all()]
    require(conditions and products, "This needs a product that was tasted in every condition.")
    cells = _cells(qda, products, conditions)
    complete = [own[~np.isnan(own).any(axis=(1, 2))] for own in cells]
    scored = {
        name: own
        for name, own in zip(qda.attributes, complete, strict=True)
        if len(own) >= _FEWEST_PANELISTS
    }
    require(
        scored,
        f"Testing conditions needs {_FEWEST_PANELISTS} named panelists who each scored every "
        "product in every condition. The table of means compares the samples one by one.",
    )
    rounding = rounding_variance(qda.values) * cells[0].size / len(qda)
    tests = pd.DataFrame(
        {"attribute": name, "effect": effect, "n_panelists": len(own), **asdict(test)}
        for name, own in scored.items()
        for effect, test in _repeated_measures(own, rounding).items()
    )
    tests = corrected(tests, alpha, correct)
    means = np.array([own.mean(axis=0) for own in scored.values()])
    limit = Limit.of_scores(_largest_gap(list(scored.values()), alpha), qda.ratings["score"])
    table = long_frame(
        {"mean": means}, attribute=list(scored), product=products, condition=conditions
    )
    return ConditionEffects(
        tests,
        table,
        outcome=_outcome(tests, table, qda.condition_noun, limit, alpha, correct).titled(
            qda.titles
        ),
        method=(
            "Repeated-measures ANOVA of the panelists' means. Each effect was tested against its "
            "own interaction with panelist, with Huynh and Feldt's df, and "
            f"{correction_over('effects and attributes', alpha, correct)}."
        ),
        settings={"alpha": alpha, "correct": correct},
        notes=_notes(qda, products, tests),
    )


def _cells(qda: Profiles, products: list[str], conditions: list[str]) -> FloatArray:
    """Return means over replicates: (attributes, panelists, products, conditions)."""
    keys = [qda.evaluations[column] for column in ("panelist", "product", "condition")]
    every = pd.MultiIndex.from_product([qda.people, products, conditions])
    cells = pd.DataFrame(qda.values).groupby(keys).mean().reindex(every)
    return cells.to_numpy().T.reshape(-1, len(qda.people), len(products), len(conditions))


def _repeated_measures(cells: FloatArray, rounding: float) -> dict[str, ProductTest]:
    """Test the condition, and product × condition, within panelists.

    `cells` is (panelists, products, conditions), and `rounding` the least error of one.
    """
    across_products = linalg.helmert(cells.shape[1])
    across_conditions = linalg.helmert(cells.shape[2])
    contrasts = {
        CONDITION: cells.mean(axis=1) @ across_conditions.T * np.sqrt(cells.shape[1]),
        PRODUCT: cells.mean(axis=2) @ across_products.T * np.sqrt(cells.shape[2]),
        INTERACTION: (across_products @ cells @ across_conditions.T).reshape(len(cells), -1),
    }
    return {effect: _all_zero(own, rounding) for effect, own in contrasts.items() if own.size}


def _all_zero(contrasts: FloatArray, rounding: float) -> ProductTest:
    """Test that the panelists' orthonormal contrasts, (panelists, contrasts), average 0."""
    n, df = contrasts.shape
    if np.abs(contrasts).max() < 1e-9:
        return ProductTest()
    covariance = np.atleast_2d(np.cov(contrasts.T)) + 1e-12 * np.eye(df)
    f = n * (contrasts.mean(axis=0) ** 2).sum() / max(np.trace(covariance), df * rounding)
    # Panelists drift over sips each in their own way, which leaves fewer independent contrasts.
    independent = np.trace(covariance) ** 2 / (covariance**2).sum()
    df1 = float(np.clip((n * independent - 2) / max(n - 1 - independent, 1e-9), 1, df))
    return ProductTest(float(f), df1, df1 * (n - 1), float(stats.f.sf(f, df1, df1 * (n - 1))))


def _largest_gap(attributes: list[FloatArray], alpha: float) -> float:
    """Return the largest confidence limit of a difference between two conditions."""
    limits = []
    for cells in attributes:
        n, by_condition = len(cells), cells.mean(axis=1)
        gaps = by_condition[:, :, None] - by_condition[:, None]
        half_width = stats.t.ppf(1 - alpha / 2, n - 1) * gaps.std(axis=0, ddof=1) / np.sqrt(n)
        limits.append((np.abs(gaps.mean(axis=0)) + half_width).max())
    return float(max(limits))


def _widest_gap(means: pd.DataFrame, attribute: str, noun: str) -> str:
    own = means[means["attribute"] == attribute].groupby("condition")["mean"].mean()
    high, low = (called(noun, name) for name in (own.idxmax(), own.idxmin()))
    return f"{attribute} is {size_text(np.ptp(own), 'points')} higher in {high} than in {low}."


def _outcome(
    tests: pd.DataFrame, means: pd.DataFrame, noun: str, limit: Limit, alpha: float, correct: bool
) -> Outcome:
    noun = noun.lower() if noun.istitle() else noun
    effects = [
        Claim(
            f"qda_conditions/{effect}/{row.attribute}",
            subject.format(noun),
            direction,
            row.attribute,
            row.p_adjusted,
            row.p,
            statistic=f_text(row.f, row.df1, row.df2),
        )
        for effect, (subject, direction) in _WORDS.items()
        for row in tests[tests["effect"] == effect].sort_values("p").itertuples()
    ]
    is_changed = tests["differs"][tests["effect"] != PRODUCT].any()
    outcome = tested(
        effects,
        alpha,
        sought=f"effect of the {noun}",
        test=f"Repeated-measures ANOVA, {correction(correct)}",
        needs="scores that vary",
        limit=limit,
    )
    if outcome.claims and not is_changed:
        statement = f"No effect of the {noun} was found."
        return replace(outcome, statement=statement, details=(limit.sentence, outcome.headline))
    if outcome.claims and outcome.claims[0].key.startswith(f"qda_conditions/{CONDITION}/"):
        gap = _widest_gap(means, outcome.claims[0].about, noun)
        return replace(outcome, details=(gap, *outcome.further))
    return outcome


def _notes(qda: Profiles, products: list[str], tests: pd.DataFrame) -> tuple[Note, ...]:
    notes = []
    if left_out := [name for name in qda.products if name not in products]:
        notes.append(f"Left out, since they lack a condition: {listing(left_out)}.")
    if untested := [name for name in qda.attributes if name not in set(tests["attribute"])]:
        notes.append(f"Too few panelists scored every sample on {listing(untested)}.")
    if n_missing := len(qda.people) - int(tests["n_panelists"].min()):
        notes.append(
            f"Each attribute's test leaves out those who missed a sample: at most "
            f"{count(n_missing, 'panelist')}."
        )
    return tuple(map(Note, notes))
