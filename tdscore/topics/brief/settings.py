"""The Next product page's settings."""

from dataclasses import dataclass
from typing import ClassVar

from tdscore.sections import Choice, Context, Settings, setting
from tdscore.topics.brief.analyses.brief import NEEDS, Datasets, samples_in


def datasets_in_use(context: Context) -> Datasets:
    return {need: context.optional(need) for need in NEEDS}


def _products(context: Context, _: "BriefSettings") -> list[str]:
    return samples_in(datasets_in_use(context))


def _benchmarks(context: Context, settings: "BriefSettings") -> dict[str, str]:
    others = [name for name in _products(context, settings) if name != settings.product]
    return {"": "Any rated product"} | {name: name for name in others}


@dataclass(frozen=True)
class BriefSettings(Settings):
    PAGE: ClassVar = "brief"

    product: str = setting("", Choice("Your product", _products, names="sample"))
    benchmark: str = setting(
        "",
        Choice(
            "Benchmark",
            _benchmarks,
            names="sample",
            help="Consider only changes towards this product, as far as its level.",
            when=lambda context, settings: len(_products(context, settings)) > 1,
        ),
    )
