"""The Consumer test page's settings, and what they choose among."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from tdscore.data import listing
from tdscore.sections import Choice, Context, Number, Settings, Several, alpha_setting, setting
from tdscore.topics.consumers.analyses.boxes import likely_scale
from tdscore.topics.consumers.analyses.descriptors import as_groups
from tdscore.topics.profiles.analyses.factors import replicated_factors

_USUAL_FACTORS = 2


def product_factors(context: Context) -> pd.DataFrame:
    """Return the factors that vary among the products."""
    factors = context.study.information.table("product").reindex(context.liking.products)
    return factors.loc[:, factors.nunique() > 1]


def usual_factors(context: Context) -> list[str]:
    """Each factor costs a product's worth of evidence, so few are tested unasked."""
    factors = product_factors(context)
    return replicated_factors(factors)[:_USUAL_FACTORS] or list(factors.columns[:1])


def descriptors(context: Context) -> pd.DataFrame:
    return context.study.information.table("consumer").reindex(context.liking.people)


def usable_descriptors(context: Context) -> list[str]:
    return list(context.run(as_groups, descriptors(context)))


def _descriptor_choices(context: Context, _: "ConsumerSettings") -> dict[str, str]:
    return {"": "The clearest"} | {name: name for name in usable_descriptors(context)}


def _control_first(context: Context, _: "ConsumerSettings") -> list[str]:
    liking = context.liking
    own = set(
        liking.sample_labels()[liking.ratings["product"] == context.study.information.control]
    )
    return sorted(liking.samples, key=lambda sample: sample not in own)


def _scale_end(label: str, end: int) -> Number:
    return Number(
        label,
        step=1.0,
        width=130,
        placeholder=lambda context, _: f"{likely_scale(context.liking)[end]:g}",
    )


@dataclass(frozen=True)
class ConsumerSettings(Settings):
    PAGE: ClassVar = "consumers"

    n_segments: int = setting(3, Number("Segments", 2, 12, width=150))
    lowest: float | None = setting(None, _scale_end("Scale from", 0))
    highest: float | None = setting(None, _scale_end("Scale to", 1))
    control: str = setting("", Choice("Control", _control_first, names="sample"))
    margin: float | None = setting(
        None,
        Number(
            "Margin for a match",
            0.01,
            step=0.25,
            placeholder="Scale points",
            help="The largest gap in liking that would not matter. Fix it before you look.",
        ),
    )
    factors: tuple[str, ...] = setting(
        (),
        Several(
            "Factors",
            lambda context, _: list(product_factors(context).columns),
            lambda context, _: listing(usual_factors(context)),
            most=3,
            help="Each is tested allowing for the others.",
        ),
    )
    descriptor: str = setting("", Choice("Descriptor to draw", _descriptor_choices))
    product: str = setting(
        "", Choice("Product", lambda context, _: context.data("jar").samples, names="sample")
    )
    alpha: float = alpha_setting()
