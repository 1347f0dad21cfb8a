"""The sections of the Outliers page. Cut-offs date from before single trials were excluded."""

from collections.abc import Callable

import pandas as pd

from tdscore.charts.figure import Figure
from tdscore.data import Exclusion, called, require
from tdscore.sections import Apply, Context, Exclude, Topic, Undo, View
from tdscore.topics.curves.settings import TASK
from tdscore.topics.outliers.analyses.clusters import cluster_trials
from tdscore.topics.outliers.analyses.cutoffs import RULES
from tdscore.topics.outliers.analyses.explanation import exclusion_effect, explain_trial
from tdscore.topics.outliers.analyses.resolutions import (
    BY_CLICKS,
    BY_CORRELATION,
    BY_DUMMIES,
    ResolutionComparison,
    compare_resolutions,
)
from tdscore.topics.outliers.charts import outliers as charts
from tdscore.topics.outliers.charts import trial as trial_charts
from tdscore.topics.outliers.settings import SCREENING, OutlierSettings, screened, screened_product

_TRIAL_COLUMNS = ["product", "condition", "panelist", "replicate", "similarity", "z", "flagged"]


TOPIC = Topic(OutlierSettings)


def _undo_trials(context: Context, _: OutlierSettings) -> Undo:
    own = (e for e in context.study.exclusions if e.kind in (None, *TASK.split("|")))
    return Undo([exclusion for exclusion in own if exclusion.scope == "trial"], by_step=True)


def _undo_if_none_is_left(context: Context, settings: OutlierSettings) -> Undo | None:
    """Undo stands beside Exclude, under the chosen trial, for as long as there is one."""
    if context.has(TASK) and len(screened(context, settings, [settings.product]).trials):
        return None
    return _undo_trials(context, settings)


def _use_r(way: str) -> Callable[[Context, OutlierSettings], Apply | None]:
    def offer(context: Context, settings: OutlierSettings) -> Apply | None:
        ways = _resolutions(context, settings).ways.set_index("way")["n_intervals"]
        if way not in ways:
            return None
        label = f"Use R = {ways[way]}" + ("" if way == BY_CORRELATION else f", by {way}")
        return Apply(label, {"n_intervals": int(ways[way])})

    return offer


def _exclusions(context: Context, trials: pd.DataFrame, reason: str) -> list[Exclusion]:
    kind, dataset = context.data(TASK).kind, context.name_of(TASK)
    return [
        Exclusion(
            "trial", row.panelist, reason, kind, row.product, row.replicate, row.condition, dataset
        )
        for row in trials.itertuples()
    ]


def _exclude_trial(context: Context, settings: OutlierSettings) -> Exclude:
    """Offer to exclude the chosen trial, with its similarity as the default reason."""
    found = screened_product(context, settings).trials
    chosen = found[found["trial"] == settings.trial]
    reason = f"Similarity {chosen['similarity'].iloc[0]:.3f} at R = {settings.n_intervals}"
    return Exclude("Exclude this trial", _exclusions(context, chosen, reason))


def _exclude_flagged(
    context: Context, settings: OutlierSettings, product: str | None = None
) -> Exclude | None:
    found = screened(context, settings, [product] if product else None).trials
    flagged = found[found["flagged"]]
    if flagged.empty:
        return None
    where = called("product", product) if product else "any product"
    reason = f"Below the {RULES[settings.rule]} at R = {settings.n_intervals}, in {where}"
    label = f"Exclude all flagged trials ({len(flagged):,})"
    return Exclude(label, _exclusions(context, flagged, reason))


def _exclude_flagged_of_product(context: Context, settings: OutlierSettings) -> Exclude | None:
    return _exclude_flagged(context, settings, settings.product)


def _has_excluded_trials(context: Context, settings: OutlierSettings) -> bool:
    before = context.as_screened(TASK)
    own = before.sample_labels() == settings.product
    return not before.shares_key_with(context.data(TASK))[own].all()


def _resolutions(context: Context, settings: OutlierSettings) -> ResolutionComparison:
    return context.run(
        compare_resolutions,
        context.as_screened(TASK),
        settings.product,
        settings.distance,
        rule=settings.rule,
        weights=settings.weights,
        remaining=context.data(TASK),
    )


@TOPIC.section(
    "similarity",
    "Outliers in one product",
    needs=[TASK],
    repeats=["product"],
    settings=["product", *SCREENING, "trial"],
    opens={"trial": ["trial"]},
    actions=[_undo_if_none_is_left],
    ranks={"panel": 9},
)
def distribution(context: Context, settings: OutlierSettings) -> View:
    result = screened_product(context, settings)
    return View.of(
        [result],
        lambda: [charts.similarity_distribution(result, settings.trial)],
        {
            "Cut-off and normality tests": result.products.drop(columns="product"),
            "Trials": result.trials.sort_values("similarity")[_TRIAL_COLUMNS],
        },
    )


@TOPIC.section(
    "trial",
    "One trial",
    needs=[TASK],
    repeats=["product"],
    settings=["product", *SCREENING, "trial"],
    usual=False,
    actions=[_exclude_trial, _exclude_flagged_of_product, _undo_trials],
)
def trial(context: Context, settings: OutlierSettings) -> View:
    result = context.run(
        explain_trial,
        context.as_screened(TASK),
        settings.product,
        settings.trial,
        settings.n_intervals,
        settings.distance,
        weights=settings.weights,
    )
    tables = {
        "Parts of the distance": result.parts,
        "Behaviour": result.behaviour,
        "The trial's selections": result.events,
        "The panel's rates": result.curves.rates,
    }
    return View.of(
        [result], lambda: [trial_charts.trial_over_panel(result, context.palette)], tables
    )


@TOPIC.section(
    "before_and_after",
    "Before and after excluding",
    needs=[TASK],
    repeats=["product"],
    settings=["product"],
    usual=False,
    when=_has_excluded_trials,
)
def before_and_after(context: Context, settings: OutlierSettings) -> View:
    product = settings.product
    require(_has_excluded_trials(context, settings), f"No trial of {product} is excluded.")
    result = context.run(exclusion_effect, context.as_screened(TASK), context.data(TASK), product)
    return View.of(
        [result],
        lambda: [trial_charts.before_and_after(result, context.palette)],
        {"Rates before and after": result.rates},
    )


@TOPIC.section(
    "resolutions",
    "Choice of R",
    needs=[TASK],
    repeats=["product"],
    settings=["product", *SCREENING],
    usual=False,
    opens={"trial": ["trial"]},
    actions=[_use_r(way) for way in (BY_CORRELATION, BY_CLICKS, BY_DUMMIES)],
)
def resolutions(context: Context, settings: OutlierSettings) -> View:
    result = _resolutions(context, settings)

    def draw() -> list[Figure]:
        flags = [charts.flag_grid(result)] if len(result.flags) else []
        dummies = [charts.dummy_separation(result)] if len(result.dummies) else []
        return [charts.resolution_correlations(result), *dummies, *flags]

    tables = {
        "Ways to choose R": result.ways,
        "Correlations (the paper's Table 1)": result.table(),
        "Flags (the paper's Table 2)": result.flags,
        "All correlations": result.correlations.set_axis(
            ["one_r", "other_r", "correlation"], axis=1
        ),
    }
    if len(result.dummies):
        tables["Dummy outliers"] = result.dummies
    return View.of([result], draw, tables)


@TOPIC.section(
    "outliers",
    "Outliers in all products",
    needs=[TASK],
    settings=SCREENING,
    actions=[_exclude_flagged, _undo_trials],
    ranks={"panel": 3},
)
def panelists(context: Context, settings: OutlierSettings) -> View:
    result = screened(context, settings, None)
    tables = {
        "Panelists": result.panelists,
        "Products": result.products,
        "All trials": result.trials[_TRIAL_COLUMNS],
    }
    return View.of([result], lambda: [charts.flags_by_panelist(result)], tables)


@TOPIC.section(
    "pairwise",
    "Pairwise similarity",
    needs=[TASK],
    repeats=["product"],
    settings=["product", "n_intervals", "n_clusters", "distance", "weights"],
    usual=False,
)
def pairwise(context: Context, settings: OutlierSettings) -> View:
    result = context.run(
        cluster_trials,
        context.as_screened(TASK),
        settings.product,
        settings.n_intervals,
        settings.distance,
        weights=settings.weights,
        n_clusters=settings.n_clusters,
        remaining=context.data(TASK),
    )
    tables = {"Clusters": result.trials, "Pairwise similarity": result.table()}
    return View.of([result], lambda: [charts.pairwise_similarity(result)], tables)
