"""Deviations that the trusted reviewers of one batch share."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tdscore.data import (
    SIZE,
    BoolArray,
    Claim,
    FloatArray,
    Limit,
    Outcome,
    Profiles,
    Progress,
    called,
    cannot_tell,
    count,
    in_order,
    listing,
    not_found,
    tested,
)
from tdscore.methods.trust import LOW_TRUST
from tdscore.stats.resampling import stream
from tdscore.topics.trust.analyses.batch_permutation import Comparison

ALPHA = 0.01
METHOD = (
    "Each batch was compared with the product's other batches, or with the reference batch, within "
    "each trusted reviewer. Batch labels were permuted within reviewer, and among those who tasted "
    "only one batch, and each result was judged against the largest statistic of the whole study "
    f"(step-down, p < {ALPHA:g})."
)
_FIRST_DRAWS = 1000
_MOST_DRAWS = 30_000
_MOST_LABELS_DRAWN = 30_000_000
# A p between these, from the first draws, could lie on either side of ALPHA.
_UNSETTLED = (0.002, 0.025)
_TEST = "Permutation of batches within reviewer, step-down"
_COLUMNS = {
    **dict.fromkeys(["product", "batch", "attribute"], "str"),
    "shift": "float64",
    "n_reviewers": "int64",
    "n_detecting": "int64",
    "p": "float64",
    "is_off": "bool",
    "reference": "str",
}


@dataclass(frozen=True, eq=False)
class _Test:
    """One attribute of one comparison. `by_chance` is its largest statistic in each draw."""

    product: str
    attribute: str
    batches: list[str]
    batch: str
    statistic: float
    by_chance: FloatArray


def trusted_reviewers(reviews: pd.DataFrame, trust: FloatArray) -> BoolArray:
    """Mark the reviews of those trusted on all but their worst batch, which may be at fault.

    The rule treats all batches alike, as the permutation test needs.
    """
    keys = [reviews[column] for column in ("panelist", "product", "batch")]
    by_reviewer = pd.Series(trust).groupby(keys).mean().dropna().groupby(level="panelist")
    elsewhere = (by_reviewer.sum() - by_reviewer.min()) / (by_reviewer.size() - 1)
    return ~reviews["panelist"].isin(elsewhere.index[elsewhere < LOW_TRUST]).to_numpy()


def compare_batches(
    qda: Profiles, is_trusted: BoolArray, reference: str, progress: Progress
) -> tuple[pd.DataFrame, dict[str, float]]:
    """Return every batch's shift on every attribute, and the shift that could be missed by product.

    The columns are those of `TrustScores.batches`, and p is NaN where no variation was found.
    """
    reviews = qda.evaluations[is_trusted & (qda.evaluations["batch"] != "")]
    values = pd.DataFrame(qda.values[reviews.index], reviews.index, qda.attributes)
    cells = {
        str(product): values.loc[own.index].groupby([own["panelist"], own["batch"]]).mean()
        for product, own in reviews.groupby("product")
    }
    comparisons = [
        (product, comparison)
        for product, own in cells.items()
        for comparison in _comparisons(own, reference)
    ]
    if not comparisons:
        return _table([]), {}
    found, threshold = _settled_findings(cells, comparisons, reference, progress)
    rows = []
    for product, comparison in comparisons:
        for attribute in comparison.attributes:
            own = found.get((product, attribute), {})
            rows += [
                {"product": product, "attribute": attribute, **row}
                for row in _verdicts(cells[product], comparison, attribute, own, reference)
            ]
    missed = pd.Series(
        [comparison.could_miss(threshold, ALPHA) for _, comparison in comparisons],
        [product for product, _ in comparisons],
    )
    return _table(rows), dict(missed.groupby(level=0).max())


def _table(rows: list[dict[str, object]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def _among(cells: pd.DataFrame, batches: list[str], attributes: list[str]) -> Comparison:
    return Comparison.of(cells.loc[cells.index.isin(batches, level="batch"), attributes])


def _comparisons(cells: pd.DataFrame, reference: str) -> list[Comparison]:
    """Compare all batches at once, or each with the reference, on the attributes asked of them."""
    is_asked = cells.groupby(level="batch").count() > 0
    attributes_of = defaultdict(list)
    for attribute in cells:
        batches = list(is_asked.index[is_asked[attribute]])
        if reference in batches:
            for batch in batches:
                if batch != reference:
                    attributes_of[reference, batch].append(attribute)
        elif len(batches) > 1:
            attributes_of[tuple(batches)].append(attribute)
    return [_among(cells, list(batches), asked) for batches, asked in attributes_of.items()]


def _settled_findings(
    cells: dict[str, pd.DataFrame],
    comparisons: list[tuple[str, Comparison]],
    reference: str,
    progress: Progress,
) -> tuple[dict[tuple[str, str], dict[str, float]], float]:
    """Return the p of each batch found, by product and attribute, and the statistic to pass."""
    n_labels = sum(len(comparison.batch) for _, comparison in comparisons)
    most_draws = int(np.clip(_MOST_LABELS_DRAWN // n_labels, _FIRST_DRAWS, _MOST_DRAWS))
    for attempt, n_draws in enumerate(sorted({_FIRST_DRAWS, most_draws})):
        tests: list[_Test] = []
        for done, (product, comparison) in enumerate(comparisons):
            progress((attempt + done / len(comparisons)) / 2)
            tests += _tests(product, comparison, reference, n_draws)
        threshold = np.quantile(np.max([test.by_chance for test in tests], axis=0), 1 - ALPHA)
        steps = _step_down(cells, tests, n_draws)
        if not any(_UNSETTLED[0] < p < _UNSETTLED[1] for _, p in steps):
            break
    found: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for test, p in steps:
        if p < ALPHA:
            found[test.product, test.attribute][test.batch] = p
    return found, float(threshold)


def _tests(product: str, comparison: Comparison, reference: str, n_draws: int) -> list[_Test]:
    # The draws are fixed, so that the seed of the learned metric cannot move a verdict.
    rng = stream(0, "batches", product, *comparison.batches)
    by_chance = comparison.largest_by_chance(rng, n_draws)
    statistics = pd.DataFrame(comparison.statistics, comparison.batches, comparison.attributes)
    suspects = statistics.drop(index=reference, errors="ignore").idxmax()
    return [
        _Test(product, attribute, comparison.batches, suspects[attribute], statistic, draws)
        for (attribute, statistic), draws in zip(statistics.max().items(), by_chance.T, strict=True)
    ]


def _step_down(
    cells: dict[str, pd.DataFrame], tests: list[_Test], n_draws: int
) -> list[tuple[_Test, float]]:
    """Judge the clearest test against the largest by chance, up to the first that fails.

    A batch that is found is set aside, so that its fault does not make the sound ones look off.
    """
    steps, p = [], 0.0
    while tests and p < ALPHA:
        clearest = max(tests, key=lambda test: test.statistic)
        largest = np.max([test.by_chance for test in tests], axis=0)
        p = max(p, (1 + (largest >= clearest.statistic).sum()) / (1 + n_draws))
        steps.append((clearest, p))
        tests = [test for test in tests if test is not clearest]
        others = [batch for batch in clearest.batches if batch != clearest.batch]
        if p < ALPHA and len(others) > 1:
            rest = _among(cells[clearest.product], others, [clearest.attribute])
            tests += _tests(clearest.product, rest, "", n_draws)
    return steps


def _verdicts(
    cells: pd.DataFrame,
    comparison: Comparison,
    attribute: str,
    found: dict[str, float],
    reference: str,
) -> list[dict[str, object]]:
    """Judge each batch. It is off only against the reference, or a majority that agrees."""

    def row(among: Comparison, batch: str, p: float, *, is_off: bool) -> dict[str, object]:
        at = among.batches.index(batch), among.attributes.index(attribute)
        return {
            "batch": batch,
            "shift": among.shifts[at],
            "n_reviewers": among.n_reviewers[at],
            "n_detecting": among.n_detecting[at],
            "p": p,
            "is_off": is_off,
            "reference": reference if reference in among.batches else "",
        }

    if reference in comparison.batches:
        (batch,) = set(comparison.batches) - {reference}
        return [row(comparison, batch, found.get(batch, np.nan), is_off=batch in found)]
    sound = [batch for batch in comparison.batches if batch not in found]
    if not found or len(sound) <= len(found):
        p = min(found.values(), default=np.nan)
        return [row(comparison, batch, p, is_off=False) for batch in comparison.batches]
    standard = _among(cells, sound, [attribute])
    return [
        *(row(standard, batch, np.nan, is_off=False) for batch in sound),
        *(
            row(_among(cells, [*sound, batch], [attribute]), batch, p, is_off=True)
            for batch, p in found.items()
        ),
    ]


def batch_outcome(variations: pd.DataFrame) -> Outcome | None:
    """Claim each batch that is off, and each attribute on which batches differ, if there is any."""
    effects = [
        Claim(
            f"batches/{row.product}/{row.attribute}/{row.batch}",
            f"{called('batch', row.batch)} of {called('product', row.product)}",
            f"is too {'high' if row.shift > 0 else 'low'} in",
            row.attribute,
            row.p,
            size=row.shift,
        )
        for row in variations[variations["is_off"]].itertuples()
    ]
    undecided = variations[~variations["is_off"]].groupby(["product", "attribute"])
    for (product, attribute), rows in undecided:
        higher, lower = (
            listing((called("batch", name) for name in in_order(rows["batch"][side])), 2)
            for side in (rows["shift"] > 0, rows["shift"] <= 0)
        )
        size = f"{SIZE} " if len(rows) == 2 else ""
        effects.append(
            Claim(
                f"batches/{product}/{attribute}",
                f"In {called('product', product)}, {attribute} is",
                f"{size}higher in {higher} than in {lower}",
                "",
                rows["p"].min(),
                size=rows["shift"].max() if size else None,
            )
        )
    if not effects:
        return None
    effects.sort(key=lambda claim: (claim.p, -abs(claim.size or 0)))
    caution = "Saying which batch is off needs a reference batch." if len(undecided) else ""
    return tested(effects, ALPHA, sought="variation", test=_TEST, caution=caution)


def no_variation(product: str, limit: Limit, n_others: int) -> Outcome:
    """Say that a product's batches were not found to differ, nor those of `n_others` products."""
    name = called("product", product)
    if np.isnan(limit.size):
        needs = "more trusted reviewers who each taste every batch: with two batches, 10 or more"
        return cannot_tell(f"whether the batches of {name} differ", needs)
    same = "" if limit.size else "Each reviewer gave every batch the same scores."
    nor = f", nor in {count(n_others, 'other product')}" if n_others else ""
    statement = f"No difference between the batches of {name} was found{nor}."
    absent = not_found(statement, same, test=_TEST)
    return replace(absent, limit=limit)
