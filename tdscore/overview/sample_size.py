"""About how many people would settle what a study leaves undecided."""

import numpy as np
from scipy import special, stats

from tdscore.data import LikingScores, Profiles, called, codes_of, listing, spoken
from tdscore.stats.comparisons import pair_tests
from tdscore.stats.mixed import MixedFit, fit_mixed
from tdscore.topics.profiles.analyses.means import attribute_fits

_ALPHA, _POWER = 0.05, 0.8
_MOST_TIMES = 10
_MOST_NAMED = 3


def people_needed(gap: float, se: float, n_people: int, n_products: int) -> float:
    """Return how many people show a true gap of this size in four studies of five.

    The gap is tested among all pairs of the products, by Bonferroni's rule, which is close to
    Tukey's. Its standard error falls with the root of the number of people.
    """
    n_pairs = n_products * (n_products - 1) / 2
    z = stats.norm.ppf(1 - _ALPHA / (2 * n_pairs)) + stats.norm.ppf(_POWER)
    return n_people * (z * se / gap) ** 2 if gap > 0 else np.inf


def _about(n: float) -> str:
    return f"{float(f'{n:.2g}'):,.0f}"


def to_settle_liking(liking: LikingScores) -> str:
    """Word what it would take to tell the best-liked product from the next, or "" if it is told."""
    scores, names = liking.scores, liking.samples
    if len(names) < 2:
        return ""
    product, consumer = (
        codes_of(scores["product"], names),
        codes_of(scores["consumer"], liking.people),
    )
    [fit] = fit_mixed(scores[["score"]].to_numpy(), product, consumer)
    first, second = np.argsort(-fit.means, kind="stable")[:2]
    needed = _needed_for(fit, first, second, len(liking.people))
    if needed is None:
        return ""
    pair = f"{called('product', names[first])} and {called('product', names[second])}"
    gap = f"{fit.means[first] - fit.means[second]:.2f} points"
    if needed > _MOST_TIMES * len(liking.people):
        return f"{pair} are too close ({gap}) for this test, even with ten times the consumers."
    return f"If the {gap} between {pair} are real, about {_about(needed)} consumers would show it."


def to_settle_attributes(qda: Profiles) -> str:
    """Word how many panelists would settle the undecided attributes that come closest."""
    qda, needs = qda.by_sample(), {}
    if len(qda.products) < 2 or len(qda.people) < 2:
        return ""
    for attribute, fit in zip(qda.attributes, attribute_fits(qda), strict=True):
        test = fit.product_test()
        if test.p >= _ALPHA and test.f > 1:
            needs[attribute] = len(qda.people) * _times_needed(test.f, test.df1)
    closest = sorted(needs, key=needs.__getitem__)[:_MOST_NAMED]
    named = [
        f"{_about(needs[a])} for {spoken(a)}"
        for a in closest
        if needs[a] <= _MOST_TIMES * len(qda.people)
    ]
    if not named:
        return ""
    return f"If the differences seen are real, the panelists needed are about {listing(named)}."


def _needed_for(fit: MixedFit, first: int, second: int, n_people: int) -> float | None:
    """Return None where the pair is told apart already, or cannot be tested."""
    pairs = fit.differences()
    gap, se = pairs.estimate[first, second], pairs.se[first, second]
    if not np.isfinite(se) or pair_tests(fit)[first, second] < _ALPHA:
        return None
    return people_needed(gap, se, n_people, len(fit.means))


def _times_needed(f: float, df: float) -> float:
    """Return the multiple of the panel that gives an F test its power.

    F is about 1 plus the noncentrality over df, and the noncentrality grows with the panel.
    """
    wanted = special.chndtrinc(stats.chi2.isf(_ALPHA, df), df, 1 - _POWER)
    return float(wanted / (df * (f - 1)))
