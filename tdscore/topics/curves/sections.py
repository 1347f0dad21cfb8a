"""The sections of the Curves page."""

from collections.abc import Iterable

from tdscore.data import Exclusion, called
from tdscore.sections import Context, Exclude, Topic, Undo, View
from tdscore.stats.grid import TimeAxis
from tdscore.topics.curves.analyses.all_pairs import AllComparisons, compare_all_products
from tdscore.topics.curves.analyses.bands import dominance_bands
from tdscore.topics.curves.analyses.behaviour import panelist_behaviour
from tdscore.topics.curves.analyses.curves import curves_for
from tdscore.topics.curves.analyses.differences import compare_products
from tdscore.topics.curves.analyses.drivers import liking_drivers
from tdscore.topics.curves.analyses.durations import compare_durations
from tdscore.topics.curves.analyses.liking_curves import liking_curves
from tdscore.topics.curves.analyses.one_attribute import attribute_curves
from tdscore.topics.curves.analyses.panel_check import temporal_panel_check
from tdscore.topics.curves.analyses.trajectories import product_trajectories
from tdscore.topics.curves.analyses.transitions import attribute_transitions
from tdscore.topics.curves.analyses.wording import named
from tdscore.topics.curves.charts import all_products, comparisons
from tdscore.topics.curves.charts.curves import curve_figures
from tdscore.topics.curves.charts.panel import verdict_rows
from tdscore.topics.curves.charts.transitions import transition_graph
from tdscore.topics.curves.settings import (
    MOST_FACETS,
    TASK,
    THE_REST,
    CurveSettings,
    curve_samples,
    intervals,
    is_not_tcata,
    is_tcata,
    time_mode,
)

_BOOTSTRAP_DRAWS = 500
_TRAJECTORY_INTERVALS = 10
_CLOCK = ("time", "tcata_time", "n_intervals")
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
    verb = "is" if len(shown) == 1 else "are"
    return [
        f"{len(shown)} of the {len(offered)} products {verb} drawn, without "
        f"{named('product', hidden)}; choose up to {MOST_FACETS} under Products on the Curves page."
    ]


def _titles(context: Context) -> dict[str, str]:
    """Title the samples whose condition is a bare number by its column: "Yogurt, Sip 1"."""
    data = context.optional(TASK)
    if data is None:
        return {}
    sources = [source for source in context.study.sources if source.data.kind == data.kind]
    headers = {str(source.mapping.get("columns", {}).get("condition") or "") for source in sources}
    noun = headers.pop() if len(headers) == 1 and all(headers) else "condition"
    samples = data.units.assign(sample=data.sample_labels()).drop_duplicates("sample")
    return {
        row.sample: f"{called('product', row.product)}, {called(noun, row.condition)}"
        for row in samples.itertuples()
        if row.sample != row.product and row.condition.isdecimal()
    }


@TOPIC.section(
    "curves",
    "Curves over time",
    tab="Curves",
    uses=[TASK, "tl"],
    settings=[
        "products",
        *_CLOCK,
        "bootstrap_bands",
        "smoothing",
        "alpha",
        "unrated",
        "seed",
    ],
)
def curves(context: Context, settings: CurveSettings) -> View:
    offered, tds, tl = curve_samples(context), context.optional(TASK), context.optional("tl")
    chosen = list(settings.products or offered)
    shown = chosen[:MOST_FACETS]
    profiled = [name for name in shown if tds and name in tds.samples]
    # Unless the analyst chose some, the range of liking is over all products, drawn or not.
    rated = [name for name in chosen if tl and name in tl.samples]
    rates, liking, tables = None, None, {}
    if profiled:
        rates = context.run(
            curves_for(tds),
            tds,
            time_mode(context, settings),
            intervals(context, settings),
            products=profiled,
            alpha=settings.alpha,
            smoothing=settings.smoothing,
            n_boot=_BOOTSTRAP_DRAWS if settings.bootstrap_bands else 0,
            seed=settings.seed,
        )
        tables["Leaders"] = rates.leaders
        tables["Trials" if is_tcata(context) else "Chance and significance"] = rates.limits
        tables[f"{rates.MEASURE} rates"] = rates.rates
    if rated:
        liking = context.run(
            liking_curves,
            context.tl,
            time_mode(context, settings),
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
        lambda: curve_figures(rates, liking, shown, context.palette, _titles(context)),
        tables,
        " ".join([*findings, *_coverage(shown, offered)]),
    )


@TOPIC.section(
    "differences",
    "Differences between products",
    tab="Differences",
    needs=[TASK],
    settings=["product", "other", *_CLOCK, "smoothing", "alpha", "seed", "one_sided"],
    repeats=["product", "other"],
)
def differences(context: Context, settings: CurveSettings) -> View:
    result = context.run(
        compare_products,
        context.data(TASK),
        settings.product,
        None if settings.other == THE_REST else settings.other,
        time=time_mode(context, settings),
        n_intervals=intervals(context, settings),
        alpha=settings.alpha,
        one_sided=settings.one_sided,
        smoothing=settings.smoothing,
        seed=settings.seed,
    )
    tables = {"Significant spans": result.spans, "Differences": result.differences}
    return View.of([result], lambda: [comparisons.differences(result, context.palette)], tables)


def _chosen_products(context: Context, settings: CurveSettings) -> list[str]:
    samples = context.data(TASK).samples
    return ([name for name in settings.products if name in samples] or samples)[:MOST_FACETS]


def _has_three_products(context: Context, _: CurveSettings) -> bool:
    return len(context.data(TASK).samples) > 2


def _compared(context: Context, settings: CurveSettings, control: str | None) -> AllComparisons:
    return context.run(
        compare_all_products,
        context.data(TASK),
        control,
        products=_chosen_products(context, settings),
        time=time_mode(context, settings),
        n_intervals=intervals(context, settings),
        alpha=settings.alpha,
        smoothing=settings.smoothing if control else 0.0,
        seed=settings.seed,
    )


def _with_coverage(context: Context, finding: str, shown: Iterable[str]) -> str:
    return " ".join([finding, *_coverage(list(shown), context.data(TASK).samples)])


@TOPIC.section(
    "all_pairs",
    "Every pair of products over time",
    tab="All pairs",
    needs=[TASK],
    settings=["products", *_CLOCK, "alpha", "seed"],
    when=_has_three_products,
)
def all_pairs(context: Context, settings: CurveSettings) -> View:
    result = _compared(context, settings, None)
    return View.of(
        [result],
        lambda: [all_products.pair_matrix(result)],
        {"Letters and adjusted p": result.table(), "Pairs": result.pairs},
        _with_coverage(context, result.finding, _chosen_products(context, settings)),
    )


@TOPIC.section(
    "control_curves",
    "Curves against the control",
    tab="Against the control",
    needs=[TASK],
    settings=["control", "products", *_CLOCK, "smoothing", "alpha", "seed"],
    usual=False,
    when=_has_three_products,
)
def control_curves(context: Context, settings: CurveSettings) -> View:
    result = _compared(context, settings, settings.control)
    assert result.differences is not None
    shown = dict.fromkeys([settings.control, *_chosen_products(context, settings)])
    return View.of(
        [result],
        lambda: [all_products.control_grid(result, context.palette, _titles(context))],
        {"Pairs": result.pairs, "Differences": result.differences},
        _with_coverage(context, result.finding, shown),
    )


@TOPIC.section(
    "attribute_curves",
    "One attribute over time",
    tab="One attribute",
    needs=[TASK],
    settings=["attribute", "products", *_CLOCK, "smoothing"],
    usual=False,
    when=lambda context, _: len(context.data(TASK).samples) > 1,
)
def one_attribute(context: Context, settings: CurveSettings) -> View:
    data, products = context.data(TASK), _chosen_products(context, settings)
    clock = time_mode(context, settings), intervals(context, settings)
    rates = context.run(
        curves_for(data), data, *clock, products=products, smoothing=settings.smoothing
    )
    result = context.run(attribute_curves, rates, settings.attribute)
    return View.of(
        [result],
        lambda: [all_products.one_attribute(result, context.palette)],
        {"Peaks": result.peaks, "Rates": result.rates},
        _with_coverage(context, result.finding, products),
    )


@TOPIC.section(
    "bands",
    "When attributes stand out",
    tab="Bands",
    needs=[TASK],
    settings=[*_CLOCK, "alpha"],
    when=lambda context, _: is_not_tcata(context) or len(context.data(TASK).samples) > 1,
)
def bands(context: Context, settings: CurveSettings) -> View:
    data, clock = context.data(TASK), (time_mode(context, settings), intervals(context, settings))
    rates = context.run(curves_for(data), data, *clock, alpha=settings.alpha)
    result = context.run(dominance_bands, rates)
    return View.of(
        [result],
        lambda: [comparisons.bands(result, context.palette, _titles(context))],
        {"Bands": result.bands},
    )


@TOPIC.section(
    "durations",
    "Durations",
    tab="Durations",
    needs=[TASK],
    settings=["phase", "duration_time", "alpha"],
)
def durations(context: Context, settings: CurveSettings) -> View:
    result = context.run(
        compare_durations,
        context.data(TASK),
        settings.duration_time,
        phase=settings.phase,
        alpha=settings.alpha,
    )
    tables = {"ANOVA": result.anova, "Mean durations": result.means}
    return View.of([result], lambda: comparisons.durations(result), tables)


@TOPIC.section(
    "trajectories",
    "Product trajectories",
    tab="Trajectories",
    needs=[TASK],
    settings=["products", "time", "tcata_time"],
    usual=False,
)
def trajectories(context: Context, settings: CurveSettings) -> View:
    data, products = context.data(TASK), _chosen_products(context, settings)
    axis = TimeAxis.of(data, time_mode(context, settings), 100)
    n_intervals = round(_TRAJECTORY_INTERVALS * axis.span / axis.drawn.span)
    rates = context.run(curves_for(data), data, axis.mode, n_intervals, products=products)
    result = context.run(product_trajectories, rates)
    tables = {"Loadings": result.loadings, "Paths": result.paths}
    finding = _with_coverage(context, result.finding, products)
    return View.of(
        [result], lambda: [comparisons.trajectories(result, context.palette)], tables, finding
    )


@TOPIC.section(
    "transitions",
    "Transitions",
    tab="Transitions",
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
    "Temporal drivers of liking",
    tab="Drivers of liking",
    needs=[TASK, "tl"],
    settings=["driver_products", "tasks", "alpha"],
)
def drivers(context: Context, settings: CurveSettings) -> View:
    result = context.run(
        liking_drivers,
        context.data(TASK),
        context.tl,
        products=list(settings.driver_products) or None,
        alpha=settings.alpha,
        simultaneous=_SIMULTANEOUS[settings.tasks],
    )
    return View.of([result], lambda: [comparisons.drivers(result)], {"Drivers": result.drivers})


def _exclude_panelist(context: Context, _: CurveSettings) -> Exclude:
    dataset = context.name_of(TASK)
    names = (name for name in context.data(TASK).people if name)
    people = [Exclusion("panelist", name, dataset=dataset) for name in names]
    return Exclude("Exclude this panelist", people, picker="Panelist to exclude")


def _undo_panelists(context: Context, _: CurveSettings) -> Undo:
    return Undo([e for e in context.study.exclusions if e.scope == "panelist"])


@TOPIC.section(
    "temporal_panel",
    "Panel check over time",
    tab="Panelists",
    needs=[TASK],
    usual=False,
    actions=[_exclude_panelist, _undo_panelists],
)
def temporal_panel(context: Context, _: CurveSettings) -> View:
    result = context.run(temporal_panel_check, context.data(TASK))
    return View.of([result], lambda: verdict_rows(result), {"Verdicts": result.panelists})


@TOPIC.section("behaviour", "Panelist behaviour", tab="Panelists", needs=[TASK], usual=False)
def behaviour(context: Context, _: CurveSettings) -> View:
    result = context.run(panelist_behaviour, context.data(TASK))
    return View.of(
        [result], lambda: [comparisons.behaviour(result)], {"Panelists": result.panelists}
    )
