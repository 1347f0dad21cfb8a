"""Static scores: descriptive profiles, ticks, just-about-right answers and consumer liking."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from tdscore.data.dataset import Dataset, FloatArray, codes_of
from tdscore.data.notes import require

EVALUATION_KEY = ["product", "panelist", "replicate", "condition"]
_CONSUMER_KEY = ["product", "consumer", "replicate", "condition"]
_RATINGS = {"evaluation": "int64", "attribute": "str", "score": "float64"}


@dataclass(frozen=True, eq=False)
class Evaluations(Dataset):
    """`evaluations` has a row per person, sample and replicate, in file order.

    `ratings` holds the scores that were given, each with the position of its evaluation.
    """

    UNIT: ClassVar = "evaluation"
    LINK: ClassVar = "evaluation"
    BLANKS: ClassVar[dict[str, Any]] = {"replicate": "1", "condition": ""}

    evaluations: pd.DataFrame
    ratings: pd.DataFrame

    @classmethod
    def from_values(
        cls, evaluations: pd.DataFrame, values: FloatArray, attributes: Sequence[str]
    ) -> Self:
        """Build from an evaluation × attribute array with NaN for a skipped score."""
        row, column = np.nonzero(~np.isnan(values))
        names = pd.array(attributes, dtype="str").take(column)
        ratings = {"evaluation": row, "attribute": names, "score": values[row, column]}
        return cls(evaluations, pd.DataFrame(ratings), attributes=tuple(attributes))

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per score: product, person, replicate, attribute, score. Products are samples."""
        who = self.by_sample().evaluations[self.KEY].drop(columns="condition")
        return self.ratings.join(who, on="evaluation")[[*who.columns, "attribute", "score"]]

    @cached_property
    def values(self) -> FloatArray:
        """Scores as an evaluation × attribute array, with NaN for a skipped one."""
        values = np.full((len(self), len(self.attributes)), np.nan)
        column = codes_of(self.ratings["attribute"], self.attributes)
        values[self.ratings["evaluation"], column] = self.ratings["score"]
        return values

    @cached_property
    def _are_all_scored(self) -> bool:
        return self.ratings["evaluation"].nunique() == len(self)

    def _contents(self, attributes: Sequence[str]) -> FloatArray:
        if tuple(attributes) == self.attributes:
            return self.values
        table = pd.DataFrame(self.values, columns=list(self.attributes))
        return table.reindex(columns=list(attributes)).to_numpy(float)

    def repeatable_by(self, later: Self) -> Self:
        """Keep the evaluations that share an attribute with `later`: aromas repeat no tastes."""
        if set(later.attributes).issuperset(self.attributes) and self._are_all_scored:
            return self
        on_both = self.ratings.loc[self.ratings["attribute"].isin(later.attributes), "evaluation"]
        return self.take(self.evaluations.index.isin(on_both))

    def completed_by(self, later: Self) -> Self:
        """Join a later file.

        An evaluation that both have gains the scores that only `later` has.
        """
        joined = super().completed_by(later)
        positions = joined.keys.get_indexer(later.keys)
        added = later.ratings.assign(evaluation=positions[later.ratings["evaluation"]])
        ratings = pd.concat([self.ratings, added]).drop_duplicates(["evaluation", "attribute"])
        return replace(joined, ratings=ratings.sort_values("evaluation", kind="stable"))

    def giving_way_to(self, later: Self) -> Self:
        """Drop the scores that `later` replaces, and keep those on attributes that it lacks."""
        is_shared = self.shares_key_with(later)
        is_replaced = is_shared[self.ratings["evaluation"]]
        is_replaced &= self.ratings["attribute"].isin(later.attributes).to_numpy()
        rest = replace(self, ratings=self.ratings[~is_replaced])
        return rest.take(~is_shared | self.evaluations.index.isin(rest.ratings["evaluation"]))

    def check_distinct(self) -> None:
        super().check_distinct()
        repeated = self.ratings.duplicated(["evaluation", "attribute"]).any()
        require(not repeated, "An evaluation has two scores for one attribute.")


@dataclass(frozen=True, eq=False)
class Profiles(Evaluations):
    """Intensities. Product means have one evaluation a product, with an empty panelist."""

    kind: ClassVar = "qda"
    KEY: ClassVar = EVALUATION_KEY
    FRAMES: ClassVar = {
        "evaluations": {
            **dict.fromkeys(EVALUATION_KEY, "str"),
            "experience": "float64",
            "date": "datetime64[us]",
            "batch": "str",
            "quality": "float64",
        },
        "ratings": _RATINGS,
    }
    BLANKS: ClassVar = Evaluations.BLANKS | {
        "experience": np.nan,
        "date": pd.NaT,
        "batch": "",
        "quality": np.nan,
    }

    @property
    def unit_noun(self) -> str:
        return "review" if self.evaluations["experience"].notna().any() else self.UNIT


@dataclass(frozen=True, eq=False)
class CataTicks(Evaluations):
    """Check-all-that-apply: a score is 1 for a tick and 0 for none."""

    kind: ClassVar = "cata"
    KEY: ClassVar = _CONSUMER_KEY
    PERSON: ClassVar = "consumer"
    FRAMES: ClassVar = {"evaluations": dict.fromkeys(_CONSUMER_KEY, "str"), "ratings": _RATINGS}

    def check(self) -> None:
        super().check()
        require(self.ratings["score"].isin([0, 1]).all(), "A tick is neither 0 nor 1.")


@dataclass(frozen=True, eq=False)
class JarAnswers(Evaluations):
    """Just-about-right: a score is 0 for just right, less for too little, more for too much."""

    kind: ClassVar = "jar"
    KEY: ClassVar = _CONSUMER_KEY
    PERSON: ClassVar = "consumer"
    FRAMES: ClassVar = {"evaluations": dict.fromkeys(_CONSUMER_KEY, "str"), "ratings": _RATINGS}


@dataclass(frozen=True, eq=False)
class LikingScores(Dataset):
    """One measure of liking. `ratings` has a row per consumer and sample.

    `position` is the sample's place in the consumer's serving order, and NaN where unknown.
    `scale` has the scale's ends, where the file's labels or header state them.
    """

    kind: ClassVar = "liking"
    KEY: ClassVar = ["product", "consumer", "condition"]
    UNIT: ClassVar = "rating"
    PERSON: ClassVar = "consumer"
    FRAMES: ClassVar = {
        "ratings": {
            "product": "str",
            "consumer": "str",
            "condition": "str",
            "score": "float64",
            "position": "float64",
        }
    }
    BLANKS: ClassVar = {"condition": "", "position": np.nan}

    ratings: pd.DataFrame
    scale: tuple[float, float] | None = None

    @cached_property
    def fingerprint(self) -> str:
        return f"{super().fingerprint}{self.scale or ''}"

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per score: product, consumer, score. Products are samples."""
        return self.by_sample().ratings[["product", "consumer", "score"]]

    def _contents(self, attributes: Sequence[str]) -> FloatArray:
        return self.ratings[["score"]].to_numpy()

    def over_conditions(self) -> Self:
        """Return each consumer's mean score of each product."""
        means = self.ratings.groupby(["product", "consumer"], as_index=False)["score"].mean()
        return replace(self, ratings=means, split=())

    def table(self) -> pd.DataFrame:
        """Return the scores with samples in rows and consumers in columns."""
        wide = self.scores.pivot(index="product", columns="consumer", values="score")
        return wide.reindex(index=self.samples, columns=self.people)
