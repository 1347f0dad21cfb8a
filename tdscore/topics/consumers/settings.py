"""The Consumer test page's settings, and what they choose among."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from tdscore.data.names import is_ideal
from tdscore.sections import Choice, Context, Number, Settings, alpha_setting, setting
from tdscore.topics.consumers.analyses.groups import as_groups
from tdscore.topics.consumers.analyses.segment_tests import MOST_SEGMENTS
from tdscore.topics.profiles.settings import control_setting, factors_setting, margin_setting


def descriptors(context: Context) -> pd.DataFrame:
    return context.study.information.table("consumer").reindex(context.liking.people)


def usable_descriptors(context: Context) -> list[str]:
    return list(context.run(as_groups, descriptors(context)))


def _products(context: Context, _: "ConsumerSettings") -> list[str]:
    if context.has("jar"):
        return context.data("jar").samples
    return [name for name in context.data("cata").samples if not is_ideal(name)]


def _descriptor_choices(context: Context, _: "ConsumerSettings") -> dict[str, str]:
    return {"": "The clearest"} | {name: name for name in usable_descriptors(context)}


@dataclass(frozen=True)
class ConsumerSettings(Settings):
    PAGE: ClassVar = "consumers"

    n_segments: int = setting(3, Number("Segments", 2, MOST_SEGMENTS, width=150))
    control: str = control_setting("liking")
    margin: float | None = margin_setting("in liking")
    factors: tuple[str, ...] = factors_setting("liking")
    descriptor: str = setting("", Choice("Descriptor to draw", _descriptor_choices, width=320))
    product: str = setting("", Choice("Product", _products, names="sample"))
    alpha: float = alpha_setting()
