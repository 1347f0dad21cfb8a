"""The views of the Curves page."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from tdscore.charts import comparisons
from tdscore.charts.curves import dominance, liking_only
from tdscore.charts.transitions import transition_graph
from tdscore.liking.drivers import liking_drivers
from tdscore.liking.panels import paired_products
from tdscore.settings import Settings, one_of, some_of
from tdscore.temporal.bands import dominance_bands
from tdscore.temporal.behaviour import panelist_behaviour
from tdscore.temporal.curves import dominance_curves, liking_curves
from tdscore.temporal.differences import compare_products
from tdscore.temporal.durations import compare_durations
from tdscore.temporal.grid import TimeMode
from tdscore.temporal.trajectories import product_trajectories
from tdscore.temporal.transitions import attribute_transitions
from tdscore.views.view import Context, View

THE_REST = "(all the others)"
MOST_PANELS = 24
_DEFAULT_PANELS = 12
_BOOTSTRAP_DRAWS = 500
_TRAJECTORY_INTERVALS = 10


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


def samples(context: Context) -> list[str]:
    """The products that have curves. A study with only temporal liking has some too."""
    study = context.study
    return context.tl.samples if study.tl and not study.tds else context.tds.samples


def shown_products(context: Context, settings: CurveSettings) -> list[str]:
    return some_of(settings.products, samples(context), _DEFAULT_PANELS)[:MOST_PANELS]


def rivals(context: Context, settings: CurveSettings) -> list[str]:
    product = one_of(settings.product, context.tds.samples)
    others = [name for name in context.tds.samples if name != product]
    return others if len(others) == 1 else [*others, THE_REST]


def driver_products(context: Context) -> list[str]:
    context.need("tds", "tl")
    return context.run(paired_products, context.tds, context.tl)


def curves(context: Context, settings: CurveSettings) -> View:
    products, tl = shown_products(context, settings), context.study.tl
    grid, tables, liking = (settings.time, settings.n_intervals), {}, None
    if tl and (rated := [name for name in products if name in tl.samples]):
        liking = context.run(
            liking_curves,
            tl,
            *grid,
            products=rated,
            unrated=settings.unrated,
            smoothing=settings.smoothing,
        )
        tables["Liking"] = liking.liking
        if not context.study.tds:
            return View.of([liking], lambda: [liking_only(liking, context.palette)], tables)
    rates = context.run(
        dominance_curves,
        context.tds,
        *grid,
        products=products,
        alpha=settings.alpha,
        smoothing=settings.smoothing,
        n_boot=_BOOTSTRAP_DRAWS * settings.bootstrap_bands,
        seed=settings.seed,
    )
    tables = {"Chance and significance": rates.limits, "Dominance rates": rates.rates, **tables}
    return View.of([rates, liking], lambda: [dominance(rates, context.palette, liking)], tables)


def differences(context: Context, settings: CurveSettings) -> View:
    other = one_of(settings.other, rivals(context, settings))
    result = context.run(
        compare_products,
        context.tds,
        one_of(settings.product, context.tds.samples),
        None if other == THE_REST else other,
        time=settings.time,
        n_intervals=settings.n_intervals,
        alpha=settings.alpha,
        one_sided=settings.one_sided,
        smoothing=settings.smoothing,
        seed=settings.seed,
    )
    tables = {"Significant spans": result.spans, "Differences": result.differences}
    return View.of([result], lambda: [comparisons.differences(result, context.palette)], tables)


def bands(context: Context, settings: CurveSettings) -> View:
    rates = context.run(
        dominance_curves, context.tds, settings.time, settings.n_intervals, alpha=settings.alpha
    )
    result = context.run(dominance_bands, rates)
    return View.of(
        [result], lambda: [comparisons.bands(result, context.palette)], {"Bands": result.bands}
    )


def durations(context: Context, settings: CurveSettings) -> View:
    result = context.run(
        compare_durations,
        context.tds,
        settings.duration_time,
        phase=settings.phase,
        alpha=settings.alpha,
    )
    tables = {"ANOVA": result.anova, "Mean durations": result.means}
    return View.of([result], lambda: [comparisons.durations(result)], tables)


def trajectories(context: Context, settings: CurveSettings) -> View:
    products = shown_products(context, settings)
    rates = context.run(
        dominance_curves, context.tds, settings.time, _TRAJECTORY_INTERVALS, products=products
    )
    result = context.run(product_trajectories, rates)
    tables = {"Loadings": result.loadings, "Paths": result.paths}
    return View.of([result], lambda: [comparisons.trajectories(result, context.palette)], tables)


def transitions(context: Context, settings: CurveSettings) -> View:
    result = context.run(
        attribute_transitions, context.tds, one_of(settings.product, context.tds.samples)
    )
    figure = transition_graph(result, context.palette, settings.least_transition)
    return View.of(
        [result],
        lambda: [figure],
        {"Transitions": result.transitions, "Attributes cited": result.states},
    )


def drivers(context: Context, settings: CurveSettings) -> View:
    products = some_of(settings.driver_products, driver_products(context))
    result = context.run(
        liking_drivers, context.tds, context.tl, products=products, alpha=settings.alpha
    )
    return View.of([result], lambda: [comparisons.drivers(result)], {"Drivers": result.drivers})


def behaviour(context: Context, _: CurveSettings) -> View:
    result = context.run(panelist_behaviour, context.tds)
    return View.of(
        [result], lambda: [comparisons.behaviour(result)], {"Panelists": result.panelists}
    )
