"""Every pair of products at once, or every product against a control."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from tdscore.data import (
    AttributeTrials,
    Claim,
    Note,
    Progress,
    Result,
    analysis,
    called,
    codes_of,
    count,
    listing,
    no_progress,
    part_of,
    require,
    require_range,
)
from tdscore.stats.frames import long_frame
from tdscore.stats.grid import TimeAxis, TimeMode, answered_only, dominance_sums
from tdscore.stats.testing import p_text
from tdscore.stats.tukey import letters
from tdscore.topics.curves.analyses.behaviour import delay_notes
from tdscore.topics.curves.analyses.differences import (
    missable,
    moments_method,
    rate_differences,
    widest_gap,
)
from tdscore.topics.curves.analyses.usable import usable
from tdscore.topics.curves.analyses.verdict import Permutations, cell_curves, verdicts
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
    claims = _claims(pairs, control)
    if claims:
        finding = _found(pairs, control)
        notes += delay_notes(data, time, alpha)
    else:
        finding = _none_found(pairs, max(widest_gap(*side, alpha) for side in sides), alpha)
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
        finding=finding + _undecided(pairs),
        claims=claims,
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


def _claims(pairs: pd.DataFrame, control: str | None) -> tuple[Claim, ...]:
    """The first is of the pair furthest apart, and says how many differ if several do."""
    differing = pairs[pairs["verdict"] == DIFFER].sort_values("distance", ascending=False)
    claims = tuple(
        Claim(
            f"differences/{row.product}/{row.other}",
            f"{called('product', row.product)} differs from {called('product', row.other)} "
            f"over time ({p_text(row.p_adjusted)}).",
            row.p_adjusted,
        )
        for row in differing.itertuples()
    )
    if len(claims) < 2:
        return claims
    product, other = (called("product", name) for name in differing.iloc[0][["product", "other"]])
    share = f"All {len(pairs)}" if len(claims) == len(pairs) else f"{len(claims)} of {len(pairs)}"
    if control is None:
        sentence = f"{share} pairs of products differ over time, {product} and {other} the most."
    else:
        other = called("product", control)
        sentence = f"{share} other products differ from {other} over time, {product} the most."
    return (Claim(claims[0].key, sentence, claims[0].p), *claims[1:])


def _found(pairs: pd.DataFrame, control: str | None) -> str:
    differs = pairs["verdict"] == DIFFER
    n_differing, others = int(differs.sum()), pairs[pairs["verdict"] == NOT_SHOWN]
    verb = "differs" if n_differing == 1 else "differ"
    if control is not None:
        if differs.all() and n_differing > 2:
            name = called("product", control)
            return f"All {n_differing} other products differ from {name} over time."
        finding = (
            f"{named('product', pairs['product'][differs], 6)} {verb} from "
            f"{called('product', control)} over time."
        )
        if len(others):
            finding += f" No difference was found for {named('product', others['product'], 6)}."
        return finding
    finding = f"{n_differing} of {count(len(pairs), 'pair')} of products {verb} over time."
    if differs.all() and n_differing > 1:
        return _claims(pairs, control)[0].sentence
    if len(others) > n_differing:
        return f"{finding} Told apart: {_pair_names(pairs[differs])}."
    return f"{finding} Not told apart: {_pair_names(others)}." if len(others) else finding


def _pair_names(pairs: pd.DataFrame) -> str:
    return listing(
        (
            f"{called('product', row.product)} from {called('product', row.other)}"
            for row in pairs.itertuples()
        ),
        3,
    )


def _none_found(pairs: pd.DataFrame, gap: float, alpha: float) -> str:
    if (pairs["verdict"] == CANNOT_TELL).all():
        needed = int(np.log2(2 * len(pairs) / alpha)) + 1
        return (
            f"This design cannot tell which products differ: with {count(len(pairs), 'pair')} to "
            f"test, it needs {needed} panelists who taste both of a pair."
        )
    return f"No difference was found in {count(len(pairs), 'pair')} of products{missable(gap)}."


def _undecided(pairs: pd.DataFrame) -> str:
    sentences = ""
    if len(close := pairs[pairs["verdict"] == BORDERLINE]):
        sentences += f" Borderline, and not claimed: {_pair_names(close)}."
    if 0 < len(thin := pairs[pairs["verdict"] == CANNOT_TELL]) < len(pairs):
        sentences += f" Too few tasted both to tell {_pair_names(thin)}."
    return sentences
