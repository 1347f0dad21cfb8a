"""The finding, method and caveats of the trust scores."""

import pandas as pd

from tdscore.data import (
    Note,
    Outcome,
    count,
    described,
    listing,
)
from tdscore.methods.trust import CLEAR_ADVANTAGE, LOW_TRUST
from tdscore.topics.trust.analyses import batches
from tdscore.topics.trust.analyses.experience import (
    CLASS_NAMES,
    FEWEST_EVALUATIONS,
    shows_own_scale,
)

_FEW_REVIEWS = 10


def outcome(reviews: pd.DataFrame, variations: pd.DataFrame, *, is_panel: bool) -> Outcome:
    """Return the outcome. A batch that is off comes before the count of low scores."""
    trust = reviews["trust"].dropna()
    n_low = (trust < LOW_TRUST).sum()
    has_experts = (reviews["experience_class"] == CLASS_NAMES[-1]).any()
    who = "the most experienced" if has_experts else "them"
    meaning = f"Those lie over twice as far from the typical review as is usual among {who}."
    if is_panel:
        meaning = "Even a good panel has a few such unusual evaluations."
    noun = "evaluation" if is_panel else "review"
    low = described(
        f"Over all products, {n_low:,} of {count(len(trust), noun)} "
        f"({n_low / len(trust):.0%}) score under {LOW_TRUST} for trust.",
        meaning if n_low else "",
        method="Distance from the medoid",
    )
    found = batches.batch_outcome(variations)
    return found.beside(low) if found else low


def method(cuts: tuple[float, float] | None, origin: str, *, as_axis: bool, learned: bool) -> str:
    if cuts is None:
        reference = (
            "Each panelist's level on each attribute was taken off their scores. d is an "
            "evaluation's Manhattan distance to its product's medoid, over that panelist's median "
            "distance, and h is at least twice the median panelist's mean d in the product."
        )
    else:
        reference = (
            f"Reviews were put in three classes of experience ({origin}; cuts at {cuts[0]:g} and "
            f"{cuts[1]:g}), and reclassified within product by their nearest neighbours among "
            "other reviewers' "
            f"reviews{', with experience as a further axis' if as_axis else ''}"
            f"{', under a metric learned by NCA with reviewers held out' if learned else ''}, as "
            "in the Gastrograph article on reviewer trust. The medoid was taken among those "
            "classified most experienced where that clearly beat naming the largest class, and "
            "else among those labelled so. d is the Manhattan distance to it, and h is at least "
            "twice the "
            "median, over those labelled most experienced, of their mean d."
        )
    return (
        f"{reference} For h, each review is held out of the choice of the medoid. The score, "
        "100 · 2^(−(d/h)⁴), is tdscore's own. "
        "Means come from a mixed "
        "model with panelist and product × panelist as random effects, with and without the "
        "scores as weights. An attribute on which a batch's trusted reviewers deviate together "
        f"(permutation within reviewer, p < {batches.ALPHA:g} over the study) is left out of d."
    )


def caveats(reviews: pd.DataFrame, products: pd.DataFrame, *, is_panel: bool) -> list[Note]:
    notes = []
    if is_panel:
        notes.append(
            "With no differences in experience to go by, the score finds odd evaluations and does "
            "not rank people."
        )
        if occasional := reviews["panelist"][~shows_own_scale(reviews["panelist"])].nunique():
            notes.append(
                f"{count(occasional, 'panelist')} gave under {FEWEST_EVALUATIONS} evaluations, so "
                "a low score of theirs may only be their use of the scale."
            )
    if unscored := int(reviews["trust"].isna().sum()):
        notes.append(
            f"No score for {count(unscored, 'review')} that skip over half the attributes."
        )
    if reviews["panelist"].nunique() == 1:
        notes.append("All reviews are one person's, so the score only shows their consistency.")
    if few := list(products["product"][products["n_reviews"] < _FEW_REVIEWS]):
        notes.append(
            f"Under {_FEW_REVIEWS} reviews of {listing(few)}: too few to tell good ones from bad."
        )
    if (products["accuracy"] - products["majority_share"]).mean() < CLEAR_ADVANTAGE:
        notes.append(
            "Flavour says little about experience here: the scores give the experience class "
            f"{products['accuracy'].mean():.0%} of the time, and always naming the largest "
            f"class {products['majority_share'].mean():.0%}. Read trust as closeness to the "
            "typical experienced review."
        )
    return [Note(text) for text in notes]
