"""The Profiles page's settings, and the map that they ask for."""

from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from tdscore.data import DataError, Note, listing, spoken
from tdscore.sections import (
    Choice,
    Context,
    Number,
    Settings,
    Several,
    Toggle,
    alpha_setting,
    setting,
)
from tdscore.stats.factors import as_factor
from tdscore.topics.profiles.analyses.factors import replicated_factors
from tdscore.topics.profiles.analyses.sensory_map import METHODS, SensoryMap, sensory_map
from tdscore.topics.profiles.analyses.tables import sample_factors

_USUAL_ON_A_SPIDER, _USUAL_FACTORS = 4, 2


def fitted_map(context: Context, settings: "ProfileSettings", axes: tuple[int, int]) -> SensoryMap:
    return context.run(
        sensory_map,
        context.qda,
        settings.method,
        axes=axes,
        standardize=settings.standardize,
        alpha=settings.alpha,
    )


def product_factors(context: Context, need: str = "qda") -> pd.DataFrame:
    """Return the factors that vary among the products."""
    factors = context.study.information.table("product").reindex(context.data(need).products)
    return factors.loc[:, factors.nunique() > 1]


def usual_factors(context: Context, need: str = "qda") -> list[str]:
    """Return the factors that are tested unasked.

    They are few, since each costs a product's worth of evidence. Factors with levels come before
    quantities such as weight, which often follow from them, and would then take away their effect.
    """
    factors = product_factors(context, need)
    replicated = replicated_factors(factors)
    with_levels = [name for name in replicated if as_factor(factors[name]).dtype.kind != "f"]
    return (with_levels or replicated)[:_USUAL_FACTORS] or list(factors.columns[:1])


def untested_factors(context: Context, need: str, chosen: pd.DataFrame) -> list[Note]:
    others = [spoken(name) for name in product_factors(context, need) if name not in chosen]
    return [Note(f"Not tested here: {listing(others)}. Choose under Factors.")] if others else []


def control_setting(need: str) -> Any:
    return setting(
        "", Choice("Control", lambda context, _: context.control_first(need), names="sample")
    )


def margin_setting(where: str) -> Any:
    help = f"The largest gap {where} that would not matter. Fix it before you look."
    return setting(
        None, Number("Margin for a match", 0.01, step=0.25, placeholder="Scale points", help=help)
    )


def factors_setting(need: str) -> Any:
    return setting(
        (),
        Several(
            "Factors",
            lambda context, _: list(product_factors(context, need).columns),
            lambda context, _: listing(usual_factors(context, need)),
            most=3,
            help="Each is tested allowing for the others.",
        ),
    )


def usual_on_a_spider(context: Context) -> list[str]:
    return context.control_first("qda")[:_USUAL_ON_A_SPIDER]


def _samples(context: Context, _: "ProfileSettings") -> list[str]:
    return context.qda.samples


def _axes(context: Context, settings: "ProfileSettings") -> list[int]:
    try:
        return fitted_map(context, settings, (1, 2)).variance["axis"].tolist()
    except DataError:  # The view says why, and the choice of method stays in reach.
        return [1, 2]


def _other_axes(context: Context, settings: "ProfileSettings") -> list[int]:
    return [axis for axis in _axes(context, settings) if axis != settings.across]


def _colourings(context: Context, _: "ProfileSettings") -> dict[str, str]:
    factors = sample_factors(context.qda, context.study.information)
    return {"": "Each its own"} | {name: name for name in factors.columns}


@dataclass(frozen=True)
class ProfileSettings(Settings):
    PAGE: ClassVar = "profiles"

    product: str = setting("", Choice("Product", _samples, names="sample"))
    attribute: str = setting(
        "", Choice("Attribute", lambda context, _: context.qda.attributes, names="attribute")
    )
    products: tuple[str, ...] = setting(
        (),
        Several(
            "Products",
            _samples,
            lambda context, _: listing(usual_on_a_spider(context)),
            most=8,
            names="sample",
        ),
    )
    only_differing: bool = setting(False, Toggle("Only attributes that differ"))
    method: str = setting(
        "pca",
        Choice(
            "Method",
            METHODS,
            width=110,
            help="PCA describes the means. CVA favours what the panel agrees on, and tests it.",
        ),
    )
    across: int = setting(1, Choice("Axis across", _axes, width=110))
    up: int = setting(2, Choice("Axis up", _other_axes, width=110))
    colour_by: str = setting(
        "", Choice("Colour by", _colourings, when=lambda *both: len(_colourings(*both)) > 1)
    )
    standardize: bool = setting(
        True,
        Toggle(
            "Standardise the attributes",
            expert=True,
            when=lambda _, settings: settings.method == "pca",
        ),
    )
    control: str = control_setting("qda")
    margin: float | None = margin_setting("on an attribute")
    factors: tuple[str, ...] = factors_setting("qda")
    alpha: float = alpha_setting()
