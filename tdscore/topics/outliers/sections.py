"""The sections of the Outliers page. Cut-offs date from before single trials were excluded."""

from tdscore.charts.figure import Figure
from tdscore.data import Exclusion, require
from tdscore.sections import Apply, Context, Exclude, Topic, Undo, View
from tdscore.topics.outliers.analyses.clusters import cluster_trials
from tdscore.topics.outliers.analyses.explanation import exclusion_effect, explain_trial
from tdscore.topics.outliers.analyses.resolutions import ResolutionComparison, compare_resolutions
from tdscore.topics.outliers.charts import outliers as charts
from tdscore.topics.outliers.charts import trial as trial_charts
from tdscore.topics.outliers.settings import SCREENING, OutlierSettings, screened, screened_product

_TRIAL_COLUMNS = ["product", "condition", "panelist", "replicate", "similarity", "z", "flagged"]


TOPIC = Topic(
    "Outliers",
    "Which tastings are unlike the rest of the panel's, and why?",
    OutlierSettings,
    group="Over time",
    icon="troubleshoot",
)


def _undo_trials(context: Context, _: OutlierSettings) -> Undo:
    own = (e for e in context.study.exclusions if e.kind in (None, "tds"))
    return Undo([exclusion for exclusion in own if exclusion.scope == "trial"])


def _use_suggested_r(context: Context, settings: OutlierSettings) -> Apply:
    suggested = _resolutions(context, settings).suggested
    return Apply(f"Use R = {suggested}", {"n_intervals": suggested})


def _exclude_trial(context: Context, settings: OutlierSettings) -> Exclude:
    """The chosen trial's similarity is the reason, unless the analyst types another."""
    found = screened_product(context, settings).trials
    row = found[found["trial"] == settings.trial].iloc[0]
    reason = f"Similarity {row['similarity']:.3f} at R = {settings.n_intervals}"
    trial = row["product"], row["replicate"], row["condition"]
    exclusion = Exclusion("trial", row["panelist"], reason, "tds", *trial, context.name_of("tds"))
    return Exclude("Exclude this trial", [exclusion])


def _has_excluded_trials(context: Context, settings: OutlierSettings) -> bool:
    before = context.as_screened("tds")
    own = before.sample_labels() == settings.product
    return not before.shares_key_with(context.tds)[own].all()


def _resolutions(context: Context, settings: OutlierSettings) -> ResolutionComparison:
    return context.run(
        compare_resolutions,
        context.as_screened("tds"),
        settings.product,
        settings.distance,
        rule=settings.rule,
        weights=settings.weights,
        remaining=context.tds,
    )


@TOPIC.section(
    "similarity",
    "Outliers in one product",
    tab="Trials",
    needs=["tds"],
    repeats=["product"],
    settings=["product", *SCREENING, "trial"],
    actions=[_undo_trials],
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
    tab="Trials",
    needs=["tds"],
    repeats=["product"],
    settings=["product", *SCREENING, "trial"],
    usual=False,
    actions=[_exclude_trial],
)
def trial(context: Context, settings: OutlierSettings) -> View:
    result = context.run(
        explain_trial,
        context.as_screened("tds"),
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
    tab="Trials",
    needs=["tds"],
    repeats=["product"],
    settings=["product"],
    usual=False,
    when=_has_excluded_trials,
)
def before_and_after(context: Context, settings: OutlierSettings) -> View:
    product = settings.product
    require(_has_excluded_trials(context, settings), f"No trial of {product} is excluded.")
    result = context.run(exclusion_effect, context.as_screened("tds"), context.tds, product)
    return View.of(
        [result],
        lambda: [trial_charts.before_and_after(result, context.palette)],
        {"Rates before and after": result.rates},
    )


@TOPIC.section(
    "resolutions",
    "Choice of R",
    tab="Choice of R",
    needs=["tds"],
    repeats=["product"],
    settings=["product", *SCREENING],
    usual=False,
    actions=[_use_suggested_r],
)
def resolutions(context: Context, settings: OutlierSettings) -> View:
    result = _resolutions(context, settings)

    def draw() -> list[Figure]:
        flags = [charts.flag_grid(result)] if len(result.flags) else []
        return [charts.resolution_correlations(result), *flags]

    tables = {
        "Correlations (the paper's Table 1)": result.table(),
        "Flags (the paper's Table 2)": result.flags,
        "All correlations": result.correlations.set_axis(
            ["one_r", "other_r", "correlation"], axis=1
        ),
    }
    return View.of([result], draw, tables)


@TOPIC.section(
    "outliers", "Outliers in all products", tab="Panelists", needs=["tds"], settings=SCREENING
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
    tab="Pairwise",
    needs=["tds"],
    repeats=["product"],
    settings=["product", "n_intervals", "n_clusters", "distance", "weights"],
    usual=False,
)
def pairwise(context: Context, settings: OutlierSettings) -> View:
    result = context.run(
        cluster_trials,
        context.as_screened("tds"),
        settings.product,
        settings.n_intervals,
        settings.distance,
        weights=settings.weights,
        n_clusters=settings.n_clusters,
        remaining=context.tds,
    )
    tables = {"Clusters": result.trials, "Pairwise similarity": result.table()}
    return View.of([result], lambda: [charts.pairwise_similarity(result)], tables)
