"""The views of the Outliers page. Cut-offs date from before single trials were excluded."""

from dataclasses import dataclass, field
from typing import ClassVar

from tdscore.charts import outliers as charts
from tdscore.charts.figure import Figure
from tdscore.data import Exclusion, TdsTrials, require
from tdscore.settings import Settings, one_of
from tdscore.temporal.clusters import cluster_trials
from tdscore.temporal.cutoffs import Rule
from tdscore.temporal.explanation import exclusion_effect, explain_trial
from tdscore.temporal.outliers import OutlierScreen, screen_outliers
from tdscore.temporal.resolutions import ResolutionComparison, compare_resolutions
from tdscore.temporal.similarity import Distance
from tdscore.views.view import Context, View

_TRIAL_COLUMNS = ["product", "condition", "panelist", "replicate", "similarity", "z", "flagged"]


@dataclass(frozen=True)
class OutlierSettings(Settings):
    PAGE: ClassVar = "outliers"

    product: str = ""
    trial: str = ""
    n_intervals: int = 20
    distance: Distance = "euclidean"
    rule: Rule = "sd_95"
    weights: dict[str, float] = field(default_factory=dict)
    n_clusters: int = 3


def _screened(context: Context) -> TdsTrials:
    return context.as_screened("tds")


def samples(context: Context) -> list[str]:
    return _screened(context).samples


def weights(context: Context, settings: OutlierSettings) -> dict[str, float]:
    """Return the weights that differ from 1, of attributes that the study still has."""
    return {a: w for a, w in settings.weights.items() if w != 1 and a in context.tds.attributes}


def _product(context: Context, settings: OutlierSettings) -> str:
    return one_of(settings.product, samples(context))


def _screen(
    context: Context, settings: OutlierSettings, products: list[str] | None
) -> OutlierScreen:
    return context.run(
        screen_outliers,
        _screened(context),
        settings.n_intervals,
        settings.distance,
        rule=settings.rule,
        weights=weights(context, settings),
        products=products,
        remaining=context.tds,
    )


def screen(context: Context, settings: OutlierSettings) -> OutlierScreen:
    product = _product(context, settings)
    result = _screen(context, settings, [product])
    require(len(result.trials), f"Every trial of {product} is excluded.")
    return result


def trials(context: Context, settings: OutlierSettings) -> dict[str, str]:
    """Map the product's trials, the least similar first, to a label with their similarity."""
    ranked = screen(context, settings).trials.sort_values("similarity", kind="stable")
    return {
        row.trial: f"{row.trial} · similarity {row.similarity:.3f}"
        + (" · to review" if row.flagged else "")
        for row in ranked.itertuples()
    }


def _trial(context: Context, settings: OutlierSettings) -> str:
    return one_of(settings.trial, list(trials(context, settings)))


def trial_exclusion(context: Context, settings: OutlierSettings) -> Exclusion:
    """Return the exclusion of the chosen trial, with its similarity as the reason."""
    found = screen(context, settings).trials
    row = found[found["trial"] == _trial(context, settings)].iloc[0]
    reason = f"Similarity {row['similarity']:.3f} at R = {settings.n_intervals}"
    return Exclusion(
        "trial", row["panelist"], reason, "tds", row["product"], row["replicate"], row["condition"]
    )


def distribution(context: Context, settings: OutlierSettings) -> View:
    result = screen(context, settings)
    return View.of(
        [result],
        lambda: [charts.similarity_distribution(result, _trial(context, settings))],
        {
            "Cut-off and normality tests": result.products.drop(columns="product"),
            "Trials": result.trials.sort_values("similarity")[_TRIAL_COLUMNS],
        },
    )


def trial(context: Context, settings: OutlierSettings) -> View:
    result = context.run(
        explain_trial,
        _screened(context),
        _product(context, settings),
        _trial(context, settings),
        settings.n_intervals,
        settings.distance,
        weights=weights(context, settings),
    )
    tables = {
        "Parts of the distance": result.parts,
        "Behaviour": result.behaviour,
        "The trial's selections": result.events,
        "The panel's rates": result.curves.rates,
    }
    return View.of([result], lambda: [charts.trial_over_panel(result, context.palette)], tables)


def has_excluded_trials(context: Context, settings: OutlierSettings) -> bool:
    before = _screened(context)
    own = before.sample_labels() == _product(context, settings)
    return not before.shares_key_with(context.tds)[own].all()


def before_and_after(context: Context, settings: OutlierSettings) -> View:
    product = _product(context, settings)
    require(has_excluded_trials(context, settings), f"No trial of {product} is excluded.")
    result = context.run(exclusion_effect, _screened(context), context.tds, product)
    return View.of(
        [result],
        lambda: [charts.before_and_after(result, context.palette)],
        {"Rates before and after": result.rates},
    )


def resolution_comparison(context: Context, settings: OutlierSettings) -> ResolutionComparison:
    return context.run(
        compare_resolutions,
        _screened(context),
        _product(context, settings),
        settings.distance,
        rule=settings.rule,
        weights=weights(context, settings),
        remaining=context.tds,
    )


def resolutions(context: Context, settings: OutlierSettings) -> View:
    result = resolution_comparison(context, settings)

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


def panelists(context: Context, settings: OutlierSettings) -> View:
    result = _screen(context, settings, None)
    tables = {
        "Panelists": result.panelists,
        "Products": result.products,
        "All trials": result.trials[_TRIAL_COLUMNS],
    }
    return View.of([result], lambda: [charts.flags_by_panelist(result)], tables)


def pairwise(context: Context, settings: OutlierSettings) -> View:
    result = context.run(
        cluster_trials,
        _screened(context),
        _product(context, settings),
        settings.n_intervals,
        settings.distance,
        weights=weights(context, settings),
        n_clusters=settings.n_clusters,
        remaining=context.tds,
    )
    tables = {"Clusters": result.trials, "Pairwise similarity": result.table()}
    return View.of([result], lambda: [charts.pairwise_similarity(result)], tables)
