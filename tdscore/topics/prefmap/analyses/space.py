"""The sensory map, and each consumer's liking of the products on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tdscore.data import (
    FloatArray,
    LikingScores,
    Note,
    Result,
    analysis,
    count,
    described,
    listing,
    require,
    spoken,
)
from tdscore.methods.quantile_regression import spans_plane
from tdscore.stats.pca import principal_plane
from tdscore.topics.prefmap.analyses.conditions import between_products
from tdscore.topics.prefmap.analyses.paired_products import FEWEST_PRODUCTS, pair_products
from tdscore.topics.prefmap.analyses.stand_ins import Described, means_of
from tdscore.topics.trust.analyses.trust import TrustScores

MAX_CONSUMERS = 10_000
Direction = FloatArray | tuple[float, float]
"""A unit vector on the map."""


@dataclass(frozen=True, eq=False)
class PreferenceSpace(Result):
    """`products`: product, pc1, pc2, scaled to unit SD.

    `loadings`: attribute, pc1, pc2 (correlations with the scores), mean, sd.
    `liking` has products in rows and usable consumers in columns, each centred on their
    `mean_liking`. `projected` is as `products`, for those with QDA and no liking.
    `alike` names the attributes on which the panel finds no difference.
    """

    products: pd.DataFrame
    loadings: pd.DataFrame
    explained: tuple[float, float]
    liking: pd.DataFrame
    mean_liking: pd.Series
    projected: pd.DataFrame
    alike: Sequence[str]

    @cached_property
    def design(self) -> FloatArray:
        return np.column_stack([np.ones(len(self.products)), self.products[["pc1", "pc2"]]])

    def rating_groups(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Group consumers by the products that they rated: (consumer positions, product mask)."""
        return rating_groups(self.liking.to_numpy().T)


def rating_groups(ratings: FloatArray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Group the rows of a consumer × product array by their blanks: (rows, product mask)."""
    is_rated = ~np.isnan(ratings)
    group, patterns = pd.factorize(np.array([row.tobytes() for row in is_rated], dtype=object))
    members = [np.flatnonzero(group == number) for number in range(len(patterns))]
    return [(rows, is_rated[rows[0]]) for rows in members]


@between_products
@analysis
def preference_space(
    qda: Described,
    liking: LikingScores,
    *,
    standardize: bool = True,
    trust_weighted: bool | TrustScores = False,
) -> PreferenceSpace:
    """Map the products that have both QDA and liking, by PCA of their adjusted means.

    `standardize` gives every attribute the same weight. `trust_weighted` is `score_trust`'s result
    for `qda`, or True for that of its default settings. Checked against FactoMineR.
    """
    pairing = pair_products(qda, liking, trust_weighted)
    require(
        len(liking.people) <= MAX_CONSUMERS,
        f"A preference map is limited to {MAX_CONSUMERS:,} consumers.",
    )
    means, mapped = pairing.means, list(pairing.means.index)
    unit = means.std() if standardize else 1
    scores, axes, explained = principal_plane((means / unit).to_numpy())
    require(explained[1] > 1e-10, "The products lie on one line, so there is no plane to map.")
    spread = scores.std(axis=0, ddof=1)
    scores /= spread
    projected = ((pairing.untasted - means.mean()) / unit).to_numpy() @ axes / spread
    correlations = ((means - means.mean()) / means.std()).to_numpy().T @ scores / (len(mapped) - 1)
    loadings = pd.DataFrame(
        {"attribute": means.columns, "pc1": correlations[:, 0], "pc2": correlations[:, 1]}
    )
    telling = loadings[~loadings["attribute"].isin(pairing.alike)]
    kept, set_aside = _usable_consumers(pairing.ratings, scores)
    return PreferenceSpace(
        _positions(means.index, scores),
        loadings.assign(mean=means.mean().to_numpy(), sd=means.std().to_numpy()),
        (float(explained[0]), float(explained[1])),
        kept - kept.mean(),
        kept.mean(),
        _positions(pairing.untasted.index, projected),
        pairing.alike,
        outcome=described(
            f"To the right is {meaning_of(telling, (1, 0), 11)}.",
            f"To the top is {meaning_of(telling, (0, 1))}.",
            f"The map shows {explained.sum():.0%} of the variance.",
            method="PCA of the products' means",
        ),
        method=_method(
            means_of(qda),
            len(mapped),
            kept.shape[1],
            explained,
            standardize=standardize,
            weighted=bool(trust_weighted),
        ),
        settings={"trust_weighted": bool(trust_weighted)},
        notes=(*pairing.notes, *set_aside),
    )


def _positions(products: pd.Index, scores: FloatArray) -> pd.DataFrame:
    return pd.DataFrame({"product": products, "pc1": scores[:, 0], "pc2": scores[:, 1]})


def _usable_consumers(ratings: pd.DataFrame, scores: FloatArray) -> tuple[pd.DataFrame, list[Note]]:
    design = np.column_stack([np.ones(len(scores)), scores])
    too_few = (ratings.count() < FEWEST_PRODUCTS) | ~spans_plane(
        design, ratings.notna().to_numpy().T
    )
    constant = ~too_few & (ratings.max() == ratings.min())
    notes = [
        Note(
            f"Set aside, for {why}: {count(marked.sum(), 'consumer')} "
            f"({listing(marked.index[marked], 12)})."
        )
        for why, marked in (
            (f"rating under {FEWEST_PRODUCTS} products", too_few),
            ("giving every product one score", constant),
        )
        if marked.any()
    ]
    kept = ratings.loc[:, ~(too_few | constant)]
    require(
        kept.shape[1],
        f"No consumer rated {FEWEST_PRODUCTS} of the mapped products with differing scores, so "
        "none can be mapped. The Drivers and Prediction tabs need only the products' mean liking.",
    )
    if incomplete := int(kept.isna().any().sum()):
        notes.append(
            Note(
                f"Fitted on the products that they rated: {count(incomplete, 'consumer')} with "
                "gaps."
            )
        )
    return kept, notes


def markers_of(loadings: pd.DataFrame, direction: Direction) -> dict[str, list[str]]:
    """Return the attributes of which there is most clearly "more" and "less" in a direction."""
    names = loadings["attribute"].tolist()
    along = loadings["pc1"].to_numpy() * direction[0] + loadings["pc2"].to_numpy() * direction[1]
    return {
        word: [names[top] for top in np.argsort(-sizes, kind="stable")[:2] if sizes[top] > 0.4]
        for word, sizes in (("more", along), ("less", -along))
    }


def meaning_of(loadings: pd.DataFrame, direction: Direction, room: int = 30) -> str:
    """Word a direction on the map by the attributes closest to it, in `room` words."""
    markers = {word: names for word, names in markers_of(loadings, direction).items() if names}
    for n_names in (2, 1):
        parts = [
            f"{word} {listing(map(spoken, names[:n_names]))}" for word, names in markers.items()
        ]
        if len((words := ", and ".join(parts)).split()) <= room:
            break
    return words or "no one attribute"


def _method(
    measure: str,
    n_products: int,
    n_consumers: int,
    explained: FloatArray,
    *,
    standardize: bool,
    weighted: bool,
) -> str:
    return (
        f"{measure} were adjusted for who tasted what"
        f"{' and weighted by trust' if weighted else ''}, "
        f"and the {n_products} products mapped by "
        f"{'standardised' if standardize else 'unstandardised'} PCA ({explained[0]:.1%} and "
        f"{explained[1]:.1%}), with scores scaled to unit SD. The liking of "
        f"{count(n_consumers, 'consumer')} was centred on each one's mean."
    )
