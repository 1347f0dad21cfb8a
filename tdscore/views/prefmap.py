"""The views of the QR-PREFMAP page."""

from dataclasses import dataclass
from typing import ClassVar

from tdscore.charts import consumer as consumer_charts
from tdscore.charts import sensory
from tdscore.charts.prefmap import ConsumerMaps
from tdscore.data import require
from tdscore.prefmap import product_tests
from tdscore.prefmap.consumer import consumer_detail
from tdscore.prefmap.quantile_map import PreferenceMap, preference_map
from tdscore.prefmap.segments import consumer_segments
from tdscore.prefmap.space import SensoryMap, sensory_map
from tdscore.prefmap.surfaces import available_models, preference_surfaces
from tdscore.settings import Settings, one_of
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


def _space(context: Context, settings: PrefmapSettings) -> SensoryMap:
    context.need("qda", "liking")
    return context.run(
        sensory_map,
        context.qda,
        context.liking,
        standardize=settings.standardize,
        trust_weighted=settings.trust_weighted,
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
        trust_weighted=settings.trust_weighted,
    )


def chosen_consumer(context: Context, settings: PrefmapSettings) -> str:
    """Until one is chosen, show the consumer whose quantile lines open or close most."""
    consumers = fitted(context, settings).consumers.sort_values("delta", key=abs, ascending=False)
    return one_of(settings.consumer, list(consumers["consumer"]))


def models(context: Context, settings: PrefmapSettings) -> list[str]:
    return ["best", *available_models(_space(context, settings))]


def _maps(context: Context, settings: PrefmapSettings) -> ConsumerMaps:
    result, described = fitted(context, settings), context.liking.descriptors
    kept = result.reliable(settings.largest_se)
    smallest = result.consumers["largest_se"].min()
    require(
        len(kept), f"No consumer's standard errors are that small. The smallest is {smallest:.2f}."
    )
    groups = described[described["descriptor"] == settings.colour_by].set_index("consumer")["value"]
    return ConsumerMaps(
        result, kept, chosen_consumer(context, settings), groups if len(groups) else None
    )


def consumers(context: Context, settings: PrefmapSettings) -> View:
    maps = _maps(context, settings)
    tables = {"Consumers": maps.result.consumers, "Shares against noise": maps.result.shares}
    return View.of([maps.result], lambda: [maps.concordance(), maps.directions()], tables)


def consumer(context: Context, settings: PrefmapSettings) -> View:
    detail = context.run(
        consumer_detail, fitted(context, settings), chosen_consumer(context, settings)
    )
    figures = [
        consumer_charts.quantile_lines(detail),
        consumer_charts.coefficients_by_quantile(detail),
        *consumer_charts.planes(detail),
    ]
    tables = {
        "Fitted planes": detail.planes,
        "The consumer's ratings": detail.ratings,
        "Quantile lines": detail.lines,
        "Coefficients by quantile": detail.by_quantile,
    }
    return View.of([detail], lambda: figures, tables)


def sensory_space(context: Context, settings: PrefmapSettings) -> View:
    maps = _maps(context, settings)
    space, coefficients = maps.result.space, maps.result.coefficients
    figures = [
        sensory.product_map(space, context.palette),
        sensory.loadings(space, context.palette),
        maps.least_squares(),
    ]
    least_squares = coefficients[coefficients["quantile"].isna()].dropna(axis=1, how="all")
    tables = {
        "Scores": space.products,
        "Loadings": space.loadings,
        "Least squares": least_squares.drop(columns="tied"),
    }
    return View.of([space], lambda: figures, tables)


def quantiles(context: Context, settings: PrefmapSettings) -> View:
    maps = _maps(context, settings)
    result = maps.result
    fits = result.coefficients.dropna(subset="quantile")
    is_clear = (
        fits[["pc1", "pc2"]].abs().to_numpy() > 2 * fits[["pc1_se", "pc2_se"]].to_numpy()
    ).any(axis=1)
    finding = (
        "The median standard error of a slope is "
        f"{fits[['pc1_se', 'pc2_se']].stack().median():.2f}. In {is_clear.mean():.0%} of the "
        "fits, a slope is over twice its standard error."
    )
    figures = [figure for quantile in _quantiles(settings) for figure in maps.at_quantile(quantile)]
    return View.of([result], lambda: figures, {"Coefficients": fits}, finding)


def arrows(context: Context, settings: PrefmapSettings) -> View:
    maps = _maps(context, settings)
    result = maps.result
    share = result.shares.set_index("group").loc["discordant"]
    finding = (
        f"Between quantiles {settings.lower:g} and {settings.upper:g}, {share['share']:.0%} of "
        f"consumers cross an axis. Noise alone would make {share['noise']:.0%} do so."
    )
    tables = {
        "Quadrants (the paper's Table 3)": result.quadrant_table(),
        "Consumers": result.consumers,
    }
    return View.of([result], lambda: [maps.arrows(), maps.arrow_lengths()], tables, finding)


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
        {"Liking means": result.means},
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
