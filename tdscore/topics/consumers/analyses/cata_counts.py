"""CATA: how often each attribute is ticked, and whether the products differ in it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    CataTicks,
    Claim,
    FloatArray,
    Limit,
    Note,
    Outcome,
    Result,
    analysis,
    called,
    described,
    in_a_headline,
    listing,
    require,
    spoken,
    tested,
)
from tdscore.data.names import is_ideal
from tdscore.stats.arrays import long_frame, ratio
from tdscore.stats.comparisons import ONE_PRODUCT, TICKS, extremes
from tdscore.stats.fisher import doubled_tail_p
from tdscore.stats.testing import corrected, correction, correction_over, holm
from tdscore.stats.tukey import letters
from tdscore.topics.consumers.analyses.tables import (
    by_consumer,
    is_monadic,
    mean_of,
)


@dataclass(frozen=True, eq=False)
class CataCounts(Result):
    """`counts`: product, attribute, count, n, share, letters.

    `tests`: attribute, q, df, p, p_adjusted, differs. `pairs`: attribute, product, other, p.
    """

    counts: pd.DataFrame
    tests: pd.DataFrame
    pairs: pd.DataFrame
    n_consumers: int

    def of_product(self, name: str) -> tuple[pd.DataFrame, Outcome]:
        """Describe one product by its rows of `counts`, with the mean share of the `others`."""
        is_own = self.counts["product"] == name
        require(is_own.any(), f"{called('product', name)} has no CATA answers.")
        others = self.counts[~is_own].groupby("attribute")["share"].mean()
        rows = self.counts[is_own].dropna(subset="share").sort_values("share", ascending=False)
        ticked = rows[rows["share"] > 0]
        most = [f"{spoken(row.attribute)} ({row.share:.0%})" for row in ticked.itertuples()]
        product = called("product", name)
        words = in_a_headline(lambda n: f"{product} is ticked most for {listing(most[:n])}.")
        outcome = described(words if most else f"Nobody ticked anything for {product}.")
        return rows.assign(others=rows["attribute"].map(others)), outcome


def ideal_of(cata: CataTicks) -> str | None:
    """Return the sample that stands for the consumers' ideal, if there is one."""
    return next((name for name in cata.samples if is_ideal(name)), None)


def real_ticks(cata: CataTicks) -> tuple[list[str], FloatArray]:
    """Return the products but for an ideal, and their ticks: (consumers, products, attributes)."""
    is_real = [not is_ideal(name) for name in cata.products]
    require(any(is_real), "There is only an Ideal product. Add the ticks of the real ones.")
    return np.array(cata.products)[is_real].tolist(), by_consumer(cata, cata.values)[:, is_real]


@analysis
def cata_counts(cata: CataTicks, alpha: float = 0.05, *, correct: bool = True) -> CataCounts:
    """Count the ticks of `cata`, and test each attribute by Cochran's Q at the level `alpha`.

    A consumer's replicates are averaged. An Ideal product is left out.
    """
    products, ticks = real_ticks(cata)
    totals, n = np.nansum(ticks, axis=0), np.isfinite(ticks).sum(axis=0)
    shares = ratio(totals, n)
    between_people = is_monadic(np.isfinite(ticks).sum(axis=2) > 0)
    test = _pearson_q if between_people else _cochran_q
    tests = pd.DataFrame([test(own) for own in ticks.transpose(2, 0, 1)], columns=["q", "df"])
    tests.insert(0, "attribute", cata.attributes)
    tests["p"] = stats.chi2.sf(tests["q"], tests["df"])
    tests = corrected(tests, alpha, correct)
    first, second = np.triu_indices(len(products), 1)
    pair_p = compare_ticks(ticks, first, second, between_people)
    lettered = [
        _letters(own, pairs, p, alpha)
        for own, pairs, p in zip(shares.T, pair_p.T, tests["p"], strict=True)
    ]
    values = {"count": totals, "n": n, "share": shares, "letters": np.transpose(lettered)}
    pairs = long_frame({"p": pair_p.T}, attribute=cata.attributes, pair=range(len(first)))
    pair = pairs.pop("pair").to_numpy(int)
    pairs = pairs.assign(
        product=np.take(products, first[pair]), other=np.take(products, second[pair])
    )
    notes = []
    if never := [
        name for name, total in zip(cata.attributes, totals.sum(axis=0), strict=True) if not total
    ]:
        notes.append(Note(f"Never ticked, so not tested: {listing(never)}."))
    if not between_people and n.max(axis=1).min() < 0.9 * len(ticks):
        notes.append(Note("Tests allow for who tasted what. The shares are plain counts."))
    counts = long_frame(values, product=products, attribute=cata.attributes)
    name = "Chi-squared" if between_people else "Cochran's Q"
    return CataCounts(
        counts,
        tests,
        pairs[["attribute", "product", "other", "p"]],
        len(ticks),
        outcome=_outcome(tests, counts, alpha, f"{name}, {correction(correct)}"),
        method=(
            (
                "Ticks were compared between consumers by chi-squared and Fisher's exact tests"
                if between_people
                else "Ticks were compared by Cochran's Q and exact McNemar tests"
            )
            + ", with Holm's correction over an attribute's pairs, and "
            f"{correction_over('the attributes', alpha, correct)}."
        ),
        notes=tuple(notes),
    )


def _cochran_q(ticks: FloatArray) -> tuple[float, float]:
    """Return Q and its df from (consumers, products).

    The product totals are set against their covariance under shuffling within each consumer. That
    is Cochran's Q where everyone tasted everything, and holds where they did not.
    """
    tasted = np.isfinite(ticks)
    n_tasted = tasted.sum(axis=1, keepdims=True)
    centred = np.nan_to_num(ticks - mean_of(ticks, 1))
    variance = tasted * (centred**2).sum(axis=1, keepdims=True) / (n_tasted - 1).clip(min=1)
    covariance = np.diag(variance.sum(axis=0)) - (variance / n_tasted.clip(min=1)).T @ tasted
    totals = centred.sum(axis=0)
    solution, _, rank, _ = np.linalg.lstsq(covariance, totals, rcond=1e-10)
    return (max(float(totals @ solution), 0), float(rank)) if rank else (np.nan, np.nan)


def _pearson_q(ticks: FloatArray) -> tuple[float, float]:
    """Return Q and its df with all consumers shuffled together."""
    n = np.isfinite(ticks).sum(axis=0)
    centred = ticks - np.nansum(ticks) / max(n.sum(), 1)
    squares, df = np.nansum(centred**2), np.count_nonzero(n) - 1
    if squares < 1e-12 or df < 1:
        return np.nan, np.nan
    between = (np.nansum(centred, axis=0) ** 2 / n.clip(min=1)).sum()
    return float((n.sum() - 1) * between / squares), float(df)


def compare_ticks(
    ticks: FloatArray, first: np.ndarray, second: np.ndarray, between_people: bool
) -> FloatArray:
    """Return the exact p of each pair of products, given by position: (pairs, attributes)."""
    if between_people:
        totals, n = np.nansum(ticks, axis=0).round(), np.isfinite(ticks).sum(axis=0)
        return doubled_tail_p(totals[first], n[first], totals[second], n[second])
    wins = np.array([(own[:, None] > ticks).sum(axis=0) for own in ticks.transpose(1, 0, 2)])
    more, fewer = wins[first, second], wins[second, first]
    return (2 * stats.binom.cdf(np.minimum(more, fewer), more + fewer, 0.5)).clip(max=1)


def _letters(shares: FloatArray, pair_p: FloatArray, p: float, alpha: float) -> list[str]:
    if np.isnan(p):
        return [""] * len(shares)
    differs = np.zeros((len(shares), len(shares)), dtype=bool)
    differs[np.triu_indices(len(shares), 1)] = np.maximum(holm(pair_p), p) < alpha
    return np.where(np.isnan(shares), "", letters(shares, differs | differs.T)).tolist()


def _outcome(tests: pd.DataFrame, counts: pd.DataFrame, alpha: float, test: str) -> Outcome:
    if counts["product"].nunique() == 1:
        return described(ONE_PRODUCT)
    share = counts["share"]
    gaps = share.groupby(counts["attribute"]).max() - share.groupby(counts["attribute"]).min()
    se = np.sqrt(2 * share * (1 - share) / counts["n"]).groupby(counts["attribute"]).max()
    ranked = tests.sort_values(["p", "q"], ascending=[True, False])
    effects = [
        Claim(
            f"cata/{row.attribute}",
            "The products",
            "differ in",
            row.attribute,
            row.p_adjusted,
            row.p,
            gaps[row.attribute],
            unit="percentage points",
            statistic=f"Q({row.df:g}) = {row.q:.1f}",
        )
        for row in ranked.itertuples()
    ]
    percent = counts.assign(percent=100 * share)
    clearest = ranked["attribute"][ranked["differs"]][:2]
    return tested(
        effects,
        alpha,
        sought="difference in the CATA terms",
        test=test,
        needs="ticks that vary between the products",
        limit=Limit((gaps + stats.norm.ppf(1 - alpha / 2) * se).max(), 1, "percentage points"),
        details=[extremes(percent, name, "percent", TICKS) for name in clearest],
        counted="CATA term",
    )
