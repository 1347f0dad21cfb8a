"""Static scores: descriptive profiles and consumer liking."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from tdscore.data.dataset import Dataset, FloatArray, codes_of
from tdscore.data.notes import require

REVIEW_KEY = ["product", "panelist", "replicate"]


@dataclass(frozen=True, eq=False)
class Profiles(Dataset):
    """`reviews` has a row per evaluation, in file order. `ratings` holds the scores given.

    Product means have one review a product, with an empty panelist.
    """

    KIND: ClassVar = "qda"
    KEY: ClassVar = REVIEW_KEY
    UNIT: ClassVar = "review"
    LINK: ClassVar = "review"
    FRAMES: ClassVar = {
        "reviews": {
            **dict.fromkeys(REVIEW_KEY, "str"),
            "experience": "float64",
            "date": "datetime64[us]",
            "batch": "str",
            "quality": "float64",
        },
        "ratings": {"review": "int64", "attribute": "str", "score": "float64"},
    }

    reviews: pd.DataFrame
    ratings: pd.DataFrame

    @classmethod
    def from_values(
        cls, reviews: pd.DataFrame, values: FloatArray, attributes: list[str] | tuple[str, ...]
    ) -> Self:
        """Build from a review × attribute array with NaN for a skipped score."""
        review, column = np.nonzero(~np.isnan(values))
        names = pd.array(attributes, dtype="str").take(column)
        ratings = {"review": review, "attribute": names, "score": values[review, column]}
        optional = {"experience": np.nan, "date": pd.NaT, "batch": "", "quality": np.nan}
        absent = {name: blank for name, blank in optional.items() if name not in reviews}
        return cls(reviews.assign(**absent), pd.DataFrame(ratings), attributes=tuple(attributes))

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per score: product, panelist, replicate, attribute, score."""
        return self.ratings.join(self.reviews[REVIEW_KEY], on="review")[
            [*REVIEW_KEY, "attribute", "score"]
        ]

    @cached_property
    def values(self) -> FloatArray:
        """Scores as a review × attribute array, with NaN for a skipped one."""
        values = np.full((len(self), len(self.attributes)), np.nan)
        column = codes_of(self.ratings["attribute"], self.attributes)
        values[self.ratings["review"], column] = self.ratings["score"]
        return values

    def check(self) -> None:
        super().check()
        repeated = self.ratings.duplicated(["review", "attribute"]).any()
        require(not repeated, "A review has two scores for one attribute.")


@dataclass(frozen=True, eq=False)
class LikingScores(Dataset):
    """`scores` has a row per consumer and product. `descriptors` says who the consumers are."""

    KIND: ClassVar = "liking"
    KEY: ClassVar = ["product", "consumer"]
    UNIT: ClassVar = "rating"
    PERSON: ClassVar = "consumer"
    FRAMES: ClassVar = {
        "scores": {"product": "str", "consumer": "str", "score": "float64"},
        "descriptors": {"consumer": "str", "descriptor": "str", "value": "str"},
    }

    scores: pd.DataFrame
    descriptors: pd.DataFrame

    @property
    def descriptor_names(self) -> list[str]:
        return list(self.descriptors["descriptor"].unique())

    def table(self) -> pd.DataFrame:
        """Scores with products in rows and consumers in columns."""
        wide = self.scores.pivot(index="product", columns="consumer", values="score")
        return wide.reindex(index=self.products, columns=self.people)

    def followed_by(self, other: Self) -> Self:
        joined = super().followed_by(other)
        latest = joined.descriptors.drop_duplicates(["consumer", "descriptor"], keep="last")
        return replace(joined, descriptors=latest)
