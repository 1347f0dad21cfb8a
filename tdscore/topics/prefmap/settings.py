"""The QR-PREFMAP page's settings, and the map that they ask for."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from tdscore.sections import (
    Choice,
    Context,
    Conventions,
    Number,
    Settings,
    Slider,
    Toggle,
    seed_setting,
    setting,
)
from tdscore.topics.consumers.analyses.segments import Segments, consumer_segments
from tdscore.topics.consumers.settings import ConsumerSettings
from tdscore.topics.prefmap.analyses.attributes import AttributeDrivers, attribute_drivers
from tdscore.topics.prefmap.analyses.conditions import is_averaged
from tdscore.topics.prefmap.analyses.drivers import SensoryDrivers, sensory_drivers
from tdscore.topics.prefmap.analyses.quantile_map import PreferenceMap, preference_map
from tdscore.topics.prefmap.analyses.space import PreferenceSpace, preference_space
from tdscore.topics.prefmap.analyses.surfaces import available_models
from tdscore.topics.trust.analyses.trust import TrustScores
from tdscore.topics.trust.settings import scores_as_on_the_page

PROFILE = "qda>tds|tcata>cata"
SPACE = ("standardize", "trust_weighted")
FITTING = ("lower", "upper", "parallel_within", "largest_se", "n_boot", "seed", *SPACE)


def _has_qda(context: Context, _: object = None) -> bool:
    return context.has("qda")


def _trust(context: Context, settings: "PrefmapSettings") -> TrustScores | bool:
    return (
        scores_as_on_the_page(context) if settings.trust_weighted and _has_qda(context) else False
    )


def space(context: Context, settings: "PrefmapSettings") -> PreferenceSpace:
    return context.run(
        preference_space,
        context.data(PROFILE),
        context.liking,
        standardize=settings.standardize,
        trust_weighted=_trust(context, settings),
    )


def fitted_map(context: Context, settings: "PrefmapSettings") -> PreferenceMap:
    return context.run(
        preference_map,
        context.data(PROFILE),
        context.liking,
        settings.quantiles,
        settings.n_boot,
        settings.seed,
        pair=(settings.lower, settings.upper),
        parallel_within=settings.parallel_within,
        standardize=settings.standardize,
        trust_weighted=_trust(context, settings),
    )


def profile_model(context: Context, settings: "PrefmapSettings") -> SensoryDrivers:
    return context.run(
        sensory_drivers,
        context.data(PROFILE),
        context.liking,
        settings.n_components,
        trust_weighted=_trust(context, settings),
    )


def attribute_models(
    context: Context, settings: "PrefmapSettings", segments: Segments | None = None
) -> AttributeDrivers:
    trust = _trust(context, settings)
    return context.run(
        attribute_drivers,
        context.data(PROFILE),
        context.liking,
        segments,
        trust_weighted=trust,
        correct=Conventions.of(context).correct,
    )


def segments_as_on_their_page(context: Context) -> Segments:
    n_segments = ConsumerSettings.saved_in(context.study.settings).n_segments
    liking = context.liking
    if is_averaged(context.data(PROFILE), liking):
        liking = liking.over_conditions()
    return context.run(consumer_segments, liking, n_segments)


def _consumers(context: Context, settings: "PrefmapSettings") -> list[str]:
    """First comes the shown consumer whose quantile lines open or close most."""
    result = fitted_map(context, settings)
    ranked = pd.concat(
        consumers.sort_values("delta", key=abs, ascending=False)
        for consumers in (result.reliable(settings.largest_se), result.consumers)
    )
    return [*ranked["consumer"][:1], *result.consumers["consumer"]]


def _fitted_attributes(context: Context, settings: "PrefmapSettings") -> list[str]:
    return list(attribute_models(context, settings).drivers["attribute"])


def _descriptors(context: Context, _: "PrefmapSettings") -> dict[str, str]:
    descriptors = context.study.information.fields("consumer")
    return {"": "The map's own groups"} | {name: name for name in descriptors}


def _models(context: Context, settings: "PrefmapSettings") -> dict[str, str]:
    models = available_models(space(context, settings))
    return {"best": "Best for each consumer"} | {name: name.capitalize() for name in models}


@dataclass(frozen=True)
class PrefmapSettings(Settings):
    PAGE: ClassVar = "prefmap"

    lower: float = setting(0.25, Slider("Lower quantile", 0.05, 0.45, 0.05, expert=True))
    upper: float = setting(0.75, Slider("Upper quantile", 0.55, 0.95, 0.05, expert=True))
    consumer: str = setting("", Choice("Consumer", _consumers, width=250, names="consumer"))
    attribute: str = setting("", Choice("Attribute", _fitted_attributes, names="attribute"))
    colour_by: str = setting(
        "", Choice("Colour by", _descriptors, when=lambda *both: len(_descriptors(*both)) > 1)
    )
    largest_se: float | None = setting(
        None,
        Number("Hide standard errors over", 0.0, step=0.1, placeholder="Show all", expert=True),
    )
    parallel_within: float = setting(
        0.5,
        Slider(
            "Parallel within",
            0.0,
            2.0,
            0.05,
            help="As a multiple of the panel's median gap between the two lines.",
            expert=True,
        ),
    )
    standardize: bool = setting(True, Toggle("Standardise the attributes", expert=True))
    trust_weighted: bool = setting(
        False, Toggle("Weight the QDA means by trust", expert=True, when=_has_qda)
    )
    n_boot: int = setting(200, Number("Bootstrap draws", 20, 2000, 100, expert=True))
    model: str = setting(
        "best",
        Choice(
            "Model",
            _models,
            width=280,
            help="Only models that this many products can carry are offered.",
        ),
    )
    n_components: int = setting(2, Number("PLS components", 1, 10, expert=True))
    seed: int = seed_setting()

    @property
    def quantiles(self) -> list[float]:
        return sorted({self.lower, 0.5, self.upper})
