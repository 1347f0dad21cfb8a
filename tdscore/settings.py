"""Each page's choices, with their defaults. A study keeps them, and the report reuses them.

An empty name or list stands for the natural first choice in the data at hand.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal, Self

import cattrs

from tdscore.liking.splits import Holdout
from tdscore.temporal.cutoffs import Rule
from tdscore.temporal.grid import TimeMode
from tdscore.temporal.similarity import Distance


@dataclass(frozen=True)
class Settings:
    PAGE: ClassVar[str]

    @classmethod
    def saved_in(cls, settings: Mapping[str, Mapping[str, Any]]) -> Self:
        """Return a study's choices for this page. One that no longer fits takes its default."""
        saved, values = settings.get(cls.PAGE, {}), {}
        for setting in fields(cls):
            hint: Any = setting.type
            with suppress(KeyError, TypeError, ValueError, cattrs.errors.CattrsError):
                values[setting.name] = cattrs.structure(saved[setting.name], hint)
        return cls(**values)


@dataclass(frozen=True)
class CurveSettings(Settings):
    PAGE: ClassVar = "curves"

    products: tuple[str, ...] = ()
    product: str = ""
    other: str = ""
    time: TimeMode = "normalized"
    n_intervals: int = 100
    smoothing: float = 0.02
    alpha: float = 0.05
    bootstrap_bands: bool = False
    unrated: Literal["missing", "zero"] = "missing"
    one_sided: bool = False
    duration_time: TimeMode = "seconds"
    phase: str = "whole"
    least_transition: float = 0.15
    driver_products: tuple[str, ...] = ()
    seed: int = 0


@dataclass(frozen=True)
class OutlierSettings(Settings):
    PAGE: ClassVar = "outliers"

    product: str = ""
    trial: str = ""
    n_intervals: int = 20
    distance: Distance = "euclidean"
    rule: Rule = "sd_95"
    weights: dict[str, float] = field(default_factory=dict)
    n_clusters: int = 3


@dataclass(frozen=True)
class TrustSettings(Settings):
    PAGE: ClassVar = "trust"

    product: str = ""
    review: str = ""
    lower_cut: float | None = None
    upper_cut: float | None = None
    k: int | None = None
    experience_as_axis: bool = False
    learned_metric: bool = False
    seed: int = 0


@dataclass(frozen=True)
class LikingSettings(Settings):
    PAGE: ClassVar = "liking"

    product: str = ""
    use_own_liking: bool = False
    preset: Literal["default", "published", "paper"] = "default"
    tune: bool = False
    n_networks: int = 16
    holdout: Holdout = "product"
    attribute: str = ""
    change: int = 10
    phase: str = "whole"
    seed: int = 0


@dataclass(frozen=True)
class SynergySettings(Settings):
    PAGE: ClassVar = "synergies"

    products: tuple[str, ...] = ()
    product: str = ""
    n_synergies: int | None = None
    published: bool = False
    sparseness: float = 0.0
    holdout: Holdout = "product"
    seed: int = 0


@dataclass(frozen=True)
class PrefmapSettings(Settings):
    PAGE: ClassVar = "prefmap"

    lower: float = 0.25
    upper: float = 0.75
    consumer: str = ""
    colour_by: str = ""
    largest_se: float | None = None
    parallel_within: float = 0.5
    standardize: bool = True
    trust_weighted: bool = False
    n_boot: int = 200
    model: str = "best"
    n_segments: int = 3
    seed: int = 0


@dataclass(frozen=True)
class ReportSettings(Settings):
    PAGE: ClassVar = "report"

    sections: tuple[str, ...] = ()
    format: str = "html"
    anonymise: bool = False


def one_of(chosen: str, options: Sequence[str]) -> str:
    """Return the choice if the data still offers it, or else the first option."""
    return chosen if chosen in options or not options else options[0]


def some_of(
    chosen: Sequence[str], options: Sequence[str], n_default: int | None = None
) -> list[str]:
    """Return the choices that the data still offers, or else its first `n_default` options."""
    return [name for name in chosen if name in options] or list(options[:n_default])
