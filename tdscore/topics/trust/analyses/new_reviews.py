"""Later reviews, scored against a standard that a reference period or batch has fixed."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    BoolArray,
    FloatArray,
    Note,
    Outcome,
    Profiles,
    Progress,
    Result,
    analysis,
    count,
    described,
    listing,
    no_progress,
    require,
    require_choice,
)
from tdscore.methods.trust import LOW_TRUST, distances, held_out_distances, trust_function
from tdscore.topics.trust.analyses.batch_check import batch_names
from tdscore.topics.trust.analyses.experience import shows_own_scale
from tdscore.topics.trust.analyses.review_scores import scale_step
from tdscore.topics.trust.analyses.trust import TrustScores, score_trust

FEWEST_IN_A_STANDARD = 10
_PRIOR_EVALUATIONS = 2


@dataclass(frozen=True, eq=False)
class NewReviews(Result):
    """`reviews`, in file order: product, panelist, replicate, batch, date, is_reference, trust."""

    reviews: pd.DataFrame


def batch_label(name: str, noun: str = "batch") -> str:
    """Put `noun` before a batch's name, unless the name says already what it is."""
    return name if re.match(r"(batch|lot)(?![a-z])", name, re.IGNORECASE) else f"{noun} {name}"


def standard_batches(qda: Profiles) -> list[str]:
    """Return the batches that can be a reference: enough reviews of a product, and other ones."""
    names = batch_names(qda)
    sizes = qda.by_sample().evaluations.groupby(["batch", "product"]).size()
    return [name for name in names if len(names) > 1 and sizes[name].max() >= FEWEST_IN_A_STANDARD]


def period_ends(qda: Profiles) -> list[str]:
    """Return the days that can end a reference period: enough reviews by then, and some later."""
    dated = qda.by_sample().evaluations.dropna(subset="date")
    by_day = dated.groupby([dated["date"].dt.strftime("%Y-%m-%d"), "product"]).size()
    enough = by_day.unstack(fill_value=0).cumsum().max(axis=1) >= FEWEST_IN_A_STANDARD
    return [day for day in enough.index[:-1] if enough[day]]


@analysis
def score_new_reviews(
    qda: Profiles, *, until: str = "", batch: str = "", progress: Progress = no_progress
) -> NewReviews:
    """Score the reference reviews on their own, and each other review against their standard.

    The reference is the reviews of `qda` up to the day `until` ("2026-03-31"), or those of `batch`.
    A score depends only on the reference and on the review itself, so adding later reviews moves
    none. A product with under 10 reference reviews has no standard. `progress` is called with the
    share done.
    """
    is_reference = _in_reference(qda, until, batch)
    reference = qda.take(is_reference)
    standard = score_trust(reference, progress=progress)
    sizes = standard.reviews.groupby("product")["trust"].count()
    products = list(sizes.index[sizes >= FEWEST_IN_A_STANDARD])
    require(
        products,
        f"The reference needs {FEWEST_IN_A_STANDARD} reviews of a product. Choose a larger one.",
    )
    trust = _against(standard, reference, qda, products)
    trust[is_reference] = standard.reviews["trust"]
    reviews = qda.evaluations[["product", "panelist", "replicate", "batch", "date"]].assign(
        is_reference=is_reference, trust=trust
    )
    name = batch_label(batch) if batch else f"the reviews up to {until}"
    notes = [Note("A changed product lowers these scores just as a careless review does.")]
    if lacking := [product for product in qda.products if product not in products]:
        few = f"under {FEWEST_IN_A_STANDARD} reviews of {listing(lacking)}"
        notes.append(Note(f"The reference has {few}, whose other reviews have no score."))
    return NewReviews(
        reviews,
        outcome=_description(
            reviews[reviews["product"].isin(products)].dropna(subset="trust"), name
        ),
        method=(
            f"The standard was fixed on {name} alone. {standard.method} Every other review was "
            "scored with that medoid and h, on all its attributes. The distances that set h were "
            "measured with each reference review held out."
        ),
        notes=tuple(notes),
    )


def _in_reference(qda: Profiles, until: str, batch: str) -> BoolArray:
    require(bool(until) != bool(batch), "Give either the reference's last day or its batch.")
    if batch:
        require(batch_names(qda), "A reference batch needs a column named Batch or Lot.")
        require_choice("The reference batch", batch, batch_names(qda))
        return (qda.evaluations["batch"] == batch).to_numpy()
    last = pd.to_datetime(until, format="%Y-%m-%d", errors="coerce")
    require(pd.notna(last), f"The reference's last day is written like 2026-03-31: {until!r}.")
    is_early = (qda.evaluations["date"].dt.normalize() <= last).to_numpy()
    require(is_early.any(), f"No review is dated {until} or earlier.")
    return is_early


def _against(
    standard: TrustScores, reference: Profiles, qda: Profiles, products: list[str]
) -> FloatArray:
    """Score every review of `qda`. On a panel, people keep the habits shown in the reference."""
    values = pd.DataFrame(qda.values, columns=qda.attributes)[list(reference.attributes)].to_numpy()
    panelist, known = qda.evaluations["panelist"], standard.reviews["panelist"]
    levels = pd.DataFrame(standard.levels).groupby(known).first().reindex(panelist, fill_value=0)
    space, reference_space = values - levels.to_numpy(), reference.values - standard.levels
    distance = np.full(len(qda), np.nan)
    for row, product in standard.reviews["product"][standard.reviews["is_medoid"]].items():
        asked = np.isfinite(reference_space[standard.reviews["product"] == product]).any(axis=0)
        is_scorable = np.isfinite(space[:, asked]).sum(axis=1) >= asked.sum() / 2
        rows = (qda.evaluations["product"] == product).to_numpy() & is_scorable
        distance[rows] = distances(space[rows], reference_space[[row]])[:, 0]
    if standard.cuts is None:
        usual = _usual_when_new(standard, reference)
        distance /= panelist.map(usual).fillna(usual.median()).to_numpy()
    half_trust = standard.products.set_index("product")["half_trust"][products]
    relative = distance / qda.evaluations["product"].map(half_trust).to_numpy(float)
    return trust_function(np.where(np.isinf(relative), np.nan, relative), 1)


def _usual_when_new(standard: TrustScores, reference: Profiles) -> pd.Series:
    """Return each panelist's usual distance, as it is for evaluations that set no standard.

    Each evaluation is held out of the medoid and of its panelist's level. A few evaluations tell a
    panelist's distance poorly, so it is drawn towards the panel's.
    """
    panelist, product = standard.reviews["panelist"], standard.reviews["product"]
    space = reference.values - standard.levels
    means = standard.profiles.pivot(index="product", columns="attribute", values="mean")
    residual = np.nan_to_num(space - means.loc[product, list(reference.attributes)].to_numpy())
    n_others = (panelist.map(panelist.value_counts()) - 1).where(shows_own_scale(panelist), np.inf)
    as_new = space + residual / n_others.to_numpy()[:, None]
    distance = pd.Series(np.nan, panelist.index)
    for rows in standard.reviews.dropna(subset="trust").groupby("product").groups.values():
        distance[rows] = held_out_distances(space[rows], as_new[rows])
    own = distance[np.isfinite(distance)].groupby(panelist)
    drawn = (own.sum() + _PRIOR_EVALUATIONS * own.mean().median()) / (
        own.size() + _PRIOR_EVALUATIONS
    )
    return drawn.clip(lower=scale_step(reference.values))


def _description(scored: pd.DataFrame, name: str) -> Outcome:
    is_low = scored["trust"] < LOW_TRUST
    new, old = is_low[~scored["is_reference"]], is_low[scored["is_reference"]]
    if new.empty:
        return described(
            "There is no other review to score yet.", f"The standard is fixed on {name}."
        )
    return described(
        f"{new.sum():,} of {count(len(new), 'other review')} ({new.mean():.0%}) score under "
        f"{LOW_TRUST} for trust.",
        f"The standard is {name}, where {old.mean():.0%} do.",
        "Adding later reviews moves none of these scores.",
    )
