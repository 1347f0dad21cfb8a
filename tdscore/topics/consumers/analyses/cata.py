"""The whole analysis of a CATA question, in one call."""

from dataclasses import dataclass
from functools import reduce

import pandas as pd

from tdscore.data import CataTicks, DataError, LikingScores, Note, Outcome, Result, analysis
from tdscore.topics.consumers.analyses.cata_counts import cata_counts, ideal_of
from tdscore.topics.consumers.analyses.cata_ideal import IdealGaps, cata_ideal
from tdscore.topics.consumers.analyses.cata_lift import cata_lift
from tdscore.topics.consumers.analyses.cata_map import CataMap, cata_map


@dataclass(frozen=True, eq=False)
class CataAnalysis(Result):
    """`counts`: product, attribute, count, n, share, letters. `tests`: attribute, q, df, p,
    p_adjusted, differs. `pairs`: attribute, product, other, p.

    `lift` has the columns of `CataLift.lift`, and no rows without liking. `map` and `ideal` are
    None where the data give none.
    """

    counts: pd.DataFrame
    tests: pd.DataFrame
    pairs: pd.DataFrame
    lift: pd.DataFrame
    map: CataMap | None
    ideal: IdealGaps | None


@analysis
def analyse_cata(
    cata: CataTicks,
    liking: LikingScores | None = None,
    alpha: float = 0.05,
    *,
    correct: bool = True,
) -> CataAnalysis:
    """Count, test and map the ticks of `cata`, at the level `alpha`. `liking` adds their lift.

    A product named Ideal stays out of the tests, and the others are compared with it.
    Without `correct`, p is not corrected over the attributes.
    """
    counts = cata_counts(cata, alpha, correct=correct)
    lift = None if liking is None else cata_lift(cata, liking, alpha, correct=correct)
    ideal = cata_ideal(cata, alpha, correct=correct) if ideal_of(cata) else None
    parts = [part for part in (counts, lift, ideal) if part is not None]
    notes = counts.notes
    try:
        mapped = cata_map(cata)
    except DataError as refusal:
        mapped, notes = None, (*notes, Note(str(refusal)))
    return CataAnalysis(
        counts.counts,
        counts.tests,
        counts.pairs,
        pd.DataFrame(columns=["attribute", "lift"]) if lift is None else lift.lift,
        mapped,
        ideal,
        outcome=reduce(Outcome.beside, (part.outcome for part in parts)),
        method=" ".join(part.method for part in parts),
        notes=notes,
    )
