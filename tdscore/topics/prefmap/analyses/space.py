"""The sensory map, and each consumer's liking of the products on it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    FloatArray,
    LikingScores,
    Note,
    Profiles,
    Result,
    analysis,
    count,
    listing,
    match_names,
    require,
)
from tdscore.stats.pca import principal_plane
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.prefmap.analyses.solver import spans_plane
from tdscore.topics.profiles.analyses.means import adjusted_means, attribute_fits
from tdscore.topics.trust.analyses.trust import TrustScores, score_trust

FEWEST_PRODUCTS = 5
_COMFORTABLE_PRODUCTS = 8
MAX_CONSUMERS = 10_000


@dataclass(frozen=True, eq=False)
class PreferenceSpace(Result):
    """`products`: product, pc1, pc2, scaled to unit SD.

    `loadings`: attribute, pc1, pc2 (correlations with the scores), mean, sd.
    `liking` has products in rows and usable consumers in columns, each centred on their
    `mean_liking`.
    """

    products: pd.DataFrame
    loadings: pd.DataFrame
    explained: tuple[float, float]
    liking: pd.DataFrame
    mean_liking: pd.Series

    @property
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


@analysis
def preference_space(
    qda: Profiles,
    liking: LikingScores,
    *,
    standardize: bool = True,
    trust_weighted: bool | TrustScores = False,
) -> PreferenceSpace:
    """Map the products that have both QDA and liking, by PCA of their adjusted means.

    `standardize` gives every attribute the same weight. `trust_weighted` is `score_trust`'s result
    for `qda`, or True for that of its default settings. Checked against FactoMineR.
    """
    require(isinstance(qda, Profiles), "A preference map needs QDA data, and there is none.")
    require(
        isinstance(liking, LikingScores),
        "A preference map needs consumer liking, and there is none.",
    )
    require(
        len(liking.people) <= MAX_CONSUMERS,
        f"A preference map is limited to {MAX_CONSUMERS:,} consumers.",
    )
    means = _product_means(qda, trust_weighted).dropna(how="all")
    ratings = liking.table().rename(index=match_names(liking.products, means.index))
    mapped, product_notes = _mapped_products(means, ratings)
    means, attribute_notes = _usable_attributes(means.loc[mapped])
    scores, _, explained = principal_plane((means / (means.std() if standardize else 1)).to_numpy())
    require(explained[1] > 1e-10, "The products lie on one line, so there is no plane to map.")
    scores /= scores.std(axis=0, ddof=1)
    correlations = ((means - means.mean()) / means.std()).to_numpy().T @ scores / (len(mapped) - 1)
    loadings = pd.DataFrame(
        {"attribute": means.columns, "pc1": correlations[:, 0], "pc2": correlations[:, 1]}
    )
    kept, set_aside = _usable_consumers(ratings.loc[mapped], scores)
    return PreferenceSpace(
        pd.DataFrame({"product": mapped, "pc1": scores[:, 0], "pc2": scores[:, 1]}),
        loadings.assign(mean=means.mean().to_numpy(), sd=means.std().to_numpy()),
        (float(explained[0]), float(explained[1])),
        kept - kept.mean(),
        kept.mean(),
        finding=(
            f"The map shows {explained.sum():.0%} of the variation in the products' mean scores. "
            f"Across is {_axis_meaning(loadings, 'pc1')}; up is {_axis_meaning(loadings, 'pc2')}."
        ),
        method=_method(
            len(mapped),
            kept.shape[1],
            explained,
            standardize=standardize,
            weighted=bool(trust_weighted),
        ),
        settings={"trust_weighted": bool(trust_weighted)},
        notes=(*product_notes, *attribute_notes, *set_aside, *_noise_warning(qda, mapped)),
    )


def _product_means(qda: Profiles, trust: bool | TrustScores) -> pd.DataFrame:
    if not trust:
        return adjusted_means(qda)
    profiles = (trust if isinstance(trust, TrustScores) else score_trust(qda)).profiles
    means = profiles.pivot(index="product", columns="attribute", values="weighted_mean")
    return means.reindex(index=qda.products, columns=list(qda.attributes))


def _noise_warning(qda: Profiles, mapped: list[str]) -> list[Note]:
    """PCA draws a map of any scores, so say when the panel could not tell the products apart."""
    fits = attribute_fits(qda.take(qda.evaluations["product"].isin(mapped)))
    p = benjamini_hochberg(np.array([fit.product_test().p for fit in fits]))
    if np.isnan(p).all() or (p < 0.05).any():
        return []
    return [Note("The panel found no difference between these products, so the map may be noise.")]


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
        f"No consumer rated {FEWEST_PRODUCTS} of the mapped products with differing scores.",
    )
    if incomplete := int(kept.isna().any().sum()):
        notes.append(
            Note(
                f"Fitted on the products that they rated: {count(incomplete, 'consumer')} with "
                "gaps."
            )
        )
    return kept, notes


def _axis_meaning(loadings: pd.DataFrame, axis: str) -> str:
    strongest = loadings.sort_values(axis, key=abs, ascending=False)
    rising = listing(strongest["attribute"][strongest[axis] > 0.4].head(2))
    falling = listing(strongest["attribute"][strongest[axis] < -0.4].head(2))
    return (
        ", and ".join(f"{w} {n}" for w, n in (("more", rising), ("less", falling)) if n)
        or "no one attribute"
    )


def _mapped_products(means: pd.DataFrame, ratings: pd.DataFrame) -> tuple[list[str], list[Note]]:
    mapped = [product for product in means.index if product in ratings.index]
    notes = [
        Note(
            f"Left out, with {has} but no {lacks}: {listing(names, 12)}. Names can be paired on "
            "the Data page."
        )
        for has, lacks, table in (("QDA", "liking", means), ("liking", "QDA", ratings))
        if (names := [product for product in table.index if product not in mapped])
    ]
    require(
        len(mapped) >= FEWEST_PRODUCTS,
        f"A preference map needs {FEWEST_PRODUCTS} products with both QDA and liking, and there "
        f"{'is' if len(mapped) == 1 else 'are'} {len(mapped)}. {' '.join(map(str, notes))}".strip(),
    )
    if len(mapped) < _COMFORTABLE_PRODUCTS:
        notes.append(
            Note(f"With only {len(mapped)} products, each consumer's fit is very uncertain.")
        )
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
    require(means.shape[1] >= 2, "A map needs two attributes on which the products differ.")
    return means, notes


def _method(
    n_products: int, n_consumers: int, explained: FloatArray, *, standardize: bool, weighted: bool
) -> str:
    return (
        "QDA means were adjusted for who tasted what"
        f"{' and weighted by trust' if weighted else ''}, "
        f"and the {n_products} products mapped by "
        f"{'standardised' if standardize else 'unstandardised'} PCA ({explained[0]:.1%} and "
        f"{explained[1]:.1%}), with scores scaled to unit SD. The liking of "
        f"{count(n_consumers, 'consumer')} was centred on each one's mean."
    )
