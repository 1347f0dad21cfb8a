"""The Synergies page's settings."""

from dataclasses import dataclass
from typing import ClassVar

from tdscore.methods.synergies import MAX_SYNERGIES
from tdscore.sections import (
    Choice,
    Context,
    Settings,
    Several,
    Slider,
    Toggle,
    seed_setting,
    setting,
)
from tdscore.topics.prediction.analyses.splits import SYNERGY_SPLITS, Holdout
from tdscore.topics.prediction.settings import (
    holdouts,
    paired,
    resamples_setting,
    splits_setting,
    targets,
)

EXTRACTING = (
    "products",
    "n_synergies",
    "sparseness",
    "holdout",
    "n_resamples",
    "n_splits",
    "seed",
    "published",
)
_NUMBERS: dict[int | None, str] = {None: "As suggested"} | {
    n: str(n) for n in range(1, MAX_SYNERGIES + 1)
}


def chosen_products(context: Context, settings: "SynergySettings") -> list[str]:
    return list(settings.products or paired(context))


@dataclass(frozen=True)
class SynergySettings(Settings):
    PAGE: ClassVar = "synergies"

    products: tuple[str, ...] = setting(
        (),
        Several(
            "Products",
            lambda context, _: list(paired(context)),
            "All with TDS and liking",
            names="sample",
        ),
    )
    product: str = setting("", Choice("Product to predict", targets, width=220, names="sample"))
    n_synergies: int | None = setting(None, Choice("Synergies", _NUMBERS, width=160))
    published: bool = setting(
        False,
        Toggle(
            "As published: resampled trials, unweighted stack and equation 5",
            help="Slower, and worse on unseen products.",
            expert=True,
        ),
    )
    sparseness: float = setting(
        0.0,
        Slider(
            "Sparseness",
            0.0,
            1.0,
            0.1,
            help="More leaves fewer attributes in each synergy.",
            expert=True,
        ),
    )
    holdout: Holdout = setting(
        "product",
        Choice(
            "Test",
            lambda context, settings: holdouts(context, chosen_products(context, settings)),
            help="Splitting the panelists is the paper's protocol.",
            expert=True,
        ),
    )
    n_resamples: int = resamples_setting()
    n_splits: int = splits_setting(SYNERGY_SPLITS)
    seed: int = seed_setting()
