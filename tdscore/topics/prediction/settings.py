"""The Liking prediction page's settings, and the products that it can offer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from tdscore.sections import (
    Choice,
    Context,
    Control,
    Number,
    Settings,
    Several,
    Slider,
    Toggle,
    seed_setting,
    setting,
)
from tdscore.sections.controls import Labels, labelled
from tdscore.topics.curves.analyses.paired_samples import paired_samples
from tdscore.topics.curves.settings import PHASE_LABELS
from tdscore.topics.prediction.analyses.choices import panel_groups, samples_to_predict
from tdscore.topics.prediction.analyses.splits import (
    COFFEE_SPLITS,
    FEWEST_PRODUCTS,
    HOLDOUTS,
    Holdout,
)
from tdscore.topics.prediction.analyses.validation import MODELS

Scenario = dict[str, dict[str, int]]
"""Changes made together: the points of each attribute, by phase."""

TASK = "tds|tcata"
NEEDS = (TASK, "tl")
WITH_OVERALL_LIKING = ("drivers", "sensory_drivers", "attribute_drivers")
MOST_SCENARIOS = 5
TRAINING = ("group", "preset", "n_networks", "n_resamples", "n_splits", "seed", "tune")
_PRESETS = {
    "default": "Default: learn deviations from the mean curves",
    "published": "As published, in 100 time steps",
    "paper": "The paper's settings, with K = 1000 (slow)",
}
_RIVALS = {name: label for name, label in MODELS.items() if name != "mean_curve"}


def paired(context: Context) -> dict[str, str]:
    """Return the samples that have both tasks, each with its product."""
    return context.run(paired_samples, context.data(TASK), context.tl)


def _is_rated(context: Context) -> dict[str, bool]:
    return context.run(samples_to_predict, context.data(TASK), context.tl, paired(context))


def targets(context: Context, _: Any) -> dict[str, str]:
    """Label the samples to predict, those with the least liking data first."""
    return {
        name: name if is_rated else f"{name} (no liking)"
        for name, is_rated in _is_rated(context).items()
    }


def _rivals(context: Context, settings: "PredictionSettings") -> list[str]:
    possible = _is_rated(context).keys() - {settings.product}
    return [name for name in context.data(TASK).samples if name in possible]


def groups(context: Context) -> dict[str, list[str]]:
    information = context.study.information
    return {} if information.facts.empty else panel_groups(information, context.tl)


def _group_labels(context: Context, _: Any) -> dict[str, str]:
    sized = {name: f"{name} (n = {len(members)})" for name, members in groups(context).items()}
    return {"": "All panelists", **sized}


def can_leave_a_product_out(context: Context, samples: Iterable[str]) -> bool:
    return len({paired(context)[sample] for sample in samples}) >= FEWEST_PRODUCTS


def holdouts(context: Context, samples: Iterable[str]) -> dict[str, str]:
    """Return the tests on offer. With too few products, only panelists can be held out."""
    if can_leave_a_product_out(context, samples):
        return dict(HOLDOUTS)
    return {"panelists": HOLDOUTS["panelists"]}


def resamples_setting() -> Any:
    return setting(100, Number("Resamples a product", 10, 500, expert=True))


def splits_setting(usual: int) -> Any:
    return setting(usual, Number("Splits of the panel", 1, 50, expert=True))


@dataclass(frozen=True)
class _Kept(Control):
    """One scenario or several. It has no widget, since the tab's buttons set it."""

    def labels(self, context: Context, settings: Any) -> Labels:
        return labelled(context.data(TASK).attributes)

    def offers_a_choice(self, labels: Labels) -> bool:
        return False

    def fitted(self, value: Any, labels: Labels) -> Any:
        if not isinstance(value, Mapping):
            scenarios = (self.fitted(one, labels) for one in value)
            return tuple(filter(None, scenarios))[:MOST_SCENARIOS]
        return {
            attribute: phases
            for attribute, phases in value.items()
            if attribute in labels and phases and phases.keys() <= PHASE_LABELS.keys()
        }


@dataclass(frozen=True)
class PredictionSettings(Settings):
    PAGE: ClassVar = "liking"
    SHARED: ClassVar = ("scenarios",)

    product: str = setting("", Choice("Product", targets, width=220, names="sample"))
    rivals: tuple[str, ...] = setting(
        (), Several("Rivals", _rivals, "All the others", names="sample")
    )
    group: str = setting(
        "",
        Choice(
            "Learn from",
            _group_labels,
            help="Groups come from what the Data page knows about the panelists.",
            width=260,
            when=lambda context, _: bool(groups(context)),
        ),
    )
    use_own_liking: bool = setting(
        False,
        Toggle(
            "Train on its own liking trials too",
            help="A few trials of a prototype can help. Otherwise its liking is held out.",
            when=lambda context, settings: _is_rated(context).get(settings.product, False),
        ),
    )
    preset: Literal["default", "published", "paper"] = setting(
        "default", Choice("Reservoir", _PRESETS, width=420, expert=True)
    )
    tune: bool = setting(
        False,
        Toggle(
            "Tune size, leak, spectral radius and input scaling",
            help="Takes several times longer. The search never sees the held-out product.",
            expert=True,
        ),
    )
    models: tuple[str, ...] = setting((), Several("Models to compare", _RIVALS))
    n_networks: int = setting(16, Number("Networks", 1, 64, expert=True))
    n_resamples: int = resamples_setting()
    n_splits: int = splits_setting(COFFEE_SPLITS)
    holdout: Holdout = setting(
        "product", Choice("Test", lambda context, _: holdouts(context, paired(context)), width=380)
    )
    attribute: str = setting(
        "", Choice("Attribute", lambda context, _: context.data(TASK).attributes, names="attribute")
    )
    change: int = setting(10, Slider("Change, in points", -50, 50, 5))
    phase: str = setting("whole", Choice("When", PHASE_LABELS, width=140))
    changes: Scenario = setting({}, _Kept("Changes added", names="attribute"))
    scenarios: tuple[Scenario, ...] = setting((), _Kept("Scenarios kept", names="attribute"))
    seed: int = seed_setting()
