"""The sections of the QR-PREFMAP page."""

from tdscore.sections import Context, Topic, View
from tdscore.topics.prefmap.analyses.consumer import consumer_detail
from tdscore.topics.prefmap.analyses.filtered import ShownConsumers
from tdscore.topics.prefmap.analyses.shares import TESTED
from tdscore.topics.prefmap.analyses.surfaces import preference_surfaces
from tdscore.topics.prefmap.charts import consumer as consumer_charts
from tdscore.topics.prefmap.charts import sensory
from tdscore.topics.prefmap.charts.consumer_maps import ConsumerMaps
from tdscore.topics.prefmap.settings import FITTING, SPACE, PrefmapSettings, fitted_map, space

TOPIC = Topic(
    "QR-PREFMAP",
    "Where on the sensory map does each consumer's liking rise, and how steadily?",
    PrefmapSettings,
    group="Consumers",
    icon="explore",
)


def _maps(context: Context, settings: PrefmapSettings) -> ConsumerMaps:
    shown = ShownConsumers.of(fitted_map(context, settings), settings.largest_se)
    groups = context.study.information.values("consumer", settings.colour_by)
    return ConsumerMaps(shown, settings.consumer, groups if len(groups) else None)


@TOPIC.section(
    "prefmap",
    "Quantile preference map",
    tab="Consumers",
    needs=["qda", "liking"],
    settings=[*FITTING, "colour_by", "consumer"],
)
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


@TOPIC.section(
    "consumer",
    "One consumer",
    tab="Consumers",
    needs=["qda", "liking"],
    settings=[*FITTING, "consumer"],
    usual=False,
)
def consumer(context: Context, settings: PrefmapSettings) -> View:
    detail = context.run(consumer_detail, fitted_map(context, settings), settings.consumer)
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


@TOPIC.section(
    "sensory_map",
    "Sensory map",
    tab="Sensory map",
    needs=["qda", "liking"],
    settings=[*FITTING, "colour_by", "consumer"],
)
def sensory_space(context: Context, settings: PrefmapSettings) -> View:
    maps = _maps(context, settings)
    plane, coefficients = maps.shown.result.space, maps.shown.coefficients
    least_squares = coefficients[coefficients["quantile"].isna()].dropna(axis=1, how="all")
    tables = {
        "Scores": plane.products,
        "Loadings": plane.loadings,
        "Least squares": least_squares.drop(columns="tied"),
    }
    return View.of(
        [plane],
        lambda: [
            sensory.product_map(plane, context.palette),
            sensory.loadings(plane, context.palette),
            maps.least_squares(),
        ],
        tables,
    )


@TOPIC.section(
    "quantiles",
    "Map at each quantile",
    tab="Quantiles",
    needs=["qda", "liking"],
    settings=[*FITTING, "colour_by", "consumer"],
    usual=False,
)
def quantiles(context: Context, settings: PrefmapSettings) -> View:
    maps = _maps(context, settings)
    shown = maps.shown
    return View.of(
        [shown.result],
        lambda: [figure for level in settings.quantiles for figure in maps.at_quantile(level)],
        {"Coefficients": shown.coefficients.dropna(subset="quantile")},
        shown.precision_finding(),
        claims=(),
    )


@TOPIC.section(
    "arrows",
    "Arrows between quantiles",
    tab="Arrows",
    needs=["qda", "liking"],
    settings=[*FITTING, "colour_by", "consumer"],
    usual=False,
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


@TOPIC.section(
    "contour",
    "Satisfied consumers",
    tab="Contour",
    needs=["qda", "liking"],
    settings=[*SPACE, "model"],
)
def contour(context: Context, settings: PrefmapSettings) -> View:
    result = context.run(preference_surfaces, space(context, settings), settings.model)
    tables = {
        "Profile at the best point": result.best_profile,
        "Models": result.consumers,
        "Contour grid": result.grid,
    }
    return View.of(
        [result], lambda: [sensory.contour_map(result), sensory.best_profile(result)], tables
    )
