"""Consumer descriptors, such as age, against liking."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    SIZE,
    Claim,
    LikingScores,
    Limit,
    Outcome,
    Result,
    analysis,
    called,
    listing,
    spoken,
    tested,
)
from tdscore.stats.arrays import long_frame, ratio
from tdscore.stats.testing import corrected, correction
from tdscore.topics.consumers.analyses.groups import (
    membership_of,
    required_groups,
)
from tdscore.topics.consumers.analyses.liking import fit_liking
from tdscore.topics.consumers.analyses.tables import FEWEST_CONSUMERS, is_monadic


@dataclass(frozen=True, eq=False)
class DescriptorLiking(Result):
    """`tests`: descriptor, product (empty for overall liking), gap, limit (the most that the gap
    could be), highest, lowest, p, p_adjusted, differs; the clearest first.

    `means`: descriptor, group, n_consumers, product, liking (plain means).
    """

    tests: pd.DataFrame
    means: pd.DataFrame


@analysis
def liking_by_descriptor(
    liking: LikingScores, descriptors: pd.DataFrame, alpha: float = 0.05
) -> DescriptorLiking:
    """Test whether groups of consumers score higher overall, or favour other products, at `alpha`.

    `descriptors` has a row per consumer, as `study.information.table("consumer")` has. A product's
    `liking` is tested relative to the consumer's own average.
    """
    groups = required_groups(descriptors.reindex(liking.people))
    scores = liking.table().T
    fit, _, _ = fit_liking(liking)
    deviations = scores - fit.means
    level = deviations.mean(axis=1)
    is_relative = not is_monadic(scores.notna().to_numpy())
    if is_relative:
        deviations = deviations.sub(level.where(scores.count(axis=1) > 1), axis=0)
    measures = deviations.assign(**{"": level}) if len(scores.columns) > 1 else level.to_frame("")
    ranks = measures.round(9).rank()
    tests = pd.concat(
        {name: _rank_tests(measures, ranks, own, alpha) for name, own in groups.items()}
    )
    tests = tests.rename_axis(["descriptor", "product"]).reset_index()
    tests = corrected(tests, alpha)
    tests = tests.sort_values("p", kind="stable", ignore_index=True)
    means = pd.concat(
        [_group_means(scores, name, own) for name, own in groups.items()], ignore_index=True
    )
    return DescriptorLiking(
        tests,
        means,
        outcome=_outcome(tests, means, is_relative, alpha, liking.ratings["score"]),
        method=(
            "Groups of consumers were compared by Kruskal–Wallis tests, on their mean liking and "
            f"on each product's{' relative to it' if is_relative else ''}, with Benjamini and "
            f"Hochberg's correction over all descriptors and products (α = {alpha:g}). Quantities "
            f"were cut into thirds, and groups of under {FEWEST_CONSUMERS} were left out."
        ),
    )


def _rank_tests(
    measures: pd.DataFrame, ranks: pd.DataFrame, groups: pd.Categorical, alpha: float
) -> pd.DataFrame:
    """Compare the groups on every column at once. H is (n − 1) times the ranks' R²."""
    member = membership_of(groups).astype(float)
    is_known = measures.notna().to_numpy() & (groups.codes >= 0)[:, None]
    sizes = member @ is_known
    n = sizes.sum(axis=0)
    centred = np.where(is_known, ranks, 0)
    centred = np.where(is_known, centred - centred.sum(axis=0) / n.clip(min=1), 0)
    rank_means = ratio(member @ centred, sizes)
    h = (n - 1) * ratio(np.nansum(sizes * rank_means**2, axis=0), (centred**2).sum(axis=0))
    df = (sizes > 0).sum(axis=0) - 1
    means = np.nan_to_num(ratio(member @ np.where(is_known, measures, 0), sizes))
    high = np.nan_to_num(rank_means, nan=-np.inf).argmax(axis=0)
    low = np.nan_to_num(rank_means, nan=np.inf).argmin(axis=0)
    column = np.arange(len(n))
    gap = means[high, column] - means[low, column]
    n_high, n_low = sizes[high, column], sizes[low, column]
    se = measures.std().to_numpy() * np.sqrt(ratio(n_high + n_low, n_high * n_low))
    return pd.DataFrame(
        {
            "gap": gap,
            "limit": np.abs(gap) + stats.norm.ppf(1 - alpha / 2) * se,
            "highest": groups.categories[high],
            "lowest": groups.categories[low],
            "p": stats.chi2.sf(h, np.where(df > 0, df, np.nan)),
        },
        index=measures.columns,
    )


def _group_means(scores: pd.DataFrame, name: str, groups: pd.Categorical) -> pd.DataFrame:
    means = scores.groupby(groups).mean()
    return long_frame(
        {"n_consumers": groups.value_counts().repeat(scores.shape[1]), "liking": means},
        descriptor=[name],
        group=list(groups.categories),
        product=scores.columns,
    )


def _outcome(
    tests: pd.DataFrame, means: pd.DataFrame, is_relative: bool, alpha: float, scores: pd.Series
) -> Outcome:
    ranked = tests.sort_values("gap", key=abs, ascending=False).to_dict("records")
    clear = [test for test in ranked if test["differs"]]
    details = []
    if clear and clear[0]["product"]:
        details = [_places(clear[0], means), *(_claim(t, is_relative).sentence for t in clear[1:2])]
    descriptors = listing(map(spoken, tests["descriptor"].unique()))
    return tested(
        (_claim(test, is_relative) for test in ranked),
        alpha,
        sought="difference in liking between groups of people",
        test=f"Kruskal–Wallis by {descriptors}, {correction(True)}",
        needs="scores that vary",
        limit=Limit.of_scores(tests["limit"].max(), scores),
        details=details,
    )


def _claim(test: dict, is_relative: bool) -> Claim:
    where = f"where {spoken(test['descriptor'])} is {test['highest']} than {test['lowest']}"
    subject, direction = "All scores", f"are {SIZE} higher {where}"
    if test["product"]:
        subject = called("product", test["product"])
        direction = (
            f"does {SIZE} better {where}" if is_relative else f"is liked {SIZE} more {where}"
        )
    key = f"liking_descriptors/{test['descriptor']}/{test['product']}"
    return Claim(key, subject, direction, "", test["p_adjusted"], test["p"], test["gap"])


def _places(test: dict, means: pd.DataFrame) -> str:
    """Say where a product's mean stands in the two groups that are furthest apart on it."""
    own = means[means["descriptor"] == test["descriptor"]]
    table = own.pivot(index="product", columns="group", values="liking").round(9)

    def place(group: str) -> str:
        scores, score = table[group].dropna(), table[group][test["product"]]
        rank = 1 + int((scores > score).sum())
        words = {len(scores): "last", 1: "first"}.get(rank, f"number {rank} of {len(scores)}")
        return f"{words} where {spoken(test['descriptor'])} is {group} (mean {score:.1f})"

    return f"It comes {place(test['highest'])}, and {place(test['lowest'])}."
