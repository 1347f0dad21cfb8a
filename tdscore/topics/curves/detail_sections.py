"""Closer looks over time: at attributes, their order, liking and the panelists."""

from tdscore.charts.glance import sizes_of
from tdscore.data import Exclusion
from tdscore.sections import Asked, Context, Conventions, Exclude, Undo, View
from tdscore.stats.grid import TimeAxis
from tdscore.topics.curves.analyses.bands import dominance_bands
from tdscore.topics.curves.analyses.behaviour import panelist_behaviour
from tdscore.topics.curves.analyses.curves import curves_for
from tdscore.topics.curves.analyses.drivers import liking_drivers
from tdscore.topics.curves.analyses.durations import compare_durations
from tdscore.topics.curves.analyses.one_attribute import attribute_curves
from tdscore.topics.curves.analyses.panel_check import temporal_panel_check
from tdscore.topics.curves.analyses.trajectories import product_trajectories
from tdscore.topics.curves.analyses.transitions import attribute_transitions
from tdscore.topics.curves.charts import all_products, comparisons
from tdscore.topics.curves.charts.panel import verdict_rows
from tdscore.topics.curves.charts.trajectories import trajectory_map
from tdscore.topics.curves.charts.transitions import transition_graph
from tdscore.topics.curves.sections import TOPIC
from tdscore.topics.curves.settings import (
    CLOCK,
    LIKING,
    TASK,
    CurveSettings,
    chosen_products,
    intervals,
    is_not_tcata,
    sample_titles,
    time_mode,
    with_coverage,
)

_TRAJECTORY_INTERVALS = 10
_SIMULTANEOUS = {"auto": None, "together": True, "separate": False}


@TOPIC.section(
    "attribute_curves",
    "One attribute over time",
    needs=[TASK],
    settings=["attribute", "products", *CLOCK, "smoothing"],
    usual=False,
    when=lambda context, _: len(context.data(TASK).samples) > 1,
)
def one_attribute(context: Context, settings: CurveSettings) -> View:
    data, products = context.data(TASK), chosen_products(context, settings)
    clock = time_mode(context, settings), intervals(context, settings)
    rates = context.run(
        curves_for(data), data, *clock, products=products, smoothing=settings.smoothing
    )
    result = context.run(attribute_curves, rates, settings.attribute)
    view = View.of(
        [result],
        lambda: [all_products.one_attribute(result, context.palette)],
        {"Peaks": result.peaks, "Rates": result.rates},
    )
    return with_coverage(view, products, data.samples)


@TOPIC.section(
    "bands",
    "When attributes stand out",
    needs=[TASK],
    settings=[*CLOCK, "alpha"],
    when=lambda context, _: is_not_tcata(context) or len(context.data(TASK).samples) > 1,
)
def bands(context: Context, settings: CurveSettings) -> View:
    data, clock = context.data(TASK), (time_mode(context, settings), intervals(context, settings))
    rates = context.run(curves_for(data), data, *clock, alpha=settings.alpha)
    result = context.run(dominance_bands, rates)
    return View.of(
        [result],
        lambda: [comparisons.bands(result, context.palette, sample_titles(context))],
        {"Bands": result.bands},
    )


@TOPIC.section(
    "durations",
    "Durations",
    needs=[TASK],
    settings=["phase", "duration_time", "alpha"],
    follows=["post_hoc", "correct"],
    opens={"attribute": ["attribute_curves"]},
    asked=Asked(10, "Durations", of_every="tds|tcata"),
)
def durations(context: Context, settings: CurveSettings) -> View:
    result = context.run(
        compare_durations,
        context.data(TASK),
        settings.duration_time,
        phase=settings.phase,
        alpha=settings.alpha,
        post_hoc=Conventions.of(context).post_hoc,
        correct=Conventions.of(context).correct,
    )
    tables = {"ANOVA": result.anova, "Mean durations": result.means}
    return View.of(
        [result],
        lambda: comparisons.durations(result),
        tables,
        glance=lambda: sizes_of(result.claims, f"Longest minus shortest, in {result.unit}"),
    )


@TOPIC.section(
    "trajectories",
    "Product trajectories",
    needs=[TASK],
    settings=["products", "time", "tcata_time"],
    opens={"product": ["product_curves"]},
    usual=False,
)
def trajectories(context: Context, settings: CurveSettings) -> View:
    data, products = context.data(TASK), chosen_products(context, settings)
    axis = TimeAxis.of(data, time_mode(context, settings), 100)
    n_intervals = round(_TRAJECTORY_INTERVALS * axis.span / axis.drawn.span)
    rates = context.run(curves_for(data), data, axis.mode, n_intervals, products=products)
    result = context.run(product_trajectories, rates)
    tables = {"Loadings": result.loadings, "Paths": result.paths}
    view = View.of([result], lambda: [trajectory_map(result, context.palette)], tables)
    return with_coverage(view, products, data.samples)


@TOPIC.section(
    "transitions",
    "Transitions",
    needs=[TASK],
    settings=["product", "least_transition"],
    when=is_not_tcata,
    repeats=["product"],
    usual=False,
)
def transitions(context: Context, settings: CurveSettings) -> View:
    result = context.run(attribute_transitions, context.data(TASK), settings.product)
    return View.of(
        [result],
        lambda: [transition_graph(result, context.palette, settings.least_transition)],
        {"Transitions": result.transitions, "Attributes cited": result.states},
    )


@TOPIC.section(
    "drivers",
    "Sensations that drive liking",
    needs=[TASK, LIKING],
    settings=["driver_products", "tasks", "alpha"],
    follows=["correct"],
    asked=Asked(11, "Sensations and liking"),
)
def drivers(context: Context, settings: CurveSettings) -> View:
    result = context.run(
        liking_drivers,
        context.data(TASK),
        context.data(LIKING),
        products=list(settings.driver_products) or None,
        alpha=settings.alpha,
        simultaneous=_SIMULTANEOUS[settings.tasks],
        correct=Conventions.of(context).correct,
    )
    measure = f"Liking while {result.state}, in points"
    if result.is_overall:
        measure = "Points of liking, for a tenth more of the tasting"
    return View.of(
        [result],
        lambda: [comparisons.drivers(result)],
        {"Drivers": result.drivers},
        glance=lambda: sizes_of(result.claims, measure, of_liking=True),
    )


def _exclude_panelist(context: Context, _: CurveSettings) -> Exclude:
    dataset = context.name_of(TASK)
    names = (name for name in context.data(TASK).people if name)
    people = [Exclusion("panelist", name, dataset=dataset) for name in names]
    return Exclude("Exclude this panelist", people, picker="Panelist to exclude")


def _undo_panelists(context: Context, _: CurveSettings) -> Undo:
    return Undo.of(context.study, "panelist")


@TOPIC.section(
    "temporal_panel",
    "Panel check over time",
    needs=[TASK],
    usual=False,
    actions=[_exclude_panelist, _undo_panelists],
    ranks={"panel": 2},
)
def temporal_panel(context: Context, _: CurveSettings) -> View:
    result = context.run(temporal_panel_check, context.data(TASK))
    return View.of([result], lambda: verdict_rows(result), {"Verdicts": result.panelists})


@TOPIC.section(
    "behaviour",
    "Panelist behaviour",
    needs=[TASK],
    usual=False,
    ranks={"panel": 4},
)
def behaviour(context: Context, _: CurveSettings) -> View:
    result = context.run(panelist_behaviour, context.data(TASK))
    return View.of(
        [result], lambda: [comparisons.behaviour(result)], {"Panelists": result.panelists}
    )
