"""Do people like a product more, overall, where an attribute fills more of their own tasting?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    AttributeTrials,
    FloatArray,
    LikingScores,
    Note,
    codes_of,
    count,
    listing,
    match_names,
    require,
)
from tdscore.stats.grid import TimeAxis, dominance_sums
from tdscore.topics.curves.analyses.time_course import (
    jackknifed,
    shared_course,
    without_level_and_course,
)

FEWEST_PEOPLE = 5
PER_SHARE = 0.1
"""An effect is for this much more of the tasting."""


@dataclass(frozen=True, eq=False)
class RatedTastings:
    """One cell for each person and product. `shares` is (attributes, people, products).

    `liking` and `weight` are (people, products), and the weight is 1 where both tasks were done.
    """

    shares: FloatArray
    liking: FloatArray
    weight: FloatArray
    notes: list[Note]

    @classmethod
    def of(cls, tds: AttributeTrials, liking: LikingScores) -> "RatedTastings":
        """Pair each score with the mean of that person's trials of the product."""
        scores = liking.scores.rename(columns={"consumer": "panelist"})
        for column, known in (("product", tds.products), ("panelist", tds.people)):
            scores[column] = scores[column].map(match_names(scores[column].unique(), known))
        require(
            scores["product"].isin(tds.products).any(),
            f"No product has both {tds.TASK} and liking. {tds.TASK} has {listing(tds.products)}; "
            f"liking has {listing(liking.products)}. Pair the names on the Data page.",
        )
        cells = scores.merge(tds.trials[["product", "panelist"]].drop_duplicates())
        cells = cells[(cells["panelist"] != "") & cells["panelist"].duplicated(keep=False)]
        require(
            cells["panelist"].nunique() >= FEWEST_PEOPLE,
            f"This needs {FEWEST_PEOPLE} people who gave both {tds.TASK} and liking, under one "
            "code, for two products or more. With different people, QR-PREFMAP relates the "
            "products' durations to their liking.",
        )
        index = pd.MultiIndex.from_frame(cells[["product", "panelist"]])
        cell = index.get_indexer(pd.MultiIndex.from_frame(tds.trials[["product", "panelist"]]))
        paired, cell = tds.take(cell >= 0), cell[cell >= 0]
        own = dominance_sums(paired, TimeAxis("normalized", 1), cell)[..., 0].T / np.bincount(cell)
        at = codes_of(cells["panelist"], paired.people), codes_of(cells["product"], paired.products)
        table = np.zeros((len(own) + 2, len(paired.people), len(paired.products)))
        table[:, *at] = np.vstack([own, cells["score"], np.ones(len(cells))])
        left_out = {"trial": len(tds) - len(paired), "liking score": len(scores) - len(cells)}
        unpaired = listing(count(n, noun) for noun, n in left_out.items() if n)
        notes = [Note(f"Left out, with no partner in the other task: {unpaired}.")]
        return cls(table[:-2], table[-2], table[-1], notes if unpaired else [])

    def effects(self, tds: AttributeTrials, alpha: float) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Regress liking on each share alone, and on all at once, within person and product.

        The first table has n_panelists, effect, lower, upper and p, and the second effect and p.
        """
        sums = np.concatenate([self.shares / PER_SHARE, self.liking[None]])
        course = shared_course([(sums, self.weight)])
        rest = without_level_and_course(sums, self.weight, course).round(9).swapaxes(0, 1)
        products = rest[:, :-1] @ rest.swapaxes(1, 2)
        grams, moments, weight = products[..., :-1], products[..., -1], self.weight.sum()
        n_citing = self.shares.any(axis=2).sum(axis=1)
        is_tested = (n_citing >= FEWEST_PEOPLE) & (grams.sum(axis=0).diagonal() > 1e-9)
        effect, error = jackknifed(grams * np.eye(len(n_citing)), moments, weight)
        own, own_error = jackknifed(
            grams, moments, weight, None if tds.ALLOWS_OVERLAP else is_tested
        )
        # An attribute that few people cite has its evidence from those few.
        t = stats.t(np.where(is_tested, n_citing - 1, np.nan))
        margin = t.ppf(1 - alpha / 2) * error
        alone = {
            "n_panelists": n_citing,
            "effect": np.where(is_tested, effect, np.nan),
            "lower": effect - margin,
            "upper": effect + margin,
            "p": 2 * t.sf(np.abs(effect) / error),
        }
        jointly = {"effect": own, "p": 2 * t.sf(np.abs(own) / own_error)}
        return pd.DataFrame(alone, tds.attributes), pd.DataFrame(jointly, tds.attributes)
