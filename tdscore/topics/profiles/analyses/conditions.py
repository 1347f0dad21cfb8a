"""Products crossed with conditions: does the condition matter, and equally for all products?"""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from scipy import linalg, special

from tdscore.data import Claim, FloatArray, Note, Profiles, Result, count, listing, require
from tdscore.data.names import in_order
from tdscore.stats.frames import long_frame
from tdscore.stats.mixed import ProductTest
from tdscore.stats.testing import benjamini_hochberg

CONDITION, PRODUCT, INTERACTION = "condition", "product", "interaction"
_FEWEST_PANELISTS = 3
_SENTENCES = {
    CONDITION: "The condition changes {}.",
    INTERACTION: "The gaps between products in {} depend on the condition.",
    PRODUCT: "Over all conditions, the products differ in {}.",
}


@dataclass(frozen=True, eq=False)
class ConditionEffects(Result):
    """`tests`: attribute, effect, n_panelists, f, df1, df2, p, p_adjusted, differs.

    The effects are "condition", "product" and "interaction". `means`: attribute, product,
    condition, mean, over the panelists that were tested.
    """

    tests: pd.DataFrame
    means: pd.DataFrame


def condition_effects(qda: Profiles, alpha: float = 0.05) -> ConditionEffects:
    """Test condition, product and their interaction on each attribute, at the level `alpha`.

    It uses the products of `qda` that were tasted in every condition, and the panelists who scored
    all of those samples. It is not an `@analysis`, which would make each sample a product.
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
    tests = pd.DataFrame(
        {"attribute": name, "effect": effect, "n_panelists": len(own), **asdict(test)}
        for name, own in scored.items()
        for effect, test in _repeated_measures(own).items()
    )
    tests["p_adjusted"] = benjamini_hochberg(tests["p"].to_numpy())
    tests["differs"] = tests["p_adjusted"] < alpha
    means = np.array([own.mean(axis=0) for own in scored.values()])
    clear = tests[tests["differs"]].sort_values("p")
    return ConditionEffects(
        tests,
        long_frame({"mean": means}, attribute=list(scored), product=products, condition=conditions),
        finding=_finding(clear, _largest_gap(list(scored.values()), alpha)),
        method=(
            "Repeated-measures ANOVA of the panelists' means. Each effect was tested against its "
            "own interaction with panelist, with Huynh and Feldt's df, and Benjamini and "
            f"Hochberg's correction over effects and attributes (α = {alpha:g})."
        ),
        settings={"alpha": alpha},
        notes=_notes(qda, products, tests),
        claims=tuple(
            Claim(
                f"qda_conditions/{effect}/{row['attribute']}",
                words.format(row["attribute"]),
                row["p_adjusted"],
            )
            for effect, words in _SENTENCES.items()
            for row in clear[clear["effect"] == effect].to_dict("records")
        ),
    )


def _cells(qda: Profiles, products: list[str], conditions: list[str]) -> FloatArray:
    """Return means over replicates: (attributes, panelists, products, conditions)."""
    keys = [qda.evaluations[column] for column in ("panelist", "product", "condition")]
    every = pd.MultiIndex.from_product([qda.people, products, conditions])
    cells = pd.DataFrame(qda.values).groupby(keys).mean().reindex(every)
    return cells.to_numpy().T.reshape(-1, len(qda.people), len(products), len(conditions))


def _repeated_measures(cells: FloatArray) -> dict[str, ProductTest]:
    """`cells` is (panelists, products, conditions)."""
    across_products = linalg.helmert(cells.shape[1])
    across_conditions = linalg.helmert(cells.shape[2])
    contrasts = {
        CONDITION: cells.mean(axis=1) @ across_conditions.T,
        PRODUCT: cells.mean(axis=2) @ across_products.T,
        INTERACTION: (across_products @ cells @ across_conditions.T).reshape(len(cells), -1),
    }
    return {effect: _all_zero(own) for effect, own in contrasts.items() if own.size}


def _all_zero(contrasts: FloatArray) -> ProductTest:
    """Test that the panelists' orthonormal contrasts, (panelists, contrasts), average 0."""
    n, df = contrasts.shape
    if np.abs(contrasts).max() < 1e-9:
        return ProductTest()
    covariance = np.atleast_2d(np.cov(contrasts.T)) + 1e-12 * np.eye(df)
    f = n * (contrasts.mean(axis=0) ** 2).sum() / np.trace(covariance)
    # Panelists drift over sips each in their own way, which leaves fewer independent contrasts.
    independent = np.trace(covariance) ** 2 / (covariance**2).sum()
    df1 = float(np.clip((n * independent - 2) / max(n - 1 - independent, 1e-9), 1, df))
    return ProductTest(float(f), df1, df1 * (n - 1), float(special.fdtrc(df1, df1 * (n - 1), f)))


def _largest_gap(attributes: list[FloatArray], alpha: float) -> float:
    """Return the largest confidence limit of a difference between two conditions."""
    limits = []
    for cells in attributes:
        n, by_condition = len(cells), cells.mean(axis=1)
        gaps = by_condition[:, :, None] - by_condition[:, None]
        half_width = special.stdtrit(n - 1, 1 - alpha / 2) * gaps.std(axis=0, ddof=1) / np.sqrt(n)
        limits.append((np.abs(gaps.mean(axis=0)) + half_width).max())
    return float(max(limits))


def _finding(clear: pd.DataFrame, could_miss: float) -> str:
    sentences = {
        effect: _SENTENCES[str(effect)].format(listing(own["attribute"], 3))
        for effect, own in clear.groupby("effect")
    }
    unchanged = (
        "No overall effect of the condition was found, though one of up to "
        f"{could_miss:.2f} points could be missed."
    )
    later = [sentences[effect] for effect in (INTERACTION, PRODUCT) if effect in sentences]
    return " ".join([sentences.get(CONDITION, unchanged), *later])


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
