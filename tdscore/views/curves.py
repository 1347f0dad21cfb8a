"""The views of the Curves page."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from tdscore.charts import comparisons
from tdscore.charts.curves import curve_figures
from tdscore.charts.transitions import transition_graph
from tdscore.data import in_order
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
from tdscore.temporal.wording import named
from tdscore.views.view import Context, View

THE_REST = "(all the others)"
MOST_PANELS = 24
_BOOTSTRAP_DRAWS = 500
_TRAJECTORY_INTERVALS = 10
_SIMULTANEOUS = {"auto": None, "together": True, "separate": False}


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
    tasks: Literal["auto", "together", "separate"] = "auto"
    seed: int = 0


def _split_products(context: Context) -> list[str]:
    """The products whose TDS has several conditions. Their liking is named by condition too."""
    tds = context.study.tds
    return in_order(tds.multi_condition_products) if tds else []


def _rated_samples(context: Context) -> list[str]:
    tl = context.study.tl
    return in_order(tl.sample_labels(_split_products(context)).unique()) if tl else []


def samples(context: Context) -> list[str]:
    """The samples that have curves: of TDS, of temporal liking or of both."""
    rated = _rated_samples(context)
    if rated and not context.study.tds:
        return rated
    return in_order([*context.tds.samples, *rated])


def _shown(offered: list[str], settings: CurveSettings) -> list[str]:
    return some_of(settings.products, offered)[:MOST_PANELS]


def _coverage(shown: list[str], offered: list[str]) -> list[str]:
    """Return the sentence on what the charts leave out, if anything."""
    hidden = [name for name in offered if name not in shown]
    if not hidden:
        return []
    return [
        f"{len(shown)} of the {len(offered)} products are drawn, without "
        f"{named('product', hidden)}; choose up to {MOST_PANELS} under Products on the Curves page."
    ]


def rivals(context: Context, settings: CurveSettings) -> list[str]:
    product = one_of(settings.product, context.tds.samples)
    others = [name for name in context.tds.samples if name != product]
    return others if len(others) == 1 else [*others, THE_REST]


def driver_products(context: Context) -> list[str]:
    context.need("tds", "tl")
    return context.run(paired_products, context.tds, context.tl)


def curves(context: Context, settings: CurveSettings) -> View:
    offered, tds = samples(context), context.study.tds
    shown = _shown(offered, settings)
    profiled = [name for name in shown if tds and name in tds.samples]
    # Unless the analyst chose some, the range of liking is over all products, drawn or not.
    chosen = some_of(settings.products, offered)
    rated = [name for name in _rated_samples(context) if name in chosen]
    rates, liking, tables = None, None, {}
    if profiled:
        rates = context.run(
            dominance_curves,
            context.tds,
            settings.time,
            settings.n_intervals,
            products=profiled,
            alpha=settings.alpha,
            smoothing=settings.smoothing,
            n_boot=_BOOTSTRAP_DRAWS if settings.bootstrap_bands else 0,
            seed=settings.seed,
        )
        tables["Leaders"] = rates.leaders
        tables["Chance and significance"] = rates.limits
        tables["Dominance rates"] = rates.rates
    if rated:
        liking = context.run(
            liking_curves,
            context.tl,
            settings.time,
            settings.n_intervals,
            products=rated,
            unrated=settings.unrated,
            smoothing=settings.smoothing,
            also_split=_split_products(context),
        )
        tables["Mean liking"] = liking.sizes
        tables["Liking"] = liking.liking
    findings = [result.finding for result in (rates, liking) if result]
    return View.of(
        [rates, liking],
        lambda: curve_figures(rates, liking, shown, context.palette),
        tables,
        " ".join([*findings, *_coverage(shown, offered)]),
    )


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
    products = _shown(context.tds.samples, settings)
    rates = context.run(
        dominance_curves, context.tds, settings.time, _TRAJECTORY_INTERVALS, products=products
    )
    result = context.run(product_trajectories, rates)
    tables = {"Loadings": result.loadings, "Paths": result.paths}
    finding = " ".join([result.finding, *_coverage(products, context.tds.samples)])
    return View.of(
        [result], lambda: [comparisons.trajectories(result, context.palette)], tables, finding
    )


def transitions(context: Context, settings: CurveSettings) -> View:
    result = context.run(
        attribute_transitions, context.tds, one_of(settings.product, context.tds.samples)
    )
    return View.of(
        [result],
        lambda: [transition_graph(result, context.palette, settings.least_transition)],
        {"Transitions": result.transitions, "Attributes cited": result.states},
    )


def drivers(context: Context, settings: CurveSettings) -> View:
    products = some_of(settings.driver_products, driver_products(context))
    result = context.run(
        liking_drivers,
        context.tds,
        context.tl,
        products=products,
        alpha=settings.alpha,
        simultaneous=_SIMULTANEOUS[settings.tasks],
    )
    return View.of([result], lambda: [comparisons.drivers(result)], {"Drivers": result.drivers})


def behaviour(context: Context, _: CurveSettings) -> View:
    result = context.run(panelist_behaviour, context.tds)
    return View.of(
        [result], lambda: [comparisons.behaviour(result)], {"Panelists": result.panelists}
    )
