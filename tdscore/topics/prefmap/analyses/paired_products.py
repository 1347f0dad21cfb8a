"""The products that have both a sensory profile and liking."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    KINDS,
    FloatArray,
    LikingScores,
    Note,
    Profiles,
    listing,
    match_names,
    require,
)
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.prefmap.analyses.stand_ins import Described, as_profile
from tdscore.topics.profiles.analyses.means import attribute_fits, table_of_means
from tdscore.topics.trust.analyses.trust import TrustScores, score_trust

FEWEST_PRODUCTS = 5
_COMFORTABLE_PRODUCTS = 8
_TASK = "Relating liking to the profile"


@dataclass(frozen=True, eq=False)
class PairedProducts:
    """`means` is product × attribute for the products with liking, and `untasted` for the rest.

    `ratings` is product × consumer, in the order of `means`. `names` turns the liking data's
    product names into those of the profile. `alike` names the attributes on which the panel was not
    found to tell these products apart, even alone.
    """

    means: pd.DataFrame
    untasted: pd.DataFrame
    ratings: pd.DataFrame
    names: dict[str, str]
    notes: tuple[Note, ...]
    alike: tuple[str, ...]


def pair_products(
    data: Described, liking: LikingScores, trust: bool | TrustScores
) -> PairedProducts:
    """Join the adjusted means of `data`, or those weighted by `trust`, with `liking` by name."""
    qda = as_profile(data)
    require(qda is data or not trust, "Only QDA can be weighted by trust.")
    require(
        isinstance(liking, LikingScores),
        f"{_TASK} needs consumer liking, and there is none.",
    )
    fits = attribute_fits(qda)
    every = (_trusted_means(qda, trust) if trust else table_of_means(qda, fits)).dropna(how="all")
    names = dict(match_names(liking.products, every.index))
    ratings = liking.table().rename(index=names)
    mapped, product_notes = _mapped_products(every, ratings, KINDS[data.kind].label)
    means, attribute_notes = _usable_attributes(every.loc[mapped])
    untasted = every.drop(index=mapped)[means.columns]
    if partial := listing(untasted.index[untasted.isna().any(axis=1)], 12):
        product_notes.append(Note(f"Left out, with no score on some attribute: {partial}."))
    if len(mapped) < len(qda.products):
        fits = attribute_fits(qda, qda.evaluations["product"].isin(mapped).to_numpy(float))
    p = np.array([fit.product_test().p for fit in fits])
    notes = (*product_notes, *attribute_notes, *_noise_warning(benjamini_hochberg(p)))
    alike = tuple(name for name, own in zip(qda.attributes, p, strict=True) if own >= 0.05)
    return PairedProducts(means, untasted.dropna(), ratings.loc[mapped], names, notes, alike)


def _trusted_means(qda: Profiles, trust: bool | TrustScores) -> pd.DataFrame:
    # Scores of a product's separate conditions do not serve its mean over them.
    if not isinstance(trust, TrustScores) or set(qda.products) - set(trust.products["product"]):
        trust = score_trust(qda)
    profiles = trust.profiles
    means = profiles.pivot(index="product", columns="attribute", values="weighted_mean")
    return means.reindex(index=qda.products, columns=list(qda.attributes))


def _noise_warning(p: FloatArray) -> list[Note]:
    """PCA draws a map of any scores, so say when the panel could not tell the products apart."""
    if np.isnan(p).all() or (p < 0.05).any():
        return []
    return [Note("The panel found no difference between these products, so the map may be noise.")]


def _mapped_products(
    means: pd.DataFrame, ratings: pd.DataFrame, kind: str
) -> tuple[list[str], list[Note]]:
    mapped = [product for product in means.index if product in ratings.index]
    notes = [
        Note(f"{what}: {listing(names, 12)}.")
        for what, table in (
            (f"Not in the fit, with {kind} but no liking", means),
            (f"Left out, with liking but no {kind}", ratings),
        )
        if (names := [product for product in table.index if product not in mapped])
    ]
    if len(notes) > 1:
        notes.append(Note("A product with two names counts once both files give it the same one."))
    require(
        len(mapped) >= FEWEST_PRODUCTS,
        f"{_TASK} needs {FEWEST_PRODUCTS} products with both {kind} and liking, and there "
        f"{'is' if len(mapped) == 1 else 'are'} {len(mapped)}. {' '.join(map(str, notes))}"
        f"{' Pair names, or give a file its occasion, on the Data page.' if notes else ''}".strip(),
    )
    if len(mapped) < _COMFORTABLE_PRODUCTS:
        notes.append(Note(f"With only {len(mapped)} products, each fit is very uncertain."))
    return mapped, notes


def _usable_attributes(means: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    notes = []
    for why, dropped in (
        ("no score for some product", means.isna().any()),
        ("the same mean for all", means.std() < 1e-12),
    ):
        if dropped.any():
            notes.append(
                Note(f"Attributes left out, with {why}: {listing(dropped.index[dropped], 12)}.")
            )
    means = means.loc[:, means.notna().all() & (means.std() >= 1e-12)]
    require(means.shape[1] >= 2, f"{_TASK} needs two attributes on which the products differ.")
    return means, notes
