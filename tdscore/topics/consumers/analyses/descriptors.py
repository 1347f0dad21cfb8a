"""Consumer descriptors, such as age, against liking."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import Claim, LikingScores, Result, analysis, called, listing
from tdscore.stats.frames import long_frame
from tdscore.stats.ratios import ratio
from tdscore.stats.testing import benjamini_hochberg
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
    tests["p_adjusted"] = benjamini_hochberg(tests["p"].to_numpy())
    tests["differs"] = tests["p_adjusted"] < alpha
    tests = tests.sort_values("p", kind="stable", ignore_index=True)
    claims = tuple(_claim(row, is_relative) for row in tests[tests["differs"]].to_dict("records"))
    return DescriptorLiking(
        tests,
        pd.concat(
            [_group_means(scores, name, own) for name, own in groups.items()], ignore_index=True
        ),
        finding=_liking_finding(tests, claims),
        method=(
            "Groups of consumers were compared by Kruskal–Wallis tests, on their mean liking and "
            f"on each product's{' relative to it' if is_relative else ''}, with Benjamini and "
            f"Hochberg's correction over all descriptors and products (α = {alpha:g}). Quantities "
            f"were cut into thirds, and groups of under {FEWEST_CONSUMERS} were left out."
        ),
        claims=claims,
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
            "limit": np.abs(gap) + special.ndtri(1 - alpha / 2) * se,
            "highest": groups.categories[high],
            "lowest": groups.categories[low],
            "p": special.chdtrc(np.where(df > 0, df, np.nan), h),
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


def _claim(test: dict, is_relative: bool) -> Claim:
    subject = "Scores are higher overall"
    if test["product"]:
        verb = "does better against the other products" if is_relative else "is liked more"
        subject = f"{called('product', test['product'])} {verb}"
    return Claim(
        f"liking_descriptors/{test['descriptor']}/{test['product']}",
        f"{subject} where {test['descriptor']} is {test['highest']} than where it is "
        f"{test['lowest']}.",
        test["p_adjusted"],
    )


def _liking_finding(tests: pd.DataFrame, claims: tuple[Claim, ...]) -> str:
    if tests["p"].isna().all():
        return "This design cannot tell whether groups differ, and needs scores that vary."
    if claims:
        found = listing(tests["descriptor"][tests["differs"]].unique(), 3)
        return " ".join([f"Liking goes with {found}.", *(claim.sentence for claim in claims[:2])])
    return (
        f"Liking was not found to go with {listing(tests['descriptor'].unique(), 3)}, though a gap "
        f"between groups of up to {tests['limit'].max():.2f} points could be missed."
    )
