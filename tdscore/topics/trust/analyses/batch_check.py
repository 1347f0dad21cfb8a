"""Whether any batch of any product is off, and one product's batches in detail."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from tdscore.data import (
    BoolArray,
    Limit,
    Profiles,
    Progress,
    Result,
    analysis,
    called,
    described,
    in_order,
    listing,
    no_progress,
    require,
    require_choice,
    slow_analysis,
)
from tdscore.methods.trust import score_product
from tdscore.topics.profiles.analyses.means import adjusted_means
from tdscore.topics.trust.analyses import batches
from tdscore.topics.trust.analyses.experience import (
    experience_classes,
    experience_of,
    own_levels,
    tertiles,
)
from tdscore.topics.trust.analyses.review_scores import score_reviews


@dataclass(frozen=True, eq=False)
class BatchCheck(Result):
    """`shifts`: product, batch, attribute, shift, n_reviewers, n_detecting, p, is_off, reference.

    `variations` has its rows where a variation was found, the clearest first. Batches that only
    differ have a row each, and none `is_off`. `could_miss` is, by product, the shift between
    batches that could go unnoticed.
    """

    shifts: pd.DataFrame
    variations: pd.DataFrame
    could_miss: dict[str, float]

    @property
    def off(self) -> pd.DataFrame:
        """The `variations` of the batches that are off."""
        return self.variations[self.variations["is_off"]]

    @property
    def caution(self) -> str:
        """What is to be said beside means over all batches. It is "" unless one is off."""
        named = [
            f"{called('batch', batch)} of {called('product', product)}"
            for product, batch in self.off[["product", "batch"]].drop_duplicates().to_numpy()
        ]
        if not named:
            return ""
        attributes = listing(self.off["attribute"].unique(), 3)
        verb = "is" if len(named) == 1 else "are"
        return f"These results include {listing(named, 3)}, which {verb} off in {attributes}."


@dataclass(frozen=True, eq=False)
class BatchProfiles(Result):
    """`deviations`: batch, attribute, deviation, is_off, varies (is off, or differs).

    A deviation is from the `reference` batch, or else from the other batches that are not off.
    """

    deviations: pd.DataFrame
    n_reviews: int
    reference: str


def batch_names(qda: Profiles) -> list[str]:
    return in_order(set(qda.evaluations["batch"].unique()) - {""})


@slow_analysis("Comparing the batches")
def check_batches(
    qda: Profiles, reference_batch: str = "", *, progress: Progress = no_progress
) -> BatchCheck:
    """Find the attributes on which the trusted reviewers of one batch deviate together.

    `qda` holds the descriptive scores. Every product that has a batch named `reference_batch` has
    its other batches compared with that one. `progress` is called with the share done.
    """
    require(
        qda.people != [""],
        "This needs each panelist's scores, and the file holds product means or anonymous ratings.",
    )
    if reference_batch:
        require(batch_names(qda), "A reference batch needs a column named Batch or Lot.")
        require_choice("The reference batch", reference_batch, batch_names(qda))
    is_trusted = _is_trusted(qda) if batch_names(qda) else np.ones(len(qda), dtype=bool)
    shifts, could_miss = batches.compare_batches(qda, is_trusted, reference_batch, progress)
    variations = shifts.dropna(subset="p").sort_values("p", kind="stable", ignore_index=True)
    outcome = batches.batch_outcome(variations) or described("No batch variation was found.")
    return BatchCheck(shifts, variations, could_miss, outcome=outcome, method=batches.METHOD)


def _is_trusted(qda: Profiles) -> BoolArray:
    """Go by the medoid of those labelled most experienced, which compares no pairs of reviews."""
    experience, _ = experience_of(qda)
    cuts, space = tertiles(experience), qda.values
    if cuts is None:
        space = space - own_levels(qda.values, qda.evaluations, adjusted_means(qda))
    scorer = partial(score_product, with_knn=False)
    scores = score_reviews(qda, space, experience_classes(experience, cuts), scorer, no_progress)
    return batches.trusted_reviewers(qda.evaluations, scores.trust)


@analysis
def batch_profiles(check: BatchCheck, qda: Profiles, product: str) -> BatchProfiles:
    """Give one product's batches, beside what was found of the other products."""
    is_own = (qda.evaluations["product"] == product) & (qda.evaluations["batch"] != "")
    require(
        qda.evaluations["batch"][is_own].nunique() > 1,
        f"{product} has no two batches. Batches come from a column named Batch or Lot.",
    )
    shifts = check.shifts[check.shifts["product"] == product]
    require(len(shifts), f"Trusted reviewers scored no attribute in two batches of {product}.")
    deviations = shifts.assign(deviation=shifts["shift"], varies=shifts["p"].notna())
    varies_here = check.variations["product"] == product
    elsewhere = batches.batch_outcome(check.variations[~varies_here])
    others = [name for name, missed in check.could_miss.items() if np.isfinite(missed)]
    outcome = batches.batch_outcome(check.variations[varies_here]) or batches.no_variation(
        product,
        Limit.of_scores(check.could_miss[product], qda.values[np.isfinite(qda.values)]),
        n_others=0 if elsewhere else len(set(others) - {product}),
    )
    return BatchProfiles(
        deviations[["batch", "attribute", "deviation", "is_off", "varies"]],
        int(is_own.sum()),
        shifts["reference"].max(),
        outcome=outcome.beside(elsewhere) if elsewhere else outcome,
        method=batches.METHOD,
    )
