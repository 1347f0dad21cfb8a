"""Every pair of products at once, or every product against a control."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from tdscore.data import (
    AttributeTrials,
    Claim,
    Limit,
    Note,
    Outcome,
    Progress,
    Result,
    analysis,
    called,
    cannot_tell,
    codes_of,
    count,
    listing,
    no_progress,
    not_found,
    part_of,
    require,
    require_range,
    tested,
)
from tdscore.stats.arrays import long_frame
from tdscore.stats.grid import TimeAxis, TimeMode, answered_only, dominance_sums
from tdscore.stats.testing import benjamini_hochberg
from tdscore.stats.tukey import letters
from tdscore.topics.curves.analyses.behaviour import delay_notes
from tdscore.topics.curves.analyses.differences import (
    moments_method,
    rate_differences,
    widest_gap,
)
from tdscore.topics.curves.analyses.permutation_test import Permutations, cell_curves, verdicts
from tdscore.topics.curves.analyses.usable import usable
from tdscore.topics.curves.analyses.wording import named

DIFFER, NOT_SHOWN, BORDERLINE, CANNOT_TELL = "differ", "not shown", "borderline", "cannot tell"
_WORDS = {
    "differ": DIFFER,
    "not_found": NOT_SHOWN,
    "borderline": BORDERLINE,
    "untestable": CANNOT_TELL,
}


@dataclass(frozen=True, eq=False)
class AllComparisons(Result):
    """`pairs`: product, other, p, p_adjusted, verdict, distance (the RMS gap between the rates).

    `products`: product, n_trials and, with no control, letters.
    `differences`, with a control: product, and the columns of `ProductDifference.differences`.
    """

    pairs: pd.DataFrame
    products: pd.DataFrame
    differences: pd.DataFrame | None
    control: str | None
    axis: TimeAxis
    measure: str

    def table(self) -> pd.DataFrame:
        """Return the adjusted p of each product against each other, after its letters."""
        names = list(self.products["product"])
        half = self.pairs.pivot(index="product", columns="other", values="p_adjusted")
        half = half.reindex(index=names, columns=names)
        square = half.fillna(half.T).rename_axis(index="Product", columns=None)
        if "letters" in self.products:
            square.insert(0, "Letters", list(self.products["letters"]), allow_duplicates=True)
        return square


@analysis
def compare_all_products(
    data: AttributeTrials,
    control: str | None = None,
    *,
    products: Sequence[str] | None = None,
    time: TimeMode = "normalized",
    n_intervals: int | None = 100,
    alpha: float = 0.05,
    smoothing: float = 0.0,
    n_permutations: int = 1999,
    seed: int = 0,
    progress: Progress = no_progress,
) -> AllComparisons:
    """Give each pair the overall test of `compare_products`, adjusted by Holm's method.

    `data` holds TDS or TCATA trials. With a `control`, the pairs are each product against it,
    in the same condition where it was tasted in several.
    `products` limits it to those named. `time`, `n_intervals`, `alpha`, `smoothing`,
    `n_permutations` and `seed` are as in `compare_products`. `progress` is called with the share
    done.
    """
    require_range("alpha", alpha, 0.0001, 0.5)
    require_range("n_permutations", n_permutations, 1, 100_000)
    answered_only(data)
    axis = TimeAxis.of(data, time, n_intervals)
    against: dict[str, str] = {}
    if control is not None:
        control, against = controls_of(
            data, control, data.samples if products is None else products
        )
        require(against, "A comparison needs two products or conditions; there is one.")
        products = [*against.values(), *against]
    data, notes = usable(data, products)
    names = data.products
    require(len(names) > 1, "A comparison needs two products or conditions; there is one.")
    wanted = list(combinations(names, 2))
    if control is not None:
        wanted = [(name, against[name]) for name in names if against.get(name) in names]
        require(wanted, f"{control} has no trial with a selection.")

    product = codes_of(data.trials["product"], names)
    sizes = dict(zip(names, np.bincount(product).tolist(), strict=True))
    counts = dict(zip(names, dominance_sums(data, axis, product), strict=True))
    sides = [(counts[a], sizes[a], counts[b], sizes[b]) for a, b in wanted]
    pairs = _tested(data, wanted, axis, alpha, n_permutations, seed, progress)
    pairs["distance"] = [np.sqrt(np.square(a / n - b / m).mean()) for a, n, b, m in sides]
    summary, differences = pd.DataFrame({"product": names, "n_trials": sizes.values()}), None
    if control is None:
        summary["letters"] = _letters(pairs, names)
    else:
        each = [rate_differences(data, *side, alpha, smoothing) for side in sides]
        differences = long_frame(
            {column: np.stack([own[column] for own in each]) for column in each[0]},
            product=list(pairs["product"]),
            attribute=data.attributes,
            time=axis.starts,
        )
    limit = Limit(max(widest_gap(*side, alpha) for side in sides), 1, "percentage points")
    outcome = _outcome(pairs, control, limit, alpha)
    if outcome.claims:
        notes += delay_notes(data, time, alpha)
    method = (
        f"For each pair, the squared distance between the {data.MEASURE.lower()} curves, in "
        f"{axis.label}, was compared with permutations of products within panelist "
        f"(all of them where they are few, or else {n_permutations:,} or more, seed {seed}; a very "
        "small p is an upper bound over them all). "
        f"Holm's method adjusted for {count(len(pairs), 'pair')} (α = {alpha:g})."
    )
    if len(set(against.values())) > 1:
        notes.append(
            Note(f"Each is compared with {called('product', control)} in its own condition.")
        )
    return AllComparisons(
        pairs,
        summary,
        differences,
        control,
        axis,
        data.MEASURE,
        outcome=outcome,
        method=method if control is None else f"{method} {moments_method(data, axis, alpha)}",
        notes=tuple(notes),
    )


def controls_of(
    data: AttributeTrials, control: str, samples: Sequence[str]
) -> tuple[str, dict[str, str]]:
    """Return the control's name, and the sample that each of the others is compared with.

    `control` is a product, or one of its samples. A sample is compared with the control's in its
    own condition, since a third sip differs from any first one. Without that, the one named stands.
    """
    served = data.units.assign(sample=data.sample_labels()).drop_duplicates("sample")
    served = served.set_index("sample").loc[data.samples]
    product = served["product"].get(control, control)
    own = served[served["product"] == product]
    require(len(own), f"There is no product named {control}.")
    named = control if control in own.index else own.index[0]
    in_condition = dict(zip(own["condition"], own.index, strict=True))
    others = served[served["product"] != product]
    if others["condition"].isin(in_condition).any() and len(own) > 1:
        against = {
            s: in_condition.get(condition, named) for s, condition in others["condition"].items()
        }
        return product, {sample: against[sample] for sample in samples if sample in against}
    return named, {sample: named for sample in samples if sample != named}


def _tested(
    data: AttributeTrials,
    wanted: list[tuple[str, str]],
    axis: TimeAxis,
    alpha: float,
    n_permutations: int,
    seed: int,
    progress: Progress,
) -> pd.DataFrame:
    cells, sums = cell_curves(data, axis)
    rows_of, tests = cells.groupby("product").indices, []
    for number, (product, other) in enumerate(wanted):
        progress(0.5 * number / len(wanted))
        rows = np.union1d(rows_of[product], rows_of[other])
        tests.append(Permutations(cells.iloc[rows], sums, product, seed))
    found = verdicts(tests, alpha, n_permutations, part_of(progress, 1, 2))
    return pd.DataFrame(wanted, columns=["product", "other"]).assign(
        p=[verdict.p for verdict in found],
        p_adjusted=[verdict.p_adjusted for verdict in found],
        verdict=[_WORDS[verdict.outcome] for verdict in found],
    )


def _letters(pairs: pd.DataFrame, names: list[str]) -> list[str]:
    if (pairs["verdict"] == CANNOT_TELL).all():
        return [""] * len(names)
    differs = np.zeros((len(names), len(names)), dtype=bool)
    differs[np.triu_indices(len(names), 1)] = pairs["verdict"] == DIFFER
    return letters(-np.arange(len(names), dtype=float), differs | differs.T)


def _outcome(pairs: pd.DataFrame, control: str | None, limit: Limit, alpha: float) -> Outcome:
    if (pairs["verdict"] == CANNOT_TELL).all():
        needed = int(np.log2(2 * len(pairs) / alpha)) + 1
        needs = (
            f"{needed} panelists who taste both of a pair, with {count(len(pairs), 'pair')} to test"
        )
        return cannot_tell("which products differ over time", needs)
    ranked = pairs.sort_values("distance", ascending=False)
    by_verdict = {verdict: ranked[ranked["verdict"] == verdict] for verdict in _WORDS.values()}
    differing, alike = by_verdict[DIFFER], by_verdict[NOT_SHOWN]
    effects = [
        _claim(row, control) for row in ranked.itertuples() if row.verdict in (DIFFER, NOT_SHOWN)
    ]
    details = []
    if control is None and len(differing) > 1:
        effects.insert(0, _overall(pairs, len(differing)))
        details = [f"Furthest apart are {_pair_names(differing.head(1), 'and')}."]
    if len(differing) and len(alike):
        if control is not None:
            details = [f"No difference was found for {named('product', alike['product'], 4)}."]
        elif len(alike) <= len(differing):
            details.append(f"No difference was found for {_pair_names(alike[::-1], 'against')}.")
    cautions = {
        BORDERLINE: "The test is borderline for {}.",
        CANNOT_TELL: "Too few tasted both to compare {}.",
    }
    undecided = [
        words.format(_pair_names(by_verdict[verdict], "against"))
        for verdict, words in cautions.items()
        if len(by_verdict[verdict])
    ]
    test = "Permutation tests of the curves within panelist, Holm"
    if differing.empty and len(by_verdict[BORDERLINE]) > len(alike):
        # Most pairs are as extreme as so few panelists allow, which is no sign of likeness.
        needs = f"more panelists, or fewer than {count(len(pairs), 'pair')} to test"
        return cannot_tell("which products differ over time", needs, undecided[0])
    if not effects:
        return not_found("No difference over time was found.", test=test, caution=undecided[0])
    return tested(
        effects,
        alpha,
        sought="difference over time",
        test=test,
        limit=limit,
        details=[*details, *undecided],
        caution="" if len(differing) else "".join(undecided[:1]),
    )


def _claim(pair: Any, control: str | None) -> Claim:
    product, other = called("product", pair.product), called("product", pair.other)
    subject, about = (product, other) if control is None else (called("product", control), product)
    key = f"differences/{pair.product}/{pair.other}"
    return Claim(key, subject, "differs over time from", about, pair.p_adjusted, pair.p)


def _overall(pairs: pd.DataFrame, n_differing: int) -> Claim:
    """Simes' test, since many pairs that each just pass are together far beyond chance."""
    p = float(np.nanmin(benjamini_hochberg(pairs["p"].to_numpy())))
    share = f"all {len(pairs)}" if n_differing == len(pairs) else f"{n_differing} of {len(pairs)}"
    return Claim(
        "differences/products", "The products", f"differ over time, in {share} pairs", "", p
    )


def _pair_names(pairs: pd.DataFrame, link: str) -> str:
    names = (
        f"{called('product', row.product)} {link} {called('product', row.other)}"
        for row in pairs.itertuples()
    )
    return listing(names, 2)
