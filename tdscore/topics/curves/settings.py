"""The Curves page's settings, and the samples that they have it draw."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from tdscore.data import in_order
from tdscore.data.names import arranged
from tdscore.sections import (
    Choice,
    Context,
    Number,
    Settings,
    Several,
    Slider,
    Toggle,
    View,
    alpha_setting,
    seed_setting,
    setting,
)
from tdscore.stats.grid import TimeMode
from tdscore.topics.curves.analyses.paired_samples import paired_products
from tdscore.topics.curves.analyses.wording import named

TASK = "tds|tcata"
LIKING = "tl>liking"
THE_REST = "(all the others)"
MOST_FACETS = 24
CLOCK = ("time", "tcata_time", "n_intervals")
PHASE_LABELS = {
    "whole": "Throughout",
    "early": "First third",
    "middle": "Middle third",
    "late": "Last third",
}
_TIME_LABELS = {
    "normalized": "Normalized, start to stop",
    "seconds": "Seconds",
    "from_first_click": "Normalized, from first click",
}
_TIME_HELP = "Count from the first click to compare products apart from how long people wait."
_UNRATED_LABELS = {"missing": "Liking is missing", "zero": "Liking is 0"}
_TASK_LABELS = {
    "auto": "Judge by the trials' lengths",
    "together": "In the same tasting",
    "separate": "In separate tastings",
}


def curve_samples(context: Context) -> list[str]:
    """Return the samples that have curves: of TDS or TCATA, or of temporal liking."""
    timed = (context.optional(kind) for kind in (TASK, "tl"))
    names = in_order(name for data in timed if data for name in data.samples)
    first = (
        name for data in context.study.datasets.values() if data.first for name in data.samples
    )
    return arranged(names, list(dict.fromkeys(first)))


def is_tcata(context: Context, _: object = None) -> bool:
    return context.has(TASK) and context.data(TASK).ALLOWS_OVERLAP


def is_not_tcata(context: Context, _: object = None) -> bool:
    return not is_tcata(context)


def time_mode(context: Context, settings: "CurveSettings") -> TimeMode:
    return settings.tcata_time if is_tcata(context) else settings.time


def intervals(context: Context, settings: "CurveSettings") -> int | None:
    """TCATA on the clock is cut into whole seconds, as it is recorded."""
    return settings.n_intervals if _has_intervals(context, settings) else None


def _has_intervals(context: Context, settings: "CurveSettings") -> bool:
    return not is_tcata(context) or settings.tcata_time != "seconds"


def _all_products(context: Context, _: "CurveSettings") -> str:
    n_samples = len(curve_samples(context))
    if n_samples > MOST_FACETS:
        return f"The first {MOST_FACETS} of {n_samples} products"
    return "All products"


def _rivals(context: Context, settings: "CurveSettings") -> list[str]:
    others = [name for name in context.data(TASK).samples if name != settings.product]
    return others if len(others) == 1 else [*others, THE_REST]


def _paired(context: Context, _: "CurveSettings") -> list[str]:
    if not context.has("tl"):
        return context.data(TASK).samples
    return context.run(paired_products, context.data(TASK), context.tl)


@dataclass(frozen=True)
class CurveSettings(Settings):
    PAGE: ClassVar = "curves"

    products: tuple[str, ...] = setting(
        (),
        Several(
            "Products",
            lambda context, _: curve_samples(context),
            _all_products,
            MOST_FACETS,
            help=f"Up to {MOST_FACETS} are drawn at once.",
            names="sample",
        ),
    )
    product: str = setting(
        "", Choice("Product", lambda context, _: context.data(TASK).samples, names="sample")
    )
    control: str = setting(
        "", Choice("Control", lambda context, _: context.control_first(TASK), names="sample")
    )
    attribute: str = setting(
        "", Choice("Attribute", lambda context, _: context.data(TASK).attributes, names="attribute")
    )
    other: str = setting("", Choice("Against", _rivals, names="sample"))
    time: TimeMode = setting(
        "normalized", Choice("Time", _TIME_LABELS, help=_TIME_HELP, width=250, when=is_not_tcata)
    )
    tcata_time: TimeMode = setting(
        "seconds", Choice("Time", _TIME_LABELS, help=_TIME_HELP, width=250, when=is_tcata)
    )
    n_intervals: int = setting(
        100, Number("Time intervals", 10, 500, 10, expert=True, when=_has_intervals)
    )
    smoothing: float = setting(
        0.02,
        Slider(
            "Smoothing",
            0.0,
            0.1,
            0.005,
            format="%.3f",
            help="For the drawing only. Tests use the raw rates.",
            expert=True,
        ),
    )
    alpha: float = alpha_setting()
    bootstrap_bands: bool = setting(
        False, Toggle("95% bands", help="From resampling the panelists.")
    )
    unrated: Literal["missing", "zero"] = setting(
        "missing",
        Choice(
            "Before the first rating",
            _UNRATED_LABELS,
            expert=True,
            when=lambda context, _: context.has("tl"),
        ),
    )
    one_sided: bool = setting(
        False,
        Toggle(
            "tempR's one-sided limit",
            help="It gives twice the false alarms.",
            expert=True,
            when=is_not_tcata,
        ),
    )
    duration_time: TimeMode = setting("seconds", Choice("Time", _TIME_LABELS, help=_TIME_HELP))
    phase: str = setting("whole", Choice("Part of the tasting", PHASE_LABELS))
    least_transition: float = setting(
        0.15, Slider("Weakest arrow shown", 0.0, 0.5, 0.05, format="percent")
    )
    driver_products: tuple[str, ...] = setting(
        (), Several("Products", _paired, "All products", names="sample")
    )
    tasks: Literal["auto", "together", "separate"] = setting(
        "auto",
        Choice(
            "The two tasks were recorded",
            _TASK_LABELS,
            width=250,
            when=lambda context, _: context.has("tl"),
        ),
    )
    seed: int = seed_setting()


def chosen_products(context: Context, settings: CurveSettings) -> list[str]:
    samples = context.data(TASK).samples
    return ([name for name in settings.products if name in samples] or samples)[:MOST_FACETS]


def with_coverage(view: View, shown: Collection[str], offered: Sequence[str]) -> View:
    """Say what the charts leave out, if anything."""
    hidden = [name for name in offered if name not in shown]
    if not hidden:
        return view
    left_out = named("product", hidden, 2)
    return view.with_caution(
        f"This is of {len(shown)} of the {len(offered)} products, without {left_out}."
    )


def sample_titles(context: Context) -> dict[str, str]:
    """Title the samples whose condition is a bare number by its column: "Yogurt (Sip 1)"."""
    data = context.optional(TASK)
    return data.titles if data else {}
