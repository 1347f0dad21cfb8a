"""Verdicts on the members of a panel, and the test of who falls far below the rest."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

GOOD, WATCH, RETRAIN = VERDICTS = ("good", "watch", "retrain")
FEWEST_TO_COMPARE = 5


@dataclass(frozen=True)
class PanelistVerdict:
    """`word` is one of `VERDICTS`. `fault` names the trouble in a word or two, if there is any."""

    word: str
    reason: str
    fault: str = ""


def worst_first(people: pd.DataFrame) -> pd.DataFrame:
    """Sort a table by its `verdict`, and otherwise keep its order."""
    return people.sort_values(
        "verdict", key=lambda words: -words.map(VERDICTS.index).astype(int), kind="stable"
    )


def low_outliers(values: pd.Series, least_variance: pd.Series, alpha: float) -> pd.DataFrame:
    """Test each of the lowest third against those above, so that two cannot hide each other.

    `values` are about normal, one a person, and `least_variance` is each one's sampling variance.
    Returns the Bonferroni-corrected `p` of those tested, lowest first, and the `limit` under which
    a value is significant. Nobody is tested among fewer than `FEWEST_TO_COMPARE`.
    """
    ranked = values.dropna().sort_values()
    n_tested = len(ranked) // 3 if len(ranked) >= FEWEST_TO_COMPARE else 0
    rows = []
    for rank, name in enumerate(ranked.index[:n_tested]):
        above = ranked.to_numpy()[rank + 1 :]
        variance = max(above.var(ddof=1), least_variance[name])
        se = np.sqrt(variance * (1 + 1 / len(above)))
        df, n_tests = len(above) - 1, n_tested * (len(above) + 1)
        p = n_tests * stats.t.cdf((ranked[name] - above.mean()) / se, df)
        rows.append((min(p, 1), above.mean() + stats.t.ppf(alpha / n_tests, df) * se))
    tests = pd.DataFrame(rows, ranked.index[:n_tested], ["p", "limit"], dtype=float)
    return tests.assign(p=tests["p"][::-1].cummin())
