"""The sections that a report can have, and their content for one study."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from tdscore.data import (
    DataError,
    Progress,
    Study,
    listing,
    part_of,
    require,
    require_choice,
    summarise_exclusions,
)
from tdscore.settings import Settings
from tdscore.views import (
    Context,
    View,
    curves,
    exclusion_table,
    liking,
    outliers,
    prefmap,
    synergies,
    trust,
)
from tdscore.views.curves import CurveSettings
from tdscore.views.liking import LikingSettings
from tdscore.views.memo import Memo
from tdscore.views.outliers import OutlierSettings
from tdscore.views.prefmap import PrefmapSettings
from tdscore.views.synergies import SynergySettings
from tdscore.views.trust import TrustSettings


@dataclass(frozen=True)
class Section:
    """`needs` are the kinds of data that it takes. A `usual` one is in a report by default."""

    title: str
    view: Callable[[Context, Any], View]
    settings: type[Settings]
    needs: tuple[str, ...]
    usual: bool = True


_BOTH_TASKS: tuple[str, ...] = ("tds", "tl")
_MAPPED: tuple[str, ...] = ("qda", "liking")
SECTIONS = {
    "curves": Section("Curves over time", curves.curves, CurveSettings, ()),
    "differences": Section(
        "Differences between products", curves.differences, CurveSettings, ("tds",)
    ),
    "bands": Section("When attributes dominate", curves.bands, CurveSettings, ("tds",)),
    "durations": Section("Dominance durations", curves.durations, CurveSettings, ("tds",)),
    "trajectories": Section(
        "Product trajectories", curves.trajectories, CurveSettings, ("tds",), False
    ),
    "transitions": Section("Transitions", curves.transitions, CurveSettings, ("tds",), False),
    "drivers": Section("Temporal drivers of liking", curves.drivers, CurveSettings, _BOTH_TASKS),
    "behaviour": Section("Panelist behaviour", curves.behaviour, CurveSettings, ("tds",), False),
    "outliers": Section("Outliers in all products", outliers.panelists, OutlierSettings, ("tds",)),
    "similarity": Section(
        "Outliers in one product", outliers.distribution, OutlierSettings, ("tds",)
    ),
    "trial": Section("One trial", outliers.trial, OutlierSettings, ("tds",), False),
    "before_and_after": Section(
        "Before and after excluding", outliers.before_and_after, OutlierSettings, ("tds",), False
    ),
    "resolutions": Section("Choice of R", outliers.resolutions, OutlierSettings, ("tds",), False),
    "pairwise": Section("Pairwise similarity", outliers.pairwise, OutlierSettings, ("tds",), False),
    "trusted_profile": Section("Trusted flavour profile", trust.profile, TrustSettings, ("qda",)),
    "trust": Section("Trust in each review", trust.review_scores, TrustSettings, ("qda",)),
    "review": Section("One review", trust.review, TrustSettings, ("qda",), False),
    "classes": Section("Experience classes", trust.classes, TrustSettings, ("qda",), False),
    "reviewers": Section("Each reviewer", trust.reviewers, TrustSettings, ("qda",), False),
    "batches": Section("Batches", trust.batches, TrustSettings, ("qda",), False),
    "performance": Section("Panelist performance", trust.performance, TrustSettings, ("qda",)),
    "prediction": Section("Predicted liking", liking.prediction, LikingSettings, _BOTH_TASKS),
    "validation": Section(
        "Validation of the liking models", liking.validation, LikingSettings, _BOTH_TASKS, False
    ),
    "sensitivity": Section(
        "What moves predicted liking", liking.explanation, LikingSettings, _BOTH_TASKS
    ),
    "what_if": Section("What if", liking.what_if, LikingSettings, _BOTH_TASKS, False),
    "synergies": Section("Synergies", synergies.motions, SynergySettings, _BOTH_TASKS),
    "synergy_counts": Section(
        "Number of synergies", synergies.how_many, SynergySettings, _BOTH_TASKS, False
    ),
    "synergy_scores": Section(
        "Synergies by product", synergies.products, SynergySettings, _BOTH_TASKS, False
    ),
    "synergy_qda": Section(
        "Synergies and QDA",
        synergies.qda_correlations,
        SynergySettings,
        (*_BOTH_TASKS, "qda"),
        False,
    ),
    "synergy_prediction": Section(
        "Prediction by synergies", synergies.prediction, SynergySettings, _BOTH_TASKS, False
    ),
    "liking_means": Section("Liking means", prefmap.liking_means, PrefmapSettings, ("liking",)),
    "qda_means": Section("QDA means", prefmap.qda_means, PrefmapSettings, ("qda",)),
    "sensory_map": Section("Sensory map", prefmap.sensory_space, PrefmapSettings, _MAPPED),
    "prefmap": Section("Quantile preference map", prefmap.consumers, PrefmapSettings, _MAPPED),
    "quantiles": Section(
        "Map at each quantile", prefmap.quantiles, PrefmapSettings, _MAPPED, False
    ),
    "arrows": Section("Arrows between quantiles", prefmap.arrows, PrefmapSettings, _MAPPED, False),
    "consumer": Section("One consumer", prefmap.consumer, PrefmapSettings, _MAPPED, False),
    "contour": Section("Satisfied consumers", prefmap.contour, PrefmapSettings, _MAPPED),
    "segments": Section("Consumer segments", prefmap.segments, PrefmapSettings, ("liking",)),
}


@dataclass(frozen=True, eq=False)
class Report:
    """`views` are by title. `left_out` says why a section could not be made."""

    title: str
    date: str
    data: list[str]
    exclusions: pd.DataFrame
    excluded: str
    views: dict[str, View]
    left_out: list[str]


def available(study: Study) -> list[str]:
    """Return the sections that the study's kinds of data allow. Curves take TDS or liking."""
    has_curves = bool(study.tds or study.tl)
    return [
        name
        for name, section in SECTIONS.items()
        if (all(map(study.of_kind, section.needs)) if section.needs else has_curves)
    ]


def usual(study: Study) -> list[str]:
    return [name for name in available(study) if SECTIONS[name].usual]


def gather(study: Study, sections: Sequence[str], memo: Memo, progress: Progress) -> Report:
    """Build each section with the settings last used on its page."""
    require(sections, "There is nothing to report. Import a file, or choose a section.")
    views, left_out = {}, []
    for name in sections:
        require_choice("A section", name, SECTIONS)
    for position, section in enumerate(SECTIONS[name] for name in SECTIONS if name in sections):
        step = part_of(progress, position, len(sections))
        step(0)
        try:
            views[section.title] = section.view(
                Context(study, partial(memo, step)), section.settings.saved_in(study.settings)
            )
        except DataError as error:
            left_out.append(f"{section.title}: {error}")
    require(views, f"No section could be made. {' '.join(left_out)}")
    exclusions = study.exclusions
    labels = listing((exclusion.label for exclusion in exclusions), 3)
    return Report(
        study.name,
        datetime.date.today().isoformat(),
        [f"{name}: {data.describe()}" for name, data in study.datasets.items()],
        exclusion_table(study),
        f"Excluded: {summarise_exclusions(exclusions)} ({labels})."
        if exclusions
        else "Nothing is excluded.",
        views,
        left_out,
    )
