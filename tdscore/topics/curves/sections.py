"""The sections of the Curves page."""

from tdscore.sections import Context, Topic, View
from tdscore.topics.curves.analyses.bands import dominance_bands
from tdscore.topics.curves.analyses.behaviour import panelist_behaviour
from tdscore.topics.curves.analyses.curves import dominance_curves, liking_curves
from tdscore.topics.curves.analyses.differences import compare_products
from tdscore.topics.curves.analyses.drivers import liking_drivers
from tdscore.topics.curves.analyses.durations import compare_durations
from tdscore.topics.curves.analyses.trajectories import product_trajectories
from tdscore.topics.curves.analyses.transitions import attribute_transitions
from tdscore.topics.curves.analyses.wording import named
from tdscore.topics.curves.charts import comparisons
from tdscore.topics.curves.charts.curves import curve_figures
from tdscore.topics.curves.charts.transitions import transition_graph
from tdscore.topics.curves.settings import MOST_FACETS, THE_REST, CurveSettings, curve_samples

_BOOTSTRAP_DRAWS = 500
_TRAJECTORY_INTERVALS = 10
_SIMULTANEOUS = {"auto": None, "together": True, "separate": False}


TOPIC = Topic(
    "Curves",
    "What is perceived when, and does one product differ from another?",
    CurveSettings,
    group="Over time",
    icon="show_chart",
)


def _coverage(shown: list[str], offered: list[str]) -> list[str]:
    """Return the sentence on what the charts leave out, if anything."""
    hidden = [name for name in offered if name not in shown]
    if not hidden:
        return []
    return [
        f"{len(shown)} of the {len(offered)} products are drawn, without "
        f"{named('product', hidden)}; choose up to {MOST_FACETS} under Products on the Curves page."
    ]


@TOPIC.section(
    "curves",
    "Curves over time",
    tab="Curves",
    uses=["tds", "tl"],
    settings=[
        "products",
        "time",
        "n_intervals",
        "bootstrap_bands",
        "smoothing",
        "alpha",
        "unrated",
        "seed",
    ],
)
def curves(context: Context, settings: CurveSettings) -> View:
    offered, tds, tl = curve_samples(context), context.optional("tds"), context.optional("tl")
    chosen = list(settings.products or offered)
    shown = chosen[:MOST_FACETS]
    profiled = [name for name in shown if tds and name in tds.samples]
    # Unless the analyst chose some, the range of liking is over all products, drawn or not.
    rated = [name for name in chosen if tl and name in tl.samples]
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


@TOPIC.section(
    "differences",
    "Differences between products",
    tab="Differences",
    needs=["tds"],
    settings=["product", "other", "time", "n_intervals", "smoothing", "alpha", "seed", "one_sided"],
    repeats=["product", "other"],
)
def differences(context: Context, settings: CurveSettings) -> View:
    result = context.run(
        compare_products,
        context.tds,
        settings.product,
        None if settings.other == THE_REST else settings.other,
        time=settings.time,
        n_intervals=settings.n_intervals,
        alpha=settings.alpha,
        one_sided=settings.one_sided,
        smoothing=settings.smoothing,
        seed=settings.seed,
    )
    tables = {"Significant spans": result.spans, "Differences": result.differences}
    return View.of([result], lambda: [comparisons.differences(result, context.palette)], tables)


@TOPIC.section(
    "bands",
    "When attributes dominate",
    tab="Bands",
    needs=["tds"],
    settings=["time", "n_intervals", "alpha"],
)
def bands(context: Context, settings: CurveSettings) -> View:
    rates = context.run(
        dominance_curves, context.tds, settings.time, settings.n_intervals, alpha=settings.alpha
    )
    result = context.run(dominance_bands, rates)
    return View.of(
        [result], lambda: [comparisons.bands(result, context.palette)], {"Bands": result.bands}
    )


@TOPIC.section(
    "durations",
    "Dominance durations",
    tab="Durations",
    needs=["tds"],
    settings=["phase", "duration_time", "alpha"],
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


@TOPIC.section(
    "trajectories",
    "Product trajectories",
    tab="Trajectories",
    needs=["tds"],
    settings=["products", "time"],
    usual=False,
)
def trajectories(context: Context, settings: CurveSettings) -> View:
    chosen = [name for name in settings.products if name in context.tds.samples]
    products = (chosen or context.tds.samples)[:MOST_FACETS]
    rates = context.run(
        dominance_curves, context.tds, settings.time, _TRAJECTORY_INTERVALS, products=products
    )
    result = context.run(product_trajectories, rates)
    tables = {"Loadings": result.loadings, "Paths": result.paths}
    finding = " ".join([result.finding, *_coverage(products, context.tds.samples)])
    return View.of(
        [result], lambda: [comparisons.trajectories(result, context.palette)], tables, finding
    )


@TOPIC.section(
    "transitions",
    "Transitions",
    tab="Transitions",
    needs=["tds"],
    settings=["product", "least_transition"],
    repeats=["product"],
    usual=False,
)
def transitions(context: Context, settings: CurveSettings) -> View:
    result = context.run(attribute_transitions, context.tds, settings.product)
    return View.of(
        [result],
        lambda: [transition_graph(result, context.palette, settings.least_transition)],
        {"Transitions": result.transitions, "Attributes cited": result.states},
    )


@TOPIC.section(
    "drivers",
    "Temporal drivers of liking",
    tab="Drivers of liking",
    needs=["tds", "tl"],
    settings=["driver_products", "tasks", "alpha"],
)
def drivers(context: Context, settings: CurveSettings) -> View:
    result = context.run(
        liking_drivers,
        context.tds,
        context.tl,
        products=list(settings.driver_products) or None,
        alpha=settings.alpha,
        simultaneous=_SIMULTANEOUS[settings.tasks],
    )
    return View.of([result], lambda: [comparisons.drivers(result)], {"Drivers": result.drivers})


@TOPIC.section("behaviour", "Panelist behaviour", tab="Panelists", needs=["tds"], usual=False)
def behaviour(context: Context, _: CurveSettings) -> View:
    result = context.run(panelist_behaviour, context.tds)
    return View.of(
        [result], lambda: [comparisons.behaviour(result)], {"Panelists": result.panelists}
    )
