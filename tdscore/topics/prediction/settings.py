"""The Liking prediction page's settings, and the products that it can offer."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from tdscore.sections import (
    Choice,
    Context,
    Number,
    Settings,
    Several,
    Slider,
    Toggle,
    seed_setting,
    setting,
)
from tdscore.topics.curves.analyses.pairing import paired_samples
from tdscore.topics.curves.settings import PHASE_LABELS
from tdscore.topics.prediction.analyses.prediction import rated_samples, samples_to_predict
from tdscore.topics.prediction.analyses.splits import FEWEST_PRODUCTS, HOLDOUTS, Holdout
from tdscore.topics.prediction.analyses.validation import MODELS

TRAINING = ("preset", "n_networks", "n_resamples", "n_splits", "seed", "tune")
_PRESETS = {
    "default": "Default: learn deviations from the mean curves",
    "published": "As published, in 100 time steps",
    "paper": "The paper's settings, with K = 1000 (slow)",
}
_RIVALS = {name: label for name, label in MODELS.items() if name != "mean_curve"}


def paired(context: Context) -> dict[str, str]:
    """Return the samples that have both tasks, each with its product."""
    return context.run(paired_samples, context.tds, context.tl)


def _has_tl(context: Context, sample: str) -> bool:
    return bool(context.run(rated_samples, context.tds, context.tl, sample))


def targets(context: Context, _: Any) -> dict[str, str]:
    """Label the samples to predict, those with the least liking data first."""
    samples = context.run(samples_to_predict, context.tds, context.tl)
    return {name: name if _has_tl(context, name) else f"{name} (no liking)" for name in samples}


def can_leave_a_product_out(context: Context, samples: Iterable[str]) -> bool:
    return len({paired(context)[sample] for sample in samples}) >= FEWEST_PRODUCTS


def holdouts(context: Context, samples: Iterable[str]) -> dict[str, str]:
    """With too few products, only panelists can be held out."""
    if can_leave_a_product_out(context, samples):
        return dict(HOLDOUTS)
    return {"panelists": HOLDOUTS["panelists"]}


def resamples_setting() -> Any:
    return setting(100, Number("Resamples a product", 10, 500, expert=True))


def splits_setting() -> Any:
    return setting(20, Number("Splits of the panel", 1, 50, expert=True))


@dataclass(frozen=True)
class PredictionSettings(Settings):
    PAGE: ClassVar = "liking"

    product: str = setting("", Choice("Product to predict", targets, width=380, names="sample"))
    use_own_liking: bool = setting(
        False,
        Toggle(
            "Train on its own liking trials too",
            help="A few trials of a prototype can help. Otherwise its liking is held out.",
            when=lambda context, settings: _has_tl(context, settings.product),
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
    n_splits: int = splits_setting()
    holdout: Holdout = setting(
        "product", Choice("Test", lambda context, _: holdouts(context, paired(context)), width=380)
    )
    attribute: str = setting(
        "", Choice("Attribute", lambda context, _: context.tds.attributes, names="attribute")
    )
    change: int = setting(10, Slider("Change in dominance rate, in points", -50, 50, 5))
    phase: str = setting("whole", Choice("When", PHASE_LABELS))
    seed: int = seed_setting()
