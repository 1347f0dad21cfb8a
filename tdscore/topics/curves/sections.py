"""The sections on the curves themselves, and on which products differ over time."""

from tdscore.charts.figure import Figure
from tdscore.data import Note
from tdscore.sections import Asked, Context, Topic, View
from tdscore.topics.curves.analyses.all_pairs import AllComparisons, compare_all_products
from tdscore.topics.curves.analyses.curves import curves_for
from tdscore.topics.curves.analyses.differences import compare_products
from tdscore.topics.curves.analyses.liking_curves import liking_curves
from tdscore.topics.curves.charts import all_products, comparisons
from tdscore.topics.curves.charts.curves import curve_figures
from tdscore.topics.curves.settings import (
    CLOCK,
    MOST_FACETS,
    TASK,
    THE_REST,
    CurveSettings,
    chosen_products,
    curve_samples,
    intervals,
    is_tcata,
    sample_titles,
    time_mode,
    with_coverage,
)

_BOOTSTRAP_DRAWS = 500
_GLANCE_SMOOTHING = 0.05
_DRAWING = (*CLOCK, "bootstrap_bands", "smoothing", "alpha", "unrated", "seed")

TOPIC = Topic(CurveSettings)


@TOPIC.section(
    "curves",
    "Curves over time",
    uses=[TASK, "tl"],
    settings=["products", *_DRAWING],
    opens={"product": ["product_curves"]},
    ranks={"director": 1},
)
def curves(context: Context, settings: CurveSettings) -> View:
    offered = curve_samples(context)
    chosen = list(settings.products or offered)
    return with_coverage(_curves_of(context, settings, chosen), chosen[:MOST_FACETS], offered)


def _curves_of(context: Context, settings: CurveSettings, chosen: list[str]) -> View:
    tds, tl = context.optional(TASK), context.optional("tl")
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
    return View.of(
        [rates, liking],
        lambda: curve_figures(rates, liking, shown, context.palette, sample_titles(context)),
        tables,
    )


@TOPIC.section(
    "product_curves",
    "One product's curves",
    needs=[TASK],
    uses=["tl"],
    settings=["product", *_DRAWING],
    repeats=["product"],
    usual=False,
)
def product_curves(context: Context, settings: CurveSettings) -> View:
    return _curves_of(context, settings, [settings.product])


@TOPIC.section(
    "differences",
    "Differences between products",
    needs=[TASK],
    settings=["product", "other", *CLOCK, "smoothing", "alpha", "seed", "one_sided"],
    repeats=["product", "other"],
    asked=Asked(
        4,
        "Differences over time",
        of_every="tds|tcata",
        when=lambda context: not TOPIC.sections["all_pairs"].applies(context),
    ),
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
    view = View.of(
        [result],
        lambda: [comparisons.differences(result, context.palette)],
        tables,
        glance=lambda: _leaders(context, settings),
    )
    if view.claims and _has_three_products(context, settings):
        alone = (
            "This p is for one comparison alone. The test of every pair allows for their number."
        )
        return view.noting(Note(alone))
    return view


def _leaders(context: Context, settings: CurveSettings) -> Figure:
    data, clock = context.data(TASK), (time_mode(context, settings), intervals(context, settings))
    rates = context.run(curves_for(data), data, *clock, smoothing=_GLANCE_SMOOTHING)
    return all_products.leaders_at_a_glance(rates, context.palette)


def _has_three_products(context: Context, _: CurveSettings) -> bool:
    return len(context.data(TASK).samples) > 2


def _compared(context: Context, settings: CurveSettings, control: str | None) -> AllComparisons:
    return context.run(
        compare_all_products,
        context.data(TASK),
        control,
        products=chosen_products(context, settings),
        time=time_mode(context, settings),
        n_intervals=intervals(context, settings),
        alpha=settings.alpha,
        smoothing=settings.smoothing if control else 0.0,
        seed=settings.seed,
    )


@TOPIC.section(
    "all_pairs",
    "Every pair of products over time",
    needs=[TASK],
    settings=["products", *CLOCK, "alpha", "seed"],
    when=_has_three_products,
    opens={"pair": ["differences"]},
    asked=Asked(3, "Differences over time", of_every="tds|tcata", is_main=True),
)
def all_pairs(context: Context, settings: CurveSettings) -> View:
    result = _compared(context, settings, None)
    view = View.of(
        [result],
        lambda: [all_products.pair_matrix(result)],
        {"Letters and adjusted p": result.table(), "Pairs": result.pairs},
        glance=lambda: _leaders(context, settings),
    )
    return with_coverage(view, chosen_products(context, settings), context.data(TASK).samples)


@TOPIC.section(
    "control_curves",
    "Curves against the control",
    needs=[TASK],
    settings=["control", "products", *CLOCK, "smoothing", "alpha", "seed"],
    usual=False,
    when=_has_three_products,
)
def control_curves(context: Context, settings: CurveSettings) -> View:
    result = _compared(context, settings, settings.control)
    assert result.differences is not None
    shown = dict.fromkeys([*result.pairs["other"], *chosen_products(context, settings)])
    view = View.of(
        [result],
        lambda: [all_products.control_grid(result, context.palette, sample_titles(context))],
        {"Pairs": result.pairs, "Differences": result.differences},
    )
    return with_coverage(view, shown, context.data(TASK).samples)
