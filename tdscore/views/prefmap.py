"""The views of the QR-PREFMAP page."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from tdscore.charts import consumer as consumer_charts
from tdscore.charts import sensory
from tdscore.charts.prefmap import ConsumerMaps
from tdscore.panel.trust import TrustScores
from tdscore.prefmap import product_tests
from tdscore.prefmap.consumer import consumer_detail
from tdscore.prefmap.filtered import ShownConsumers
from tdscore.prefmap.quantile_map import PreferenceMap, preference_map
from tdscore.prefmap.segments import consumer_segments
from tdscore.prefmap.shares import TESTED
from tdscore.prefmap.space import SensoryMap, sensory_map
from tdscore.prefmap.surfaces import available_models, preference_surfaces
from tdscore.settings import Settings, one_of
from tdscore.views import trust
from tdscore.views.view import Context, View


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


def _trust(context: Context, settings: PrefmapSettings) -> TrustScores | bool:
    """Return the scores that the Trust page shows, if the map is to be weighted by them."""
    if not settings.trust_weighted:
        return False
    return trust.scores(context, trust.TrustSettings.saved_in(context.study.settings))


def _space(context: Context, settings: PrefmapSettings) -> SensoryMap:
    context.need("qda", "liking")
    return context.run(
        sensory_map,
        context.qda,
        context.liking,
        standardize=settings.standardize,
        trust_weighted=_trust(context, settings),
    )


def _quantiles(settings: PrefmapSettings) -> list[float]:
    return sorted({settings.lower, 0.5, settings.upper})


def fitted(context: Context, settings: PrefmapSettings) -> PreferenceMap:
    context.need("qda", "liking")
    return context.run(
        preference_map,
        context.qda,
        context.liking,
        _quantiles(settings),
        settings.n_boot,
        settings.seed,
        pair=(settings.lower, settings.upper),
        parallel_within=settings.parallel_within,
        standardize=settings.standardize,
        trust_weighted=_trust(context, settings),
    )


def _shown(context: Context, settings: PrefmapSettings) -> ShownConsumers:
    return ShownConsumers.of(fitted(context, settings), settings.largest_se)


def chosen_consumer(context: Context, settings: PrefmapSettings) -> str:
    """Until one is chosen, take the shown consumer whose quantile lines open or close most."""
    result = fitted(context, settings)
    ranked = pd.concat(
        consumers.sort_values("delta", key=abs, ascending=False)
        for consumers in (result.reliable(settings.largest_se), result.consumers)
    )
    return one_of(settings.consumer, list(ranked["consumer"]))


def models(context: Context, settings: PrefmapSettings) -> list[str]:
    return ["best", *available_models(_space(context, settings))]


def _maps(context: Context, settings: PrefmapSettings) -> ConsumerMaps:
    shown, described = _shown(context, settings), context.liking.descriptors
    groups = described[described["descriptor"] == settings.colour_by].set_index("consumer")["value"]
    return ConsumerMaps(shown, chosen_consumer(context, settings), groups if len(groups) else None)


def consumers(context: Context, settings: PrefmapSettings) -> View:
    maps = _maps(context, settings)
    shown = maps.shown
    return View.of(
        [shown.result],
        lambda: [maps.concordance(), maps.directions()],
        {"Consumers": shown.consumers, "Shares against noise": shown.result.shares},
        shown.share_finding(TESTED),
        shown.share_claims(TESTED),
    )


def consumer(context: Context, settings: PrefmapSettings) -> View:
    detail = context.run(
        consumer_detail, fitted(context, settings), chosen_consumer(context, settings)
    )
    tables = {
        "Fitted planes": detail.planes,
        "The consumer's ratings": detail.ratings,
        "Quantile lines": detail.lines,
        "Coefficients by quantile": detail.by_quantile,
    }
    return View.of(
        [detail],
        lambda: [
            consumer_charts.quantile_lines(detail),
            consumer_charts.coefficients_by_quantile(detail),
            *consumer_charts.planes(detail),
        ],
        tables,
    )


def sensory_space(context: Context, settings: PrefmapSettings) -> View:
    maps = _maps(context, settings)
    space, coefficients = maps.shown.result.space, maps.shown.coefficients
    least_squares = coefficients[coefficients["quantile"].isna()].dropna(axis=1, how="all")
    tables = {
        "Scores": space.products,
        "Loadings": space.loadings,
        "Least squares": least_squares.drop(columns="tied"),
    }
    return View.of(
        [space],
        lambda: [
            sensory.product_map(space, context.palette),
            sensory.loadings(space, context.palette),
            maps.least_squares(),
        ],
        tables,
    )


def quantiles(context: Context, settings: PrefmapSettings) -> View:
    maps = _maps(context, settings)
    shown = maps.shown
    return View.of(
        [shown.result],
        lambda: [figure for level in _quantiles(settings) for figure in maps.at_quantile(level)],
        {"Coefficients": shown.coefficients.dropna(subset="quantile")},
        shown.precision_finding(),
        claims=(),
    )


def arrows(context: Context, settings: PrefmapSettings) -> View:
    maps = _maps(context, settings)
    shown = maps.shown
    tables = {
        "Quadrants (the paper's Table 3)": shown.result.quadrant_table(settings.largest_se),
        "Consumers": shown.consumers,
    }
    return View.of(
        [shown.result],
        lambda: [maps.arrows(), maps.arrow_lengths()],
        tables,
        shown.share_finding(("discordant",)),
        shown.share_claims(("discordant",)),
    )


def contour(context: Context, settings: PrefmapSettings) -> View:
    model = one_of(settings.model, models(context, settings))
    result = context.run(preference_surfaces, _space(context, settings), model)
    tables = {
        "Profile at the best point": result.best_profile,
        "Models": result.consumers,
        "Contour grid": result.grid,
    }
    return View.of(
        [result], lambda: [sensory.contour_map(result), sensory.best_profile(result)], tables
    )


def liking_means(context: Context, _: PrefmapSettings) -> View:
    result = context.run(product_tests.liking_means, context.liking)
    return View.of(
        [result],
        lambda: [sensory.liking_means(result, context.palette)],
        {"Liking means": result.means, "ANOVA": result.anova},
    )


def qda_means(context: Context, _: PrefmapSettings) -> View:
    result = context.run(product_tests.qda_means, context.qda)
    return View.of(
        [result],
        lambda: [sensory.qda_means(result)],
        {"QDA means": result.means, "ANOVA": result.anova},
    )


def segments(context: Context, settings: PrefmapSettings) -> View:
    result = context.run(consumer_segments, context.liking, settings.n_segments)
    tables = {"Mean liking by segment": result.means, "Each consumer's segment": result.consumers}
    return View.of([result], lambda: [sensory.segment_means(result)], tables)
