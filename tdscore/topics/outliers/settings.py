"""The Outliers page's settings, and the screening that they ask for."""

from dataclasses import dataclass
from typing import ClassVar

from tdscore.data import require
from tdscore.methods.similarity import Distance
from tdscore.sections import Choice, Context, Number, Settings, Slider, Weights, setting
from tdscore.topics.curves.settings import TASK
from tdscore.topics.outliers.analyses.cutoffs import RULES, Rule
from tdscore.topics.outliers.analyses.outliers import DISTANCES, OutlierScreen, screen_outliers

SCREENING = ("n_intervals", "rule", "distance", "weights")


def screened(
    context: Context, settings: "OutlierSettings", products: list[str] | None
) -> OutlierScreen:
    """Screen the trials, with the cut-offs from before single trials were excluded."""
    return context.run(
        screen_outliers,
        context.as_screened(TASK),
        settings.n_intervals,
        settings.distance,
        rule=settings.rule,
        weights=settings.weights,
        products=products,
        remaining=context.data(TASK),
    )


def screened_product(context: Context, settings: "OutlierSettings") -> OutlierScreen:
    result = screened(context, settings, [settings.product])
    require(len(result.trials), f"Every trial of {settings.product} is excluded.")
    return result


def _trials(context: Context, settings: "OutlierSettings") -> dict[str, str]:
    ranked = screened_product(context, settings).trials.sort_values("similarity", kind="stable")
    return {
        row.trial: f"{row.trial} · similarity {row.similarity:.3f}"
        + (" · to review" if row.flagged else "")
        for row in ranked.itertuples()
    }


@dataclass(frozen=True)
class OutlierSettings(Settings):
    PAGE: ClassVar = "outliers"

    product: str = setting(
        "", Choice("Product", lambda context, _: context.as_screened(TASK).samples, names="sample")
    )
    trial: str = setting("", Choice("Trial, the least similar first", _trials, names="tasting"))
    n_intervals: int = setting(
        20,
        Slider(
            "Time intervals (R)",
            1,
            100,
            help="1 compares durations only. More compare timing too.",
            width=150,
        ),
    )
    distance: Distance = setting("euclidean", Choice("Distance", DISTANCES, width=380, expert=True))
    rule: Rule = setting("sd_95", Choice("Flag trials below", RULES, width=170))
    weights: dict[str, float] = setting(
        {},
        Weights(
            "Attribute weights",
            lambda context, _: context.data(TASK).attributes,
            help="A disagreement on a heavier attribute counts for more.",
            names="attribute",
            expert=True,
        ),
    )
    n_clusters: int = setting(3, Number("Clusters", 1, 20, width=150))
