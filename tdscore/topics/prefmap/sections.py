"""The sections of the QR-PREFMAP page."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import pandas as pd

from tdscore.data import DataError, Note
from tdscore.sections import Asked, Context, Topic, View
from tdscore.topics.consumers.settings import descriptors, usable_descriptors
from tdscore.topics.prefmap.analyses.attributes import AttributeDrivers
from tdscore.topics.prefmap.analyses.consumer import consumer_detail
from tdscore.topics.prefmap.analyses.filtered import ShownConsumers
from tdscore.topics.prefmap.analyses.overview import preference_overview
from tdscore.topics.prefmap.analyses.people import patterns_by_descriptor
from tdscore.topics.prefmap.analyses.shares import TESTED
from tdscore.topics.prefmap.analyses.surfaces import preference_surfaces
from tdscore.topics.prefmap.charts import consumer as consumer_charts
from tdscore.topics.prefmap.charts import drivers as driver_charts
from tdscore.topics.prefmap.charts import sensory
from tdscore.topics.prefmap.charts.consumer_maps import ConsumerMaps
from tdscore.topics.prefmap.charts.overview import joint_map
from tdscore.topics.prefmap.settings import (
    FITTING,
    PROFILE,
    SPACE,
    PrefmapSettings,
    attribute_models,
    fitted_map,
    profile_model,
    segments_as_on_their_page,
    space,
)
from tdscore.topics.trust.raters import is_by_consumers

TOPIC = Topic(PrefmapSettings)
_NEEDS = (PROFILE, "liking")
_PRODUCT, _CONSUMER = {"product": ["product_character"]}, {"consumer": ["consumer"]}
_DRIVER = {"attribute": ["driver_scatter"]}


def _maps(context: Context, settings: PrefmapSettings) -> ConsumerMaps:
    shown = ShownConsumers.of(fitted_map(context, settings), settings.largest_se)
    groups = context.study.information.values("consumer", settings.colour_by)
    return ConsumerMaps(shown, settings.consumer, groups if len(groups) else None)


@TOPIC.section(
    "preference_overview",
    "Preference map",
    needs=_NEEDS,
    settings=[*SPACE, "n_components"],
    opens=_PRODUCT | _CONSUMER,
    ranks={"director": 2},
)
def overview(context: Context, settings: PrefmapSettings) -> View:
    plane = space(context, settings)
    result = context.run(preference_overview, plane)
    tables = {
        "Products": plane.products,
        "Attributes": plane.loadings,
        "Consumers": result.consumers,
    }
    model = None
    if len(plane.projected):
        tables["Not tasted"] = plane.projected
        # The map stands without a prediction, and the Prediction tab says why there is none.
        with suppress(DataError):
            model = profile_model(context, settings)
            tables["Not tasted"] = plane.projected.merge(model.untasted.drop(columns="observed"))
            result = replace(result, notes=(Note(model.forecast), *result.notes))
    return View.of([result], lambda: [joint_map(result, model)], tables)


@TOPIC.section(
    "prefmap",
    "Quantile preference map",
    needs=_NEEDS,
    settings=[*FITTING, "colour_by", "consumer"],
    opens=_CONSUMER,
)
def consumers(context: Context, settings: PrefmapSettings) -> View:
    maps = _maps(context, settings)
    shown = maps.shown
    return View.of(
        [shown.result],
        lambda: [maps.concordance(), maps.directions()],
        {"Consumers": shown.consumers, "Shares against noise": shown.result.shares},
        shown.shares(TESTED),
    )


@TOPIC.section(
    "consumer",
    "One consumer",
    needs=_NEEDS,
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


def _with_echo(view: View, context: Context) -> View:
    is_ticked = context.data(PROFILE).kind == "cata"
    if view.claims and (is_ticked or is_by_consumers(context.study, context.name_of(PROFILE))):
        return view.with_caution(
            "Consumers gave these scores themselves, so they may only echo liking."
        )
    return view


def _drivers_view(context: Context, result: AttributeDrivers) -> View:
    view = View.of(
        [result],
        lambda: [driver_charts.correlations(result), driver_charts.curves(result)],
        {"Drivers": result.drivers},
        glance=lambda: driver_charts.correlations_at_a_glance(result),
    )
    return _with_echo(view, context)


@TOPIC.section(
    "attribute_drivers",
    "Attributes that drive liking",
    needs=_NEEDS,
    settings=["trust_weighted"],
    opens=_DRIVER,
    follows=["correct"],
    asked=Asked(5, "Drivers of liking", of_every="liking"),
)
def drivers(context: Context, settings: PrefmapSettings) -> View:
    return _drivers_view(context, attribute_models(context, settings))


@TOPIC.section(
    "segment_drivers",
    "Drivers in each segment",
    needs=_NEEDS,
    settings=["trust_weighted"],
    opens={"attribute": ["segment_scatter"]},
    follows=["correct"],
    usual=False,
)
def segment_drivers(context: Context, settings: PrefmapSettings) -> View:
    return _drivers_view(
        context, attribute_models(context, settings, segments_as_on_their_page(context))
    )


def _scatter_view(context: Context, result: AttributeDrivers, name: str) -> View:
    tables = {"Drivers": result.drivers, "Products": result.points}
    view = View.of(
        [result],
        lambda: [driver_charts.curves(result, name)],
        {title: table[table["attribute"] == name] for title, table in tables.items()},
        result.of_attribute(name),
    )
    return _with_echo(view, context)


_scatter_section = partial(
    TOPIC.section,
    needs=_NEEDS,
    settings=["attribute", "trust_weighted"],
    follows=["correct"],
    usual=False,
)


@_scatter_section("driver_scatter", "Liking against one attribute")
def driver_scatter(context: Context, settings: PrefmapSettings) -> View:
    return _scatter_view(context, attribute_models(context, settings), settings.attribute)


@_scatter_section("segment_scatter", "One attribute in each segment")
def segment_scatter(context: Context, settings: PrefmapSettings) -> View:
    result = attribute_models(context, settings, segments_as_on_their_page(context))
    return _scatter_view(context, result, settings.attribute)


@TOPIC.section(
    "sensory_drivers",
    "Liking predicted from the profile",
    needs=_NEEDS,
    settings=["n_components", "trust_weighted"],
    opens=_DRIVER,
    asked=Asked(6, "Prediction of liking", is_main=True),
)
def prediction(context: Context, settings: PrefmapSettings) -> View:
    result = profile_model(context, settings)
    fit = {"R²": result.r2, "Q²": result.q2, "RMSEP": result.rmsep, "p": result.p}
    tables = {
        "Predictions": result.predictions,
        "Coefficients": result.coefficients,
        "Fit": pd.Series(fit).rename_axis("Measure").to_frame("Value"),
    }
    view = View.of(
        [result],
        lambda: [driver_charts.predictions(result), driver_charts.weights(result)],
        tables,
        glance=lambda: driver_charts.predictions_at_a_glance(result),
    )
    return _with_echo(view, context)


@TOPIC.section(
    "contour",
    "Satisfied consumers",
    needs=_NEEDS,
    settings=[*SPACE, "model"],
    opens=_PRODUCT,
)
def contour(context: Context, settings: PrefmapSettings) -> View:
    result = context.run(preference_surfaces, space(context, settings), settings.model)
    tables = {
        "Profile at the best point": result.best_profile,
        "Products": result.products,
        "Models": result.consumers,
        "Contour grid": result.grid,
    }
    return View.of(
        [result],
        lambda: [
            sensory.contour_map(result),
            sensory.product_shares(result),
            sensory.best_profile(result),
        ],
        tables,
    )


@TOPIC.section(
    "sensory_map",
    "Sensory map",
    needs=_NEEDS,
    settings=[*FITTING, "colour_by", "consumer"],
    opens=_PRODUCT | _CONSUMER,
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
    needs=_NEEDS,
    settings=[*FITTING, "colour_by", "consumer"],
    opens=_CONSUMER,
    usual=False,
)
def quantiles(context: Context, settings: PrefmapSettings) -> View:
    maps = _maps(context, settings)
    shown = maps.shown
    return View.of(
        [shown.result],
        lambda: [figure for level in settings.quantiles for figure in maps.at_quantile(level)],
        {"Coefficients": shown.coefficients.dropna(subset="quantile")},
        shown.precision(),
    )


@TOPIC.section(
    "arrows",
    "Arrows between quantiles",
    needs=_NEEDS,
    settings=[*FITTING, "colour_by", "consumer"],
    opens=_CONSUMER,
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
        shown.shares(("discordant",)),
    )


@TOPIC.section(
    "pattern_people",
    "Quantile patterns by consumer descriptor",
    needs=_NEEDS,
    settings=[name for name in FITTING if name != "largest_se"],
    usual=False,
    when=lambda context, _: bool(usable_descriptors(context)),
)
def pattern_people(context: Context, settings: PrefmapSettings) -> View:
    result = context.run(
        patterns_by_descriptor, fitted_map(context, settings), descriptors(context)
    )
    return View.of(
        [result], lambda: [driver_charts.pattern_shares(result)], {"Shares": result.shares}
    )
